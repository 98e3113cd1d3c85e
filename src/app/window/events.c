// Sends each event to the picture, to the panel, or to an action.
#include "app/window/viewer.h"

#include "base/clock.h"
#include "base/file.h"

#include <math.h>

static void change_speed(app_window *w, float factor) {
  w->player->speed = fmaxf(APP_LEAST_SPEED, fminf(w->player->speed * factor, APP_MOST_SPEED));
  app_notice(w, "Speed %.3g x", w->player->speed);
}

// The model's views, and then its fields that no view is named after.
static void change_view(app_window *w, int by) {
  const tg_model *model = w->player->model;
  const char *names[2 * TG_MAX_FIELDS];
  int count = 0;
  for (int i = 0; i < model->view_count && count < TG_MAX_FIELDS; i++) names[count++] = model->views[i].name;
  for (int i = 0; i < model->state_count; i++)
    if (tg_sim_field_cells(w->player->sim, i) > 1 &&
        TG_FIND("view", model->fields[i].name, names, count, NULL) < 0)
      names[count++] = model->fields[i].name;
  const int present = TG_FIND("view", w->player->view->decl->name, names, count, NULL);
  if (count) app_show_view(w, names[(present + by + count + count) % count]);
  app_notice(w, "Showing %s", w->player->view->decl->name);
}

static void next_brush(app_window *w) {
  tg_player *player = w->player;
  player->brush = player->brush + 1 < player->model->brush_count ? player->brush + 1 : -1;
  app_notice(w, "Brush: %s",
             player->brush < 0 ? "none; dragging moves the camera"
                               : player->model->brushes[player->brush].name);
}

static void quit(app_window *w) { glfwSetWindowShouldClose(w->surface.window, GLFW_TRUE); }

static void go_back(app_window *w) {
  if (w->unattended && w->options->unattended)
    quit(w);
  else if (w->unattended)
    app_set_unattended(w, false);
  else if (w->gallery.open || w->keys_shown)
    w->gallery.open = w->keys_shown = false;
  else if (w->problem[0])
    w->problem[0] = '\0';
  else
    app_surface_set_full(&w->surface, false);
}

static void slower(app_window *w) { change_speed(w, 0.5f); }
static void faster(app_window *w) { change_speed(w, 2); }
static void previous_view(app_window *w) { change_view(w, -1); }
static void next_view(app_window *w) { change_view(w, 1); }
static void camera_home(app_window *w) { tg_view_home(w->player->view); }
static void toggle_panel(app_window *w) { w->panel_shown = !w->panel_shown; }
static void toggle_keys(app_window *w) { w->keys_shown = !w->keys_shown; }
static void toggle_gallery(app_window *w) { w->gallery.open = !w->gallery.open && !w->unattended; }
static void toggle_unattended(app_window *w) { app_set_unattended(w, !w->unattended); }

const app_key app_keys[] = {
    {"Space", "Pause, or go on", app_toggle_pause, 0, GLFW_KEY_SPACE},
    {".", "One step", app_single_step, '.', 0},
    {"Backspace", "Restart", app_restart, 0, GLFW_KEY_BACKSPACE},
    {"-  +", "Slower, faster", slower, '-', 0},
    {NULL, NULL, faster, '+', 0},
    {NULL, NULL, faster, '=', 0},
    {"[  ]", "Previous view, next view", previous_view, '[', 0},
    {NULL, NULL, next_view, ']', 0},
    {"Home", "Put the camera back", camera_home, 0, GLFW_KEY_HOME},
    {"Enter", "Centre a terrain's grid on the view", app_recentre, 0, GLFW_KEY_ENTER},
    {"Ctrl+B", "Next brush", next_brush, 0, 'b'},
    {"Ctrl+K", "Cross-check against the CPU", app_toggle_check, 0, 'k'},
    {"Ctrl+G", "Gallery", toggle_gallery, 0, 'g'},
    {"Tab", "Hide or show the panel", toggle_panel, 0, GLFW_KEY_TAB},
    {"F1", "This list", toggle_keys, 0, GLFW_KEY_F1},
    {NULL, NULL, toggle_keys, '?', 0},
    {"F11", "Full screen", app_toggle_full_screen, 0, GLFW_KEY_F11},
    {"Ctrl+U", "Unattended: the picture alone", toggle_unattended, 0, 'u'},
    {"F12", "Save a screenshot", app_save_screenshot, 0, GLFW_KEY_F12},
    {"Ctrl+S", "Save a checkpoint", app_save_checkpoint, 0, 's'},
    {"Ctrl+R", "Save a recording of this run", app_save_recording, 0, 'r'},
    {"Ctrl+J", "Print the state as JSON", app_print_status, 0, 'j'},
    {"Esc", "Close what is open", go_back, 0, GLFW_KEY_ESCAPE},
    {"Ctrl+Q", "Quit", quit, 0, 'q'},
};
const int app_key_count = TG_COUNT(app_keys);

static app_window *stir(GLFWwindow *window) {
  app_window *w = glfwGetWindowUserPointer(window);
  w->stirred = tg_seconds();
  return w;
}

