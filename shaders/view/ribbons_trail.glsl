// A trail keeps ten bits a colour in one word, since eight would fade in visible jumps. Packing rounds down,
// so a fading trail always reaches black.

uint pack_trail(vec3 light) {
  uvec3 level = uvec3(clamp(light, 0.0, 1.0) * 1020.0 + 0.001);
  return level.r | level.g << 10 | level.b << 20;
}

vec3 trail_at(usampler2D trail, ivec2 pixel) {
  return vec3(uvec3(texelFetch(trail, pixel, 0).r) >> uvec3(0, 10, 20) & 1023u) / 1020.0;
}
