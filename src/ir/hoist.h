// Hoists terms that no step changes out of the step.
//
//   pass flow { u' = distance(cell, centre) < radius ? u + laplacian(u) : 0 }
//
// The condition here is *steady*: it varies from cell to cell, but reads no counter, and no field that a step
// writes. It costs more than the rest of the rule, and a model's mask repeats it for every neighbour in every
// stage. So a new stage writes such terms to hidden fields, and the step's kernels load them. Conditions
// share one field, a bit each. The new stages must run before the step, and again whenever a parameter, the
// seed or a field that they load has changed.
#pragma once

#include "ir/model.h"

enum { TG_MAX_HOISTED_FIELDS = 4 * TG_MAX_GRIDS };

typedef struct tg_hoisting {
  tg_model model;          // a copy with the new fields, and ids for the new stages, but the same schedules
  const tg_stage **stages; // by id: what to run in place of a stage, or NULL to run it as it is
  tg_schedule fill;        // the new stages: at most one map for each grid
} tg_hoisting;

typedef struct tg_hoist_desc {
  const tg_size *sizes;
  int costs[TG_OP_COUNT];    // of each operation, where a sum is 1
  bool loads;                // a term may load fields
  const tg_schedule *pieces; // NULL, or as in ir/split.h: a stage that is split is left alone
} tg_hoist_desc;

// The result lives in `arena`.
bool tg_model_hoist(tg_hoisting *hoisted, const tg_model *model, const tg_hoist_desc *desc, tg_arena *arena,
                    tg_error *error);
