// The device, the draw function, and living in a host's context.
#include "gl/context.h"
#include "gl/gl.h"
#include "gl/host.h"
#include "support/devices.h"

#define EGL_NO_X11
#include <glad/egl.h>

#include <stdlib.h>
#include <string.h>

static const char ripples[] =
    "grid 7 x 5, edges mirror\ngrid drops 4 x 2\nfield h = x == 6 && y == 0\nfield wet = 0\n"
    "field p on drops = 7 * random()\n"
    "repeat 3 { pass spread { h' = h + 0.2 * laplacian(h) - mean(h) / 9 } }\n"
    "pass fall on drops { deposit(wet, vec2(p, 1), 3) }\nbrush dab { h' = stroke < 2 ? 1 : h }";

/* ---- The draw function ---- */

typedef struct scene {
  tg_device *device;
  tg_texture textures[2];
  tg_target target;
  tg_program program;
  tg_binding source;
  tg_uniform gain;
  tg_draw_desc draw;
} scene;

// A draw that doubles the second texture into the first.
static void open_scene(scene *s) {
  static const float two = 2, texels[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
  tg_error error;
  *s = (scene){.device = test_device(), .gain = TG_FLOAT_ARRAY("gain", &two, 1)};
  assert_ok(tg_device_enter(s->device, &error), error);
  for (int i = 0; i < 2; i++) {
    s->textures[i] = (tg_texture){.format = GL_RGBA32F, .width = 1, .height = 2};
    assert_ok(tg_texture_create(s->device, &s->textures[i], texels, &error), error);
  }
  assert_ok(tg_target_create(s->device, &s->target, s->textures, 1, NULL, &error), error);
  assert_ok(
      tg_program_create(
          s->device, &s->program, NULL,
          "#version 300 es\nprecision highp float;\nuniform highp sampler2D source;\nuniform float gain;\n"
          "in vec2 uv;\nout vec4 colour;\nvoid main() { colour = gain * texture(source, uv); }",
          &error),
      error);
  s->source = (tg_binding){.name = "source", .texture = s->textures[1].id};
  s->draw = (tg_draw_desc){.program = &s->program,
                           .target = &s->target,
                           .textures = &s->source,
                           .texture_count = 1,
                           .uniforms = &s->gain,
                           .uniform_count = 1};
}

static void close_scene(scene *s) {
  tg_error error;
  assert_ok(tg_device_check(s->device, "testing", &error), error);
  tg_program_free(s->device, &s->program);
  tg_device_leave(s->device);
  tg_device_destroy(s->device);
}

TEST(a_draw_refuses_its_own_target_and_a_missing_input) {
  scene s;
  tg_error error;
  open_scene(&s);
  s.source.texture = s.textures[0].id;
  assert_fails(tg_draw(s.device, &s.draw, &error), error, TG_ERROR_INPUT, "its own target, through 'source'");
  s.source.texture = s.textures[1].id;
  s.gain.scalar = GL_INT;
  assert_fails(tg_draw(s.device, &s.draw, &error), error, TG_ERROR_INPUT, "'gain' the wrong type");
  s.gain.name = "gian";
  assert_fails(tg_draw(s.device, &s.draw, &error), error, TG_ERROR_INPUT, "no value for the uniform 'gain'");
  close_scene(&s);
}

TEST(an_asynchronous_read_gives_the_target_as_it_was_when_it_started) {
  scene s;
  tg_error error;
  tg_readback readback = {0};
  open_scene(&s);
  assert_false(tg_readback_ready(s.device, &readback));
  assert_ok(tg_draw(s.device, &s.draw, &error), error);
  assert_ok(tg_readback_start(s.device, &readback, &s.target, (tg_rect){0, 1, 1, 1}, &error), error);
  tg_clear(s.device, &s.target, (tg_rect){0}, (const float[4]){0});
  s.device->gl.Finish();
  assert_true(tg_readback_ready(s.device, &readback));
  float texel[4];
  assert_ok(tg_readback_take(s.device, &readback, texel, &error), error);
  assert_memory_equal(texel, ((float[]){10, 12, 14, 16}), sizeof texel);
  assert_fails(tg_readback_take(s.device, &readback, texel, &error), error, TG_ERROR_INPUT, "no read-back");
  tg_readback_free(s.device, &readback);
  close_scene(&s);
}

static GLenum GLAD_API_PTR context_lost(void) { return GL_CONTEXT_LOST; }

TEST(a_lost_context_stays_lost) {
  tg_device *device = test_device();
  const PFNGLGETERRORPROC real = device->gl.GetError;
  tg_error error;
  assert_ok(tg_device_enter(device, &error), error);
  device->gl.GetError = context_lost;
  assert_fails(tg_device_check(device, "stepping", &error), error, TG_ERROR_DEVICE, "lost while stepping");
  device->gl.GetError = real;
  assert_fails(tg_device_check(device, "reading", &error), error, TG_ERROR_DEVICE, "lost while reading");
  tg_device_leave(device);
  tg_device_destroy(device);
}

static GLenum GLAD_API_PTR guilty(void) { return GL_GUILTY_CONTEXT_RESET; }
static GLenum GLAD_API_PTR recovered(void) { return GL_NO_ERROR; }

TEST(no_result_is_given_after_a_reset) {
  tg_model *model = test_model("%s", ripples);
  for (tg_backend backend = TG_BACKEND_FRAGMENT; backend <= TG_BACKEND_COMPUTE; backend++) {
    tg_device *device = test_device();
    assert_non_null(device->reset_status);
    tg_sim *sim = test_sim((tg_sim_desc){.model = model, .backend = backend, .device = device});
    test_step(sim, 2);
    tg_error error;
    float values[35];
    device->reset_status = guilty;
    assert_fails(tg_sim_read(sim, "h", values, 35, &error), error, TG_ERROR_DEVICE, "because of this run");
    device->reset_status = recovered;
    assert_fails(tg_sim_finish(sim, &error), error, TG_ERROR_DEVICE, "the driver reset the GPU");
    tg_sim_destroy(sim);
    tg_device_destroy(device);
  }
  tg_model_destroy(model);
}

TEST(a_device_is_chosen_by_index_or_by_name) {
  tg_device_list list;
  tg_error error;
  assert_ok(tg_device_list_all(&list, &error), error);
  const char *const choices[] = {"0", list.names[0] + 1};
  for (int i = 0; i < 2; i++) {
    tg_device *device = tg_device_create(&(tg_device_desc){.choice = choices[i]}, &error);
    assert_ok(device, error);
    assert_string_equal(tg_device_name(device), list.names[0]);
    tg_device_destroy(device);
  }
  assert_fails(tg_device_create(&(tg_device_desc){.choice = "abacus"}, &error), error, TG_ERROR_DEVICE,
               list.names[0]);
  assert_fails(tg_device_create(&(tg_device_desc){.choice = "99"}, &error), error, TG_ERROR_DEVICE,
               "no device matches '99'");
}

/* ---- A host ---- */

// The host is played by a device of ours, which the test keeps entered.
static tg_device *host;

static tg_gl_function host_function(const char *name) { return tg_context_function(host->context, name); }

static tg_device *join_host(void) {
  tg_error error;
  tg_device *device = tg_device_create(&(tg_device_desc){.get_proc_address = host_function}, &error);
  assert_ok(device, error);
  return device;
}

static const GLenum switches[] = {GL_CULL_FACE,    GL_BLEND,        GL_DEPTH_TEST,
                                  GL_STENCIL_TEST, GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD};

// Leaves on everything that could spoil a draw.
static void spoil_drawing(const GladGLES2Context *gl) {
  for (int i = 0; i < TG_COUNT(switches); i++) gl->Enable(switches[i]);
  gl->CullFace(GL_FRONT_AND_BACK);
  gl->FrontFace(GL_CW);
  gl->BlendFunc(GL_ZERO, GL_ONE);
  gl->BlendEquation(GL_FUNC_SUBTRACT);
  gl->DepthFunc(GL_NEVER);
  gl->Scissor(1, 1, 1, 1);
  gl->Viewport(2, 3, 1, 1);
  gl->ColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
}

// The same for uploads and read-backs, with objects of the host's on the bindings that we use.
static void spoil_bindings(const GladGLES2Context *gl) {
  GLuint buffer, texture, sampler, framebuffer, vertex_array;
  gl->GenBuffers(1, &buffer);
  gl->BindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
  gl->BufferData(GL_PIXEL_PACK_BUFFER, 1024, NULL, GL_STATIC_DRAW);
  gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, 256, 64);
  gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, buffer);
  gl->BindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
  gl->GenTextures(1, &texture);
  gl->BindTexture(GL_TEXTURE_2D, texture);
  gl->GenSamplers(1, &sampler);
  gl->BindSampler(0, sampler);
  gl->GenFramebuffers(1, &framebuffer);
  gl->BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  gl->GenVertexArrays(1, &vertex_array);
  gl->BindVertexArray(vertex_array);
  gl->PixelStorei(GL_PACK_ROW_LENGTH, 11);
  gl->PixelStorei(GL_UNPACK_SKIP_ROWS, 2);
  gl->PixelStorei(GL_UNPACK_ALIGNMENT, 8);
}

