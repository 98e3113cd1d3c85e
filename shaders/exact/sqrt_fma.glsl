#include "exact/root.glsl"
// One Newton step from the reciprocal root, with an exact residual, which must not underflow.
float tg_sqrt(float x) {
  precise float inverse = inversesqrt(max(x, 1e-30));
  precise float rough = x * inverse;
  precise float root = fma(fma(-rough, rough, x), 0.5 * inverse, rough);
  if (x < 1e38 && (x > 1e-22 || x == 0.0)) return root;
  return tg_root(x);
}
