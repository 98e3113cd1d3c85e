// For each cell: how surely it shows as water, its trails, how deep the water looks, and whether it has
// data.
#include "view/terrain.glsl"

uniform usampler2D flow, trails;
uniform vec2 water_range; // the depths at which water starts to show, and looks deep

const float WALKING_PACE = 1.0; // metres a second

out vec4 result;

void main() {
  ivec2 cell = ivec2(gl_FragCoord.xy);
  float depth = max(cell_at(water, cell).x, 0.0), least = max(water_range.x, 1e-9);
  float discharge = length(cell_at(flow, cell).xy + cell_at(flow, cell - ivec2(1, 0)).xy * vec2(1.0, 0.0) +
                           cell_at(flow, cell - ivec2(0, 1)).xy * vec2(0.0, 1.0)) * 0.5;
  // A torrent is shallow for the water that it carries, so it counts as deep as it would be at a walk.
  float amount = max(depth, discharge / WALKING_PACE) / least;
  float shown = amount / (amount + 4.0);
  float deep = log(1.0 + amount) / log(1.0 + max(water_range.y / least, 1.0));
  result = vec4(shown, cell_at(trails, cell).x, deep * shown, ground_at(cell).y);
}
