// The kinds of context to ask a driver for, with a window or without.
#pragma once

#include "base/base.h"

typedef struct tg_api {
  bool desktop; // OpenGL, and not OpenGL ES
  int major, minor;
} tg_api;

typedef struct tg_api_list {
  const tg_api *items; // the best first
  int count;
  const char *names; // all of them, for a message
} tg_api_list;

// All that twingrid can use, or those that the environment's TWINGRID_GL chooses. A wrong value there fails
// with TG_ERROR_INPUT.
bool tg_apis_wanted(tg_api_list *list, tg_error *error);
