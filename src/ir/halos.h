// A dispatch during which a rank trades halos with its neighbours. mpi/ moves the rows; the back end decides
// when, so that it can compute the interior while they travel:
//
//   start     the rank's own edges leave, and its halos may begin to arrive
//   ...       the back end computes the cells that depend on no halo
//   finish    the halos are there
//   ...       it computes the *rims*: the rest, at the two ends of the slab
//
// A *plane* is a row of a flat grid, or a layer of a volume.
#pragma once

#include <stdbool.h>

enum { TG_HALO_STAGES = 64 };

// Whole rows of a field. The back end fills in where they are in the host's memory.
typedef struct tg_halo_rows {
  int field, first, count;
  float *values;
  int pitch;   // floats from one row to the next
  bool mapped; // `values` belongs to a GPU's driver, so another process or a network card cannot reach it
} tg_halo_rows;

typedef struct tg_halos {
  // For each field, the rows for the halos before a slab and then for those after one. So the first that
  // leave are from this slab's end. Their memory is the messages' from `start` until `finish` returns.
  tg_halo_rows *leaving, *arriving;
  int count; // of each; with none, the functions below are not called

  // A back end that has called `start` calls `finish`, even if it fails. It may call `poll` between them,
  // from the same thread, to keep the messages moving.
  void (*start)(struct tg_halos *self);
  void (*poll)(struct tg_halos *self);
  void (*finish)(struct tg_halos *self);

  // The planes of halo at each end of the first stage's grid, and how many of them each of the first stages
  // must get right. The others would be wrong anyway, and may be left as they are.
  int planes[2], wanted[TG_HALO_STAGES];
} tg_halos;
