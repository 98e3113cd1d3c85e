// The CPU back end as ir/backend.h sees it: memory, threads, and the operations on whole fields.
#include "base/base.h"
#include "cpu/private.h"
#include "os/os.h"

#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum {
  CACHE_LINE = 64,
  PAGE = 4096,
  MAX_THREADS = 256,
  ACTIONS_PER_THREAD = 400000, // some tens of microseconds: less would not repay waking a thread
};

static void *align(void *pointer, size_t alignment) {
  return (char *)pointer + (alignment - (uintptr_t)pointer % alignment) % alignment;
}

bool tg_cpu_reserve(tg_cpu_buffer *buffer, size_t size, tg_error *error) {
  if (buffer->allocation && size <= buffer->size) return true;
  void *allocation = calloc(size + CACHE_LINE, 1);
  if (!allocation) return tg_fail_memory(error);
  free(buffer->allocation);
  *buffer = (tg_cpu_buffer){allocation, align(allocation, CACHE_LINE), size};
  return true;
}

// ---- Threads ----

static int count_workers(int wanted) {
#ifdef _OPENMP
  return tg_cpu_min(wanted > 0 ? wanted : omp_get_max_threads(), MAX_THREADS);
#else
  (void)wanted;
  return 1;
#endif
}

int tg_cpu_threads_for(const tg_cpu *cpu, uint64_t actions) {
  const uint64_t worthwhile = actions / ACTIONS_PER_THREAD;
  return worthwhile < (uint64_t)cpu->team ? tg_cpu_max((int)worthwhile, 1) : cpu->team;
}

static void run_part(tg_cpu *cpu, tg_cpu_task *task, void *context, int part, int parts) {
  const tg_cpu_mode host = tg_cpu_mode_enter(cpu->ops);
  task(cpu, context, part, parts);
  tg_cpu_mode_leave(host);
}

void tg_cpu_parallel(tg_cpu *cpu, int parts, tg_cpu_task *task, void *context) {
  cpu->busy = tg_cpu_max(cpu->busy, parts);
  if (parts == 1) {
    run_part(cpu, task, context, 0, 1);
    return;
  }
  // The team is always whole, because OpenMP ends and restarts threads whenever its size changes.
#ifdef _OPENMP
#pragma omp parallel for schedule(static, 1) num_threads(cpu->team)
#endif
  for (int part = 0; part < parts; part++) run_part(cpu, task, context, part, parts);
}

static void run_phases(tg_cpu *cpu, int parts, int phases, tg_cpu_phase *task, void *context) {
  const tg_cpu_mode host = tg_cpu_mode_enter(cpu->ops);
  for (int phase = 0; phase < phases; phase++) {
    if (parts == 1) {
      task(cpu, context, 0, 1, phase);
      continue;
    }
#ifdef _OPENMP
#pragma omp for schedule(static, 1) nowait
#endif
    for (int part = 0; part < parts; part++) task(cpu, context, part, parts, phase);
#ifdef _OPENMP
    if (phase + 1 < phases) {
#pragma omp barrier
    }
#endif
  }
  tg_cpu_mode_leave(host);
}

void tg_cpu_phases(tg_cpu *cpu, int parts, int phases, tg_cpu_phase *task, void *context) {
  cpu->busy = tg_cpu_max(cpu->busy, parts);
  if (parts == 1) {
    run_phases(cpu, 1, phases, task, context);
    return;
  }
#ifdef _OPENMP
#pragma omp parallel num_threads(cpu->team)
#endif
  run_phases(cpu, parts, phases, task, context);
}

// ---- Fields ----

static uint64_t field_bytes(const tg_cpu_field *field) {
  return (uint64_t)tg_cpu_cells(field->size) * sizeof(uint32_t);
}

