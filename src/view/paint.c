// The field view without GL. shaders/view/field.frag follows the same rules, and explains them.
#include "view/field.h"

#include <math.h>

typedef struct rgb {
  float c[3];
} rgb;

typedef struct painter {
  const tg_field_plan *plan;
  const tg_palette *palette;
  const tg_view_values *values, *height;
  int channels; // 3 for red, green and blue; otherwise 1
} painter;

// Four cells in a line around a position, and their weights.
typedef struct stencil {
  int cell[4];
  float value[4], level[4], slope[4];
} stencil;

float tg_field_scalar(const tg_view_values *values, size_t cell) {
  const float x = values->component[0][cell];
  return values->components == 2 ? hypotf(x, values->component[1][cell]) : x;
}

static float clamp(float v, float low, float high) { return v > low ? (v < high ? v : high) : low; }
static int clamp_cell(int i, int count) { return i < 0 ? 0 : i < count ? i : count - 1; }
static int nearest(float p) { return (int)floorf(p + 0.5f); }

static inline rgb value_at(const painter *p, size_t cell) {
  const float *const *parts = p->values->component;
  if (p->channels == 3) return (rgb){{parts[0][cell], parts[1][cell], parts[2][cell]}};
  const float v = tg_field_scalar(p->values, cell);
  return (rgb){{v, v, v}};
}

static rgb colour_of(const painter *p, rgb v) {
  for (int c = 0; c < p->channels; c++) {
    if (!isfinite(v.c[c])) return (rgb){{1, 0, 1}};
    v.c[c] = clamp((v.c[c] - p->plan->low) * p->plan->gain, 0, 1);
  }
  if (p->channels == 3) return v;
  const float place = v.c[0] * (TG_PALETTE_SIZE - 1);
  const int below = clamp_cell((int)place, TG_PALETTE_SIZE - 1);
  const uint8_t *a = p->palette->rgba[below], *b = p->palette->rgba[below + 1];
  for (int c = 0; c < 3; c++) v.c[c] = ((float)a[c] + (place - (float)below) * (float)(b[c] - a[c])) / 255;
  return v;
}

static rgb average(const painter *p, float x, float y) {
  const int taps = p->plan->taps, width = p->values->width;
  rgb sum = {{0}};
  for (int j = 0; j < taps; j++) {
    for (int i = 0; i < taps; i++) {
      const int column = nearest(x + (((float)i + 0.5f) / (float)taps - 0.5f) * p->plan->stride[0]);
      const int row = nearest(y + (((float)j + 0.5f) / (float)taps - 0.5f) * p->plan->stride[1]);
      const size_t cell = (size_t)clamp_cell(row, p->values->height) * width + clamp_cell(column, width);
      const rgb colour = colour_of(p, value_at(p, cell));
      for (int c = 0; c < 3; c++) sum.c[c] += colour.c[c] / (float)(taps * taps);
    }
  }
  return sum;
}

static inline stencil stencil_at(float position, int count, bool smooth) {
  const float base = floorf(smooth ? position : position + 0.5f), f = smooth ? position - base : 0, g = 1 - f;
  stencil s = {
      .value = {0.5f * ((2 - f) * f - 1) * f, 0.5f * (3 * f - 5) * f * f + 1,
                0.5f * ((4 - 3 * f) * f + 1) * f, 0.5f * (f - 1) * f * f},
      .level = {g * g * g / 6, ((3 * f - 6) * f * f + 4) / 6, ((3 * g - 6) * g * g + 4) / 6, f * f * f / 6},
      .slope = {-0.5f * g * g, 0.5f * (3 * f - 4) * f, 0.5f * (4 - 3 * g) * g, 0.5f * f * f}};
  for (int i = 0; i < 4; i++) s.cell[i] = clamp_cell((int)base - 1 + i, count);
  return s;
}

// Four cells of one column, folded with the row's weights. A magnified picture reuses it for many pixels.
typedef struct column {
  int x;
  rgb value;
  float level, slope;
} column;

