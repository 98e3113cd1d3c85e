// Copies the surface into a texture that the device can filter, which saves the picture most of its fetches.
#include "view/cells.glsl"

uniform usampler2D cells;
out vec4 copied;

void main() { copied = clamp(cell_at(cells, ivec2(gl_FragCoord.xy)), -1000.0, 1000.0); }
