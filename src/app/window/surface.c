#include "app/window/surface.h"

#include "gl/gl.h"

#include <stdlib.h>
#include <string.h>

static const char *glfw_complaint(void) {
  const char *text = NULL;
  glfwGetError(&text);
  return text ? text : "no reason was given";
}

// ES through EGL is what headless runs use too. But a context that reports resets comes first.
static GLFWwindow *create_window(app_size size, tg_api api) {
  const int creations[] = {api.desktop ? GLFW_NATIVE_CONTEXT_API : GLFW_EGL_CONTEXT_API,
                           api.desktop ? GLFW_EGL_CONTEXT_API : GLFW_NATIVE_CONTEXT_API};
  glfwWindowHint(GLFW_CLIENT_API, api.desktop ? GLFW_OPENGL_API : GLFW_OPENGL_ES_API);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, api.major);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, api.minor);
  glfwWindowHint(GLFW_OPENGL_PROFILE, api.desktop ? GLFW_OPENGL_CORE_PROFILE : GLFW_OPENGL_ANY_PROFILE);
  glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, api.desktop); // macOS insists
  for (int robust = 1; robust >= 0; robust--)
    for (int i = 0; i < TG_COUNT(creations); i++) {
      glfwWindowHint(GLFW_CONTEXT_CREATION_API, creations[i]);
      glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, robust ? GLFW_LOSE_CONTEXT_ON_RESET : GLFW_NO_ROBUSTNESS);
      GLFWwindow *window = glfwCreateWindow(size.width, size.height, "twingrid", NULL, NULL);
      if (!window) continue;
      // GLFW drops that hint where the driver lacks the extension.
      if (!robust || glfwGetWindowAttrib(window, GLFW_CONTEXT_ROBUSTNESS) == GLFW_LOSE_CONTEXT_ON_RESET)
        return window;
      glfwDestroyWindow(window);
    }
  return NULL;
}

// Wayland tells a hidden window of no new frames, so a swap that waited for one would stop the simulation.
// Under XWayland it would slow it to a frame a second. Neither tears, so there the viewer keeps time itself.
static bool may_wait_for_display(void) {
#if GLFW_VERSION_MAJOR > 3 || GLFW_VERSION_MINOR >= 4
  const bool wayland = glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
#else
  const bool wayland = strstr(glfwGetVersionString(), "Wayland");
#endif
  const char *compositor = getenv("WAYLAND_DISPLAY");
  return !wayland && !(compositor && *compositor);
}

// Roomy, but within the screen.
static app_size default_size(void) {
  app_size size = {1360, 840};
  GLFWmonitor *monitor = glfwGetPrimaryMonitor();
  int width = 0, height = 0;
  float scale = 1;
  if (monitor) glfwGetMonitorWorkarea(monitor, NULL, NULL, &width, &height);
#ifndef __APPLE__ // where screen coordinates are already points
  if (monitor) glfwGetMonitorContentScale(monitor, &scale, NULL);
#endif
  if (width > 0 && (float)size.width * scale > 0.92f * (float)width)
    size.width = (int)(0.92f * (float)width / scale);
  if (height > 0 && (float)size.height * scale > 0.9f * (float)height)
    size.height = (int)(0.9f * (float)height / scale);
  return size;
}

bool app_surface_open(app_surface *surface, app_size size, tg_error *error) {
  tg_api_list apis;
  if (!tg_apis_wanted(&apis, error)) return false;
  if (!glfwInit())
    return tg_fail(error, TG_ERROR_DEVICE, "there is no display to open a window on (%s)", glfw_complaint());
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE); // until there is something to show
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_ALPHA_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "twingrid");
  for (int i = 0; i < apis.count && !surface->window; i++)
    surface->window = create_window(size.width ? size : default_size(), apis.items[i]);
  if (!surface->window)
    return tg_fail(error, TG_ERROR_DEVICE, "the display offers no window with %s (%s)", apis.names,
                   glfw_complaint());
  glfwMakeContextCurrent(surface->window);
  surface->swap_waits = may_wait_for_display();
  glfwSwapInterval(surface->swap_waits);
  int count;
  GLFWmonitor **monitors = glfwGetMonitors(&count);
  surface->refresh_rate = 60;
  for (int i = 0; i < count; i++) {
    const GLFWvidmode *mode = glfwGetVideoMode(monitors[i]);
    if (mode && mode->refreshRate > surface->refresh_rate) surface->refresh_rate = mode->refreshRate;
  }
  app_surface_measure(surface);
  return true;
}

// Destroying the window gives the screen back. glfwTerminate would also unload the driver, and so make all
// that it keeps until exit look like leaks with no owner.
void app_surface_close(app_surface *surface) {
  if (surface->window) glfwDestroyWindow(surface->window);
}

// Only once, since showing a window also takes the focus.
void app_surface_show(app_surface *surface) {
  if (!surface->shown) glfwShowWindow(surface->window);
  surface->shown = true;
}

// Screen coordinates are pixels on X11 and Windows, but points on Wayland and macOS.
void app_surface_measure(app_surface *surface) {
  int width, height;
  float scale = 1;
  glfwGetWindowSize(surface->window, &width, &height);
  glfwGetFramebufferSize(surface->window, &surface->pixels.width, &surface->pixels.height);
  glfwGetWindowContentScale(surface->window, &scale, NULL);
  surface->pixels_a_point = scale = scale >= 0.5f && scale <= 8 ? scale : 1;
  if (width > 0 && height > 0)
    surface->points_a_unit = (ui_point){(float)surface->pixels.width / (float)width / scale,
                                        (float)surface->pixels.height / (float)height / scale};
}

bool app_surface_is_full(const app_surface *surface) { return glfwGetWindowMonitor(surface->window); }

static GLFWmonitor *monitor_at(int x, int y) {
  int count;
  GLFWmonitor **monitors = glfwGetMonitors(&count);
  for (int i = 0; i < count; i++) {
    const GLFWvidmode *mode = glfwGetVideoMode(monitors[i]);
    int left, top;
    glfwGetMonitorPos(monitors[i], &left, &top);
    if (mode && x >= left && x < left + mode->width && y >= top && y < top + mode->height) return monitors[i];
  }
  return glfwGetPrimaryMonitor();
}

void app_surface_set_full(app_surface *surface, bool full) {
  int *place = surface->windowed;
  if (full == app_surface_is_full(surface)) return;
  if (full) {
    app_surface_show(surface);
    glfwGetWindowPos(surface->window, &place[0], &place[1]);
    glfwGetWindowSize(surface->window, &place[2], &place[3]);
    GLFWmonitor *monitor = monitor_at(place[0] + place[2] / 2, place[1] + place[3] / 2);
    const GLFWvidmode *mode = monitor ? glfwGetVideoMode(monitor) : NULL;
    if (mode)
      glfwSetWindowMonitor(surface->window, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
  } else {
    glfwSetWindowMonitor(surface->window, NULL, place[0], place[1], place[2], place[3], GLFW_DONT_CARE);
  }
  glfwSwapInterval(surface->swap_waits);
  app_surface_measure(surface);
}
