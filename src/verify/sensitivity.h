// Could rounding alone have given this value? The size of a difference cannot say: the last bit of x decides
// `step(0.5, x)`, and every bit of `fract(sin(x) * 43758.5)`.
//
// So one cell's kernel is run again and again, with each result that had to be rounded moved by a random
// number of ULPs. That is Monte Carlo arithmetic. A value that lies among those runs' results, or near them,
// is rounding. What is exact, such as 3 * 0.5 or a comparison of whole numbers, is never moved.
//
// Some runs take two more of a driver's freedoms. They keep subnormal results, which also stands for a
// product that underflows in one order and not in another. And they move a sum of several terms by the last
// bit of the largest, as adding them in another order would, even if this order happens to be exact.
#pragma once

#include "hosts/hosts.h"
#include "sim/sim.h"

typedef struct tg_sensitivity {
  tg_arena arena;
  const tg_sim *sim;
  const tg_written_pass *pass;
  float *const *fields; // as they were before the pass; each that it reads must be there
  tg_nesting *nesting;
  uint32_t *start, *bits, **variables; // for each instruction
  float *largest;                      // for each sum, of its terms
  uint32_t random;
  int most_ulps;
  bool underflows_gradually, reorders; // in this run
  uint64_t work;                       // instructions run so far
} tg_sensitivity;

// End with tg_arena_free(&s->arena), even after a failure.
bool tg_sensitivity_begin(tg_sensitivity *s, const tg_sim *sim, const tg_written_pass *pass, uint64_t step,
                          float *const *fields, tg_error *error);

// Whether a cell's output, which is `exact` by the contract, could be `actual`.
bool tg_rounding_explains(tg_sensitivity *s, size_t cell, int output, float exact, float actual);
