#include "view/ribbons_light.glsl"

uniform float fade, bead;

in vec2 place;
flat in vec2 shape;
flat in vec3 light;
out vec4 colour;

// The share of a pixel that lies inside an outline, from its signed distance.
float coverage(float distance_outside) { return clamp(0.5 - distance_outside, 0.0, 1.0); }

void main() {
  float past_tip = place.x - shape.x;
  float body = coverage(length(vec2(max(past_tip, 0.0), place.y)) - shape.y);
  float cap = coverage(length(vec2(past_tip, place.y)) - shape.y);
  float strength = smoothstep(fade, 1.0, place.x / max(shape.x, 1e-6));
  colour = vec4(light * (max(body * strength, cap) + bead * cap) / HEADROOM, 0.0);
}
