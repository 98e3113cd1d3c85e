// Running stages on every rank's window, with halo exchanges and reductions between them.
#include "mpi/fold.h"
#include "mpi/slab.h"

enum { MOST_ROUNDS = 1024 }; // in one dispatch, where no halo runs out

static const tg_stage_plan *plan_of(const tg_slab *s, const tg_work *work, uint64_t stage) {
  return &s->window.plans[work->stages[stage % (uint64_t)work->count].id];
}

// Works out the halos that the stage leaves, and gives their depth. Gives -1, and no change, if it lacks one.
static int spend(const tg_slab *s, const tg_stage_plan *plan, int *valid) {
  const tg_cut *cut = &s->window.cuts[plan->own.grid];
  int left = plan->misses || !cut->split ? 0 : cut->halo - plan->whole->kernel.reach[cut->axis];
  for (const tg_need *need = plan->needs; need < plan->needs + plan->need_count; need++) {
    if (valid[need->field] < need->depth) return -1;
    if (valid[need->field] - need->depth < left) left = valid[need->field] - need->depth;
  }
  const tg_kernel *kernel = &plan->own.kernel;
  for (int k = 0; k < kernel->output_count; k++)
    if (kernel->outputs[k].target >= 0) valid[kernel->outputs[k].target] = left;
  return left;
}

// How many of the work's stages can run together with these halos.
static uint64_t runnable(const tg_slab *s, const tg_work *work, const int *halos) {
  const uint64_t count = (uint64_t)work->count,
                 all = count * (work->rounds < MOST_ROUNDS ? work->rounds : MOST_ROUNDS);
  int valid[TG_MAX_FIELDS];
  memcpy(valid, halos, sizeof valid);
  uint64_t stages = 0;
  while (stages < all && !plan_of(s, work, stages)->runs_alone &&
         spend(s, plan_of(s, work, stages), valid) >= 0)
    stages++;
  return stages < count ? stages : stages - stages % count;
}

// Chooses halos to exchange if no stage can run without, or if that lets a whole round run. Gives what can
// then run.
static uint64_t prepare(tg_slab *s, const tg_work *work, tg_field_set *stale) {
  const uint64_t now = runnable(s, work, s->valid);
  if (now >= (uint64_t)work->count) return now;
  int fresh[TG_MAX_FIELDS];
  memcpy(fresh, s->valid, sizeof fresh);
  tg_field_set written = {0};
  for (int i = 0; i < work->count && !plan_of(s, work, (uint64_t)i)->runs_alone; i++) {
    const tg_stage_plan *plan = plan_of(s, work, (uint64_t)i);
    for (const tg_need *need = plan->needs; need < plan->needs + plan->need_count; need++)
      if (!tg_set_has(&written, need->field)) fresh[need->field] = tg_slab_cut(s, need->field)->halo;
    written = tg_set_union(written, tg_kernel_access(&plan->own.kernel).writes);
  }
  const uint64_t then = runnable(s, work, fresh);
  if (now && then < (uint64_t)work->count) return now;
  for (int field = 0; field < s->window.model.field_count; field++)
    if (fresh[field] > s->valid[field]) tg_set_add(stale, field);
  memcpy(s->valid, fresh, sizeof fresh);
  s->traded = tg_set_count(*stale) ? *stale : s->traded;
  return then;
}

// The halo that each stage from `first` on must leave, given those before it.
static void list_wanted(const tg_slab *s, const tg_work *work, uint64_t first, uint64_t end, int *wanted) {
  int valid[TG_MAX_FIELDS];
  memcpy(valid, s->valid, sizeof valid);
  for (uint64_t i = 0; i < TG_HALO_STAGES && first + i < end; i++)
    wanted[i] = spend(s, plan_of(s, work, first + i), valid);
}

// Each rank's back end takes the stages in dispatches of its own choosing. The `stale` halos are exchanged
// during the first.
static void run(tg_slab *s, const tg_work *work, uint64_t stages, tg_field_set stale) {
  const uint64_t count = (uint64_t)work->count;
  const bool entered = !s->error.status && tg_sim_enter(s->sim, &s->error);
  for (uint64_t done = 0; done < stages; stale = (tg_field_set){0}) {
    const uint64_t at = done % count, left = stages - done;
    const tg_work rest = {.stages = work->stages + at,
                          .count = (int)(left < count - at ? left : count - at),
                          .rounds = !at && left > count ? left / count : 1,
                          .rounds_are_steps = work->rounds_are_steps,
                          .uniforms = tg_work_uniforms(work, (int)(done / count))};
    int wanted[TG_HALO_STAGES] = {0};
    list_wanted(s, work, done, stages, wanted);
    const uint64_t more = tg_slab_trade(s, &stale, &rest, wanted), end = more ? done + more : stages;
    for (; done < end; done++) spend(s, plan_of(s, work, done), s->valid);
  }
  if (entered) tg_sim_leave(s->sim);
}

