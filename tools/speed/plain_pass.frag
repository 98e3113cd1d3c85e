#version 300 es
// Gray-Scott as it is usually written: one step a pass, in RGBA32F, with no care for rounding.
// The side of the grid must be a power of two.
precision highp float;
precision highp int;
uniform highp sampler2D state;
out vec4 next;

vec2 tap(int dx, int dy) {
  return texelFetch(state, (ivec2(gl_FragCoord.xy) + ivec2(dx, dy)) & (textureSize(state, 0) - 1), 0).xy;
}

void main() {
  vec2 here = tap(0, 0);
  vec2 spread = tap(-1, 0) + tap(1, 0) + tap(0, -1) + tap(0, 1) - 4.0 * here;
  float abb = here.x * here.y * here.y;
  next = vec4(here.x + (0.2097 * spread.x - abb + 0.026 * (1.0 - here.x)),
              here.y + (0.105 * spread.y + abb - 0.077 * here.y), 0.0, 0.0);
}
