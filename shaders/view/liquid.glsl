// The picture of a liquid. A ray is followed through each surface that it meets, and so is the first of
// its reflections. Alpha is the distance to the first thing met, and negative if the pointer cannot touch that.
#include "view/liquid_trace.glsl"
#include "view/space_camera.glsl"
#include "view/daylight.glsl"

uniform vec2 half_pool; // for the pool's tiles and ball
const float rim = 0.0;
#include "view/water_paint.glsl"

uniform samplerCube sky;
uniform sampler2D caustics;
uniform usampler2D pose;
uniform vec4 map, pose_shape;
uniform vec3 extinction, glow;

vec3 sky_light(vec3 direction, float level) {
  vec3 stored = textureLod(sky, direction, level).rgb;
  return 2.0 * stored * stored;
}

vec3 glint(vec3 direction, float width) {
  return SUNLIGHT * 0.12 / (width * width) * exp(-2.0 * (1.0 - dot(direction, sun)) / (width * width));
}

vec3 paint_floor(vec2 p, float blur) {
  vec2 outside = abs(p) - half_pool;
  if (max(outside.x, outside.y) < 0.0) return 0.8 * paint_tiles(vec3(p.x, 0, p.y), UP, blur);
  vec2 q = 2.0 * p + 0.5;
  float fine = 1.0 - smoothstep(0.004, 0.03, blur), kerb = 1.0 - smoothstep(-0.5 * blur, 0.5 * blur, max(outside.x, outside.y) - 0.05);
  float tone = 0.85 + 0.3 * mix(scatter(q), 0.5, smoothstep(0.05, 0.3, blur)) + fine * (0.2 * mottle(p * 7.0) + 0.14 * mottle(p * 70.0) - 0.17);
  vec3 slate = vec3(0.085, 0.125, 0.17) * tone * (1.0 - 0.55 * joints(q, vec2(0.012), vec2(2.0 * blur)));
  return mix(slate * (0.3 + 1.0 / (1.0 + 0.25 * dot(p, p))), vec3(0.56, 0.54, 0.5), kerb);
}

vec3 shade_floor(vec3 p, vec3 direction, float blur) {
  vec2 on_map = (p.xz - map.xy) / map.zw, inset = 0.5 - abs(on_map - 0.5), outside = abs(p.xz) - half_pool;
  vec3 beams = mix(vec3(1), textureLod(caustics, on_map, 0.0).rgb, smoothstep(0.01, 0.05, min(inset.x, inset.y)));
  float open = 1.0 - 0.3 * exp(-14.0 * abs(max(outside.x, outside.y)));
  vec3 light = paint_floor(p.xz, blur / sqrt(max(-direction.y, 0.02))) * (SKYLIGHT * open + SUNLIGHT * sun.y * beams);
  return mix(light, sky_light(vec3(direction.x, 0.25, direction.z), 5.0), 0.6 * smoothstep(15.0, 120.0, length(p.xz)));
}

vec3 shade_solid(vec3 direction, Hit hit, bool wet, float blur) {
  vec3 paint = vec3(0.5, 0.48, 0.45), normal = hit.normal;
  if (hit.what == BALL) {
    vec4 q = pose_shape.w > 0.0 ? uintBitsToFloat(texelFetch(pose, ivec2(0), 0)) : vec4(0, 0, 0, 1);
    vec3 n = FLIP * normal, own = n + 2.0 * cross(q.xyz, cross(q.xyz, n) - q.w * n);
    paint = paint_body(FLIP * own, false, false, blur / abs(ball().w));
  }
  vec3 bounced = vec3(0.16, 0.26, 0.3) * (0.5 - 0.5 * normal.y);
  vec3 light = paint * (SKYLIGHT * (0.9 + 0.3 * normal.y) + bounced + (wet ? 0.6 : 1.0) * SUNLIGHT * max(dot(normal, sun), 0.0));
  vec3 mirrored = reflect(direction, normal);
  float gloss = wet ? 0.0 : mix(0.04, 0.6, pow(1.0 - abs(dot(normal, direction)), 5.0));
  return mix(light, sky_light(mirrored, 2.0) + glint(mirrored, 0.09), gloss);
}

// What a reflection shows that is not worth following.
vec3 surroundings(vec3 direction, bool wet) {
  vec3 far = mix(vec3(0.1, 0.16, 0.22), sky_light(direction, 2.0), smoothstep(-0.05, 0.05, direction.y));
  return wet ? 0.7 * far * exp(-0.8 * extinction) + glow : far + glint(direction, 0.04);
}

const vec3 FOAM = 0.75 * SKYLIGHT + 0.6 * SUNLIGHT + 0.12;

const float SKIN = 0.12; // the depth of liquid that a moving surface counts for

