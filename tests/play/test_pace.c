// Pacing, under clocks that the tests make up.
#include "play/pace.h"
#include "support/test.h"

#include <math.h>

TEST(the_display_rate_does_not_change_the_step_count) {
  const double rates[] = {0.7, 60, 120, 1200, 33333}, displays[] = {10, 30, 60, 144, 240};
  for (int r = 0; r < TG_COUNT(rates); r++) {
    for (int d = 0; d < TG_COUNT(displays); d++) {
      tg_pace pace = {0};
      uint64_t steps = 0;
      for (int frame = 0; frame <= 2 * displays[d]; frame++)
        steps += tg_pace_tick(&pace, 1e6 + frame / displays[d], rates[r]);
      assert_true(fabs((double)steps - 2 * rates[r]) <= 1);
    }
  }
}

TEST(a_jump_of_the_clock_gives_bounded_work_and_no_debt) {
  tg_pace pace = {0};
  tg_pace_tick(&pace, 0, 600);
  assert_int_equal(tg_pace_tick(&pace, 3600, 600), 600 * TG_PACE_LONGEST_FRAME);
  assert_int_equal(tg_pace_tick(&pace, 3600 + 1.0 / 60, 600), 10);
  assert_int_equal(tg_pace_tick(&pace, 5, 600), 0);
  assert_int_equal(tg_pace_tick(&pace, NAN, 600), 0);
  assert_int_equal(tg_pace_tick(&pace, 6, 600), 0);
  assert_int_equal(tg_pace_tick(&pace, 6 + 1.0 / 60, 600), 10);
}

TEST(time_spent_paused_is_not_made_up) {
  tg_pace pace = {0};
  for (int frame = 0; frame <= 60; frame++) assert_int_equal(tg_pace_tick(&pace, frame / 60.0, 0), 0);
  assert_int_equal(tg_pace_tick(&pace, 61 / 60.0, 120), 2);
}

// A machine with a 60 Hz display. Gives the last frame's length.
typedef struct machine {
  tg_pace pace;
  double now, step_cost, draw_cost;
  float scale;
} machine;

static double run(machine *m, double seconds, double rate) {
  double frame = 0;
  for (const double end = m->now + seconds; m->now < end; m->now += frame) {
    const double stepping = (double)tg_pace_tick(&m->pace, m->now, rate) * m->step_cost;
    m->scale = tg_pace_scale(&m->pace, m->scale);
    tg_pace_spent(&m->pace, m->pace.deferred ? 0 : stepping);
    frame = fmax(1.0 / 60, stepping + m->draw_cost * m->scale * m->scale);
  }
  return frame;
}

TEST(steps_that_cost_too_much_slow_the_run_and_not_the_window) {
  for (int deferred = 0; deferred < 2; deferred++) {
    machine m = {.step_cost = 0.004, .pace.deferred = deferred, .scale = 1};
    assert_true(run(&m, 10, 1200) < (deferred ? 0.16 : 0.06));
    assert_true(m.pace.rate > 200);
    if (!deferred) assert_true(m.scale == 1);
    m.step_cost = 1e-6;
    run(&m, 5, 1200);
    assert_true(fabs(m.pace.rate - 1200) < 12);
  }
}

TEST(the_render_scale_falls_until_frames_are_quick_and_then_recovers) {
  machine m = {.draw_cost = 0.3, .scale = 1};
  assert_true(run(&m, 2, 60) <= TG_PACE_TARGET);
  assert_true(m.scale > TG_PACE_LEAST_SCALE);
  const float settled = m.scale;
  for (int second = 0; second < 60; second++) {
    run(&m, 1, 60);
    assert_true(m.scale == settled);
  }
  m.draw_cost = 0.005;
  run(&m, 60, 60);
  assert_true(m.scale == 1);
  m.draw_cost = 100;
  run(&m, 1000, 60);
  assert_true(m.scale == TG_PACE_LEAST_SCALE);
}

TEST(neither_one_hitch_nor_a_rate_cap_lowers_the_render_scale) {
  machine m = {.scale = 1};
  run(&m, 1, 60);
  m.now += 10;
  run(&m, 0.1, 60);
  assert_true(m.scale == 1);
  machine capped = {.pace.target = 0.18, .draw_cost = 0.1, .scale = 1};
  run(&capped, 5, 60);
  assert_true(capped.scale == 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_display_rate_does_not_change_the_step_count),
      cmocka_unit_test(a_jump_of_the_clock_gives_bounded_work_and_no_debt),
      cmocka_unit_test(time_spent_paused_is_not_made_up),
      cmocka_unit_test(steps_that_cost_too_much_slow_the_run_and_not_the_window),
      cmocka_unit_test(the_render_scale_falls_until_frames_are_quick_and_then_recovers),
      cmocka_unit_test(neither_one_hitch_nor_a_rate_cap_lowers_the_render_scale),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
