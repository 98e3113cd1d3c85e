// random, normal, noise and phase.
#include "sim/sim.h"
#include "support/sims.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 512, CELLS = SIDE * SIDE };

// The expression in each cell, during the step that follows `step` others.
static float *evaluate(const char *expression, uint32_t seed, uint64_t step) {
  tg_model *model = test_model("grid %d x %d; field r = 0; pass p { r' = %s }", SIDE, SIDE, expression);
  tg_sim *sim =
      test_sim((tg_sim_desc){.model = model, .backend = TG_BACKEND_CPU, .seed = seed, .threads = 1});
  tg_sim_set_steps(sim, step);
  test_step(sim, 1);
  float *values = test_read(sim, "r");
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  return values;
}

static float first_value(const char *expression, uint64_t step) {
  float *values = evaluate(expression, 0, step);
  const float value = values[0];
  free(values);
  return value;
}

static uint32_t scramble(uint32_t h) {
  h = (h ^ h >> 16) * 0x7feb352du;
  h = (h ^ h >> 15) * 0x846ca68bu;
  return h ^ h >> 16;
}

// As docs/arithmetic.md gives it.
static float documented(uint32_t seed, uint32_t grid, uint32_t site, uint64_t step, uint32_t iteration,
                        uint32_t cell) {
  const uint32_t stream = scramble(seed ^ scramble(32 * site + grid + 2));
  const uint32_t first = scramble(stream + (uint32_t)step);
  const uint32_t second = scramble(scramble(first ^ (stream + (uint32_t)(step >> 32))) + iteration);
  return (float)(scramble(scramble(cell + first) ^ second) >> 8) / 16777216;
}

TEST(random_is_the_documented_hash) {
  tg_model *model = test_model("grid 3 x 3; grid other 7 x 5; field a = random(); field b on other = 0\n"
                               "repeat 3 { pass p { b' = random() } }");
  const uint64_t step = 0x500000007;
  float a[9], b[35];
  for (uint32_t i = 0; i < 9; i++) a[i] = documented(99, 0, 0, 0, 0, i);
  for (uint32_t i = 0; i < 35; i++) b[i] = documented(99, 1, 1, step, 2, i);
  for (tg_backend backend = TG_BACKEND_CPU; backend <= TG_BACKEND_COMPUTE; backend++) {
    tg_sim *sim = test_sim((tg_sim_desc){.model = model, .backend = backend, .seed = 99});
    tg_sim_set_steps(sim, step);
    test_step(sim, 1);
    test_expect_field(sim, "a", a);
    test_expect_field(sim, "b", b);
    tg_sim_destroy(sim);
  }
  tg_model_destroy(model);
}

// Pairs fill a 16 x 16 table evenly: chi-squared, with 255 degrees of freedom, is within four deviations.
static void assert_independent(const float *a, const float *b, int count) {
  int table[256] = {0};
  for (int i = 0; i < count; i++) table[(int)(a[i] * 16) * 16 + (int)(b[i] * 16)]++;
  double chi_squared = 0;
  for (int i = 0; i < 256; i++) chi_squared += pow(table[i] - count / 256.0, 2) / (count / 256.0);
  assert_in_range((int)chi_squared, 165, 345);
}

TEST(random_is_uniform_and_independent_of_its_neighbours_in_every_input) {
  float *base = evaluate("random()", 0, 0);
  float *others[] = {evaluate("random()", 1, 0), evaluate("random()", 0, 1),
                     evaluate("random()", 0, 1ull << 32), evaluate("0 * random() + random()", 0, 0)};
  assert_independent(base, base + 1, CELLS - 1);
  assert_independent(base, base + SIDE, CELLS - SIDE);
  for (int i = 0; i < TG_COUNT(others); i++) {
    assert_independent(base, others[i], CELLS);
    free(others[i]);
  }
  free(base);
}

static double moment(const float *values, int order) {
  double sum = 0;
  for (int i = 0; i < CELLS; i++) sum += pow(values[i], order);
  return sum / CELLS;
}

TEST(normal_has_the_moments_of_a_gaussian) {
  float *values = evaluate("normal()", 0, 0);
  assert_float_equal(moment(values, 1), 0, 0.008);
  assert_float_equal(moment(values, 2), 1, 0.012);
  assert_float_equal(moment(values, 3), 0, 0.03);
  assert_float_equal(moment(values, 4), 3, 0.08);
  free(values);
}

