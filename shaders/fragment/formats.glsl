// A texture holds floats, or their bits where SOURCE_UINT or TARGET_UINT is 1.
#if SOURCE_UINT
uniform usampler2D source;
uvec4 source_bits(ivec2 at) { return texelFetch(source, at, 0); }
#else
uniform sampler2D source;
uvec4 source_bits(ivec2 at) { return floatBitsToUint(texelFetch(source, at, 0)); }
#endif

#if TARGET_UINT
out uvec4 result;
void store_bits(uvec4 bits) { result = bits; }
#else
out vec4 result;
void store_bits(uvec4 bits) { result = uintBitsToFloat(bits); }
#endif
