// Times the compute back end in the shapes given on standard input, to calibrate src/compute/plan.c.
//
// Each line is: MODEL WIDTH HEIGHT METHOD ROUNDS LANES TIERS COLUMNS ROWS SHUFFLES UNROLL AHEAD LEGS
// METHOD is auto, inexact, plain, tile or stream; src/compute/shape.h explains the rest, which only the last
// two take. The output repeats the line with the shape that ran, 10^9 cell-steps a second, and a digest that
// must be the same for every shape. Processes that are given the same LOCK file compile together, but take
// turns with the device.
#include "base/clock.h"
#include "compute/shape.h"
#include "gl/device.h"
#include "sim/sim.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CHECKED_STEPS = 96, SAMPLES = 3 };
static const double SAMPLE_SECONDS = 0.003;
enum { AUTO = TG_METHOD_STREAM + 1, INEXACT, METHODS };
static const char *const methods[METHODS] = {"plain", "tile", "stream", "auto", "inexact"};

static GladGLES2Context real_gl;
static int lock = -1;
static bool held, inexact;

static void hold_device(bool hold) {
  if (lock >= 0 && hold != held && lockf(lock, hold ? F_LOCK : F_ULOCK, 0) != 0) perror("locking");
  held = hold;
}

// Compiling starts here, and is over when a program is next used.
static void GLAD_API_PTR shader_source(GLuint shader, GLsizei count, const GLchar *const *texts,
                                       const GLint *lengths) {
  (void)count, (void)lengths; // the library passes one whole string
  real_gl.Finish();
  hold_device(false);
  char *text = strdup(texts[0]);
  if (!text) abort();
  for (char *word = text; inexact && (word = strstr(word, "precise "));) memset(word, ' ', strlen("precise"));
  real_gl.ShaderSource(shader, 1, (const char *[]){text}, NULL);
  free(text);
}

static void GLAD_API_PTR use_program(GLuint program) {
  hold_device(true);
  real_gl.UseProgram(program);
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

static bool measure(tg_sim *sim, const tg_shape *forced, tg_error *error) {
  uint32_t digest = 0;
  double rate = 0;
  if (!tg_sim_enter(sim, error)) return false;
  tg_compute_force(sim->executor, forced);
  tg_sim_leave(sim);
  if (!tg_sim_step(sim, CHECKED_STEPS, error) || !digest_state(sim, &digest, error)) return false;
  const tg_shape s = tg_compute_shape(sim->executor);
  const bool ok = time_steps(sim, 2 * (uint64_t)(s.rounds ? tg_most_rounds(&s) : 1), &rate, error);
  if (ok)
    printf("%s %d %d %s %d %d %d %d %d %d %d %d %d rate %.4g digest %08x%s\n", sim->model->name,
           sim->sizes[0].width, sim->sizes[0].height, methods[s.method], s.rounds, s.lanes, s.tiers,
           s.columns, s.rows, s.shuffles, s.unroll, s.ahead, s.legs, rate, digest, forced ? "" : " auto");
  return ok;
}

static bool run_line(tg_device *device, const char *line, tg_error *error) {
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
  inexact = index == INEXACT;
  const bool ok = sim && measure(sim, index < AUTO ? &s : NULL, error);
  inexact = false;
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  return ok;
}

int main(int argc, char **argv) {
  tg_error error;
  lock = argc > 1 ? open(argv[1], O_WRONLY | O_CREAT, 0600) : -1;
  tg_device *device = tg_device_create(NULL, &error);
  if (!device || (argc > 1 && lock < 0)) {
    fprintf(stderr, "%s\n", device ? "usage: twingrid-tune [LOCK] < SHAPES" : error.message);
    tg_device_destroy(device);
    return 2;
  }
  real_gl = device->gl;
  device->gl.ShaderSource = shader_source;
  device->gl.UseProgram = use_program;
  int status = 0;
  printf("# %s\n", tg_device_name(device));
  for (char line[512]; fgets(line, sizeof line, stdin); fflush(stdout)) {
    if (run_line(device, line, &error)) continue;
    fprintf(stderr, "%s  %s\n", line, error.message);
    status = 1;
  }
  tg_device_destroy(device);
  return status;
}
