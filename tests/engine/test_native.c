// Native code gives the interpreter's bits.
//
//   engine.native [COUNT [FIRST_SEED]]    test these random models; random_model.h says which seeds give what
#include "cpu/ops.h"
#include "engine/random_model.h"
#include "sim/private.h"
#include "support/sims.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t count, first_seed = 1;

// It starts from the other's state, since compiling the initial values would be most of the test's time.
static tg_sim *native_copy(tg_sim *sim, tg_sim_desc desc, int ops) {
  tg_error error;
  desc.cpu_code = TG_CPU_CODE_NATIVE;
  tg_sim *native = tg_sim_create_with(&desc, (tg_sim_options){.deferred = true, .watch = true}, &error);
  assert_ok(native, error);
  if (tg_cpu_ops_available(ops)) test_swap_cpu_ops(native, ops);
  tg_executor *executor = native->runner->executor;
  for (int field = 0; field < desc.model->state_count; field++) { // a NaN may be among them
    float *values = test_read(sim, desc.model->fields[field].name);
    assert_true(
        executor->ops->write(executor, field, 0, tg_size_rows(tg_sim_field_size(sim, field)), values, NULL));
    free(values);
  }
  return native;
}

// Frees the model. Gives the most steps that one native dispatch did.
static uint64_t expect_same(tg_model *model, tg_sim_desc desc, uint64_t steps, int ops) {
  desc.model = model;
  desc.backend = TG_BACKEND_CPU;
  desc.cpu_code = TG_CPU_CODE_INTERPRETER;
  tg_sim *interpreted = test_sim(desc), *native = native_copy(interpreted, desc, ops);
  test_step(interpreted, steps);
  test_step(native, steps);
  if (test_hash(native) != test_hash(interpreted)) fail_msg("seed %u: the hashes differ", desc.seed);
  assert_true(tg_sim_native_share(interpreted) == 0 && tg_sim_cpu_usage(native)->interpreted == 0);
  const uint64_t fused = native->steps_per_dispatch;
  tg_sim_destroy(interpreted);
  tg_sim_destroy(native);
  tg_model_destroy(model);
  return fused;
}

// Every other model is made wide enough to have an interior.
static void try_seeds(uint64_t first, uint64_t seeds) {
  for (uint64_t seed = first; seed < first + seeds; seed++) {
    const random_model generated = random_model_make(seed);
    assert_non_null(generated.source);
    tg_sim_desc desc = {.seed = (uint32_t)seed, .threads = 1 + (int)(seed % 3)};
    if (seed % 2 && seed < FIRST_SOLVER_SEED)
      desc.width = 50 + (int)(seed % 61), desc.height = 3 + (int)(seed % 23);
    expect_same(test_model("%s", generated.source), desc, (uint64_t)generated.steps, (int)(seed / 2 % 4));
    free(generated.source);
  }
}

TEST(random_models_give_the_same_bits) { try_seeds(first_seed, count ? count : test_long() ? 200 : 4); }

TEST(so_do_volumes_solves_and_equations) {
  try_seeds(FIRST_VOLUME_SEED, test_long() ? 30 : 1);
  try_seeds(FIRST_SOLVER_SEED, test_long() ? 10 : 0);
  try_seeds(FIRST_EQUATION_SEED, test_long() ? 20 : 0);
}

#define STENCILS                                                                                             \
  "field a = random()\nfield b = random()\nfield c = random()\n"                                             \
  "edges b: mirror\nedges c: clamp\n"

TEST(wide_grids_are_cut_into_tiles) {
  expect_same(
      test_model("grid 4133 x 150, edges wrap\n" STENCILS
                 "pass p { a' = 0.3 * (a[-2, 1] + a[3, -1] + b[2, 0]); b' = 0.3 * (b[-3, -1] + c[2, 1] + a)\n"
                 "c' = 0.5 * (c[-1, 1] + b[1, 1]) }"),
      (tg_sim_desc){.threads = 2}, 33, 0);
  expect_same(
      test_model(
          "grid 90 x 70 x 40, edges wrap\n" STENCILS
          "pass p { a' = 0.3 * (a[-2, 1, 1] + a[3, -1, 0] + b[2, 0, -1]); b' = 0.5 * (b[1, -1, 0] + c)\n"
          "c' = 0.5 * (c[-1, 1, 1] + a[1, 1, -1]) }"),
      (tg_sim_desc){.threads = 1}, 17, 0);
}

TEST(a_batch_that_runs_again_sees_later_counters) {
  static const char pass[] = "pass p { a' = 0.4 * (a[1, 1] + a[-1, 0]) + random() }";
  for (int threads = 1; threads <= 3; threads += 2) {
    const tg_sim_desc desc = {.threads = threads};
    assert_true(expect_same(test_model("grid 67 x 60\nfield a = 0\n%s", pass), desc, 203, 0) > 32);
    expect_same(test_model("grid 67 x 60\nfield a = 0\nrepeat 101 { %s }", pass), desc, 2, 0);
  }
}

TEST(hoisted_terms_follow_the_parameters_and_the_seed) {
  tg_model *model =
      test_model("grid 40 x 30\nparam r = 9\nfield u = 0\n"
                 "pass p { u' = distance(cell, vec2(20 * noise(cell), 9)) < r ? u + 1 : u[1, 0] }");
  uint64_t hashes[2][3];
  for (int side = 0; side < 2; side++) {
    tg_sim *sim = test_sim((tg_sim_desc){.model = model,
                                         .backend = TG_BACKEND_CPU,
                                         .cpu_code = side ? TG_CPU_CODE_NATIVE : TG_CPU_CODE_INTERPRETER});
    for (int change = 0; change < 3; change++) {
      assert_true(change != 1 || tg_sim_set(sim, "r", 15, NULL));
      assert_true(change != 2 || tg_sim_reset(sim, 7, NULL));
      test_step(sim, 3);
      hashes[side][change] = test_hash(sim);
    }
    tg_sim_destroy(sim);
  }
  assert_memory_equal(hashes[0], hashes[1], sizeof hashes[0]);
  tg_model_destroy(model);
}

int main(int argc, char **argv) {
  if (argc > 1) count = strtoull(argv[1], NULL, 10);
  if (argc > 2) first_seed = strtoull(argv[2], NULL, 10);
  const struct CMUnitTest random[] = {cmocka_unit_test(random_models_give_the_same_bits)};
  const struct CMUnitTest others[] = {
      cmocka_unit_test(so_do_volumes_solves_and_equations),
      cmocka_unit_test(wide_grids_are_cut_into_tiles),
      cmocka_unit_test(a_batch_that_runs_again_sees_later_counters),
      cmocka_unit_test(hoisted_terms_follow_the_parameters_and_the_seed),
  };
  return cmocka_run_group_tests(random, NULL, NULL) ||
         (argc == 1 && cmocka_run_group_tests(others, NULL, NULL));
}
