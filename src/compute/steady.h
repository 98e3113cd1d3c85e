// Terms that no step changes are worked out once.
//
//   pass flow { u' = distance(cell, centre) < radius ? u + laplacian(u) : 0 }
//
// The condition here is *steady*: it varies from cell to cell, but reads no counter, and no field that a step
// writes. It costs more than the rest of the rule, and a model's mask repeats it for every neighbour in every
// stage. So a stage of our own writes such terms to hidden fields, and the step's kernels load them.
// Conditions share one field, a bit each. That stage runs again whenever a parameter, the seed or a field
// that it reads has changed.
#pragma once

#include "compute/usage.h"

typedef struct tg_compute tg_compute;

typedef struct tg_steady {
  tg_stage stages[TG_MAX_GRIDS];
  int count;
  float *params; // that the fields were last written for
  uint32_t seed;
  tg_field_set reads;
  bool stale; // one of those has been written since
} tg_steady;

// Adds the fields to compute->split, and rewrites its pieces to use them.
bool tg_steady_find(tg_compute *compute, tg_error *error);
void tg_steady_add_usage(tg_steady *steady, tg_usage *usage);

// Call whenever a field is written.
static inline void tg_steady_note_write(tg_steady *steady, int field) {
  steady->stale |= tg_set_has(&steady->reads, field);
}

// Brings the fields up to date.
bool tg_steady_refresh(tg_compute *compute, const tg_uniforms *uniforms, tg_error *error);
