#include "exact/is_nan.glsl"
// Ignores a NaN operand.
float tg_max(float a, float b) { return f32(tg_is_nan(a) || tg_test(b > a) ? b : a); }
