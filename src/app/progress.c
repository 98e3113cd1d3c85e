#include "app/progress.h"

#include "base/base.h"
#include "os/os.h"

#include <stdio.h>

enum { BAR_WIDTH = 24 };

app_progress app_progress_start(const char *label, const char *unit, uint64_t total) {
  return (app_progress){label, unit, total, tg_seconds(), 0, tg_os_is_terminal(stderr)};
}

void app_progress_show(app_progress *progress, uint64_t done) {
  const double now = tg_seconds(), elapsed = now - progress->started;
  if (!progress->terminal || done == 0 || elapsed < 0.5 || now - progress->drawn < 0.1) return;
  progress->drawn = now;
  const double share = (double)done / (double)progress->total, left = elapsed * (1 - share) / share;
  char bar[BAR_WIDTH + 1] = {0};
  for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < share * BAR_WIDTH ? '#' : '-';
  fprintf(stderr, "\r%s [%s] %3.0f%%  %llu of %llu %s, %.0f %s left\033[K", progress->label, bar, 100 * share,
          (unsigned long long)done, (unsigned long long)progress->total, progress->unit,
          left < 120    ? left
          : left < 7200 ? left / 60
                        : left / 3600,
          left < 120    ? "s"
          : left < 7200 ? "min"
                        : "h");
}

void app_progress_show_loop(void *context, const char *pass, uint64_t rounds, uint64_t changes) {
  app_progress *progress = context;
  const double now = tg_seconds();
  if (!pass || !progress->label) progress->started = now;
  progress->label = pass;
  if (!pass) app_progress_end(progress);
  if (!progress->terminal || now - progress->started < 0.5 || now - progress->drawn < 0.1) return;
  progress->drawn = now;
  fprintf(stderr, "\r'%s' is still changing after %.0f s, in round %llu", pass, now - progress->started,
          (unsigned long long)rounds + 1);
  if (changes) fprintf(stderr, "; %llu single cells have changed", (unsigned long long)changes);
  fputs("\033[K", stderr);
}

void app_progress_end(app_progress *progress) {
  if (progress->drawn != 0) fputs("\r\033[K", stderr);
  progress->drawn = 0;
}
