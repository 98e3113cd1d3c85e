// A subnormal becomes zero.
float tg_from_bits(uint bits) { return uintBitsToFloat((bits & 0x7f800000u) == 0u ? tg_zero : bits); }
