// The GLFW window and its context.
#pragma once

#include "app/options.h"
#include "app/window/ui.h"
#include "ir/ir.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

typedef struct app_surface {
  GLFWwindow *window;
  tg_size pixels;
  float pixels_a_point;
  ui_point points_a_unit; // of GLFW's screen coordinates
  int windowed[4];        // where it goes back to from full screen
  int refresh_rate;
  bool swap_waits; // for the display, or was asked to
  bool shown;
} app_surface;

// It stays hidden until app_surface_show. A size of zero is the default.
bool app_surface_open(app_surface *surface, app_size size, tg_error *error);
void app_surface_close(app_surface *surface);
void app_surface_show(app_surface *surface);
void app_surface_measure(app_surface *surface);
bool app_surface_is_full(const app_surface *surface);
void app_surface_set_full(app_surface *surface, bool full);
