// The library as a guest. Whatever the host's GL state, floating-point mode and locale, the results are the
// same, and the host finds all three as it left them.
#include "base/file.h"
#include "support/test.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <fenv.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#if defined(__SSE__)
#include <xmmintrin.h>
#endif

static const char source[] =
    "grid 7 x 5\n"
    "param k = 0.1\n"
    "const third = 1 / 3\n"
    "field base = 0\n"
    "field h = random() * third + 1.5\n"
    "field tiny = 1e-37 * (x + 1)\n"
    "pass mix { h' = h + k * laplacian(h) / 7 + sqrt(h) * 1e-3 * base; tiny' = tiny * 0.3 }\n"
    "pass level { h' = h - mean(h) * 0.01 }\n"
    "brush drop { h' = h + 0.7 / (1 + stroke) }\n"
    "view h / 3\n";

enum { CELLS = 7 * 5 };

// Everything that a session gives, byte for byte.
typedef struct outcome {
  uint64_t hash, resumed_hash;
  tg_statistics statistics;
  uint8_t picture[4 * 20 * 11];
  char description[1024], table[1024], report[1024];
} outcome;

static char folder[] = "/tmp/twingrid-XXXXXX";
static outcome expected;

static tg_sim *start(const tg_model *model, tg_backend backend, tg_device *device) {
  tg_error error;
  tg_raster base;
  assert_ok(tg_raster_read("base.asc", NULL, &base, &error), error);
  tg_sim *sim = tg_sim_create(&(tg_sim_desc){.model = model,
                                             .backend = backend,
                                             .device = device,
                                             .loads = &(tg_load){"base", &base},
                                             .load_count = 1},
                              &error);
  assert_ok(sim, error);
  tg_raster_free(&base);
  return sim;
}

static void save_and_resume(tg_sim *sim, const tg_model *model, outcome *out) {
  tg_error error;
  float h[CELLS];
  assert_ok(tg_sim_read(sim, "h", h, CELLS, &error) &&
                tg_raster_write("h.csv", &(tg_raster){.width = 7, .height = 5, .values = h}, "h", &error) &&
                tg_checkpoint_save(sim, "run.npz", &error),
            error);
  char *table = tg_file_read("h.csv", sizeof out->table - 1, NULL, &error);
  tg_sim *resumed =
      tg_checkpoint_resume("run.npz", &(tg_sim_desc){.model = model, .backend = TG_BACKEND_CPU}, &error);
  assert_ok(table && resumed && tg_sim_step(resumed, 2, &error) &&
                tg_sim_hash(resumed, &out->resumed_hash, &error),
            error);
  memcpy(out->table, table, strlen(table));
  tg_sim_destroy(resumed);
  free(table);
}

static outcome session(tg_backend backend, tg_device *device) {
  outcome out;
  memset(&out, 0, sizeof out);
  tg_error error;
  tg_model *model = tg_model_compile(source, strlen(source), "guest", &error);
  assert_ok(model, error);
  strncpy(out.description, tg_model_describe(model), sizeof out.description - 1);
  tg_sim *sim = start(model, backend, device);
  tg_verifier *verifier = tg_verifier_create(sim, NULL, &error);
  assert_ok(verifier && tg_verifier_step(verifier, 3, &error), error);
  strncpy(out.report, strstr(tg_verifier_json(verifier), "\"steps\""), sizeof out.report - 1);
  tg_verifier_destroy(verifier);

  tg_view *view = tg_view_create(&(tg_view_desc){.sim = sim}, &error);
  assert_ok(view && tg_sim_set(sim, "k", 0.2f, &error) &&
                tg_sim_brush(sim, "drop", 0.1f, 0.2f, 3.3f, 4.4f, &error) && tg_sim_step(sim, 3, &error) &&
                tg_sim_hash(sim, &out.hash, &error) && tg_sim_statistics(sim, "h", &out.statistics, &error) &&
                tg_view_render(view, 20, 11, 0, out.picture, &error),
            error);
  assert_ok(!device || tg_sim_texture(sim, (const char *[]){"h"}, 1, &error), error);
  save_and_resume(sim, model, &out);
  tg_view_destroy(view);
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  return out;
}

static void expect_same(const outcome *found) {
  assert_string_equal(found->description, expected.description);
  assert_int_equal(found->hash, expected.hash);
  assert_int_equal(found->resumed_hash, expected.resumed_hash);
  assert_string_equal(found->table, expected.table);
  assert_string_equal(found->report, expected.report);
  assert_memory_equal(&found->statistics, &expected.statistics, sizeof expected.statistics);
  assert_memory_equal(found->picture, expected.picture, sizeof expected.picture);
}

