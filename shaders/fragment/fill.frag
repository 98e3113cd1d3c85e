#include "fragment/formats.glsl"

uniform uint bits;

void main() { store_bits(uvec4(bits)); }
