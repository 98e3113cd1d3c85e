#include "play/pace.h"

#include <math.h>

#define MOST_STEPS 1e6 // in one frame, whatever the rate

static double target_of(const tg_pace *pace) { return fmax(pace->target, TG_PACE_TARGET); }

// An average over about the last `memory` seconds.
static double blend(double average, double sample, double elapsed, double memory) {
  return average + (sample - average) * (1 - exp(-elapsed / memory));
}

// A GPU takes steps at once and does them later, so there only a slow frame shows that they were too many.
// Drawing may be what is slow, though, so this never goes below the steps of one frame at 60 Hz.
static void adjust_effort(tg_pace *pace, double frame, double rate) {
  const double target = target_of(pace), too_slow = (pace->deferred ? 3 : 24) * target;
  if (frame > too_slow)
    pace->effort = fmin(pace->effort, fmax(0.8 * (double)pace->steps * too_slow / frame, rate / 60));
  else
    pace->effort = fmin((frame < 0.5 * target ? 1.5 : 1.1) * pace->effort + 1, MOST_STEPS);
}

uint64_t tg_pace_tick(tg_pace *pace, double now, double rate) {
  const double frame = pace->started && now > pace->last ? now - pace->last : 0;
  pace->elapsed = fmin(frame, TG_PACE_LONGEST_FRAME);
  pace->drawing = fmax(fmin(frame - pace->spent, TG_PACE_LONGEST_FRAME), 0);
  pace->started = true;
  pace->last = now;
  if (pace->effort == 0) pace->effort = MOST_STEPS;
  if (pace->elapsed > 0) {
    pace->frame = pace->frame > 0 ? blend(pace->frame, fmin(frame, 2), pace->elapsed, 0.5) : frame;
    pace->rate = blend(pace->rate, (double)pace->steps / frame, pace->elapsed, 0.5);
    if (pace->steps) adjust_effort(pace, frame, rate);
  }

  if (rate > 0) pace->owed += pace->elapsed * fmin(rate, 60 * MOST_STEPS);
  const double due = floor(pace->owed + 1e-6);
  pace->owed -= due; // steps beyond the effort are dropped, so the run slows down and never falls behind
  pace->steps = (uint64_t)fmin(due, fmax(pace->effort, 1));
  pace->spent = 0;
  return pace->steps;
}

void tg_pace_spent(tg_pace *pace, double seconds) {
  pace->spent = seconds;
  const double budget = fmax(target_of(pace), pace->drawing); // where drawing is slow anyway, half the time
  if (seconds > budget) pace->effort = fmax(1, (double)pace->steps * budget / seconds);
}

float tg_pace_scale(tg_pace *pace, float scale) {
  const double target = target_of(pace);
  if (pace->elapsed == 0) return scale;
  if (pace->patience == 0) pace->patience = 1;
  pace->slow_for = pace->drawing > target ? pace->slow_for + pace->elapsed : 0;
  pace->fast_for = pace->drawing < 0.6 * target ? pace->fast_for + pace->elapsed : pace->fast_for / 2;

  // Longer than any one frame, so that a single hitch changes nothing.
  if (pace->slow_for > 1.5 * TG_PACE_LONGEST_FRAME && scale > TG_PACE_LEAST_SCALE) {
    const float factor = (float)fmax(0.5, 0.9 * sqrt(target / pace->drawing)); // the cost goes with the area
    pace->slow_for = 0;
    pace->patience = fmin(2 * pace->patience, 16);
    return fmaxf(floorf(16 * scale * factor) / 16, TG_PACE_LEAST_SCALE);
  }
  if (pace->fast_for > pace->patience && scale < 1) {
    pace->fast_for = 0;
    pace->patience = fmax(0.8 * pace->patience, 1);
    return fminf(ceilf(16 * scale * 1.15f) / 16, 1);
  }
  return scale;
}
