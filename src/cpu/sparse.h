// Running a `repeat until stable` on only the cells that may still change.
//
//   stable.c   chooses how, and can run the turns as they are written
//   ordered.c  visits the cells of a monotone map in a better order
//   sparse.c   computes a list of cells, and finds those that read one
#pragma once

#include "cpu/private.h"

enum {
  TG_SPARSE_STAGES = 8,   // the bits of a mark
  TG_SPARSE_CELLS = 128,  // computed at a time; no strip is shorter
  TG_SURVEY_CELLS = 4096, // the first worker's tile holds this many of each output
};

typedef struct tg_sparse_stage {
  tg_cpu_program program; // without its native code
  tg_cpu_job job;
  tg_offsets stencil; // where it reads what the loop writes
  // The cells that it might change, each with this stage's bit set in its mark. It would change no other.
  int *pending, pending_count;
} tg_sparse_stage;

typedef struct tg_sparse {
  tg_cpu *cpu;
  const tg_stable_loop *loop;
  tg_size size;
  int cells, reach[TG_AXES];
  tg_sparse_stage stages[TG_SPARSE_STAGES];
  uint8_t *marks; // for each cell
  int *list;      // room for every cell
  int laid_out;   // the stage that the first worker's slots are set for, or -1
  double work;    // so far, in the time that a cell takes in a whole turn
} tg_sparse;

static inline tg_cpu_field *tg_sparse_target(const tg_sparse *s, int stage, int output) {
  return &s->cpu->fields[s->stages[stage].program.kernel.outputs[output].target];
}

// The sign of a zero and the bits of a NaN mean nothing.
static inline bool tg_sparse_differ(uint32_t a, uint32_t b) {
  return a != b && tg_canonical_bits(a) != tg_canonical_bits(b);
}

/* ---- sparse.c. These need the loops' floating-point mode ---- */

// Computes up to TG_SPARSE_CELLS cells, and gives each output's values, which last until the next call.
uint32_t *const *tg_sparse_compute(tg_sparse *s, int stage, const int *cells, int count);

// Makes every cell that reads this one pending, in one stage.
void tg_sparse_wake(tg_sparse *s, int stage, int cell);

// Computes every cell, and makes just those pending that would change. Gives the ways in which they would.
enum { TG_SOME_FALL = 1, TG_SOME_RISE = 2 };
int tg_sparse_survey(tg_sparse *s, int stage);

// Takes cells off a stage's pending list, from the first on, by clearing their marks.
void tg_sparse_unmark(tg_sparse *s, int stage);

/* ---- ordered.c ---- */

// Brings a loop of one surveyed stage to its stable state, and sets *turns to a number that would surely have
// done so. If it cannot, it leaves the state alone, *turns 0, and the pending list spoilt.
bool tg_sparse_order(tg_sparse *s, int ways, tg_monotony monotony, uint64_t *turns, tg_error *error);

bool tg_sparse_monotony(const tg_sparse *s, tg_monotony *monotony, tg_error *error);
