#include "app/commands.h"
#include "os/os.h"

int main(int argc, char **argv) {
  tg_os_begin_program(&argc, &argv);
  static app_options options;
  tg_error error = {0};
  if (app_options_parse(argc, argv, &options, &error) && (options.halo.given || options.gather_limit.given))
    tg_error_set(&error, TG_ERROR_INPUT, "%s is for twingrid-mpi",
                 options.halo.given ? "--halo" : "--gather-limit");
  return app_program(&options, error);
}
