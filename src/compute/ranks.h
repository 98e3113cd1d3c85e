// What lets a rank of twingrid-mpi compute its interior while its halos travel.
#pragma once

#include "compute/program.h"

typedef struct tg_trade {
  tg_halos *halos; // those on their way, or NULL
  GLsync copied;   // the slab's edges have reached `buffer`
  GLuint buffer;
  float *mapping;
  size_t floats;
} tg_trade;

// How a map's workgroups cover its grid: in *bands* of *lines*, which are rows or else layers. The shader
// counts its bands from the line `tg_first_line`.
typedef struct tg_bands {
  int grid;
  int across, down; // the groups in a band
  int lines;        // in a band
  int line_rows;
  int reach;     // how many lines away the dispatch reads
  int packed;    // if not 0, `across` counts streams, and so many in turn make a group
  bool followed; // by another launch, which may run beside this one
} tg_bands;

// As tg_compute_launch, over the whole grid. If halos are on their way, it starts with the interior.
void tg_compute_launch_bands(tg_compute *compute, const tg_compute_program *program, const tg_launch *launch,
                             const tg_bands *bands);

// Waits for any halos that are on their way, and puts them in the fields.
void tg_trade_complete(tg_compute *compute);

// As in tg_executor_ops.
uint64_t tg_compute_dispatch_trading(tg_executor *self, const tg_work *work, tg_halos *halos,
                                     tg_error *error);
