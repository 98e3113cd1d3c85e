// Time skewing: the schedule that lets a shader move along one axis and run several rounds as it goes.
//
// A prism loads one *slice*, a layer, at a time. Each stage of each
// round is a *level* of a pipeline. A level works on the latest slice whose taps are ready, so it *lags*
// behind the slice being loaded. For two rounds of a five-point stencil, when slice 10 is loaded:
//
//               works on      from a window of
//   level 0     slice 9       loaded slices 8, 9, 10
//   level 1     slice 8       level 0's slices 7, 8, 9     and slice 8 is then stored
#pragma once

#include "compute/chain.h"

enum { TG_MAX_WINDOWS = 256, TG_MAX_LEVELS = 64 };

// The latest slices of one field, as loaded or as one level left it.
typedef struct tg_window {
  int field;
  int level; // that computes it, or -1 if it is loaded
  int lag;   // its newest slice is this far behind the one being loaded
  int depth; // older slices kept
} tg_window;

typedef struct tg_pipeline {
  int axis;
  tg_window windows[TG_MAX_WINDOWS];
  int window_count;
  int lags[TG_MAX_LEVELS];
  int level_count, lag;
} tg_pipeline;

// Threads share cells through memory once for each slice, before any level runs. So a tap with an offset
// along an axis that is `shared` cannot see a level's newest slice. False if the pipeline is too long.
bool tg_pipeline_plan(tg_pipeline *p, const tg_chain *chain, int rounds, int axis,
                      const bool shared[TG_AXES]);

// The window in which `level` finds a field.
int tg_pipeline_window(const tg_pipeline *p, int field, int level);

// How much older than that window's newest slice the one is that `load` reads.
int tg_pipeline_age(const tg_pipeline *p, int level, const tg_instruction *load);
