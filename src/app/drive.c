#include "app/drive.h"

#include "app/encoder.h"
#include "app/output.h"
#include "app/progress.h"
#include "app/warnings.h"
#include "base/base.h"
#include "os/os.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

extern const app_task app_save_task, app_image_task, app_map_task, app_stats_task, app_checkpoint_task,
    app_series_task, app_video_task;
// A checkpoint comes after the log that it must not outrun, and a series after the video, which sets the
// run's length.
static const app_task *const tasks[] = {&app_stats_task, &app_checkpoint_task, &app_save_task,
                                        &app_image_task, &app_map_task,        &app_video_task,
                                        &app_series_task};
enum { TASK_COUNT = TG_COUNT(tasks) };

// Steps go in pieces that double until one takes this long: short enough for Ctrl-C and the progress bar,
// and a multiple of every usual fused length.
static const double PIECE_SECONDS = 0.1;
enum { FIRST_PIECE = 48 };

static volatile sig_atomic_t stop_asked;

static void ask_to_stop(int signal_number) { stop_asked = signal_number; }

bool app_drive_open(app_drive *drive, app_job *job, const app_options *options, bool with_reference,
                    tg_error *error) {
  *drive = (app_drive){.options = options, .job = job, .last = true};
  drive->sim = app_job_start(job, options, (tg_sim_options){.watch = !with_reference}, error);
  drive->first_step = drive->sim ? tg_sim_steps(drive->sim) : 0;
  const tg_verifier_desc desc = {.tolerance = options->tolerance,
                                 .lock_step = options->lock_step,
                                 .alone = !with_reference,
                                 .check_every = (int)options->check_every.value};
  drive->verifier = drive->sim ? tg_verifier_create(drive->sim, &desc, error) : NULL;
  return drive->verifier;
}

void app_drive_close(app_drive *drive) {
  tg_verifier_destroy(drive->verifier);
  tg_sim_destroy(drive->sim);
  *drive = (app_drive){0};
}

typedef struct course {
  void *states[TASK_COUNT];
  tg_inputs inputs;
  size_t next_input;
  uint64_t piece;
} course;

// For --until: works out the run's length, and lowers *next to the step at which to ask again.
static bool aim(app_drive *drive, uint64_t *next, tg_error *error) {
  uint64_t steps;
  if (!drive->options->until) return true;
  if (!tg_sim_aim(drive->sim, drive->until, &steps, error)) return false;
  drive->job->steps = steps && drive->sim->model->clock.dt ? APP_STEPS_UNKNOWN : drive->done + steps;
  if (drive->done + steps < *next) *next = drive->done + steps;
  return true;
}

static bool begin_until(app_drive *drive, tg_error *error) {
  const app_options *options = drive->options;
  if (!options->until) return true;
  const char *other = options->steps.given                                 ? "--steps"
                      : options->frames.given                              ? "--frames"
                      : options->expect                                    ? "--expect"
                      : options->ledger                                    ? "--ledger"
                      : options->loop.given && drive->sim->model->clock.dt ? "--loop"
                                                                           : NULL;
  if (other) return tg_fail(error, TG_ERROR_INPUT, "--until cannot go with %s, which counts in steps", other);
  if (!app_parse_float(options->until, "--until", &(float){0}, error)) return false;
  drive->until = tg_parse_double(options->until, &(const char *){NULL});
  return tg_sim_time(drive->sim, &drive->first_time, error) && aim(drive, &(uint64_t){0}, error);
}

// Does what is due at this step, and gives the step at which something next is.
static bool attend(app_drive *drive, course *c, uint64_t *next, tg_error *error) {
  *next = UINT64_MAX;
  for (; c->next_input < c->inputs.count; c->next_input++) {
    const tg_input *input = &c->inputs.items[c->next_input];
    if (input->step > drive->done) {
      *next = input->step;
      break;
    }
    if (!tg_verifier_apply(drive->verifier, input, error)) return false;
  }
  if (!aim(drive, next, error)) return false;
  for (int i = 0; i < TASK_COUNT; i++) {
    uint64_t wanted = UINT64_MAX;
    if (tasks[i]->visit && !tasks[i]->visit(c->states[i], drive, &wanted, error)) return false;
    if (wanted < *next) *next = wanted;
  }
  if (drive->job->steps < *next) *next = drive->job->steps;
  return true;
}

