// Every way of fusing gives the CPU's bits. A device with shuffles runs the shapes with them.
#include "compute/private.h"
#include "compute/rig.h"

#include <stdio.h>
#include <stdlib.h>

static tg_shape tile(int rounds, int lanes, int thread_rows, int columns, int rows) {
  return (tg_shape){TG_METHOD_TILE, rounds, lanes, thread_rows, columns, rows, .unroll = 1};
}

static tg_shape stream(int rounds, int columns, int band, int unroll, int ahead) {
  return (tg_shape){TG_METHOD_STREAM, rounds, 32, 1, columns, band, .unroll = unroll, .ahead = ahead};
}

static rig open_in_shape(tg_device *device, const char *source, tg_size size, tg_shape shape) {
  const rig r = rig_open(device, source, size, NULL);
  shape.shuffles = shape.lanes == ((tg_compute *)r.gpu->runner->executor)->machine.subgroup;
  tg_compute_force(r.gpu->runner->executor, &shape);
  return r;
}

static void check_shape(tg_device *device, const char *source, tg_size size, tg_shape shape) {
  const rig r = open_in_shape(device, source, size, shape);
  rig_step_and_compare(&r, 2 * (uint64_t)shape.rounds);
  assert_int_equal(r.gpu->steps_per_dispatch, shape.rounds);
  assert_false(rig_nonfinite(&r));
  rig_close(&r);
}

// Lopsided, so that a ghost cell computed by the rule would differ from the cell that it mirrors.
static const char *lopsided(const char *edges) {
  static char source[512];
  tg_format(source, sizeof source,
            "grid 8 x 8, edges %s\n"
            "field u = random()\n"
            "pass drift { u' = 0.5 * u[-2, 0] - 0.25 * u[1, -1] + 0.375 * u[0, 2] }\n",
            edges);
  return source;
}

static const char *const edge_modes[] = {"wrap", "clamp", "mirror", "fixed"};

TEST(tiles_follow_every_edge_mode) {
  for (int i = 0; i < TG_COUNT(edge_modes); i++) {
    check_shape(*state, lopsided(edge_modes[i]), tg_flat_size(37, 23), tile(3, 16, 10, 2, 2));
    check_shape(*state, lopsided(edge_modes[i]), tg_flat_size(72, 40), tile(2, 32, 8, i % 2 ? 4 : 1, 2));
  }
}

TEST(streams_follow_every_edge_mode) {
  for (int i = 0; i < TG_COUNT(edge_modes); i++) {
    check_shape(*state, lopsided(edge_modes[i]), tg_flat_size(101, 41), stream(2, 1 + i % 2, 13, 1, i % 2));
    check_shape(*state, lopsided(edge_modes[i]), tg_flat_size(124, 29), stream(2, 2 - i % 2, 16, 1, 2));
  }
  check_shape(*state, lopsided("mirror"), tg_flat_size(260, 33), stream(1, 4, 11, 2, 1));
}

TEST(grids_smaller_than_the_reach) {
  const tg_size sizes[] = {{1, 1, 1}, {1, 7, 1}, {2, 3, 1}};
  for (int i = 0; i < TG_COUNT(edge_modes); i++)
    for (int j = 0; j < TG_COUNT(sizes); j++)
      check_shape(*state, lopsided(edge_modes[i]), sizes[j], tile(3, 15, 14, 1, 1));
}

TEST(one_workgroup_loops_over_a_small_grid) {
  check_shape(*state, lopsided("wrap"), tg_flat_size(13, 9), tile(100, 13, 9, 1, 1));
  check_shape(*state, lopsided("mirror"), tg_flat_size(24, 6), tile(100, 12, 3, 2, 2));
}

// Two passes, mixed edges, a read-only field, a 1 x 1 field, and values that change with the step.
static const char busy[] =
    "grid 8 x 8, edges wrap\n"
    "grid one 1 x 1\n"
    "param gain = 0.25\n"
    "field level on one = 0.125\n"
    "field ground = random()\n"
    "field depth = random()\n"
    "field flux = 0\n"
    "edges depth: left dirichlet(1), right neumann(0)\n"
    "pass out { flux' = gain * 2 * (depth - depth[1, 0]) + ground[0, 1] * level }\n"
    "pass in { depth' = depth + flux[-1, 0] - flux[0, -1] + random() + (x - y) * step }\n";

