// The CPU back end's insides.
//
//   executor.c  owns the fields and answers ir/backend.h
//   maps.c      shares maps among threads, and runs several in one trip through the cache
//   reduce.c    reductions and scatters
//   strip.c     interprets a program over a range of cells
//   program.c   translates a kernel for that interpreter
//   masks.c     and statements.c add branches, loops and variables
//   ops.h       its inner loops
//   native.c    swaps a program for compiled code, where that pays
//   sparse.h    skips the cells of a `repeat until stable` that have settled
#pragma once

#include "base/base.h"
#include "cpu/program.h"

enum {
  TG_CPU_MAX_JOBS = 32, // in one dispatch
  // Values that can be read before a field's first cell and after its last, though they mean nothing.
  TG_CPU_SLACK = TG_MAX_REACH + TG_CPU_BLOCK,
};

// Memory that only grows, and keeps nothing when it does.
typedef struct tg_cpu_buffer {
  void *allocation, *data; // `data` is aligned to a cache line
  size_t size;
} tg_cpu_buffer;

bool tg_cpu_reserve(tg_cpu_buffer *buffer, size_t size, tg_error *error);

// Rows follow one another with no padding, so a strip may span many rows of a narrow grid.
typedef struct tg_cpu_field {
  void *allocation;
  uint32_t *now, *next;
  tg_size size;
} tg_cpu_field;

// One run of a program: its uniforms, and which copy of each field it sees.
typedef struct tg_cpu_job {
  const tg_cpu_program *program;
  tg_cpu_buffer uniforms;
  tg_native_call call; // in place of those, for native code
  const uint32_t *sources[TG_MAX_FIELDS];
  uint32_t *targets[TG_MAX_FIELDS]; // for each output
} tg_cpu_job;

// What one thread works in.
typedef struct tg_cpu_worker {
  tg_cpu_buffer slots, registers, tile;
  bool saw_nonfinite;
} tg_cpu_worker;

// What stable.c remembers of the loop in hand.
typedef struct tg_cpu_stable {
  const tg_stage *stages;
  int threads;
  uint64_t done, next_look; // rounds
  double work, order_after;
  uint64_t sparse_rounds, ordered; // of all loops: rounds run on lists, and loops ended by ordered.c
} tg_cpu_stable;

typedef struct tg_cpu {
  tg_executor executor;
  tg_executor_desc desc;
  const tg_model *model; // desc.model, or a copy with more fields and stages for native code
  const tg_cpu_ops *ops;
  tg_arena arena;
  tg_cpu_field *fields;
  tg_cpu_program **programs; // by stage id, translated when first run
  tg_cpu_job *jobs;          // TG_CPU_MAX_JOBS
  tg_cpu_worker *workers;
  int worker_count;
  int team;                     // the workers that may be used now
  int busy;                     // the most that the present dispatch has used
  struct tg_cpu_native *native; // NULL if only the interpreter may run
  tg_cpu_usage usage;
  tg_cpu_stable stable;
  tg_cpu_buffer values, partials;
  char name[64];
} tg_cpu;

// tg_cpu_create, with a choice of inner loops.
tg_executor *tg_cpu_create_with(const tg_executor_desc *desc, const tg_cpu_ops *ops, tg_error *error);

static inline int tg_cpu_cells(tg_size size) { return (int)tg_size_cells(size); }
static inline int tg_cpu_min(int a, int b) { return a < b ? a : b; }
static inline int tg_cpu_max(int a, int b) { return a > b ? a : b; }

// Where part `part` of `parts` nearly equal ones starts.
static inline int tg_cpu_share(int total, int part, int parts) {
  return (int)((int64_t)total * part / parts);
}

// A stage's program, with memory for every field that it touches. NULL on failure. It may use cpu->jobs.
const tg_cpu_program *tg_cpu_prepare(tg_cpu *cpu, const tg_stage *stage, const tg_uniforms *uniforms,
                                     tg_error *error);