static bool run_piece(app_drive *drive, course *c, uint64_t until, tg_error *error) {
  const uint64_t whole = c->piece - drive->done % FIRST_PIECE % c->piece;
  const uint64_t steps = until - drive->done < whole ? until - drive->done : whole;
  const uint64_t before = tg_sim_steps(drive->sim);
  const double started = tg_seconds();
  const bool ok = tg_verifier_advance(drive->verifier, steps, error);
  const double seconds = tg_seconds() - started;
  drive->seconds += seconds;
  drive->done += tg_sim_steps(drive->sim) - before;
  if (drive->warm_up_steps < FIRST_PIECE) {
    drive->warm_up_steps = drive->done;
    drive->warm_up_seconds = drive->seconds;
  }
  if (steps == whole && seconds < PIECE_SECONDS && c->piece < UINT64_MAX / 2) c->piece *= 2;
  return ok;
}

// A run that takes this long hears of a warning as it goes, and not only at the end.
static const double LONG_RUN_SECONDS = 10;

// A look may need copies of the run. If there is no room for them, the run itself is still good.
static void look_for_warning(app_drive *drive, bool ended) {
  tg_sim *sim = drive->verifier->watched;
  tg_warning warning;
  tg_error why;
  if (!(ended ? tg_sim_diagnose : tg_sim_monitor)(sim, &warning, &why)) {
    fprintf(stderr, "twingrid: the run was not checked for instability or rounding: %s\n", why.message);
    return;
  }
  if (ended)
    drive->warning = warning;
  else
    app_print_warning(sim->model, &warning);
}

// A run that chooses its steps is taken to go on as it has so far.
static uint64_t likely_steps(const app_drive *drive) {
  double time;
  if (drive->job->steps != APP_STEPS_UNKNOWN || !tg_sim_time(drive->sim, &time, NULL))
    return drive->job->steps;
  const double share = (time - drive->first_time) / (drive->until - drive->first_time);
  return (uint64_t)fmax(fmin((double)drive->done / share, APP_STEPS_UNKNOWN), 1);
}

static bool run_course(app_drive *drive, course *c, tg_error *error) {
  app_progress progress = app_progress_start(drive->job->model->name, "steps", drive->job->steps);
  uint64_t next = 0;
  // If another back end is to be checked, its reference will use the same native code.
  if (drive->job->steps != APP_STEPS_UNKNOWN)
    tg_sim_expect(drive->verifier->watched, drive->first_step + (drive->last ? 1 : 2) * drive->job->steps);
  bool ok = tg_verifier_advance(drive->verifier, 0, error) && attend(drive, c, &next, error);
  while (ok && drive->done < drive->job->steps && !stop_asked) {
    ok = run_piece(drive, c, next, error) && (drive->done < next || attend(drive, c, &next, error));
    if (ok && drive->seconds > LONG_RUN_SECONDS) look_for_warning(drive, false);
    if (progress.terminal) progress.total = likely_steps(drive);
    app_progress_show(&progress, drive->done);
  }
  app_progress_end(&progress);
  if (ok && drive->done < drive->job->steps)
    return tg_fail(error, TG_ERROR_INTERRUPTED, "interrupted at step %llu",
                   (unsigned long long)tg_sim_steps(drive->sim));
  return ok && tg_verifier_conclude(drive->verifier, error);
}

static bool begin_course(app_drive *drive, course *c, tg_error *error) {
  for (int i = 0; i < TASK_COUNT; i++)
    if (!(c->states[i] = calloc(1, tasks[i]->size + 1))) return tg_fail_memory(error);
  if (!begin_until(drive, error)) return false;
  for (int i = 0; i < TASK_COUNT; i++)
    if (!tasks[i]->begin(c->states[i], drive, error)) return false;
  return !drive->options->replay ||
         tg_recording_inputs(&drive->job->recording, drive->sim, &c->inputs, error);
}

bool app_drive_run(app_drive *drive, tg_error *error) {
  const bool slow = tg_size_cells(drive->sim->sizes[0]) > 1 << 24 && drive->sim->backend == TG_BACKEND_CPU;
  course c = {.piece = slow ? 3 : FIRST_PIECE};
  tg_error why = {0};
  tg_os_catch_stop(ask_to_stop); // the run then ends in good order
  const bool whole = begin_course(drive, &c, &why) && run_course(drive, &c, &why);
  const tg_status outcome = whole ? TG_OK : why.status;
  bool ok = whole || (outcome == TG_ERROR_STATE && drive->verifier->report.finding);
  if (!ok) *error = why;
  for (int i = 0; i < TASK_COUNT; i++) {
    // One output that fails must not cost the others, nor be hidden by an interruption.
    if (c.states[i] && !tasks[i]->end(c.states[i], drive, outcome, &why)) {
      if (ok || error->status == TG_ERROR_INTERRUPTED) *error = why;
      ok = false;
    }
    free(c.states[i]);
  }
  tg_inputs_free(&c.inputs);
  if (ok && drive->verifier->report.finding != TG_FOUND_MISMATCH) look_for_warning(drive, true);
  return ok;
}

