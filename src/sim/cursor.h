// A place in a schedule. It turns steps, `repeat` and `every` into runs of plain stages for a back end.
#pragma once

#include "ir/backend.h"

typedef struct tg_cursor_frame {
  const tg_schedule *schedule;
  int next;       // the stage to run
  uint64_t round; // of the block that owns this schedule
  uint64_t rounds;
} tg_cursor_frame;

typedef struct tg_cursor {
  uint64_t step;
  bool counts_steps; // the outermost schedule is the step, and goes round; any other runs once
  tg_cursor_frame frames[TG_MAX_REPEAT_NESTING + 1];
  int depth;
} tg_cursor;
