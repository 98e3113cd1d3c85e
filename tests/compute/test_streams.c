// A stream shares work between cells, keeps few rows, and still gives the CPU's bits.
//
//   compute.streams [COUNT [FIRST_SEED]]    also chooses which random models to try
#include "compute/fused.h"
#include "compute/plan.h"
#include "compute/rig.h"
#include "engine/random_model.h"

#include <stdlib.h>

static uint64_t count = 6, first_seed = 1;

static tg_compute *compute_of(const rig *r) { return (tg_compute *)r->gpu->runner->executor; }

static rig open_stream(tg_device *device, const char *source, tg_size size, tg_shape shape) {
  const rig r = rig_open(device, source, size, NULL);
  shape.method = TG_METHOD_STREAM;
  shape.lanes = 32;
  shape.unroll += !shape.unroll;
  shape.shuffles = compute_of(&r)->machine.subgroup == shape.lanes;
  shape.thread_rows = shape.shuffles ? 4 : 1;
  tg_compute_force(r.gpu->runner->executor, &shape);
  return r;
}

// For one column of one turn.
static tg_needs needs_of(tg_device *device, const char *source, int rounds) {
  const rig r = open_stream(device, source, tg_flat_size(44, 30),
                            (tg_shape){.rounds = rounds, .columns = 1, .rows = 11});
  rig_step_and_compare(&r, 2 * (uint64_t)rounds);
  const tg_plan *plan = compute_of(&r)->plans;
  tg_needs needs;
  assert_true(tg_stream_needs(compute_of(&r), &plan->chain, &plan->stream.shape, &needs));
  rig_close(&r);
  return needs;
}

#define NOISE "grid 8 x 8, edges mirror\nfield u = random()\n"

// Five additions, a product and a difference for each Laplacian would be 32 operations.
TEST(a_nested_stencil_is_worked_out_once_for_each_cell) {
  const tg_needs needs = needs_of(*state, NOISE "pass bend { u' = u - 0.01 * laplacian(laplacian(u)) }\n", 1);
  assert_int_equal(needs.operations, 2 * 5 + 2);
  assert_int_equal(needs.transfers, 4);
}

TEST(a_flux_is_worked_out_once_for_each_face) {
  const tg_needs needs = needs_of(*state,
                                  NOISE "const flux = 0.1 * (u[0, 1] - u) * (u + u[0, 1])\n"
                                        "pass flow { u' = u + (flux - flux[0, -1]) }\n",
                                  1);
  assert_int_equal(needs.operations, 6);
  assert_int_equal(needs.registers, 2);
}

// Done as early as can be, each of the three products would wait for a row.
TEST(a_five_point_stencil_keeps_two_rows_a_round) {
  const char *source = NOISE "pass heat { u' = u + 0.2 * laplacian(u) + 0.01 * u * u - 0.02 * u }\n";
  assert_int_equal(needs_of(*state, source, 3).registers, 2 * 3);
}

// Long sequences of integers and of truth values, which other cells and later rounds also need.
TEST(values_that_are_not_floats_pass_between_cells) {
  const char *source =
      NOISE "const odd = u > 0.1 && u < 0.9 && u != 0.5 && u[1, 0] > 0.1 && u[0, 1] < 0.9 && u[1, 1] > 0.2\n"
            "pass mix { u' = (odd[1, -1] ? u : 1 - u) * (odd ? 0.9 : 1) + 0.1 * random() }\n";
  const rig r = open_stream(*state, source, tg_flat_size(77, 31),
                            (tg_shape){.rounds = 2, .columns = 1, .rows = 9, .ramps = 1});
  rig_step_and_compare(&r, 4);
  rig_close(&r);
}

// The last band and the last strip are thinner than the halo. `w` is only written, and `k` only read.
TEST(a_queue_runs_an_odd_number_of_supersteps) {
  const char *source = "grid 8 x 8, edges wrap\nfield u = random()\nfield k = 0.2 * random()\nfield w = 0\n"
                       "pass heat { u' = u + k * laplacian(u); w' = u[1, 1] }\n";
  const rig r =
      open_stream(*state, source, tg_flat_size(76, 34),
                  (tg_shape){.rounds = 3, .columns = 1, .rows = 11, .ahead = 1, .supersteps = 6, .ramps = 1});
  // A software renderer gives up a long wait, so it gets one group, which never has to.
  if (((tg_device *)*state)->software)
    compute_of(&r)->machine = (tg_machine){.processors = 1, .measured = true};
  for (uint64_t steps = 9; steps <= 36; steps += 9) rig_step_and_compare(&r, steps);
  assert_int_equal(r.gpu->steps_per_dispatch, 15);
  rig_close(&r);
}

