// Floats as bits, under the arithmetic contract: subnormals are zero, and zero has no sign.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TG_SIGN_BIT 0x80000000u
#define TG_EXPONENT_BITS 0x7f800000u
#define TG_NAN_BITS 0x7fc00000u
#define TG_UNWRITTEN_BITS 0x7fd00badu // the NaN in a cell that a user's shader did not write

static inline uint32_t tg_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline float tg_from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline bool tg_bits_finite(uint32_t bits) { return (bits & TG_EXPONENT_BITS) != TG_EXPONENT_BITS; }

// Subnormals and -0 become +0. Every other value keeps its bits.
static inline uint32_t tg_flush_bits(uint32_t bits) { return bits & TG_EXPONENT_BITS ? bits : 0; }

static inline float tg_flush(float value) { return tg_from_bits(tg_flush_bits(tg_bits(value))); }

// One spelling for each value: +0 for both zeros, and TG_NAN_BITS for every NaN.
static inline uint32_t tg_canonical_bits(uint32_t bits) {
  const uint32_t magnitude = bits & ~TG_SIGN_BIT;
  return magnitude > TG_EXPONENT_BITS ? TG_NAN_BITS : magnitude ? bits : 0;
}