typedef struct snapshot {
  GLint values[40][4];
  GLint64 slots[3][2];
} snapshot;

static snapshot take_snapshot(const GladGLES2Context *gl) {
  static const GLenum names[] = {GL_CULL_FACE,
                                 GL_BLEND,
                                 GL_DEPTH_TEST,
                                 GL_STENCIL_TEST,
                                 GL_SCISSOR_TEST,
                                 GL_RASTERIZER_DISCARD,
                                 GL_DITHER,
                                 GL_CULL_FACE_MODE,
                                 GL_FRONT_FACE,
                                 GL_BLEND_SRC_RGB,
                                 GL_BLEND_DST_ALPHA,
                                 GL_BLEND_EQUATION_RGB,
                                 GL_DEPTH_FUNC,
                                 GL_SCISSOR_BOX,
                                 GL_VIEWPORT,
                                 GL_COLOR_WRITEMASK,
                                 GL_PIXEL_PACK_BUFFER_BINDING,
                                 GL_PIXEL_UNPACK_BUFFER_BINDING,
                                 GL_SHADER_STORAGE_BUFFER_BINDING,
                                 GL_UNIFORM_BUFFER_BINDING,
                                 GL_COPY_READ_BUFFER_BINDING,
                                 GL_COPY_WRITE_BUFFER_BINDING,
                                 GL_TEXTURE_BINDING_2D,
                                 GL_SAMPLER_BINDING,
                                 GL_ACTIVE_TEXTURE,
                                 GL_READ_FRAMEBUFFER_BINDING,
                                 GL_DRAW_FRAMEBUFFER_BINDING,
                                 GL_VERTEX_ARRAY_BINDING,
                                 GL_CURRENT_PROGRAM,
                                 GL_PACK_ROW_LENGTH,
                                 GL_UNPACK_SKIP_ROWS,
                                 GL_UNPACK_ALIGNMENT};
  snapshot s = {0};
  for (int i = 0; i < TG_COUNT(names); i++) gl->GetIntegerv(names[i], s.values[i]);
  for (int slot = 0; slot < 3; slot++) {
    gl->GetInteger64i_v(GL_SHADER_STORAGE_BUFFER_BINDING, slot, &s.slots[slot][0]);
    gl->GetInteger64i_v(GL_SHADER_STORAGE_BUFFER_START, slot, &s.slots[slot][1]);
  }
  assert_int_equal(gl->GetError(), GL_NO_ERROR);
  return s;
}

