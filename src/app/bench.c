// `twingrid bench`. Every sample is the same run from step 0, so its hash is the one that `run` gives.
#include "app/commands.h"
#include "app/job.h"
#include "app/output.h"
#include "app/workload.h"
#include "base/base.h"
#include "gl/gl.h"

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_SAMPLES = 5, MAX_SAMPLES = 1000, FRAMES_A_SAMPLE = 6, FRAMES_A_SECOND = 60 };
static const double SAMPLE_SECONDS = 0.1, CLOCK_SECONDS = 0.6;

typedef struct spread {
  double least, median, most; // seconds
} spread;

typedef struct bench {
  tg_sim *sim;
  int samples;
  uint64_t steps, hash;
  double start_seconds; // from opening the model to the end of the first step
  spread stepping;
  double native, interpreted;  // the CPU's work in the runs that were timed
  app_workload work, ceilings; // for a cell-step, and in a second
  tg_error no_ceilings;
  app_size frame;
  uint64_t frame_steps;
  spread frames;
} bench;

static int compare_seconds(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static spread spread_of(double *seconds, int count) {
  qsort(seconds, (size_t)count, sizeof *seconds, compare_seconds);
  return (spread){seconds[0], (seconds[(count - 1) / 2] + seconds[count / 2]) / 2, seconds[count - 1]};
}

static bool time_steps(bench *b, double *seconds, tg_error *error) {
  tg_sim *sim = b->sim;
  if (!tg_sim_reset(sim, tg_sim_seed(sim), error) || !tg_sim_finish(sim, error)) return false;
  const tg_cpu_usage *usage = tg_sim_cpu_usage(sim), before = usage ? *usage : (tg_cpu_usage){0};
  const double started = tg_seconds();
  const bool ok = tg_sim_step(sim, b->steps, error) && tg_sim_finish(sim, error);
  *seconds = fmax(tg_seconds() - started, 1e-9);
  if (usage)
    b->native += usage->native - before.native, b->interpreted += usage->interpreted - before.interpreted;
  return ok;
}

// Runs until every shader is compiled and the clocks are up, and settles the length of a sample.
static bool warm_up(bench *b, const app_options *options, tg_error *error) {
  double seconds;
  if (!options->steps.given) tg_sim_expect(b->sim, UINT32_MAX); // the rate wanted is that of a long run
  b->steps = options->steps.given ? options->steps.value : 6;
  if (!time_steps(b, &seconds, error)) return false;
  // One slow run may only have been compiling, and the CPU's stages are compiled one after another. So it
  // takes two in a row that are long enough, with no compiler at work.
  const tg_cpu_usage *usage = tg_sim_cpu_usage(b->sim);
  for (int settled = 0; (usage || !options->steps.given) && settled < 2;) {
    if (!time_steps(b, &seconds, error)) return false;
    const bool brief = !options->steps.given && seconds < SAMPLE_SECONDS && b->steps < 1ull << 40;
    if (brief) b->steps *= seconds < SAMPLE_SECONDS / 8 ? 8 : 2;
    settled = brief || (usage && usage->compiling) ? 0 : settled + 1;
  }
  // A GPU that idled while shaders were compiled takes a while to raise its clock again.
  const bool on_gpu = b->sim->backend != TG_BACKEND_CPU && !b->sim->device->software;
  for (const double started = tg_seconds(); on_gpu && tg_seconds() - started < CLOCK_SECONDS;)
    if (!time_steps(b, &seconds, error)) return false;
  return true;
}

static bool time_samples(bench *b, tg_error *error) {
  double seconds[MAX_SAMPLES];
  b->native = b->interpreted = 0;
  for (int i = 0; i < b->samples; i++)
    if (!time_steps(b, &seconds[i], error)) return false;
  b->stepping = spread_of(seconds, b->samples);
  // Arithmetic on NaNs can run at another speed, and a model that blows up has no speed worth reporting.
  return tg_sim_check(b->sim, error) && tg_sim_hash(b->sim, &b->hash, error);
}

// The first sample's worth of frames is a warm-up.
static bool draw_frames(bench *b, tg_view *view, tg_device *device, const tg_target *target,
                        tg_error *error) {
  double seconds[MAX_SAMPLES * FRAMES_A_SAMPLE];
  const int count = b->samples * FRAMES_A_SAMPLE;
  for (int i = -FRAMES_A_SAMPLE; i < count; i++) {
    uint8_t pixel[4];
    const double started = tg_seconds();
    if (!tg_sim_step(b->sim, b->frame_steps, error) ||
        !tg_view_draw(view, target->framebuffer, target->width, target->height, 1.0f / FRAMES_A_SECOND,
                      error) ||
        !tg_target_read(device, target, (tg_rect){0, 0, 1, 1}, pixel, error))
      return false;
    if (i >= 0) seconds[i] = tg_seconds() - started;
  }
  b->frames = spread_of(seconds, count);
  return true;
}

static bool time_frames(bench *b, tg_view *view, tg_device *device, tg_error *error) {
  b->frame_steps = (uint64_t)fmax(1, round((double)b->sim->model->speed / FRAMES_A_SECOND));
  if (!tg_device_enter(device, error)) return false;
  tg_texture texture = {.format = GL_RGBA8, .width = b->frame.width, .height = b->frame.height};
  tg_target target = {0};
  const bool ok = tg_texture_create(device, &texture, NULL, error) &&
                  tg_target_create(device, &target, &texture, 1, NULL, error) &&
                  draw_frames(b, view, device, &target, error);
  tg_target_free(device, &target);
  tg_texture_free(device, &texture);
  tg_device_leave(device);
  return ok;
}

static double rate(const bench *b, double seconds) {
  return (double)tg_size_cells(b->sim->sizes[0]) * (double)b->steps / seconds;
}

static double native_share(const bench *b) {
  return b->native > 0 ? b->native / (b->native + b->interpreted) : 0;
}

// The run's own figures stand without them. Its native code may have come from a cache that takes no more.
static void time_ceilings(bench *b) {
  const tg_cpu_code code = b->native > 0 ? TG_CPU_CODE_NATIVE : TG_CPU_CODE_INTERPRETER;
  tg_error why;
  if (!app_ceilings_measure(b->sim, code, &b->ceilings, &why)) b->no_ceilings = why;
}

static app_workload shares(const bench *b) {
  const double median = rate(b, b->stepping.median);
  return (app_workload){median * b->work.operations / b->ceilings.operations,
                        median * b->work.bytes / b->ceilings.bytes};
}

static void write_json(const bench *b, tg_json *json) {
  const tg_sim *sim = b->sim;
  tg_json_object(json, NULL);
  app_json_backend(json, sim);
  tg_json_string(json, "model", sim->model->name);
  app_json_size(json, sim);
  tg_json_uint(json, "steps", b->steps);
  app_json_hash(json, b->hash);
  tg_json_uint(json, "steps_per_dispatch", sim->steps_per_dispatch);
  tg_json_int(json, "samples", b->samples);
  app_json_measure(json, "seconds", b->stepping.median);
  app_json_measure(json, "start_seconds", b->start_seconds);
  app_json_measure(json, "cell_steps_per_second", rate(b, b->stepping.median));
  app_json_measure(json, "slowest", rate(b, b->stepping.most));
  app_json_measure(json, "fastest", rate(b, b->stepping.least));
  app_json_measure(json, "operations_per_cell_step", b->work.operations);
  app_json_measure(json, "bytes_per_cell_step", b->work.bytes);
  static const char *const keys[] = {"arithmetic_ceiling", "memory_ceiling", "arithmetic_share",
                                     "memory_share"};
  const double values[] = {b->ceilings.operations, b->ceilings.bytes, shares(b).operations, shares(b).bytes};
  for (int i = 0; i < TG_COUNT(keys); i++)
    if (b->no_ceilings.status)
      tg_json_null(json, keys[i]);
    else
      app_json_measure(json, keys[i], values[i]);
  if (b->no_ceilings.status) tg_json_string(json, "no_ceilings", b->no_ceilings.message);
  if (b->frame.width) {
    tg_json_object(json, "frame");
    tg_json_int(json, "width", b->frame.width);
    tg_json_int(json, "height", b->frame.height);
    tg_json_uint(json, "steps", b->frame_steps);
    app_json_measure(json, "seconds", b->frames.median);
    app_json_measure(json, "longest", b->frames.most);
    app_json_measure(json, "shortest", b->frames.least);
    tg_json_end(json);
  }
}

static void write_text(const bench *b, tg_text *out) {
  const tg_sim *sim = b->sim;
  app_put_heading(out, sim);
  tg_text_printf(out, "  %.3g cell-steps a second: the median of %d run%s, which ranged from %.3g to %.3g\n",
                 rate(b, b->stepping.median), b->samples, b->samples == 1 ? "" : "s",
                 rate(b, b->stepping.most), rate(b, b->stepping.least));
  tg_text_printf(out, "  %llu steps a run in %.3g s, up to %llu a dispatch; hash %016llx\n",
                 (unsigned long long)b->steps, b->stepping.median,
                 (unsigned long long)sim->steps_per_dispatch, (unsigned long long)b->hash);
  if (b->no_ceilings.status) {
    tg_text_printf(out, "  %.3g operations and %.3g bytes a cell-step; the ceilings could not be timed: %s\n",
                   b->work.operations, b->work.bytes, b->no_ceilings.message);
  } else {
    tg_text_printf(out, "  %.3g operations a cell-step: %.0f%% of the arithmetic ceiling, %.3g a second\n",
                   b->work.operations, 100 * shares(b).operations, b->ceilings.operations);
    tg_text_printf(out, "  %.3g bytes a cell-step: %.0f%% of memory's ceiling, %.3g a second\n",
                   b->work.bytes, 100 * shares(b).bytes, b->ceilings.bytes);
  }
  tg_text_printf(out, "  %.3g s from opening the model to its first step\n", b->start_seconds);
  if (b->frame.width)
    tg_text_printf(out, "  %.3g ms a frame of %d x %d with %llu step%s, from %.3g to %.3g\n",
                   1e3 * b->frames.median, b->frame.width, b->frame.height,
                   (unsigned long long)b->frame_steps, b->frame_steps == 1 ? "" : "s", 1e3 * b->frames.least,
                   1e3 * b->frames.most);
}

int app_bench(const app_options *options, tg_error *error) {
  if (options->steps.given && !options->steps.value) {
    tg_fail(error, TG_ERROR_INPUT, "--steps must be at least 1 for there to be anything to time");
    return APP_EXIT_USAGE;
  }
  if (options->as_written) return app_bench_as_written(options, error);
  const double opened = tg_seconds();
  bench b = {.samples = options->samples.given ? (int)options->samples.value : DEFAULT_SAMPLES,
             .frame = options->frame};
  app_job job;
  tg_view *view = NULL;
  bool ok =
      app_job_open(&job, options, options->operand_count ? options->operands[0] : "gray-scott", error) &&
      (!b.frame.width || app_job_open_device(&job, options, error));
  if (ok) b.sim = app_job_start(&job, options, (tg_sim_options){0}, error);
  ok = b.sim && tg_sim_step(b.sim, 1, error) && tg_sim_finish(b.sim, error);
  b.start_seconds = tg_seconds() - opened;
  if (ok && b.frame.width) view = app_view_create(options, b.sim, error);
  ok = ok && (view || !b.frame.width) && warm_up(&b, options, error) && time_samples(&b, error) &&
       (!view || time_frames(&b, view, job.desc.device, error)) &&
       app_workload_measure(b.sim, b.steps, &b.work, error);
  if (ok) {
    time_ceilings(&b);
    app_outcome out = {0};
    write_json(&b, &out.json);
    write_text(&b, &out.text);
    app_put_cpu_code(&out, b.sim, native_share(&b));
    tg_json_end(&out.json);
    ok = app_print_outcome(options, &out, error);
  }
  tg_view_destroy(view);
  tg_sim_destroy(b.sim);
  app_job_close(&job);
  return ok ? APP_EXIT_OK : APP_EXIT_FAULT;
}
