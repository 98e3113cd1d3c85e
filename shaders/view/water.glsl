// The pool's shape, shared by the caustics and the picture. The still surface is y = 0, and the longer side 2.
#include "view/cells.glsl"

// Height, its slopes along x and z, and foam.
#if FILTERED
uniform sampler2D surface;
#else
uniform usampler2D surface;
#endif
uniform vec2 half_pool;
uniform float depth, rim, index;
uniform vec3 sun, sunbeam; // towards the sun, and the way its light goes under a flat surface

const vec3 UP = vec3(0, 1, 0);

vec2 to_cells(vec2 p) { return (0.5 * p / half_pool + 0.5) * vec2(textureSize(surface, 0)) - 0.5; }

// A quadratic B-spline, so that normals have no creases for refraction to magnify.
vec4 surface_at(vec2 p) {
  vec2 cell = to_cells(p), nearest = floor(cell + 0.5), f = cell - nearest;
  vec2 before = 0.5 * (0.5 - f) * (0.5 - f), middle = 0.75 - f * f, after = 0.5 * (0.5 + f) * (0.5 + f);
#if FILTERED
  // Each of four filtered taps weighs one outer cell against half of the middle one.
  vec2 size = vec2(textureSize(surface, 0)), share = before + 0.5 * middle;
  vec2 a = (nearest + 0.5 - before / share) / size, b = (nearest + 0.5 + after / (1.0 - share)) / size;
#define ROW(y) mix(textureLod(surface, vec2(b.x, y), 0.0), textureLod(surface, vec2(a.x, y), 0.0), share.x)
  return mix(ROW(b.y), ROW(a.y), share.y);
#else
  ivec2 i = ivec2(nearest);
#define ROW(dy) (before.x * cell_at(surface, i + ivec2(-1, dy)) + middle.x * cell_at(surface, i + ivec2(0, dy)) + after.x * cell_at(surface, i + ivec2(1, dy)))
  return before.y * ROW(-1) + middle.y * ROW(0) + after.y * ROW(1);
#endif
}

float height_at(vec2 p) {
#if FILTERED
  return textureLod(surface, 0.5 * p / half_pool + 0.5, 0.0).x;
#else
  return cells_linear(surface, to_cells(p)).x;
#endif
}

vec3 normal_of(vec4 sampled) { return normalize(vec3(-sampled.y, 1.0, -sampled.z)); }

vec3 nonzero(vec3 v) { return mix(v, vec3(1e-8), lessThan(abs(v), vec3(1e-8))); }

// Where a ray enters and leaves the basin, which reaches up to the rim.
vec2 cross_basin(vec3 from, vec3 direction) {
  vec3 a = (vec3(-half_pool.x, -depth, -half_pool.y) - from) / nonzero(direction);
  vec3 b = (vec3(half_pool.x, rim, half_pool.y) - from) / nonzero(direction);
  vec3 near = min(a, b), far = max(a, b);
  return vec2(max(max(near.x, near.y), near.z), min(min(far.x, far.y), far.z));
}

// The caustics are a map of the light, indexed by where a point's sunbeam would have met a flat surface.
// So one map serves the floor, the walls and the body. It reaches a little past the walls.
const float CAUSTIC_MARGIN = 0.06;
const float CAUSTIC_RANGE = 8.0; // the brightness stored as 1

vec2 entry_of(vec3 p) { return p.xz - sunbeam.xz * p.y / sunbeam.y; }

vec2 caustic_place(vec2 entry) { return 0.5 + 0.5 * entry / (half_pool + CAUSTIC_MARGIN); }
