#include "app/window/input.h"

#include "base/base.h"
#include "os/os.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static volatile sig_atomic_t told_to_quit;

static void on_signal(int number) { told_to_quit = number; }

static app_input *input_of(GLFWwindow *window) { return glfwGetWindowUserPointer(window); }

static bool make_room(app_input *input) {
  if (input->first == input->end) input->first = input->end = 0;
  if (input->end < input->capacity) return true;
  const int capacity = 2 * input->capacity + 64;
  app_event *events = realloc(input->events, sizeof *events * (size_t)capacity);
  if (!events) return false;
  input->events = events;
  input->capacity = capacity;
  return true;
}

static void push(GLFWwindow *window, app_event event) {
  app_input *input = input_of(window);
  if (make_room(input) && (event.kind != APP_DROP || event.path)) {
    input->events[input->end++] = event;
  } else {
    input->overflowed = true;
    free(event.path);
  }
}

// By the keyboard's layout where that is Latin, and otherwise by position.
static int letter_of(int key, int scancode) {
  const char *name = glfwGetKeyName(key, scancode);
  if (name && name[0] >= 'a' && name[0] <= 'z') return name[0];
  return key >= GLFW_KEY_A && key <= GLFW_KEY_Z ? key - GLFW_KEY_A + 'a' : key;
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
  if (action == GLFW_REPEAT) return;
  if (key == GLFW_KEY_KP_ENTER) key = GLFW_KEY_ENTER;
  push(window, (app_event){.kind = APP_KEY,
                           .code = key,
                           .letter = letter_of(key, scancode),
                           .action = action,
                           .modifiers = modifiers});
}

static void on_character(GLFWwindow *window, unsigned character) {
  push(window, (app_event){.kind = APP_CHARACTER, .code = (int)character});
}

static void on_move(GLFWwindow *window, double x, double y) {
  const ui_point scale = input_of(window)->surface->points_a_unit;
  push(window, (app_event){.kind = APP_MOVE, .at = {(float)x * scale.x, (float)y * scale.y}});
}

// `action` is the left button's, since a slider that is held keeps the pointer beyond the window.
static void on_enter(GLFWwindow *window, int entered) {
  push(window, (app_event){.kind = APP_ENTER,
                           .code = entered,
                           .action = glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_LEFT)});
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
  if (button > GLFW_MOUSE_BUTTON_MIDDLE) return;
  push(window, (app_event){.kind = APP_BUTTON, .code = button, .action = action, .modifiers = modifiers});
}

static void on_scroll(GLFWwindow *window, double across, double down) {
  push(window, (app_event){.kind = APP_SCROLL, .at = {(float)across, (float)down}});
}

bool app_path_is_model(const char *path) {
  static const char *const extensions[] = {".tg", ".json", ".frag", ".glsl", ".fs"};
  for (int i = 0; i < TG_COUNT(extensions); i++)
    if (tg_path_has_extension(path, extensions[i])) return true;
  return false;
}

// Models first, so that data dropped with one goes into it.
static void on_drop(GLFWwindow *window, int count, const char **paths) {
  for (int models = 1; models >= 0; models--)
    for (int i = 0; i < count; i++)
      if (app_path_is_model(paths[i]) == models)
        push(window, (app_event){.kind = APP_DROP, .path = strdup(paths[i])});
}

static void on_expose(GLFWwindow *window) {
  app_surface_measure(input_of(window)->surface);
  push(window, (app_event){.kind = APP_EXPOSE});
}

static void on_size(GLFWwindow *window, int width, int height) {
  (void)width, (void)height, on_expose(window);
}
static void on_scale(GLFWwindow *window, float x, float y) { (void)x, (void)y, on_expose(window); }

void app_input_listen(app_input *input, app_surface *surface) {
  GLFWwindow *window = surface->window;
  input->surface = surface;
  glfwSetWindowUserPointer(window, input);
  glfwSetKeyCallback(window, on_key);
  glfwSetCharCallback(window, on_character);
  glfwSetCursorPosCallback(window, on_move);
  glfwSetCursorEnterCallback(window, on_enter);
  glfwSetMouseButtonCallback(window, on_button);
  glfwSetScrollCallback(window, on_scroll);
  glfwSetDropCallback(window, on_drop);
  glfwSetWindowRefreshCallback(window, on_expose);
  glfwSetFramebufferSizeCallback(window, on_size);
  glfwSetWindowContentScaleCallback(window, on_scale);
  tg_os_catch_stop(on_signal);
}

void app_input_free(app_input *input) {
  for (app_event event; app_input_next(input, &event);) free(event.path);
  free(input->events);
}

bool app_input_next(app_input *input, app_event *event) {
  if (input->first == input->end) return false;
  *event = input->events[input->first++];
  return true;
}

static bool is_press(const app_event *event) { return event->kind == APP_KEY && event->action == GLFW_PRESS; }

bool app_input_take_key(app_input *input, int key) {
  const int end = input->end;
  input->end = input->first;
  for (int i = input->first; i < end; i++)
    if (!is_press(&input->events[i]) || input->events[i].code != key)
      input->events[input->end++] = input->events[i];
  return input->end < end;
}

bool app_input_wants_quit(const app_input *input) {
  for (int i = input->first; i < input->end; i++) {
    const app_event *event = &input->events[i];
    if (is_press(event) && event->letter == 'q' && app_has_control(event->modifiers)) return true;
  }
  return told_to_quit || glfwWindowShouldClose(input->surface->window);
}
