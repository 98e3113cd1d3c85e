// Decides which stages to compile, and swaps each for its native code once that is ready.
//
// The interpreter starts every run, and is timed. A stage that has taken a few milliseconds is looked for in
// the cache. One that will take long enough to repay a build is compiled in the background. Both give the
// same bits, so it does not matter at which step the swap comes.
#include "native/native.h"
#include "cpu/private.h"
#include "os/os.h"

#include <math.h>
#include <stdlib.h>

// Seconds. To measure a build again, time `run --steps 1 --cpu-code native` with an empty cache.
static const double BUILD_SECONDS = 0.08, BUILD_SECONDS_AN_INSTRUCTION = 0.0007;
static const double BEFORE_FETCHING = 0.01, BETWEEN_LOOKS = 0.003;

enum {
  NONE = -1,
  FEWEST_RUNS = 4,    // a stage that has run less often may never run again
  NARROWEST = 16,     // cells. Native code takes a row at a time, and the interpreter many
  SAMPLE_CELLS = 512, // in each of the places where new code is checked
};

_Static_assert(sizeof((tg_native_call *)0)->ration == sizeof((tg_uniforms *)0)->ration &&
                   sizeof((tg_native_call *)0)->clock == sizeof((tg_uniforms *)0)->clock &&
                   sizeof((tg_native_call *)0)->pointer == sizeof((tg_uniforms *)0)->pointer &&
                   TG_CPU_SLACK >= 96,
               "native/runtime must agree");

typedef enum progress { UNTRIED, UNCACHED, SETTLED } progress;

typedef struct record {
  progress progress;
  tg_native_library library;
  double thread_seconds; // in the interpreter
  uint64_t runs;
} record;

typedef struct tg_cpu_native {
  record *records; // by stage id
  tg_toolchain *toolchain;
  bool impossible;
  tg_error why; // some stage that was wanted is still interpreted
  int building; // a stage's id, or NONE
  double next_look;

  uint64_t step, steps; // the last counter seen, and how far it has gone up in all
  double first_step_time;

  tg_hoisting hoisted; // once there is a toolchain
  bool filled;         // its fields are, for these:
  float params[TG_MAX_PARAMS];
  uint32_t seed;
} tg_cpu_native;

static bool is_forced(const tg_cpu *cpu) { return cpu->desc.cpu_code == TG_CPU_CODE_NATIVE; }

// The instruction set is the interpreter's, so that a cache can be shared by unlike machines.
static const char *const *flags_for(const tg_cpu_ops *ops) {
  static const char *const plain[] = {NULL}, *const portable[] = {"-DTG_PORTABLE", NULL};
#if defined(__x86_64__)
  static const char *const avx512[] = {"-mavx512f", "-mavx512dq", NULL}, *const avx2[] = {"-mavx2", NULL};
  if (ops == &tg_cpu_avx512) return avx512;
  if (ops == &tg_cpu_avx2) return avx2;
#endif
  return ops->hardware_flush ? plain : portable;
}

static bool open_toolchain(tg_cpu *cpu, tg_error *error) {
  tg_cpu_native *n = cpu->native;
  if (n->toolchain) return true;
  n->toolchain = tg_toolchain_open(flags_for(cpu->ops), error);
  n->impossible =
      !n->toolchain || !tg_native_hoist(&n->hoisted, cpu->desc.model, cpu->desc.sizes, &cpu->arena, error);
  if (n->impossible) return false;
  cpu->model = &n->hoisted.model;
  for (int i = cpu->desc.model->field_count; i < cpu->model->field_count; i++)
    cpu->fields[i].size = cpu->desc.sizes[cpu->model->fields[i].grid];
  return true;
}

static char *source_of(const tg_cpu *cpu, const tg_stage *stage, tg_error *error) {
  const tg_stage *hoisted = cpu->native->hoisted.stages[stage->id];
  return tg_native_source(cpu->model, cpu->desc.sizes, hoisted ? hoisted : stage, cpu->desc.watch, error);
}

// ---- Running it ----

void tg_cpu_native_bind(tg_cpu_job *job, const tg_uniforms *uniforms) {
  tg_native_call *call = &job->call;
  *call = (tg_native_call){.fields = job->sources,
                           .params = uniforms->params,
                           .step = uniforms->step,
                           .seed = uniforms->seed,
                           .iteration = uniforms->iteration};
  memcpy(call->ration, uniforms->ration, sizeof call->ration);
  memcpy(call->clock, uniforms->clock, sizeof call->clock);
  memcpy(call->pointer, uniforms->pointer, sizeof call->pointer);
}

