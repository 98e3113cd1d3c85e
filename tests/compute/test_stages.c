// Single stages, storage within a device's limits, and the calls that inspect fields.
#include "compute/private.h"
#include "compute/rig.h"

#include <stdlib.h>

static const tg_shape plain = {.method = TG_METHOD_PLAIN};

static void check(tg_device *device, const char *source, tg_size size) {
  const rig r = rig_open(device, source, size, &plain);
  rig_step_and_compare(&r, 2);
  rig_close(&r);
}

// One, two and three launches, and sizes either side of a workgroup's 32 x 32.
TEST(reductions_follow_the_fixed_tree) {
  const char *source =
      "grid 8 x 8\ngrid one 1 x 1\n"
      "field u = (random() - 0.5) * 1000\n"
      "field total on one = 0\nfield squares on one = 0\n"
      "field low on one = 0\nfield high on one = 0\n"
      "pass fold on one {\n"
      "  total' = sum(u); squares' = sum(u * u); low' = minimum(abs(u)); high' = maximum(u - 600)\n"
      "}\n";
  const tg_size sizes[] = {{1, 1, 1}, {32, 31, 1}, {33, 65, 1}, {1, 1500, 1}, {1030, 3, 1}};
  for (int i = 0; i < TG_COUNT(sizes); i++) check(*state, source, sizes[i]);
}

TEST(deposits_add_up_and_saturate) {
  check(*state,
        "grid 8 x 8\ngrid agents 300 x 300\n"
        "field trail = 0\nfield heap = 0\nfield place on agents = random()\n"
        "pass drop on agents { deposit(trail, vec2(place * width, y / 20), place * 300); deposit(heap, "
        "vec2(2, 1), 255) }\n",
        tg_flat_size(37, 15));
}

TEST(a_tall_grid_needs_more_groups_than_one_dimension_holds) {
  check(*state, "grid 8 x 8\nfield u = y\npass shift { u' = u[0, 1] }\n", tg_flat_size(33, 4 * 65536 + 9));
}

static const char nine_fields[] = "grid 8 x 8, edges mirror\n"
                                  "field a = vec3(random(), random(), random())\n"
                                  "field b = vec3(random(), random(), random())\n"
                                  "field c = vec3(random(), random(), random())\n"
                                  "pass turn { a' = b[1, 0] + c; b' = c[0, 1] - a; c' = a[-1, -1] * b }\n";

TEST(fields_share_blocks_when_there_are_too_few) {
  tg_device *device = *state;
  const tg_limits limits = device->limits;
  const tg_shape tile = {TG_METHOD_TILE, 2, 16, 8, 2, 1, .unroll = 1};
  device->limits.storage_blocks = 4;
  const rig one = rig_open(device, nine_fields, tg_flat_size(37, 23), &plain);
  const rig fused = rig_open(device, nine_fields, tg_flat_size(37, 23), &tile);
  device->limits = limits;
  rig_step_and_compare(&one, 3);
  rig_step_and_compare(&fused, 4);
  assert_int_equal(fused.gpu->steps_per_dispatch, 2);
  rig_close(&one);
  rig_close(&fused);
}

TEST(a_field_may_fill_a_whole_block) {
  tg_device *device = *state;
  const tg_limits limits = device->limits;
  device->limits.storage_bytes = 64 * 64 * 4;
  const rig r = rig_open(device, "grid 8 x 8\nfield u = random()\npass shift { u' = u[1, 1] }\n",
                         tg_flat_size(64, 64), &plain);
  device->limits = limits;
  rig_step_and_compare(&r, 3);
  rig_close(&r);
}

TEST(a_grid_that_does_not_fit_is_refused) {
  tg_device *device = *state;
  const tg_limits limits = device->limits;
  tg_error too_large, too_many;
  tg_model *model = compile(nine_fields);
  tg_sim_desc desc = {
      .model = model, .width = 64, .height = 257, .backend = TG_BACKEND_COMPUTE, .device = device};
  device->limits.storage_bytes = 64 * 64 * 4;
  const tg_sim *first = tg_sim_create(&desc, &too_large);
  desc.height = 64;
  const tg_sim *second = tg_sim_create(&desc, &too_many);
  device->limits = limits;
  assert_fails(first, too_large, TG_ERROR_DEVICE, "field 'a.x' of 64 x 257 cells does not fit");
  assert_fails(second, too_many, TG_ERROR_DEVICE, "its fields need 19 storage blocks");
  tg_model_destroy(model);
}

static GladGLES2Context real_gl;

static void GLAD_API_PTR allocate_badly(GLenum target, GLsizeiptr size, const void *data, GLenum usage) {
  real_gl.BufferData(target, -size, data, usage);
}

static void *GLAD_API_PTR map_nothing(GLenum target, GLintptr offset, GLsizeiptr size, GLbitfield access) {
  (void)target, (void)offset, (void)size, (void)access;
  return NULL;
}

TEST(a_failed_allocation_or_read_is_an_error) {
  tg_device *device = *state;
  tg_error allocating, reading;
  float values[15];
  const rig r = rig_open(device, nine_fields, tg_flat_size(3, 5), &plain);
  real_gl = device->gl;
  device->gl.MapBufferRange = map_nothing;
  const bool read = tg_sim_read(r.gpu, "a.x", values, 15, &reading);
  device->gl.BufferData = allocate_badly;
  const tg_sim *sim = tg_sim_create(
      &(tg_sim_desc){.model = r.model, .backend = TG_BACKEND_COMPUTE, .device = device}, &allocating);
  device->gl = real_gl;
  assert_fails(read, reading, TG_ERROR_DEVICE, "failed to read");
  assert_fails(sim, allocating, TG_ERROR_DEVICE, "does not fit");
  rig_close(&r);
}

