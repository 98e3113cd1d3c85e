// Gives each cell its quanta, from the sorted list's running totals.
#include "fragment/formats.glsl"
#include "fragment/records.glsl"

uniform int count, width;

uint quanta_before(uint cell) {
  int low = 0, high = count;
  while (low < high) {
    int middle = (low + high) >> 1;
    if (record(middle).x < cell) low = middle + 1;
    else high = middle;
  }
  return low > 0 ? record(low - 1).y : 0u;
}

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  uint cell = uint(at.y * width + at.x);
  store_bits(uvec4(floatBitsToUint(float(min(quanta_before(cell + 1u) - quanta_before(cell), 1u << 24)))));
}
