#include "view/ribbons_light.glsl"

uniform sampler2D lines, halo;
uniform usampler2D trail;
uniform bool has_trail;
uniform float glow;
uniform vec3 background;
in vec2 uv;
out vec4 colour;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec3 light = has_trail ? trail_at(trail, pixel) : displayed(texelFetch(lines, pixel, 0));
  vec3 behind = min(background + glow * displayed(textureLod(halo, uv, 0.0)), 1.0);
  colour = vec4(light + (1.0 - light) * behind, 1.0);
}
