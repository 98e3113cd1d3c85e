// Noise for textures. It is only ever looked at, so it need not be the same on every device.

float scatter(vec2 p) {
  uvec2 i = uvec2(ivec2(floor(p)) + 32768);
  uint h = i.x * 0x9e3779b1u ^ i.y * 0x85ebca6bu;
  h = (h ^ h >> 15) * 0xc2b2ae35u;
  return float(h >> 8) / 16777216.0;
}

float mottle(vec2 p) {
  vec2 f = fract(p);
  f = f * f * (3.0 - 2.0 * f);
  return mix(mix(scatter(p), scatter(p + vec2(1, 0)), f.x), mix(scatter(p + vec2(0, 1)), scatter(p + 1.0), f.x), f.y);
}
