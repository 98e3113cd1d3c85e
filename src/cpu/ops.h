// The inner loops of the CPU back end: each applies one operation to a strip of cells.
// They are written once, in ops_template.h, and compiled for each instruction set.
#pragma once

#include "ir/ir.h"

#include <fenv.h>

// A loop may read and write up to the next multiple of this many values.
enum { TG_CPU_BLOCK = 64 };

// Values are bits, and a bool is all ones or all zeros. Bit 0, 1 or 2 of `uniform` says that a, b or c is the
// same in every cell, and so holds only one block. `out` may be one of the operands.
typedef void tg_cpu_op(uint32_t *out, const uint32_t *a, const uint32_t *b, const uint32_t *c,
                       unsigned uniform, int count);

// second(first(a, b), c) in one loop, which saves a store and a load. Each still rounds.
typedef struct tg_cpu_chain {
  tg_op first, second;
  bool swapped; // it is second(c, first(a, b))
  tg_cpu_op *run;
} tg_cpu_chain;

typedef struct tg_cpu_ops {
  const char *name;
  bool hardware_flush;
  int block;                  // what these loops round a count up to; it divides TG_CPU_BLOCK
  tg_cpu_op *op[TG_OP_COUNT]; // for those that tg_evaluate defines
  tg_cpu_op *copy;
  const tg_cpu_chain *chains;
  int chain_count;

  // out[i] = first + i * increment
  void (*ramp)(uint32_t *out, uint32_t first, uint32_t increment, int count);
  void (*gather)(uint32_t *out, const uint32_t *x, const uint32_t *y, unsigned uniform, const uint32_t *field,
                 tg_size size, int count);

  // These three read exactly `count` values.
  bool (*any)(const uint32_t *values, int count); // is not zero
  bool (*nonfinite)(const uint32_t *values, int count);
  tg_digest (*digest)(const uint32_t *values, uint32_t first_cell, int count, bool raw);
} tg_cpu_ops;

#if defined(__x86_64__)
extern const tg_cpu_ops tg_cpu_avx512, tg_cpu_avx2, tg_cpu_sse2;
#elif defined(__aarch64__)
extern const tg_cpu_ops tg_cpu_neon;
#endif
extern const tg_cpu_ops tg_cpu_portable;

// The sets of loops that this processor can run, fastest first. NULL past the last.
const tg_cpu_ops *tg_cpu_ops_available(int index);

// The loops need a floating-point mode of their own, on each thread. Leaving restores the host's, flags too.
#if defined(__x86_64__)
typedef unsigned tg_cpu_mode;
#elif defined(__aarch64__)
typedef struct tg_cpu_mode {
  uint64_t control, status;
} tg_cpu_mode;
#else
typedef fenv_t tg_cpu_mode;
#endif
tg_cpu_mode tg_cpu_mode_enter(const tg_cpu_ops *ops);
void tg_cpu_mode_leave(tg_cpu_mode host);
