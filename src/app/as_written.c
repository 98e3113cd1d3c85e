// --as-written: a shader's own text on the driver, compared with the CPU or timed.
#include "app/commands.h"
#include "app/job.h"
#include "app/output.h"
#include "gl/gl.h"

#include <stdlib.h>

enum { DEFAULT_SAMPLES = 5, MOST_SAMPLES = 1000, DEFAULT_TIMED_STEPS = 20 };

static bool check_options(const app_options *o, tg_error *error) {
  const struct {
    bool given;
    const char *name;
  } others[] = {{o->backend == TG_BACKEND_CPU, "--backend cpu"},
                {o->backend == TG_BACKEND_COMPUTE, "--backend compute"},
                {o->shaders.count, "--shader"},
                {o->replay, "--replay"},
                {o->until, "--until"},
                {o->saves.count, "--save"},
                {o->stats, "--stats"},
                {o->checkpoint, "--checkpoint"},
                {o->video, "--video"},
                {o->view, "--view"},
                {o->frame.width, "--frame"},
                {o->figure, "--figure"},
                {o->expect, "--expect"},
                {o->ledger, "--ledger"}};
  for (int i = 0; i < TG_COUNT(others); i++)
    if (others[i].given)
      return tg_fail(error, TG_ERROR_INPUT, "%s cannot go with --as-written", others[i].name);
  if (!o->operand_count && !o->resume)
    return tg_fail(error, TG_ERROR_INPUT, "--as-written needs a shader to run");
  if (o->steps.given && !o->steps.value)
    return tg_fail(error, TG_ERROR_INPUT, "--as-written needs at least one step");
  return app_check_png_path("--image", o->image, error) &&
         app_check_png_path("--difference-map", o->difference_map, error);
}

static bool start(app_job *job, const app_options *options, tg_as_written_desc *desc, tg_error *error) {
  if (!check_options(options, error) || !app_job_open(job, options, options->operands[0], error))
    return false;
  if (!job->model->is_shader)
    return tg_fail(error, TG_ERROR_INPUT,
                   "--as-written is for a shader, and %.1000s is a model in twingrid's own language",
                   job->model->name);
  job->desc.backend = TG_BACKEND_CPU;
  if (!app_job_open_device(job, options, error)) return false;
  if (!job->desc.threads && job->desc.device->software)
    job->desc.threads = 1; // idle ones would spin on its cores
  *desc = (tg_as_written_desc){app_job_start(job, options, (tg_sim_options){0}, error),
                               job->desc.device,
                               job->steps,
                               options->has_tolerance,
                               options->tolerance,
                               options->relative};
  return desc->sim;
}

static void put_run(app_outcome *out, const tg_as_written_desc *desc, uint64_t steps, double seconds) {
  tg_text_printf(&out->text, "%s, %s, as written on %s\n", desc->sim->model->name,
                 tg_size_spell(desc->sim->sizes[0]).text, desc->device->name);
  tg_json_object(&out->json, NULL);
  tg_json_string(&out->json, "backend", tg_backend_name(TG_BACKEND_FRAGMENT));
  tg_json_string(&out->json, "device", desc->device->name);
  tg_json_string(&out->json, "api", desc->device->api);
  tg_json_string(&out->json, "model", desc->sim->model->name);
  app_json_size(&out->json, desc->sim);
  tg_json_uint(&out->json, "steps", steps);
  app_json_measure(&out->json, "seconds", seconds);
  app_json_measure(&out->json, "cell_steps_per_second",
                   (double)tg_size_cells(desc->sim->sizes[0]) * (double)steps / seconds);
}

