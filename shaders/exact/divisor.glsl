// The sign of a zero must not reach a quotient.
float tg_divisor(float b) {
  uint bits = floatBitsToUint(b);
  return uintBitsToFloat((bits & 0x7fffffffu) == 0u ? tg_zero : bits);
}
