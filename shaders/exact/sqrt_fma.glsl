#include "exact/test.glsl"
// One Newton step from the reciprocal root, with an exact residual. That must not underflow, so the operand is
// first scaled by 2^64 or 2^-64.
float tg_sqrt(float x) {
  bool large = x >= 2.0;
  precise float square = x * uintBitsToFloat(large ? 0x1f800000u : 0x5f800000u);
  precise float inverse = inversesqrt(square);
  precise float rough = square * inverse;
  precise float root = fma(fma(-rough, rough, square), 0.5 * inverse, rough) * uintBitsToFloat(large ? 0x4f800000u : 0x2f800000u);
  return tg_test(abs(x) == square) ? square : root; // only zero and infinity equal their scaled selves
}