// By the keyboard's layout where that is Latin, and otherwise by position.
static int letter_of(int key, int scancode) {
  const char *name = glfwGetKeyName(key, scancode);
  if (name && name[0] >= 'a' && name[0] <= 'z') return name[0];
  return key >= GLFW_KEY_A && key <= GLFW_KEY_Z ? key - GLFW_KEY_A + 'a' : key;
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
  app_window *w = stir(window);
  if (action == GLFW_REPEAT) return;
  const bool control = modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SUPER);
  if (ui_menu_is_open() || action == GLFW_RELEASE) ui_feed_key(key, action == GLFW_PRESS, modifiers);
  if (action == GLFW_RELEASE || modifiers & GLFW_MOD_ALT || (ui_menu_is_open() && !control)) return;
  const int code = control ? letter_of(key, scancode) : key;
  for (int i = 0; i < app_key_count; i++)
    if (code && app_keys[i].key == code) app_keys[i].action(w);
}

static void on_character(GLFWwindow *window, unsigned character) {
  app_window *w = stir(window);
  if (ui_menu_is_open()) {
    ui_feed_character(character);
    return;
  }
  for (int i = 0; i < app_key_count; i++)
    if (character && app_keys[i].character == character) app_keys[i].action(w);
  tg_error error;
  bool handled;
  if (character < 128) app_try(w, tg_player_key(w->player, (char)character, &handled, &error), &error);
}

app_place app_pointer_place(const app_window *w) {
  const ui_box box = app_picture_box(w);
  const float half_pixel = 0.5f / w->surface.pixels_a_point; // the pointer is on a pixel's centre
  return (app_place){(w->pointer.x + half_pixel) / box.width, (w->pointer.y + half_pixel) / box.height,
                     box.width / box.height};
}

bool app_pointer_on_picture(const app_window *w) {
  return w->pointer_inside && !w->gallery.open && !ui_menu_is_open() &&
         ui_contains(app_picture_box(w), w->pointer);
}

static void on_move(GLFWwindow *window, double x, double y) {
  app_window *w = stir(window);
  w->pointer = (ui_point){(float)x * w->surface.points_a_unit.x, (float)y * w->surface.points_a_unit.y};
  w->pointer_inside = true;
  w->pointer_moved = w->stirred;
  if (!w->dragging) ui_feed_pointer(w->pointer);
  const app_place place = app_pointer_place(w);
  tg_error error;
  app_try(w, tg_player_move(w->player, place.x, place.y, place.aspect, &error), &error);
}

static void on_enter(GLFWwindow *window, int entered) {
  app_window *w = stir(window);
  w->pointer_inside = entered;
  if (!entered && glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_LEFT) != GLFW_PRESS)
    ui_feed_pointer((ui_point){-1e6f, -1e6f});
}

static tg_button button_of(int button, int modifiers) {
  if (button == GLFW_MOUSE_BUTTON_MIDDLE || modifiers & GLFW_MOD_SHIFT) return TG_BUTTON_MIDDLE;
  return button == GLFW_MOUSE_BUTTON_RIGHT || modifiers & GLFW_MOD_CONTROL ? TG_BUTTON_SECONDARY
                                                                           : TG_BUTTON_PRIMARY;
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
  app_window *w = stir(window);
  tg_error error;
  if (button > GLFW_MOUSE_BUTTON_MIDDLE) return;
  if (w->dragging) {
    if (action == GLFW_PRESS || w->dragging != button + 1) return;
    w->dragging = 0;
    app_try(w, tg_player_release(w->player, &error), &error);
  } else if (action == GLFW_PRESS && app_pointer_on_picture(w)) {
    const app_place place = app_pointer_place(w);
    w->dragging = button + 1;
    w->keys_shown = false;
    app_try(w,
            tg_player_press(w->player, button_of(button, modifiers), place.x, place.y, place.aspect, &error),
            &error);
  } else {
    ui_feed_pointer(w->pointer);
    ui_feed_button(button, action == GLFW_PRESS, modifiers);
  }
}

static void on_scroll(GLFWwindow *window, double across, double turns) {
  (void)across;
  app_window *w = stir(window);
  const app_place place = app_pointer_place(w);
  if (app_pointer_on_picture(w))
    tg_view_zoom(w->player->view, place.aspect, exp2f((float)turns / 4), place.x, place.y);
  else
    ui_feed_wheel((float)turns);
}

// Models first, so that data dropped with one goes into it.
static void on_drop(GLFWwindow *window, int count, const char **paths) {
  app_window *w = stir(window);
  for (int i = 0; i < count; i++)
    if (tg_path_has_extension(paths[i], ".tg")) app_open_model(w, paths[i]);
  for (int i = 0; i < count; i++)
    if (!tg_path_has_extension(paths[i], ".tg")) app_load_data(w, paths[i]);
}

static void on_refresh(GLFWwindow *window) { app_surface_measure(&stir(window)->surface); }
static void on_size(GLFWwindow *window, int width, int height) {
  (void)width, (void)height, on_refresh(window);
}
static void on_scale(GLFWwindow *window, float x, float y) { (void)x, (void)y, on_refresh(window); }

void app_listen(app_window *w) {
  GLFWwindow *window = w->surface.window;
  glfwSetWindowUserPointer(window, w);
  glfwSetKeyCallback(window, on_key);
  glfwSetCharCallback(window, on_character);
  glfwSetCursorPosCallback(window, on_move);
  glfwSetCursorEnterCallback(window, on_enter);
  glfwSetMouseButtonCallback(window, on_button);
  glfwSetScrollCallback(window, on_scroll);
  glfwSetDropCallback(window, on_drop);
  glfwSetWindowRefreshCallback(window, on_refresh);
  glfwSetFramebufferSizeCallback(window, on_size);
  glfwSetWindowContentScaleCallback(window, on_scale);
}
