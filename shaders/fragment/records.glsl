// A list of deposits, in rows of 2^shift. Each is a cell's index and a number of quanta.
uniform usampler2D records;
uniform int shift;

uvec2 record(int index) { return texelFetch(records, ivec2(index & (1 << shift) - 1, index >> shift), 0).xy; }
