// Visits every word of one field's array, to do one of three jobs.
//
//   ZERO   clears it
//   COUNT  turns a scatter's integer counts into floats
//   SCAN   adds it to a digest (see tg_digest_term), and notes any NaN or infinity
layout(local_size_x = 128) in;
layout(std430, binding = 0) restrict buffer array_block { uint words[]; };
layout(std430, binding = 1) restrict buffer scratch_block { uint scratch[]; };
uniform ivec4 extent; // width, height, pitch, and the digest's place in the scratch buffer
uniform int first_row; // of this part of the array

#ifdef SCAN
shared uint totals[2];

uvec2 digest_terms(uint bits, uint cell) {
  uint magnitude = bits & 0x7fffffffu;
  uint canonical = magnitude > 0x7f800000u ? 0x7fc00000u : magnitude != 0u ? bits : 0u;
  uvec2 h = (RAW != 0 ? bits : canonical) + cell * uvec2(0x9e3779b1u, 0x7feb352du);
  h = (h ^ h >> 16) * uvec2(0x85ebca6bu, 0xc2b2ae35u);
  return h ^ h >> 15;
}

void main() {
  if (gl_LocalInvocationIndex < 2u) totals[gl_LocalInvocationIndex] = 0u;
  barrier();
  uint width = uint(extent.x), padding = uint(extent.z - extent.x), largest = 0u;
  uvec2 sum = uvec2(0u);
  for (uint cell = gl_GlobalInvocationID.x; cell < width * uint(extent.y); cell += gl_NumWorkGroups.x * 128u) {
    uint bits = words[cell + cell / width * padding];
    sum += digest_terms(bits, cell + uint(first_row) * width);
    largest = max(largest, bits & 0x7f800000u);
  }
  if (largest == 0x7f800000u) scratch[SCANNED] = 1u;
  atomicAdd(totals[0], sum.x);
  atomicAdd(totals[1], sum.y);
  barrier();
  if (gl_LocalInvocationIndex < 2u)
    atomicAdd(scratch[extent.w + int(gl_LocalInvocationIndex)], totals[gl_LocalInvocationIndex]);
}
#else
void main() {
  for (uint at = gl_GlobalInvocationID.x; at < uint(extent.z * extent.y); at += gl_NumWorkGroups.x * 128u) {
#ifdef ZERO
    words[at] = 0u;
#else
    words[at] = floatBitsToUint(float(min(words[at], 1u << 24)));
#endif
  }
}
#endif