TEST(passes_fuse_with_uniforms_and_gathers) {
  check_shape(*state, busy, tg_flat_size(45, 31), tile(3, 32, 8, 1, 2));
  check_shape(*state, busy, tg_flat_size(45, 31), stream(3, 1, 9, 1, 1));
  tg_shape unrolled = tile(3, 32, 16, 1, 1);
  unrolled.unroll = 2;
  check_shape(*state, busy, tg_flat_size(45, 31), unrolled);
}

TEST(a_changed_parameter_reaches_a_fused_shader) {
  tg_error error;
  const rig r = open_in_shape(*state, busy, tg_flat_size(45, 31), tile(3, 32, 8, 1, 2));
  rig_step_and_compare(&r, 3);
  assert_ok(tg_sim_set(r.gpu, "gain", 0, &error) && tg_sim_set(r.cpu, "gain", 0, &error), error);
  rig_step_and_compare(&r, 3);
  rig_close(&r);
}

static rig open_persistent(tg_device *device, const char *source, tg_size size, tg_shape shape,
                           int supersteps) {
  shape.supersteps = supersteps;
  const rig r = open_in_shape(device, source, size, shape);
  tg_machine *machine = &((tg_compute *)r.gpu->runner->executor)->machine;
  *machine = (tg_machine){machine->subgroup, 99, .measured = true};
  return r;
}

// A software renderer is sure to run only one group at a time.
TEST(a_persistent_tile_runs_several_supersteps) {
  const bool software = ((tg_device *)*state)->software;
  const rig r = open_persistent(*state, busy, software ? tg_flat_size(21, 10) : tg_flat_size(61, 30),
                                tile(2, 32, 8, 1, 2), 4);
  for (uint64_t steps = 9; steps >= 2; steps--) rig_step_and_compare(&r, steps);
  assert_int_equal(r.gpu->steps_per_dispatch, 8);
  rig_close(&r);
}

static GladGLES2Context real_gl;
static tg_compute *replayed;

// Groups that ran one at a time have still written their first halos, so a second try finds all of it.
static void GLAD_API_PTR dispatch_twice(GLuint x, GLuint y, GLuint z) {
  real_gl.DispatchCompute(x, y, z);
  tg_compute_zero_scratch(replayed, 0, TG_SCRATCH_DIGESTS);
  real_gl.DispatchCompute(x, y, z);
}

TEST(an_exchange_reaches_every_halo) {
  tg_device *device = *state;
  const char *source = "grid 8 x 8, edges wrap\n"
                       "field u = random() - 0.5\n"
                       "field v = random() - 0.5\n"
                       "pass swap { u' = v[-1, -1] - 0.5 * u[1, -1]; v' = u[-1, 1] + 0.5 * v[1, 1] }\n";
  const struct {
    tg_size size;
    tg_shape shape;
  } cases[] = {{{25, 18, 1}, tile(2, 12, 6, 1, 2)}, // the last groups keep less than a halo's width
               {{7, 7, 1}, tile(3, 8, 8, 1, 1)},    // a halo spans several groups
               {{12, 20, 1}, tile(2, 6, 5, 2, 2)},  // the tile closes on itself across
               {{36, 28, 1}, tile(3, 6, 5, 4, 4)}}; // the signs take two words
  real_gl = device->gl;
  for (int i = 0; i < TG_COUNT(cases) - !test_long(); i++) { // the last is slow to compile
    const rig r = open_persistent(device, source, cases[i].size, cases[i].shape, 2);
    replayed = (tg_compute *)r.gpu->runner->executor;
    device->gl.DispatchCompute = dispatch_twice;
    rig_step_and_compare(&r, 10 * (uint64_t)cases[i].shape.rounds); // through both stamps of both halves
    device->gl = real_gl;
    assert_int_equal(r.gpu->steps_per_dispatch, 2 * cases[i].shape.rounds);
    rig_close(&r);
  }
}

