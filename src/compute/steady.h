// Keeps the hidden fields of ir/hoist.h, which hold the terms that no step changes.
#pragma once

#include "compute/usage.h"

typedef struct tg_compute tg_compute;

typedef struct tg_steady {
  const tg_stage *stages;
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