static bool allocate_field(tg_cpu *cpu, int index, tg_error *error) {
  tg_cpu_field *field = &cpu->fields[index];
  if (field->allocation) return true;
  // Copies start at different places in a page, or equal cells of all fields would share one cache set. Were
  // they closer, a load would often seem to the processor to depend on a recent store.
  const size_t slack = TG_CPU_SLACK * sizeof(uint32_t), stagger = 8 * CACHE_LINE;
  const uint64_t copy = (field_bytes(field) + slack + PAGE - 1) / PAGE * PAGE + stagger;
  const uint64_t total = 2 * copy + 2 * PAGE + slack;
  field->allocation = total == (size_t)total ? calloc((size_t)total, 1) : NULL;
  if (!field->allocation)
    return tg_fail(error, TG_ERROR_MEMORY, "out of memory for field '%s' at %s",
                   cpu->model->fields[index].name, tg_size_spell(field->size).text);
  char *start = (char *)align((char *)field->allocation + slack, PAGE) + 2 * (size_t)index * stagger % PAGE;
  field->now = (uint32_t *)start;
  field->next = (uint32_t *)(start + copy);
  return true;
}

// The system promises more memory than it has, and would end the process once the promise was called in.
static bool check_memory(const tg_cpu *cpu, tg_error *error) {
  double needed = 0;
  for (int i = 0; i < cpu->desc.model->field_count; i++)
    if (!cpu->desc.model->fields[i].on_demand) needed += 2 * (double)field_bytes(&cpu->fields[i]);
  const double present = tg_os_memory_bytes();
  if (present <= 0 || needed <= present) return true;
  return tg_fail(error, TG_ERROR_MEMORY, "a %s grid needs %.1f GiB of memory, and this machine has %.1f",
                 tg_size_spell(cpu->desc.sizes[0]).text, needed / 0x1p30, present / 0x1p30);
}

static tg_cpu_program *translate(tg_cpu *cpu, const tg_stage *stage, tg_error *error) {
  if (cpu->programs[stage->id]) return cpu->programs[stage->id];
  const tg_field_set fields = tg_access_fields(tg_kernel_access(&stage->kernel));
  TG_EACH_FIELD (field, &fields)
    if (!allocate_field(cpu, field, error)) return NULL;
  tg_cpu_program *program = tg_cpu_compile(stage, cpu->desc.sizes, cpu->ops, &cpu->arena, error);
  if (!program || !tg_cpu_fit_workers(cpu, program, error)) return NULL;
  return cpu->programs[stage->id] = program;
}

const tg_cpu_program *tg_cpu_prepare(tg_cpu *cpu, const tg_stage *stage, const tg_uniforms *uniforms,
                                     tg_error *error) {
  tg_cpu_program *program = translate(cpu, stage, error);
  if (TG_CPU_HAS_NATIVE && program && cpu->native && !tg_cpu_native_prepare(cpu, program, uniforms, error))
    return NULL;
  return program;
}

// ---- Scans: digests, and the search for NaNs and infinities ----

typedef struct scan {
  const tg_cpu_field *field;
  bool digests;
  tg_digest digest;
  bool nonfinite;
} scan;

static void scan_part(tg_cpu *cpu, void *context, int part, int parts) {
  scan *s = context;
  const int cells = tg_cpu_cells(s->field->size), first = tg_cpu_share(cells, part, parts);
  const int count = tg_cpu_share(cells, part + 1, parts) - first;
  if (s->digests) {
    const tg_digest digest =
        cpu->ops->digest(s->field->now + first, (uint32_t)first, count, tg_model_is_raw(cpu->desc.model));
    for (int k = 0; k < 2; k++) __atomic_fetch_add(&s->digest.lane[k], digest.lane[k], __ATOMIC_RELAXED);
  } else if (cpu->ops->nonfinite(s->field->now + first, count)) {
    __atomic_store_n(&s->nonfinite, true, __ATOMIC_RELAXED);
  }
}

static scan scan_field(tg_cpu *cpu, int field, bool digests) {
  scan s = {.field = &cpu->fields[field], .digests = digests};
  const uint64_t actions = (uint64_t)tg_cpu_cells(s.field->size) * (digests ? 6 : 2);
  tg_cpu_parallel(cpu, tg_cpu_threads_for(cpu, actions), scan_part, &s);
  return s;
}

// ---- The interface ----

static bool cpu_digest(tg_executor *self, const int *fields, int count, tg_digest *digests, tg_error *error) {
  tg_cpu *cpu = (tg_cpu *)self;
  for (int i = 0; i < count; i++) {
    if (!allocate_field(cpu, fields[i], error)) return false;
    digests[i] = scan_field(cpu, fields[i], true).digest;
  }
  return true;
}

