#include "compute/chain.h"

bool tg_steady_find(tg_compute *compute, tg_error *error) {
  tg_split_model *split = &compute->split;
  tg_hoist_desc desc = {.sizes = compute->sizes, .loads = true, .pieces = split->pieces};
  for (int op = 0; op < TG_OP_COUNT; op++)
    desc.costs[op] = tg_machine_instructions(compute->style, (tg_op)op);
  tg_hoisting hoisted;
  if (!tg_model_hoist(&hoisted, &split->model, &desc, &compute->arena, error)) return false;
  for (int id = 0; id < split->model.stage_count; id++)
    if (hoisted.stages[id]) split->pieces[id].stages = (tg_stage *)hoisted.stages[id];
  split->model = hoisted.model;
  compute->steady = (tg_steady){hoisted.fill.stages, hoisted.fill.count,
                                .params = TG_NEW(&compute->arena, float, split->model.param_count + 1)};
  return compute->steady.params || tg_fail_memory(error);
}

void tg_steady_add_usage(tg_steady *steady, tg_usage *usage) {
  for (const tg_stage *stage = steady->stages; stage < steady->stages + steady->count; stage++) {
    usage->stages[stage->id] = stage;
    usage->steady = tg_set_union(usage->steady, tg_kernel_access(&stage->kernel).writes);
    steady->reads = tg_set_union(steady->reads, tg_kernel_access(&stage->kernel).loads);
  }
  TG_EACH_FIELD (field, &steady->reads) usage->readers[field]++;
}

bool tg_steady_refresh(tg_compute *compute, const tg_uniforms *uniforms, tg_error *error) {
  tg_steady *steady = &compute->steady;
  const size_t bytes = sizeof(float) * (size_t)compute->model->param_count;
  if (!steady->count) return true;
  const bool stale = steady->stale || steady->seed != uniforms->seed ||
                     (bytes && memcmp(steady->params, uniforms->params, bytes) != 0);
  for (const tg_stage *stage = steady->stages; stage < steady->stages + steady->count; stage++)
    if ((stale || compute->storage.fields[stage->kernel.outputs->target].blank) &&
        !tg_plain_dispatch(compute, stage, uniforms, error))
      return false;
  steady->stale = false;
  steady->seed = uniforms->seed;
  if (bytes) memcpy(steady->params, uniforms->params, bytes);
  return true;
}
