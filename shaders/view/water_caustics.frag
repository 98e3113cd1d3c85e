// Light is as much brighter as the patch of surface that it came through is larger than this texel.
#include "view/water.glsl"

uniform vec2 texel; // its size in the world
in vec2 start;
out vec4 light;

void main() {
  vec2 across = dFdx(start), down = dFdy(start);
  float ratio = abs(across.x * down.y - across.y * down.x) / (texel.x * texel.y);
  light = vec4(min(ratio / CAUSTIC_RANGE, 1.0));
}
