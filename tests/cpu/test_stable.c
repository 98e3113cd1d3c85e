// A `repeat until stable` that skips cells ends with the bits of one that visits them all.
#include "cpu/private.h"
#include "sim/private.h"
#include "support/sims.h"

typedef enum way { WHOLE_TURNS, LISTS, IN_ORDER } way;

// A channel winds down a 48 x 48 grid, along the even rows.
#define CHANNEL                                                                                              \
  "grid 48 x 48, edges clamp\n"                                                                              \
  "field open = mod(y, 2) == 0 || x == (mod(y, 4) == 1 ? width - 1 : 0)\n"                                   \
  "field dx = !open || mod(y, 2) == 1 ? 0 : mod(y, 4) == 0 ? (x > 0 ? -1 : 0) : (x < width - 1 ? 1 : 0)\n"   \
  "field weight = random()\n"
#define UPSTREAM(f) "(dx < 0 ? " f "[-1, 0] : dx > 0 ? " f "[1, 0] : open && y > 0 ? " f "[0, -1] : 0)"
#define LEAST "min(min(u[1, 0], u[-1, 0]), min(u[0, 1], u[0, -1]))"

static tg_sim *begin(const tg_model *model, bool skips, tg_executor_ops *ops) {
  tg_sim *sim = test_sim((tg_sim_desc){.model = model, .backend = TG_BACKEND_CPU, .threads = 1});
  *ops = *sim->runner->executor->ops;
  if (!skips) ops->skip_rounds = NULL;
  sim->runner->executor->ops = ops;
  return sim;
}

// Takes one step both ways. Gives whether it succeeded.
static bool expect_same(way wanted, const char *source) {
  tg_model *model = test_model("%s", source);
  tg_executor_ops ops[2];
  tg_sim *plain = begin(model, false, &ops[0]), *sim = begin(model, true, &ops[1]);
  tg_error errors[2] = {{0}};
  const bool ok = tg_sim_step(plain, 1, &errors[0]);
  assert_int_equal(tg_sim_step(sim, 1, &errors[1]), ok);
  assert_string_equal(errors[0].message, errors[1].message);
  assert_int_equal(test_hash(sim), test_hash(plain));
  const tg_cpu_stable *taken = &((tg_cpu *)sim->runner->executor)->stable;
  assert_int_equal(taken->ordered ? IN_ORDER : taken->sparse_rounds ? LISTS : WHOLE_TURNS, wanted);
  tg_sim_destroy(plain);
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  return ok;
}

#define FLOW                                                                                                 \
  "field u = 0\nrepeat %s until stable { repeat 8 { pass p { u' = weight + " UPSTREAM(                       \
      "u") " + 0 * u[0, 1] } } }"

static bool expect_flow(way wanted, const char *rounds) {
  char source[1000];
  tg_format(source, sizeof source, CHANNEL FLOW, rounds);
  return expect_same(wanted, source);
}

TEST(sums_go_from_the_source_down) { assert_true(expect_flow(IN_ORDER, "")); }

TEST(a_loop_still_runs_out_of_rounds) {
  assert_false(expect_flow(WHOLE_TURNS, "100"));
  assert_false(expect_same(
      LISTS, CHANNEL "field u = x + y == 0\nrepeat 500 until stable { pass p { u' = " UPSTREAM("u") " } }"));
}

TEST(paths_go_lowest_first_or_highest) {
  assert_true(expect_same(IN_ORDER, CHANNEL
                          "field u = open ? 5000 + 3 * (y * 48 + (mod(y, 4) == 0 ? x : 47 - x)) : 1e30\n"
                          "repeat until stable { pass p { u' = open ? min(u, " LEAST " + weight) : u } }"));
  assert_true(expect_same(IN_ORDER, CHANNEL
                          "field u = open ? y * 48 + (mod(y, 4) == 0 ? x : 47 - x) : 0\n"
                          "repeat until stable { pass p { u' = open ? max(max(u, max(u[1, 0], u[-1, 0])),"
                          " max(u[0, 1], u[0, -1])) : u } }"));
}

