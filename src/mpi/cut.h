// How a grid is cut into slabs, one for each rank.
//
// A *plane* is a row of a flat grid, or a layer of a volume. A rank *owns* a run of planes. Its *window* is
// those and a *halo* of copies on each side. With 10 planes, 3 ranks and a halo of 1:
//
//   rank 0 owns 0 .. 2, and its window is 0 .. 3; or -1 .. 3 on a torus, where -1 is plane 9
//   rank 1 owns 3 .. 5, and its window is 2 .. 6
//
// A small grid is not cut: every rank holds all of it, and does the same work on it.
#pragma once

#include "ir/ir.h"

typedef struct tg_planes {
  int first, count;
} tg_planes;

typedef struct tg_cut {
  bool split;
  bool circular; // windows go round, since some field wraps along the axis
  int ranks, axis, planes, plane_rows, width, halo;
} tg_cut;

typedef struct tg_halo_choice {
  int sampled; // the least for a grid that is read at computed places
  int fused;   // the depth for running several steps between exchanges, or 0 to have it chosen
} tg_halo_choice;

void tg_cuts_choose(const tg_model *model, const tg_size *sizes, int ranks, tg_halo_choice halo,
                    tg_cut *cuts);

tg_planes tg_cut_owned(const tg_cut *cut, int rank);
tg_planes tg_cut_window(const tg_cut *cut, int rank);
int tg_cut_owner(const tg_cut *cut, int plane);

static inline size_t tg_cut_plane_cells(const tg_cut *cut) {
  return (size_t)cut->width * (size_t)cut->plane_rows;
}
