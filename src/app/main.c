#include "app/commands.h"
#include "os/os.h"

int main(int argc, char **argv) {
  tg_os_begin_program(&argc, &argv);
  static app_options options;
  tg_error error = {0};
  if (app_options_parse(argc, argv, &options, &error) && options.halo.given)
    tg_error_set(&error, TG_ERROR_INPUT, "--halo is for twingrid-mpi");
  return app_program(&options, error);
}
