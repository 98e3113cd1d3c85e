#include "view/ribbons_trail.glsl"

uniform sampler2D lines;
uniform usampler2D trail;
uniform float keep;
out uvec4 word;

// Taking the brighter of the two, not their sum, leaves a line that stands still as bright as with no trail.
void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  word = uvec4(pack_trail(max(texelFetch(lines, pixel, 0).rgb, keep * trail_at(trail, pixel))));
}
