// The pool, by ray tracing. A ray that meets the surface splits into a reflected and a refracted one, and
// each of those ends on the basin, the deck, the body or the sky.
#define TEXEL_FORMAT rgba8
#include "view/daylight.glsl"
#include "view/water.glsl"
#include "view/water_paint.glsl"

uniform samplerCube sky;
uniform sampler2D caustics;
uniform vec3 eye, forward, right, up;          // `right` and `up` reach to the picture's edges
uniform float pixel_angle, sky_levels;
uniform vec2 hull, cabin;
uniform float reflectance, roughness;
uniform vec3 extinction, glow;
uniform vec4 plain_sky, plain_tiles; // in place of the generated ones, if alpha is 1
uniform vec2 pixels;
uniform usampler2D body_texture, tilt_texture; // 1 x 1, so that no read-back holds up a frame
uniform bool tilts;

vec2 uv;
vec3 centre;
mat3 to_body;

const float NEVER = 1e9, HIGHEST_WAVE = 0.1;

/* ---- The body ---- */

void place_body() {
  centre = cell_at(body_texture, ivec2(0)).xyz;
  vec2 tilt = tilts ? cell_at(tilt_texture, ivec2(0)).xy : vec2(0.0);
  vec3 axis = normalize(vec3(tilt.x, 1.0, tilt.y)), across = normalize(cross(axis, vec3(0, 0, 1)));
  to_body = transpose(mat3(across, axis, cross(across, axis)));
}

// Most rays pass far from it, and need look no closer.
bool passes_near(vec3 from, vec3 direction, float margin) {
  vec3 aside = cross(centre - from, direction);
  float reach = margin * max(hull.x, max(hull.y, cabin.y));
  return dot(aside, aside) < reach * reach;
}

// How far along a ray an ellipsoid of the body begins.
float meet_part(vec3 from, vec3 direction, vec2 part) {
  vec3 o = to_body * (from - centre) / part.xyx, d = to_body * direction / part.xyx;
  float a = dot(d, d), b = dot(o, d), gap = b * b - a * (dot(o, o) - 1.0);
  float t = (-b - sqrt(max(gap, 0.0))) / a;
  return part.x > 0.0 && gap > 0.0 && t > 0.0 ? t : NEVER;
}

// The light left on a ray of length `reach` that passes the hull. Shadows soften with distance.
float past_body(vec3 from, vec3 direction, float reach) {
  if (!passes_near(from, direction, 1.4)) return 1.0;
  vec3 o = to_body * (from - centre) / hull.xyx, d = to_body * direction / hull.xyx;
  float t = clamp(-dot(o, d) / dot(d, d), 0.0, reach), soft = min(0.02 + 0.03 * t / hull.x, 0.4);
  return smoothstep(1.0 - soft, 1.0 + soft, length(o + t * d));
}

// The share of the sky that the body leaves in view.
float beside_body(vec3 p, vec3 normal) {
  vec3 to = centre - p;
  float distance2 = dot(to, to) + 1e-6;
  return 1.0 - 0.9 * min(hull.x * sqrt(hull.x * hull.y) * max(dot(normal, to), 0.0) / (distance2 * sqrt(distance2)), 1.0);
}

/* ---- Light ---- */

vec3 sky_light(vec3 direction, float blur) {
  vec3 stored = textureLod(sky, direction, sky_levels * sqrt(blur)).rgb;
  return mix(2.0 * stored * stored, plain_sky.rgb, plain_sky.a);
}

// Roughness spreads the same light over a wider glint.
vec3 glint(vec3 direction, float blur) {
  float width = 0.022 + 0.3 * blur, off = 2.0 * (1.0 - dot(direction, sun));
  return SUNLIGHT * (1.0 - plain_sky.a) * 0.16 / (width * width) * exp(-off / (width * width));
}

// Whether sunlight clears the rim on its way to `p`, which is in the air.
float past_rim(vec3 p, float soft) {
  vec2 outside = abs(p.xz + sun.xz * (rim - p.y) / sun.y) - half_pool;
  return p.y > rim - 1e-4 ? 1.0 : 1.0 - smoothstep(-soft, soft, max(outside.x, outside.y));
}

