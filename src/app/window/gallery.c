// The shipped models, as cards with their pictures from the manual.
#include "app/window/viewer.h"

#include "base/base.h"
#include "io/io.h"
#include "os/os.h"

#include <math.h>
#include <stdlib.h>

extern const tg_embedded app_embedded_thumbnails[];

enum { CARD_WIDTH = 176, CAPTION = 30, CARDS_A_FRAME = 2 };

struct app_card {
  const char *name;
  char subject[32], title[64], about[240];
  tg_texture picture;
};

static bool load_picture(tg_device *device, struct app_card *card, tg_error *error) {
  char name[96];
  tg_format(name, sizeof name, "%s.jpg", card->name);
  const tg_embedded *file = tg_embedded_find(app_embedded_thumbnails, name);
  if (!file) return true; // the card makes do with its title
  tg_picture picture;
  if (!tg_jpeg_decode(file->text, file->size, &picture, error)) return false;
  uint8_t *bytes = (uint8_t *)picture.rgba;
  for (size_t i = 0; i < 4 * (size_t)picture.width * (size_t)picture.height; i++)
    bytes[i] = (uint8_t)picture.rgba[i];
  card->picture = (tg_texture){.format = GL_RGBA8, .width = picture.width, .height = picture.height};
  const bool ok = tg_texture_create(device, &card->picture, bytes, error);
  tg_picture_free(&picture);
  return ok;
}

static bool load_card(tg_device *device, struct app_card *card, tg_error *error) {
  const tg_embedded *source = tg_embedded_find(tg_embedded_models, card->name);
  tg_model *model = tg_model_compile(source->text, source->size, card->name, error);
  if (!model) return false;
  if (model->title && *model->title) tg_format(card->title, sizeof card->title, "%s", model->title);
  tg_format(card->about, sizeof card->about, "%s", model->about ? model->about : "");
  tg_model_destroy(model);
  return load_picture(device, card, error);
}

static void add_card(app_gallery *gallery, const char *name, const char *subject) {
  const tg_embedded *model = tg_embedded_find(tg_embedded_models, name);
  if (!model || TG_FIND("model", name, gallery->cards, gallery->count, NULL) >= 0) return;
  struct app_card *card = &gallery->cards[gallery->count++];
  card->name = model->name;
  tg_format(card->subject, sizeof card->subject, "%.*s", (int)strcspn(subject, ":"), subject);
  tg_format(card->title, sizeof card->title, "%s", name);
}

static bool list_cards(app_gallery *gallery, tg_error *error) {
  int count = 0;
  while (tg_shipped_model(count)) count++;
  gallery->cards = calloc((size_t)count + 1, sizeof *gallery->cards);
  if (!gallery->cards) return tg_fail_memory(error);
  // Each line is "Subject: name name ...".
  for (const char *line = tg_embedded_find(app_embedded_thumbnails, "subjects.txt")->text, *at; *line;
       line = at + strspn(at, "\n"))
    for (at = line + strcspn(line, ":") + 1; *at == ' '; at += strcspn(at, " \n")) {
      char name[64];
      at++;
      tg_format(name, sizeof name, "%.*s", (int)strcspn(at, " \n"), at);
      add_card(gallery, name, line);
    }
  for (int i = 0; i < count; i++) add_card(gallery, tg_shipped_model(i), "More");
  return true;
}

static bool matches(const struct app_card *card, const char *search) {
  const char *source = tg_embedded_find(tg_embedded_models, card->name)->text, *end = source;
  while (*end == '#') end += strcspn(end, "\n") + 1; // its opening comment names the method and the authors
  char words[2048];
  tg_format(words, sizeof words, "%s %s %s %s %.*s", card->name, card->subject, card->title, card->about,
            (int)(end - source), source);
  for (size_t length; (length = strcspn(search += strspn(search, " "), " ")); search += length) {
    const char *at = words;
    while (*at && strncasecmp(at, search, length) != 0) at++;
    if (!*at) return false;
  }
  return true;
}

