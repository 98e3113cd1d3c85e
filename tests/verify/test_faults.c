// Faults planted in GL calls and in a back end must each be caught, and placed at the right step and cell.
#include "gl/gl.h"
#include "sim/private.h"
#include "support/test.h"
#include "verify/verifier.h"

// The initial height is one spike at (5, 2), so each fault's first victim can be worked out by hand: after
// step s, only cells within s of the spike have moved.
enum { WIDTH = 48, HEIGHT = 40, CELLS = WIDTH * HEIGHT, H = 0, V = 1 };
static const char WAVE[] = "grid 48 x 40, edges wrap\nparam k = 0.1\n"
                           "field h = x == 5 && y == 2 ? 1 : 0\nfield v = 0\n"
                           "pass wave { v' = v + k * laplacian(h); h' = h + v' }\n";

static tg_error error;
static tg_device *device;
static GladGLES2Context real_gl;
static tg_model *model;
static tg_sim *sim;
static tg_verifier *verifier;
static const tg_executor_ops *real;
static tg_executor_ops planted;
static uint64_t fault_step;

static void begin_with(const char *source, tg_sim_desc desc) {
  desc.model = model = tg_model_compile(source, strlen(source), "wave.tg", &error);
  desc.device = device;
  assert_ok(model && (sim = tg_sim_create(&desc, &error)) &&
                (verifier = tg_verifier_create(sim, NULL, &error)),
            error);
  real = sim->runner->executor->ops;
  planted = *real;
  sim->runner->executor->ops = &planted;
}

static void begin(tg_backend backend) { begin_with(WAVE, (tg_sim_desc){.backend = backend}); }

static int end(void **state) {
  (void)state;
  device->gl = real_gl;
  tg_verifier_destroy(verifier);
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  verifier = NULL, sim = NULL, model = NULL;
  return 0;
}

static void step(uint64_t steps) { assert_ok(tg_verifier_step(verifier, steps, &error), error); }

// `hint` is the only hint that may be given; NULL asks for none, and "*" leaves that open.
static void expect(uint64_t at_step, const char *pass, const char *field, int x, int y, const char *hint) {
  const tg_report *report = &verifier->report;
  char place[200];
  tg_format(place, sizeof place, "first mismatch at step %d, pass '%s', field '%s', cell x %d, y %d\n",
            (int)at_step, pass, field, x, y);
  assert_fails(tg_verifier_step(verifier, 24, &error), error, TG_ERROR_STATE, place);
  assert_contains(tg_verifier_json(verifier), "\"verdict\":\"fail\"");
  if (hint && *hint == '*') return;
  assert_int_equal(report->hint_count, hint ? 1 : 0);
  if (hint) assert_string_equal(report->hints[0].kind, hint);
}

/* ---- Faults in the back end ---- */

static void get(tg_executor *self, int field, float *values) {
  assert_ok(real->read(self, field, 0, HEIGHT, values, &error), error);
}

static void put(tg_executor *self, int field, const float *values) {
  assert_ok(real->write(self, field, 0, HEIGHT, values, &error), error);
}

static uint64_t one_step(tg_executor *self, const tg_work *work) {
  tg_work one = *work;
  one.rounds = 1;
  return real->dispatch(self, &one, &error);
}

static uint64_t update_in_place(tg_executor *self, const tg_work *work, tg_error *unused) {
  (void)work, (void)unused;
  float h[HEIGHT][WIDTH], v[HEIGHT][WIDTH];
  get(self, H, h[0]), get(self, V, v[0]);
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) {
      const float around = h[y][(x + WIDTH - 1) % WIDTH] + h[y][(x + 1) % WIDTH] +
                           h[(y + HEIGHT - 1) % HEIGHT][x] + h[(y + 1) % HEIGHT][x];
      v[y][x] += 0.1f * (around - 4 * h[y][x]);
      h[y][x] += v[y][x];
    }
  put(self, H, h[0]), put(self, V, v[0]);
  return 1;
}

TEST(an_update_in_place) {
  begin(TG_BACKEND_FRAGMENT);
  step(0);
  planted.dispatch = update_in_place;
  expect(1, "wave", "h", 6, 1, NULL); // the first cell to read a neighbour that has already moved
}

static uint64_t miss_swap(tg_executor *self, const tg_work *work, tg_error *unused) {
  (void)unused;
  return work->uniforms.step + 1 == fault_step ? 1 : one_step(self, work);
}

TEST(a_missed_swap) {
  begin(TG_BACKEND_FRAGMENT);
  fault_step = 2;
  planted.dispatch = miss_swap;
  expect(2, "wave", "h", 5, 0, "never_written");
}

static float stale[2][CELLS];

