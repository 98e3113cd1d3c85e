// Times the compute back end in the shapes given on standard input, to calibrate src/compute/cost.c.
//
// Each line is: MODEL WIDTH HEIGHT METHOD ROUNDS LANES THREAD_ROWS COLUMNS ROWS SHUFFLES UNROLL AHEAD
// SUPERSTEPS. A volume has HEIGHTxDEPTH, and LAYERS in place of SUPERSTEPS. A stream adds RAMPS.
// METHOD is auto, inexact (auto, without `precise`), plain, tile, stream, prism or pencil;
// src/compute/shape.h explains the rest, which only the last four take. The output repeats the line with the
// shape that ran, 10^9 cell-steps a second, and a digest that must be the same for every shape.
//
// Every line is compiled before any is timed. Processes that are given the
// same LOCK file compile together, and then take turns: any other work on the device spoils a timing.
#include "base/clock.h"
#include "compute/private.h"
#include "gl/gl.h"
#include "sim/private.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

enum { CHECKED_STEPS = 48, SAMPLES = 3, MAX_LINES = 1000 };
static const double SAMPLE_SECONDS = 0.005, WARM_SECONDS = 0.6;
enum { AUTO = TG_METHOD_PENCIL + 1, INEXACT, METHODS };
static const char *const methods[METHODS] = {"plain", "tile", "stream", "prism", "pencil", "auto", "inexact"};

typedef struct trial {
  tg_model *model;
  tg_sim *sim;
  bool forced;
  uint32_t digest;
} trial;

static PFNGLSHADERSOURCEPROC real_shader_source;

static void GLAD_API_PTR strike_precise(GLuint shader, GLsizei count, const GLchar *const *texts,
                                        const GLint *lengths) {
  (void)count, (void)lengths; // the library passes one whole string
  char *text = strdup(texts[0]);
  if (!text) abort();
  for (char *word = text; (word = strstr(word, "precise "));) memset(word, ' ', strlen("precise"));
  real_shader_source(shader, 1, (const char *[]){text}, NULL);
  free(text);
}

static bool digest_state(tg_sim *sim, uint32_t *sum, tg_error *error) {
  if (!tg_sim_enter(sim, error)) return false;
  bool ok = true;
  for (int field = 0; ok && field < sim->model->state_count; field++) {
    tg_digest digest = {0};
    ok = sim->runner->executor->ops->digest(sim->runner->executor, &field, 1, &digest, error);
    *sum = *sum * 31 + digest.lane[0];
  }
  tg_sim_leave(sim);
  return ok;
}

// The best sample, since other processes can only slow one down.
static bool time_steps(tg_sim *sim, uint64_t steps, double *best, tg_error *error) {
  for (int samples = 0; samples < SAMPLES;) {
    const double started = tg_seconds();
    if (!tg_sim_step(sim, steps, error) || !tg_sim_finish(sim, error)) return false;
    const double seconds = tg_seconds() - started;
    *best = fmax(*best, 1e-9 * (double)tg_size_cells(sim->sizes[0]) * (double)steps / seconds);
    if (seconds < SAMPLE_SECONDS)
      steps *= (uint64_t)ceil(1.2 * SAMPLE_SECONDS / seconds);
    else
      samples++;
  }
  return true;
}

// Gives back the fields' memory, but keeps the shaders. tg_sim_reset takes it again.
static bool park(tg_sim *sim, tg_error *error) {
  if (!tg_sim_enter(sim, error)) return false;
  tg_storage *storage = &((tg_compute *)sim->runner->executor)->storage;
  for (tg_pool *pool = storage->pools; pool < storage->pools + storage->pool_count; pool++) {
    storage->device->gl.DeleteBuffers(1, &pool->buffer);
    pool->buffer = 0;
  }
  storage->device->gl.Finish();
  tg_sim_leave(sim);
  return true;
}

