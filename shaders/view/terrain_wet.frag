// For each cell: its water on a scale that suits the eye, its trails, how fast the water runs, and whether it
// has data.
#include "view/terrain.glsl"

uniform usampler2D flow, trails;
uniform vec2 water_range; // the depths at which water starts to show, and looks deep

out vec4 result;

void main() {
  ivec2 cell = ivec2(gl_FragCoord.xy);
  float depth = max(cell_at(water, cell).x, 0.0), least = max(water_range.x, 1e-9);
  float level = log(1.0 + depth / least) / log(1.0 + max(water_range.y / least, 1.0));
  float speed = length(cell_at(flow, cell).xy) / (depth + least);
  result = vec4(0.75 * level, cell_at(trails, cell).x, speed / (speed + 3.0), ground_at(cell).y);
}
