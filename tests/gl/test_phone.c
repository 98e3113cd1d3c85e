// Emulated phones. This device's functions are wrapped, so that it claims WebGL2's least limits and a test
// fails if anything goes beyond them. That shows that we keep to the limits, and nothing of a phone's driver.
#include "gl/context.h"
#include "gl/gl.h"
#include "sim/sim.h"
#include "support/devices.h"

#include <stdlib.h>
#include <string.h>

typedef struct phone {
  const char *name;
  int draw_buffers;
  const char *extension; // the only one that matters, or NULL
} phone;

static const phone iphone = {"ANGLE (Apple, ANGLE Metal Renderer)", 8, "GL_EXT_color_buffer_float"};
static const phone least = {"the least WebGL2", 4, NULL};

enum { SIDE = 2048, LAYERS = 256, FRAGMENT_VECTORS = 224, PIXEL_BITS = 512 };

static const phone *playing;
static tg_device *host;
static const GladGLES2Context *real;
static char *last_exact_shader;

/* ---- What it claims ---- */

static const GLubyte *GLAD_API_PTR get_string(GLenum name) {
  if (name == GL_VERSION) return (const GLubyte *)"OpenGL ES 3.0";
  return (const GLubyte *)(name == GL_RENDERER ? playing->name : "emulated");
}

static const GLubyte *GLAD_API_PTR get_extension(GLenum name, GLuint index) {
  return (void)name, (void)index,
         (const GLubyte *)(playing->extension ? playing->extension : "GL_WEBGL_lose_context");
}

static void GLAD_API_PTR get_integer(GLenum name, GLint *values) {
  switch (name) {
  case GL_NUM_EXTENSIONS: *values = 1; break;
  case GL_MAX_DRAW_BUFFERS: *values = playing->draw_buffers; break;
  case GL_MAX_TEXTURE_SIZE: *values = SIDE; break;
  case GL_MAX_TEXTURE_IMAGE_UNITS: *values = 16; break;
  case GL_MAX_FRAGMENT_UNIFORM_VECTORS: *values = FRAGMENT_VECTORS; break;
  default: real->GetIntegerv(name, values);
  }
}

/* ---- What it allows ---- */

static int attached(int index, GLenum what) {
  GLint kind = GL_NONE, value = 0;
  const GLenum place = GL_COLOR_ATTACHMENT0 + index;
  real->GetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, place, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
                                            &kind);
  if (kind != GL_NONE) real->GetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, place, what, &value);
  return value;
}

static GLenum GLAD_API_PTR check_framebuffer(GLenum kind) {
  int bits = 0;
  for (int i = 0; i < TG_MAX_COLOURS; i++) {
    for (int channel = 0; channel < 4; channel++)
      bits += attached(i, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE + channel);
    if (!playing->extension && attached(i, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT)
      return GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT;
    assert_true(i < playing->draw_buffers || !attached(i, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE));
  }
  return bits > PIXEL_BITS ? GL_FRAMEBUFFER_UNSUPPORTED : real->CheckFramebufferStatus(kind);
}

static void GLAD_API_PTR store(GLenum kind, GLsizei levels, GLenum format, GLsizei width, GLsizei height) {
  assert_true(width <= SIDE && height <= SIDE);
  real->TexStorage2D(kind, levels, format, width, height);
}

static void GLAD_API_PTR store_layers(GLenum kind, GLsizei levels, GLenum format, GLsizei width,
                                      GLsizei height, GLsizei layers) {
  assert_true(width <= SIDE && height <= SIDE && layers <= LAYERS);
  real->TexStorage3D(kind, levels, format, width, height, layers);
}

// An exact shader must turn Metal's fast math off, and must not come from the cache, which turns it on again.
static void GLAD_API_PTR give_source(GLuint shader, GLsizei count, const GLchar *const *sources,
                                     const GLint *lengths) {
  assert_contains(*sources, "#version 300 es");
  if (playing == &iphone && strstr(*sources, "tg_zero")) {
    assert_contains(strstr(*sources, "void main()"), "isnan(");
    if (last_exact_shader) assert_string_not_equal(*sources, last_exact_shader);
    free(last_exact_shader);
    last_exact_shader = strdup(*sources);
  }
  real->ShaderSource(shader, count, sources, lengths);
}

static bool holds_32_bit_floats(GLuint texture) {
  GLint bits = 0, type = 0;
  real->BindTexture(GL_TEXTURE_2D, texture);
  real->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_RED_SIZE, &bits);
  real->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_RED_TYPE, &type);
  return bits == 32 && type == GL_FLOAT;
}

// The uniforms of both stages are counted together, with a whole vector for each element: a safe bound.
static bool admit(void *context, tg_device *device, const tg_draw_desc *draw, tg_error *error) {
  (void)context, (void)device;
  int vectors = 0;
  for (int i = 0; i < draw->program->uniform_count; i++) {
    const tg_program_uniform *uniform = &draw->program->uniforms[i];
    vectors += uniform->size * ((tg_uniform_shape_of(uniform->type).components + 3) / 4);
  }
  if (vectors > FRAGMENT_VECTORS) return tg_fail(error, TG_ERROR_DEVICE, "%d vectors of uniforms", vectors);
  for (int i = 0; i < draw->texture_count; i++) {
    const tg_binding *binding = &draw->textures[i];
    const tg_program_uniform *uniform = tg_program_find(draw->program, binding->name);
    if (uniform && uniform->type == GL_SAMPLER_2D && binding->filter != TG_FILTER_NEAREST &&
        holds_32_bit_floats(binding->texture))
      return tg_fail(error, TG_ERROR_DEVICE, "'%s' needs OES_texture_float_linear", binding->name);
  }
  return !draw->blend || !draw->target->colours[0] || !holds_32_bit_floats(draw->target->colours[0]) ||
         tg_fail(error, TG_ERROR_DEVICE, "a draw needs EXT_float_blend");
}

