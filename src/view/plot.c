// A grid of one row as a line plot with labelled axes, drawn into memory.
#include "view/field.h"

#include <math.h>

// Margins, in units of the picture's shorter side.
#define LEFT 0.11f
#define RIGHT 0.04f
#define TOP 0.05f
#define BOTTOM 0.08f

typedef struct box {
  float left, top, right, bottom;
} box;

typedef struct sheet {
  uint8_t *rgba;
  tg_size size;
  box frame, clip;
  float unit; // the width of a thin line, in pixels
} sheet;

typedef struct pen {
  uint32_t colour;
  float opacity, radius;
} pen;

static const uint32_t curve_colours[4] = {0x5cc8ff, 0xffa24d, 0x7be08f, 0xf07fc0};
static const uint32_t axis_colour = 0x8b94a7;

static float clamp(float v, float low, float high) { return v > low ? (v < high ? v : high) : low; }

static void blend(const sheet *s, int x, int y, uint32_t colour, float opacity) {
  uint8_t *pixel = s->rgba + 4 * ((size_t)y * s->size.width + x);
  const int weight = (int)(256 * opacity);
  for (int c = 0; c < 3; c++)
    pixel[c] =
        (uint8_t)((pixel[c] * (256 - weight) + (int)(colour >> (16 - 8 * c) & 255) * weight + 128) >> 8);
}

static void line(const sheet *s, pen p, float x0, float y0, float x1, float y1) {
  const float reach = p.radius + 1, dx = x1 - x0, dy = y1 - y0, length2 = fmaxf(dx * dx + dy * dy, 1e-9f);
  const int left = (int)clamp(fminf(x0, x1) - reach, s->clip.left, s->clip.right);
  const int right = (int)clamp(fmaxf(x0, x1) + reach + 1, s->clip.left, s->clip.right);
  const int top = (int)clamp(fminf(y0, y1) - reach, s->clip.top, s->clip.bottom);
  const int bottom = (int)clamp(fmaxf(y0, y1) + reach + 1, s->clip.top, s->clip.bottom);
  for (int y = top; y < bottom; y++) {
    for (int x = left; x < right; x++) {
      const float px = (float)x + 0.5f - x0, py = (float)y + 0.5f - y0;
      const float along = clamp((px * dx + py * dy) / length2, 0, 1), ex = px - along * dx,
                  ey = py - along * dy;
      const float cover = clamp(p.radius + 0.5f - sqrtf(ex * ex + ey * ey), 0, 1);
      if (cover > 0) blend(s, x, y, p.colour, cover * p.opacity);
    }
  }
}

/* ---- Axes ---- */

// Each glyph is a path through points, written as two digits on a lattice 4 wide and 8 high.
static const char glyph_names[] = "0123456789.-+e";
static const char *const glyphs[] = {"10304246473818070210",
                                     "122028",
                                     "0110304143070848",
                                     "0110304143341434454738180707",
                                     "3830050646",
                                     "40000413334447381807",
                                     "3020110307183847453414050505",
                                     "00404118",
                                     "140301103041433414050718384745341414",
                                     "1828374541301001031434434343",
                                     "2828",
                                     "1434",
                                     "0444242226",
                                     "05454433130407183847"};

// `align` is 0 to start at x, and 1 to end there. The text is centred on y.
static void label(const sheet *s, const char *text, float x, float y, float align) {
  const float scale = 1.35f * s->unit, advance = 6.4f * scale;
  const pen p = {axis_colour, 1, 0.55f * s->unit};
  x -= align * (float)strlen(text) * advance;
  for (; *text; text++) {
    const char *found = strchr(glyph_names, *text);
    for (const char *g = found ? glyphs[found - glyph_names] : "00"; g[2]; g += 2)
      line(s, p, x + (float)(g[0] - '0') * scale, y + (float)(g[1] - '4') * scale,
           x + (float)(g[2] - '0') * scale, y + (float)(g[3] - '4') * scale);
    x += advance;
  }
}

// Rules and labels at round values, for an axis that runs from `from` at the frame's left or bottom to `to`.
static void axis(const sheet *s, bool vertical, double from, double to, double least_step) {
  const double low = fmin(from, to), high = fmax(from, to), rough = (high - low) / 7;
  const double decade = pow(10, floor(log10(rough))), mantissa = rough / decade;
  const double step = fmax(least_step, decade * (mantissa > 5   ? 10
                                                 : mantissa > 2 ? 5
                                                 : mantissa > 1 ? 2
                                                                : 1));
  const box *f = &s->frame;
  for (int i = 0; i < 12; i++) {
    const double value = (ceil(low / step - 1e-6) + i) * step;
    if (!(value <= high + 1e-6 * step)) break;
    char text[32];
    tg_format(text, sizeof text, "%.7g", value == 0 ? 0 : value);
    const float t = (float)((value - from) / (to - from));
    const pen rule = {axis_colour, value == 0 ? 0.55f : 0.16f, 0.5f * s->unit};
    if (vertical) {
      const float y = floorf(f->bottom + t * (f->top - f->bottom)) + 0.5f;
      line(s, rule, f->left, y, f->right, y);
      label(s, text, f->left - 8 * s->unit, y, 1);
    } else {
      const float x = floorf(f->left + t * (f->right - f->left)) + 0.5f;
      line(s, rule, x, f->top, x, f->bottom);
      label(s, text, x + 1.6f * s->unit, f->bottom + 18 * s->unit, 0.5f);
    }
  }
}