// Steps, strokes, writes and reads, against the CPU. `between` runs before each, if given.
static void exercise(tg_device *device, tg_backend backend, void (*between)(const GladGLES2Context *)) {
  tg_model *model = test_model("%s", ripples);
  tg_sim *sims[] = {test_sim((tg_sim_desc){.model = model, .backend = backend, .device = device}),
                    test_sim((tg_sim_desc){.model = model, .backend = TG_BACKEND_CPU})};
  for (uint64_t steps = 1; steps <= 3; steps++) {
    for (int i = 0; i < 2; i++) {
      if (between) between(&device->gl);
      test_step(sims[i], steps);
      if (between) between(&device->gl);
      assert_true(tg_sim_brush(sims[i], "dab", (float)steps, 1, 2, 2, NULL));
      if (between) between(&device->gl);
      if (steps == 2) test_write(sims[i], "wet", (const float[35]){1, 2, 3, [34] = 4});
    }
    test_expect_same(sims[0], sims[1]);
  }
  tg_error error;
  assert_ok(tg_sim_finish(sims[0], &error), error);
  for (int i = 0; i < 2; i++) tg_sim_destroy(sims[i]);
  tg_model_destroy(model);
}

TEST(state_left_on_before_each_draw_changes_nothing) {
  tg_device *device = test_device();
  assert_true(tg_device_enter(device, NULL));
  exercise(device, TG_BACKEND_FRAGMENT, spoil_drawing);
  tg_device_leave(device);
  tg_device_destroy(device);
}

TEST(a_host_keeps_its_state_and_its_context) {
  host = test_device();
  assert_true(tg_device_enter(host, NULL));
  spoil_drawing(&host->gl);
  spoil_bindings(&host->gl);
  const snapshot before = take_snapshot(&host->gl);
  for (int i = 0; i < 4; i++) {
    tg_device *device = i / 2 ? test_device() : join_host();
    exercise(device, i % 2 ? TG_BACKEND_COMPUTE : TG_BACKEND_FRAGMENT, NULL);
    tg_device_destroy(device);
    const snapshot after = take_snapshot(&host->gl);
    assert_memory_equal(&after, &before, sizeof before);
  }
  tg_device_leave(host);

  tg_error error;
  assert_fails(tg_device_create(&(tg_device_desc){.get_proc_address = host_function}, &error), error,
               TG_ERROR_DEVICE, "no OpenGL context is current");
  tg_device_destroy(host);
}

#define EGL(type, name) ((type)host_function(name))

