// One thin triangle for each droplet: wide at the head, and narrowing to its tail.
#include "view/terrain.glsl"

uniform usampler2D droplets;
uniform float count;

out float strength;

vec4 project(vec2 cell) {
  vec3 place = place_of(cell, ground_linear(cell));
  // Towards the eye, so that the ground under a droplet does not hide it. A lake does.
  return view_projection * vec4(place + normalize(eye - place) * 2.0 * cell_size.x, 1.0);
}

void main() {
  int index = gl_VertexID / 3, corner = gl_VertexID - 3 * index, columns = textureSize(droplets, 0).x;
  vec4 ends = cell_at(droplets, ivec2(index % columns, index / columns));
  vec4 head = project(ends.xy), tail = project(ends.zw);
  vec2 along = (head.xy / head.w - tail.xy / tail.w) * picture_size;
  float half_width = max(0.0007 * picture_size.y, 0.6); // in pixels
  vec2 aside = vec2(-along.y, along.x) / max(length(along), 1e-6) * 2.0 * half_width / picture_size;
  gl_Position = corner == 2 ? tail : head + vec4((corner == 0 ? aside : -aside) * head.w, 0.0, 0.0);

  // The more of the ground they cover, the fainter each is.
  float cell_pixels = cell_size.x * picture_size.y / (2.0 * length(eye_up) * head.w);
  float cover = count / (grid_size.x * grid_size.y) * 4.0 * half_width / cell_pixels;
  strength = corner == 2 ? 0.0 : min(0.85, 0.16 / sqrt(cover));
}