// A range of cells is the end of a row, some whole rows, and the start of another.
void tg_cpu_native_run(tg_cpu_worker *worker, const tg_cpu_job *job, tg_native_call call, int begin, int end,
                       int origin) {
  const int width = job->program->size.width;
  for (int flags = 0; begin < end && !(flags & TG_OVERRAN);) {
    const int x = begin % width, y = begin / width, rows = x ? 0 : (end - begin) / width;
    const tg_area area = {x, tg_cpu_min(x + end - begin, width), y, y + tg_cpu_max(rows, 1), origin};
    flags = job->program->native(&call, &area);
    if (flags & TG_WROTE_NONFINITE) worker->saw_nonfinite = true;
    begin += rows ? rows * width : area.right - x;
  }
}

static void fill_part(tg_cpu *cpu, void *context, int part, int parts) {
  const tg_cpu_job *job = context;
  const int cells = tg_cpu_cells(job->program->size), begin = tg_cpu_share(cells, part, parts);
  const int end = tg_cpu_share(cells, part + 1, parts);
  if (begin < end) tg_cpu_run(cpu, &cpu->workers[part], job, begin, end, job->targets, 0);
}

// Brings the hoisted terms up to date. Their fields never use their second copies.
static bool fill_hoisted(tg_cpu *cpu, const tg_uniforms *uniforms, tg_error *error) {
  tg_cpu_native *n = cpu->native;
  const size_t bytes = sizeof(float) * (size_t)cpu->model->param_count;
  if (n->filled && n->seed == uniforms->seed && (!bytes || memcmp(n->params, uniforms->params, bytes) == 0))
    return true;
  n->filled = false;
  for (int k = 0; k < n->hoisted.fill.count; k++) {
    const tg_cpu_program *program = tg_cpu_prepare(cpu, &n->hoisted.fill.stages[k], uniforms, error);
    if (!program || !tg_cpu_job_init(cpu, cpu->jobs, program, uniforms, error)) return false;
    for (int i = 0; i < program->kernel.output_count; i++)
      cpu->jobs->targets[i] = cpu->fields[program->kernel.outputs[i].target].now;
    const uint64_t actions = (uint64_t)program->cost * tg_size_cells(program->size);
    tg_cpu_parallel(cpu, tg_cpu_threads_for(cpu, actions), fill_part, cpu->jobs);
  }
  if (bytes) memcpy(n->params, uniforms->params, bytes);
  n->seed = uniforms->seed;
  return n->filled = true;
}

// ---- Checking new code ----

typedef struct sample {
  int begin, end;
  uint32_t *values;
} sample;

static void take_sample(tg_cpu *cpu, void *context, int part, int parts) {
  (void)parts;
  const sample *s = context;
  uint32_t *targets[TG_MAX_FIELDS];
  for (int i = 0; i < cpu->jobs->program->kernel.output_count; i++)
    targets[i] = s->values + (size_t)i * SAMPLE_CELLS;
  const bool seen = cpu->workers[part].saw_nonfinite; // the stage's inputs may not be ready yet
  tg_cpu_run(cpu, &cpu->workers[part], cpu->jobs, s->begin, s->end, targets, s->begin);
  cpu->workers[part].saw_nonfinite = seen;
}