TEST(tests_of_the_coordinates_near_a_wall_are_left_to_the_border) {
  const char *source = NOISE "pass feed { u' = x <= 3 || 2.5 > y || x == width - 4 || y >= height - 4 ? 1 : "
                             "0.5 * (u[1, 0] + u[0, 1]) }\n";
  assert_int_equal(needs_of(*state, source, 1).operations, 2);
}

static GladGLES2Context real_gl;
static GLuint groups[2];

static void GLAD_API_PTR count_groups(GLuint x, GLuint y, GLuint z) {
  groups[0] = groups[1];
  groups[1] = x * y * z;
  real_gl.DispatchCompute(x, y, z);
}

TEST(tiles_take_only_the_border) {
  tg_device *device = *state;
  const rig r =
      open_stream(device, NOISE "pass heat { u' = u + 0.2 * laplacian(u) }\n", tg_flat_size(1501, 1100),
                  (tg_shape){.rounds = 2, .columns = 4, .rows = 300, .ahead = 1, .ramps = 2});
  real_gl = device->gl;
  device->gl.DispatchCompute = count_groups;
  rig_step_and_compare(&r, 2);
  device->gl = real_gl;
  const tg_plan *plan = compute_of(&r)->plans;
  const tg_border border = tg_fused_border(&plan->chain, &plan->border.shape);
  assert_in_range(groups[0], 1, tg_size_cells(border.tiles) - 1);
  assert_int_equal(groups[1], 13 * 4 / plan->stream.shape.thread_rows);
  rig_close(&r);
}

// False if the shape does not fit the model.
static bool try_seed(tg_device *device, uint64_t seed) {
  tg_error error;
  const random_model model = random_model_make(seed);
  assert_non_null(model.source);
  const bool software = device->software; // which compiles slowly
  const tg_shape shape = {.rounds = 1 + (int)(seed % (software ? 2 : 3)),
                          .columns = software ? 1 : 1 << seed / 3 % 3,
                          .rows = 7 + (int)(seed % 23),
                          .unroll = software ? 1 : 1 + (int)(seed / 9 % 2),
                          .ahead = (int)(seed / 18 % 3),
                          .ramps = (int)(seed / 2 % (software ? 2 : 4))};
  const rig r = open_stream(device, model.source,
                            tg_flat_size(software ? 61 + (int)(seed % 4) : 252 + (int)(seed % 2), 67), shape);
  const bool fits = tg_sim_step(r.gpu, 6, &error);
  if (fits) {
    assert_ok(tg_sim_step(r.cpu, 6, &error), error);
    rig_step_and_compare(&r, 0);
  } else {
    assert_non_null(strstr(error.message, "does not fit"));
  }
  rig_close(&r);
  free(model.source);
  return fits;
}

TEST(random_models_stream) {
  uint64_t streamed = 0;
  for (uint64_t seed = first_seed; seed < first_seed + count; seed++) streamed += try_seed(*state, seed);
  print_message("%llu of %llu models fit\n", (unsigned long long)streamed, (unsigned long long)count);
  assert_true(3 * streamed >= count);
}

int main(int argc, char **argv) {
  count = argc > 1 ? strtoull(argv[1], NULL, 10) : test_long() ? 200 : count;
  if (argc > 2) first_seed = strtoull(argv[2], NULL, 10);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_nested_stencil_is_worked_out_once_for_each_cell),
      cmocka_unit_test(a_flux_is_worked_out_once_for_each_face),
      cmocka_unit_test(a_five_point_stencil_keeps_two_rows_a_round),
      cmocka_unit_test(values_that_are_not_floats_pass_between_cells),
      cmocka_unit_test(a_queue_runs_an_odd_number_of_supersteps),
      cmocka_unit_test(tests_of_the_coordinates_near_a_wall_are_left_to_the_border),
      cmocka_unit_test(tiles_take_only_the_border),
      cmocka_unit_test(random_models_stream),
  };
  return cmocka_run_group_tests(tests, open_device, close_device);
}
