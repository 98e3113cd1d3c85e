#include "exact/underflow.glsl"
float tg_multiply(float a, float b) { return tg_underflow(a * b, f32(a + a) * b); }
