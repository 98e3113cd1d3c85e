// The colours of tiles, stone, wood and the body. `blur` is the width of a pixel where it lands.
#include "view/water_noise.glsl"

// How much of a pixel at `p` lies in the joints between unit squares. Far away it tends to their share.
float joints(vec2 p, vec2 joint, vec2 blur) {
  vec2 cover = clamp((0.5 * joint - abs(fract(p + 0.5) - 0.5)) / blur + 0.5, 0.0, 1.0) * min(joint / blur, 1.0);
  cover = mix(cover, joint, smoothstep(0.3, 0.9, blur));
  return 1.0 - (1.0 - cover.x) * (1.0 - cover.y);
}

vec3 paint_tiles(vec3 p, vec3 normal, float blur) {
  const float PER_UNIT = 18.0;
  bool wall = abs(normal.y) < 0.5;
  vec2 q = PER_UNIT * (wall ? vec2(abs(normal.x) > 0.5 ? p.z : p.x, p.y - rim) : p.xz);
  float pick = mix(scatter(q + 40.0 * normal.xz), 0.5, smoothstep(0.3, 1.2, blur * PER_UNIT));
  vec3 tile = mix(vec3(0.36, 0.64, 0.78), vec3(0.74, 0.84, 0.84), pick);

  // A dark band along the water line, and another as a frame on the floor.
  vec2 inset = floor(half_pool * PER_UNIT) - abs(floor(q) + 0.5);
  bool band = wall ? q.y > -3.0 && q.y < 0.0 : abs(min(inset.x, inset.y) - 3.5) < 0.1;
  if (band) tile = mix(vec3(0.02, 0.10, 0.36), vec3(0.06, 0.32, 0.60), pick);
  return mix(tile, vec3(0.46, 0.52, 0.54), joints(q, vec2(0.08), vec2(blur * PER_UNIT)));
}

const float COPING = 0.15, DECK_WIDTH = 1.7;

vec3 paint_stone(vec2 p, bool along_z, float blur, float fine) {
  float along = (along_z ? p.y : p.x) * 3.0 + 0.5, slab = scatter(vec2(along, along_z ? sign(p.x) : 3.0 * sign(p.y)));
  float tone = 0.86 + 0.12 * slab + 0.1 * mottle(p * 22.0) + 0.06 * fine * (scatter(p * 400.0) - 0.5);
  return vec3(0.56, 0.50, 0.42) * tone * (1.0 - 0.5 * joints(vec2(along, 0.5), vec2(0.016, 0.0), vec2(3.0 * blur)));
}

vec3 paint_wood(vec2 p, float blur, float fine) {
  vec2 board = vec2(p.x * 0.7, p.y * 9.0);
  board.x += scatter(vec2(0.0, board.y));
  float tone = mix(scatter(board), 0.5, smoothstep(0.03, 0.12, blur));
  float grain = 0.6 * mottle(vec2(p.x * 4.0 + 50.0 * tone, p.y * 70.0)) + 0.4 * mottle(vec2(p.x * 11.0, p.y * 260.0));
  vec3 wood = mix(vec3(0.17, 0.085, 0.04), vec3(0.30, 0.165, 0.08), tone) * (1.0 + 0.7 * fine * (grain - 0.5));
  return wood * (1.0 - 0.85 * joints(board, vec2(0.004, 0.06), blur * vec2(0.7, 9.0)));
}

vec3 paint_lawn(vec2 p, float blur) {
  float tufts = 0.6 * mottle(p * 2.5) + 0.4 * mix(mottle(p * 45.0), 0.5, smoothstep(0.01, 0.05, blur));
  return mix(vec3(0.05, 0.11, 0.02), vec3(0.13, 0.22, 0.04), tufts);
}

// Also rounds the coping's inner edge, by leaning the normal.
vec3 paint_deck(vec2 p, float blur, inout vec3 normal) {
  vec2 outside = abs(p) - half_pool;
  bool along_z = outside.x > outside.y;
  float from_water = max(outside.x, outside.y), fine = 1.0 - smoothstep(0.002, 0.012, blur);
  vec2 past = smoothstep(-0.5 * blur, 0.5 * blur, from_water - vec2(COPING, DECK_WIDTH));
  vec3 paint = vec3(0.0);
  if (past.x < 1.0) {
    float lean = 1.0 - smoothstep(0.0, 0.03, from_water);
    normal = normalize(normal - 1.2 * lean * lean * (along_z ? vec3(sign(p.x), 0, 0) : vec3(0, 0, sign(p.y))));
    paint += (1.0 - past.x) * paint_stone(p, along_z, blur, fine);
  }
  if (past.x > past.y)
    paint += (past.x - past.y) * (0.45 + 0.55 * smoothstep(0.0, 0.03, from_water - COPING)) * paint_wood(p, blur, fine);
  return past.y > 0.0 ? paint + past.y * paint_lawn(p, blur) : paint;
}

// `p` is on the hull's unit sphere. A round hull is a beach ball, and a flat one a saucer.
vec3 paint_body(vec3 p, bool on_cabin, bool is_flat, float blur) {
  if (on_cabin) return vec3(0.03, 0.22, 0.30);
  if (is_flat) {
    float ring = length(p.xz), lamp = length(vec2(fract(atan(p.z, p.x) * 1.90986) - 0.5, (ring - 0.8) * 2.4));
    vec3 metal = vec3(0.26, 0.28, 0.32) * (1.0 - 0.45 * joints(vec2(ring * 3.2, 0.5), vec2(0.04, 0.0), vec2(3.2 * blur)));
    return mix(vec3(1.0, 0.35, 0.04), metal, smoothstep(0.14, 0.14 + 2.0 * blur, lamp));
  }
  p = mat3(0.83, 0.49, -0.26, -0.56, 0.73, -0.39, 0.0, 0.47, 0.88) * p;
  float gore = atan(p.z, p.x) * 0.95493 + 3.0, across = length(p.xz);
  vec3 colour = gore < 2.0 ? vec3(0.90, 0.06, 0.04) : gore < 4.0 ? vec3(1.0, 0.62, 0.03) : vec3(0.02, 0.16, 0.80);
  float inside = min((0.5 - abs(mod(gore, 2.0) - 0.5) + 0.12) * across, across - 0.2);
  return mix(vec3(0.9), colour, smoothstep(-blur, blur, inside - 0.12 * across));
}
