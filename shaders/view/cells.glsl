// Reads a setting's texture of float bits. Positions are in cells, whose centres lie at whole numbers, and
// the edge cell repeats beyond the grid.

vec4 cell_at(usampler2D cells, ivec2 p) {
  return uintBitsToFloat(texelFetch(cells, clamp(p, ivec2(0), textureSize(cells, 0) - 1), 0));
}

vec4 cells_linear(usampler2D cells, vec2 p) {
  ivec2 i = ivec2(floor(p));
  vec2 f = p - floor(p);
  return mix(mix(cell_at(cells, i), cell_at(cells, i + ivec2(1, 0)), f.x),
             mix(cell_at(cells, i + ivec2(0, 1)), cell_at(cells, i + ivec2(1, 1)), f.x), f.y);
}

// The colour at `t`, in 0 .. 1, of a palette bound with linear filtering.
vec3 palette_at(sampler2D palette, float t) {
  return textureLod(palette, vec2((clamp(t, 0.0, 1.0) * 255.0 + 0.5) / 256.0, 0.5), 0.0).rgb;
}