// A guard against a faulty compiler: both kinds of code compute the first, the middle and the last cells of
// the present state. It leaves program->native set only if they agree.
static bool adopt(tg_cpu *cpu, tg_cpu_program *program, tg_compiled *run, const tg_uniforms *uniforms,
                  tg_error *error) {
  const tg_stage *stage = program->stage;
  if (cpu->native->hoisted.stages[stage->id] && !fill_hoisted(cpu, uniforms, error)) return false;
  const size_t count = (size_t)program->kernel.output_count * SAMPLE_CELLS;
  const int cells = tg_cpu_cells(program->size), length = tg_cpu_min(cells, SAMPLE_CELLS);
  const bool raw = tg_model_is_raw(cpu->model) && stage->kind == TG_STAGE_MAP;
  uint32_t *values = calloc(2 * count + 1, sizeof *values);
  bool ok = values || tg_fail_memory(error);
  for (int place = 0; ok && place < 3; place++) {
    const int begin = tg_cpu_share(cells - length, place, 2);
    for (size_t side = 0; ok && side < 2; side++) {
      program->native = side ? run : NULL;
      ok = tg_cpu_job_init(cpu, cpu->jobs, program, uniforms, error);
      if (ok) tg_cpu_parallel(cpu, 1, take_sample, &(sample){begin, begin + length, values + side * count});
    }
    // After a loop that does not end, each side stops at a cell of its own.
    if (ok && stage->overrun && cpu->ops->any(values + count - SAMPLE_CELLS, length)) break;
    for (size_t i = 0; ok && i < count; i++) {
      const bool every_bit = raw && cpu->model->fields[program->kernel.outputs[i / SAMPLE_CELLS].target].raw;
      if (every_bit ? values[i] != values[count + i]
                    : tg_canonical_bits(values[i]) != tg_canonical_bits(values[count + i]))
        ok = tg_fail(error, TG_ERROR_DEVICE,
                     "what the compiler made of '%s' differs from the interpreter at %s", stage->name,
                     tg_cell_spell(program->size, (size_t)begin + i % SAMPLE_CELLS).text);
    }
  }
  free(values);
  program->native = ok ? run : NULL;
  return ok;
}

// ---- Getting it ----

// A compiler that had to share a core with a thread would hold all the others up at each barrier.
static void set_building(tg_cpu *cpu, int stage) {
  cpu->native->building = stage;
  cpu->usage.compiling = stage != NONE;
  cpu->team = cpu->worker_count;
  if (stage != NONE && cpu->team > 1 && cpu->team >= tg_os_cores()) cpu->team--;
}

static bool finish_build(tg_cpu *cpu, const tg_uniforms *uniforms, tg_error *error) {
  tg_cpu_native *n = cpu->native;
  const int id = n->building;
  set_building(cpu, NONE);
  return tg_toolchain_finish(n->toolchain, &n->records[id].library, error) &&
         adopt(cpu, cpu->programs[id], n->records[id].library.run, uniforms, error);
}

// Takes a stage's code from the cache, or else starts to build it if `may_build`.
static bool obtain(tg_cpu *cpu, tg_cpu_program *program, bool may_build, const tg_uniforms *uniforms,
                   tg_error *error) {
  tg_cpu_native *n = cpu->native;
  record *r = &n->records[program->stage->id];
  r->progress = SETTLED;
  char *source = open_toolchain(cpu, error) ? source_of(cpu, program->stage, error) : NULL;
  if (!source) return false;
  bool ok = true;
  if (tg_toolchain_fetch(n->toolchain, source, &r->library))
    ok = adopt(cpu, program, r->library.run, uniforms, error);
  else if (!may_build)
    r->progress = UNCACHED;
  else if ((ok = tg_toolchain_start(n->toolchain, source, error)))
    set_building(cpu, program->stage->id);
  free(source);
  return ok;
}

static bool refuse(tg_error *error) {
  tg_error_prefix(error, "native code was asked for, but ");
  return false;
}

bool tg_cpu_native_prepare(tg_cpu *cpu, tg_cpu_program *program, const tg_uniforms *uniforms,
                           tg_error *error) {
  tg_cpu_native *n = cpu->native;
  if (is_forced(cpu) && !program->native) {
    tg_native_library_close(&n->records[program->stage->id].library); // from a try that failed
    if (!obtain(cpu, program, true, uniforms, error) ||
        (!program->native && !finish_build(cpu, uniforms, error)))
      return refuse(error);
  }
  return !program->native || !n->hoisted.stages[program->stage->id] || fill_hoisted(cpu, uniforms, error);
}

// The work still to come, as a multiple of that so far. A run of unknown length is taken to be half over.
static double share_left(const tg_cpu *cpu, const tg_work *work) {
  const tg_cpu_native *n = cpu->native;
  const uint64_t last = cpu->executor.last_step, step = work->uniforms.step;
  if (!n->steps) return 1;
  if (last) return last > step ? (double)(last - step) / (double)n->steps : 0;
  return fmax(1, work->rounds_are_steps ? (double)work->rounds / (double)n->steps : 0);
}

