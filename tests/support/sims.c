#include "support/sims.h"

#include "base/text.h"
#include "cpu/private.h"
#include "sim/private.h"

#include <stdlib.h>

tg_model *test_model(const char *format, ...) {
  static char source[1 << 16];
  va_list arguments;
  va_start(arguments, format);
  const int size = tg_vformat(source, sizeof source, format, arguments);
  va_end(arguments);
  assert_in_range(size, 0, sizeof source - 1);
  tg_error error;
  tg_model *model = tg_model_compile(source, (size_t)size, "test.tg", &error);
  assert_ok(model, error);
  return model;
}

tg_device *test_shared_device(void) {
  static tg_device *device;
  tg_error error;
  if (!device) assert_ok(device = tg_device_create(NULL, &error), error);
  return device;
}

tg_sim *test_sim(tg_sim_desc desc) {
  if (desc.backend != TG_BACKEND_CPU && !desc.device) desc.device = test_shared_device();
  tg_error error;
  tg_sim *sim = tg_sim_create(&desc, &error);
  assert_ok(sim, error);
  return sim;
}

void test_swap_cpu_ops(tg_sim *sim, int index) {
  assert_int_equal(sim->backend, TG_BACKEND_CPU);
  tg_error error;
  tg_executor *executor =
      tg_cpu_create_with(&((tg_cpu *)sim->runner->executor)->desc, tg_cpu_ops_available(index), &error);
  assert_ok(executor, error);
  sim->runner->executor->ops->destroy(sim->runner->executor);
  sim->runner->executor = executor;
}

void test_use_cpu_ops(tg_sim *sim, int index) {
  tg_error error;
  test_swap_cpu_ops(sim, index);
  assert_ok(tg_sim_reset(sim, sim->seed, &error), error);
}

void test_step(tg_sim *sim, uint64_t steps) {
  tg_error error;
  assert_ok(tg_sim_step(sim, steps, &error), error);
}

uint64_t test_hash(tg_sim *sim) {
  tg_error error;
  uint64_t hash = 0;
  assert_ok(tg_sim_hash(sim, &hash, &error), error);
  return hash;
}

size_t test_cells(const tg_sim *sim, const char *field) {
  int width, height, depth;
  tg_error error;
  assert_ok(tg_sim_size_3d(sim, field, &width, &height, &depth, &error), error);
  return (size_t)width * (size_t)height * (size_t)(depth ? depth : 1);
}

void test_write(tg_sim *sim, const char *field, const float *values) {
  tg_error error;
  assert_ok(tg_sim_write(sim, field, values, test_cells(sim, field), &error), error);
}

float *test_read(tg_sim *sim, const char *field) {
  tg_error error;
  const int index = tg_sim_find_field(sim, field, &error);
  assert_ok(index >= 0, error);
  float *values = tg_sim_read_field(sim, index, &error);
  assert_ok(values, error);
  return values;
}

void test_expect_field(tg_sim *sim, const char *field, const float *expected) {
  int width = 0, height = 0;
  float *values = test_read(sim, field);
  assert_true(tg_sim_size(sim, field, &width, &height, NULL));
  for (int i = 0; i < width * height; i++)
    if (tg_canonical_bits(tg_bits(values[i])) != tg_canonical_bits(tg_bits(expected[i])))
      fail_msg("%s back end, %d x %d, step %llu: %s at (%d, %d) is %.9g, not %.9g",
               tg_backend_name(sim->backend), width, height, (unsigned long long)tg_sim_steps(sim), field,
               i % width, i / width, values[i], expected[i]);
  free(values);
}

float test_random_unit(uint64_t *state) { return (float)(test_random(state) >> 8) * 0x1p-24f; }
