#include "gl/api.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

bool tg_apis_wanted(tg_api_list *list, tg_error *error) {
  // 4.3 brought compute shaders. Asked for 3.3, macOS gives its 4.1.
  static const tg_api apis[] = {{false, 3, 0}, {true, 4, 3}, {true, 3, 3}};
  const char *choice = getenv("TWINGRID_GL");
  // Windows' drivers are made for desktop OpenGL, and offer ES as an afterthought if at all.
  if ((!choice || !*choice) && TG_OS_WINDOWS)
    *list = (tg_api_list){apis + 1, 2, "OpenGL 3.3"};
  else if (!choice || !*choice)
    *list = (tg_api_list){apis, 3, "OpenGL ES 3.0 or OpenGL 3.3"};
  else if (strcmp(choice, "es") == 0)
    *list = (tg_api_list){apis, 1, "OpenGL ES 3.0 (TWINGRID_GL=es)"};
  else if (strcmp(choice, "desktop") == 0)
    *list = (tg_api_list){apis + 1, 2, "OpenGL 3.3 (TWINGRID_GL=desktop)"};
  else
    return tg_fail(error, TG_ERROR_INPUT, "TWINGRID_GL must be 'es' or 'desktop', not '%.80s'", choice);
  return true;
}
