// Interprets a program over a list of cells. The arithmetic is strip.c's; only what depends on a cell's place
// differs.
#include "cpu/sparse.h"

// What a cell in a list costs, and a list on its own, where a cell of a whole turn costs 1.
enum { CELL_WORK = 12, LIST_WORK = 250, SURVEY_WORK = 3 };

typedef struct places {
  int count;
  int at[TG_AXES][TG_SPARSE_CELLS];
  int near[TG_SPARSE_CELLS], near_count; // the entries that can reach an edge
  int inside[TG_SPARSE_CELLS];           // the cells, with another standing in for each of those
} places;

// Gives whether the cell can reach an edge.
static bool locate(const tg_sparse *s, int cell, int at[TG_AXES]) {
  const unsigned row = (unsigned)cell / (unsigned)s->size.width;
  at[TG_X] = cell - (int)row * s->size.width;
  at[TG_Z] = s->size.depth > 1 ? (int)row / s->size.height : 0;
  at[TG_Y] = (int)row - at[TG_Z] * s->size.height;
  bool near = false;
  for (int axis = 0; axis < TG_AXES; axis++)
    near |= at[axis] < s->reach[axis] || at[axis] >= s->size.along[axis] - s->reach[axis];
  return near;
}

static int index_of(tg_size size, const int at[TG_AXES]) {
  return (at[TG_Z] * size.height + at[TG_Y]) * size.width + at[TG_X];
}

static void find_places(const tg_sparse *s, const int *cells, int count, places *p) {
  int stand_in = 0;
  p->count = count;
  p->near_count = 0;
  for (int i = 0; i < count; i++) {
    int at[TG_AXES];
    p->inside[i] = cells[i];
    if (locate(s, cells[i], at))
      p->near[p->near_count++] = i;
    else
      stand_in = cells[i];
    for (int axis = 0; axis < TG_AXES; axis++) p->at[axis][i] = at[axis];
  }
  for (int n = 0; n < p->near_count; n++) p->inside[p->near[n]] = stand_in;
}

static void load(const tg_sparse *s, const tg_cpu_action *action, const uint32_t *source, const places *p,
                 uint32_t *restrict out) {
  const int offset = index_of(s->size, action->offset), count = p->near_count < p->count ? p->count : 0;
  for (int i = 0; i < count; i++) out[i] = source[p->inside[i] + offset];
  for (int n = 0; n < p->near_count; n++) {
    const tg_edge *edge = s->cpu->model->fields[action->field].edge;
    int at[TG_AXES];
    for (int axis = 0; axis < TG_AXES; axis++) {
      at[axis] = p->at[axis][p->near[n]] + action->offset[axis];
      if (at[axis] < 0 || at[axis] >= s->size.along[axis])
        at[axis] = tg_edge_resolve(edge[axis], at[axis], s->size.along[axis]);
    }
    out[p->near[n]] = source[index_of(s->size, at)];
  }
}

static void patch(const tg_sparse *s, const tg_cpu_action *action, const places *p, uint32_t **slots) {
  const uint32_t *outer = slots[action->input[0]], *inner = slots[action->input[1]];
  uint32_t *out = slots[action->spare];
  if (inner != out) s->cpu->ops->copy(out, inner, inner, inner, action->uniform & 2 ? 7 : 0, p->count);
  for (int n = 0; n < p->near_count; n++)
    for (int axis = 0, i = p->near[n]; axis < TG_AXES; axis++)
      if (p->at[axis][i] < action->margins.low[axis] ||
          p->at[axis][i] >= s->size.along[axis] - action->margins.high[axis])
        out[i] = outer[action->uniform & 1 ? 0 : i];
}

