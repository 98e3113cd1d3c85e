// Prisms and pencils give the CPU's bits. A device with shuffles runs the prisms with them.
#include "compute/plan.h"
#include "compute/rig.h"

#include <stdio.h>
#include <stdlib.h>

static tg_shape prism(int rounds, int lanes, int thread_rows, int columns, int rows, int layers, int ahead) {
  return (tg_shape){TG_METHOD_PRISM, rounds,         lanes,           thread_rows, columns, rows,
                    .unroll = 1,     .ahead = ahead, .layers = layers};
}

static tg_shape pencil(int columns, int rows, int layers, int unroll, int ahead) {
  return (tg_shape){TG_METHOD_PENCIL, 1, 4, 4, columns, rows, .unroll = unroll, .ahead = ahead,
                    .layers = layers};
}

static tg_compute *compute_of(const rig *r) { return (tg_compute *)r->gpu->runner->executor; }

static rig open_in_shape(tg_device *device, const char *source, tg_size size, tg_shape shape) {
  const rig r = rig_open(device, source, size, NULL);
  shape.shuffles = shape.method == TG_METHOD_PRISM && shape.lanes == compute_of(&r)->machine.subgroup;
  tg_compute_force(r.gpu->runner->executor, &shape);
  return r;
}

static void check_shape(tg_device *device, const char *source, tg_size size, tg_shape shape) {
  const rig r = open_in_shape(device, source, size, shape);
  rig_step_and_compare(&r, 2 * (uint64_t)shape.rounds);
  assert_int_equal(tg_compute_shape(r.gpu->runner->executor).method, shape.method);
  assert_int_equal(r.gpu->steps_per_dispatch, shape.rounds);
  assert_false(rig_nonfinite(&r));
  rig_close(&r);
}

static const char *model_of(const char *edges, const char *rule) {
  static char source[512];
  tg_format(source, sizeof source, "grid 8 x 8 x 8, edges %s\nfield u = random()\npass drift { u' = %s }\n",
            edges, rule);
  return source;
}

static const char *const edge_modes[] = {"wrap", "clamp", "mirror", "fixed"};

TEST(prisms_follow_every_edge_mode) {
  const char *rule = "0.5 * u[-2, 0, 0] - 0.25 * u[1, -1, 1] + 0.375 * u[0, 1, -2] + z * u[0, 0, 1]";
  for (int i = 0; i < TG_COUNT(edge_modes); i++) {
    const char *source = model_of(edge_modes[i], rule);
    check_shape(*state, source, (tg_size){{61, 13, 17}}, prism(2, 32, 8, 1 + i % 2, 2 - i % 2, 6, i / 2));
    if (test_long()) check_shape(*state, source, (tg_size){{132, 24, 14}}, prism(3, 32, 6, 4, 3, 14, 1));
  }
}

TEST(pencils_follow_every_edge_mode) {
  const char *rule = "0.5 * u[-5, 0, 0] - 0.25 * u[2, -1, 3] + u[0, 2, -2] + z * u[0, 0, 1] + u[0, 0, -3]";
  for (int i = 0; i < TG_COUNT(edge_modes); i++) {
    const char *source = model_of(edge_modes[i], rule);
    check_shape(*state, source, (tg_size){{20, 7, 9}}, pencil(4, 1, 4, 1, i % 2));
    check_shape(*state, source, (tg_size){{6, 10, 7}}, pencil(2, 2, 5, 1 + i % 2, 1));
  }
}

// Two passes, mixed edges, a read-only field, a 1 x 1 field, and values that change with the step.
static const char busy[] =
    "grid 8 x 8 x 8, edges wrap\n"
    "grid one 1 x 1\n"
    "field level on one = 0.125\n"
    "field ground = random()\n"
    "field heat = random()\n"
    "field flux = 0\n"
    "edges heat: front dirichlet(1), back neumann(0)\n"
    "pass out { flux' = 0.5 * (heat - heat[0, 0, 1]) + ground[0, 1, 0] * level }\n"
    "pass in { heat' = heat + flux[0, 0, -1] - flux[-1, -1, 0] + (x - y + z) * step }\n";

