// A progress bar on standard error, shown only on a terminal and only once a job proves long.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct app_progress {
  const char *label, *unit;
  uint64_t total;
  double started, drawn; // `drawn` is 0 until it shows
  bool terminal;
} app_progress;

app_progress app_progress_start(const char *label, const char *unit, uint64_t total);
void app_progress_show(app_progress *progress, uint64_t done);

// A tg_progress, for a `repeat until stable`, whose end cannot be foreseen. `context` is an app_progress.
void app_progress_show_loop(void *context, const char *pass, uint64_t rounds, uint64_t changes);

// Erases the bar.
void app_progress_end(app_progress *progress);