// The step after the reset reads the copy that the reset forgot.
static uint64_t read_stale_copy(tg_executor *self, const tg_work *work, tg_error *unused) {
  (void)unused;
  if (work->rounds_are_steps && work->uniforms.step == 0) put(self, H, stale[H]), put(self, V, stale[V]);
  return one_step(self, work);
}

TEST(a_reset_of_one_buffer) {
  begin(TG_BACKEND_FRAGMENT);
  step(1);
  assert_ok(tg_sim_read(sim, "h", stale[H], CELLS, &error) && tg_sim_read(sim, "v", stale[V], CELLS, &error),
            error);
  planted.dispatch = read_stale_copy;
  assert_ok(tg_sim_reset(sim, 0, &error), error);
  expect(1, "wave", "h", 5, 0, NULL);
}

static bool clear_nothing(tg_executor *self, tg_error *unused) { return (void)self, (void)unused, true; }

static uint64_t skip_velocity(tg_executor *self, const tg_work *work, tg_error *failure) {
  return work->stages == model->initial[V].stages ? 1 : real->dispatch(self, work, failure);
}

TEST(a_reset_without_the_velocity) {
  begin(TG_BACKEND_COMPUTE);
  step(1);
  planted.clear = clear_nothing;
  planted.dispatch = skip_velocity;
  assert_ok(tg_sim_reset(sim, 0, &error), error);
  expect(0, "initial", "v", 5, 1, NULL);
}

// Does `rounds` steps as if fused, and flips the last bit of v(6, 2) at the end of step fault_step.
static uint64_t flip_a_bit(tg_executor *self, const tg_work *work, tg_error *unused) {
  (void)unused;
  tg_work one = *work;
  for (uint64_t round = 0; round < work->rounds && round < 8; round++) {
    one_step(self, &one);
    if (++one.uniforms.step != fault_step) continue;
    float v[HEIGHT][WIDTH];
    get(self, V, v[0]);
    v[2][6] = tg_from_bits(tg_bits(v[2][6]) ^ 1);
    put(self, V, v[0]);
  }
  return one.uniforms.step - work->uniforms.step;
}

TEST(one_wrong_bit_inside_a_fused_dispatch) {
  begin(TG_BACKEND_COMPUTE);
  fault_step = 11;
  planted.dispatch = flip_a_bit;
  expect(11, "wave", "v", 6, 2, "rounding_only");
  assert_contains(error.message, "(1 ULP apart)");
  assert_contains(error.message, "cells that differ: 1 of 1920");
  assert_contains(error.message, "pass 3 of 8 that ran as one fused dispatch");
  int width, height;
  const uint8_t *map = tg_verifier_map(verifier, &width, &height);
  for (int i = 0; i < width * height; i++) assert_int_equal(map[4 * i] != map[4 * i + 1], i == 2 * WIDTH + 6);
}

static uint64_t flip_a_bit_once(tg_executor *self, const tg_work *work, tg_error *failure) {
  const uint64_t done = flip_a_bit(self, work, failure);
  if (work->uniforms.step + done >= fault_step) fault_step = UINT64_MAX;
  return done;
}

TEST(a_fault_that_will_not_come_back_is_still_a_failure) {
  begin(TG_BACKEND_COMPUTE);
  fault_step = 16;
  planted.dispatch = flip_a_bit_once;
  expect(16, "wave", "v", 6, 2, "*");
  assert_contains(error.message, "did not come back");
}

static uint64_t spoil_first_pass(tg_executor *self, const tg_work *work, tg_error *failure) {
  tg_work one = *work;
  one.rounds = one.count = 1;
  const uint64_t done = real->dispatch(self, &one, failure);
  const float row[WIDTH] = {[7] = 9};
  if (work->stages == model->step.stages && work->uniforms.step + 1 == fault_step)
    real->write(self, H, 3, 1, row, failure);
  return done;
}

TEST(a_fault_that_the_next_pass_overwrites) {
  begin_with("grid 48 x 40\nfield h = 0\npass first { h' = h[1, 0] }\npass wipe { h' = 0 }\n",
             (tg_sim_desc){.backend = TG_BACKEND_FRAGMENT});
  fault_step = 4;
  planted.dispatch = spoil_first_pass;
  expect(4, "first", "h", 7, 3, NULL);
}

static uint64_t negate_a_zero(tg_executor *self, const tg_work *work, tg_error *failure) {
  const uint64_t done = one_step(self, work);
  const float row[WIDTH] = {[7] = -0.0f};
  if (work->uniforms.step + 1 == fault_step) real->write(self, 0, 3, 1, row, failure);
  return done;
}