static tg_gl_function phone_function(const char *name) {
  static const struct {
    const char *name;
    tg_gl_function function;
  } wrapped[] = {{"glGetString", (tg_gl_function)get_string},
                 {"glGetStringi", (tg_gl_function)get_extension},
                 {"glGetIntegerv", (tg_gl_function)get_integer},
                 {"glCheckFramebufferStatus", (tg_gl_function)check_framebuffer},
                 {"glTexStorage2D", (tg_gl_function)store},
                 {"glTexStorage3D", (tg_gl_function)store_layers},
                 {"glShaderSource", (tg_gl_function)give_source}};
  for (int i = 0; i < TG_COUNT(wrapped); i++)
    if (strcmp(name, wrapped[i].name) == 0) return wrapped[i].function;
  return tg_context_function(host->context, name);
}

static tg_device *open_phone(const phone *which) {
  playing = which;
  host = test_device();
  if (host->version < 31) test_skip("the emulation asks about textures, which needs OpenGL ES 3.1");
  if (host->desktop && !tg_device_has(host, "GL_ARB_ES3_compatibility"))
    test_skip("this driver reads no GLSL ES");
  real = &host->gl;
  assert_true(tg_device_enter(host, NULL));
  tg_error error;
  tg_device *device =
      tg_device_create(&(tg_device_desc){.get_proc_address = phone_function, .exclusive = true}, &error);
  assert_ok(device, error);
  device->admit_draw = admit;
  return device;
}

static void close_phone(tg_device *device) {
  tg_device_destroy(device);
  tg_device_leave(host);
  tg_device_destroy(host);
}

/* ---- Models ---- */

static void draw_views(tg_sim *sim) {
  enum { WIDTH = 96, HEIGHT = 64 };
  static uint32_t pixels[WIDTH * HEIGHT];
  tg_error error;
  for (int i = 0; i < sim->model->view_count; i++) {
    tg_view *view = tg_view_create(&(tg_view_desc){.sim = sim, .name = sim->model->views[i].name}, &error);
    assert_ok(view, error);
    const bool drawn = tg_view_render(view, WIDTH, HEIGHT, 0.1f, (uint8_t *)pixels, &error);
    // The one documented gap: with no float targets at all, a volume runs but is not drawn.
    if (!drawn && !playing->extension && strstr(error.message, "a volume needs to draw to half floats"))
      print_message("  %s is refused\n", sim->model->views[i].name);
    else
      assert_ok(drawn, error);
    tg_view_destroy(view);
  }
}

static void run_model(tg_device *device, const char *name, int side) {
  tg_error error;
  tg_model *model = tg_model_open(name, &error);
  assert_ok(model, error);
  tg_sim *reference =
      test_sim((tg_sim_desc){.model = model, .width = side, .height = side, .backend = TG_BACKEND_CPU});
  tg_sim *sim = test_sim((tg_sim_desc){
      .model = model, .width = side, .height = side, .backend = TG_BACKEND_FRAGMENT, .device = device});
  test_step(reference, 3);
  test_step(sim, 3);
  assert_true(test_hash(sim) == test_hash(reference));
  draw_views(sim);
  tg_sim_destroy(sim);
  tg_sim_destroy(reference);
  tg_model_destroy(model);
}

TEST(an_iphone_fills_four_targets_and_the_pool_is_split) {
  tg_device *device = open_phone(&iphone);
  assert_int_equal(device->limits.draw_buffers, 8);
  run_model(device, "pool", 32);
  assert_int_equal(device->limits.draw_buffers, 4);
  close_phone(device);
}

TEST(metal_never_gets_the_same_exact_shader_twice) {
  tg_device *device = open_phone(&iphone);
  for (int i = 0; i < 2; i++) {
    tg_glsl_style style;
    device->traits.has_style[TG_SHADER_FRAGMENT] = false;
    assert_true(tg_probe_style(device, TG_SHADER_FRAGMENT, &style, NULL));
  }
  close_phone(device);
}

static void run_every_model(const phone *which) {
  test_is_long();
  tg_device *device = open_phone(which);
  for (const tg_embedded *model = tg_embedded_models; model->name; model++) {
    print_message("%s\n", model->name);
    run_model(device, model->name, 0);
  }
  close_phone(device);
}

TEST(every_model_and_view_runs_on_an_iphone) { run_every_model(&iphone); }
TEST(every_model_and_view_runs_with_no_extension) { run_every_model(&least); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_iphone_fills_four_targets_and_the_pool_is_split),
      cmocka_unit_test(metal_never_gets_the_same_exact_shader_twice),
      cmocka_unit_test(every_model_and_view_runs_on_an_iphone),
      cmocka_unit_test(every_model_and_view_runs_with_no_extension),
  };
  const int failed = cmocka_run_group_tests(tests, NULL, NULL);
  free(last_exact_shader);
  return failed;
}
