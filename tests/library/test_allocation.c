// Fails each allocation of our own code in turn. The linker sends them here; see CMakeLists.txt.
// Each must give TG_ERROR_MEMORY, or else change nothing. AddressSanitizer adds that nothing leaks.
#include "base/file.h"
#include "io/picture.h"
#include "io/recording.h"
#include "support/test.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define SAMPLES TG_SOURCE_DIR "/fixtures/samples/"

static atomic_long allocations;
static long doomed = -1;

static bool fails(void) {
  if (allocations++ != doomed) return false;
  errno = ENOMEM;
  return true;
}

#define WRAP(type, name, parameters, arguments)                                                              \
  type __real_##name parameters;                                                                             \
  type __wrap_##name parameters { return fails() ? NULL : __real_##name arguments; }
WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *old, size_t size), (old, size))
WRAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strdup, (const char *text), (text))

// Does some work, and folds what it gave into *result.
typedef bool scenario(uint64_t *result, tg_error *error);

static void fail_each_allocation(scenario *run) {
  tg_error error;
  uint64_t expected = 0;
  long failures = 0;
  doomed = -1;
  assert_ok(run(&expected, &error), error);
  for (doomed = 0;; doomed++) {
    uint64_t result = 0;
    error = (tg_error){0};
    allocations = 0;
    const bool ok = run(&result, &error);
    if (ok ? result != expected : error.status != TG_ERROR_MEMORY)
      fail_msg("allocation %ld failed, and gave %s: %s", doomed, ok ? "another result" : "another error",
               error.message);
    failures += !ok;
    if (allocations <= doomed) break;
  }
  doomed = -1;
  assert_true(failures > 0);
}

static bool fold(uint64_t *result, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) *result = *result * 31 + ((const uint8_t *)bytes)[i];
  return true;
}

static bool fold_state(uint64_t *result, tg_sim *sim, tg_error *error) {
  uint64_t hash;
  return sim && tg_sim_hash(sim, &hash, error) && fold(result, &hash, sizeof hash);
}

static const char source[] = "grid 9 x 7, edges mirror\n"
                             "grid agents 3 x 1\n"
                             "param k = 0.1 in 0 .. 1\n"
                             "preset slow { k = 0.05 }\n"
                             "fn twice(a) = 2 * a\n"
                             "field h = random()\n"
                             "field p on agents = vec2(x, 2)\n"
                             "repeat 2 { pass spread { h' = h + k * laplacian(h) - twice(mean(h)) / 8 } }\n"
                             "pass move on agents { p' = p + 0.5; deposit(h, p, 1) }\n"
                             "invariant bounded: h < 100\n"
                             "brush drop { h' = stroke < 2 ? 1 : h }\n"
                             "view sin(h) in 0 .. 1\n";

static char folder[] = "/tmp/twingrid-XXXXXX";
static tg_model *model;
static tg_device *device;
static tg_backend backend;

static bool compile(uint64_t *result, tg_error *error) {
  tg_model *compiled = tg_model_compile(source, strlen(source), "test", error);
  const bool ok = compiled && fold(result, tg_model_describe(compiled), strlen(tg_model_describe(compiled)));
  const long paused = doomed, counted = allocations;
  doomed = -1;
  tg_sim *sim =
      ok ? tg_sim_create(&(tg_sim_desc){.model = compiled, .backend = TG_BACKEND_CPU}, error) : NULL;
  assert_ok(!ok || (sim && tg_sim_step(sim, 1, error) && fold_state(result, sim, error)), *error);
  tg_sim_destroy(sim);
  doomed = paused;
  allocations = counted;
  tg_model_destroy(compiled);
  return ok;
}

static tg_sim *create(tg_error *error) {
  return tg_sim_create(&(tg_sim_desc){.model = model,
                                      .preset = "slow",
                                      .backend = backend,
                                      .threads = 1,
                                      .device = backend == TG_BACKEND_CPU ? NULL : device},
                       error);
}

static bool simulate(uint64_t *result, tg_error *error) {
  tg_sim *sim = create(error);
  float h[63];
  const bool ok = sim && tg_sim_step(sim, 2, error) && tg_sim_brush(sim, "drop", 1, 1, 2, 2, error) &&
                  tg_sim_read(sim, "h", h, 63, error) && tg_sim_write(sim, "h", h, 63, error) &&
                  fold_state(result, sim, error);
  tg_sim_destroy(sim);
  return ok;
}

static bool verify(uint64_t *result, tg_error *error) {
  tg_sim *sim = create(error);
  tg_verifier *verifier = sim ? tg_verifier_create(sim, NULL, error) : NULL;
  const bool ok = verifier && tg_verifier_step(verifier, 2, error) && fold_state(result, sim, error);
  tg_verifier_destroy(verifier);
  tg_sim_destroy(sim);
  return ok;
}

static bool draw(uint64_t *result, tg_error *error) {
  tg_sim *sim = create(error);
  tg_view *view = sim ? tg_view_create(&(tg_view_desc){.sim = sim}, error) : NULL;
  uint8_t rgba[4 * 18 * 14];
  const bool ok = view && tg_view_render(view, 18, 14, 0, rgba, error) && fold(result, rgba, sizeof rgba) &&
                  tg_png_write("out.png", rgba, 18, 14, error);
  tg_view_destroy(view);
  tg_sim_destroy(sim);
  return ok;
}

