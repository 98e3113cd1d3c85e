#include "ir/flow_passes.h"

#include "ir/access.h"
#include "ir/rewrite.h"
#include "ir/scopes.h"

typedef struct finisher {
  tg_model *model;
  bool fields_moved;          // to an array with room for TG_MAX_FIELDS
  int overruns[TG_MAX_GRIDS]; // each grid's field, or 0
  tg_error *error;
} finisher;

// Gives 0 on failure.
static int add_field(finisher *f, const char *name, int grid) {
  tg_model *model = f->model;
  if (model->field_count == TG_MAX_FIELDS)
    return tg_fail(f->error, TG_ERROR_INPUT,
                   "with what its loops need, the model has more than the limit of %d fields", TG_MAX_FIELDS);
  if (!f->fields_moved) {
    tg_field *fields = TG_NEW(&model->arena, tg_field, TG_MAX_FIELDS);
    if (!fields) return tg_fail_memory(f->error);
    model->fields = memcpy(fields, model->fields, (size_t)model->field_count * sizeof *fields);
    f->fields_moved = true;
  }
  model->fields[model->field_count] = (tg_field){.name = name, .help = "", .grid = grid, .on_demand = true};
  return model->field_count++;
}

static bool touches_bits(const tg_model *model, const tg_kernel *kernel) {
  const tg_field_set fields = tg_access_fields(tg_kernel_access(kernel));
  TG_EACH_FIELD (field, &fields)
    if (model->fields[field].raw) return true;
  return tg_kernel_next(kernel, TG_OP_BITS_OF, NULL) || tg_kernel_next(kernel, TG_OP_FLOAT_OF, NULL);
}

static bool guard(finisher *f, tg_stage *stage, tg_kernel *kernel, tg_arena *scratch) {
  // A map's outputs ascend, so an older field will not always do.
  int *field = &f->overruns[stage->grid];
  if (*field <= kernel->outputs[kernel->output_count - 1].target)
    *field = add_field(f, "overrun", stage->grid);
  stage->overrun = *field;
  stage->loops = TG_NEW(&f->model->arena, tg_line, tg_kernel_count_ops(kernel).all[TG_OP_LOOP]);
  if (!stage->loops) return tg_fail_memory(f->error);
  int count = 0;
  TG_EACH_OP (loop, kernel, TG_OP_LOOP) stage->loops[count++] = loop->place;
  return stage->overrun &&
         tg_kernel_guard(kernel, tg_grid_axes(f->model, stage->grid), stage->overrun, scratch, f->error);
}

static bool finish_stage(finisher *f, tg_stage *stage) {
  tg_kernel kernel = stage->kernel;
  const bool flow = tg_kernel_has_flow(&kernel), bits = touches_bits(f->model, &kernel);
  if (!flow && !bits) return true;
  tg_arena scratch = {0};
  const bool ok = (!bits || tg_kernel_keep_bits(&kernel, f->model->fields, &scratch, f->error)) &&
                  (!flow || tg_kernel_unroll(&kernel, &scratch, f->error)) &&
                  tg_kernel_settle_offsets(&kernel, &scratch, f->error) &&
                  (!tg_kernel_may_overrun(&kernel) || guard(f, stage, &kernel, &scratch)) &&
                  (!flow || f->model->annotated || tg_kernel_flatten(&kernel, &scratch, f->error)) &&
                  tg_kernel_rewrite(&kernel, NULL, NULL, &f->model->arena, &stage->kernel, f->error);
  tg_arena_free(&scratch);
  if (!ok) tg_error_prefix(f->error, "in '%s': ", stage->name);
  return ok;
}

// Only a map can report a loop that does not end. So a reduction or a scatter with a loop becomes a map to
// new fields, and a stage that loads those.
static bool put_map_before(finisher *f, tg_schedule *schedule, int at) {
  tg_model *model = f->model;
  const tg_stage old = schedule->stages[at];
  const int count = old.kernel.output_count;
  tg_stage *stages = TG_NEW(&model->arena, tg_stage, schedule->count + 1);
  tg_builder builder;
  bool ok = (tg_builder_init(&builder) && stages) || tg_fail_memory(f->error);
  tg_output loads[TG_MAX_FIELDS];
  for (int i = 0; ok && i < count; i++) {
    const int field = add_field(f, "looped", old.grid);
    loads[i] = (tg_output){old.kernel.outputs[i].target, tg_ir_load(&builder, field, TG_HERE)};
    old.kernel.outputs[i].target = field;
    ok = field;
  }
  if (ok) {
    for (int i = 0; i <= schedule->count; i++) stages[i] = schedule->stages[i - (i > at)];
    stages[at].kind = TG_STAGE_MAP;
    stages[at].id = model->stage_count++;
    *schedule = (tg_schedule){stages, schedule->count + 1};
    ok = tg_builder_finish(&builder, loads, count, &model->arena, &stages[at + 1].kernel, f->error);
  }
  tg_builder_free(&builder);
  return ok;
}

static bool finish_schedule(void *context, const char *kind, const char *name, const tg_schedule *visited) {
  tg_schedule *schedule = (tg_schedule *)visited; // the model is ours to change
  for (int i = 0; i < schedule->count; i++) {
    const tg_stage *stage = &schedule->stages[i];
    if (stage->kind != TG_STAGE_MAP && tg_kernel_next(&stage->kernel, TG_OP_LOOP, NULL) &&
        !put_map_before(context, schedule, i))
      return false;
    if (!finish_stage(context, &schedule->stages[i]) ||
        !finish_schedule(context, kind, name, &schedule->stages[i].body))
      return false;
  }
  return true;
}

bool tg_model_finish_flow(tg_model *model, tg_error *error) {
  return tg_model_each_schedule(model, finish_schedule, &(finisher){.model = model, .error = error});
}
