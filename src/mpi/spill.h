// Memory that scratch files back. The system can take its pages away whenever it needs them, so rank 0 can
// keep a whole field there, as it must for one that a resumed run had loaded.
#pragma once

#include "base/base.h"

// Start from {0}.
typedef struct tg_spills {
  struct tg_spilled *first;
} tg_spills;

// NULL on failure.
void *tg_spill(tg_spills *spills, size_t bytes, tg_error *error);
void tg_spills_free(tg_spills *spills);
