// One Newton step from the reciprocal root, with an exact residual. That must not underflow, so the top bit
// of the exponent first chooses to scale the operand by 2^64 or 2^-64.
float tg_sqrt(float x) {
  uint large = floatBitsToUint(x) & 0x40000000u;
  precise float square = x * uintBitsToFloat(0x5f800000u - large);
  precise float inverse = inversesqrt(square);
  precise float rough = square * inverse;
  precise float scaled = fma(fma(-rough, rough, square), 0.5 * inverse, rough);
  precise float root = scaled * uintBitsToFloat(0x2f800000u + (large >> 1));
  precise float result = abs(x) == square ? square : root; // only zero and infinity equal their scaled selves
  return result;
}
