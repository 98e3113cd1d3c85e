// The program: parse, run a command, and turn its error into a message and an exit status.
#include "app/commands.h"
#include "app/output.h"
#include "app/paths.h"

#include <errno.h>
#include <signal.h>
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
  tg_text text = {0};
  tg_text_printf(&text, "{\"status\":%d", status);
  app_json_text(&text, "error", error->message);
  if (error->line) tg_text_printf(&text, ",\"line\":%d,\"column\":%d", error->line, error->column);
  tg_text_printf(&text, "}\n");
  app_print(&text, NULL);
  return status;
}

static int run(const app_options *options, tg_error *error) {
  if (options->help)
    app_print_help(options->command, stdout);
  else if (options->version)
    printf(options->json ? "{\"version\":\"%s\"}\n" : "twingrid %s\n", tg_version());
  else
    return app_check_paths(options, error) ? app_command_find(options->command)->run(options, error)
                                           : APP_EXIT_USAGE;
  return APP_EXIT_OK;
}

int main(int argc, char **argv) {
  static app_options options;
  tg_error error = {0};
  signal(SIGXFSZ, SIG_IGN); // a limit on file size is then a failed write, which we report
  const int status = app_options_parse(argc, argv, &options, &error) ? run(&options, &error) : APP_EXIT_USAGE;
  if (status != APP_EXIT_OK && error.status != TG_OK) return report(&error, options.json);
  if (fflush(stdout) == 0 && !ferror(stdout)) return status;
  fprintf(stderr, "twingrid: cannot write to standard output: %s\n", strerror(errno));
  return APP_EXIT_USAGE;
}
