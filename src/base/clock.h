#pragma once

#include <time.h>

// Seconds on a clock that never goes back. It serves timing and pacing; no state may depend on it.
static inline double tg_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
