// Follows `evaluate`. A column is a case, and a row is a group of four results.
uniform usampler2D cases;
out uvec4 result;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  result = evaluate(uintBitsToFloat(texelFetch(cases, ivec2(at.x, 0), 0)), at.y);
}
