#include "compute/usage.h"

void tg_usage_mark_reads(const tg_kernel *kernel, bool *read) {
  for (int i = 0; i < kernel->length; i++) {
    const tg_instruction *instruction = &kernel->code[i];
    if (instruction->op == TG_OP_LOAD || instruction->op == TG_OP_GATHER) read[instruction->index] = true;
  }
}

static void add_schedule(tg_usage *usage, const tg_schedule *schedule) {
  bool read_so_far[TG_MAX_FIELDS] = {0};
  for (int i = 0; i < schedule->count; i++) {
    const tg_stage *stage = &schedule->stages[i];
    if (tg_stage_is_block(stage)) {
      if (stage->kind == TG_STAGE_REPEAT && stage->until >= 0) usage->readers[stage->until]++;
      add_schedule(usage, &stage->body);
      continue;
    }
    usage->stages[stage->id] = stage;
    bool read[TG_MAX_FIELDS] = {0};
    tg_usage_mark_reads(&stage->kernel, read);
    for (int field = 0; field < TG_MAX_FIELDS; field++) {
      usage->readers[field] += read[field];
      read_so_far[field] |= read[field];
    }
    for (int j = 0; j < stage->kernel.output_count; j++) {
      const int target = stage->kernel.outputs[j].target;
      if (target >= 0 && read_so_far[target]) usage->twin[target] = true;
    }
  }
}

static void add_view(tg_usage *usage, const tg_view_decl *view) {
  add_schedule(usage, &view->schedule);
  for (int i = 0; i < view->setting_count; i++) {
    const tg_view_setting *setting = &view->settings[i];
    if (setting->formula.output_count) continue;
    for (int j = 0; j < setting->components; j++) usage->readers[setting->fields[j]]++;
  }
}

bool tg_usage_find(tg_usage *usage, const tg_model *model, tg_arena *arena) {
  *usage = (tg_usage){.stages = TG_NEW(arena, const tg_stage *, model->stage_count + 1)};
  if (!usage->stages) return false;
  add_schedule(usage, &model->setup);
  add_schedule(usage, &model->step);
  for (int i = 0; i < model->state_count; i++) {
    usage->readers[i]++;
    add_schedule(usage, &model->initial[i]);
  }
  for (int i = 0; i < model->brush_count; i++) add_schedule(usage, &model->brushes[i].schedule);
  for (int i = 0; i < model->view_count; i++) add_view(usage, &model->views[i]);
  for (int i = 0; i < model->invariant_count; i++) {
    usage->readers[model->invariants[i].field]++;
    add_schedule(usage, &model->invariants[i].schedule);
  }
  return true;
}
