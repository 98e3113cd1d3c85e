// For each cell: the normal's x and z, how much of the sun it sees, and how much of the sky.
#include "view/terrain.glsl"

out vec4 result;

// The tangent of the highest ground seen from a cell, looking along a level direction. Steps grow with
// distance, since far ground matters only if it is large.
float horizon(vec2 cell, float metres, vec2 direction, float growth, int steps) {
  float unit = min(cell_size.x, cell_size.y), reach = unit, highest = -1.0;
  for (int i = 0; i < steps; i++) {
    vec2 p = cell + direction * reach / cell_size;
    if (any(lessThan(p, vec2(-0.5))) || any(greaterThan(p, grid_size - 0.5))) break;
    float there = i < 4 ? ground_linear(p) : ground_at(ivec2(p + 0.5)).x;
    highest = max(highest, (there - metres) * rise / reach);
    reach = max(reach + unit, reach * growth);
  }
  return highest;
}

void main() {
  ivec2 cell = ivec2(gl_FragCoord.xy);
  float metres = ground_at(cell).x;
  vec2 across = vec2(min(cell + 1, ivec2(grid_size) - 1) - max(cell - 1, 0));
  vec2 climb = vec2(ground_at(cell + ivec2(1, 0)).x - ground_at(cell - ivec2(1, 0)).x,
                    ground_at(cell + ivec2(0, 1)).x - ground_at(cell - ivec2(0, 1)).x);
  vec2 gradient = climb * rise / (max(across, 1.0) * cell_size);
  vec3 normal = normalize(vec3(-gradient.x, 1.0, -gradient.y));

  float above = asin(sun.y) - atan(horizon(vec2(cell), metres, normalize(sun.xz), 1.12, 40));
  float sunlit = smoothstep(-0.09, 0.09, above);

  const int DIRECTIONS = 8;
  float hidden = 0.0;
  for (int i = 0; i < DIRECTIONS; i++) {
    float angle = 6.2831853 * (float(i) + 0.5) / float(DIRECTIONS);
    float tangent = horizon(vec2(cell), metres, vec2(cos(angle), sin(angle)), 2.2, 6);
    hidden += max(tangent * inversesqrt(1.0 + tangent * tangent), 0.0);
  }
  result = vec4(0.5 + 0.5 * normal.xz, sunlit, 1.0 - hidden / float(DIRECTIONS));
}
