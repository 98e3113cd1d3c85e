// Shades the land, its water and its walls where terrain_land.frag has seen them, and the backdrop elsewhere.
#define TEXEL_FORMAT rgba8
#include "view/terrain.glsl"

uniform usampler2D seen;
uniform sampler2D seen_depth, light, wet, palette;
uniform vec2 tint_range;

vec3 place;
vec2 cell;
float metres;

const vec3 SUNLIGHT = vec3(3.0, 2.5, 1.9), SKYLIGHT = vec3(0.36, 0.50, 0.80), HAZE = vec3(0.20, 0.28, 0.42);

// A cubic B-spline from four linear taps. It rounds off the staircase that a river makes on a grid.
vec4 read_smoothly(sampler2D map, vec2 p) {
  vec2 i = floor(p), f = p - i, g = 1.0 - f;
  vec2 w0 = g * g * g / 6.0, w3 = f * f * f / 6.0;
  vec2 w1 = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f), low = w0 + w1;
  vec2 a = (i - 0.5 + w1 / low) / grid_size, b = (i + 1.5 + w3 / (1.0 - low)) / grid_size;
  return mix(mix(textureLod(map, b, 0.0), textureLod(map, vec2(a.x, b.y), 0.0), low.x),
             mix(textureLod(map, vec2(b.x, a.y), 0.0), textureLod(map, a, 0.0), low.x), low.y);
}

float corner_value(ivec2 corner) {
  uint h = uint(corner.x) * 0x9e3779b1u + uint(corner.y) * 0x85ebca6bu;
  h = (h ^ h >> 15) * 0x2c1b3c6du;
  return float(h >> 8) / 8388608.0 - 1.0;
}

// Smooth noise, and its gradient.
vec3 speckle(vec2 p) {
  ivec2 i = ivec2(floor(p));
  vec2 f = p - floor(p), blend = f * f * (3.0 - 2.0 * f);
  vec2 top = vec2(corner_value(i), corner_value(i + ivec2(1, 0)));
  vec2 bottom = vec2(corner_value(i + ivec2(0, 1)), corner_value(i + 1));
  vec2 row = mix(top, bottom, blend.y), down = bottom - top;
  return vec3(mix(row.x, row.y, blend.x), 6.0 * f * (1.0 - f) * vec2(row.y - row.x, mix(down.x, down.y, blend.x)));
}

// Texture finer than the data, so that magnified ground does not look like clay. It fades before it aliases.
vec3 grain(float cells_a_pixel) {
  const mat2 TURN = mat2(0.8, 0.6, -0.6, 0.8);
  vec3 coarse = speckle(0.9 * TURN * cell), fine = speckle(2.6 * cell * TURN);
  return vec3(coarse.x, coarse.yz * TURN) * (1.0 - smoothstep(0.4, 1.0, cells_a_pixel)) +
         vec3(fine.x, TURN * fine.yz) * 0.7 * (1.0 - smoothstep(0.13, 0.35, cells_a_pixel));
}

vec3 shade_ground(vec3 normal, float sunlit, float open, vec4 moisture, vec3 detail) {
  float altitude = (metres - tint_range.x) / max(tint_range.y - tint_range.x, 1e-6);
  float bare = smoothstep(0.13, 0.27, 1.0 - normal.y + 0.035 * detail.x + 0.08 * (altitude - 0.4));
  vec3 tint = pow(palette_at(palette, altitude * (0.65 + 0.4 * open) + 0.025 * detail.x), vec3(2.2));
  vec3 albedo = mix(tint, mix(vec3(0.20, 0.165, 0.135), tint, 0.3), bare) * (1.0 + 0.07 * detail.x);
  albedo *= mix(vec3(1.0), vec3(0.42, 0.56, 0.55), smoothstep(0.02, 0.22, moisture.r));
  albedo = mix(albedo, vec3(0.10, 0.26, 0.42), 0.4 * moisture.g);
  normal = normalize(normal - mix(0.035, 0.13, bare) * vec3(detail.y, 0.0, detail.z));

  // The sky is brightest to one side of the sun, so slopes in shadow keep their form.
  vec3 aside = normalize(vec3(sun.z, 0.9, -sun.x));
  vec3 sky = SKYLIGHT * open * open * (0.25 + 0.95 * max(dot(normal, aside), 0.0));
  vec3 bounce = vec3(0.13, 0.10, 0.07) * max(0.0, -dot(normal.xz, sun.xz)) * open;
  return albedo * (SUNLIGHT * max(dot(normal, sun), 0.0) * sunlit + sky + bounce);
}