static bool read_raster(uint64_t *result, const char *path, tg_error *error) {
  tg_raster raster;
  const bool ok = tg_raster_read(path, NULL, &raster, error) &&
                  fold(result, raster.values, sizeof(float) * raster.width * raster.height);
  tg_raster_free(&raster);
  return ok;
}

static bool convert(uint64_t *result, tg_error *error) {
  static const char *const inputs[] = {SAMPLES "csv/unicode.txt", SAMPLES "esri/corner.asc",
                                       SAMPLES "npy/fortran.npy", SAMPLES "grey.jpg"};
  static const char *const outputs[] = {"out.npy", "out.csv", "out.png"};
  const tg_raster raster = {.width = 2, .height = 1, .values = (float[]){1, 2}};
  for (int i = 0; i < TG_COUNT(inputs); i++)
    if (!read_raster(result, inputs[i], error)) return false;
  for (int i = 0; i < TG_COUNT(outputs); i++)
    if (!tg_raster_write(outputs[i], &raster, NULL, error) || !read_raster(result, outputs[i], error))
      return false;
  return true;
}

static bool keep_and_resume(uint64_t *result, tg_error *error) {
  static const char path[] = SAMPLES "checkpoint/version-1.npz";
  tg_model *stored = tg_checkpoint_model(path, error);
  const tg_sim_desc desc = {.model = stored, .backend = TG_BACKEND_CPU, .threads = 1};
  tg_sim *first = stored ? tg_checkpoint_resume(path, &desc, error) : NULL;
  tg_sim *second = first && tg_checkpoint_save(first, "out.npz", error)
                       ? tg_checkpoint_resume("out.npz", &desc, error)
                       : NULL;
  const bool ok = fold_state(result, second, error);
  tg_sim_destroy(second);
  tg_sim_destroy(first);
  tg_model_destroy(stored);
  return ok;
}

static bool record(uint64_t *result, tg_error *error) {
  tg_recording recording;
  tg_inputs inputs = {0};
  if (!tg_recording_read(SAMPLES "recording/version-1.txt", &recording, error)) return false;
  tg_model *stored = tg_recording_model(&recording, error);
  tg_sim *sim =
      stored ? tg_sim_create(&(tg_sim_desc){.model = stored, .backend = TG_BACKEND_CPU}, error) : NULL;
  char *text = sim && tg_recording_inputs(&recording, sim, &inputs, error)
                   ? tg_recording_text(sim, sim->params, 0, &inputs, 6, error)
                   : NULL;
  const bool ok = text && fold(result, text, strlen(text));
  free(text);
  tg_inputs_free(&inputs);
  tg_sim_destroy(sim);
  tg_model_destroy(stored);
  tg_recording_free(&recording);
  return ok;
}

static bool open_device(uint64_t *result, tg_error *error) {
  tg_device *opened = tg_device_create(NULL, error);
  const bool ok = opened && fold(result, tg_device_name(opened), strlen(tg_device_name(opened)));
  tg_device_destroy(opened);
  return ok;
}

static void on(tg_backend chosen, scenario *run) {
  backend = chosen;
  fail_each_allocation(run);
}

TEST(compiling) { fail_each_allocation(compile); }
TEST(opening_a_device) { fail_each_allocation(open_device); }
TEST(simulating_on_the_cpu) { on(TG_BACKEND_CPU, simulate); }
TEST(simulating_on_the_fragment_back_end) { on(TG_BACKEND_FRAGMENT, simulate); }
TEST(verifying_the_compute_back_end) { on(TG_BACKEND_COMPUTE, verify); }
TEST(drawing) { on(TG_BACKEND_CPU, draw); }
TEST(reading_and_writing_rasters) { fail_each_allocation(convert); }
TEST(checkpoints) { fail_each_allocation(keep_and_resume); }
TEST(recordings) { fail_each_allocation(record); }

static int begin(void **state) {
  (void)state;
  tg_error error;
  model = tg_model_compile(source, strlen(source), "test", &error);
  device = model ? tg_device_create(NULL, &error) : NULL;
  assert_ok(device, error);
  return !mkdtemp(folder) || chdir(folder) != 0;
}

// The folder can be removed only if no temporary file was left in it.
static int end(void **state) {
  (void)state;
  static const char *const outputs[] = {"out.npy", "out.csv", "out.png", "out.npz"};
  for (int i = 0; i < TG_COUNT(outputs); i++) unlink(outputs[i]);
  tg_device_destroy(device);
  tg_model_destroy(model);
  assert_int_equal(rmdir(folder), 0);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(compiling),
      cmocka_unit_test(opening_a_device),
      cmocka_unit_test(simulating_on_the_cpu),
      cmocka_unit_test(simulating_on_the_fragment_back_end),
      cmocka_unit_test(verifying_the_compute_back_end),
      cmocka_unit_test(drawing),
      cmocka_unit_test(reading_and_writing_rasters),
      cmocka_unit_test(checkpoints),
      cmocka_unit_test(recordings),
  };
  return cmocka_run_group_tests(tests, begin, end);
}
