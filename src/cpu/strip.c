// Interprets a program over a range of cells, a strip at a time.
#include "cpu/private.h"

// Consecutive cells of one layer, which may span rows.
typedef struct strip {
  int first, count; // `first` counts from the start of the layer
  int x, y, last_y; // of the first cell, and the row of the last
  int z;
  tg_size size;
} strip;

bool tg_cpu_fit_workers(tg_cpu *cpu, const tg_cpu_program *program, tg_error *error) {
  const size_t strips = (size_t)program->register_count + (size_t)program->kernel.output_count;
  const size_t values =
      strips * tg_cpu_register_size(program) + (size_t)program->uniform_count * TG_CPU_BLOCK;
  for (tg_cpu_worker *worker = cpu->workers; worker < cpu->workers + cpu->worker_count; worker++)
    if (!tg_cpu_reserve(&worker->slots, (size_t)program->slot_count * sizeof(uint32_t *), error) ||
        !tg_cpu_reserve(&worker->registers, values * sizeof(uint32_t), error))
      return false;
  return true;
}

static uint32_t look_up(const tg_cpu *cpu, const tg_instruction *in, const uint32_t *bits) {
  uint32_t operand[3] = {0};
  for (int i = 0; i < tg_op_operands(in->op); i++) operand[i] = bits[in->operand[i]];
  if (in->op != TG_OP_GATHER) return tg_evaluate(in->op, operand[0], operand[1], operand[2]);
  const tg_cpu_field *field = &cpu->fields[in->index];
  return field->now[operand[1] * (uint32_t)field->size.width + operand[0]];
}

bool tg_cpu_job_init(tg_cpu *cpu, tg_cpu_job *job, const tg_cpu_program *program, const tg_uniforms *uniforms,
                     tg_error *error) {
  const tg_kernel *kernel = &program->kernel;
  if (!tg_cpu_reserve(&cpu->values, (size_t)kernel->length * sizeof(uint32_t), error) ||
      !tg_cpu_reserve(&job->uniforms, (size_t)program->uniform_count * sizeof(uint32_t), error))
    return false;
  job->program = program;
  for (int i = 0; i < cpu->model->field_count; i++) job->sources[i] = cpu->fields[i].now;
  if (TG_CPU_HAS_NATIVE && program->native) return tg_cpu_native_bind(job, uniforms), true;

  uint32_t *bits = cpu->values.data, *wanted = job->uniforms.data;
  tg_kernel_evaluate_uniform(kernel, uniforms, bits);
  for (int i = 0; i < program->lookup_count; i++)
    bits[program->lookups[i]] = look_up(cpu, &kernel->code[program->lookups[i]], bits);
  for (int i = 0; i < program->uniform_count; i++) {
    const tg_value value = program->uniforms[i];
    wanted[i] = kernel->code[value].type == TG_BOOL ? 0 - bits[value] : bits[value];
  }
  return true;
}

// tg_edge_resolve, with no division in the common cases.
static int resolve(tg_edge edge, int position, int size) {
  if (position >= 0 && position < size) return position;
  if (edge == TG_EDGE_WRAP && position >= -size && position < 2 * size)
    return position + (position < 0 ? size : -size);
  if (position == -1 || position == size) return position < 0 ? 0 : size - 1;
  return tg_edge_resolve(edge, position, size);
}

static bool touches_columns(const strip *s, int left, int right) {
  if (s->y != s->last_y) return left > 0 || right > 0;
  return s->x < left || s->x + s->count > s->size.width - right;
}

// Where in the strip column `x` first comes. It comes again every `width` cells.
static int first_in_column(const strip *s, int x) { return x >= s->x ? x - s->x : x - s->x + s->size.width; }

// Copies what a load gives, where it crosses an edge: whole rows first, then the columns that went astray.
static void load_across_edges(const tg_cpu_ops *ops, const tg_cpu_action *action, const tg_field *field,
                              const uint32_t *source, const strip *s, uint32_t *out) {
  const int width = s->size.width, height = s->size.height, dx = action->offset[TG_X],
            dy = action->offset[TG_Y];
  if (s->y + dy >= 0 && s->last_y + dy < height) {
    const uint32_t *from = source + (s->first + dy * width + dx);
    ops->copy(out, from, from, from, 0, s->count);
  } else {
    for (int i = 0, x = s->x, y = s->y; i < s->count; i += width - x, x = 0, y++)
      memcpy(out + i, source + (resolve(field->edge[TG_Y], y + dy, height) * width + x + dx),
             (size_t)tg_cpu_min(width - x, s->count - i) * sizeof *out);
  }
  const int begin = dx < 0 ? 0 : tg_cpu_max(width - dx, 0), end = dx < 0 ? tg_cpu_min(-dx, width) : width;
  for (int x = begin; x < end; x++) {
    const uint32_t *column = source + resolve(field->edge[TG_X], x + dx, width);
    for (int i = first_in_column(s, x), y = s->y + (x < s->x); i < s->count; i += width, y++)
      out[i] = column[resolve(field->edge[TG_Y], y + dy, height) * width];
  }
}

