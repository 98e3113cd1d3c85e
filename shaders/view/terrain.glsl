// What the terrain view's shaders share. src/view/terrain.h describes the world. Colours here are linear.
#include "view/cells.glsl"

uniform sampler2D ground; // metres above the lowest ground, and 1 where there is data
uniform usampler2D water; // metres
uniform vec2 grid_size, cell_size;
uniform float rise, lift, relief;
uniform vec3 sun;
uniform mat4 view_projection;
uniform vec3 eye, eye_forward, eye_right, eye_up;
uniform vec3 depths; // the nearest that is drawn, the focus, the farthest
uniform vec2 picture_size;

const float FLOOR = -0.035; // the level on which the land stands

vec2 ground_at(ivec2 cell) { return texelFetch(ground, clamp(cell, ivec2(0), ivec2(grid_size) - 1), 0).xy; }

float surface_at(ivec2 cell) { return ground_at(cell).x + max(cell_at(water, cell).x, 0.0); }

float ground_linear(vec2 p) {
  ivec2 i = ivec2(floor(p));
  vec2 f = p - floor(p);
  return mix(mix(ground_at(i).x, ground_at(i + ivec2(1, 0)).x, f.x),
             mix(ground_at(i + ivec2(0, 1)).x, ground_at(i + ivec2(1, 1)).x, f.x), f.y);
}

vec3 place_of(vec2 cell, float metres) {
  vec2 level = (cell - 0.5 * (grid_size - 1.0)) * cell_size;
  return vec3(level.x, metres * lift, level.y);
}

// What lies behind the land, in a direction from the eye.
vec3 backdrop(vec3 direction) {
  float upward = dot(direction, normalize(eye_up));
  float outward = 1.0 - dot(direction, eye_forward);
  return mix(vec3(0.016, 0.021, 0.032), vec3(0.060, 0.080, 0.118), smoothstep(-0.3, 0.35, upward)) *
         exp(-4.0 * outward);
}

// A soft shoulder, then sRGB, with a little noise so that the backdrop shows no bands.
vec4 develop(vec3 colour, vec2 pixel) {
  colour = colour * inversesqrt(1.0 + 0.6 * colour * colour);
  float noise = fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
  return vec4(pow(colour, vec3(1.0 / 2.2)) + (noise - 0.5) / 255.0, 1.0);
}
