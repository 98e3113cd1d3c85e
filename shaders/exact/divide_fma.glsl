#include "exact/quotient.glsl"
// Markstein's division: refine the reciprocal, then correct the quotient by its exact residual. It holds
// while nothing on the way can underflow or overflow.
float tg_divide(float a, float b) {
  precise float estimate = 1.0 / b;
  precise float reciprocal = fma(fma(-b, estimate, 1.0), estimate, estimate);
  precise float rough = a * reciprocal;
  precise float quotient = fma(fma(-b, rough, a), reciprocal, rough);
  const float low = 1e-18, high = 1e18;
  if (abs(b) > low && abs(b) < high && abs(a) < high && (abs(a) > low || a == 0.0)) return quotient;
  return tg_quotient(a, b);
}
