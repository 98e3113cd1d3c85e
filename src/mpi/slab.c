#include "mpi/slab.h"

#include "mpi/fold.h"

#include <limits.h>
#include <stdlib.h>

static size_t most(size_t a, size_t b) { return a > b ? a : b; }

static bool allocate(tg_slab *s) {
  size_t boxes = 1, folds = 1, keys = 1, requests = 1;
  for (int field = 0; field < s->window.whole->field_count; field++) {
    const tg_cut *cut = tg_slab_cut(s, field);
    if (!cut->split) continue;
    boxes += 2 * (size_t)cut->halo * tg_cut_plane_cells(cut);
    requests += 2 * (size_t)cut->halo + 2 * (size_t)s->ranks * (size_t)(cut->halo / cut->planes + 2);
  }
  for (int grid = 0; grid < s->window.model.grid_count; grid++) {
    const tg_cut *cut = &s->window.cuts[grid];
    if (s->window.amounts[grid][0]) folds = most(folds, tg_fold_room(cut->width));
    if (s->window.misses[grid] && !cut->split) keys = most(keys, tg_size_cells(s->window.sizes[grid]));
  }
  s->band = calloc(TG_MAX_SIDE, sizeof(float));
  s->outbox = calloc(boxes, sizeof(float));
  s->inbox = calloc(boxes, sizeof(float));
  s->keys = calloc(keys, sizeof *s->keys);
  s->requests = calloc(requests, sizeof(MPI_Request));
  bool ok = s->band && s->outbox && s->inbox && s->keys && s->requests;
  for (int i = 0; i < TG_COUNT(s->folds); i++) ok &= (s->folds[i] = calloc(folds, sizeof(float))) != NULL;
  return ok || tg_fail_memory(&s->error);
}

void tg_slab_open(tg_slab *s, tg_sim_desc desc, const tg_size *sizes, tg_halo_choice halo) {
  MPI_Comm_rank(MPI_COMM_WORLD, &s->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &s->ranks);
  if (s->error.status) return;
  tg_window_model *window = &s->window;
  window->whole = desc.model;
  window->sizes = sizes;
  window->rank = s->rank;
  tg_cuts_choose(desc.model, sizes, s->ranks, halo, window->cuts);
  desc.model = &window->model;
  if (!tg_window_model_make(window, &s->error) || !allocate(s)) return;
  s->sim = tg_sim_create_with(&desc, (tg_sim_options){.deferred = true}, &s->error);
  for (int field = 0; field < window->model.field_count; field++)
    s->valid[field] = tg_slab_cut(s, field)->halo;
}

void tg_slab_close(tg_slab *s) {
  tg_sim_destroy(s->sim);
  tg_arena_free(&s->window.model.arena);
  for (int i = 0; i < TG_COUNT(s->folds); i++) free(s->folds[i]);
  free(s->band);
  free(s->outbox);
  free(s->inbox);
  free(s->keys);
  free(s->requests);
}

void tg_slab_clear(tg_slab *s) {
  if (!s->error.status) tg_sim_clear(s->sim, &s->error);
  for (int field = 0; field < s->window.model.field_count; field++)
    s->valid[field] = tg_slab_cut(s, field)->halo;
}

bool tg_ranks_agree(tg_error *own) {
  int first;
  MPI_Comm_rank(MPI_COMM_WORLD, &first);
  if (!own->status) first = INT_MAX;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (first == INT_MAX) return true;
  MPI_Bcast(own, sizeof *own, MPI_BYTE, first, MPI_COMM_WORLD);
  if (own->status == TG_ERROR_DEVICE || own->status == TG_ERROR_MEMORY)
    tg_error_prefix(own, "rank %d: ", first);
  return false;
}

bool tg_slab_agree(tg_slab *s, tg_error *error) {
  if (tg_ranks_agree(&s->error)) return true;
  if (error) *error = s->error;
  s->error = (tg_error){0};
  return false;
}

void tg_slab_get(tg_slab *s, int field, int row, int rows, float *values) {
  if (s->error.status || !rows || !tg_sim_enter(s->sim, &s->error)) return;
  tg_executor *executor = tg_sim_executor(s->sim);
  executor->ops->read(executor, field, row, rows, values, &s->error);
  tg_sim_leave(s->sim);
}

void tg_slab_put(tg_slab *s, int field, int row, int rows, const float *values) {
  if (s->error.status || !rows || !tg_sim_enter(s->sim, &s->error)) return;
  tg_executor *executor = tg_sim_executor(s->sim);
  executor->ops->write(executor, field, row, rows, values, &s->error);
  tg_sim_leave(s->sim);
}

void tg_slab_visit(tg_slab *s, int field, tg_row_visitor *visit, void *context) {
  const tg_cut *cut = tg_slab_cut(s, field);
  const tg_planes owned = tg_cut_owned(cut, s->rank);
  const int start = tg_cut_window(cut, s->rank).first * cut->plane_rows, band = TG_MAX_SIDE / cut->width;
  const int end = (owned.first + owned.count) * cut->plane_rows;
  for (int row = owned.first * cut->plane_rows; row < end; row += band) {
    const int rows = band < end - row ? band : end - row;
    tg_slab_get(s, field, row - start, rows, s->band);
    for (int i = 0; i < rows; i++)
      visit(context, s->band + (size_t)i * (size_t)cut->width, row + i, cut->width);
  }
}
