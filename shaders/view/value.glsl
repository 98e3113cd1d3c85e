// The field view's value, which has COMPONENTS parts.
#include "view/cells.glsl"

uniform usampler2D value;

// Red, green and blue; or else, in all three, a scalar or a vec2's length.
vec3 value_at(ivec2 p) {
  vec4 parts = cell_at(value, p);
#if COMPONENTS == 1
  return parts.xxx;
#elif COMPONENTS == 2
  return vec3(length(parts.xy));
#else
  return parts.rgb;
#endif
}

// By the bits, since a compiler may assume that there are no NaNs.
bool is_finite(vec3 v) { return all(notEqual(floatBitsToUint(v) & 0x7f800000u, uvec3(0x7f800000u))); }
