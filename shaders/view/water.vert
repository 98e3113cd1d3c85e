// One triangle over the picture. It also places the body, so that no pixel has to.
#include "view/cells.glsl"

uniform usampler2D body_texture, tilt_texture; // 1 x 1, so that no read-back holds up a frame
uniform bool tilts;

out vec2 uv;
flat out vec3 centre;
flat out mat3 to_body;

void main() {
  uv = vec2(gl_VertexID == 1 ? 2.0 : 0.0, gl_VertexID == 2 ? 2.0 : 0.0);
  gl_Position = vec4(2.0 * uv - 1.0, 0.0, 1.0);
  centre = cell_at(body_texture, ivec2(0)).xyz;
  vec2 tilt = tilts ? cell_at(tilt_texture, ivec2(0)).xy : vec2(0.0);
  vec3 axis = normalize(vec3(tilt.x, 1.0, tilt.y)), across = normalize(cross(axis, vec3(0, 0, 1)));
  to_body = transpose(mat3(across, axis, cross(across, axis)));
}
