// The backdrop, with the soft shadow that the land casts on its floor.
#include "view/terrain.glsl"

in vec2 clip;
out vec4 result;

float distance_outside(vec2 p) { return length(max(abs(p) - 0.5 * grid_size * cell_size, 0.0)); }

void main() {
  vec3 ray = normalize(eye_forward + clip.x * eye_right + clip.y * eye_up);
  vec3 colour = backdrop(ray);
  if (lift > 0.0 && ray.y < 0.0) {
    vec2 p = eye.xz + ray.xz * (FLOOR - eye.y) / ray.y;
    colour *= 1.0 - 0.45 * exp(-30.0 * distance_outside(p));
    colour *= 0.55 + 0.45 * smoothstep(0.0, 0.3, distance_outside(p + 0.1 * sun.xz));
  }
  result = develop(colour, gl_FragCoord.xy);
}
