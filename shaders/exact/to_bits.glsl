// One spelling for both zeros, and one for every NaN.
uint tg_to_bits(float x) {
  uint bits = floatBitsToUint(x), magnitude = bits & 0x7fffffffu;
  return magnitude > 0x7f800000u ? 0x7fc00000u : magnitude == 0u ? 0u : bits;
}
