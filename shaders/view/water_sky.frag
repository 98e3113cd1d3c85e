// One face of the sky's cube map: clouds over a line of trees. It holds the square root of half the light.
#include "view/water_noise.glsl"

uniform int face;
uniform vec3 sun;
in vec2 uv;
out vec4 stored;

float billow(vec2 p) {
  float total = 0.0, weight = 0.5;
  for (int octave = 0; octave < 5; octave++, weight *= 0.5, p = mat2(1.6, 1.2, -1.2, 1.6) * p + 7.0)
    total += weight * mottle(p);
  return total;
}

vec3 direction_of(vec2 p) {
  float side = face % 2 == 0 ? 1.0 : -1.0;
  return face < 2 ? vec3(side, -p.y, -side * p.x) : face < 4 ? vec3(p.x, side, side * p.y) : vec3(side * p.x, -p.y, side);
}

void main() {
  vec3 d = normalize(direction_of(2.0 * uv - 1.0));
  float up = max(d.y, 0.0), near_sun = max(dot(d, sun), 0.0);
  vec3 light = mix(vec3(0.10, 0.30, 0.85), vec3(0.78, 0.88, 1.0), exp(-3.6 * up));
  light += vec3(1.0, 0.85, 0.6) * (0.25 * pow(near_sun, 8.0) + 0.9 * pow(near_sun, 90.0));

  vec2 overhead = 1.5 * d.xz / (up + 0.22);
  float cloud = billow(overhead), shaded = smoothstep(-0.08, 0.12, billow(overhead + 0.15 * sun.xz) - cloud);
  light = mix(light, mix(vec3(1.9, 1.85, 1.75), vec3(0.85, 0.92, 1.08), shaded),
              smoothstep(0.5, 0.66, cloud) * smoothstep(0.0, 0.15, up));

  vec2 bearing = d.xz / max(length(d.xz), 1e-6);
  float crowns = 0.02 + 0.2 * billow(3.5 * bearing + 20.0) * mottle(2.0 * bearing + 5.0);
  vec3 leaves = mix(vec3(0.02, 0.06, 0.03), vec3(0.16, 0.27, 0.09), billow(30.0 * bearing + 60.0 * d.y));
  light = mix(light, mix(leaves, light, 0.04), smoothstep(-0.004, 0.004, crowns - d.y));
  stored = vec4(sqrt(0.5 * light), 1.0);
}
