#include "exact/divisor.glsl"
#include "exact/underflow.glsl"
float tg_divide(float a, float b) { return tg_underflow(a / tg_divisor(b), f32(a + a) / tg_divisor(b)); }