// In every cell of the window, halos too, since its results may be looked at there.
static void run_stage(tg_slab *s, const tg_stage *stage, const tg_uniforms *uniforms) {
  if (s->error.status || !tg_sim_enter(s->sim, &s->error)) return;
  tg_sim_run_stage(s->sim, stage, uniforms, &s->error);
  tg_sim_leave(s->sim);
}

// ---- Gathers ----

// `step` is NULL for a miss that was foreseen.
static void refuse_miss(tg_slab *s, const tg_stage *stage, const uint64_t *step) {
  if (s->error.status) return;
  char when[48] = "";
  if (step) tg_format(when, sizeof when, "after %llu steps, ", (unsigned long long)*step);
  tg_error_set(
      &s->error, TG_ERROR_INPUT, "%s:%d: %s'%s' %s", s->window.whole->name, stage->line, when, stage->name,
      s->window.cuts[stage->grid].split
          ? "reads a cell that lies beyond its rank's halo. If it reads only so far, give that distance as "
            "--halo. If it reads one place, read that into a field of a 1 x 1 grid first. If it reads "
            "anywhere, it needs the whole grid, so run it with twingrid"
          : "makes one value from cells that no one rank holds. Read each place into a field of its own "
            "first, or give their distance as --halo");
}

// A checksum spares reading the field back.
static bool has_missed(tg_slab *s, int field) {
  const int grid = s->window.model.fields[field].grid;
  tg_digest found, *clean = &s->no_misses[grid].digest;
  for (uint32_t cell = 0; !s->no_misses[grid].known && cell < tg_sim_field_cells(s->sim, field); cell++)
    for (int lane = 0; lane < 2; lane++) clean->lane[lane] += tg_digest_term(0, cell, lane);
  s->no_misses[grid].known = true;
  return !s->error.status && tg_sim_digest(s->sim, &field, 1, &found, &s->error) &&
         memcmp(&found, clean, sizeof found) != 0;
}

typedef struct pooling {
  uint64_t *keys; // for each cell: its bits, or UINT64_MAX if this rank missed
  uint32_t bit;
} pooling;

static void take_bits(void *context, const float *values, int row, int width) {
  uint64_t *keys = ((pooling *)context)->keys + (size_t)row * (size_t)width;
  for (int x = 0; x < width; x++) keys[x] = tg_bits(values[x]);
}

static void strike_misses(void *context, const float *misses, int row, int width) {
  const pooling *p = context;
  for (int x = 0; x < width; x++)
    if ((uint32_t)misses[x] & p->bit) p->keys[(size_t)row * (size_t)width + (size_t)x] = UINT64_MAX;
}

// Every rank has run a stage of a small grid. Each cell takes its value from one that held all it read.
static bool pool(tg_slab *s, const tg_stage_plan *plan, int output, int field) {
  const tg_cut *cut = tg_slab_cut(s, field);
  const int rows = cut->planes * cut->plane_rows;
  pooling p = {s->keys, 1u << output % TG_MISS_BITS};
  tg_slab_visit(s, field, take_bits, &p);
  tg_slab_visit(s, plan->misses, strike_misses, &p);
  MPI_Allreduce(MPI_IN_PLACE, s->keys, rows * cut->width, MPI_UINT64_T, MPI_MIN, MPI_COMM_WORLD);
  const int band = TG_MAX_SIDE / cut->width;
  bool whole = true;
  for (int row = 0; row < rows; row += band) {
    const int count = band < rows - row ? band : rows - row;
    const uint64_t *keys = s->keys + (size_t)row * (size_t)cut->width;
    for (int i = 0; i < count * cut->width; i++) {
      whole &= keys[i] != UINT64_MAX;
      s->band[i] = tg_from_bits((uint32_t)keys[i]);
    }
    tg_slab_put(s, field, row, count, s->band);
  }
  return whole;
}

static void take_numbers(void *keys, const float *values, int row, int width) {
  for (int x = 0; x < width; x++)
    ((uint64_t *)keys)[(size_t)row * (size_t)width + (size_t)x] = (uint32_t)values[x];
}

// On a grid that is not cut: whether some value is spoilt on every rank.
static bool all_have_missed(tg_slab *s, int field) {
  const size_t cells = tg_sim_field_cells(s->sim, field);
  tg_slab_visit(s, field, take_numbers, s->keys);
  MPI_Allreduce(MPI_IN_PLACE, s->keys, (int)cells, MPI_UINT64_T, MPI_BAND, MPI_COMM_WORLD);
  for (size_t i = 0; i < cells; i++)
    if (s->keys[i]) return true;
  return false;
}