// The rounding mode and, on x86, the flush modes and the masks of the traps.
static unsigned float_mode(void) {
#if defined(__SSE__)
  return (_mm_getcsr() & ~0x3fu) << 16 | (unsigned)fegetround();
#else
  return (unsigned)fegetround();
#endif
}

static void expect_same_in_float_mode(int rounding, bool flushes, bool traps) {
  for (tg_backend backend = TG_BACKEND_CPU; backend <= TG_BACKEND_COMPUTE; backend++) {
    fesetround(rounding);
#if defined(__SSE__)
    if (flushes) _mm_setcsr(_mm_getcsr() | 0x8040);
    if (traps)
      _mm_setcsr(_mm_getcsr() & ~0x3fu & ~(_MM_MASK_INVALID | _MM_MASK_DIV_ZERO | _MM_MASK_OVERFLOW));
#else
    (void)flushes, (void)traps;
#endif
    const unsigned before = float_mode();
    const outcome found = session(backend, NULL);
    const unsigned after = float_mode();
    fesetenv(FE_DFL_ENV);
    assert_int_equal(after, before);
    expect_same(&found);
  }
}

TEST(the_default_floating_point_mode_is_kept) { expect_same_in_float_mode(FE_TONEAREST, false, false); }
TEST(rounding_upwards_changes_nothing) { expect_same_in_float_mode(FE_UPWARD, false, false); }
TEST(rounding_to_zero_with_flushing_and_traps_changes_nothing) {
  expect_same_in_float_mode(FE_TOWARDZERO, true, true);
}

// Turkish has a decimal comma, and its I is not the capital of i.
TEST(the_locale_changes_nothing) {
  setenv("LOCPATH", TG_LOCALE_DIR, 1);
  if (!setlocale(LC_ALL, "tr_TR"))
    fail_msg("the Turkish locale was not built; it needs the package 'locales'");
  for (tg_backend backend = TG_BACKEND_CPU; backend <= TG_BACKEND_COMPUTE; backend++) {
    const outcome found = session(backend, NULL);
    expect_same(&found);
  }
  char half[8];
  snprintf(half, sizeof half, "%.1f", 0.5);
  setlocale(LC_ALL, "C");
  assert_string_equal(half, "0,5");
}

static EGLDisplay open_host_context(void) {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
  assert_true(eglInitialize(display, NULL, NULL));
  EGLContext context = eglCreateContext(
      display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
      (const EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE});
  assert_true(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
  return display;
}

static const GLenum switches[] = {GL_BLEND,
                                  GL_CULL_FACE,
                                  GL_DEPTH_TEST,
                                  GL_STENCIL_TEST,
                                  GL_SCISSOR_TEST,
                                  GL_DITHER,
                                  GL_RASTERIZER_DISCARD,
                                  GL_POLYGON_OFFSET_FILL,
                                  GL_SAMPLE_ALPHA_TO_COVERAGE};
static const GLenum pixel_store[] = {GL_PACK_ALIGNMENT,    GL_PACK_ROW_LENGTH,    GL_PACK_SKIP_ROWS,
                                     GL_PACK_SKIP_PIXELS,  GL_UNPACK_ALIGNMENT,   GL_UNPACK_ROW_LENGTH,
                                     GL_UNPACK_SKIP_ROWS,  GL_UNPACK_SKIP_PIXELS, GL_UNPACK_IMAGE_HEIGHT,
                                     GL_UNPACK_SKIP_IMAGES};
enum { UNITS = 4 };

static void disturb_gl(void) {
  for (int i = 0; i < TG_COUNT(switches); i++) glEnable(switches[i]);
  for (int i = 0; i < TG_COUNT(pixel_store); i++) glPixelStorei(pixel_store[i], 8);
  glCullFace(GL_FRONT_AND_BACK);
  glBlendFunc(GL_ZERO, GL_ONE);
  glDepthFunc(GL_NEVER);
  glDepthMask(GL_FALSE);
  glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
  glClearColor(1, 1, 1, 1);
  glScissor(1, 1, 1, 1);
  glViewport(2, 3, 4, 5);

  GLuint name;
  glGenFramebuffers(1, &name);
  glBindFramebuffer(GL_FRAMEBUFFER, name);
  glGenVertexArrays(1, &name);
  glBindVertexArray(name);
  static const GLenum targets[] = {GL_ARRAY_BUFFER, GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER,
                                   GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER};
  glGenBuffers(1, &name);
  for (int i = 0; i < TG_COUNT(targets); i++) glBindBuffer(targets[i], name);
  glBufferData(GL_ARRAY_BUFFER, 1024, NULL, GL_STATIC_DRAW);
  for (GLuint unit = 0; unit < UNITS; unit++) {
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, unit, name, 256, 512);
    glBindBufferRange(GL_UNIFORM_BUFFER, unit, name, 256, 512);
    GLuint texture, sampler; // whose default filter needs mipmaps
    glGenTextures(1, &texture);
    glGenSamplers(1, &sampler);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glBindSampler(unit, sampler);
  }
}