// The build must end before the run does, and take a small part of the processor time that is to come.
static bool repays(const tg_cpu *cpu, const tg_cpu_program *program, double left, double now) {
  const tg_cpu_native *n = cpu->native;
  const double build = BUILD_SECONDS + BUILD_SECONDS_AN_INSTRUCTION * program->kernel.length;
  return left * n->records[program->stage->id].thread_seconds > 5 * build &&
         left * (now - n->first_step_time) > build;
}

static void look(tg_cpu *cpu, const tg_work *work, int stages, double now) {
  tg_cpu_native *n = cpu->native;
  if (n->building != NONE && tg_toolchain_has_ended(n->toolchain) &&
      !finish_build(cpu, &work->uniforms, &n->why))
    cpu->usage.why = n->why.message;
  for (int k = 0; k < stages && !n->impossible; k++) {
    tg_cpu_program *program = cpu->programs[work->stages[k].id];
    const record *r = &n->records[work->stages[k].id];
    if (r->progress == SETTLED || r->thread_seconds < BEFORE_FETCHING || r->runs < FEWEST_RUNS ||
        program->size.width < NARROWEST)
      continue;
    const bool build = n->building == NONE && repays(cpu, program, share_left(cpu, work), now);
    if ((build || r->progress == UNTRIED) && !obtain(cpu, program, build, &work->uniforms, &n->why))
      cpu->usage.why = n->why.message;
  }
}

void tg_cpu_native_account(tg_cpu *cpu, const tg_work *work, uint64_t stages, double started) {
  tg_cpu_native *n = cpu->native;
  const int distinct = stages < (uint64_t)work->count ? (int)stages : work->count;
  const uint64_t rounds = stages / (uint64_t)distinct;
  const double now = tg_seconds(), cells = (double)tg_size_cells(cpu->desc.sizes[work->stages->grid]);
  double cost = 0;
  for (int k = 0; k < distinct; k++) cost += cpu->programs[work->stages[k].id]->cost;
  for (int k = 0; k < distinct; k++) {
    const tg_cpu_program *program = cpu->programs[work->stages[k].id];
    *(program->native ? &cpu->usage.native : &cpu->usage.interpreted) +=
        program->cost * cells * (double)rounds;
    if (!n || program->native) continue;
    n->records[work->stages[k].id].thread_seconds +=
        (now - started) * cpu->busy * program->cost / fmax(cost, 1);
    n->records[work->stages[k].id].runs += rounds;
  }
  if (!n || is_forced(cpu)) return;
  if (work->uniforms.step > n->step && n->first_step_time != 0)
    n->steps += work->uniforms.step - n->step < TG_MAX_ROUNDS ? work->uniforms.step - n->step : 1;
  n->step = work->uniforms.step;
  if (n->first_step_time == 0) n->first_step_time = started;
  if (now < n->next_look) return;
  n->next_look = now + BETWEEN_LOOKS;
  look(cpu, work, distinct, now);
}

bool tg_cpu_native_open(tg_cpu *cpu, tg_error *error) {
  static const char *const names[] = {"auto", "interpreter", "native"};
  const char *chosen = getenv("TWINGRID_CPU_CODE");
  if (cpu->desc.cpu_code == TG_CPU_CODE_AUTO && chosen && *chosen) {
    const int index = TG_FIND("kind of code", chosen, names, TG_COUNT(names), error);
    if (index < 0) return tg_error_prefix(error, "TWINGRID_CPU_CODE: "), false;
    cpu->desc.cpu_code = (tg_cpu_code)index;
  }
  if (is_forced(cpu) && cpu->desc.reverse)
    return tg_fail(error, TG_ERROR_INPUT, "only the interpreter can visit cells in reverse, not native code");
  if (cpu->desc.cpu_code == TG_CPU_CODE_INTERPRETER || cpu->desc.reverse) return true;
  tg_cpu_native *n = TG_NEW(&cpu->arena, tg_cpu_native, 1);
  if (!n || !(n->records = TG_NEW(&cpu->arena, record, cpu->model->stage_count + TG_MAX_GRIDS)))
    return tg_fail_memory(error);
  n->building = NONE;
  cpu->native = n;
  return !is_forced(cpu) || open_toolchain(cpu, error) || refuse(error);
}

void tg_cpu_native_close(tg_cpu *cpu) {
  if (!cpu->native) return;
  tg_toolchain_close(cpu->native->toolchain);
  for (int i = 0; i < cpu->model->stage_count; i++) tg_native_library_close(&cpu->native->records[i].library);
}
