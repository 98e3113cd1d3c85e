// Turns a clock into whole fixed steps, and slow frames into a lower render scale. It is only arithmetic:
// the caller brings the time. Start from {0}.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct tg_pace {
  bool started;   // clear it after idling on purpose, so that the gap counts as no time
  double last;    // the clock at the last tick
  double elapsed; // seconds from the tick before, at most TG_PACE_LONGEST_FRAME
  double owed;    // the part of a step that is due but not run
  double rate;    // steps a second lately achieved
  double frame;   // seconds that a frame has lately taken
  double target;  // a frame slower than this is too slow; 0 means TG_PACE_TARGET. Raise it under a rate cap
  double effort;  // the most steps that one frame may run; it falls while stepping makes frames slow

  bool deferred;  // the device does steps after they are asked for, so `spent` leaves out their cost
  uint64_t steps; // given by the last tick
  double spent;   // seconds that they took
  double drawing; // seconds that the last frame took, apart from stepping
  double slow_for, fast_for; // seconds that frames have been too slow, or quick, at this render scale
  double patience;           // quick seconds to wait before trying a higher scale
} tg_pace;

#define TG_PACE_LONGEST_FRAME 0.25 // time beyond this is dropped, not caught up
#define TG_PACE_TARGET (1.0 / 24)
#define TG_PACE_LEAST_SCALE 0.25f

// The steps due at `now`, at `rate` steps a second. A rate of 0 is a pause.
uint64_t tg_pace_tick(tg_pace *pace, double now, double rate);

// Reports that the last tick's steps took `seconds`, so that later ticks ask for no more than fits a frame.
void tg_pace_spent(tg_pace *pace, double seconds);

// The render scale for the next frame, given the present one. Call it once after each tick.
float tg_pace_scale(tg_pace *pace, float scale);
