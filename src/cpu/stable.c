// Skips ahead in a `repeat until stable`.
//
// A cell whose neighbours have not changed since it was last computed would get the same value again. So once
// few cells are changing, each turn computes only the readers of those that did. A monotone map that is
// taking long goes to ordered.c instead. Either way, sim/ then runs an ordinary round, which is what ends the
// loop.
#include "cpu/sparse.h"

#include <math.h>
#include <stdlib.h>

// Work is counted in turns of the whole grid, shared among the threads.
enum {
  FEWEST_CELLS = 2048,
  FIRST_LOOK = 32,    // a look costs a few turns on one thread
  BEFORE_PATHS = 200, // about what following paths costs, so that trying it can at worst double the time
  CROWDED = 24,       // with one cell in this many pending, a list is no quicker than one thread's whole turn
  BETWEEN_ROUNDS = 8, // ordinary rounds' worth of work, after which one runs: a loop may be going in circles
};

// Whether a cell's new values depend on nothing that changes, but the cells near it.
static bool is_local(const tg_stable_loop *loop, const tg_access *access) {
  if (loop->count > TG_SPARSE_STAGES || tg_set_count(tg_set_intersection(access->gathers, access->writes)))
    return false;
  for (const tg_stage *stage = loop->stages; stage < loop->stages + loop->count; stage++) {
    if (stage->overrun) return false;
    TG_EACH_OP (in, &stage->kernel, TG_OP_ITERATION) return false;
  }
  return true;
}

// Failing only costs the shortcut.
static bool set_up(tg_sparse *s) {
  tg_cpu *cpu = s->cpu;
  const tg_stable_loop *loop = s->loop;
  const tg_access access = tg_stages_access(loop->stages, loop->count);
  if (!is_local(loop, &access)) return false;
  for (int k = 0; k < loop->count; k++) {
    tg_sparse_stage *stage = &s->stages[k];
    const tg_cpu_program *program = tg_cpu_prepare(cpu, &loop->stages[k], &loop->uniforms, NULL);
    if (!program) return false;
    stage->program = *program;
    stage->program.native = NULL;
    const tg_kernel *kernel = &program->kernel;
    for (int axis = 0; axis < TG_AXES; axis++)
      s->reach[axis] = tg_cpu_max(s->reach[axis], kernel->reach[axis]);
    // Another stage may write over what this one gave.
    if (!tg_offsets_add_loads(&stage->stencil, kernel, &access.writes) ||
        (loop->count > 1 && !tg_offsets_add(&stage->stencil, TG_HERE)) ||
        !tg_cpu_job_init(cpu, &stage->job, &stage->program, &loop->uniforms, NULL) ||
        !tg_cpu_reserve(&cpu->workers->tile,
                        (size_t)kernel->output_count * TG_SURVEY_CELLS * sizeof(uint32_t), NULL) ||
        !(stage->pending = malloc((size_t)s->cells * sizeof *stage->pending)))
      return false;
  }
  s->marks = calloc((size_t)s->cells, 1);
  s->list = malloc((size_t)s->cells * sizeof *s->list);
  return s->marks && s->list;
}

// ---- Turn by turn ----

// Puts the new values of the pending cells that change in the fields' second copies, and lists those cells.
static int find_changes(tg_sparse *s, int k) {
  const tg_sparse_stage *stage = &s->stages[k];
  const int outputs = stage->program.kernel.output_count;
  int changed = 0;
  for (int done = 0; done < stage->pending_count; done += TG_SPARSE_CELLS) {
    const int *cells = stage->pending + done,
              count = tg_cpu_min(stage->pending_count - done, TG_SPARSE_CELLS);
    uint32_t *const *values = tg_sparse_compute(s, k, cells, count);
    for (int n = 0; n < count; n++) {
      bool differs = false;
      for (int i = 0; i < outputs; i++)
        differs |= tg_sparse_differ(tg_sparse_target(s, k, i)->now[cells[n]], values[i][n]);
      for (int i = 0; differs && i < outputs; i++) tg_sparse_target(s, k, i)->next[cells[n]] = values[i][n];
      if (differs) s->list[changed++] = cells[n];
    }
  }
  return changed;
}

static void run_stage(tg_sparse *s, int k) {
  const tg_kernel *kernel = &s->stages[k].program.kernel;
  const int changed = find_changes(s, k);
  tg_sparse_unmark(s, k);
  for (int i = 0; i < kernel->output_count; i++) {
    const tg_cpu_field *field = tg_sparse_target(s, k, i);
    const bool watched = s->cpu->desc.watch && s->cpu->model->fields[kernel->outputs[i].target].hides_nan;
    for (int n = 0; n < changed; n++) {
      field->now[s->list[n]] = field->next[s->list[n]];
      if (watched && !tg_bits_finite(field->now[s->list[n]])) s->cpu->workers->saw_nonfinite = true;
    }
  }
  for (int reader = 0; reader < s->loop->count; reader++)
    for (int n = 0; n < changed; n++) tg_sparse_wake(s, reader, s->list[n]);
}

