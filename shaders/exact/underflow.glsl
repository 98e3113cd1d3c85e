// A product or quotient just below 2^-126 can round up to it on a device that keeps subnormals, where
// rounding to 24 bits would not. Twice the result is still normal there, so that decides.
float tg_underflow(float result, float twice) {
  return uintBitsToFloat((floatBitsToUint(twice) & 0x7f000000u) == 0u ? tg_zero : floatBitsToUint(result));
}
