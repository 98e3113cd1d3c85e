// The fragment back end on devices poorer than this one, and on its packed blocks.
//
//   fragment.executor [COUNT]    also sets the number of random models
#include "engine/random_model.h"
#include "fragment/private.h"
#include "gl/gl.h"
#include "sim/private.h"
#include "support/devices.h"

#include <stdlib.h>

static int random_count = 12;

static const char agents[] =
    "grid 19 x 7, edges clamp\n"
    "grid drops 23 x 5\n"
    "grid one 1 x 1\n"
    "field h = random()\nfield wet = 0\n"
    "field p on drops = vec2(19 * random(), 7 * random())\n"
    "field total on one = vec4(0)\n"
    "pass fall { p' = p + vec2(sample(h, p) - 0.5, 0.3); deposit(wet, p, 255 * random()) }\n"
    "pass spread { h' = h + 0.1 * laplacian(h) + sqrt(wet) / 1000 - mean(h) / 7 }\n"
    "pass tally { total' = vec4(sum(wet), minimum(h), maximum(h), total.x) }\n";

TEST(without_float_targets_the_state_lives_in_integers_and_the_name_says_so) {
  tg_device *device = test_device();
  device->float_targets = false;
  test_expect_exact(device, agents, 3);

  tg_model *model = test_model("grid 3 x 5\nfield h = 0\npass copy { h' = h[1, 0] }");
  tg_sim *sim = test_sim((tg_sim_desc){.model = model, .backend = TG_BACKEND_FRAGMENT, .device = device});
  assert_contains(tg_sim_device_name(sim), "RGBA32UI");
  tg_error error;
  const tg_shader shader = {.pass = "copy", .source = "void main() {}"};
  assert_fails(
      tg_sim_create(&(tg_sim_desc){.model = model, .device = device, .shaders = &shader, .shader_count = 1},
                    &error),
      error, TG_ERROR_DEVICE, "needs float render targets");
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  tg_device_destroy(device);
}

TEST(a_pass_keeps_every_bit_in_either_format) {
  tg_model *model = test_model("grid 3 x 1\nfield h = 0\npass copy { h' = h[1, 0] }");
  for (int floats = 0; floats < 2; floats++) {
    tg_device *device = test_device();
    device->float_targets &= floats;
    tg_sim *sim = test_sim((tg_sim_desc){.model = model, .backend = TG_BACKEND_FRAGMENT, .device = device});
    test_write(sim, "h", (const float[]){100000, 1 + 0x1p-20f, -0x1p-126f});
    test_step(sim, 1);
    test_expect_field(sim, "h", (const float[]){1 + 0x1p-20f, -0x1p-126f, 100000});
    tg_sim_destroy(sim);
    tg_device_destroy(device);
  }
  tg_model_destroy(model);
}

TEST(many_deposits_are_exact_with_blending_and_without) {
  // Cell 0 gets 15 from each agent but one, which gives to cell 2. Cell 1 gets more than it can count.
  const int side = test_long() ? 1024 : 260;
  tg_model *model = test_model("grid %d x %d\ngrid pair 3 x 1\nfield spread = 0\nfield landed on pair = 0\n"
                               "pass drop {\n"
                               "  deposit(landed, vec2(x == 7 && y == 9 ? 2 : 0, 0), 15 + 0 * spread)\n"
                               "  deposit(landed, vec2(1, 0), 255 + 0 * spread)\n"
                               "}\n",
                               side, side);
  for (int blends = 0; blends < 2; blends++) {
    tg_device *device = test_device();
    device->float_blend &= blends;
    tg_sim *sim = test_sim((tg_sim_desc){.model = model, .backend = TG_BACKEND_FRAGMENT, .device = device});
    test_step(sim, 1);
    test_expect_field(sim, "landed", (const float[]){(float)(15 * (side * side - 1)), 0x1p24f, 15});
    assert_int_equal(device->traits.float_blend == TG_WORKS, device->float_blend);
    tg_sim_destroy(sim);
    if (!blends) test_expect_exact(device, agents, 3);
    tg_device_destroy(device);
  }
  tg_model_destroy(model);
}

// Each field reads the next, so that every part of a split pass must see the old state.
static char *chain_of_fields(int count) {
  tg_text text = {0};
  tg_text_printf(&text, "grid 6 x 5, edges mirror\nparam k = 0.25\n");
  for (int i = 0; i < count; i++) tg_text_printf(&text, "field f%d = 0\n", i);
  tg_text_printf(&text, "pass turn {\n");
  for (int i = 0; i < count; i++)
    tg_text_printf(&text, "f%d' = f%d[1, -1] + k * %d + x + step\n", i, (i + 5) % count, i);
  tg_text_printf(&text, "}\n");
  return tg_text_take(&text, NULL);
}

