// sqrt(x), correctly rounded: the device's estimate, corrected by exact integer remainders.
float tg_root(float x) {
  uint bits = floatBitsToUint(x), exponent = bits >> 23;
  uint square = (bits & 0x7fffffu | 0x800000u) << (~exponent & 1u);

  float inverse = inversesqrt(float(square) * 8388608.0);
  uint root = uint(float(square) * 8388608.0 * inverse);
  root += uint(int(floor(float(int((square << 23) - root * root)) * 0.5 * inverse + 0.5)));
  int remainder = int((square << 23) - root * root);
  root += uint(int(remainder > int(root)) - int(remainder <= -int(root)));

  uint result = ((exponent + 125u) >> 1 << 23) + root;
  if (bits >= 0x7f800000u) result = bits == 0x7f800000u ? bits : 0x7fc00000u;
  if (bits << 1 == 0u) result = 0u;
  return uintBitsToFloat(result + tg_zero);
}
