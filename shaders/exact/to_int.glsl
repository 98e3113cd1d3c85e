#include "exact/is_nan.glsl"
uint tg_to_int(float x) { return tg_is_nan(x) ? 0u : uint(int(clamp(x, -1073741824.0, 1073741824.0))); }