static void foresee_schedule(tg_slab *s, const tg_schedule *schedule, const tg_uniforms *uniforms) {
  tg_uniforms whole = *uniforms;
  whole.sizes = s->window.sizes;
  for (const tg_stage *stage = schedule->stages; stage < schedule->stages + schedule->count; stage++) {
    if (tg_stage_is_block(stage)) {
      float rounds = 1;
      tg_formula_evaluate(&stage->count, &whole, &rounds);
      if (rounds >= 1) foresee_schedule(s, &stage->body, uniforms);
      continue;
    }
    const tg_stage_plan *plan = &s->window.plans[stage->id];
    if (!plan->foresight.kernel.output_count) continue;
    run_stage(s, &plan->foresight, uniforms);
    if (s->window.cuts[stage->grid].split ? has_missed(s, plan->misses) : all_have_missed(s, plan->misses))
      refuse_miss(s, stage, NULL);
  }
}

// Refuses the gathers that are sure to miss later in the run. Their places may depend on the parameters and
// the seed, so a change to those makes it look again.
static void foresee(tg_slab *s, const tg_uniforms *uniforms) {
  const tg_model *model = s->window.whole;
  const size_t bytes = sizeof(float) * (size_t)model->param_count;
  if (s->foreseen.done && s->foreseen.seed == uniforms->seed &&
      memcmp(s->foreseen.params, uniforms->params, bytes) == 0)
    return;
  s->foreseen.done = true;
  s->foreseen.seed = uniforms->seed;
  memcpy(s->foreseen.params, uniforms->params, bytes);
  foresee_schedule(s, &model->step, uniforms);
  foresee_schedule(s, &model->recording, uniforms);
  for (int i = 0; i < model->invariant_count; i++)
    foresee_schedule(s, &model->invariants[i].schedule, uniforms);
  if (s->view >= 0) foresee_schedule(s, &model->views[s->view].schedule, uniforms);
}

// ---- Reductions ----

typedef struct folding {
  tg_fold_stack stack;
  float *values;
} folding;

static void fold_row(void *context, const float *values, int row, int width) {
  (void)width;
  folding *f = context;
  tg_fold_add(&f->stack, f->values, 0, row, values);
}

// Ranks join their stacks in pairs, then in fours, and so on. That order only carries the nodes: the tree
// that they complete is fixed.
static float reduce(tg_slab *s, tg_fold fold, int field) {
  const tg_cut *cut = tg_slab_cut(s, field);
  folding own = {{.fold = fold, .width = cut->width}, s->folds[0]}, other = {.values = s->folds[1]};
  tg_slab_visit(s, field, fold_row, &own);
  if (!cut->split) return tg_fold_finish(&own.stack, own.values);
  for (int apart = 1; apart < s->ranks; apart *= 2) {
    if (s->rank & apart) {
      MPI_Send(&own.stack, sizeof own.stack, MPI_BYTE, s->rank - apart, 2, MPI_COMM_WORLD);
      MPI_Send(own.values, own.stack.used, MPI_FLOAT, s->rank - apart, 2, MPI_COMM_WORLD);
      break;
    }
    if (s->rank + apart >= s->ranks) continue;
    MPI_Recv(&other.stack, sizeof other.stack, MPI_BYTE, s->rank + apart, 2, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    MPI_Recv(other.values, other.stack.used, MPI_FLOAT, s->rank + apart, 2, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    for (const tg_fold_node *node = other.stack.nodes; node < other.stack.nodes + other.stack.count; node++)
      tg_fold_add(&own.stack, own.values, node->level, node->row, other.values + node->start);
  }
  float total = s->rank ? 0 : tg_fold_finish(&own.stack, own.values);
  MPI_Bcast(&total, 1, MPI_FLOAT, 0, MPI_COMM_WORLD);
  return total;
}

static void run_alone(tg_slab *s, const tg_work *work) {
  const tg_stage_plan *plan = plan_of(s, work, 0);
  const tg_stage *stage = plan->whole;
  const bool split = s->window.cuts[stage->grid].split;
  tg_field_set stale = {0};
  for (const tg_need *need = plan->needs; need < plan->needs + plan->need_count; need++)
    if (s->valid[need->field] < need->depth) tg_set_add(&stale, need->field);
  tg_slab_exchange(s, &stale); // a gather may read a halo from any cell, so there is no interior
  run_stage(s, work->stages, &work->uniforms);
  spend(s, plan, s->valid);
  if (plan->misses && split && has_missed(s, plan->misses)) refuse_miss(s, stage, &work->uniforms.step);
  for (int k = 0; k < stage->kernel.output_count; k++) {
    const int target = stage->kernel.outputs[k].target;
    const int field = plan->folded ? s->window.amounts[stage->grid][k] : target;
    if (plan->misses && !split && !pool(s, plan, k, field)) refuse_miss(s, stage, &work->uniforms.step);
    if (plan->folded) tg_slab_put(s, target, 0, 1, &(float){reduce(s, stage->fold, field)});
  }
}

uint64_t tg_slab_dispatch(tg_slab *s, const tg_work *work) {
  foresee(s, &work->uniforms);
  if (plan_of(s, work, 0)->runs_alone) {
    run_alone(s, work);
    return 1;
  }
  tg_field_set stale = {0};
  const uint64_t stages = prepare(s, work, &stale);
  run(s, work, stages, stale);
  return stages;
}