static void load(const tg_cpu *cpu, const tg_cpu_action *action, const uint32_t *source, const strip *s,
                 uint32_t **slots) {
  const tg_field *field = &cpu->model->fields[action->field];
  source +=
      resolve(field->edge[TG_Z], s->z + action->offset[TG_Z], s->size.depth) * s->size.width * s->size.height;
  const int y = s->y + action->offset[TG_Y];
  const bool rows_follow = s->y == s->last_y || (y >= 0 && s->last_y + action->offset[TG_Y] < s->size.height);
  if (rows_follow && !touches_columns(s, -action->offset[TG_X], action->offset[TG_X])) {
    const int row = resolve(field->edge[TG_Y], y, s->size.height);
    slots[action->result] = (uint32_t *)source + (row * s->size.width + s->x + action->offset[TG_X]);
  } else {
    slots[action->result] = slots[action->spare];
    load_across_edges(cpu->ops, action, field, source, s, slots[action->spare]);
  }
}

static void patch(const tg_cpu_ops *ops, const tg_cpu_action *action, const strip *s, uint32_t **slots) {
  const tg_cpu_margins m = action->margins;
  const int width = s->size.width, height = s->size.height;
  uint32_t *outer = slots[action->input[0]], *inner = slots[action->input[1]], *out = slots[action->spare];
  if (s->z < m.low[TG_Z] || s->z >= s->size.depth - m.high[TG_Z]) {
    ops->copy(out, outer, outer, outer, action->uniform & 1 ? 7 : 0, s->count);
    slots[action->result] = out;
    return;
  }
  const bool columns = touches_columns(s, m.low[TG_X], m.high[TG_X]);
  if (action->may_borrow && !columns && s->y >= m.low[TG_Y] && s->last_y < height - m.high[TG_Y]) {
    slots[action->result] = inner;
    return;
  }
  slots[action->result] = out;
  if (inner != out) ops->copy(out, inner, inner, inner, action->uniform & 2 ? 7 : 0, s->count);

  const int step = action->uniform & 1 ? 0 : 1;
  const int top_end = tg_cpu_min(tg_cpu_min(m.low[TG_Y], height) * width - s->first, s->count);
  const int bottom_begin = tg_cpu_max(tg_cpu_max(height - m.high[TG_Y], 0) * width - s->first, 0);
  for (int i = 0; i < top_end; i++) out[i] = outer[i * step];
  for (int i = bottom_begin; i < s->count; i++) out[i] = outer[i * step];
  for (int k = 0; columns && k < tg_cpu_min(m.low[TG_X] + m.high[TG_X], width); k++) {
    const int x = k < m.low[TG_X] ? k : width - 1 - (k - m.low[TG_X]);
    for (int i = first_in_column(s, x); i < s->count; i += width) out[i] = outer[i * step];
  }
}

static void coordinates(const tg_cpu_ops *ops, int axis, const strip *s, uint32_t *out) {
  const int width = s->size.width;
  const bool is_x = axis == TG_X;
  if (axis == TG_Z) {
    ops->ramp(out, (uint32_t)s->z, 0, s->count);
    return;
  }
  if (width == 1) {
    ops->ramp(out, is_x ? 0 : (uint32_t)s->y, !is_x, s->count);
    return;
  }
  for (int i = 0, x = s->x, y = s->y; i < s->count; i += width - x, x = 0, y++)
    ops->ramp(out + i, (uint32_t)(is_x ? x : y), is_x, tg_cpu_min(width - x, s->count - i));
}

// Reads or writes an array's element in each cell. Its registers are `stride` values apart.
static void index_array(const tg_cpu_ops *ops, const tg_cpu_action *action, size_t stride, int count,
                        uint32_t **slots) {
  uint32_t *array = slots[action->input[0]];
  const uint32_t *index = slots[action->input[1]];
  const bool reads = action->kind == TG_CPU_GET_AT, same = !reads && action->uniform & 4;
  uint32_t *values = slots[reads ? action->result : action->input[2]];
  if (action->uniform & 2) {
    const uint32_t *from = reads ? array + *index * stride : values;
    ops->copy(reads ? values : array + *index * stride, from, from, from, same ? 7 : 0, count);
  } else if (reads) {
    for (int i = 0; i < count; i++) values[i] = array[index[i] * stride + (size_t)i];
  } else {
    for (int i = 0; i < count; i++) array[index[i] * stride + (size_t)i] = values[same ? 0 : i];
  }
}

bool tg_cpu_run_statement(const tg_cpu_ops *ops, const tg_cpu_action *action, size_t stride, int count,
                          uint32_t **slots) {
  if (action->kind == TG_CPU_JUMP) return true;
  if (action->kind == TG_CPU_JUMP_OUT)
    return !ops->any(slots[action->input[0]], action->uniform & 1 ? 1 : count);
  if (action->kind == TG_CPU_CLEAR)
    memset(slots[action->result], 0,
           ((size_t)(action->length - 1) * stride + (size_t)count) * sizeof(uint32_t));
  else
    index_array(ops, action, stride, count, slots);
  return false;
}