// Each true difference is 1 or 1 - height, but rows that lie past the grid go stale, and divide by zero.
TEST(an_infinity_past_the_grid_is_no_fault) {
  tg_device *device = *state;
  const char *source = "grid 8 x 8, edges wrap\n"
                       "field u = y\n"
                       "field v = 0\n"
                       "pass rise { u' = u[0, 1]; v' = 1 / (u[0, 1] - u) }\n";
  const rig r = open_persistent(device, source, tg_flat_size(8, 15), tile(2, 8, 16, 1, 1), 2);
  real_gl = device->gl;
  replayed = (tg_compute *)r.gpu->runner->executor;
  device->gl.DispatchCompute = dispatch_twice;
  rig_step_and_compare(&r, 4);
  device->gl = real_gl;
  assert_false(rig_nonfinite(&r));
  rig_close(&r);
}

// The stall is found only after more steps, a change of parameter and a pass that is not fused.
TEST(steps_whose_groups_cannot_run_at_once_are_redone) {
  if (!((tg_device *)*state)->software) test_skip("on a real GPU it would freeze the desktop for seconds");
  tg_error error;
  for (int by_scan = 0; by_scan < 2; by_scan++) {
    const rig r = open_persistent(*state, busy, tg_flat_size(21, 12 * 70), tile(2, 32, 8, 1, 2), 4);
    const tg_compute *compute = (tg_compute *)r.gpu->runner->executor;
    for (tg_sim *sim = r.gpu; sim; sim = sim == r.gpu ? r.cpu : NULL)
      assert_ok(tg_sim_step(sim, 13, &error) && tg_sim_set(sim, "gain", 0.125f, &error), error);
    assert_true(compute->machine.measured);
    if (by_scan) assert_false(rig_nonfinite(&r));
    rig_step_and_compare(&r, 4);
    assert_false(compute->machine.measured);
    rig_step_and_compare(&r, 4);
    rig_close(&r);
  }
}

static int dispatches, programs;

static void GLAD_API_PTR count_dispatch(GLuint x, GLuint y, GLuint z) {
  dispatches++;
  real_gl.DispatchCompute(x, y, z);
}

static GLuint GLAD_API_PTR count_program(void) {
  programs++;
  return real_gl.CreateProgram();
}

static void start_counting(tg_device *device) {
  if (!real_gl.CreateProgram) real_gl = device->gl;
  device->gl.DispatchCompute = count_dispatch;
  device->gl.CreateProgram = count_program;
  dispatches = programs = 0;
}

TEST(rounds_of_a_repeat_fuse) {
  tg_device *device = *state;
  const rig r = open_in_shape(device,
                              "grid 8 x 8, edges clamp\n"
                              "field p = random()\n"
                              "repeat 7 { pass relax { p' = p + 0.25 * laplacian(p) + iteration } }\n",
                              tg_flat_size(40, 40), tile(4, 32, 8, 1, 2));
  start_counting(device);
  rig_step_and_compare(&r, 2);
  device->gl = real_gl;
  assert_int_equal(dispatches, 4);
  rig_close(&r);
}

TEST(leftover_rounds_share_one_shader) {
  tg_device *device = *state;
  const rig r = open_in_shape(device, lopsided("wrap"), tg_flat_size(37, 23), tile(4, 16, 10, 2, 2));
  start_counting(device);
  for (uint64_t steps = 2; steps <= 9; steps++) rig_step_and_compare(&r, steps);
  device->gl = real_gl;
  assert_int_equal(programs, 2); // one for several rounds, and one for a single round
  rig_close(&r);
}

// The four stages of Runge-Kutta are hidden fields that only the chain itself reads.
TEST(hidden_fields_inside_a_chain_take_no_memory) {
  const rig r = open_in_shape(*state,
                              "grid 8 x 8, edges mirror\n"
                              "timestep 0.1\n"
                              "field u = random()\n"
                              "equations heat by rk4 { du/dt = laplacian(u) }\n",
                              tg_flat_size(40, 30), tile(2, 32, 12, 1, 2));
  rig_step_and_compare(&r, 4);
  const tg_storage *storage = &((tg_compute *)r.gpu->runner->executor)->storage;
  assert_true(r.model->field_count > r.model->state_count);
  for (int field = r.model->state_count; field < r.model->field_count; field++)
    assert_int_equal(storage->pools[storage->fields[field].front.pool].buffer, 0);
  rig_close(&r);
}

