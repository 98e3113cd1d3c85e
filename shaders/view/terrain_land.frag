// Notes which point of the land each pixel sees. terrain_picture.glsl then shades each pixel once, however
// small the triangles are.
#include "view/terrain.glsl"

uniform sampler2D wet;
uniform int walls;

in float height;
in vec2 cell;
in float metres;
out uvec4 seen; // the cell, its metres, and then the cells in a pixel, or minus a wall's height above the floor

void main() {
  float cells_a_pixel = sqrt(length(dFdx(cell)) * length(dFdy(cell)));
  if (textureLod(wet, (cell + 0.5) / grid_size, 0.0).a < 0.5) discard;
  seen = floatBitsToUint(vec4(cell, metres, walls != 0 ? min(FLOOR - height, -1e-9) : max(cells_a_pixel, 1e-3)));
}
