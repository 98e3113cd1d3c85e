// What a model asks of a device, and the most that the device can do: the two sides of a roofline.
#pragma once

#include "sim/sim.h"

typedef struct app_workload {
  // Of the low IR, where a division counts as one. Terms that read no field and no counter are left out.
  double operations;
  double bytes; // that each dispatch must load and store once, as if it needed no halo
} app_workload;

// Takes `steps` steps, and gives the work for one cell of the main grid in one step.
bool app_workload_measure(tg_sim *sim, uint64_t steps, app_workload *work, tg_error *error);

// Times two models of our own on the same back end, and gives the work that each does in a second: one is all
// arithmetic, and the other all memory.
bool app_ceilings_measure(const tg_sim *like, tg_cpu_code code, app_workload *ceilings, tg_error *error);
