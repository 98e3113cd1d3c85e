#include "ir/model.h"

bool tg_schedule_assigns(const tg_schedule *schedule, int field) {
  for (int i = 0; i < schedule->count; i++) {
    const tg_stage *stage = &schedule->stages[i];
    if (tg_stage_is_block(stage) && tg_schedule_assigns(&stage->body, field)) return true;
    for (int k = 0; !tg_stage_is_block(stage) && k < stage->kernel.output_count; k++)
      if (stage->kernel.outputs[k].target == field) return true;
  }
  return false;
}
