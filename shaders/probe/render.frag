// Copies a texture of float bits into a target, of floats or of bits.
uniform usampler2D bits;
out TEXEL result;

void main() { result = FROM_BITS(texelFetch(bits, ivec2(gl_FragCoord.xy), 0)); }
