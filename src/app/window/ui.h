// Dear ImGui behind C: layout, hit testing, menus, text entry and shapes. widgets.c builds the controls from
// these. Lengths are in points, which are pixels on an ordinary display. Text is always drawn as it is.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t ui_colour; // 0xRRGGBBAA

typedef struct ui_point {
  float x, y;
} ui_point;

typedef struct ui_box {
  float x, y, width, height;
} ui_box;

typedef enum ui_font { UI_BODY, UI_SMALL, UI_STRONG, UI_TITLE, UI_MONO, UI_FONTS } ui_font;

/* ---- Life ---- */

struct GLFWwindow;
bool ui_open(struct GLFWwindow *window);
void ui_close(void);

// The font atlas, as RGBA. A font whose path is NULL or unusable is ImGui's own.
typedef struct ui_atlas {
  const uint8_t *rgba;
  int width, height;
} ui_atlas;
ui_atlas ui_load_fonts(const char *const paths[UI_FONTS], const float sizes[UI_FONTS], float pixels_a_point);
void ui_set_atlas_texture(unsigned texture);

/* ---- Input, in GLFW's terms. It is queued, so that even a click within one frame is seen. ---- */

void ui_feed_pointer(ui_point at);
void ui_feed_button(int button, bool down, int modifiers);
void ui_feed_wheel(float turns);
void ui_feed_key(int key, bool down, int modifiers);
void ui_feed_character(unsigned codepoint);
bool ui_has_input_queued(void);

// While a menu or a text box is open, it takes the pointer and the keys.
bool ui_menu_is_open(void);

/* ---- A frame ---- */

void ui_begin_frame(ui_point size, float seconds);

// A run of triangles that share a texture and a clip.
typedef struct ui_batch {
  ui_box clip;
  unsigned texture;
  int first, count;
} ui_batch;

// Four words a vertex: the bits of x and y, u and v as 16 bits each, and the colour with red lowest.
typedef struct ui_mesh {
  const uint32_t *vertices; // padded to a multiple of UI_MESH_ROW
  const ui_batch *batches;
  int rows, batch_count;
} ui_mesh;
enum { UI_MESH_ROW = 1024 };

// The mesh lasts until the next call.
ui_mesh ui_end_frame(void);

/* ---- Layout. Items run down a pane, which scrolls. ---- */

// Later panes lie above earlier ones. One that is `inert` lets the pointer through.
void ui_begin_pane(const char *name, ui_box box, ui_colour background, float padding, bool inert);
void ui_end_pane(void);

// Items are known by name within a scope.
void ui_begin_scope(const char *name);
void ui_end_scope(void);

float ui_room(void); // the width left on this line
void ui_same_line(void);

// Stays on the last item's line if `width` more fits there.
void ui_flow(float width);

// Takes up space, and gives its box.
ui_box ui_space(float width, float height);

typedef struct ui_item {
  ui_box box;
  ui_point pointer;
  bool hovered, held, clicked, released;
  bool alternate; // a right click, or one with Ctrl
} ui_item;

// Takes up space that answers to the pointer. `tip` may be NULL.
ui_item ui_area(const char *name, float width, float height, const char *tip);

// A menu below `anchor`, which appears on `open`. If this gives true, add its items and call ui_end_menu.
bool ui_begin_menu(const char *name, bool open, ui_box anchor);
void ui_end_menu(bool close);

// A line of text that has the keyboard. True once Enter is pressed.
bool ui_edit_text(char *text, size_t size);

/* ---- Drawing, within the present pane or menu ---- */

void ui_fill(ui_box box, ui_colour colour, float rounding);
void ui_outline(ui_box box, ui_colour colour, float rounding, float thickness);
void ui_gradient(ui_box box, ui_colour left, ui_colour right);
void ui_triangle(ui_point a, ui_point b, ui_point c, ui_colour colour);
void ui_lines(const ui_point *points, int count, ui_colour colour, float thickness);

// Shows the part `crop` of a texture stored top row first, in fractions of it.
void ui_picture(ui_box box, unsigned texture, ui_box crop, float rounding);

// A `wrap` of 0 keeps each line whole. ui_text draws nothing outside its box.
ui_point ui_measure(ui_font font, const char *text, float wrap);
void ui_text(ui_box box, ui_font font, ui_colour colour, const char *text, float wrap);

#ifdef __cplusplus
}
#endif