static bool take_sightings(tg_cpu *cpu) {
  bool seen = false;
  for (int i = 0; i < cpu->worker_count; i++) {
    seen |= cpu->workers[i].saw_nonfinite;
    cpu->workers[i].saw_nonfinite = false;
  }
  return seen;
}

static bool cpu_nonfinite(tg_executor *self, bool *found, tg_error *error) {
  (void)error;
  tg_cpu *cpu = (tg_cpu *)self;
  *found = take_sightings(cpu);
  for (int i = 0; i < cpu->desc.model->state_count && !*found; i++)
    *found = cpu->fields[i].allocation && scan_field(cpu, i, false).nonfinite;
  return true;
}

// `halos` is NULL, unless the work starts with a map.
static uint64_t run_stages(tg_cpu *cpu, const tg_work *work, tg_halos *halos, tg_error *error) {
  const tg_stage *stage = &work->stages[0];
  if (stage->kind == TG_STAGE_MAP) return tg_cpu_maps(cpu, work, halos, error);
  const tg_cpu_program *program = tg_cpu_prepare(cpu, stage, &work->uniforms, error);
  if (!program || !tg_cpu_job_init(cpu, cpu->jobs, program, &work->uniforms, error)) return 0;
  return (stage->kind == TG_STAGE_REDUCE ? tg_cpu_reduce : tg_cpu_scatter)(cpu, cpu->jobs, error);
}

static uint64_t run_timed(tg_cpu *cpu, const tg_work *work, tg_halos *halos, tg_error *error) {
  const double started = TG_CPU_HAS_NATIVE ? tg_seconds() : 0;
  cpu->busy = 1;
  const uint64_t stages = run_stages(cpu, work, halos, error);
  if (TG_CPU_HAS_NATIVE && stages) tg_cpu_native_account(cpu, work, stages, started);
  return stages;
}

static uint64_t cpu_dispatch(tg_executor *self, const tg_work *work, tg_error *error) {
  return run_timed((tg_cpu *)self, work, NULL, error);
}

static bool lend_rows(tg_cpu *cpu, tg_halo_rows *rows, tg_error *error) {
  if (!allocate_field(cpu, rows->field, error)) return false;
  const tg_cpu_field *field = &cpu->fields[rows->field];
  rows->pitch = field->size.width;
  rows->values = (float *)field->now + rows->first * rows->pitch;
  return true;
}

static uint64_t cpu_dispatch_trading(tg_executor *self, const tg_work *work, tg_halos *halos,
                                     tg_error *error) {
  tg_cpu *cpu = (tg_cpu *)self;
  for (int i = 0; i < halos->count; i++)
    if (!lend_rows(cpu, &halos->leaving[i], error) || !lend_rows(cpu, &halos->arriving[i], error)) return 0;
  // New native code is tried on the state, which must hold still meanwhile.
  bool maps = work && work->stages->kind == TG_STAGE_MAP, ready = true;
  for (int k = 0; maps && ready && cpu->desc.cpu_code == TG_CPU_CODE_NATIVE && k < work->count; k++)
    ready = tg_cpu_prepare(cpu, &work->stages[k], &work->uniforms, error);
  if (halos->count) halos->start(halos);
  const uint64_t stages = maps && ready ? run_timed(cpu, work, halos, error) : 0;
  if (halos->count && !stages) halos->finish(halos);
  return maps ? stages : work ? cpu_dispatch(self, work, error) : 1;
}

static bool cpu_read(tg_executor *self, int index, int y, int rows, float *values, tg_error *error) {
  if (!allocate_field((tg_cpu *)self, index, error)) return false;
  const tg_cpu_field *field = &((tg_cpu *)self)->fields[index];
  memcpy(values, field->now + y * field->size.width, (size_t)(rows * field->size.width) * sizeof *values);
  return true;
}

static bool cpu_write(tg_executor *self, int index, int y, int rows, const float *values, tg_error *error) {
  if (!allocate_field((tg_cpu *)self, index, error)) return false;
  const tg_cpu_field *field = &((tg_cpu *)self)->fields[index];
  memcpy(field->now + y * field->size.width, values, (size_t)(rows * field->size.width) * sizeof *values);
  return true;
}