// How many threads are worth waking for this many actions on single cells.
int tg_cpu_threads_for(const tg_cpu *cpu, uint64_t actions);

// Runs parts 0 to `parts` - 1, each with a worker of its own and in the loops' floating-point mode.
typedef void tg_cpu_task(tg_cpu *cpu, void *context, int part, int parts);
void tg_cpu_parallel(tg_cpu *cpu, int parts, tg_cpu_task *task, void *context);

// The same for phases 0 to `phases` - 1. Every part ends one phase before any begins the next.
typedef void tg_cpu_phase(tg_cpu *cpu, void *context, int part, int parts, int phase);
void tg_cpu_phases(tg_cpu *cpu, int parts, int phases, tg_cpu_phase *task, void *context);

// Sets a job to read the fields as they are now. The caller fills in the targets.
bool tg_cpu_job_init(tg_cpu *cpu, tg_cpu_job *job, const tg_cpu_program *program, const tg_uniforms *uniforms,
                     tg_error *error);

// Makes room in each worker for `program`.
bool tg_cpu_fit_workers(tg_cpu *cpu, const tg_cpu_program *program, tg_error *error);

// A ramp may start anywhere in a register and run a whole vector past its end.
static inline size_t tg_cpu_register_size(const tg_cpu_program *program) {
  return (size_t)program->strip + TG_CPU_BLOCK;
}

// Points the slots at the worker's memory, and gives what is left: a register for each output.
uint32_t *tg_cpu_lay_out(const tg_cpu_ops *ops, tg_cpu_worker *worker, const tg_cpu_job *job);

// Runs the action of a statement, and tells whether it jumps. Registers are `stride` values apart.
bool tg_cpu_run_statement(const tg_cpu_ops *ops, const tg_cpu_action *action, size_t stride, int count,
                          uint32_t **slots);

// Computes the cells from `begin` up to `end`. Output i of a cell goes to targets[i][cell - origin].
void tg_cpu_run(const tg_cpu *cpu, tg_cpu_worker *worker, const tg_cpu_job *job, int begin, int end,
                uint32_t *const *targets, int origin);

// Makes a field's next copy its present one.
static inline void tg_cpu_swap(tg_cpu_field *field) {
  uint32_t *const old = field->now;
  field->now = field->next;
  field->next = old;
}

// Like tg_executor_ops.dispatch, for work that starts with a map. `halos` is NULL, or has been started; this
// finishes it unless it fails.
uint64_t tg_cpu_maps(tg_cpu *cpu, const tg_work *work, tg_halos *halos, tg_error *error);

bool tg_cpu_reduce(tg_cpu *cpu, const tg_cpu_job *job, tg_error *error);
bool tg_cpu_scatter(tg_cpu *cpu, const tg_cpu_job *job, tg_error *error);

/* ---- stable.c and native.c, which a browser does without ---- */

bool tg_cpu_skip_rounds(tg_executor *self, const tg_stable_loop *loop, uint64_t *rounds, tg_error *error);

#ifdef __EMSCRIPTEN__
#define TG_CPU_HAS_NATIVE false
#else
#define TG_CPU_HAS_NATIVE true
#endif

bool tg_cpu_native_open(tg_cpu *cpu, tg_error *error);
void tg_cpu_native_close(tg_cpu *cpu);

// Before a stage runs: compiles it if native code was asked for, and fills what such code reads.
bool tg_cpu_native_prepare(tg_cpu *cpu, tg_cpu_program *program, const tg_uniforms *uniforms,
                           tg_error *error);

// After a dispatch that began at `started` has done `stages` stages. It may give any stage native code.
void tg_cpu_native_account(tg_cpu *cpu, const tg_work *work, uint64_t stages, double started);

// What tg_cpu_job_init and tg_cpu_run do for a program that has native code.
void tg_cpu_native_bind(tg_cpu_job *job, const tg_uniforms *uniforms);
void tg_cpu_native_run(tg_cpu_worker *worker, const tg_cpu_job *job, tg_native_call call, int begin, int end,
                       int origin);