static column fold_column(const painter *p, int x, const stencil *down) {
  column sum = {.x = x};
  for (int j = 0; j < 4; j++) {
    const size_t cell = (size_t)down->cell[j] * p->values->width + x;
    const rgb v = value_at(p, cell);
    const float h = p->height ? p->height->component[0][cell] : 4 * (v.c[1] - p->plan->low) * p->plan->gain;
    for (int c = 0; c < 3; c++) sum.value.c[c] += down->value[j] * v.c[c];
    sum.level += down->level[j] * h;
    sum.slope += down->slope[j] * h;
  }
  return sum;
}

static rgb light(rgb base, float slope_x, float slope_y) {
  const float x = -clamp(slope_x, -100, 100), y = -clamp(slope_y, -100, 100);
  const float z = 1 / sqrtf(x * x + y * y + 1);
  const float diffuse = 0.35f + 0.65f * clamp((-0.48f * x - 0.6f * y + 0.64f) * z, 0, 1) / 0.64f;
  float glint = clamp((-0.265f * x - 0.3313f * y + 0.9055f) * z - 0.9055f, 0, 1) / (1 - 0.9055f);
  glint *= glint;
  for (int c = 0; c < 3; c++) base.c[c] = base.c[c] * diffuse + 0.3f * glint * glint;
  return base;
}

static rgb shade(const painter *p, float x, float y, const stencil *down, column recent[4]) {
  const tg_field_plan *plan = p->plan;
  if (!plan->smooth && plan->relief == 0) return average(p, x, y);
  const stencil across = stencil_at(x, p->values->width, plan->smooth);
  rgb blended = {{0}};
  float slope_x = 0, slope_y = 0;
  for (int i = 0; i < 4; i++) {
    column *folded = &recent[across.cell[i] % 4];
    if (folded->x != across.cell[i]) *folded = fold_column(p, across.cell[i], down);
    for (int c = 0; c < 3; c++) blended.c[c] += across.value[i] * folded->value.c[c];
    slope_x += across.slope[i] * folded->level;
    slope_y += across.level[i] * folded->slope;
  }
  const rgb base = plan->smooth ? colour_of(p, blended) : average(p, x, y);
  const bool lit = plan->relief != 0 && isfinite(slope_x) && isfinite(slope_y);
  return lit ? light(base, plan->relief * slope_x, plan->relief * slope_y) : base;
}

static bool on_grid(float position, int count) { return position >= -0.5f && position < (float)count - 0.5f; }

static void paint_row(const painter *p, int row, int width, uint8_t *out) {
  const tg_field_plan *plan = p->plan;
  const float y = plan->origin[1] + ((float)row + 0.5f) * plan->stride[1];
  const bool row_on_grid = on_grid(y, p->values->height);
  const stencil down = stencil_at(row_on_grid ? y : 0, p->values->height, plan->smooth);
  const rgb background = {{plan->background[0], plan->background[1], plan->background[2]}};
  column recent[4] = {{.x = -1}, {.x = -1}, {.x = -1}, {.x = -1}};
  for (int i = 0; i < width; i++, out += 4) {
    const float x = plan->origin[0] + ((float)i + 0.5f) * plan->stride[0];
    const rgb colour =
        row_on_grid && on_grid(x, p->values->width) ? shade(p, x, y, &down, recent) : background;
    for (int c = 0; c < 3; c++) out[c] = (uint8_t)lrintf(255 * clamp(colour.c[c], 0, 1));
    out[3] = 255;
  }
}

void tg_field_paint(const tg_field_plan *plan, const tg_palette *palette, const tg_view_values *values,
                    const tg_view_values *height, tg_size size, uint8_t *rgba) {
  const painter p = {plan, palette, values, height, values->components >= 3 ? 3 : 1};
#ifdef _OPENMP
#pragma omp parallel for schedule(static, 16) if (size.width * size.height > 1 << 18)
#endif
  for (int row = 0; row < size.height; row++)
    paint_row(&p, row, size.width, rgba + 4 * (size_t)row * size.width);
}