// An alpha test that nothing passes would drop every fragment.
static void spoil_compatibility(const GladGLES2Context *gl) {
  spoil_drawing(gl);
  ((void(GLAD_API_PTR *)(GLenum, GLfloat))host_function("glAlphaFunc"))(GL_NEVER, 0);
  gl->Enable(TG_GL_ALPHA_TEST);
}

#define DESKTOP(name, ...) ((void(GLAD_API_PTR *)(__VA_ARGS__))host_function(name))

// A host may change these at any time, long after the probe.
static void check_desktop_modes(tg_device *device, bool core) {
  enum { SWAP_OUT = 0x0d00, SWAP_IN = 0x0cf0, CLAMP_READ = 0x891c, CLAMP_FRAGMENT = 0x891b };
  enum { POLYGON_MODE = 0x0b40, LINE = 0x1b01, CLIP_ORIGIN = 0x935c, UPPER_LEFT = 0x8ca2, DEPTHS = 0x935f };
  enum { RED_SCALE = 0x0d14, GREEN_BIAS = 0x0d19, MAP_COLOUR = 0x0d10, IN_CORE = 5 };
  static const GLint modes[][2] = {
      {SWAP_OUT, 1},       {SWAP_IN, 1},   {CLAMP_READ, 1}, {POLYGON_MODE, LINE}, {CLIP_ORIGIN, UPPER_LEFT},
      {CLAMP_FRAGMENT, 1}, {RED_SCALE, 2}, {GREEN_BIAS, 1}, {MAP_COLOUR, 1}};
  for (int i = 0; i < (core ? IN_CORE : TG_COUNT(modes)); i++) {
    const GLenum name = modes[i][0];
    const GLint value = modes[i][1];
    if (name == SWAP_OUT || name == SWAP_IN)
      device->gl.PixelStorei(name, value);
    else if (name == POLYGON_MODE)
      DESKTOP("glPolygonMode", GLenum, GLenum)(GL_FRONT_AND_BACK, value);
    else if (name == CLIP_ORIGIN)
      DESKTOP("glClipControl", GLenum, GLenum)(value, DEPTHS);
    else if (name == CLAMP_READ || name == CLAMP_FRAGMENT)
      DESKTOP("glClampColor", GLenum, GLenum)(name, value);
    else
      DESKTOP("glPixelTransferi", GLenum, GLint)(name, value);
    exercise(device, TG_BACKEND_FRAGMENT, NULL);
    GLint after[2];
    device->gl.GetIntegerv(name, after);
    assert_int_equal(after[0], value);
  }
}

static void exercise_desktop_host(bool core) {
  const EGLint profile =
      core ? EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT : EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT;
  const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                           4,
                           EGL_CONTEXT_MINOR_VERSION,
                           3,
                           EGL_CONTEXT_OPENGL_PROFILE_MASK,
                           profile,
                           EGL_NONE};
  host = test_device();
  assert_true(tg_device_enter(host, NULL));
  EGLDisplay display = EGL(PFNEGLGETCURRENTDISPLAYPROC, "eglGetCurrentDisplay")();
  EGL(PFNEGLBINDAPIPROC, "eglBindAPI")(EGL_OPENGL_API);
  EGLContext context = EGL(PFNEGLCREATECONTEXTPROC, "eglCreateContext")(display, NULL, NULL, wanted);
  assert_non_null(context);
  assert_true(EGL(PFNEGLMAKECURRENTPROC, "eglMakeCurrent")(display, NULL, NULL, context));

  tg_device *device = join_host();
  assert_true(device->desktop);
  exercise(device, TG_BACKEND_FRAGMENT, core ? spoil_drawing : spoil_compatibility);
  exercise(device, TG_BACKEND_COMPUTE, NULL);
  check_desktop_modes(device, core);
  assert_int_equal(device->gl.GetError(), GL_NO_ERROR);
  tg_device_destroy(device);

  tg_device_leave(host);
  EGL(PFNEGLDESTROYCONTEXTPROC, "eglDestroyContext")(display, context);
  EGL(PFNEGLBINDAPIPROC, "eglBindAPI")(EGL_OPENGL_ES_API);
  tg_device_destroy(host);
}

TEST(the_host_may_be_desktop_opengl) {
  exercise_desktop_host(true);
  exercise_desktop_host(false);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_draw_refuses_its_own_target_and_a_missing_input),
      cmocka_unit_test(an_asynchronous_read_gives_the_target_as_it_was_when_it_started),
      cmocka_unit_test(a_lost_context_stays_lost),
      cmocka_unit_test(no_result_is_given_after_a_reset),
      cmocka_unit_test(a_device_is_chosen_by_index_or_by_name),
      cmocka_unit_test(state_left_on_before_each_draw_changes_nothing),
      cmocka_unit_test(a_host_keeps_its_state_and_its_context),
      cmocka_unit_test(the_host_may_be_desktop_opengl),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