TEST(a_gather_from_a_written_field_stops_the_fusing_of_steps) {
  const rig r =
      open_in_shape(*state, "grid 8 x 8\nfield u = random()\npass turn { u' = at(u, y, x) + u[1, 0] }\n",
                    tg_flat_size(20, 20), tile(4, 16, 8, 1, 1));
  rig_step_and_compare(&r, 4);
  assert_int_equal(r.gpu->steps_per_dispatch, 1);
  rig_close(&r);
}

TEST(an_infinity_overwritten_within_a_dispatch_is_seen) {
  const char *source =
      "grid 8 x 8\n"
      "field u = 1\n"
      "pass blink { u' = step == 4 && x == 33 && y == 17 ? 1e38 * (9 + u) : min(u[1, 1], 1) }\n";
  const tg_shape shapes[] = {tile(3, 32, 8, 1, 2), stream(3, 1, 6, 1, 1)};
  for (int i = 0; i < TG_COUNT(shapes); i++) {
    const rig r = open_in_shape(*state, source, tg_flat_size(40, 20), shapes[i]);
    rig_step_and_compare(&r, 3);
    assert_false(rig_nonfinite(&r));
    rig_step_and_compare(&r, 3);
    assert_true(rig_nonfinite(&r));
    assert_false(rig_nonfinite(&r));
    rig_close(&r);
  }
}

// The values are finite, but any two of them add up to an infinity.
TEST(large_finite_values_are_no_fault) {
  const char *source =
      "grid 8 x 8\nfield a = 2e38\nfield r = 0\nfield q = 0\npass p { r' = a; q' = a[1, 0] }\n";
  const tg_shape shapes[] = {{TG_METHOD_PLAIN, .rounds = 1}, tile(2, 16, 8, 2, 1), stream(2, 2, 6, 1, 1)};
  for (int i = 0; i < TG_COUNT(shapes); i++) {
    const rig r = open_in_shape(*state, source, tg_flat_size(43, 43), shapes[i]);
    rig_step_and_compare(&r, 2);
    assert_false(rig_nonfinite(&r));
    rig_close(&r);
  }
}

// Each true difference is 1 or 1 - width, but the outer cells of a halo see others, and divide by zero.
TEST(an_infinity_in_a_halo_is_no_fault) {
  const char *source = "grid 8 x 8\n"
                       "field u = x + 100 * y\n"
                       "field v = 0\n"
                       "pass slope { u' = u + 1; v' = 1 / (u[1, 0] - u) + 1 / (u[0, -1] - u) }\n";
  check_shape(*state, source, tg_flat_size(40, 20), stream(2, 1, 6, 1, 1));
}

TEST(the_cost_model_fuses_a_stencil) {
  const tg_size sizes[] = {{5, 5, 1}, {200, 1, 1}, {3, 300, 1}, {257, 129, 1}};
  for (int i = 0; i < TG_COUNT(sizes); i++) {
    const rig r = rig_open(*state, lopsided("mirror"), sizes[i], NULL);
    rig_step_and_compare(&r, 23);
    assert_true(r.gpu->steps_per_dispatch > 1);
    rig_close(&r);
  }
}

static int branches;

static void GLAD_API_PTR count_branches(GLuint shader, GLsizei count, const GLchar *const *texts,
                                        const GLint *lengths) {
  for (const char *at = texts[0]; (at = strstr(at + 1, ")) {\n    t"));) branches++;
  real_gl.ShaderSource(shader, count, texts, lengths);
}

