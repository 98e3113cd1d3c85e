// Merges pairs of runs that are sorted by cell. Each record's quanta are the total of its run so far, so the
// total of a merged run's first n records is the sum of one total from each half.
#include "fragment/records.glsl"

uniform int count, run;
out uvec4 merged;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  int index = min((at.y << shift) + at.x, count - 1);
  int first = index & -2 * run, second = min(first + run, count), end = min(second + run, count);
  int taken = index - first + 1;

  // How many of those come from the first half.
  int low = max(0, taken - (end - second)), high = min(taken, second - first);
  while (low < high) {
    int middle = (low + high) >> 1;
    if (record(first + middle).x <= record(second + taken - middle - 1).x) low = middle + 1;
    else high = middle;
  }
  uvec2 a = low > 0 ? record(first + low - 1) : uvec2(0);
  uvec2 b = low < taken ? record(second + taken - low - 1) : uvec2(0);
  merged = uvec4(max(a.x, b.x), a.y + b.y, 0, 0);
}
