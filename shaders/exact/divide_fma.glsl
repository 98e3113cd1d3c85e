// Markstein's division: refine the reciprocal, then correct the quotient by its exact residual. That holds
// while nothing on the way can underflow or overflow. So the top two bits of each exponent choose a power of
// two that brings the operand within 2^-31 .. 2^33, and the quotient is scaled back once it is rounded. There
// is no branch, which would keep a compiler from interleaving the work of several cells.
float tg_divide(float a, float b) {
  uint scale_a = ~floatBitsToUint(a) & 0x60000000u | 0x0f800000u;
  uint scale_b = ~floatBitsToUint(b) & 0x60000000u | 0x0f800000u;
  precise float top = a * uintBitsToFloat(scale_a);
  precise float bottom = fma(b, uintBitsToFloat(scale_b), uintBitsToFloat(tg_zero)); // -0 becomes +0
  precise float estimate = 1.0 / bottom;
  precise float reciprocal = fma(fma(-bottom, estimate, 1.0), estimate, estimate);
  precise float rough = top * reciprocal;
  precise float rounded = fma(fma(-bottom, rough, top), reciprocal, rough);
  precise float special = top * estimate; // right where a zero or an infinity has made that a NaN
  float half_back = intBitsToFloat((int(scale_b - scale_a) >> 1) + 0x3f800000);
  precise float scaled = abs(rounded) < 1e30 ? rounded : special;
  precise float quotient = scaled * half_back * half_back;
  return quotient;
}
