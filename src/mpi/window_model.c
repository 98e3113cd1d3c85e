#include "mpi/window_model.h"

#include <stdlib.h>

// A field that only the host reads. Back ends store what an invariant holds, so it is listed as one.
static bool add_field(tg_window_model *w, int *field, const char *name, int grid, tg_error *error) {
  tg_model *model = &w->model;
  if (*field) return true;
  if (model->field_count == TG_MAX_FIELDS)
    return tg_fail(error, TG_ERROR_INPUT, "the model has too many fields to be split among ranks");
  *field = model->field_count++;
  model->fields[*field] = (tg_field){.name = name, .help = "", .grid = grid, .on_demand = true};
  model->invariants[model->invariant_count++] = (tg_invariant){.name = name, .text = "", .field = *field};
  return true;
}

// Also finds whether the stage gathers from a grid that is cut.
static bool list_needs(tg_window_model *w, tg_stage_plan *plan, bool *gathers, tg_error *error) {
  const tg_kernel *kernel = &plan->whole->kernel;
  const tg_access access = tg_kernel_access(kernel);
  const tg_field_set reads = tg_access_reads(access);
  plan->needs = TG_NEW(&w->model.arena, tg_need, tg_set_count(reads) + 1);
  if (!plan->needs) return tg_fail_memory(error);
  TG_EACH_FIELD (field, &reads) {
    const tg_cut *cut = &w->cuts[w->whole->fields[field].grid];
    int reach[TG_AXES] = {0};
    if (!cut->split) continue;
    const bool gathered = tg_set_has(&access.gathers, field);
    tg_kernel_field_reach(kernel, field, reach);
    plan->needs[plan->need_count++] = (tg_need){field, gathered ? cut->halo : reach[cut->axis]};
    *gathers |= gathered;
  }
  return true;
}

static bool check_scatter(const tg_window_model *w, const tg_stage *stage, bool gathers, tg_error *error) {
  const tg_kernel *kernel = &stage->kernel;
  const int target = w->whole->fields[kernel->outputs[kernel->output_count - 1].target].grid;
  if (!gathers && !w->cuts[stage->grid].split && !w->cuts[target].split) return true;
  tg_error_set(error, TG_ERROR_INPUT,
               "%s:%d: '%s' deposits, and a deposit may land anywhere, so it needs the whole grid; run this "
               "model with twingrid",
               w->whole->name, stage->line, stage->name);
  return false;
}

// Each pass of a transform gathers from all over its padded grid, and every cell of that reads the source.
static bool check_transform(const tg_window_model *w, const tg_stage *stage, tg_error *error) {
  const tg_cut *cut = &w->cuts[stage->grid];
  const char *grid = w->whole->grids[stage->grid].name;
  if (!cut->split || cut->halo >= cut->planes || strncmp(grid, "padded.", strlen("padded.")) != 0)
    return true;
  return tg_fail(error, TG_ERROR_INPUT,
                 "%s:%d: '%s' has a convolve() that goes through a Fourier transform, which needs the whole "
                 "grid; run this model with twingrid, or write the sum with 'for'",
                 w->whole->name, stage->line, stage->name);
}

static bool plan_stage(tg_window_model *w, const tg_stage *stage, tg_stage_plan *plan, tg_error *error) {
  const int grid = stage->grid;
  bool gathers = false;
  *plan = (tg_stage_plan){.whole = stage, .own = *stage};
  if (!check_transform(w, stage, error) || !list_needs(w, plan, &gathers, error) ||
      (stage->kind == TG_STAGE_SCATTER && !check_scatter(w, stage, gathers, error)) ||
      (gathers && !add_field(w, &w->misses[grid], "misses", grid, error)))
    return false;
  plan->misses = gathers ? w->misses[grid] : 0;
  plan->folded = stage->kind == TG_STAGE_REDUCE && (gathers || w->cuts[grid].split);
  plan->runs_alone = gathers || plan->folded || stage->overrun;
  if (plan->folded) plan->own.kind = TG_STAGE_MAP;
  for (int k = 0; plan->folded && k < stage->kernel.output_count; k++)
    if (!add_field(w, &w->amounts[grid][k], "amount", grid, error)) return false;
  return tg_window_kernel(w, plan, error);
}

static bool count_lists(void *count, const char *kind, const char *name, const tg_schedule *schedule) {
  ++*(int *)count;
  for (int i = 0; i < schedule->count; i++)
    if (tg_stage_is_block(&schedule->stages[i])) count_lists(count, kind, name, &schedule->stages[i].body);
  return true;
}

