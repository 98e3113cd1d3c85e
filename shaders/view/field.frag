// The field view. src/view/paint.c does the same without GL; field.h there describes the uniforms.
#include "view/value.glsl"

uniform usampler2D height;
uniform sampler2D palette;
uniform vec2 origin, stride;
uniform float rows, low, gain, relief;
uniform int taps;
uniform vec3 background;
out vec4 colour;

const vec3 NOT_FINITE = vec3(1.0, 0.0, 1.0);

vec3 colour_of(vec3 v) {
  vec3 t = (v - low) * gain;
#if COMPONENTS >= 3
  return is_finite(v) ? clamp(t, 0.0, 1.0) : NOT_FINITE;
#else
  return is_finite(v) ? palette_at(palette, t.x) : NOT_FINITE;
#endif
}

ivec2 nearest(vec2 p) { return ivec2(floor(p + 0.5)); }

// Weights of four cells in a line. Catmull-Rom passes through the cells' values; the B-spline does not, but its
// slope is smooth, which is what lighting shows.
vec4 catmull_rom(float f) {
  return 0.5 * vec4(((2.0 - f) * f - 1.0) * f, (3.0 * f - 5.0) * f * f + 2.0, ((4.0 - 3.0 * f) * f + 1.0) * f,
                    (f - 1.0) * f * f);
}

vec4 spline(float f) {
  float g = 1.0 - f;
  return vec4(g * g * g, (3.0 * f - 6.0) * f * f + 4.0, (3.0 * g - 6.0) * g * g + 4.0, f * f * f) / 6.0;
}

vec4 spline_slope(float f) {
  float g = 1.0 - f;
  return 0.5 * vec4(-g * g, (3.0 * f - 4.0) * f, (4.0 - 3.0 * g) * g, f * f);
}

// Level ground keeps its colour exactly, so the legend stays true there.
vec3 light(vec3 base, vec2 slope) {
  const vec3 TO_LIGHT = vec3(-0.48, -0.6, 0.64), HALFWAY = vec3(-0.265, -0.3313, 0.9055);
  vec3 normal = normalize(vec3(-clamp(slope, -100.0, 100.0), 1.0));
  float diffuse = 0.35 + 0.65 * max(dot(normal, TO_LIGHT), 0.0) / TO_LIGHT.z;
  float glint = max(dot(normal, HALFWAY) - HALFWAY.z, 0.0) / (1.0 - HALFWAY.z);
  glint *= glint;
  return base * diffuse + 0.3 * glint * glint;
}

void main() {
  vec2 p = origin + vec2(gl_FragCoord.x, rows - gl_FragCoord.y) * stride;
  if (any(lessThan(p, vec2(-0.5))) || any(greaterThanEqual(p, vec2(textureSize(value, 0)) - 0.5))) {
    colour = vec4(background, 1.0);
    return;
  }

#if SMOOTH || RELIEF
#if SMOOTH
  vec2 centre = p;
#else
  vec2 centre = vec2(nearest(p));
#endif
  vec2 f = centre - floor(centre);
  ivec2 corner = ivec2(floor(centre)) - 1;
  vec4 value_x = catmull_rom(f.x), value_y = catmull_rom(f.y);
  vec4 level_x = spline(f.x), level_y = spline(f.y), slope_x = spline_slope(f.x), slope_y = spline_slope(f.y);
  vec3 blended = vec3(0.0);
  vec2 slope = vec2(0.0);
  for (int j = 0; j < 4; j++) {
    for (int i = 0; i < 4; i++) {
      vec3 v = value_at(corner + ivec2(i, j));
      blended += value_x[i] * value_y[j] * v;
#if OWN_HEIGHT
      float h = cell_at(height, corner + ivec2(i, j)).x;
#else
      float h = 4.0 * (v.g - low) * gain;
#endif
      slope += h * vec2(slope_x[i] * level_y[j], level_x[i] * slope_y[j]);
    }
  }
#endif

#if SMOOTH
  vec3 base = colour_of(blended);
#elif MINIFIED
  vec3 base = vec3(0.0);
  for (int j = 0; j < taps; j++) {
    for (int i = 0; i < taps; i++) {
      base += colour_of(value_at(nearest(p + ((vec2(i, j) + 0.5) / float(taps) - 0.5) * stride)));
    }
  }
  base /= float(taps * taps);
#else
  vec3 base = colour_of(value_at(nearest(p)));
#endif

#if RELIEF
  if (is_finite(slope.xyy)) base = light(base, relief * slope);
#endif
  colour = vec4(base, 1.0);
}