vec3 light_at(vec3 p, vec3 normal, bool wet, bool on_body, float openness) {
  vec3 ambient = SKYLIGHT * openness * (0.75 + 0.25 * normal.y);
  if (!wet) {
    float lit = past_rim(p, 0.006) * (on_body ? 1.0 : past_body(p, sun, NEVER));
    return ambient + SUNLIGHT * lit * max(dot(normal, sun), 0.0);
  }
  float path = min(p.y, 0.0) / sunbeam.y;
  vec2 entry = entry_of(p);
  vec3 above = vec3(entry.x, 0.0, entry.y);
  float lit = past_rim(above, 0.006 + 0.02 * path) * past_body(above, sun, NEVER) * (on_body ? 1.0 : past_body(p, -sunbeam, path));
  vec3 focus = CAUSTIC_RANGE * textureLod(caustics, caustic_place(entry), 0.0).rgb;
  // The map holds the light as it lands on the basin; higher up, on the body, it has had less room to gather.
  if (on_body) focus = mix(vec3(1.0), focus, clamp(0.25 - p.y / depth, 0.0, 1.0));
  // Walls also catch what the sunlit floor throws back.
  ambient += 0.2 * SUNLIGHT * openness * (0.5 - 0.5 * normal.y) * (0.8 + 0.2 * min(focus, 3.0));
  return (ambient + 0.8 * SUNLIGHT * lit * focus * max(dot(normal, -sunbeam), 0.0)) * exp(-extinction * path);
}

/* ---- Solids ---- */

const int SKY = 0, BASIN = 1, DECK = 2, HULL = 3, CABIN = 4;

struct Hit {
  int what;
  float t;
};

Hit meet_solid(vec3 from, vec3 direction) {
  Hit hit = Hit(BASIN, cross_basin(from, direction).y);
  float to_rim = (rim - from.y) / nonzero(direction).y;
  if (direction.y >= 0.0 && hit.t >= to_rim - 1e-5 || direction.y >= 0.0 && from.y > rim) hit = Hit(SKY, NEVER);
  if (direction.y < 0.0 && from.y > rim && any(greaterThan(abs(from.xz + to_rim * direction.xz), half_pool)))
    hit = Hit(DECK, to_rim);
  if (!passes_near(from, direction, 1.0)) return hit;
  float to_hull = meet_part(from, direction, hull), to_cabin = meet_part(from, direction, cabin);
  if (to_hull < hit.t) hit = Hit(HULL, to_hull);
  if (to_cabin < hit.t) hit = Hit(CABIN, to_cabin);
  return hit;
}

// Corners see less of the sky, and so does whatever lies just under the rim.
float basin_openness(vec3 p, vec3 normal) {
  vec3 room = vec3(half_pool.x - abs(p.x), p.y + depth, half_pool.y - abs(p.z)) + abs(normal);
  vec3 open = 1.0 - 0.36 * exp(-7.0 * room);
  return open.x * open.y * open.z * (1.0 - 0.4 * exp(-40.0 * (rim - p.y)));
}

// `travelled` is the length of the path before this ray, for the size of a pixel.
vec3 shade(vec3 from, vec3 direction, Hit hit, bool wet, float travelled, float sky_blur) {
  if (hit.what == SKY) return sky_light(direction, sky_blur) + glint(direction, sky_blur);
  vec3 p = from + hit.t * direction, normal = UP, paint;
  float blur = pixel_angle * (travelled + hit.t), openness = 1.0, gloss = 0.0;
  if (hit.what == DECK) {
    paint = paint_deck(p.xz, blur / sqrt(max(-direction.y, 0.01)), normal);
  } else if (hit.what == BASIN) {
    vec3 gap = abs(vec3(half_pool.x - abs(p.x), p.y + depth, half_pool.y - abs(p.z)));
    if (min(gap.x, gap.z) < gap.y) normal = gap.x < gap.z ? vec3(-sign(p.x), 0, 0) : vec3(0, 0, -sign(p.z));
    paint = mix(paint_tiles(p, normal, blur / max(abs(dot(normal, direction)), 0.3)), plain_tiles.rgb, plain_tiles.a);
    openness = basin_openness(p, normal);
  } else {
    vec3 radii = hit.what == HULL ? hull.xyx : cabin.xyx, local = to_body * (p - centre) / radii;
    normal = normalize((local / radii) * to_body);
    paint = paint_body(local, hit.what == CABIN, hull.y < 0.8 * hull.x, blur / hull.x);
    gloss = wet ? 0.0 : mix(hit.what == CABIN ? 0.2 : 0.05, 1.0, pow(1.0 - abs(dot(normal, direction)), 5.0));
  }
  bool on_body = hit.what >= HULL;
  vec3 light = paint * light_at(p, normal, wet, on_body, on_body ? 1.25 : openness * beside_body(p, normal));
  if (gloss > 0.0) {
    vec3 mirrored = reflect(direction, normal);
    light = mix(light, sky_light(mirrored, 0.1) + 0.6 * glint(mirrored, 0.25), gloss);
  }
  if (hit.what == DECK && length(p.xz) > 4.0)
    light = mix(light, sky_light(vec3(direction.x, -0.1, direction.z), 0.1), smoothstep(4.0, 30.0, length(p.xz)));
  return light;
}

/* ---- The surface ---- */

float clearance(vec3 p) { return p.y - height_at(p.xz); }