// Water glows a little, as on a map, so that a river in a shaded canyon can still be followed.
vec3 shade_water(vec3 normal, float sunlit, vec3 ray, vec4 moisture) {
  float deep = smoothstep(0.2, 1.0, moisture.b / max(moisture.r, 0.01));
  vec3 body = mix(vec3(0.16, 0.52, 0.80), vec3(0.015, 0.27, 0.78), deep);
  vec3 facing = normalize(mix(normal, vec3(0.0, 1.0, 0.0), deep));
  float fresnel = 0.03 + 0.6 * pow(1.0 - clamp(dot(facing, -ray), 0.0, 1.0), 5.0);
  float glint = pow(max(dot(reflect(ray, facing), sun), 0.0), 60.0);
  return mix(body * (0.62 + 0.5 * sunlit), 2.0 * SKYLIGHT, fresnel) + 0.5 * SUNLIGHT * glint * sunlit;
}

// A cut through the rock, in beds that follow the ground a little.
vec3 shade_wall() {
  vec2 outward = (2.0 * cell + 1.0) / grid_size - 1.0;
  vec3 normal = abs(outward.x) > abs(outward.y) ? vec3(sign(outward.x), 0.0, 0.0) : vec3(0.0, 0.0, sign(outward.y));
  float below = metres * lift - place.y, bed = 260.0 * (place.y + 0.3 * below);
  float beds = 1.0 + 0.10 * sin(bed) + 0.12 * sin(0.37 * bed + 1.0);
  vec3 albedo = vec3(0.105, 0.078, 0.058) * beds * mix(0.55, 1.0, smoothstep(FLOOR, 0.08, place.y));
  return albedo * (0.6 * SUNLIGHT * max(dot(normal, sun), 0.0) + 0.7 * SKYLIGHT + vec3(0.25, 0.18, 0.10));
}

vec3 shade_land(float cells_a_pixel) {
  vec2 uv = (cell + 0.5) / grid_size;
  float coarseness = log2(cells_a_pixel);
  vec4 lit = textureLod(light, uv, coarseness), moisture = textureLod(wet, uv, coarseness);
  if (coarseness < 0.0) moisture = mix(moisture, read_smoothly(wet, cell), min(-coarseness, 0.8));
  if (coarseness < -2.0) lit = mix(lit, read_smoothly(light, cell), min(-2.0 - coarseness, 1.0));

  vec2 tilt = 2.0 * lit.xy - 1.0;
  vec3 normal = vec3(tilt.x, sqrt(max(1.0 - dot(tilt, tilt), 0.0)), tilt.y);
  vec3 ray = lift > 0.0 ? normalize(place - eye) : eye_forward;
  vec3 detail = grain(cells_a_pixel);
  float edge = clamp(0.6 * cells_a_pixel, 0.05, 0.2);
  return mix(shade_ground(normal, lit.z, lit.w, moisture, detail), shade_water(normal, lit.z, ray, moisture),
             smoothstep(0.29 - edge, 0.29 + edge, moisture.r));
}

float distance_outside(vec2 p) { return length(max(abs(p) - 0.5 * grid_size * cell_size, 0.0)); }

// With the soft shadow that the land casts on its floor.
vec3 shade_backdrop(vec2 clip) {
  vec3 ray = normalize(eye_forward + clip.x * eye_right + clip.y * eye_up);
  if (lift <= 0.0 || ray.y >= 0.0) return backdrop(ray);
  vec2 p = eye.xz + ray.xz * (FLOOR - eye.y) / ray.y;
  return backdrop(ray) * (1.0 - 0.45 * exp(-30.0 * distance_outside(p))) *
         (0.55 + 0.45 * smoothstep(0.0, 0.3, distance_outside(p + 0.1 * sun.xz)));
}

vec4 texel(ivec2 pixel) {
  vec2 centre = vec2(pixel) + 0.5;
  if (texelFetch(seen_depth, pixel, 0).x == 1.0) return develop(shade_backdrop(2.0 * centre / picture_size - 1.0), centre);
  vec4 point = uintBitsToFloat(texelFetch(seen, pixel, 0));
  cell = point.xy;
  metres = point.z;
  place = place_of(cell, metres);
  if (point.w < 0.0) place.y = FLOOR - point.w;
  vec3 colour = point.w < 0.0 ? shade_wall() : shade_land(point.w);

  // Haze gathers with distance and in the valleys, and the land fades out where the band ends.
  float depth = dot(place - eye, eye_forward), low = 1.0 - 0.5 * clamp(metres / max(relief, 1e-6), 0.0, 1.0);
  if (lift > 0.0) colour = mix(HAZE, colour, exp(-0.42 * low * max(depth / depths.y - 0.8, 0.0)));
  colour = mix(colour, backdrop(normalize(place - eye)), smoothstep(0.92, 1.0, depth / depths.z));
  return develop(colour, centre);
}
