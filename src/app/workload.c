#include "app/workload.h"

#include "base/base.h"
#include "gl/gl.h"

#include <math.h>
#include <stdlib.h>

static const double PROBE_SECONDS = 0.02;
enum { PROBE_RUNS = 3 };

static const char arithmetic_model[] = "grid 8 x 8\n"
                                       "param k = 0.5\n"
                                       "field u = vec4(1)\n"
                                       "fn twice(v) = (v * k + k) * k + k\n"
                                       "fn eight(v) = twice(twice(twice(twice(v))))\n"
                                       "pass churn { u' = eight(eight(eight(eight(u)))) }\n";
static const char memory_model[] = "grid 8 x 8\nfield u = vec4(0)\npass count { u' = u + 1 }\n";

// Gives -1 if memory runs out.
static double count_operations(const tg_kernel *kernel) {
  bool *changes = calloc((size_t)kernel->length + 1, sizeof *changes);
  if (!changes) return -1;
  tg_op_counts counts = tg_kernel_count_ops(kernel);
  for (int i = 0; i < kernel->length; i++) {
    const tg_instruction *in = &kernel->code[i];
    changes[i] = in->varies & TG_VARIES_ROUND || tg_op_is(in->op, TG_OF_FIELD | TG_STATEMENT);
    for (int k = 0; k < tg_op_operands(in->op); k++) changes[i] |= changes[in->operand[k]];
    counts.per_cell[in->op] -= in->varies & TG_VARIES_CELL && !changes[i];
  }
  free(changes);
  double total = 0;
  for (int op = 0; op < TG_OP_COUNT; op++)
    if (!tg_op_is((tg_op)op, TG_INPUT | TG_STATEMENT)) total += counts.per_cell[op];
  return total;
}

// A field that only carries values from one stage of the dispatch to the next need not go to memory.
static bool add_dispatch(const tg_sim *sim, const tg_dispatched *done, app_workload *work, tg_error *error) {
  tg_field_set loaded = {0}, written = {0}, passed = {0};
  for (const tg_stage *stage = done->stages; stage < done->stages + done->count; stage++) {
    const tg_access access = tg_kernel_access(&stage->kernel);
    const double operations = count_operations(&stage->kernel);
    if (operations < 0) return tg_fail_memory(error);
    work->operations += operations * (double)tg_size_cells(sim->sizes[stage->grid]) * (double)done->rounds;
    loaded = tg_set_union(loaded, tg_set_difference(tg_access_reads(access), written));
    passed = tg_set_union(passed, tg_set_intersection(tg_access_reads(access), written));
    written = tg_set_union(written, access.writes);
  }
  for (int field = 0; field < sim->model->field_count; field++) {
    const bool stored =
        tg_set_has(&written, field) && (field < sim->model->state_count || !tg_set_has(&passed, field));
    work->bytes += 4.0 * (double)tg_sim_field_cells(sim, field) * (tg_set_has(&loaded, field) + stored);
  }
  return true;
}

static bool run(tg_sim *sim, uint64_t steps, uint64_t stage_limit, app_workload *work, tg_error *error) {
  *work = (app_workload){0};
  for (const uint64_t until = tg_sim_steps(sim) + steps; tg_sim_steps(sim) < until;) {
    tg_dispatched done;
    if (!tg_sim_dispatch(sim, until, stage_limit, &done, error) || !add_dispatch(sim, &done, work, error))
      return false;
  }
  return tg_sim_finish(sim, error);
}

bool app_workload_measure(tg_sim *sim, uint64_t steps, app_workload *work, tg_error *error) {
  if (!tg_sim_reset(sim, tg_sim_seed(sim), error) || !run(sim, steps, UINT64_MAX, work, error)) return false;
  const double cell_steps = (double)tg_size_cells(sim->sizes[0]) * (double)steps;
  *work = (app_workload){work->operations / cell_steps, work->bytes / cell_steps};
  return true;
}

// One step a dispatch. The first run only compiles and touches memory; after it, the fastest counts.
static bool time_model(const tg_sim *like, tg_cpu_code code, const char *source, int rows,
                       app_workload *rates, tg_error *error) {
  tg_model *model = tg_model_compile(source, strlen(source), "ceiling", error);
  const tg_sim_desc desc = {.model = model,
                            .width = 2048,
                            .height = rows,
                            .backend = like->backend,
                            .device = like->device,
                            .threads = like->threads,
                            .cpu_code = code};
  tg_sim *sim = model ? tg_sim_create(&desc, error) : NULL;
  app_workload work;
  bool ok = sim && run(sim, 1, 1, &work, error);
  *rates = (app_workload){0};
  for (uint64_t steps = 1, long_runs = 0; ok && long_runs < PROBE_RUNS;) {
    const double started = tg_seconds();
    ok = run(sim, steps, 1, &work, error);
    const double seconds = fmax(tg_seconds() - started, 1e-9);
    *rates = (app_workload){fmax(rates->operations, work.operations / seconds),
                            fmax(rates->bytes, work.bytes / seconds)};
    if (seconds < PROBE_SECONDS)
      steps *= 4;
    else
      long_runs++;
  }
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  return ok;
}

// The memory model's two copies are larger than the caches: 256 MiB on a GPU, and otherwise 64.
bool app_ceilings_measure(const tg_sim *like, tg_cpu_code code, app_workload *ceilings, tg_error *error) {
  const bool on_gpu = like->backend != TG_BACKEND_CPU && !like->device->software;
  app_workload arithmetic, memory;
  if (!time_model(like, code, arithmetic_model, on_gpu ? 2048 : 64, &arithmetic, error) ||
      !time_model(like, code, memory_model, on_gpu ? 4096 : 1024, &memory, error))
    return false;
  *ceilings = (app_workload){arithmetic.operations, memory.bytes};
  return true;
}
