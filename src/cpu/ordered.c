// Brings a monotone map to its stable state in about one visit to each cell. ir/monotone.h shows why the
// order of the visits cannot change the bits.
//
// Turn by turn, a river of n cells needs n turns to add up its flow, and most of its cells change in each.
// Taken from its source down, each is right at the first visit. So a map that adds neighbours goes in
// topological order, if the neighbours that its cells use form no cycle. One that picks among them, as in
// filling a hollow or finding a distance, goes lowest value first, as in Dijkstra's algorithm; or highest
// first, if values rise.
//
// The fields change in place, and their second copies keep the way back.
#include "cpu/sparse.h"

#include <math.h>
#include <stdlib.h>

enum {
  MOST_CHANGES = 8,          // for each cell. A map that needs more is no search for paths after all
  BETWEEN_REPORTS = 1 << 14, // batches
  ENDS_BATCH = 1 << 30,      // a flag on a cell in the topological order
};

// The map is shown to be monotone for moving values up to this size, or the largest that there is already.
static const float ROOM = 0x1p100f;

typedef struct entry {
  float key;
  int cell;
} entry;

typedef struct ordering {
  tg_sparse *s;
  float sign; // 1 if values fall, and -1 if they rise
  uint64_t batches, changes;
  bool failed, given_up;
  tg_error *error;
  entry *heap; // of cells that have changed, and whose readers have not been visited since
  size_t count, capacity;
} ordering;

// ---- Whether it may be done ----

static tg_range range_of(const tg_cpu *cpu, const tg_cpu_field *field) {
  const int cells = tg_cpu_cells(field->size);
  if (cpu->ops->nonfinite(field->now, cells)) return (tg_range){-INFINITY, INFINITY};
  tg_range range = {INFINITY, -INFINITY};
  for (int i = 0; i < cells; i++) {
    const float value = tg_from_bits(field->now[i]);
    if (value < range.low) range.low = value;
    if (value > range.high) range.high = value;
  }
  return range;
}

bool tg_sparse_monotony(const tg_sparse *s, tg_monotony *monotony, tg_error *error) {
  const tg_kernel *kernel = &s->stages->program.kernel;
  const tg_access access = tg_kernel_access(kernel);
  const tg_field_set fields = tg_access_fields(access);
  tg_range ranges[TG_MAX_FIELDS];
  TG_EACH_FIELD (field, &fields) {
    ranges[field] = range_of(s->cpu, &s->cpu->fields[field]);
    if (tg_set_has(&access.writes, field))
      ranges[field] = (tg_range){fminf(ranges[field].low, -ROOM), fmaxf(ranges[field].high, ROOM)};
  }
  return tg_kernel_monotony(kernel, &s->loop->uniforms, ranges, monotony) || tg_fail_memory(error);
}

// ---- A heap, least key first ----

enum { IN_HEAP = 2 }; // in a cell's mark, where the one stage has bit 0

static void push(ordering *o, entry added) {
  if (o->count == o->capacity) {
    entry *larger = realloc(o->heap, 2 * (o->capacity + 512) * sizeof *larger);
    if (!larger) {
      o->given_up = true;
      return;
    }
    o->heap = larger;
    o->capacity = 2 * (o->capacity + 512);
  }
  size_t at = o->count++;
  for (; at && added.key < o->heap[(at - 1) / 2].key; at = (at - 1) / 2) o->heap[at] = o->heap[(at - 1) / 2];
  o->heap[at] = added;
  o->s->marks[added.cell] |= IN_HEAP;
}

static int pop(ordering *o) {
  const entry first = o->heap[0], last = o->heap[--o->count];
  size_t at = 0;
  for (size_t child = 1; child < o->count; at = child, child = 2 * at + 1) {
    child += child + 1 < o->count && o->heap[child + 1].key < o->heap[child].key;
    if (last.key <= o->heap[child].key) break;
    o->heap[at] = o->heap[child];
  }
  o->heap[at] = last;
  return first.cell;
}

// ---- Visiting cells ----

static bool goes_on(const ordering *o) { return !o->failed && !o->given_up; }

// Stores one output of a batch.
static void commit(ordering *o, uint32_t *field, const int *cells, const uint32_t *values, int count,
                   bool pushes) {
  for (int k = 0; k < count; k++) {
    if (!tg_sparse_differ(field[cells[k]], values[k])) continue;
    const float key = o->sign * tg_from_bits(values[k]);
    o->given_up |= !(key < o->sign * tg_from_bits(field[cells[k]]) && key >= -ROOM);
    field[cells[k]] = values[k];
    o->changes++;
    if (pushes) push(o, (entry){key, cells[k]});
  }
}

