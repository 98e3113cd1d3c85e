// a / b, correctly rounded. The device's division gives an estimate, which may be 100 ULP out. The remainder
// is then small enough to be exact in wrapping 32-bit integers, and corrects it.
float tg_quotient(float a, float b) {
  const uint infinity = 0x7f800000u;
  uint bits_a = floatBitsToUint(a), size_a = bits_a & 0x7fffffffu;
  uint bits_b = floatBitsToUint(b), size_b = bits_b & 0x7fffffffu;
  uint top = size_a & 0x7fffffu | 0x800000u, bottom = size_b & 0x7fffffu | 0x800000u;
  uint shift = uint(top < bottom);
  top <<= shift;
  int exponent = int(size_a >> 23) - int(size_b >> 23) + 127 - int(shift);

  float reciprocal = 1.0 / float(bottom);
  uint q = uint(float(top) * reciprocal * 8388608.0);
  int remainder = int((top << 23) - q * bottom);
  int correction = int(floor(float(remainder) * reciprocal + 0.5));
  remainder = 2 * (remainder - correction * int(bottom));
  q += uint(correction + int(remainder > int(bottom)) - int(remainder < -int(bottom)));

  uint size = (uint(exponent - 1) << 23) + q;
  if (exponent < 1) size = 0u;
  if (exponent > 254) size = infinity;
  bool vanishes = size_a == 0u || size_b == infinity, explodes = size_a == infinity || size_b == 0u;
  if (vanishes) size = 0u;
  if (explodes) size = infinity;
  if (vanishes && explodes || max(size_a, size_b) > infinity) size = 0x7fc00000u;
  uint sign_bit = (size_b == 0u ? bits_a : bits_a ^ bits_b) & 0x80000000u;
  return uintBitsToFloat((sign_bit | size) + tg_zero);
}