uint32_t *const *tg_sparse_compute(tg_sparse *s, int stage, const int *cells, int count) {
  const tg_cpu *cpu = s->cpu;
  const tg_cpu_job *job = &s->stages[stage].job;
  const tg_cpu_program *program = job->program;
  uint32_t **slots = cpu->workers->slots.data;
  if (s->laid_out != stage) {
    uint32_t *spares = tg_cpu_lay_out(cpu->ops, cpu->workers, job);
    for (int i = 0; i < program->kernel.output_count; i++)
      slots[i] = spares + (size_t)i * tg_cpu_register_size(program);
  }
  s->laid_out = stage;
  s->work += LIST_WORK + CELL_WORK * count;
  places p;
  find_places(s, cells, count, &p);
  for (const tg_cpu_action *action = program->actions; action < program->actions + program->action_count;
       action++) {
    const int *in = action->input;
    if (action->kind == TG_CPU_APPLY) {
      action->run(slots[action->result], slots[in[0]], slots[in[1]], slots[in[2]], action->uniform, count);
    } else if (action->kind == TG_CPU_LOAD) {
      load(s, action, job->sources[action->field], &p, slots[action->result] = slots[action->spare]);
    } else if (action->kind == TG_CPU_PATCH) {
      patch(s, action, &p, slots);
      slots[action->result] = slots[action->spare];
    } else if (action->kind == TG_CPU_GATHER) {
      cpu->ops->gather(slots[action->result], slots[in[0]], slots[in[1]], action->uniform,
                       job->sources[action->field], cpu->fields[action->field].size, count);
    } else if (action->kind == TG_CPU_CELL) {
      memcpy(slots[action->result], p.at[action->axis], (size_t)count * sizeof(uint32_t));
    } else if (tg_cpu_run_statement(cpu->ops, action, tg_cpu_register_size(program), count, slots)) {
      action = program->actions + action->target - 1;
    }
  }
  return slots;
}

static void mark(tg_sparse *s, int stage, int cell) {
  if (s->marks[cell] >> stage & 1) return;
  s->marks[cell] |= (uint8_t)(1 << stage);
  s->stages[stage].pending[s->stages[stage].pending_count++] = cell;
}

void tg_sparse_unmark(tg_sparse *s, int stage) {
  tg_sparse_stage *self = &s->stages[stage];
  for (int i = 0; i < self->pending_count; i++) s->marks[self->pending[i]] &= (uint8_t) ~(1 << stage);
  self->pending_count = 0;
}

void tg_sparse_wake(tg_sparse *s, int stage, int cell) {
  const tg_offsets *stencil = &s->stages[stage].stencil;
  int at[TG_AXES], to[TG_AXES];
  if (!locate(s, cell, at)) {
    for (int i = 0; i < stencil->count; i++) mark(s, stage, cell - index_of(s->size, stencil->offsets[i]));
    return;
  }
  // Whatever an edge does, a reader is within reach of the cell, perhaps round the torus.
  for (int dz = -s->reach[TG_Z]; dz <= s->reach[TG_Z]; dz++)
    for (int dy = -s->reach[TG_Y]; dy <= s->reach[TG_Y]; dy++)
      for (int dx = -s->reach[TG_X]; dx <= s->reach[TG_X]; dx++) {
        const int offset[TG_AXES] = {dx, dy, dz};
        for (int axis = 0; axis < TG_AXES; axis++)
          to[axis] = tg_edge_resolve(TG_EDGE_WRAP, at[axis] + offset[axis], s->size.along[axis]);
        mark(s, stage, index_of(s->size, to));
      }
}

int tg_sparse_survey(tg_sparse *s, int stage) {
  const tg_cpu_job *job = &s->stages[stage].job;
  const int outputs = job->program->kernel.output_count;
  uint32_t *targets[TG_MAX_FIELDS];
  for (int i = 0; i < outputs; i++)
    targets[i] = (uint32_t *)s->cpu->workers->tile.data + (size_t)i * TG_SURVEY_CELLS;
  int ways = 0;
  tg_sparse_unmark(s, stage);
  for (int first = 0; first < s->cells; first += TG_SURVEY_CELLS) {
    const int count = tg_cpu_min(TG_SURVEY_CELLS, s->cells - first);
    tg_cpu_run(s->cpu, s->cpu->workers, job, first, first + count, targets, first);
    for (int i = 0; i < outputs; i++) {
      const uint32_t *old = tg_sparse_target(s, stage, i)->now + first, *fresh = targets[i];
      if (memcmp(old, fresh, (size_t)count * sizeof *old) == 0) continue;
      for (int k = 0; k < count; k++) {
        if (!tg_sparse_differ(old[k], fresh[k])) continue;
        ways |= tg_from_bits(fresh[k]) < tg_from_bits(old[k]) ? TG_SOME_FALL : TG_SOME_RISE;
        mark(s, stage, first + k);
      }
    }
  }
  s->laid_out = -1;
  s->work += (double)SURVEY_WORK * s->cells;
  return ways;
}
