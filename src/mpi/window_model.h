// The model that one rank runs: the user's, with each grid shrunk to the rank's window. Back ends need no
// change, since the kernels are rewritten to see the whole grid:
//
// - A cell's coordinate has the window's start added, and sizes are the whole grids'.
// - A gather's row is moved into the window. One that falls outside it is a *miss*, and is noted in a field.
// - A reduction becomes a map, whose results the ranks fold together (fold.h).
#pragma once

#include "mpi/cut.h"

// A stage needs `depth` planes of halo of a field.
typedef struct tg_need {
  int field, depth;
} tg_need;

// What running one stage involves, besides its kernel.
typedef struct tg_stage_plan {
  const tg_stage *whole; // the user's; NULL until it has been planned
  tg_stage own;
  tg_need *needs; // of the fields that are cut
  int need_count;
  int misses;  // a field with a bit for each output, modulo TG_MISS_BITS, that a miss has spoilt; or 0
  bool folded; // a reduction whose amounts go to tg_window_model.amounts
  bool runs_alone;
  // If it has an output: a map that writes to `misses` those that are certain, whatever the fields hold.
  tg_stage foresight;
} tg_stage_plan;

enum { TG_MISS_BITS = 24 };

// The same stages, in the two models.
typedef struct tg_stage_list {
  const tg_stage *whole, *own;
  int count;
} tg_stage_list;

typedef struct tg_window_model {
  tg_model model; // its arena holds all of this
  const tg_model *whole;
  const tg_size *sizes; // of the whole grids
  tg_cut cuts[TG_MAX_GRIDS];
  int rank;
  tg_stage_plan *plans; // by id
  tg_stage_list *lists;
  int list_count;
  int misses[TG_MAX_GRIDS], amounts[TG_MAX_GRIDS][TG_MAX_FIELDS]; // fields of our own, or 0
} tg_window_model;

// The caller fills whole, sizes, cuts and rank, and frees model.arena either way.
bool tg_window_model_make(tg_window_model *window, tg_error *error);

// window_kernel.c: fills plan->own.kernel, and plan->foresight.kernel if any miss can be foreseen.
bool tg_window_kernel(tg_window_model *window, tg_stage_plan *plan, tg_error *error);
