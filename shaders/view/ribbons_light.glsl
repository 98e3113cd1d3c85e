// Lines add up in ten bits a colour, which hold this many times the brightest that a display shows.
const float HEADROOM = 4.0;

uniform float highlights;  // the share of the display's range that is kept for light above the rest

// Dims a sum that is too bright as a whole, so that it keeps its hue, and only then lets it pale.
vec3 displayed(vec4 sum) {
  vec3 light = HEADROOM * sum.rgb;
  float peak = max(max(light.r, light.g), light.b), excess = peak - (1.0 - highlights);
  if (excess <= 0.0) return light;
  float level = peak - excess + highlights * excess / (highlights + excess);
  return level * mix(light / peak, vec3(1.0), 0.45 * smoothstep(1.0, HEADROOM, peak));
}

// A trail keeps ten bits a colour in one word, since eight would fade in visible jumps.
const float TRAIL_LEVELS = 1020.0;

uint pack_trail(vec3 light) {
  uvec3 level = uvec3(clamp(light, 0.0, 1.0) * TRAIL_LEVELS + 0.5);
  return level.r | level.g << 10 | level.b << 20;
}

vec3 trail_at(usampler2D trail, ivec2 pixel) {
  return vec3(uvec3(texelFetch(trail, pixel, 0).r) >> uvec3(0, 10, 20) & 1023u) / TRAIL_LEVELS;
}
