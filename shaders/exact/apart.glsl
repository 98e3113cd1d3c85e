// The same value under another guise, so that a - a and a == a are not folded: `a` may be infinite or NaN.
float tg_apart(float x) { return uintBitsToFloat(floatBitsToUint(x) ^ tg_zero); }