TEST(passes_fuse_with_uniforms_and_gathers) {
  check_shape(*state, busy, (tg_size){{35, 11, 13}}, prism(2, 32, 8, 1, 1, 7, 1));
  check_shape(*state, busy, (tg_size){{12, 11, 5}}, pencil(2, 1, 3, 1, 0));
}

// Each true difference is whole, but the halo sees other values, and divides by zero.
TEST(an_infinity_is_a_fault_only_outside_the_halo) {
  const char *source = "grid 8 x 8 x 8\n"
                       "field u = x + 100 * y + 10000 * z\n"
                       "field v = 0\n"
                       "pass slope {\n"
                       "  u' = u + 1\n"
                       "  let spike = step == 2 && x == 3 && y == 8 && z == 9 ? 0 : 1\n"
                       "  v' = 1 / ((u[1, 0, 0] - u) * (u[0, -1, 0] - u) * (u[0, 0, 1] - u) * spike)\n"
                       "}\n";
  const rig r = open_in_shape(*state, source, (tg_size){{40, 9, 10}}, prism(2, 32, 5, 1, 2, 4, 1));
  rig_step_and_compare(&r, 2);
  assert_false(rig_nonfinite(&r));
  rig_step_and_compare(&r, 2);
  assert_true(rig_nonfinite(&r));
  rig_close(&r);
}

TEST(the_last_steps_values_are_handed_over) {
  tg_error error;
  const char *source = "grid 8 x 8 x 8, edges mirror\n"
                       "field p = random()\nfield before = random()\nfield also = 0\n"
                       "pass wave { p' = 2 * p - before + 0.1 * laplacian(p, 8); before' = p; also' = p }\n"
                       "brush knock { before' = before + 1 }\n";
  const rig r = rig_open(*state, source, (tg_size){{12, 9, 10}}, NULL);
  assert_int_equal(compute_of(&r)->plain[r.model->step.stages->id].kernel.output_count, 2);
  for (uint64_t steps = 1; steps <= 3; steps++) {
    rig_step_and_compare(&r, steps);
    assert_ok(tg_sim_brush(r.gpu, "knock", 0, 0, 0, 0, &error) &&
                  tg_sim_brush(r.cpu, "knock", 0, 0, 0, 0, &error),
              error);
  }
  rig_close(&r);
}

static void check_packing(const rig *r, tg_device *device) {
  tg_error error;
  const tg_size size = tg_size_stacked(r->gpu->sizes[0]);
  const size_t cells = tg_size_cells(size);
  float *expected = calloc(cells, 5 * sizeof(float)), *texels = expected + cells;
  tg_texture texture = {.format = GL_RGBA32F, .width = size.width, .height = size.height};
  tg_target target = {0};
  assert_ok(tg_sim_read(r->cpu, "u", expected, cells, &error) && tg_device_enter(device, &error) &&
                tg_texture_create(device, &texture, NULL, &error) &&
                tg_target_create(device, &target, &texture, 1, NULL, &error) &&
                tg_sim_pack(r->gpu, (const int[]){0}, 1, texture.id, false, &error) &&
                tg_target_read(device, &target, (tg_rect){0, 0, size.width, size.height}, texels, &error),
            error);
  for (size_t i = 0; i < cells; i++) assert_true(texels[4 * i] == expected[i]);
  tg_target_free(device, &target);
  tg_texture_free(device, &texture);
  tg_device_leave(device);
  free(expected);
}

TEST(a_field_may_take_several_storage_blocks) {
  tg_device *device = *state;
  tg_error error;
  const char *source =
      "grid 8 x 8 x 8\n"
      "field u = random()\n"
      "pass stir { u' = 0.1 * laplacian(u) + at(u, z, x, y) - mean(u); deposit(u, cell.yzx, 1) }\n";
  const int64_t limit = device->limits.storage_bytes;
  device->limits.storage_bytes = 4 * 12 * 50;
  const rig r = rig_open(device, source, (tg_size){{10, 11, 12}}, NULL);
  check_shape(device, model_of("wrap", "0.1 * laplacian(u)"), (tg_size){{12, 11, 12}}, pencil(4, 1, 5, 1, 0));
  device->limits.storage_bytes = limit;
  assert_int_equal(compute_of(&r)->storage.fields[0].parts, 3);
  rig_step_and_compare(&r, 3);
  tg_digest digests[2];
  assert_ok(tg_sim_digest(r.gpu, (const int[]){0}, 1, &digests[0], &error) &&
                tg_sim_digest(r.cpu, (const int[]){0}, 1, &digests[1], &error),
            error);
  assert_memory_equal(&digests[0], &digests[1], sizeof *digests);
  check_packing(&r, device);
  rig_close(&r);
}

