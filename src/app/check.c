// `twingrid --readback-compare`: each GPU back end in turn, beside the CPU.
#include "app/commands.h"
#include "app/drive.h"
#include "app/expected.h"
#include "app/ledger.h"
#include "app/output.h"
#include "app/warnings.h"
#include "gl/gl.h"

#include <stdlib.h>

typedef struct check {
  const app_options *options;
  app_job job;
  app_expected expected;
  tg_json runs;  // an open array, with an object for each back end
  char *summary; // the first of those objects that failed, or else the last
  bool compute_skipped;
  bool failed;
  bool has_shaders;   // from --shader or the checkpoint, so only the fragment back end can run it
  tg_error unchecked; // why there is no verdict, if its status is set
} check;

static bool report(check *c, app_drive *drive, tg_error *error) {
  app_outcome out = {0};
  app_outcome table = {0};
  tg_json_object(&table.json, NULL);
  bool ok = app_expected_check(&c->expected, drive->verifier, &table, error);
  tg_json_end(&table.json);
  char *expected = ok ? tg_json_take(&table.json, error) : NULL;
  tg_json_object(&out.json, NULL);
  const bool failed = drive->verifier->report.finding != TG_FOUND_NOTHING;
  const bool has_verdict = failed || tg_verifier_passed(drive->verifier, c->failed ? NULL : &c->unchecked);
  ok = expected && app_drive_outcome(drive, &out, error) &&
       (!has_verdict || app_ledger_append(drive, &c->expected, error));
  if (ok) tg_json_merge(&out.json, expected);
  tg_json_end(&out.json);
  tg_text_append(&out.text, table.text.data, table.text.size);
  char *run = ok ? tg_json_take(&out.json, error) : NULL;
  ok = run && (c->options->json || app_print(&out.text, error));
  fflush(stdout);
  if (!c->failed && (drive->last || drive->verifier->report.finding))
    app_print_warning(drive->sim->model, &drive->warning);
  if (ok) tg_json_embed(&c->runs, NULL, run);
  free(c->failed ? run : c->summary);
  if (!c->failed) c->summary = run;
  c->failed |= failed;
  free(expected);
  app_outcome_free(&table);
  app_outcome_free(&out);
  return ok;
}

static bool check_backend(check *c, tg_backend backend, bool last, tg_error *error) {
  app_drive drive;
  c->job.desc.backend = backend;
  bool ok = app_drive_open(&drive, &c->job, c->options, true, error);
  c->has_shaders = ok && drive.sim->shader_count;
  drive.last = last || c->has_shaders;
  ok = ok && app_expected_fits(&c->expected, drive.sim, error);
  if (ok && !app_drive_run(&drive, error)) {
    if (error->status == TG_ERROR_DEVICE) app_ledger_append_error(&drive, &c->expected, error);
    ok = false;
  }
  ok = ok && report(c, &drive, error);
  app_drive_close(&drive);
  return ok;
}

// After a fault, the next back end's verdict tells a driver's fault from the model's. The files stay those of
// the first fault, and so does the exit status, even if this check cannot be made.
static void check_compute_after_fault(check *c) {
  const app_options *given = c->options;
  app_options options = *given;
  options.difference_map = options.stats = NULL;
  options.stats_every.given = false;
  c->options = &options;
  tg_error why;
  if (!check_backend(c, TG_BACKEND_COMPUTE, false, &why)) {
    c->compute_skipped = true;
    fprintf(stderr, "twingrid: the compute back end was not checked: %s\n", why.message);
  }
  c->options = given;
}

static bool check_backends(check *c, tg_error *error) {
  const app_options *options = c->options;
  if (!app_job_open_device(&c->job, options, error)) return false;
  if (options->backend != TG_BACKEND_AUTO) return check_backend(c, (tg_backend)options->backend, true, error);
  const bool has_compute = c->job.desc.device->version >= 31;
  if (!check_backend(c, TG_BACKEND_FRAGMENT, !has_compute, error)) return false;
  if (c->has_shaders) return true;
  if (has_compute && c->failed) check_compute_after_fault(c);
  if (has_compute) return c->failed || check_backend(c, TG_BACKEND_COMPUTE, true, error);
  c->compute_skipped = true;
  fprintf(stderr, "twingrid: the compute back end was not checked: it needs OpenGL ES 3.1 or OpenGL 4.3\n");
  return true;
}

static bool print_json(check *c, tg_error *error) {
  tg_json_end(&c->runs);
  char *runs = tg_json_take(&c->runs, error);
  if (!runs) return false;
  tg_json json = {0};
  tg_json_object(&json, NULL);
  tg_json_merge(&json, c->summary);
  if (c->unchecked.status && !c->failed) app_json_error(&json, APP_EXIT_USAGE, &c->unchecked);
  tg_json_embed(&json, "runs", runs);
  tg_json_array(&json, "skipped");
  if (c->compute_skipped) tg_json_string(&json, NULL, tg_backend_name(TG_BACKEND_COMPUTE));
  tg_json_end(&json);
  tg_json_end(&json);
  free(runs);
  return app_print_json(&json, error);
}

int app_check(const app_options *options, tg_error *error) {
  if (options->as_written) return app_check_as_written(options, error);
  if (options->relative != 0)
    return tg_fail(error, TG_ERROR_INPUT, "--relative needs --as-written"), APP_EXIT_USAGE;
  if (options->backend == TG_BACKEND_CPU) {
    tg_fail(error, TG_ERROR_INPUT,
            "--readback-compare checks a GPU against the CPU, so --backend cpu leaves nothing "
            "to compare; choose fragment or compute");
    return APP_EXIT_USAGE;
  }
  const char *model =
      options->operands[0] || options->replay || options->resume ? options->operands[0] : "impulse";
  check c = {.options = options};
  tg_json_array(&c.runs, NULL);
  const bool ok = app_job_open(&c.job, options, model, error) &&
                  app_expected_open(&c.expected, &c.job, options, error) &&
                  app_ledger_check(options, error) && check_backends(&c, error) &&
                  (!options->json || print_json(&c, error));
  tg_json_free(&c.runs);
  free(c.summary);
  app_expected_close(&c.expected);
  app_job_close(&c.job);
  if (!ok || c.failed) return APP_EXIT_FAULT;
  if (!c.unchecked.status) return APP_EXIT_OK;
  fprintf(stderr, "twingrid: %s\n", c.unchecked.message);
  return APP_EXIT_USAGE;
}
