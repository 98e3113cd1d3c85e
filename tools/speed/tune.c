// Times the compute back end in the shapes given on standard input, to calibrate src/compute/plan.c.
//
// Each line is: MODEL WIDTH HEIGHT METHOD ROUNDS LANES TIERS COLUMNS ROWS SHUFFLES UNROLL AHEAD LEGS
// METHOD is auto, plain, tile or stream; src/compute/shape.h explains the rest, which the first two leave
// out. The output repeats the line with the shape that ran, 10^9 cell-steps a second, and a digest that must
// be the same for every shape. Processes that are given the same LOCK file compile together but time in turn.
#include "base/clock.h"
#include "compute/shape.h"
#include "gl/device.h"
#include "sim/sim.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CHECKED_STEPS = 96, SAMPLES = 5 };
static const double SAMPLE_SECONDS = 0.006;
enum { AUTO = TG_METHOD_STREAM + 1, INEXACT, METHODS };
static const char *const methods[METHODS] = {"plain", "tile", "stream", "auto", "inexact"};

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
    ok = sim->executor->ops->digest(sim->executor, &field, 1, &digest, error);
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
    *best = fmax(*best, 1e-9 * (double)tg_sim_field_cells(sim, 0) * (double)steps / seconds);
    if (seconds < SAMPLE_SECONDS)
      steps *= (uint64_t)ceil(1.2 * SAMPLE_SECONDS / seconds);
    else
      samples++;
  }
  return true;
}

static bool measure(tg_sim *sim, const tg_shape *forced, int lock, tg_error *error) {
  uint32_t digest = 0;
  double rate = 0;
  if (!tg_sim_enter(sim, error)) return false;
  tg_compute_force(sim->executor, forced);
  tg_sim_leave(sim);
  const double started = tg_seconds();
  if (!tg_sim_step(sim, CHECKED_STEPS, error) || !digest_state(sim, &digest, error)) return false;
  const double first_seconds = tg_seconds() - started;
  const tg_shape s = tg_compute_shape(sim->executor);
  const bool locked = lock >= 0 && lockf(lock, F_LOCK, 0) == 0;
  const bool ok = time_steps(sim, 8 * (uint64_t)(s.rounds ? tg_most_rounds(&s) : 1), &rate, error);
  if (locked && lockf(lock, F_ULOCK, 0) != 0) perror("unlocking");
  if (ok)
    printf("%s %d %d %s %d %d %d %d %d %d %d %d %d rate %.4g digest %08x first %.2f%s\n", sim->model->name,
           sim->sizes[0].width, sim->sizes[0].height, methods[s.method], s.rounds, s.lanes, s.tiers,
           s.columns, s.rows, s.shuffles, s.unroll, s.ahead, s.legs, rate, digest, first_seconds,
           forced ? "" : " auto");
  return ok;
}

static bool run_line(tg_device *device, const char *line, int lock, tg_error *error) {
  char path[256], method[16];
  tg_sim_desc desc = {.backend = TG_BACKEND_COMPUTE, .device = device};
  tg_shape s = {0};
  int shuffles = 0;
  const int words =
      sscanf(line, "%255s %d %d %15s %d %d %d %d %d %d %d %d %d", path, &desc.width, &desc.height, method,
             &s.rounds, &s.lanes, &s.tiers, &s.columns, &s.rows, &shuffles, &s.unroll, &s.ahead, &s.legs);
  int index = 0;
  while (words >= 4 && index < METHODS && strcmp(method, methods[index]) != 0) index++;
  if (index == METHODS || words != (index == TG_METHOD_TILE || index == TG_METHOD_STREAM ? 13 : 4)) {
    fprintf(stderr, "not a shape: %s", line);
    return true;
  }
  s.method = index < AUTO ? (tg_method)index : TG_METHOD_PLAIN;
  s.shuffles = shuffles;
  tg_model *model = tg_model_open(path, error);
  desc.model = model;
  tg_sim *sim = model ? tg_sim_create(&desc, error) : NULL;
  real_shader_source = device->gl.ShaderSource;
  if (index == INEXACT) device->gl.ShaderSource = strike_precise;
  const bool ok = sim && measure(sim, index < AUTO ? &s : NULL, lock, error);
  device->gl.ShaderSource = real_shader_source;
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  return ok;
}

int main(int argc, char **argv) {
  tg_error error;
  const int lock = argc > 1 ? open(argv[1], O_WRONLY | O_CREAT, 0600) : -1;
  tg_device *device = tg_device_create(NULL, &error);
  if (!device || (argc > 1 && lock < 0)) {
    fprintf(stderr, "%s\n", device ? "usage: twingrid-tune [LOCK] < SHAPES" : error.message);
    tg_device_destroy(device);
    return 2;
  }
  int status = 0;
  printf("# %s\n", tg_device_name(device));
  for (char line[512]; fgets(line, sizeof line, stdin); fflush(stdout)) {
    if (run_line(device, line, lock, &error)) continue;
    fprintf(stderr, "%s  %s\n", line, error.message);
    status = 1;
  }
  tg_device_destroy(device);
  return status;
}
