// How a compiled kernel is called.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct tg_native_call {
  const uint32_t *const *fields; // each by its number, as the bits of floats, row after row
  uint32_t *const *outputs;      // output i of a cell goes to outputs[i][row * width + x - origin]
  const float *params;
  uint64_t step;
  uint32_t seed, iteration, ration[4];
  float clock[3], pointer[6];
} tg_native_call;

// The cells to compute. In a volume, rows run on through the layers.
typedef struct tg_area {
  int left, right, top, bottom, origin;
} tg_area;

// A kernel gives these flags.
enum {
  TG_WROTE_NONFINITE = 1, // to a field that it was asked to watch
  TG_OVERRAN = 2,         // a loop did not end, so the rest of the area was left undone
};

typedef int tg_compiled(const tg_native_call *call, const tg_area *area);
