// The *shape* of a fused dispatch: how it divides a grid among workgroups, threads and rounds. No shape
// changes a bit of the result. Tests and tools/speed/tune.c use this header to force one.
//
// A workgroup holds more cells than it stores. The extra border is its *halo*. Each round spoils the halo's
// outermost good cells, since their neighbours are missing, so more rounds need a wider one. Take a tile of
// 32 x 8 threads with 2 x 4 cells each, which holds 64 x 32 cells. Four rounds of a five-point stencil need a
// halo of 4, so it stores 56 x 24 of them.
#pragma once

#include "ir/ir.h"

typedef enum tg_method {
  TG_METHOD_PLAIN,  // no fusing
  TG_METHOD_TILE,   // a workgroup holds a tile in registers, and loops over the rounds; see tile.c
  TG_METHOD_STREAM, // one row of threads moves down the grid; see stream.c
  TG_METHOD_PRISM,  // a tile moves through the layers of a volume; see prism.c
  TG_METHOD_PENCIL, // no fusing, but each thread moves through the layers; see pencil.h
} tg_method;

typedef struct tg_shape {
  tg_method method;
  int rounds;      // a tile does any number up to this, and the others exactly this many
  int lanes;       // threads across
  int thread_rows; // threads down; or the streams in a workgroup
  int columns;     // cells across one thread: 1, 2 or 4
  int rows;        // cells down one thread, or down one band of a stream
  bool shuffles;   // the lanes are one subgroup, and pass cells by shuffles, not through shared memory
  int unroll;      // rounds of a tile, or else rows or layers, in the body of its loop
  int ahead;       // rows or layers that are prefetched
  // If above 1, the tile is *persistent*. It runs up to so many *supersteps* of `rounds` rounds each, and
  // exchanges halos with its neighbours between them; see halo_exchange.h. A stream is then
  // *queued*; see shaders/compute/stream_queue.glsl.
  int supersteps;
  int layers;  // in one band of a prism or a pencil
  int ramps;   // shorter loops in which a stream fills its windows; see row_kernel.h
  bool border; // the tiles cover only the margin that a stream of as many rounds leaves
} tg_shape;

// The most rounds that one dispatch can run.
static inline int tg_most_rounds(const tg_shape *shape) {
  return shape->rounds * (shape->supersteps > 1 ? shape->supersteps : 1);
}

// What the cost model knows of a device.
typedef struct tg_machine {
  int subgroup;   // threads that can pass values by shuffles, or 0
  int processors; // multiprocessors, or their like
  bool measured;  // `processors` is no guess, so that many workgroups are sure to run at the same time
} tg_machine;

// From now on, a compute executor fuses every chain of stages in this shape, and a dispatch fails if the
// shape does not fit. A pencil is used where it fits. NULL hands the choice back to the cost model.
void tg_compute_force(tg_executor *executor, const tg_shape *shape);

// The shape of the latest chain that was planned, when it is offered enough rounds.
tg_shape tg_compute_shape(const tg_executor *executor);