static void draw_search(app_gallery *gallery) {
  char label[96];
  tg_format(label, sizeof label, "Search%s%s", *gallery->search ? ": " : "", gallery->search);
  const ui_item item = ui_area("search", fminf(ui_room(), 260), 28, "Show the models that have some words");
  ui_fill(item.box, UI_CONTROL, 6);
  ui_label(item.box, UI_BODY, *gallery->search || item.hovered ? UI_INK : UI_DIM, label, 0.5f);
  if (ui_begin_menu("words", item.clicked, item.box))
    ui_end_menu(ui_edit_text(gallery->search, sizeof gallery->search));
}

// A few cards each frame, so that opening the gallery does not stop the picture.
static bool load_more(app_window *w, tg_error *error) {
  app_gallery *gallery = &w->gallery;
  if (!gallery->cards && !list_cards(gallery, error)) return false;
  for (int i = 0; i < CARDS_A_FRAME && gallery->loaded < gallery->count; i++) {
    w->stirred = w->now;
    if (!load_card(w->device, &gallery->cards[gallery->loaded++], error)) return false;
  }
  return true;
}

static bool draw_card(const struct app_card *card, float width, bool running) {
  const float height = roundf(0.66f * width);
  const ui_item item = ui_area(card->name, width, height + CAPTION + 4, card->about);
  const ui_box frame = {item.box.x, item.box.y, width, height};
  ui_fill(frame, UI_CONTROL, 8);
  if (card->picture.id) {
    const tg_window crop =
        tg_flat_window(&(tg_flat_camera){.fit = TG_FIT_COVER},
                       tg_flat_size(card->picture.width, card->picture.height), width / height);
    ui_picture(frame, card->picture.id,
               (ui_box){crop.origin[0], crop.origin[1], crop.extent[0], crop.extent[1]}, 8);
  }
  if (item.hovered || running) ui_outline(frame, item.hovered ? 0xffffffff : UI_ACCENT, 8, 2);
  ui_label((ui_box){frame.x + 2, frame.y + height, width - 4, CAPTION - 4}, UI_BODY,
           running ? UI_ACCENT : UI_INK, card->title, 0);
  if (item.clicked) { // this frame stays on show while the model's shaders compile
    ui_fill(frame, UI_CARD, 8);
    ui_label(frame, UI_STRONG, UI_INK, "Opening", 0.5f);
  }
  return item.clicked;
}

void app_draw_gallery(app_window *w) {
  tg_error error;
  app_try(w, load_more(w, &error), &error);
  ui_begin_pane("gallery", app_picture_box(w), 0x0d0f14f4, 24, false);
  const ui_box heading = ui_space(ui_room(), 36);
  ui_label(heading, UI_TITLE, UI_INK, "Gallery", 0);
  if (heading.width > 420)
    ui_label(heading, UI_SMALL, UI_DIM, "Or drop a model of your own on the window. Esc closes this.", 1);
  const int columns = (int)fmaxf(1, floorf(ui_room() / CARD_WIDTH));
  const float width = floorf((ui_room() + UI_GAP) / (float)columns - UI_GAP);
  draw_search(&w->gallery);
  const char *subject = "";
  for (int i = 0, shown = 0; i < w->gallery.count; i++) {
    const struct app_card *card = &w->gallery.cards[i];
    if (!matches(card, w->gallery.search)) continue;
    if (strcmp(subject, card->subject) != 0) {
      ui_label(ui_space(ui_room(), 28), UI_STRONG, UI_DIM, subject = card->subject, 0);
      shown = 0;
    }
    if (shown++ % columns) ui_same_line();
    if (draw_card(card, width, !strcmp(card->name, w->player->model->name))) w->gallery.chosen = card->name;
  }
  ui_end_pane();
}

void app_gallery_free(app_window *w) {
  for (int i = 0; i < w->gallery.count; i++) tg_texture_free(w->device, &w->gallery.cards[i].picture);
  free(w->gallery.cards);
}
