// Calls `vec4 texel(ivec2)` for each texel of a target: see tg_draw_texels.
#ifndef TEXEL_FORMAT
#define TEXEL_FORMAT rgba16f
#endif
#if __VERSION__ >= 310
layout(local_size_x = 8, local_size_y = 8) in;
layout(TEXEL_FORMAT, binding = 0) writeonly uniform highp image2D target;

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (all(lessThan(p, imageSize(target)))) imageStore(target, p, texel(p));
}
#else
out vec4 target;

void main() { target = texel(ivec2(gl_FragCoord.xy)); }
#endif
