// The land, as one strip of triangles for each row of quads; or its four walls, as one strip each.
#include "view/terrain.glsl"

uniform ivec2 first_quad;
uniform int stride, walls;

out float height;
out vec2 cell;
out float metres;

void main() {
  ivec2 last = ivec2(grid_size) - 1;
  int along = gl_VertexID / 2, second = gl_VertexID & 1;
  ivec2 at = (first_quad + ivec2(along, gl_InstanceID + second)) * stride;
  if (walls != 0) {
    ivec2 end = (gl_InstanceID & 1) * (last + 1);
    at = gl_InstanceID < 2 ? ivec2(along * stride, end.y) : ivec2(end.x, along * stride);
  }
  // The outermost vertices lie on the grid's edge, half a cell beyond the centres of its cells.
  cell = mix(min(vec2(at), grid_size - 0.5), vec2(-0.5), equal(at, ivec2(0)));
  metres = surface_at(at);
  vec3 place = place_of(cell, metres);
  if (walls != 0 && second == 1) place.y = FLOOR;
  height = place.y;
  gl_Position = view_projection * vec4(place, 1.0);
}
