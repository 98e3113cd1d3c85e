#include "exact/divisor.glsl"
float tg_divide(float a, float b) { return f32(a / tg_divisor(b)); }
