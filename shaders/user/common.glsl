// Stands in for `#include <common>` in a three.js shader: the constants and small functions that rules use.
#define PI 3.14159265358979
#define PI2 (2.0 * PI)
#define PI_HALF (0.5 * PI)
#define RECIPROCAL_PI (1.0 / PI)
#define RECIPROCAL_PI2 (0.5 / PI)
#define EPSILON 0.000001
#define saturate(value) clamp(value, 0.0, 1.0)
float pow2(float a) { return a * a; }
vec3 pow2(vec3 a) { return a * a; }
float pow3(float a) { return a * pow2(a); }
float pow4(float a) { return pow2(pow2(a)); }
