// A mesh of sunbeams, bent by the surface and followed to the basin. Each instance is one strip of it.
#include "view/water.glsl"

uniform ivec2 mesh;
out vec2 start;

void main() {
  start = (2.0 * vec2(gl_VertexID / 2, gl_InstanceID + gl_VertexID % 2) / vec2(mesh) - 1.0) * half_pool;
  vec4 here = surface_at(start);
  vec3 from = vec3(start.x, here.x, start.y), beam = refract(-sun, normal_of(here), 1.0 / index);
  vec3 landing = from + beam * max(cross_basin(from, beam).y, 0.0);
  gl_Position = vec4(2.0 * caustic_place(entry_of(landing)) - 1.0, 0.0, 1.0);
}