TEST(more_uniform_values_than_fit_are_computed_in_the_shader) {
  tg_device *device = *state;
  const tg_limits limits = device->limits;
  tg_text source = {0};
  tg_text_printf(&source, "grid 8 x 8\nparam k = 0.3\nfield u = random()\npass scale { u' = u");
  for (int i = 1; i <= 40; i++) tg_text_printf(&source, " + u * (k * %d + step)", i);
  tg_text_printf(&source, " }\n");
  device->limits.compute_uniform_vectors = 16;
  check(device, source.data, tg_flat_size(8, 8));
  device->limits = limits;
  tg_text_free(&source);
}

TEST(digest_and_pack_see_every_cell) {
  enum { WIDTH = 301, HEIGHT = 57, CELLS = WIDTH * HEIGHT };
  tg_device *device = *state;
  tg_error error;
  const rig r = rig_open(device, nine_fields, tg_flat_size(WIDTH, HEIGHT), &plain);
  tg_executor *executor = r.gpu->runner->executor;
  const int fields[] = {7, 2};
  tg_digest digests[2];
  tg_texture texture = {.format = GL_RGBA32UI, .width = WIDTH, .height = HEIGHT};
  tg_target target = {0};
  static uint32_t texels[CELLS][4];
  assert_ok(tg_device_enter(device, &error) && executor->ops->digest(executor, fields, 2, digests, &error),
            error);
  assert_ok(tg_texture_create(device, &texture, NULL, &error) &&
                executor->ops->pack(executor, fields, 2, texture.id, true, &error) &&
                tg_target_create(device, &target, &texture, 1, NULL, &error) &&
                tg_target_read(device, &target, (tg_rect){0}, texels, &error),
            error);
  tg_target_free(device, &target);
  tg_texture_free(device, &texture);
  tg_device_leave(device);

  for (int i = 0; i < 2; i++) {
    float *values = tg_sim_read_field(r.cpu, fields[i], &error);
    assert_ok(values, error);
    tg_digest expected = {0};
    for (uint32_t cell = 0; cell < CELLS; cell++) {
      for (int lane = 0; lane < 2; lane++)
        expected.lane[lane] += tg_digest_term(tg_canonical_bits(tg_bits(values[cell])), cell, lane);
      assert_int_equal(texels[cell][i], tg_bits(values[cell]));
      assert_int_equal(texels[cell][i + 2], 0);
    }
    assert_memory_equal(&digests[i], &expected, sizeof expected);
    free(values);
  }
  rig_close(&r);
}

// The grid is large enough for its zeros to be copied about on the device.
TEST(a_reset_zeroes_a_field_that_has_no_initial_value) {
  tg_error error;
  const rig r =
      rig_open(*state, "grid 8 x 8\nfield u = 0\nfield v = 0\npass add { u' = u + 1; v' = v + u + x }\n",
               tg_flat_size(301, 203), &plain);
  rig_step_and_compare(&r, 2);
  assert_ok(tg_sim_reset(r.gpu, 0, &error) && tg_sim_reset(r.cpu, 0, &error), error);
  rig_step_and_compare(&r, 1);
  rig_close(&r);
}

TEST(an_infinity_in_the_state_is_found_until_a_reset) {
  tg_error error;
  const rig r =
      rig_open(*state, "grid 8 x 8\nfield u = x == 36 && y == 22 ? 1e38 : 0\npass grow { u' = u * 2 }\n",
               tg_flat_size(37, 23), &plain);
  assert_ok(tg_sim_step(r.gpu, 1, &error), error);
  assert_false(rig_nonfinite(&r));
  assert_ok(tg_sim_step(r.gpu, 1, &error), error);
  assert_true(rig_nonfinite(&r));
  assert_true(rig_nonfinite(&r));
  assert_ok(tg_sim_reset(r.gpu, 0, &error), error);
  assert_false(rig_nonfinite(&r));
  rig_close(&r);
}

TEST(occupancy_shows_some_processors_but_not_one_for_every_group) {
  tg_error error;
  int count = 0;
  const rig r = rig_open(*state, nine_fields, tg_flat_size(3, 5), &plain);
  assert_ok(tg_sim_enter(r.gpu, &error) &&
                tg_compute_count_processors((tg_compute *)r.gpu->runner->executor, &count, &error),
            error);
  tg_sim_leave(r.gpu);
  assert_in_range(count, 1, 255);
  assert_false(rig_nonfinite(&r));
  rig_close(&r);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reductions_follow_the_fixed_tree),
      cmocka_unit_test(deposits_add_up_and_saturate),
      cmocka_unit_test(a_tall_grid_needs_more_groups_than_one_dimension_holds),
      cmocka_unit_test(fields_share_blocks_when_there_are_too_few),
      cmocka_unit_test(a_field_may_fill_a_whole_block),
      cmocka_unit_test(a_grid_that_does_not_fit_is_refused),
      cmocka_unit_test(a_failed_allocation_or_read_is_an_error),
      cmocka_unit_test(more_uniform_values_than_fit_are_computed_in_the_shader),
      cmocka_unit_test(occupancy_shows_some_processors_but_not_one_for_every_group),
      cmocka_unit_test(digest_and_pack_see_every_cell),
      cmocka_unit_test(a_reset_zeroes_a_field_that_has_no_initial_value),
      cmocka_unit_test(an_infinity_in_the_state_is_found_until_a_reset),
  };
  return cmocka_run_group_tests(tests, open_device, close_device);
}