TEST(a_pass_may_exceed_the_draw_buffers_texture_units_and_uniforms) {
  char *source = chain_of_fields(21);
  for (int floats = 0; floats < 2; floats++) {
    tg_device *device = test_device();
    device->float_targets &= floats;
    device->limits.draw_buffers = 4;
    device->limits.texture_units = 3;
    if (floats) device->limits.uniform_vectors = 25;
    test_expect_exact(device, source, 3);
    tg_device_destroy(device);
  }
  free(source);
}

TEST(names_that_glsl_reserves_are_safe) {
  test_expect_exact(
      test_shared_device(),
      "grid 5 x 4\nparam float = 0.5\nparam gl_x = 2\nfield texture = x\nfield vec2x = y\nfield state0 = 1\n"
      "field a__b = 2\n"
      "pass main {\n  let int = texture[1, 0] * float\n  let size = int + gl_x\n  let f32 = size * size\n"
      "  let tg_zero = f32 + a__b\n  let next0 = tg_zero * tg_zero\n  let t1 = next0 - state0\n"
      "  let texture_right = t1 * t1\n  texture' = texture_right / (1 + texture_right) + vec2x\n}\n",
      2);
}

TEST(a_grid_that_does_not_fit_is_refused) {
  tg_model *model = test_model("grid 4 x 4\nfield h = 0\npass p { h' = h + 1 }");
  tg_device *device = test_shared_device();
  tg_sim_desc desc = {.model = model,
                      .width = device->limits.texture_size + 1,
                      .height = device->limits.texture_size,
                      .backend = TG_BACKEND_FRAGMENT,
                      .device = device};
  tg_error error;
  assert_fails(tg_sim_create(&desc, &error), error, TG_ERROR_DEVICE, "does not fit");
  tg_model_destroy(model);
}

/* ---- Blocks ---- */

static tg_sim *blocked_sim(tg_sim_desc desc, bool watch) {
  desc.backend = TG_BACKEND_FRAGMENT;
  if (!desc.device) desc.device = test_shared_device();
  tg_error error;
  tg_sim *sim = tg_sim_create_with(&desc, (tg_sim_options){.watch = watch}, &error);
  assert_ok(sim, error);
  ((tg_fragment *)sim->runner->executor)->block_after = 0;
  return sim;
}

static bool has_used_blocks(const tg_sim *sim) {
  return ((const tg_fragment *)sim->runner->executor)->model->grid_count > sim->model->grid_count;
}

static void expect_blocks_exact(tg_model *model, uint64_t first_step) {
  tg_sim *sims[] = {blocked_sim((tg_sim_desc){.model = model}, false),
                    test_sim((tg_sim_desc){.model = model, .backend = TG_BACKEND_CPU})};
  for (int i = 0; i < 2; i++) {
    tg_sim_set_steps(sims[i], first_step);
    test_step(sims[i], 7);
  }
  assert_true(has_used_blocks(sims[0]));
  test_expect_same(sims[0], sims[1]);
  for (int i = 0; i < 2; i++) tg_sim_destroy(sims[i]);
  tg_model_destroy(model);
}

TEST(blocks_follow_every_edge) {
  static const char *const grids[] = {"36 x 32, edges wrap", "34 x 33, edges wrap", "37 x 34, edges clamp",
                                      "35 x 33, edges mirror", "33 x 38, edges fixed"};
  for (int i = 0; i < TG_COUNT(grids); i++)
    expect_blocks_exact(
        test_model("grid %s\nfield h = random()\nfield ground = x - y\n"
                   "pass p { h' = (h[-2, 0] + h[1, 1] - h[0, -1] + h[2, 0]) / 4 + ground[-1, 1] }",
                   grids[i]),
        0);
}

TEST(blocks_count_steps_and_rounds) {
  static const char source[] =
      "grid 32 x 32\nfield h = 0\n%s pass p { h' = h[1, 0] + h[0, 1] * 0.5 + %s } %s";
  expect_blocks_exact(test_model(source, "", "step", ""), 0);
  expect_blocks_exact(test_model(source, "", "phase(7)", ""), 0xffffffffu);
  expect_blocks_exact(test_model(source, "repeat 7 {", "iteration + step", "}"), 0);
}

static tg_device *lean_device(void) {
  tg_device *device = test_device();
  device->limits.lean_cells = 0;
  return device;
}

