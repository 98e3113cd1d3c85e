// One point for each deposit, to be added by blending.
#include "fragment/records.glsl"

uniform ivec2 size;
flat out float quanta;

void main() {
  ivec2 deposit = ivec2(record(gl_VertexID));
  int row = deposit.x / size.x;
  vec2 centre = (vec2(deposit.x - row * size.x, row) + 0.5) / vec2(size);
  gl_Position = vec4(deposit.y == 0 ? vec2(-9.0) : 2.0 * centre - 1.0, 0.0, 1.0);
  gl_PointSize = 1.0;
  quanta = float(deposit.y);
}
