// Each texel sums tg_digest_term over a block of cells. Even columns hold lane 0, and odd ones lane 1.
#include "fragment/formats.glsl"

uniform int cells; // any texels after these are spare
uniform int raw;

uvec4 canonical(uvec4 bits) {
  uvec4 magnitude = bits & 0x7fffffffu;
  uvec4 is_nan = uvec4(greaterThan(magnitude, uvec4(0x7f800000u)));
  return bits * (min(magnitude, 1u) - is_nan) + is_nan * 0x7fc00000u;
}

void main() {
  ivec2 size = textureSize(source, 0), at = ivec2(gl_FragCoord.xy);
  ivec2 first = ivec2(at.x >> 1, at.y) * BLOCK, end = min(first + BLOCK, size);
  uvec2 factors = (at.x & 1) == 0 ? uvec2(0x9e3779b1u, 0x85ebca6bu) : uvec2(0x7feb352du, 0xc2b2ae35u);
  uvec4 sum = uvec4(0);
  for (int y = first.y; y < end.y; y++) {
    for (int x = first.x; x < min(end.x, cells - y * size.x); x++) {
      uvec4 bits = source_bits(ivec2(x, y));
      uvec4 h = (raw != 0 ? bits : canonical(bits)) + uint(y * size.x + x) * factors.x;
      h = (h ^ h >> 16) * factors.y;
      sum += h ^ h >> 15;
    }
  }
  store_bits(sum);
}