static void visit(ordering *o, const int *cells, int count, bool pushes) {
  tg_sparse *s = o->s;
  const tg_stable_loop *loop = s->loop;
  const int outputs = s->stages->program.kernel.output_count;
  for (int done = 0; done < count && goes_on(o); done += TG_SPARSE_CELLS) {
    const int part = tg_cpu_min(count - done, TG_SPARSE_CELLS);
    uint32_t *const *values = tg_sparse_compute(s, 0, cells + done, part);
    for (int i = 0; i < outputs; i++)
      commit(o, tg_sparse_target(s, 0, i)->now, cells + done, values[i], part, pushes);
    // With more batches than the loop has turns left, it might have had to fail.
    o->given_up |= ++o->batches > loop->most * loop->turns ||
                   o->changes > (uint64_t)MOST_CHANGES * (uint64_t)s->cells * (uint64_t)outputs;
    if (o->batches % BETWEEN_REPORTS == 0) o->failed = !loop->carry_on(loop->context, o->changes, o->error);
  }
}

static void follow_paths(ordering *o) {
  tg_sparse *s = o->s;
  tg_sparse_stage *stage = s->stages;
  do {
    visit(o, stage->pending, stage->pending_count, true);
    tg_sparse_unmark(s, 0);
    const float least = o->count ? o->heap->key : 0;
    while (o->count && o->heap->key == least && stage->pending_count < TG_SPARSE_CELLS / 2) {
      const int cell = pop(o);
      if (s->marks[cell] & IN_HEAP) tg_sparse_wake(s, 0, cell);
      s->marks[cell] &= (uint8_t)~IN_HEAP;
    }
  } while ((o->count || stage->pending_count) && goes_on(o));
  memset(s->marks, 0, (size_t)s->cells);
}

// Fills `uses` with a bit for each neighbour that each cell uses.
static bool find_uses(tg_sparse *s, uint32_t *uses, tg_error *error) {
  tg_cpu *cpu = s->cpu;
  tg_arena arena = {0};
  tg_stage stage = {.kind = TG_STAGE_REDUCE, .grid = s->loop->stages->grid}; // so that its output is no field
  const tg_cpu_program *program =
      tg_kernel_used_neighbours(&s->stages->program.kernel, &s->stages->stencil, &arena, &stage.kernel, error)
          ? tg_cpu_compile(&stage, cpu->desc.sizes, cpu->ops, &arena, error)
          : NULL;
  const bool ok = program && tg_cpu_fit_workers(cpu, program, error) &&
                  tg_cpu_job_init(cpu, cpu->jobs, program, &s->loop->uniforms, error);
  if (ok) tg_cpu_run(cpu, cpu->workers, cpu->jobs, 0, s->cells, &uses, 0);
  s->laid_out = -1;
  tg_arena_free(&arena);
  return ok;
}

// Kahn's algorithm, into s->list. No cell of a batch uses another. False if there is a cycle.
static bool sort_cells(tg_sparse *s, uint32_t *uses) {
  const tg_offsets *stencil = &s->stages->stencil;
  int count = 0, steps[32];
  for (int k = 0; k < stencil->count; k++) {
    const int *offset = stencil->offsets[k];
    steps[k] = (offset[TG_Z] * s->size.height + offset[TG_Y]) * s->size.width + offset[TG_X];
  }
  for (int cell = 0; cell < s->cells; cell++)
    if (!uses[cell]) s->list[count++] = cell;
  for (int at = 0, batch_end = count; at < count; at++) {
    for (int k = 0; k < stencil->count; k++) {
      const int reader = s->list[at] - steps[k];
      if (reader >= 0 && reader < s->cells && uses[reader] >> k & 1 && !(uses[reader] &= ~(1u << k)))
        s->list[count++] = reader;
    }
    if (at + 1 == batch_end) s->list[at] |= ENDS_BATCH, batch_end = count;
  }
  return count == s->cells;
}

static void follow_sums(ordering *o) {
  tg_sparse *s = o->s;
  uint32_t *uses = s->stages->stencil.count <= 32 ? malloc((size_t)s->cells * sizeof *uses) : NULL;
  o->given_up = !uses || !find_uses(s, uses, NULL) || !sort_cells(s, uses);
  free(uses);
  for (int first = 0, at = 0; at < s->cells && goes_on(o); at++) {
    if (!(s->list[at] & ENDS_BATCH)) continue;
    s->list[at] &= ~ENDS_BATCH;
    visit(o, s->list + first, at + 1 - first, false);
    first = at + 1;
  }
}

bool tg_sparse_order(tg_sparse *s, int ways, tg_monotony monotony, uint64_t *turns, tg_error *error) {
  ordering o = {.s = s, .sign = ways == TG_SOME_FALL ? 1 : -1, .error = error};
  const int outputs = s->stages->program.kernel.output_count;
  const size_t bytes = (size_t)s->cells * sizeof(uint32_t);
  for (int i = 0; i < outputs; i++)
    memcpy(tg_sparse_target(s, 0, i)->next, tg_sparse_target(s, 0, i)->now, bytes);
  (monotony == TG_MONOTONE_PATHS ? follow_paths : follow_sums)(&o);
  free(o.heap);
  // The proof needs a stable state at the end, and the order was only a guess at how to reach one.
  const bool stable = goes_on(&o) && !tg_sparse_survey(s, 0);
  for (int i = 0; !stable && i < outputs; i++)
    memcpy(tg_sparse_target(s, 0, i)->now, tg_sparse_target(s, 0, i)->next, bytes);
  *turns = stable ? o.batches : 0;
  return !o.failed;
}
