#include "exact/quotient.glsl"
float tg_divide(float a, float b) { return tg_quotient(a, b); }