static bool prepare(trial *t, tg_device *device, const char *line, tg_error *error) {
  char path[256], rows[32], method[16];
  tg_sim_desc desc = {.backend = TG_BACKEND_COMPUTE, .device = device};
  tg_shape s = {0};
  int shuffles = 0;
  const int words = sscanf(line, "%255s %d %31s %15s %d %d %d %d %d %d %d %d %d %d", path, &desc.width, rows,
                           method, &s.rounds, &s.lanes, &s.thread_rows, &s.columns, &s.rows, &shuffles,
                           &s.unroll, &s.ahead, &s.supersteps, &s.ramps);
  int index = 0;
  while (words >= 4 && index < METHODS && strcmp(method, methods[index]) != 0) index++;
  if (index == METHODS ||
      words != (index == TG_METHOD_STREAM                  ? 14
                : index != TG_METHOD_PLAIN && index < AUTO ? 13
                                                           : 4) ||
      sscanf(rows, "%dx%d", &desc.height, &desc.depth) < 1)
    return tg_fail(error, TG_ERROR_INPUT, "not a shape");
  t->forced = index < AUTO;
  s.method = t->forced ? (tg_method)index : TG_METHOD_PLAIN;
  s.shuffles = shuffles;
  if (desc.depth) s.layers = s.supersteps, s.supersteps = 0;
  desc.model = t->model = tg_model_open(path, error);
  t->sim = t->model ? tg_sim_create(&desc, error) : NULL;
  if (!t->sim || !tg_sim_enter(t->sim, error)) return false;
  tg_compute_force(t->sim->runner->executor, t->forced ? &s : NULL);
  tg_sim_leave(t->sim);
  real_shader_source = device->gl.ShaderSource;
  if (index == INEXACT) device->gl.ShaderSource = strike_precise;
  const bool ok = tg_sim_step(t->sim, CHECKED_STEPS, error) && digest_state(t->sim, &t->digest, error);
  device->gl.ShaderSource = real_shader_source;
  return ok && park(t->sim, error);
}

// A GPU that has idled runs at a fraction of its clock for a while.
static bool warm_up(tg_sim *sim, tg_error *error) {
  bool ok = tg_sim_reset(sim, tg_sim_seed(sim), error);
  for (const double started = tg_seconds(); ok && tg_seconds() - started < WARM_SECONDS;)
    ok = tg_sim_step(sim, CHECKED_STEPS, error) && tg_sim_finish(sim, error);
  return ok;
}

static bool measure(const trial *t, tg_error *error) {
  double rate = 0;
  const tg_shape s = tg_compute_shape(t->sim->runner->executor);
  if (!tg_sim_reset(t->sim, tg_sim_seed(t->sim), error) ||
      !time_steps(t->sim, 2 * (uint64_t)(s.rounds ? tg_most_rounds(&s) : 1), &rate, error) ||
      !park(t->sim, error))
    return false;
  const tg_size size = t->sim->sizes[0];
  printf("%s %d %d", t->model->name, size.width, size.height);
  if (size.depth > 1) printf("x%d", size.depth);
  printf(" %s %d %d %d %d %d %d %d %d %d", methods[s.method], s.rounds, s.lanes, s.thread_rows, s.columns,
         s.rows, s.shuffles, s.unroll, s.ahead, s.supersteps + s.layers);
  if (s.method == TG_METHOD_STREAM) printf(" %d", s.ramps);
  printf(" rate %.4g digest %08x%s\n", rate, t->digest, t->forced ? "" : " auto");
  fflush(stdout);
  return true;
}

static void discard(trial *t) {
  tg_sim_destroy(t->sim);
  tg_model_destroy(t->model);
  *t = (trial){0};
}

// The lock is held until the process ends.
int main(int argc, char **argv) {
  static trial trials[MAX_LINES];
  const int lock = argc > 1 ? open(argv[1], O_WRONLY | O_CREAT, 0600) : -1;
  if (argc > 1 && flock(lock, LOCK_SH) != 0) {
    fprintf(stderr, "cannot lock %s\nusage: twingrid-tune [LOCK] < SHAPES\n", argv[1]);
    return 2;
  }
  tg_error error;
  tg_device *device = tg_device_create(NULL, &error);
  if (!device) {
    fprintf(stderr, "%s\n", error.message);
    return 2;
  }
  printf("# %s\n", tg_device_name(device));
  int count = 0, failures = 0;
  for (char line[512]; fgets(line, sizeof line, stdin);) {
    if (count == MAX_LINES) tg_error_set(&error, TG_ERROR_INPUT, "too many lines");
    if (count < MAX_LINES && prepare(&trials[count], device, line, &error)) {
      count++;
      continue;
    }
    fprintf(stderr, "%s  %s\n", line, error.message);
    if (count < MAX_LINES) discard(&trials[count]);
    failures++;
  }
  if (lock >= 0) failures += flock(lock, LOCK_UN) != 0 || flock(lock, LOCK_EX) != 0;
  if (count && !warm_up(trials[0].sim, &error)) {
    fprintf(stderr, "%s\n", error.message);
    failures++;
  }
  for (int i = 0; i < count; i++)
    if (!measure(&trials[i], &error)) {
      fprintf(stderr, "%s: %s\n", trials[i].model->name, error.message);
      failures++;
    }
  for (int i = 0; i < count; i++) discard(&trials[i]);
  tg_device_destroy(device);
  return failures > 0;
}