/* ---- Curves ---- */

typedef struct mapping {
  double first, last; // cell positions at the frame's left and right
  double low, high;   // values at its bottom and top
} mapping;

static float map_x(const sheet *s, const mapping *m, double cell) {
  return (float)(s->frame.left + (cell - m->first) / (m->last - m->first) * (s->frame.right - s->frame.left));
}

// Kept near the sheet, so that a huge value costs nothing to draw.
static float map_y(const sheet *s, const mapping *m, double value) {
  const double t = fmax(-4, fmin((value - m->low) / (m->high - m->low), 5));
  return (float)(s->frame.bottom + t * (s->frame.top - s->frame.bottom));
}

// A wash between the curve and zero, strongest at the curve.
static void wash(const sheet *s, const mapping *m, const float *values, int count, uint32_t colour) {
  const float base = clamp(map_y(s, m, 0), s->clip.top, s->clip.bottom);
  for (int x = (int)s->clip.left; x < (int)s->clip.right; x++) {
    const double cell =
        m->first + (x + 0.5 - s->frame.left) / (s->frame.right - s->frame.left) * (m->last - m->first);
    if (!(cell >= 0 && cell < count - 1)) continue;
    const int i = (int)cell;
    const double value = values[i] + (cell - i) * ((double)values[i + 1] - values[i]);
    if (!isfinite(value)) continue;
    const float y = clamp(map_y(s, m, value), s->clip.top, s->clip.bottom);
    for (int row = (int)fminf(y, base); row < (int)fmaxf(y, base); row++)
      blend(s, x, row, colour, 0.04f + 0.3f * fabsf((float)row - base) / (s->frame.bottom - s->frame.top));
  }
}

// Cells that share a column of pixels are drawn as one stroke over their extremes.
static void curve(const sheet *s, const mapping *m, const float *values, int count, uint32_t colour) {
  const pen p = {colour, 1, 1.2f * s->unit};
  const int first = (int)clamp((float)floor(m->first), 0, (float)count - 1);
  const int last = (int)clamp((float)ceil(m->last), 0, (float)count - 1);
  float x = NAN, y = 0, top = 0, bottom = 0;
  for (int i = first; i <= last; i++) {
    const float next_x = isfinite(values[i]) ? map_x(s, m, i) : NAN, next_y = map_y(s, m, values[i]);
    if (floorf(next_x) != floorf(x)) {
      if (!isnan(x) && top < bottom) line(s, p, x, top, x, bottom);
      if (!isnan(x) && !isnan(next_x)) line(s, p, x, y, next_x, next_y);
      top = bottom = next_y;
    }
    x = next_x;
    y = next_y;
    top = fminf(top, y);
    bottom = fmaxf(bottom, y);
  }
  if (!isnan(x)) line(s, p, x, top, x, bottom);
}

float tg_plot_cell(const tg_view *view, int cells, float x, float aspect) {
  const float shorter = fminf(1, 1 / aspect), t = (x - LEFT * shorter) / (1 - (LEFT + RIGHT) * shorter);
  const tg_window window = tg_flat_window(&view->flat, (tg_size){cells, 1}, aspect);
  return (window.origin[0] + t * window.extent[0]) * (float)cells - 0.5f;
}

void tg_plot_paint(const tg_view *view, const tg_view_values *values, const float background[3], tg_size size,
                   uint8_t *rgba) {
  uint8_t paper[4] = {0, 0, 0, 255};
  for (int c = 0; c < 3; c++) paper[c] = (uint8_t)lrintf(255 * clamp(background[c], 0, 1));
  for (size_t i = 0; i < (size_t)size.width * (size_t)size.height; i++) memcpy(rgba + 4 * i, paper, 4);

  const float width = (float)size.width, height = (float)size.height, shorter = fminf(width, height);
  sheet s = {.rgba = rgba,
             .size = size,
             .frame = {LEFT * shorter, TOP * shorter, width - RIGHT * shorter, height - BOTTOM * shorter},
             .clip = {0, 0, width, height},
             .unit = fmaxf(shorter / 720, 0.7f)};
  const tg_window window = tg_flat_window(&view->flat, (tg_size){values->width, 1}, width / height);
  mapping m = {.first = (double)window.origin[0] * values->width - 0.5,
               .low = view->look.low,
               .high = view->look.high};
  m.last = m.first + (double)window.extent[0] * values->width;
  if (view->look.automatic || m.low == m.high) {
    const double margin = m.low == m.high ? fmax(1, fabs(m.low)) : 0.06 * (m.high - m.low);
    m.low -= margin;
    m.high += margin;
  }
  axis(&s, false, m.first, m.last, 1);
  axis(&s, true, m.low, m.high, 0);
  s.clip = (box){s.frame.left, 0.5f * s.frame.top, s.frame.right, fminf(s.frame.bottom + 2 * s.unit, height)};
  for (int c = 0; c < values->components && c < TG_COUNT(curve_colours); c++)
    wash(&s, &m, values->component[c], values->width, curve_colours[c]);
  for (int c = TG_COUNT(curve_colours) - 1; c >= 0; c--)
    if (c < values->components) curve(&s, &m, values->component[c], values->width, curve_colours[c]);
}
