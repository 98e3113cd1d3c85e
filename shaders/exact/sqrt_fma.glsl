#include "exact/test.glsl"
#include "exact/root.glsl"
#ifdef TG_OLD
// One Newton step from the reciprocal root, with an exact residual, which must not underflow.
float tg_sqrt(float x) {
  precise float inverse = inversesqrt(max(x, 1e-30));
  precise float rough = x * inverse;
  precise float root = fma(fma(-rough, rough, x), 0.5 * inverse, rough);
  if (x < 1e38 && (x > 1e-22 || x == 0.0)) return root;
  return tg_root(x);
}
#else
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
#endif
