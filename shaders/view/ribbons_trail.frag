#include "view/ribbons_light.glsl"

uniform sampler2D lines;
uniform usampler2D trail;
uniform float keep;
out uvec4 word;

// Taking the brighter of the two, not their sum, leaves a line that stands still as bright as with no trail.
void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec3 old = trail_at(trail, pixel);
  vec3 faded = min(keep * old, old - 1.0 / TRAIL_LEVELS);  // at least one level, or rounding would stall it
  word = uvec4(pack_trail(max(displayed(texelFetch(lines, pixel, 0)), faded)));
}