TEST(the_cost_model_fuses_a_light_rule) {
  const bool software = ((tg_device *)*state)->software;
  const rig r = rig_open(*state, model_of("mirror", "u + 0.1 * laplacian(u)"),
                         software ? (tg_size){{33, 21, 12}} : (tg_size){{257, 255, 129}}, NULL);
  rig_step_and_compare(&r, 13);
  assert_true(r.gpu->steps_per_dispatch > 1);
  rig_close(&r);
}

// Nothing runs, so a software renderer can stand in for a GPU.
TEST(a_gpu_gets_prisms_for_light_rules_only) {
  tg_device gpu = *(tg_device *)*state;
  gpu.software = false;
  gpu.limits.shared_bytes = 48 << 10;
  const char *const rules[] = {"u + 0.1 * laplacian(u)", "u + 0.1 * laplacian(u, 8)"};
  for (int i = 0; i < TG_COUNT(rules); i++) {
    tg_error error;
    tg_chain chain;
    const rig r = rig_open(*state, model_of("wrap", rules[i]), (tg_size){{16, 16, 16}}, NULL);
    assert_ok(
        tg_chain_find(&chain, compute_of(&r), &(tg_work){.stages = r.model->step.stages, .count = 1}, &error),
        error);
    chain.size = (tg_size){{512, 512, 512}};
    tg_compute *pretended = malloc(sizeof *pretended);
    *pretended = *compute_of(&r);
    pretended->device = &gpu;
    pretended->machine = (tg_machine){32, 132, true};
    assert_int_equal(tg_best_prism(pretended, &chain, 100).method, i ? TG_METHOD_PLAIN : TG_METHOD_PRISM);
    free(pretended);
    rig_close(&r);
  }
}

static GladGLES2Context real_gl;
static int validated;

static void GLAD_API_PTR validate(GLuint shader, GLsizei count, const GLchar *const *texts,
                                  const GLint *lengths) {
  FILE *validator = popen("glslangValidator --stdin -S comp --quiet", "w");
  if (validator) fputs(texts[0], validator);
  validated += validator && pclose(validator) == 0 && strstr(texts[0], "= tg_from_lane(tg_remote");
  real_gl.ShaderSource(shader, count, texts, lengths);
}

// Mesa's software renderer may have no shuffles, so the reference compiler stands in for a driver.
TEST(a_prism_with_shuffles_is_valid) {
  if (system("command -v glslangValidator > /dev/null") != 0) test_skip("glslangValidator is not installed");
  tg_device *device = *state;
  tg_shape shape = prism(2, 32, 8, 2, 2, 7, 1);
  shape.shuffles = true;
  const rig r = rig_open(device, busy, (tg_size){{35, 11, 13}}, &shape);
  compute_of(&r)->machine.subgroup = 32;
  real_gl = device->gl;
  device->gl.ShaderSource = validate;
  tg_sim_step(r.gpu, 2, NULL);
  device->gl = real_gl;
  rig_close(&r);
  assert_int_equal(validated, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(prisms_follow_every_edge_mode),
      cmocka_unit_test(pencils_follow_every_edge_mode),
      cmocka_unit_test(passes_fuse_with_uniforms_and_gathers),
      cmocka_unit_test(an_infinity_is_a_fault_only_outside_the_halo),
      cmocka_unit_test(the_last_steps_values_are_handed_over),
      cmocka_unit_test(a_field_may_take_several_storage_blocks),
      cmocka_unit_test(the_cost_model_fuses_a_light_rule),
      cmocka_unit_test(a_gpu_gets_prisms_for_light_rules_only),
      cmocka_unit_test(a_prism_with_shuffles_is_valid),
  };
  return cmocka_run_group_tests(tests, open_device, close_device);
}
