// Shades the land, its water and its walls.
#include "view/terrain.glsl"

uniform sampler2D light, wet, palette;
uniform vec2 tint_range;
uniform int walls;

in vec3 place;
in vec2 cell;
in float metres;
out vec4 result;

const vec3 SUNLIGHT = vec3(2.75, 2.30, 1.72), SKYLIGHT = vec3(0.30, 0.41, 0.62), HAZE = vec3(0.30, 0.38, 0.50);

// A cubic B-spline from four linear taps. It rounds off the staircase that a river makes on a grid.
vec4 read_smoothly(sampler2D map, vec2 p) {
  vec2 i = floor(p), f = p - i, g = 1.0 - f;
  vec2 w0 = g * g * g / 6.0, w3 = f * f * f / 6.0;
  vec2 w1 = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f), low = w0 + w1;
  vec2 a = (i - 0.5 + w1 / low) / grid_size, b = (i + 1.5 + w3 / (1.0 - low)) / grid_size;
  return mix(mix(textureLod(map, b, 0.0), textureLod(map, vec2(a.x, b.y), 0.0), low.x),
             mix(textureLod(map, vec2(b.x, a.y), 0.0), textureLod(map, a, 0.0), low.x), low.y);
}

vec3 shade_ground(vec3 normal, float sunlit, float open, vec4 moisture) {
  float steep = 1.0 - normal.y;
  float altitude = (metres - tint_range.x) / max(tint_range.y - tint_range.x, 1e-6);
  vec3 tint = pow(palette_at(palette, altitude + 0.35 * (open - 0.8) * altitude), vec3(2.2));
  vec3 rock = mix(vec3(0.21, 0.165, 0.125), tint, 0.25);
  vec3 albedo = mix(tint, rock, smoothstep(0.10, 0.32, steep));
  albedo *= mix(vec3(1.0), vec3(0.50, 0.62, 0.60), smoothstep(0.02, 0.25, moisture.r));
  albedo = mix(albedo, vec3(0.20, 0.42, 0.60), 0.35 * moisture.g);
  vec3 bounce = vec3(0.20, 0.15, 0.10) * max(0.0, 0.2 - dot(normal.xz, sun.xz));
  return albedo * (SUNLIGHT * max(dot(normal, sun), 0.0) * sunlit + SKYLIGHT * open * open + bounce * open);
}

// Water glows a little, as on a map, so that a river in a shaded canyon can still be followed.
vec3 shade_water(vec3 normal, float sunlit, vec3 ray, vec4 moisture) {
  float deep = smoothstep(0.2, 1.0, moisture.b / max(moisture.r, 0.01));
  vec3 body = mix(vec3(0.20, 0.60, 0.86), vec3(0.012, 0.24, 0.68), deep);
  vec3 facing = normalize(mix(normal, vec3(0.0, 1.0, 0.0), deep));
  float fresnel = 0.03 + 0.6 * pow(1.0 - clamp(dot(facing, -ray), 0.0, 1.0), 5.0);
  float glint = pow(max(dot(reflect(ray, facing), sun), 0.0), 60.0);
  return mix(body * (0.7 + 0.5 * sunlit), 2.0 * SKYLIGHT, fresnel) + 0.5 * SUNLIGHT * glint * sunlit;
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

void main() {
  vec2 uv = (cell + 0.5) / grid_size;
  float cells_a_pixel = sqrt(length(dFdx(cell)) * length(dFdy(cell)));
  float coarseness = log2(max(cells_a_pixel, 1e-3));
  vec4 lit = textureLod(light, uv, coarseness), moisture = textureLod(wet, uv, coarseness);
  if (textureLod(wet, uv, 0.0).a < 0.5) discard;
  if (coarseness < 0.0) moisture = mix(moisture, read_smoothly(wet, cell), min(-coarseness, 0.8));
  if (coarseness < -2.0) lit = mix(lit, read_smoothly(light, cell), min(-2.0 - coarseness, 1.0));

  vec2 tilt = 2.0 * lit.xy - 1.0;
  vec3 normal = vec3(tilt.x, sqrt(max(1.0 - dot(tilt, tilt), 0.0)), tilt.y);
  vec3 ray = lift > 0.0 ? normalize(place - eye) : eye_forward;
  vec3 colour = mix(shade_ground(normal, lit.z, lit.w, moisture), shade_water(normal, lit.z, ray, moisture),
                    smoothstep(0.16, 0.42, moisture.r));
  if (walls != 0) colour = shade_wall();

  // Haze gathers with distance and in the valleys, and the land fades out where the band ends.
  float depth = dot(place - eye, eye_forward), low = 1.0 - 0.5 * clamp(metres / max(relief, 1e-6), 0.0, 1.0);
  if (lift > 0.0) colour = mix(HAZE, colour, exp(-0.42 * low * max(depth / depths.y - 0.8, 0.0)));
  colour = mix(colour, backdrop(normalize(place - eye)), smoothstep(0.92, 1.0, depth / depths.z));
  result = develop(colour, gl_FragCoord.xy);
}