static void expect_blocks_in_step(tg_device *device, int steps) {
  tg_model *model =
      test_model("grid 32 x 32\nparam k = 0.2\nfield h = random()\nfield wind = 0\n"
                 "pass p { h' = h + k * laplacian(h) + wind }\n"
                 "brush dab { h' = stroke < 3 ? 1 : h }\nbrush blow { wind' = stroke < 3 ? 0.1 : wind }");
  tg_sim *sims[] = {blocked_sim((tg_sim_desc){.model = model, .device = device}, false),
                    test_sim((tg_sim_desc){.model = model, .backend = TG_BACKEND_CPU})};
  static const float ramp[32 * 32] = {1, 2, 3};
  for (int action = 0; action < 6; action++) {
    for (int i = 0; i < 2; i++) {
      test_step(sims[i], steps);
      if (action < 2) assert_true(tg_sim_brush(sims[i], action ? "dab" : "blow", 4, 5, 9, 9, NULL));
      if (action == 2) test_write(sims[i], "h", ramp);
      if (action == 3) assert_true(tg_sim_set(sims[i], "k", 0.1f, NULL));
      if (action == 4) assert_true(tg_sim_reset(sims[i], 3, NULL));
      test_step(sims[i], action == 5 ? 1 : steps);
    }
    test_expect_same(sims[0], sims[1]);
  }
  assert_true(sims[0]->steps_per_dispatch > 1);
  for (int i = 0; i < 2; i++) tg_sim_destroy(sims[i]);
  tg_model_destroy(model);
}

TEST(blocks_stay_in_step_with_reads_writes_strokes_and_resets) {
  tg_device *lean = lean_device();
  expect_blocks_in_step(NULL, 6);
  expect_blocks_in_step(lean, 12);
  tg_device_destroy(lean);
}

static size_t texture_bytes(const tg_sim *sim) {
  const tg_fragment *self = (const tg_fragment *)sim->runner->executor;
  size_t bytes = 0;
  for (int i = 0; i < 2 * self->layout.texture_count; i++) {
    const tg_texture *t = &self->pairs[i / 2].surfaces[i % 2].texture;
    const size_t texel = t->format == GL_R32F ? 4 : t->format == GL_RG32F ? 8 : 16;
    if (t->id) bytes += texel * (size_t)t->width * (size_t)t->height;
  }
  return bytes;
}

TEST(a_large_grid_takes_no_more_than_two_copies_of_its_state) {
  tg_device *lean = lean_device();
  static const char *const more[] = {"", "b' = b * 0.5 + a[0, 1]", "b' = a[0, 1]; c' = c * 0.5 + b"};
  for (int i = 0; i < TG_COUNT(more); i++) {
    tg_model *model = test_model("grid 32 x 32\nfield a = random()\nfield b = x\nfield c = y\n"
                                 "pass p { a' = 0.1 * laplacian(a) + c; %s }",
                                 more[i]);
    tg_sim *sim = blocked_sim((tg_sim_desc){.model = model, .device = lean}, false);
    tg_sim *reference = test_sim((tg_sim_desc){.model = model, .backend = TG_BACKEND_CPU});
    const size_t two_copies = sizeof(float[2][3][32][32]);
    for (int steps = 12; steps < 16; steps++) { // some end in blocks, and some in plain passes
      test_step(sim, steps);
      test_step(reference, steps);
      assert_in_range(texture_bytes(sim), two_copies / 2, two_copies);
      test_expect_same(sim, reference);
      assert_in_range(texture_bytes(sim), two_copies / 2, two_copies);
    }
    assert_true(has_used_blocks(sim));
    tg_sim_destroy(reference);
    tg_sim_destroy(sim);
    tg_model_destroy(model);
  }
  tg_device_destroy(lean);
}

static bool finds_nonfinite(tg_sim *sim) {
  bool found = false;
  assert_true(tg_sim_enter(sim, NULL));
  assert_true(sim->runner->executor->ops->nonfinite(sim->runner->executor, &found, NULL));
  tg_sim_leave(sim);
  return found;
}

TEST(an_overwritten_infinity_is_seen_in_blocks_and_out) {
  tg_model *model =
      test_model("grid 33 x 35, edges clamp\nfield h = 1\n"
                 "pass p { h' = step == 6 && x == 32 && y == 34 ? 1 / (h - h) : min(h[1, 0], 1) }");
  for (int blocks = 0; blocks < 2; blocks++) {
    tg_sim *sim = blocked_sim((tg_sim_desc){.model = model}, true);
    if (!blocks) ((tg_fragment *)sim->runner->executor)->block_after = 1e30;
    for (int part = 0; part < 3; part++) {
      test_step(sim, 6);
      assert_int_equal(finds_nonfinite(sim), part == 1);
    }
    assert_int_equal(has_used_blocks(sim), blocks);
    tg_sim_destroy(sim);
  }
  tg_model_destroy(model);
}