// Where the ray first crosses the surface before `end`, from the side that `side` gives: 1 above, -1 below.
float meet_surface(vec3 from, vec3 direction, float side, float end) {
  const int STRIDES = 6;
  vec2 slab = (vec2(-HIGHEST_WAVE, HIGHEST_WAVE) - from.y) / nonzero(direction).y;
  float near = max(max(min(slab.x, slab.y), cross_basin(from, direction).x), 0.0), far = min(max(slab.x, slab.y), end);
  if (near >= far) return NEVER;
  if (abs(direction.y) > 0.3) { // too steep to cross twice, so two corrections from the still level find it
    float t = clamp(-from.y / direction.y, near, far);
    for (int i = 0; i < 2; i++) t = max(t - clearance(from + min(t, far) * direction) / direction.y, near);
    return side * direction.y < 0.0 && t < far ? t : NEVER;
  }
  float stride = (far - near) / float(STRIDES), before = max(side * clearance(from + near * direction), 1e-6);
  for (int i = 0; i < STRIDES; i++, near += stride) {
    float after = side * clearance(from + (near + stride) * direction);
    if (after < 0.0) {
      float t = near + stride * before / (before - after), left = side * clearance(from + t * direction);
      return left > 0.0 ? mix(t, near + stride, left / (left - after)) : mix(t, near, left / (left - before));
    }
    before = max(after, 1e-6);
  }
  return NEVER;
}

// Schlick's formula takes the angle on the side of the air.
float fresnel(float cosine) {
  float least = max(reflectance, (index - 1.0) * (index - 1.0) / ((index + 1.0) * (index + 1.0)));
  return mix(least, 1.0, pow(1.0 - clamp(cosine, 0.0, 1.0), 5.0));
}

vec3 through(vec3 light, bool wet, float distance) {
  vec3 kept = wet ? exp(-extinction * min(distance, 100.0)) : vec3(1.0);
  return light * kept + glow * (1.0 - kept);
}

float foam_at(vec2 p, float amount) {
  if (amount <= 0.25) return 0.0;
  float lace = 0.6 * mottle(p * 70.0) + 0.4 * mottle(p * 190.0);
  return 0.85 * smoothstep(0.0, 0.5, min(amount, 1.0) - 0.25 - 0.75 * lace);
}

vec3 trace(vec3 from, vec3 direction) {
  // From below the deck, the nearer walls are cut away.
  vec2 basin = cross_basin(from, direction);
  bool under_deck = from.y < rim;
  if (under_deck && (basin.x > basin.y || basin.y < 0.0)) return mix(vec3(0.002, 0.005, 0.01), vec3(0.012, 0.03, 0.05), uv.y);
  float skipped = under_deck ? max(basin.x, 0.0) : 0.0;
  from += skipped * direction;

  bool wet = under_deck && clearance(from) < 0.0;
  Hit hit = meet_solid(from, direction);
  float t = meet_surface(from, direction, wet ? -1.0 : 1.0, hit.t);
  vec3 rays[2] = vec3[](direction, direction), light = vec3(0.0), foam = vec3(0.0);
  float shares[2] = float[](1.0, 0.0);
  if (t < NEVER) {
    from += t * direction;
    vec4 here = surface_at(from.xz);
    vec3 normal = wet ? -normal_of(here) : normal_of(here);
    normal = normalize(normal - direction * max(dot(normal, direction) + 0.01, 0.0)); // it must face the ray
    rays = vec3[](reflect(direction, normal), refract(direction, normal, wet ? index : 1.0 / index));
    float mirrored = rays[1] == vec3(0.0) ? 1.0 : fresnel(-dot(normal, wet ? rays[1] : direction));
    float cover = foam_at(from.xz, here.w);
    shares = float[](mirrored * (1.0 - cover), (1.0 - mirrored) * (1.0 - cover));
    if (cover > 0.0) foam = cover * (1.3 * SKYLIGHT + 0.6 * SUNLIGHT * past_body(from, sun, NEVER) * past_rim(from, 0.01));
  }
  float travelled = t < NEVER ? t : 0.0;
  for (int i = 0; i < 2; i++) {
    if (shares[i] == 0.0) continue;
    bool in_water = wet != (i == 1);
    if (t < NEVER) hit = meet_solid(from, rays[i]);
    light += shares[i] * through(shade(from, rays[i], hit, in_water, skipped + travelled, t < NEVER ? roughness : 0.0), in_water, hit.t);
  }
  return through(light + foam, wet, travelled);
}

vec4 texel(ivec2 pixel) {
  place_body();
  uv = (vec2(pixel) + 0.5) / pixels;
  vec2 p = 2.0 * uv - 1.0;
  return vec4(to_display(max(trace(eye, normalize(forward + p.x * right + p.y * up)), 0.0)), 1.0);
}
