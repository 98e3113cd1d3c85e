// The list of keys: two columns where they fit, and otherwise one that scrolls.
#include "app/window/viewer.h"

#include <math.h>

enum { COLUMN = 324, NAME = 92, ROW = 24, PADDING = 20 };

// Rows fill one column and then the next.
typedef struct key_list {
  ui_box box;
  int rows, count;
} key_list;

static void add_row(key_list *list, const char *name, const char *help) {
  const int column = list->count / list->rows, row = list->count++ % list->rows;
  const float left = (float)(COLUMN * column);
  const ui_box box = {list->box.x + left, list->box.y + (float)(ROW * row),
                      fminf(COLUMN - 8, list->box.width - left), ROW};
  if (name) ui_label(box, help ? UI_BODY : UI_STRONG, help ? UI_ACCENT : UI_INK, name, 0);
  if (help) ui_label((ui_box){box.x + NAME, box.y, box.width - NAME, ROW}, UI_BODY, UI_SOFT, help, 0);
}

void app_draw_keys(const app_window *w) {
  static const char *const pointer[][2] = {{"Drag", "Paint with the brush"},
                                           {"Right-drag", "Pan, or orbit (also Ctrl)"},
                                           {"Middle-drag", "Pan (also Shift)"},
                                           {"Scroll", "Zoom"},
                                           {"Drop a file", "Open a model, or load data"}};
  const tg_model *model = w->player->model;
  const ui_box picture = app_picture_box(w);
  if (picture.width < 1) return;
  int own = 1;
  for (int i = 0; i < app_key_count; i++) own += app_keys[i].name != NULL;
  const int others = 1 + TG_COUNT(pointer) + (model->key_count ? model->key_count + 2 : 0);
  const int columns = picture.width >= 2 * (COLUMN + PADDING) ? 2 : 1;
  key_list list = {.rows = columns == 1 ? own + 1 + others : own > others ? own : others};

  ui_begin_pane("keys", picture, 0, 0, false);
  const float height = (float)(ROW * list.rows + 2 * PADDING);
  const ui_box room = ui_space(ui_room(), fmaxf(height, picture.height));
  const float width = fminf((float)(columns * COLUMN + 2 * PADDING), room.width);
  const ui_box card = {roundf((room.width - width) / 2), room.y + roundf((room.height - height) / 2), width,
                       height};
  ui_fill(card, 0x11141afc, 12);
  list.box = ui_inset(card, PADDING, PADDING);
  list.box.width += PADDING;
  add_row(&list, "Window", NULL);
  for (int i = 0; i < app_key_count; i++)
    if (app_keys[i].name) add_row(&list, app_keys[i].name, app_keys[i].help);
  list.count = columns == 1 ? own + 1 : list.rows;
  add_row(&list, "Pointer", NULL);
  for (int i = 0; i < TG_COUNT(pointer); i++) add_row(&list, pointer[i][0], pointer[i][1]);
  if (model->key_count) {
    add_row(&list, NULL, NULL);
    add_row(&list, "This model", NULL);
  }
  for (int i = 0; i < model->key_count; i++)
    add_row(&list, model->keys[i].name, model->keys[i].help ? model->keys[i].help : "");
  ui_end_pane();
}
