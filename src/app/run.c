// `twingrid run`.
#include "app/commands.h"
#include "app/drive.h"
#include "app/output.h"

static bool print_outcome(const app_drive *drive, tg_error *error) {
  const tg_report *report = &drive->verifier->report;
  tg_text out = {0};
  bool ok = true;
  if (report->finding) {
    tg_report_text(report, &out);
    fprintf(stderr, "twingrid: %s\n", out.data ? out.data : "the state is faulty");
    tg_text_free(&out);
  }
  if (drive->options->json) {
    tg_text_printf(&out, "{");
    ok = app_drive_json(drive, &out, error);
    tg_text_printf(&out, "}\n");
  } else if (!report->finding) {
    ok = app_drive_text(drive, &out, error);
  }
  ok = ok && app_print(&out, error);
  tg_text_free(&out);
  return ok;
}

int app_run(const app_options *options, tg_error *error) {
  app_job job;
  app_drive drive = {0};
  const bool ok = app_job_open(&job, options, options->operands[0], error) &&
                  app_drive_open(&drive, &job, options, false, error) && app_drive_run(&drive, error) &&
                  print_outcome(&drive, error);
  const int status = ok && !drive.verifier->report.finding ? APP_EXIT_OK : APP_EXIT_FAULT;
  app_drive_close(&drive);
  app_job_close(&job);
  return status;
}
