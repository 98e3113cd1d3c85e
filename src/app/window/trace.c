// One cell's values in the next step, under the lines that give them, beside the picture.
#include "app/window/viewer.h"

#include "inspect/inspect.h"

#include <math.h>

enum { MOST_WIDTH = 560, LEAST_HEIGHT = 120, PADDING = 12, MOST_LINES = 2000 };

void app_toggle_trace(app_window *w) {
  const bool on = !w->trace.on;
  tg_text_free(&w->trace.text);
  w->trace = (app_traced){.on = on};
  if (on) app_notice(w, "Click a cell to trace it");
}

void app_trace_pointed_cell(app_window *w) {
  const app_place place = app_pointer_place(w);
  tg_hover hover;
  tg_error error;
  if (!app_try(w, tg_player_hover(w->player, place.x, place.y, place.aspect, &hover, &error), &error) ||
      !hover.hit)
    return;
  tg_text_free(&w->trace.text);
  w->trace = (app_traced){.on = true, .chosen = true, .cell = {hover.x, hover.y}};
  w->player->paused = true;
}

// A trace costs a step on the CPU, so it waits for a pause.
void app_follow_trace(app_window *w) {
  app_traced *trace = &w->trace;
  const tg_player *player = w->player;
  const bool fresh = trace->history == player->history.number && trace->revision == player->sim->revision;
  if (!trace->chosen || !player->paused || (fresh && trace->text.size)) return;
  tg_text_free(&trace->text);
  tg_json json = {0};
  tg_error error;
  tg_json_object(&json, NULL);
  trace->chosen = app_try(w, tg_inspect_trace(player->sim, trace->cell, &trace->text, &json, &error), &error);
  trace->history = player->history.number;
  trace->revision = player->sim->revision;
  tg_json_free(&json);
  w->stirred = tg_seconds();
}

// The source's lines start with their numbers, and the values under them are indented further.
static ui_colour colour_of(const char *line) {
  const size_t indent = strspn(line, " ");
  return indent == 0 ? UI_DIM : indent < 8 ? UI_INK : line[indent] == '!' ? UI_BAD : UI_ACCENT;
}

// Copies a line, and gives how far on the next one starts.
static int line_at(const char *line, char text[512]) {
  const int length = (int)strcspn(line, "\n");
  tg_format(text, 512, "%.*s", length, line);
  return length + !!line[length];
}

// No larger than its text, nor than a quarter of the picture: it scrolls. It keeps to the side that the cell
// is not on.
static ui_box place_trace(const app_window *w) {
  enum { SCROLL_BAR = 10, LINE_GAP = 6 };
  const ui_box picture = app_picture_box(w);
  const float margin = 2 * PADDING + SCROLL_BAR, widest = fminf(MOST_WIDTH, picture.width / 2);
  const float tallest = fminf(fmaxf(picture.height / 2, LEAST_HEIGHT), picture.height);
  float width = 0, height = 2 * PADDING;
  char text[512];
  for (const char *line = w->trace.text.data; *line && height < tallest;) {
    line += line_at(line, text);
    const ui_point size = ui_measure(UI_MONO, text, widest - margin);
    width = fmaxf(width, size.x + margin + 1);
    height += *text ? size.y + LINE_GAP : 0;
  }
  width = ceilf(height < tallest ? fminf(width, widest) : widest);
  const bool on_left = 2 * w->trace.cell[TG_X] >= w->player->sim->sizes[0].width;
  return (ui_box){on_left ? 0 : picture.width - width, 0, width, fminf(height, tallest)};
}

void app_draw_trace(app_window *w) {
  app_traced *trace = &w->trace;
  trace->box = (ui_box){0};
  if (!trace->chosen || !trace->text.size || !w->player->paused) return;
  trace->box = place_trace(w);
  ui_begin_pane("trace", trace->box, UI_CARD, PADDING, false);
  const char *line = trace->text.data;
  for (int count = 0; *line && count < MOST_LINES; count++) {
    char text[512];
    line += line_at(line, text);
    if (*text) ui_paragraph(UI_MONO, colour_of(text), text);
  }
  if (*line) ui_paragraph(UI_MONO, UI_DIM, "`twingrid trace` gives the rest.");
  ui_end_pane();
}