// The next step wipes the fault, so only a digest can see it.
TEST(a_shaders_digest_sees_the_sign_of_a_zero) {
  for (tg_backend backend = TG_BACKEND_FRAGMENT; backend <= TG_BACKEND_COMPUTE; backend++) {
    begin_with("void mainImage(out vec4 c, vec2 p) { c = vec4(0, uintBitsToFloat(uint(p.x) << 31), 0, 0); }",
               (tg_sim_desc){.backend = backend, .width = WIDTH, .height = 3000});
    const bool software = device->software;
    device->software = false;
    step(1);
    fault_step = 3;
    planted.dispatch = negate_a_zero;
    assert_fails(tg_verifier_step(verifier, 5, &error), error, TG_ERROR_STATE, "step 3");
    device->software = software;
    end(NULL);
  }
}

TEST(a_digest_sees_one_wrong_cell) {
  for (tg_backend backend = TG_BACKEND_FRAGMENT; backend <= TG_BACKEND_COMPUTE; backend++) {
    begin_with("grid 48 x 2800\nfield h = 0\npass first { h' = h[1, 0] }\npass wipe { h' = 0 }\n",
               (tg_sim_desc){.backend = backend});
    const bool software = device->software;
    device->software = false; // or it would read back instead
    fault_step = 2;
    planted.dispatch = spoil_first_pass;
    expect(2, "first", "h", 7, 3, NULL);
    device->software = software;
    end(NULL);
  }
}

/* ---- Faults in GL ---- */

static void (*before_draw)(void);

static void GLAD_API_PTR draw_arrays(GLenum mode, GLint first, GLsizei count) {
  before_draw();
  real_gl.DrawArrays(mode, first, count);
}

static void GLAD_API_PTR draw_instances(GLenum mode, GLint first, GLsizei count, GLsizei instances) {
  before_draw();
  real_gl.DrawArraysInstanced(mode, first, count, instances);
}

static void leave_state(void (*action)(void)) {
  step(0);
  before_draw = action;
  device->gl.DrawArrays = draw_arrays;
  device->gl.DrawArraysInstanced = draw_instances;
}

static void cull(void) {
  real_gl.Enable(GL_CULL_FACE);
  real_gl.CullFace(GL_FRONT_AND_BACK);
}

TEST(culling_left_on) {
  begin(TG_BACKEND_FRAGMENT);
  leave_state(cull);
  expect(1, "wave", "h", 5, 1, "never_written");
}

static void blend(void) {
  real_gl.Enable(GL_BLEND);
  real_gl.BlendColor(0.5f, 0.5f, 0.5f, 0.5f);
  real_gl.BlendFunc(GL_CONSTANT_COLOR, GL_ZERO);
}

TEST(blending_left_on) {
  begin(TG_BACKEND_FRAGMENT);
  leave_state(blend);
  expect(1, "wave", "h", 5, 1, "scale");
  assert_contains(error.message, "0.5 times");
}

static void spare_the_border(void) {
  real_gl.Enable(GL_SCISSOR_TEST);
  real_gl.Scissor(1, 1, WIDTH - 2, HEIGHT - 2);
}

TEST(an_unwritten_border) {
  begin(TG_BACKEND_FRAGMENT);
  leave_state(spare_the_border);
  expect(2, "wave", "h", 5, 0, "edges_only"); // the wave reaches row 0 in its second step
}

static void GLAD_API_PTR store_half(GLenum target, GLsizei levels, GLenum format, GLsizei width,
                                    GLsizei height) {
  real_gl.TexStorage2D(target, levels, format == GL_RGBA32F && width == WIDTH ? GL_RGBA16F : format, width,
                       height);
}

TEST(half_floats) {
  device->gl.TexStorage2D = store_half;
  begin(TG_BACKEND_FRAGMENT);
  expect(1, "wave", "h", 5, 1, "half_precision"); // 1 is a half float, and 0.1 is not
}

static void GLAD_API_PTR read_flipped(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                                      GLenum type, void *pixels) {
  for (int row = 0; row < height; row++)
    real_gl.ReadPixels(x, HEIGHT - 1 - y - row, width, 1, format, type,
                       (float *)pixels + 4 * (size_t)(row * width));
}

TEST(flipped_rows) {
  begin(TG_BACKEND_FRAGMENT);
  device->gl.ReadPixels = read_flipped;
  expect(0, "initial", "h", 5, 2, "rows_flipped");
}

static void GLAD_API_PTR read_nothing(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                                      GLenum type, void *pixels) {
  (void)x, (void)y, (void)width, (void)height, (void)format, (void)type, (void)pixels;
}

