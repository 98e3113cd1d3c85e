#include "mpi/cut.h"

enum {
  MOST_UNCUT_CELLS = 1 << 16, // of a side grid, such as a table, a body or a coarse level of a solve
  MOST_FUSED_STEPS = 16,
  // A plane of so many cells takes far longer to send than a message takes to start. Then a few steps are all
  // that a back end gains by fusing, and more would only repeat more of the neighbours' work.
  LARGE_PLANE = 1 << 16,
  MOST_FUSED_LARGE = 4,
  PLANES_TO_A_HALO = 7, // so that a slab's two halos add less than 0.3 to its memory
};

static int larger(int a, int b) { return a > b ? a : b; }

static int first_of(const tg_cut *cut, int rank) { return (int)((int64_t)cut->planes * rank / cut->ranks); }

tg_planes tg_cut_owned(const tg_cut *cut, int rank) {
  if (!cut->split) return (tg_planes){0, cut->planes};
  return (tg_planes){first_of(cut, rank), first_of(cut, rank + 1) - first_of(cut, rank)};
}

tg_planes tg_cut_window(const tg_cut *cut, int rank) {
  const tg_planes owned = tg_cut_owned(cut, rank);
  int first = owned.first - cut->halo, end = owned.first + owned.count + cut->halo;
  if (!cut->circular && first < 0) first = 0;
  if (!cut->circular && end > cut->planes) end = cut->planes;
  return (tg_planes){first, end - first};
}

int tg_cut_owner(const tg_cut *cut, int plane) {
  return (int)((((int64_t)plane + 1) * cut->ranks - 1) / cut->planes);
}

typedef struct survey {
  const tg_model *model;
  tg_cut *cuts;
  int sampled;
} survey;

static void need_halo(const survey *s, int field, int depth) {
  const tg_field *f = &s->model->fields[field];
  tg_cut *cut = &s->cuts[f->grid];
  if (!cut->split || !depth) return;
  cut->halo = larger(cut->halo, depth);
  cut->circular |= f->edge[cut->axis] == TG_EDGE_WRAP;
}

static bool survey_schedule(void *context, const char *kind, const char *name, const tg_schedule *schedule) {
  const survey *s = context;
  for (const tg_stage *stage = schedule->stages; stage < schedule->stages + schedule->count; stage++) {
    if (tg_stage_is_block(stage)) {
      survey_schedule(context, kind, name, &stage->body);
      continue;
    }
    const int axis = s->cuts[stage->grid].axis;
    TG_EACH_OP (in, &stage->kernel, TG_OP_LOAD)
      need_halo(s, (int)in->index, larger(in->offset[axis], -in->offset[axis]));
    TG_EACH_OP (in, &stage->kernel, TG_OP_GATHER) need_halo(s, (int)in->index, s->sampled);
    // A test for the wall must not take the end of the window for it.
    tg_cut *cut = &s->cuts[stage->grid];
    if (cut->split) cut->halo = larger(cut->halo, stage->kernel.reach[axis]);
  }
  return true;
}

// How many planes of halo one step uses up, counting each loop once.
static int reach_of(const tg_schedule *schedule, int grid, int axis) {
  int reach = 0;
  for (const tg_stage *stage = schedule->stages; stage < schedule->stages + schedule->count; stage++)
    reach += tg_stage_is_block(stage) ? reach_of(&stage->body, grid, axis)
             : stage->grid == grid    ? stage->kernel.reach[axis]
                                      : 0;
  return reach;
}

void tg_cuts_choose(const tg_model *model, const tg_size *sizes, int ranks, tg_halo_choice halo,
                    tg_cut *cuts) {
  for (int grid = 0; grid < model->grid_count; grid++) {
    const int axis = tg_grid_axes(model, grid) - 1, planes = sizes[grid].along[axis];
    const bool large = grid == 0 || tg_size_cells(sizes[grid]) > MOST_UNCUT_CELLS;
    cuts[grid] = (tg_cut){.split = large && ranks > 1 && planes >= ranks,
                          .ranks = ranks,
                          .axis = axis,
                          .planes = planes,
                          .plane_rows = axis == TG_Z ? sizes[grid].height : 1,
                          .width = sizes[grid].width};
  }
  tg_model_each_schedule(model, survey_schedule, &(survey){model, cuts, halo.sampled});
  for (tg_cut *cut = cuts; cut < cuts + model->grid_count; cut++) {
    const int reach = cut->split ? reach_of(&model->step, (int)(cut - cuts), cut->axis) : 0;
    if (!reach) continue;
    const int steps = cut->planes / ranks / PLANES_TO_A_HALO / reach;
    const int most = tg_cut_plane_cells(cut) < LARGE_PLANE ? MOST_FUSED_STEPS : MOST_FUSED_LARGE;
    cut->halo = larger(cut->halo, halo.fused ? halo.fused : reach * (steps < most ? steps : most));
  }
}