// Each of these would end elsewhere, or might, if its cells were taken in another order.
TEST(other_maps_keep_their_order) {
  expect_same(WHOLE_TURNS, CHANNEL "field u = 0\nrepeat until stable { pass p { u' = max(u, " UPSTREAM(
                               "u") " * (weight - 0.001) + 1 - 0.5 * u[0, -1]) } }");
  expect_same(WHOLE_TURNS, CHANNEL "field u = 0\nrepeat until stable { pass p { u' = 0.24 * (u[1, 0] + u[-1, "
                                   "0] + u[0, 1] + u[0, -1]) + weight } }");
  expect_same(WHOLE_TURNS,
              CHANNEL "field u = 0\nrepeat 90 until stable { pass p { u' = x + y == 0 ? random() : u } }");
}

TEST(only_maps_that_keep_order_are_monotone) {
  static const struct {
    const char *value;
    tg_monotony wanted;
  } cases[] = {{"min(u, u[1, 0] + w)", TG_MONOTONE_PATHS},
               {"w > 0 ? u[1, 0] / 3 : floor(u) - w", TG_MONOTONE_PATHS},
               {"abs(w) * u[1, 0] + u[0, 1]", TG_MONOTONE_SUMS},
               {"w * u[1, 0]", TG_NOT_MONOTONE},
               {"u[1, 0] - u[0, 1]", TG_NOT_MONOTONE},
               {"u[1, 0] * u[0, 1]", TG_NOT_MONOTONE},
               {"1 / u", TG_NOT_MONOTONE},
               {"abs(u)", TG_NOT_MONOTONE},
               {"u > 0 ? u[1, 0] : u", TG_NOT_MONOTONE},
               {"min(u, u * 1e38 + u[1, 0] * 1e38)", TG_NOT_MONOTONE}}; // it may be infinity less infinity
  for (int i = 0; i < TG_COUNT(cases); i++) {
    tg_model *model = test_model("grid 9 x 9\nfield u = 0\nfield w = 0\npass p { u' = %s }", cases[i].value);
    tg_monotony found;
    assert_true(tg_kernel_monotony(&model->step.stages->kernel, &(tg_uniforms){0},
                                   (tg_range[]){{-9, 9}, {-1, 1}}, &found));
    if (found != cases[i].wanted) fail_msg("%s is taken for kind %d", cases[i].value, found);
    tg_model_destroy(model);
  }
}

TEST(a_pulse_is_followed_across_every_kind_of_edge) {
  static const char *const edges[] = {"wrap", "clamp", "mirror", "fixed"};
  for (int i = 0; i < TG_COUNT(edges); i++) {
    char source[600];
    tg_format(
        source, sizeof source,
        "grid 91 x 67, edges %s\nfield u = x == 80 && y == 60 ? 200 : 0\nfield v = x == 1 && y == 1 ? 300 : "
        "0\nfield seen = 0\n"
        "repeat until stable { pass move { u' = max(0, u[2, 1] - 1); v' = max(0, v[-1, 0] * (y == 1) - 1) }\n"
        "pass note { seen' = seen + u + v[0, -2] } }",
        edges[i]);
    assert_true(expect_same(LISTS, source));
  }
  assert_true(expect_same(
      LISTS, "grid 17 x 13 x 19, edges wrap\nfield u = x + y + z == 0 ? 150 : 0\nfield seen = 0\n"
             "repeat until stable { pass p { u' = max(0, u[1, -1, 2] - 1); seen' = seen + u * z } }"));
}

TEST(a_state_that_comes_back_each_round_is_stable) {
  assert_true(expect_same(
      LISTS, CHANNEL
      "field u = x + y == 0\nfield blink = 0\nrepeat until stable { repeat 2 { pass p { u' = " UPSTREAM(
          "u") "; blink' = x + y == 9 ? 1 - blink : 0 } } }"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sums_go_from_the_source_down),
      cmocka_unit_test(a_loop_still_runs_out_of_rounds),
      cmocka_unit_test(paths_go_lowest_first_or_highest),
      cmocka_unit_test(other_maps_keep_their_order),
      cmocka_unit_test(only_maps_that_keep_order_are_monotone),
      cmocka_unit_test(a_pulse_is_followed_across_every_kind_of_edge),
      cmocka_unit_test(a_state_that_comes_back_each_round_is_stable),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
