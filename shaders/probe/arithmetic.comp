// Follows `evaluate`. A column is a case, and a row is a group of four results.
layout(local_size_x = 64) in;
layout(binding = 0) uniform usampler2D cases;
layout(std430, binding = 0) writeonly buffer Results { uvec4 results[]; };

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  vec4 operands = uintBitsToFloat(texelFetch(cases, ivec2(at.x, 0), 0));
  results[at.y * textureSize(cases, 0).x + at.x] = evaluate(operands, at.y);
}