static void interpret(const tg_cpu *cpu, const tg_cpu_job *job, const strip *s, uint32_t **slots) {
  const tg_cpu_action *end = job->program->actions + job->program->action_count;
  for (const tg_cpu_action *action = job->program->actions; action < end; action++) {
    const int *in = action->input;
    if (action->kind == TG_CPU_APPLY)
      action->run(slots[action->result], slots[in[0]], slots[in[1]], slots[in[2]], action->uniform, s->count);
    else if (action->kind == TG_CPU_LOAD)
      load(cpu, action, job->sources[action->field], s, slots);
    else if (action->kind == TG_CPU_PATCH)
      patch(cpu->ops, action, s, slots);
    else if (action->kind == TG_CPU_GATHER)
      cpu->ops->gather(slots[action->result], slots[in[0]], slots[in[1]], action->uniform,
                       job->sources[action->field], cpu->fields[action->field].size, s->count);
    else if (action->kind == TG_CPU_CELL)
      coordinates(cpu->ops, action->axis, s, slots[action->result]);
    else if (tg_cpu_run_statement(cpu->ops, action, tg_cpu_register_size(job->program), s->count, slots))
      action = job->program->actions + action->target - 1;
  }
}

uint32_t *tg_cpu_lay_out(const tg_cpu_ops *ops, tg_cpu_worker *worker, const tg_cpu_job *job) {
  const tg_cpu_program *program = job->program;
  const uint32_t *uniforms = job->uniforms.data;
  uint32_t **slots = worker->slots.data, *memory = worker->registers.data;
  for (int i = 0; i < program->uniform_count; i++, memory += ops->block) {
    slots[program->kernel.output_count + i] = memory;
    ops->ramp(memory, uniforms[i], 0, ops->block);
  }
  for (int i = 0; i < program->register_count; i++, memory += tg_cpu_register_size(program))
    slots[program->registers[i]] = memory;
  return memory;
}

// In reverse, a small grid goes strictly cell by cell; a large one goes strip by strip, to stay quick.
static int strip_length(const tg_cpu *cpu, const tg_cpu_program *program) {
  enum { SMALL_GRID = 1024 };
  return cpu->desc.reverse && tg_cpu_cells(program->size) <= SMALL_GRID ? 1 : program->strip;
}

// As tg_cpu_run, for cells of layer `z`. They and `origin` count from its start.
static void run_layer(const tg_cpu *cpu, tg_cpu_worker *worker, const tg_cpu_job *job, int z, int begin,
                      int end, uint32_t *const *targets, int origin) {
  const tg_cpu_program *program = job->program;
  const tg_kernel *kernel = &program->kernel;
  const bool watched = cpu->desc.watch && program->stage->kind == TG_STAGE_MAP;
  const int width = program->size.width, length = strip_length(cpu, program);
  const int strips = (end - begin + length - 1) / length;
  uint32_t **slots = worker->slots.data, *spares = tg_cpu_lay_out(cpu->ops, worker, job);

  for (int n = 0; n < strips; n++) {
    const int first = begin + (cpu->desc.reverse ? strips - 1 - n : n) * length;
    const int count = tg_cpu_min(length, end - first);
    const strip s = {first, count,        first % width, first / width, (first + count - 1) / width,
                     z,     program->size};
    // The loops write whole blocks, and the cells after this strip may be another thread's.
    const bool direct = count % cpu->ops->block == 0;
    for (int i = 0; i < kernel->output_count; i++)
      slots[i] = direct ? targets[i] + (first - origin) : spares + (size_t)i * tg_cpu_register_size(program);
    interpret(cpu, job, &s, slots);
    for (int i = 0; i < kernel->output_count; i++) {
      if (!direct) memcpy(targets[i] + (first - origin), slots[i], (size_t)count * sizeof(uint32_t));
      if (watched && cpu->model->fields[kernel->outputs[i].target].hides_nan &&
          cpu->ops->nonfinite(slots[i], count))
        worker->saw_nonfinite = true;
    }
    // The step has failed, and only the first cell at fault is reported. Going on could take minutes.
    if (program->stage->overrun && !cpu->desc.reverse &&
        cpu->ops->any(slots[kernel->output_count - 1], count))
      break;
  }
}

void tg_cpu_run(const tg_cpu *cpu, tg_cpu_worker *worker, const tg_cpu_job *job, int begin, int end,
                uint32_t *const *targets, int origin) {
  if (TG_CPU_HAS_NATIVE && job->program->native) {
    tg_native_call call = job->call;
    call.outputs = targets;
    tg_cpu_native_run(worker, job, call, begin, end, origin);
    return;
  }
  const int layer = job->program->size.width * job->program->size.height, low = begin / layer,
            high = (end - 1) / layer;
  for (int n = 0; n <= high - low; n++) {
    const int z = cpu->desc.reverse ? high - n : low + n, start = z * layer;
    run_layer(cpu, worker, job, z, tg_cpu_max(begin - start, 0), tg_cpu_min(end - start, layer), targets,
              origin - start);
  }
}
