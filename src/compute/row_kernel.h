// One *turn* of a stream, as a kernel: what a thread does for all its columns each time the front moves on.
//
// Its inputs are not those of a stage's kernel:
//
//   LOAD    `index` is a node, and `offset` a column of this thread and an age: a register of the node's
//   window SHIFT   its operand, as the thread `offset[TG_X]` lanes along has it CELL    `offset` is a column,
//   counted from this thread's first, or a lag
//
// Output number `target` is the newest row of node target / columns, in column target % columns.
#pragma once

#include "compute/shape.h"
#include "compute/stencil_graph.h"

enum { TG_MAX_RAMPS = 8 };

// The first turns of a band only fill the windows, and need few of the later rounds. Each *ramp* is a shorter
// kernel for some of those turns.
typedef struct tg_row_kernels {
  tg_stencil_graph graph;
  tg_kernel kernels[TG_MAX_RAMPS + 1]; // the ramps, and then the whole turn
  int turns[TG_MAX_RAMPS];             // of each ramp
  int ramp_count;
  int first; // the place of the front in the first turn, in rows from the top of the band
  int lag;   // of the latest result
} tg_row_kernels;

// False if they would be too large, or memory ran out.
bool tg_row_kernels_build(tg_row_kernels *rows, const tg_compute *compute, const tg_chain *chain,
                          const tg_shape *shape, tg_arena *arena);