// Replaces the schedule's stages with the window's own.
static bool translate(tg_window_model *w, tg_schedule *schedule, tg_error *error) {
  const tg_stage *whole = schedule->stages;
  tg_stage *own = schedule->stages = TG_NEW(&w->model.arena, tg_stage, schedule->count + 1);
  if (!own) return tg_fail_memory(error);
  w->lists[w->list_count++] = (tg_stage_list){whole, own, schedule->count};
  for (int i = 0; i < schedule->count; i++) {
    own[i] = whole[i];
    if (tg_stage_is_block(&whole[i])) {
      if (!translate(w, &own[i].body, error)) return false;
      continue;
    }
    tg_stage_plan *plan = &w->plans[whole[i].id];
    if (!plan->whole && !plan_stage(w, &whole[i], plan, error)) return false;
    own[i] = plan->own;
  }
  return true;
}

typedef struct translation {
  tg_window_model *window;
  tg_error *error;
} translation;

static bool translate_each(void *context, const char *kind, const char *name, const tg_schedule *schedule) {
  (void)kind, (void)name;
  const translation *t = context;
  return !schedule->count || translate(t->window, (tg_schedule *)schedule, t->error);
}

// Back ends prepare for the stages of the model's schedules, so these join that of the field that they write.
static bool list_foresight(tg_window_model *w, tg_error *error) {
  tg_model *model = &w->model;
  for (tg_stage_plan *plan = w->plans; plan < w->plans + w->whole->stage_count; plan++) {
    if (!plan->foresight.kernel.output_count) continue;
    plan->foresight = (tg_stage){.name = plan->whole->name,
                                 .line = plan->whole->line,
                                 .id = model->stage_count++,
                                 .grid = plan->whole->grid,
                                 .kernel = plan->foresight.kernel,
                                 .until = -1};
    tg_invariant *holder = model->invariants + w->whole->invariant_count;
    while (holder->field != plan->misses) holder++;
    tg_stage *listed = TG_PUSH(&model->arena, holder->schedule.stages, holder->schedule.count);
    if (!listed) return tg_fail_memory(error);
    *listed = plan->foresight;
  }
  return true;
}

static bool fix_size(tg_window_model *w, int grid, tg_error *error) {
  tg_size size = w->sizes[grid];
  size.along[w->cuts[grid].axis] = tg_cut_window(&w->cuts[grid], w->rank).count;
  tg_builder b;
  tg_output sides[TG_AXES];
  const int axes = tg_grid_axes(w->whole, grid);
  bool ok = tg_builder_init(&b) || tg_fail_memory(error);
  for (int axis = 0; ok && axis < axes; axis++)
    sides[axis] = (tg_output){axis, tg_ir_float(&b, (float)size.along[axis])};
  ok = ok && tg_builder_finish(&b, sides, axes, &w->model.arena, &w->model.grids[grid].size, error);
  tg_builder_free(&b);
  return ok;
}

static void *copy_of(tg_arena *arena, const void *items, size_t size, int count, int spare) {
  char *copy = TG_NEW(arena, char, size *(size_t)(count + spare) + 1);
  if (copy && count) memcpy(copy, items, size * (size_t)count);
  return copy;
}
#define OWN(items, count, spare) ((items) = copy_of(&model->arena, items, sizeof *(items), count, spare))

bool tg_window_model_make(tg_window_model *w, tg_error *error) {
  tg_model *model = &w->model;
  int lists = 0;
  *model = *w->whole;
  model->arena = (tg_arena){0};
  model->spacing = (tg_kernel){0}; // the leader has checked it, against the whole grid
  tg_model_each_schedule(model, count_lists, &lists);
  w->plans = TG_NEW(&model->arena, tg_stage_plan, model->stage_count + 1);
  w->lists = TG_NEW(&model->arena, tg_stage_list, lists);
  if (!w->plans || !w->lists || !OWN(model->grids, model->grid_count, 0) ||
      !OWN(model->fields, model->field_count, TG_MAX_FIELDS) || !OWN(model->initial, model->state_count, 0) ||
      !OWN(model->invariants, model->invariant_count, TG_MAX_FIELDS) ||
      !OWN(model->brushes, model->brush_count, 0) || !OWN(model->views, model->view_count, 0))
    return tg_fail_memory(error);
  for (int grid = 0; grid < model->grid_count; grid++)
    if (!fix_size(w, grid, error)) return false;
  return tg_model_each_schedule(model, translate_each, &(translation){w, error}) && list_foresight(w, error);
}