static void put_verdict(app_outcome *out, const tg_as_written_desc *desc, const tg_as_written *result) {
  tg_report_json(&result->report, &out->json);
  tg_json_object(&out->json, "as_written");
  tg_json_uint(&out->json, "compared", result->compared);
  tg_json_uint(&out->json, "differing", result->differing);
  tg_json_uint(&out->json, "suspect", result->suspect);
  tg_json_uint(&out->json, "examined", result->examined);
  tg_json_string(&out->json, "left_out", *result->no_view ? "image" : NULL);
  if (*result->no_view)
    fprintf(stderr, "twingrid: the image pass was not compared or saved: %s\n", result->no_view);
  tg_json_end(&out->json);
  tg_text *text = &out->text;
  tg_report_text(&result->report, text);
  if (result->report.finding) {
    tg_text_printf(text, "\n");
    return;
  }
  tg_text_printf(text, "  %llu steps in lock step, and %llu values: ", (unsigned long long)desc->steps,
                 (unsigned long long)result->compared);
  if (result->differing)
    tg_text_printf(text, "%llu differ, by up to %.3g, %s\n", (unsigned long long)result->differing,
                   result->report.largest_difference,
                   desc->strict ? "within the tolerance" : "from rounding");
  else
    tg_text_printf(text, "all are the CPU's\n");
  if (result->suspect)
    tg_text_printf(text,
                   "  %llu differ by more than their last bits; %llu of those were examined, and rounding "
                   "explains each\n",
                   (unsigned long long)result->suspect, (unsigned long long)result->examined);
}

int app_check_as_written(const app_options *options, tg_error *error) {
  app_job job = {0};
  tg_as_written_desc desc = {0};
  tg_as_written result = {0};
  app_outcome out = {0};
  uint64_t hash;
  bool ok = start(&job, options, &desc, error);
  const double started = tg_seconds();
  ok = ok && tg_check_as_written(&desc, &result, error) && tg_sim_hash(desc.sim, &hash, error) &&
       app_write_map(options, &result.report, error) &&
       (!options->image || !result.picture || *result.no_view ||
        tg_png_write(options->image, result.picture, result.picture_size.width, result.picture_size.height,
                     error));
  const bool failed = result.report.finding;
  if (ok) {
    tg_text_printf(&out.text, failed ? "FAIL  " : "PASS  ");
    put_run(&out, &desc, tg_sim_steps(desc.sim), tg_seconds() - started);
    app_json_hash(&out.json, hash);
    put_verdict(&out, &desc, &result);
    tg_json_end(&out.json);
    ok = app_print_outcome(options, &out, error);
  }
  app_outcome_free(&out);
  tg_as_written_free(&result);
  tg_sim_destroy(desc.sim);
  app_job_close(&job);
  return ok && !failed ? APP_EXIT_OK : APP_EXIT_FAULT;
}

static int by_size(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The first run is a warm-up.
int app_bench_as_written(const app_options *options, tg_error *error) {
  app_job job = {0};
  tg_as_written_desc desc = {0};
  app_outcome out = {0};
  double seconds[1 + MOST_SAMPLES];
  const int samples = options->samples.given ? (int)options->samples.value : DEFAULT_SAMPLES;
  bool ok = start(&job, options, &desc, error);
  if (!options->steps.given) desc.steps = DEFAULT_TIMED_STEPS;
  ok = ok && tg_time_as_written(&desc, seconds, 1 + samples, error);
  if (ok) {
    qsort(seconds + 1, (size_t)samples, sizeof *seconds, by_size);
    const double median = (seconds[1 + (samples - 1) / 2] + seconds[1 + samples / 2]) / 2;
    put_run(&out, &desc, desc.steps, median);
    tg_json_end(&out.json);
    tg_text_printf(&out.text, "  %.3g cell-steps a second: the median of %d runs of %llu steps\n",
                   (double)tg_size_cells(desc.sim->sizes[0]) * (double)desc.steps / median, samples,
                   (unsigned long long)desc.steps);
    ok = app_print_outcome(options, &out, error);
  }
  app_outcome_free(&out);
  tg_sim_destroy(desc.sim);
  app_job_close(&job);
  return ok ? APP_EXIT_OK : APP_EXIT_FAULT;
}