// Drivers compile shaders at their first use, so a run that is long enough leaves out its first steps.
static double cell_steps_per_second(const app_drive *drive) {
  const tg_size size = drive->sim->sizes[0];
  const bool warm = drive->done >= 2 * drive->warm_up_steps;
  const double seconds = drive->seconds - (warm ? drive->warm_up_seconds : 0);
  const uint64_t steps = drive->done - (warm ? drive->warm_up_steps : 0);
  return seconds > 0 ? (double)tg_size_cells(size) * (double)steps / seconds : 0;
}

static void put_json(const app_drive *drive, uint64_t hash, tg_json *json) {
  const tg_sim *sim = drive->sim;
  app_json_backend(json, sim);
  tg_json_string(json, "model", sim->model->name);
  if (sim->passed_over) tg_json_string(json, "passed_over", sim->passed_over);
  app_json_size(json, sim);
  tg_json_uint(json, "seed", sim->seed);
  tg_json_uint(json, "steps", tg_sim_steps(sim));
  app_json_hash(json, hash);
  tg_json_uint(json, "steps_per_dispatch", sim->steps_per_dispatch);
  app_video_format format;
  if (drive->options->video && app_video_format_find(drive->options->video, &format, NULL))
    tg_json_string(json, "video_codec", app_video_codec(format));
  app_json_measure(json, "seconds", drive->seconds);
  app_json_measure(json, "cell_steps_per_second", cell_steps_per_second(drive));
  app_json_warnings(json, &drive->warning);
  if (drive->verifier->reference || drive->verifier->report.finding)
    tg_verifier_put_verdict(drive->verifier, json);
}

static void put_text(const app_drive *drive, uint64_t hash, tg_text *out) {
  const tg_sim *sim = drive->sim;
  const tg_report *report = &drive->verifier->report;
  const bool passed = drive->verifier->reference && tg_verifier_passed(drive->verifier, NULL);
  if (drive->verifier->reference)
    tg_text_printf(out, "%s  ", passed ? "PASS" : report->finding ? "FAIL" : "NO VERDICT");
  app_put_heading(out, sim);
  if (report->finding) {
    tg_report_text(report, out);
    tg_text_printf(out, "\n");
    return;
  }
  if (passed && drive->options->tolerance > 0)
    tg_text_printf(out, "  every cell is within %s of the CPU's; the largest difference is %.3g\n",
                   tg_float_text(drive->options->tolerance).text, report->largest_difference);
  else if (passed)
    tg_text_printf(out, "  every cell of every field equals the CPU's, bit for bit\n");
  if (drive->verifier->reference) {
    tg_text_printf(out, "  ");
    tg_coverage_text(&drive->verifier->coverage, out);
    tg_text_printf(out, "\n");
  }
  tg_text_printf(
      out, "  %llu step%s in %.3g s (%.3g cell-steps a second, up to %llu a dispatch); hash %016llx\n",
      (unsigned long long)drive->done, drive->done == 1 ? "" : "s", drive->seconds,
      cell_steps_per_second(drive), (unsigned long long)sim->steps_per_dispatch, (unsigned long long)hash);
}

static bool put_time_and_records(tg_sim *sim, app_outcome *out, tg_error *error) {
  const tg_model *model = sim->model;
  double time;
  if (!tg_sim_put_time(sim, &out->json, error) || (model->timestep_line && !tg_sim_time(sim, &time, error)))
    return false;
  if (model->timestep_line) tg_text_printf(&out->text, "  time %.9g\n", time);
  if (!model->record_count || !tg_sim_between_steps(sim)) return true;
  tg_json_object(&out->json, "records");
  for (const tg_record *record = model->records; record < model->records + model->record_count; record++) {
    size_t count;
    const double *values = tg_sim_recorded(sim, record->name, &count, error);
    if (!values) return false;
    tg_json_float(&out->json, record->name, (float)values[count - 1]);
    tg_text_printf(&out->text, "  %s %s\n", record->name, tg_float_text((float)values[count - 1]).text);
  }
  tg_json_end(&out->json);
  return true;
}

bool app_drive_outcome(const app_drive *drive, app_outcome *out, tg_error *error) {
  uint64_t hash;
  if (!tg_sim_hash(drive->sim, &hash, error)) return false;
  put_json(drive, hash, &out->json);
  put_text(drive, hash, &out->text);
  if (!put_time_and_records(drive->sim, out, error)) return false;
  if (!app_put_readouts(out, drive->sim, error)) return false;
  app_put_cpu_code(out, drive->verifier->watched, tg_sim_native_share(drive->verifier->watched));
  return true;
}