typedef struct gl_state {
  GLint values[128][4];
  int count;
} gl_state;

static void note(gl_state *state, const GLenum *names, int count) {
  for (int i = 0; i < count; i++) glGetIntegerv(names[i], state->values[state->count++]);
}

static gl_state read_gl(void) {
  static const GLenum whole[] = {GL_CULL_FACE_MODE,
                                 GL_FRONT_FACE,
                                 GL_BLEND_SRC_RGB,
                                 GL_BLEND_DST_RGB,
                                 GL_DEPTH_FUNC,
                                 GL_DEPTH_WRITEMASK,
                                 GL_COLOR_WRITEMASK,
                                 GL_COLOR_CLEAR_VALUE,
                                 GL_SCISSOR_BOX,
                                 GL_VIEWPORT,
                                 GL_DRAW_FRAMEBUFFER_BINDING,
                                 GL_READ_FRAMEBUFFER_BINDING,
                                 GL_VERTEX_ARRAY_BINDING,
                                 GL_ARRAY_BUFFER_BINDING,
                                 GL_PIXEL_PACK_BUFFER_BINDING,
                                 GL_PIXEL_UNPACK_BUFFER_BINDING,
                                 GL_COPY_READ_BUFFER_BINDING,
                                 GL_COPY_WRITE_BUFFER_BINDING,
                                 GL_SHADER_STORAGE_BUFFER_BINDING,
                                 GL_UNIFORM_BUFFER_BINDING,
                                 GL_CURRENT_PROGRAM,
                                 GL_ACTIVE_TEXTURE};
  static const GLenum of_unit[] = {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY, GL_SAMPLER_BINDING};
  static const GLenum indexed[] = {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
                                   GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_SIZE, GL_IMAGE_BINDING_NAME};
  gl_state state = {0};
  note(&state, switches, TG_COUNT(switches));
  note(&state, pixel_store, TG_COUNT(pixel_store));
  note(&state, whole, TG_COUNT(whole));
  for (GLuint unit = 0; unit < UNITS; unit++) {
    glActiveTexture(GL_TEXTURE0 + unit);
    note(&state, of_unit, TG_COUNT(of_unit));
    for (int i = 0; i < TG_COUNT(indexed); i++)
      glGetIntegeri_v(indexed[i], unit, state.values[state.count++]);
  }
  assert_int_equal(glGetError(), GL_NO_ERROR);
  return state;
}

TEST(the_gl_state_changes_nothing_and_is_kept) {
  EGLDisplay display = open_host_context();
  EGLContext context = eglGetCurrentContext();
  disturb_gl();
  const gl_state before = read_gl();
  // Inside the host's context, and then in one of the library's own beside it.
  for (int own = 0; own < 2; own++) {
    tg_error error;
    tg_device *device =
        tg_device_create(&(tg_device_desc){.get_proc_address = own ? NULL : eglGetProcAddress}, &error);
    assert_ok(device, error);
    for (tg_backend backend = TG_BACKEND_CPU; backend <= TG_BACKEND_COMPUTE; backend++) {
      const outcome found = session(backend, device);
      expect_same(&found);
    }
    tg_device_destroy(device);
    assert_ptr_equal(eglGetCurrentContext(), context);
    const gl_state after = read_gl();
    for (int i = 0; i < before.count; i++)
      if (memcmp(after.values[i], before.values[i], sizeof *after.values) != 0)
        fail_msg("GL state %d went from %d to %d", i, before.values[i][0], after.values[i][0]);
  }
  eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display, context);
  eglTerminate(display);
}

static int begin(void **state) {
  (void)state;
  if (!mkdtemp(folder) || chdir(folder) != 0) return 1;
  FILE *grid = fopen("base.asc", "w");
  if (!grid) return 1;
  fputs("NCOLS 7\nNROWS 5\nCELLSIZE 0.1\n", grid);
  for (int i = 0; i < CELLS; i++) fprintf(grid, "%d.1 ", i);
  fclose(grid);
  expected = session(TG_BACKEND_CPU, NULL);
  return 0;
}

static int end(void **state) {
  (void)state;
  return unlink("base.asc") || unlink("h.csv") || unlink("run.npz") || rmdir(folder);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_default_floating_point_mode_is_kept),
      cmocka_unit_test(rounding_upwards_changes_nothing),
      cmocka_unit_test(rounding_to_zero_with_flushing_and_traps_changes_nothing),
      cmocka_unit_test(the_locale_changes_nothing),
      cmocka_unit_test(the_gl_state_changes_nothing_and_is_kept),
  };
  return cmocka_run_group_tests(tests, begin, end);
}