static bool cpu_clear(tg_executor *self, tg_error *error) {
  (void)error;
  tg_cpu *cpu = (tg_cpu *)self;
  for (tg_cpu_field *field = cpu->fields; field < cpu->fields + cpu->desc.model->field_count; field++) {
    if (!field->allocation) continue;
    if (field->now > field->next) tg_cpu_swap(field);
    memset(field->now, 0, (size_t)field_bytes(field));
    memset(field->next, 0, (size_t)field_bytes(field));
  }
  take_sightings(cpu);
  return true;
}

static bool cpu_finish(tg_executor *self, tg_error *error) {
  (void)self, (void)error;
  return true;
}

static void cpu_destroy(tg_executor *self) {
  tg_cpu *cpu = (tg_cpu *)self;
  if (TG_CPU_HAS_NATIVE) tg_cpu_native_close(cpu);
  for (int i = 0; cpu->fields && i < cpu->model->field_count; i++) free(cpu->fields[i].allocation);
  for (int i = 0; cpu->jobs && i < TG_CPU_MAX_JOBS; i++) free(cpu->jobs[i].uniforms.allocation);
  for (int i = 0; cpu->workers && i < cpu->worker_count; i++) {
    free(cpu->workers[i].slots.allocation);
    free(cpu->workers[i].registers.allocation);
    free(cpu->workers[i].tile.allocation);
  }
  free(cpu->values.allocation);
  free(cpu->partials.allocation);
  tg_arena_free(&cpu->arena);
  free(cpu);
}

static const tg_executor_ops executor_ops = {
    .destroy = cpu_destroy,
    .clear = cpu_clear,
    .dispatch = cpu_dispatch,
    .dispatch_trading = cpu_dispatch_trading,
    .read = cpu_read,
    .write = cpu_write,
    .finish = cpu_finish,
    .digest = cpu_digest,
    .nonfinite = cpu_nonfinite,
#if TG_CPU_HAS_NATIVE
    .skip_rounds = tg_cpu_skip_rounds,
#endif
};

static bool set_up(tg_cpu *cpu, tg_error *error) {
  const tg_model *model = cpu->desc.model;
  cpu->fields = TG_NEW(&cpu->arena, tg_cpu_field, model->field_count + TG_MAX_HOISTED_FIELDS);
  cpu->programs = TG_NEW(&cpu->arena, tg_cpu_program *, model->stage_count + TG_MAX_GRIDS);
  cpu->jobs = TG_NEW(&cpu->arena, tg_cpu_job, TG_CPU_MAX_JOBS);
  cpu->workers = TG_NEW(&cpu->arena, tg_cpu_worker, cpu->worker_count);
  if (!cpu->fields || !cpu->programs || !cpu->jobs || !cpu->workers) return tg_fail_memory(error);
  for (int i = 0; i < model->field_count; i++) cpu->fields[i].size = cpu->desc.sizes[model->fields[i].grid];
  if (!check_memory(cpu, error)) return false;
  for (int i = 0; i < model->field_count; i++)
    if (!model->fields[i].on_demand && !allocate_field(cpu, i, error)) return false;
  if (TG_CPU_HAS_NATIVE) return tg_cpu_native_open(cpu, error);
  return cpu->desc.cpu_code != TG_CPU_CODE_NATIVE ||
         tg_fail(error, TG_ERROR_DEVICE, "a page has no native code");
}

tg_executor *tg_cpu_create_with(const tg_executor_desc *desc, const tg_cpu_ops *ops, tg_error *error) {
  tg_cpu *cpu = malloc(sizeof *cpu);
  if (!cpu) {
    tg_fail_memory(error);
    return NULL;
  }
  *cpu = (tg_cpu){.executor = {.ops = &executor_ops, .device_name = cpu->name, .usage = &cpu->usage},
                  .desc = *desc,
                  .model = desc->model,
                  .ops = ops,
                  .worker_count = count_workers(desc->threads)};
  cpu->team = cpu->worker_count;
  tg_format(cpu->name, sizeof cpu->name, "CPU (%s, %d thread%s)", ops->name, cpu->worker_count,
            cpu->worker_count == 1 ? "" : "s");
  if (set_up(cpu, error)) return &cpu->executor;
  cpu_destroy(&cpu->executor);
  return NULL;
}

tg_executor *tg_cpu_create(const tg_executor_desc *desc, tg_error *error) {
  return tg_cpu_create_with(desc, tg_cpu_ops_available(0), error);
}
