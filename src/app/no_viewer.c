// Stands where the window would, in a build without one.
#include "app/commands.h"

int app_viewer(const app_options *options, tg_error *error) {
  tg_fail(error, TG_ERROR_DEVICE,
          "this twingrid was built without the viewer; use `twingrid run %s --image out.png`",
          options->operand_count ? options->operands[0] : "MODEL");
  return APP_EXIT_DEVICE;
}
