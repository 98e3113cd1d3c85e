// Runs a command, and turns its error into a message and an exit status.
#include "app/commands.h"
#include "app/output.h"
#include "app/paths.h"

#include <errno.h>
#include <string.h>

static int exit_status(tg_status status) {
  switch (status) {
  case TG_ERROR_STATE: return APP_EXIT_FAULT;
  case TG_ERROR_DEVICE: return APP_EXIT_DEVICE;
  case TG_ERROR_INTERRUPTED: return APP_EXIT_INTERRUPTED;
  default: return APP_EXIT_USAGE;
  }
}

static int report(const tg_error *error, bool json) {
  const int status = exit_status(error->status);
  // A message about a line of source already starts as a compiler's does.
  fprintf(stderr, "%s%s\n", error->line ? "" : "twingrid: ", error->message);
  if (!json) return status;
  tg_json out = {0};
  tg_json_object(&out, NULL);
  app_json_error(&out, status, error);
  tg_json_end(&out);
  app_print_json(&out, NULL);
  return status;
}

static int print_version(const app_options *options, tg_error *error) {
  app_outcome out = {0};
  tg_text_printf(&out.text, "twingrid %s\n", tg_version());
  tg_json_object(&out.json, NULL);
  tg_json_string(&out.json, "version", tg_version());
  tg_json_end(&out.json);
  return app_print_outcome(options, &out, error) ? APP_EXIT_OK : APP_EXIT_USAGE;
}

static int run(const app_options *options, tg_error *error) {
  if (options->help) {
    app_print_help(options->command, stdout);
    return APP_EXIT_OK;
  }
  if (options->version) return print_version(options, error);
  return app_check_paths(options, error) ? app_command_find(options->command)->run(options, error)
                                         : APP_EXIT_USAGE;
}

int app_program(const app_options *options, tg_error error) {
  const int status = error.status ? APP_EXIT_USAGE : run(options, &error);
  if (status != APP_EXIT_OK && error.status != TG_OK) return report(&error, options->json);
  if (fflush(stdout) == 0 && !ferror(stdout)) return status;
  fprintf(stderr, "twingrid: cannot write to standard output: %s\n", strerror(errno));
  return APP_EXIT_USAGE;
}
