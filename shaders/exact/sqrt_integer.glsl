#include "exact/root.glsl"
float tg_sqrt(float x) { return tg_root(x); }