TEST(large_finite_values_are_no_fault_in_blocks) {
  tg_model *model = test_model("grid 32 x 32\nfield a = 2e38\nfield r = 0\npass p { r' = a[1, 0] }");
  tg_sim *sim = blocked_sim((tg_sim_desc){.model = model}, true);
  test_step(sim, 6);
  assert_true(has_used_blocks(sim));
  assert_false(finds_nonfinite(sim));
  tg_sim_destroy(sim);
  tg_model_destroy(model);
}

TEST(digests_equal_the_definition) {
  tg_model *model = test_model(
      "grid 37 x 23\nfield a = random() - 0.5\nfield b = 0\npass p { b' = x > 3 ? -a * 0 : (a - a) / 0 }");
  tg_sim *sim = test_sim((tg_sim_desc){.model = model, .backend = TG_BACKEND_FRAGMENT});
  test_step(sim, 1);
  tg_digest digests[2];
  assert_true(tg_sim_enter(sim, NULL));
  assert_true(
      sim->runner->executor->ops->digest(sim->runner->executor, (const int[]){1, 0}, 2, digests, NULL));
  tg_sim_leave(sim);
  for (int i = 0; i < 4; i++) {
    float *values = test_read(sim, i / 2 ? "a" : "b");
    uint32_t sum = 0;
    for (uint32_t cell = 0; cell < 37 * 23; cell++)
      sum += tg_digest_term(tg_canonical_bits(tg_bits(values[cell])), cell, i % 2);
    assert_int_equal(digests[i / 2].lane[i % 2], sum);
    free(values);
  }
  tg_sim_destroy(sim);
  tg_model_destroy(model);
}

// A WebGL2 phone at its worst: no float targets, four draw buffers, and none of its own functions trusted.
static tg_device *poor_device(void) {
  tg_device *device = test_device();
  device->float_targets = false;
  device->limits.draw_buffers = 4;
  device->traits.has_style[TG_SHADER_FRAGMENT] = true;
  device->traits.style[TG_SHADER_FRAGMENT] = (tg_glsl_style){.flush = true};
  return device;
}

TEST(random_models_agree_on_a_poor_device_and_in_blocks) {
  tg_device *poor = poor_device(), *sound = test_device();
  int blocked = 0;
  for (int seed = 1; seed <= random_count; seed++) {
    const random_model generated = random_model_make(9000 + (uint64_t)seed);
    tg_model *model = test_model("%s", generated.source);
    tg_sim_desc desc = {
        .model = model, .width = 32 + seed % 5, .height = 32 + seed % 3, .backend = TG_BACKEND_CPU};
    tg_sim *reference = test_sim(desc);
    desc.device = seed % 2 ? poor : sound;
    desc.device->limits.lean_cells = seed / 2 % 2 ? 0 : INT32_MAX;
    tg_sim *sim = blocked_sim(desc, false);
    test_step(reference, 13);
    test_step(sim, 13);
    if (test_hash(sim) != test_hash(reference)) print_message("seed %d:\n%s", 9000 + seed, generated.source);
    test_expect_same(sim, reference);
    blocked += has_used_blocks(sim);
    tg_sim_destroy(sim);
    tg_sim_destroy(reference);
    tg_model_destroy(model);
    free(generated.source);
  }
  print_message("%d of %d random models ran in blocks\n", blocked, random_count);
  tg_device_destroy(poor);
  tg_device_destroy(sound);
}

int main(int argc, char **argv) {
  if (argc > 1) random_count = (int)strtol(argv[1], NULL, 10);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(without_float_targets_the_state_lives_in_integers_and_the_name_says_so),
      cmocka_unit_test(a_pass_keeps_every_bit_in_either_format),
      cmocka_unit_test(many_deposits_are_exact_with_blending_and_without),
      cmocka_unit_test(a_pass_may_exceed_the_draw_buffers_texture_units_and_uniforms),
      cmocka_unit_test(names_that_glsl_reserves_are_safe),
      cmocka_unit_test(a_grid_that_does_not_fit_is_refused),
      cmocka_unit_test(blocks_follow_every_edge),
      cmocka_unit_test(blocks_count_steps_and_rounds),
      cmocka_unit_test(blocks_stay_in_step_with_reads_writes_strokes_and_resets),
      cmocka_unit_test(a_large_grid_takes_no_more_than_two_copies_of_its_state),
      cmocka_unit_test(an_overwritten_infinity_is_seen_in_blocks_and_out),
      cmocka_unit_test(large_finite_values_are_no_fault_in_blocks),
      cmocka_unit_test(digests_equal_the_definition),
      cmocka_unit_test(random_models_agree_on_a_poor_device_and_in_blocks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