// Nested arms, an arm that two outputs share, a value that is also needed outside, and a gather.
TEST(long_arms_are_skipped_where_they_are_not_taken) {
  tg_device *device = *state;
  const char *source = "grid 8 x 8\n"
                       "field u = random()\n"
                       "field v = random()\n"
                       "pass feed {\n"
                       "  let inlet = x < 3\n"
                       "  let ink = sin(y + u)\n"
                       "  u' = inlet ? ink * exp(v) : y > 4 ? cos(u[1, 0]) : at(v, 9 * sin(u), y)\n"
                       "  v' = (inlet ? ink : v) + 0.01 * exp(v)\n"
                       "}\n";
  const tg_shape shapes[] = {{TG_METHOD_PLAIN}, tile(1, 16, 8, 1, 1)};
  real_gl = device->gl;
  for (int i = 0; i < TG_COUNT(shapes); i++) {
    const rig r = rig_open(device, source, tg_flat_size(20, 12), &shapes[i]);
    branches = 0;
    device->gl.ShaderSource = count_branches;
    rig_step_and_compare(&r, 3);
    device->gl = real_gl;
    assert_true(branches >= 2);
    rig_close(&r);
  }
}

static int validated;

static void GLAD_API_PTR validate(GLuint shader, GLsizei count, const GLchar *const *texts,
                                  const GLint *lengths) {
  FILE *validator = popen("glslangValidator --stdin -S comp --quiet", "w");
  if (validator) fputs(texts[0], validator);
  validated += validator && pclose(validator) == 0 && strstr(texts[0], "subgroupShuffleUp");
  real_gl.ShaderSource(shader, count, texts, lengths);
}

// Mesa's software renderer may have no shuffles, so the reference compiler stands in for a driver.
TEST(shaders_with_shuffles_are_valid) {
  if (system("command -v glslangValidator > /dev/null") != 0) test_skip("glslangValidator is not installed");
  tg_device *device = *state;
  tg_shape shapes[] = {tile(3, 32, 8, 4, 2), stream(3, 4, 9, 2, 1)};
  for (int i = 0; i < TG_COUNT(shapes); i++) {
    shapes[i].shuffles = true;
    shapes[i].supersteps = i ? 0 : 2;
    const rig r = rig_open(device, busy, tg_flat_size(44, 30), &shapes[i]);
    ((tg_compute *)r.gpu->runner->executor)->machine = (tg_machine){32, 99, true};
    start_counting(device);
    device->gl.ShaderSource = validate;
    tg_sim_step(r.gpu, 3, NULL);
    device->gl = real_gl;
    rig_close(&r);
  }
  assert_int_equal(validated, TG_COUNT(shapes));
}

TEST(a_forced_shape_that_does_not_fit_is_refused) {
  tg_error error;
  const rig r = open_in_shape(*state, lopsided("wrap"), tg_flat_size(37, 23), tile(4, 8, 8, 1, 1));
  assert_fails(tg_sim_step(r.gpu, 4, &error), error, TG_ERROR_DEVICE, "does not fit");
  rig_close(&r);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tiles_follow_every_edge_mode),
      cmocka_unit_test(streams_follow_every_edge_mode),
      cmocka_unit_test(grids_smaller_than_the_reach),
      cmocka_unit_test(one_workgroup_loops_over_a_small_grid),
      cmocka_unit_test(passes_fuse_with_uniforms_and_gathers),
      cmocka_unit_test(a_changed_parameter_reaches_a_fused_shader),
      cmocka_unit_test(a_persistent_tile_runs_several_supersteps),
      cmocka_unit_test(an_exchange_reaches_every_halo),
      cmocka_unit_test(an_infinity_past_the_grid_is_no_fault),
      cmocka_unit_test(steps_whose_groups_cannot_run_at_once_are_redone),
      cmocka_unit_test(rounds_of_a_repeat_fuse),
      cmocka_unit_test(leftover_rounds_share_one_shader),
      cmocka_unit_test(hidden_fields_inside_a_chain_take_no_memory),
      cmocka_unit_test(a_gather_from_a_written_field_stops_the_fusing_of_steps),
      cmocka_unit_test(an_infinity_overwritten_within_a_dispatch_is_seen),
      cmocka_unit_test(large_finite_values_are_no_fault),
      cmocka_unit_test(an_infinity_in_a_halo_is_no_fault),
      cmocka_unit_test(the_cost_model_fuses_a_stencil),
      cmocka_unit_test(long_arms_are_skipped_where_they_are_not_taken),
      cmocka_unit_test(shaders_with_shuffles_are_valid),
      cmocka_unit_test(a_forced_shape_that_does_not_fit_is_refused),
  };
  return cmocka_run_group_tests(tests, open_device, close_device);
}