static float largest(const float *values) {
  float size = 0;
  for (int i = 0; i < CELLS; i++) size = fabsf(values[i]) <= size ? size : fabsf(values[i]);
  return size;
}

TEST(noise_fills_its_range_and_follows_the_seed) {
  static const char *const calls[] = {"noise(cell * 1.37 - 200)", "noise(vec3(cell * 1.37 - 200, x * 0.11))"};
  for (int i = 0; i < TG_COUNT(calls); i++) {
    float *values = evaluate(calls[i], 0, 0), *reseeded = evaluate(calls[i], 1, 0);
    assert_true(largest(values) > 0.97f && largest(values) <= 1);
    assert_float_equal(moment(values, 1), 0, 0.005);
    for (int k = 0; k < CELLS; k++) reseeded[k] *= values[k];
    assert_float_equal(moment(reseeded, 1), 0, 0.005);
    free(values);
    free(reseeded);
  }
}

// A jump between simplices would show as a second difference far above what the curvature allows.
TEST(noise_is_smooth_even_on_lattice_planes_and_across_the_period) {
  static const char *const calls[] = {"noise(cell / 128 - 2)", "noise(vec3(cell / 128 - 2, 0))",
                                      "noise(vec3(x, x, y) / 128 + vec3(0, 0, 254))",
                                      "noise(vec3(x * 0.6, y, x * 0.8) / 128 + vec3(0, -3000, -1))"};
  for (int i = 0; i < TG_COUNT(calls); i++) {
    float *v = evaluate(calls[i], 0, 0);
    assert_true(largest(v) > 0.5f);
    for (int y = 1; y < SIDE - 1; y++)
      for (int k = y * SIDE + 1; k < (y + 1) * SIDE - 1; k++)
        if (!(fabsf(v[k - 1] + v[k + 1] + v[k - SIDE] + v[k + SIDE] - 4 * v[k]) < 0.01f))
          fail_msg("%s jumps at (%d, %d)", calls[i], k % SIDE, y);
    free(v);
  }
}

TEST(noise_repeats_every_256_along_z_and_no_sooner) {
  float *here = evaluate("noise(vec3(cell * 0.3, x / 4 - 9))", 0, 0);
  float *later = evaluate("noise(vec3(cell * 0.3, x / 4 - 9 + 256))", 0, 0);
  float *halfway = evaluate("noise(vec3(cell * 0.3, x / 4 - 9 + 128))", 0, 0);
  for (int i = 0; i < CELLS; i++) assert_true(here[i] == later[i]);
  for (int i = 0; i < CELLS; i++) halfway[i] *= here[i];
  assert_float_equal(moment(halfway, 1), 0, 0.01);
  free(here);
  free(later);
  free(halfway);
}

TEST(phase_comes_from_the_whole_counter) {
  static const uint64_t steps[] = {0, 100000001, 0xffffffff, 0x100000000, 0xfedcba9876543210};
  for (int i = 0; i < TG_COUNT(steps); i++) {
    float *values = evaluate("phase(x * 32768 + y * 64 + 63.5)", 0, steps[i]);
    for (uint64_t y = 0; y < SIDE; y++) {
      for (uint64_t x = 0; x < SIDE / 2; x++) {
        const uint64_t period = x * 32768 + y * 64 + 63;
        assert_true(values[y * SIDE + x] == (float)(steps[i] % period) / (float)period);
      }
    }
    free(values);
    assert_true(first_value("phase(1e30)", steps[i]) == (float)(steps[i] % 0x1000000) / 0x1p24f);
    assert_true(first_value("phase(-3)", steps[i]) == 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_is_uniform_and_independent_of_its_neighbours_in_every_input),
      cmocka_unit_test(normal_has_the_moments_of_a_gaussian),
      cmocka_unit_test(noise_fills_its_range_and_follows_the_seed),
      cmocka_unit_test(noise_is_smooth_even_on_lattice_planes_and_across_the_period),
      cmocka_unit_test(noise_repeats_every_256_along_z_and_no_sooner),
      cmocka_unit_test(phase_comes_from_the_whole_counter),
      cmocka_unit_test(random_is_the_documented_hash),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