TEST(a_read_back_that_quietly_fails) {
  // The state never changes, so memory left from an earlier read would look right.
  begin_with("grid 3 x 5\nfield h = 1 + x\npass hold { h' = h }\n",
             (tg_sim_desc){.backend = TG_BACKEND_FRAGMENT});
  step(2);
  device->gl.ReadPixels = read_nothing;
  assert_fails(tg_verifier_step(verifier, 9, &error), error, TG_ERROR_DEVICE,
               "step 3, after pass 'hold': the read-back failed");
  assert_contains(tg_verifier_json(verifier), "\"verdict\":null");
}

static tg_filter filter;

// Copies h by sampling a quarter of a texel off centre, which only nearest filtering forgives.
static uint64_t copy_by_sampling(tg_executor *self, const tg_work *work, tg_error *unused) {
  (void)work, (void)unused;
  static float texels[CELLS][4], h[CELLS];
  tg_texture from = {.format = GL_RGBA32F, .width = WIDTH, .height = HEIGHT}, to = from;
  tg_target target = {0};
  tg_program program = {0};
  const char *source =
      "#version 300 es\nprecision highp float; uniform highp sampler2D state; in vec2 uv; out vec4 next;"
      "void main() { next = texture(state, uv + vec2(0.25 / 48.0, 0)); }";
  assert_ok(tg_texture_create(device, &from, NULL, &error) && tg_texture_create(device, &to, NULL, &error) &&
                tg_target_create(device, &target, &to, 1, NULL, &error) &&
                tg_program_create(device, &program, NULL, source, &error) &&
                real->pack(self, (const int[]){H}, 1, from.id, false, &error),
            error);
  const tg_binding state = {.name = "state", .texture = from.id, .filter = filter};
  assert_ok(
      tg_draw(device,
              &(tg_draw_desc){.program = &program, .target = &target, .textures = &state, .texture_count = 1},
              &error) &&
          tg_target_read(device, &target, (tg_rect){0}, texels, &error),
      error);
  for (int i = 0; i < CELLS; i++) h[i] = texels[i][0];
  put(self, H, h);
  tg_program_free(device, &program), tg_target_free(device, &target);
  tg_texture_free(device, &from), tg_texture_free(device, &to);
  return 1;
}

TEST(linear_filtering) {
  begin_with("grid 48 x 40\nfield h = x == 5 && y == 2\npass hold { h' = h }\n",
             (tg_sim_desc){.backend = TG_BACKEND_FRAGMENT});
  step(0);
  planted.dispatch = copy_by_sampling;
  step(2);
  filter = TG_FILTER_LINEAR;
  expect(3, "hold", "h", 4, 2, NULL);
}

TEST(a_shader_has_no_verdict_until_its_pass_has_run) {
  const tg_shader shader = {.pass = "p", .source = "void main() { gl_FragColor = vec4(1); }"};
  begin_with("grid 2 x 2\nfield h = 0\nevery 5, last { pass p { h' = 1 } }\n",
             (tg_sim_desc){.shaders = &shader, .shader_count = 1});
  assert_fails(tg_verifier_passed(verifier, &error), error, TG_ERROR_INPUT, "has not been checked");
  step(4);
  assert_fails(tg_verifier_passed(verifier, &error), error, TG_ERROR_INPUT, "'p' never ran in 4 steps");
  assert_contains(tg_verifier_json(verifier), "\"verdict\":null");
  step(1);
  assert_ok(tg_verifier_passed(verifier, &error), error);
  assert_ok(tg_sim_step(sim, 1, &error), error);
  assert_fails(tg_verifier_passed(verifier, &error), error, TG_ERROR_INPUT, "has not been checked");
}

int main(void) {
#define FAULT(test) cmocka_unit_test_teardown(test, end)
  const struct CMUnitTest tests[] = {
      FAULT(an_update_in_place),
      FAULT(a_missed_swap),
      FAULT(a_reset_of_one_buffer),
      FAULT(a_reset_without_the_velocity),
      FAULT(one_wrong_bit_inside_a_fused_dispatch),
      FAULT(a_fault_that_will_not_come_back_is_still_a_failure),
      FAULT(a_fault_that_the_next_pass_overwrites),
      FAULT(a_digest_sees_one_wrong_cell),
      FAULT(a_shaders_digest_sees_the_sign_of_a_zero),
      FAULT(culling_left_on),
      FAULT(blending_left_on),
      FAULT(an_unwritten_border),
      FAULT(half_floats),
      FAULT(flipped_rows),
      FAULT(a_read_back_that_quietly_fails),
      FAULT(linear_filtering),
      FAULT(a_shader_has_no_verdict_until_its_pass_has_run),
  };
  device = tg_device_create(NULL, &error);
  assert_ok(device, error);
  real_gl = device->gl;
  const int failed = cmocka_run_group_tests(tests, NULL, NULL);
  tg_device_destroy(device);
  return failed;
}