static int64_t count_pending(const tg_sparse *s) {
  int64_t count = 0;
  for (int k = 0; k < s->loop->count; k++) count += s->stages[k].pending_count;
  return count;
}

// Gives the number of whole rounds that it ran.
static uint64_t run_rounds(tg_sparse *s) {
  const tg_stable_loop *loop = s->loop;
  const double cells = (double)s->cells * loop->count, threads = s->cpu->stable.threads;
  const double budget = s->work + fmax(BETWEEN_ROUNDS * (double)loop->turns / threads, FIRST_LOOK) * cells;
  uint64_t rounds = 0;
  for (; rounds < loop->most && count_pending(s) && (double)count_pending(s) * CROWDED * threads < cells &&
         s->work < budget;
       rounds++)
    for (uint64_t turn = 0; turn < loop->turns && count_pending(s); turn++)
      for (int k = 0; k < loop->count; k++) run_stage(s, k);
  return rounds;
}

// ---- Choosing ----

typedef struct attempt {
  tg_sparse sparse;
  uint64_t rounds;
  bool ok;
  tg_error *error;
} attempt;

static void try_order(attempt *a, int ways) {
  tg_sparse *s = &a->sparse;
  tg_cpu_stable *memory = &s->cpu->stable;
  tg_monotony monotony;
  uint64_t turns = 0;
  if (!(a->ok = tg_sparse_monotony(s, &monotony, a->error))) return;
  if (monotony == TG_MONOTONE_PATHS && memory->work < BEFORE_PATHS) {
    memory->order_after = BEFORE_PATHS;
    return;
  }
  memory->order_after = 8 * fmax(memory->work, BEFORE_PATHS); // should it not work out
  if (monotony == TG_NOT_MONOTONE || !(a->ok = tg_sparse_order(s, ways, monotony, &turns, a->error))) return;
  a->rounds = (turns + s->loop->turns - 1) / s->loop->turns;
  memory->ordered += turns > 0;
  if (!turns) tg_sparse_survey(s, 0);
}

static void skip(tg_cpu *cpu, void *context, int part, int parts) {
  (void)part, (void)parts;
  attempt *a = context;
  tg_sparse *s = &a->sparse;
  int ways = 0;
  for (int k = 0; k < s->loop->count; k++) ways |= tg_sparse_survey(s, k);
  if (s->loop->count == 1 && (ways == TG_SOME_FALL || ways == TG_SOME_RISE) &&
      cpu->stable.work >= cpu->stable.order_after)
    try_order(a, ways);
  if (!a->ok || a->rounds) return;
  a->rounds = run_rounds(s);
  cpu->stable.sparse_rounds += a->rounds;
}

bool tg_cpu_skip_rounds(tg_executor *self, const tg_stable_loop *loop, uint64_t *rounds, tg_error *error) {
  tg_cpu *cpu = (tg_cpu *)self;
  tg_cpu_stable *memory = &cpu->stable;
  tg_size size = cpu->desc.sizes[loop->stages->grid];
  size.depth = tg_size_layers(size);
  *rounds = 0;
  if (tg_cpu_cells(size) < FEWEST_CELLS || cpu->desc.reverse) return true;
  const tg_cpu_program *first = cpu->programs[loop->stages->id];
  memory->threads =
      tg_cpu_threads_for(cpu, tg_size_cells(size) * (uint64_t)(first ? first->cost : 1) * loop->turns);
  const uint64_t pause = 1 + (FIRST_LOOK * (uint64_t)memory->threads - 1) / loop->turns; // in rounds
  if (memory->stages != loop->stages || loop->done <= memory->done) { // a new run of a loop
    memory->stages = loop->stages;
    memory->done = 0;
    memory->next_look = pause;
    memory->work = memory->order_after = 0;
  }
  memory->work += (double)(loop->done - memory->done) * (double)loop->turns / memory->threads;
  memory->done = loop->done;
  if (loop->done < memory->next_look) return true;

  attempt *a = calloc(1, sizeof *a);
  if (!a) return tg_fail_memory(error);
  tg_sparse *s = &a->sparse;
  s->cpu = cpu, s->loop = loop, s->size = size, s->cells = tg_cpu_cells(size), s->laid_out = -1;
  a->ok = true, a->error = error;
  if (set_up(s)) tg_cpu_parallel(cpu, 1, skip, a);
  *rounds = a->rounds;
  memory->work += s->work / s->cells / loop->count;
  memory->done += a->rounds;
  memory->next_look = a->rounds ? 0 : loop->done + pause + loop->done / 4;
  const bool ok = a->ok;
  for (int k = 0; k < TG_SPARSE_STAGES; k++) {
    free(s->stages[k].pending);
    free(s->stages[k].job.uniforms.allocation);
  }
  free(s->marks);
  free(s->list);
  free(a);
  return ok;
}