float foam_on(vec3 p) {
  float amount = atlas_at(cells, cells_shape, p).a;
  if (amount <= 0.1) return 0.0;
  vec2 q = p.xz + vec2(0.83, 0.61) * p.y;
  float lace = 0.5 * abs(2.0 * mottle(q * 30.0) - 1.0) + 0.3 * mottle(q * 90.0) + 0.2 * mottle(q * 230.0);
  return 0.9 * smoothstep(0.0, 0.55, min(amount, 1.1) - 0.1 - 0.9 * lace);
}

// Dims `weight` along a path through the liquid, and gives the light that it and its bubbles scatter.
vec3 soak(vec3 from, vec3 direction, float distance, inout vec3 weight) {
  const int PARTS = 8;
  float part = distance / float(PARTS);
  vec3 light = vec3(0), kept = exp(-extinction * part);
  for (int i = 0; i < PARTS; i++) {
    vec3 p = from + (float(i) + 0.5) * part * direction;
    float clear = exp(-2.5 * part * clamp(atlas_at(cells, cells_shape, p).a, 0.0, 1.0));
    light += weight * (glow * (1.0 - kept) + (1.0 - clear) * FOAM * exp(-0.25 * extinction));
    weight *= kept * clear;
  }
  return light;
}

vec4 texel(ivec2 pixel) {
  const int BOUNCES = 7;
  vec3 first = direction_of(pixel), from = eye, direction = first, weight = vec3(1), light = vec3(0);
  vec3 kept_from, kept_direction, kept_weight = vec3(0), bent; // the first reflection, which waits its turn
  bool starts_wet = cross_box(eye, first).x == 0.0 && least(half_size - abs(eye)) > 0.0 && atlas_at(cells, cells_shape, eye).r > 0.0;
  bool wet = starts_wet;
  float touch = 0.0, travelled = 0.0;
  for (int bounce = 0, left = BOUNCES; bounce < BOUNCES + 2 && left > 0; bounce++) {
    Hit hit = meet(from, direction, wet);
    if (bounce == 0) touch = hit.what > FLOOR ? hit.t : -hit.t;
    if (wet) light += soak(from, direction, min(hit.t, 4.0), weight);
    from += hit.t * direction;
    travelled += hit.t;
    left--;
    if (hit.what >= WALL) {
      float mirrored = split(direction, hit, wet, bent), foam = hit.what == WAVE ? foam_on(from) : 0.0;
      light += weight * foam * FOAM * (wet ? 0.7 : 0.85 + 0.25 * dot(hit.normal, sun));
      weight *= 1.0 - foam;
      if (hit.what == WAVE) { // a thin sheet would otherwise be too clear to see
        vec3 kept = exp(-SKIN * extinction);
        light += weight * (1.0 - kept.r) * 2.2 * glow * vec3(3.0, 1.6, 1.1) * (0.75 + 0.35 * dot(hit.normal, sun));
        weight *= kept;
      }
      bool across = mirrored < 1.0;
      vec3 back = reflect(direction, hit.normal);
      if (across) {
        if (!wet) mirrored = mix(mirrored, 1.0, index > 1.0 ? 0.06 : 0.0); // a little more shine than is real
        if (bounce == 0) {
          kept_from = past(from, hit, false);
          kept_direction = back;
          kept_weight = weight * mirrored;
        } else {
          light += weight * mirrored * surroundings(back, wet);
        }
        weight *= 1.0 - mirrored;
      }
      from = past(from, hit, across);
      direction = across ? bent : back;
      wet = wet != across;
      if (left > 0) continue;
      light += weight * surroundings(direction, wet);
    } else {
      float blur = pixel_angle * max(travelled, 1e-3) * (bounce > 0 ? 1.5 : 1.0);
      light += weight * (hit.what == SKY     ? sky_light(direction, 0.0) + glint(direction, 0.06) + 3.0 * glint(direction, 0.3)
                         : hit.what == FLOOR ? shade_floor(from, direction, blur)
                                             : shade_solid(direction, hit, wet, blur));
    }
    left = kept_weight == vec3(0) ? 0 : 2;
    from = kept_from;
    direction = kept_direction;
    weight = kept_weight;
    kept_weight = vec3(0);
    travelled = abs(touch);
    wet = starts_wet;
  }

  // The glass shows in its green edges, and in a faint reflection where it is dry.
  vec2 span = cross_box(eye, first);
  if (span.x > 0.0 && span.x < span.y && span.x < abs(touch) - 1e-3) {
    vec3 wall = wall_at(eye + span.x * first);
    if (wall.y < 0.5) light = mix(light * vec3(0.96, 0.99, 0.985), sky_light(reflect(first, wall) * vec3(1, -1, 1), 3.0), 0.03);
  }
  light = mix(light, vec3(0.3, 0.55, 0.55), 0.6 * edges_seen(eye, first, 0.004, NEVER, abs(touch) + 0.02).x);
  return vec4(to_display(max(light, 0.0)), touch);
}
