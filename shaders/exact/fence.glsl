// Always zero, but the compiler cannot know that.
uniform uint tg_zero;

// Rounds to 32 bits here and now: the compiler can neither fuse nor reorder across it.
float f32(float x) { return uintBitsToFloat(floatBitsToUint(x) + tg_zero); }
