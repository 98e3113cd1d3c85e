// The terrain view's own copy of the heights, for the camera, the pointer and the light.
#include "view/terrain.h"

#include <math.h>
#include <stdlib.h>

// Whether steps, brushes and parameters all leave a setting as it is.
static bool is_still(const tg_view *view, const char *name) {
  const tg_view_setting *setting = tg_view_setting_find(view, name);
  const tg_model *model = view->sim->model;
  if (!setting) return true;
  if (setting->formula.output_count || setting->fields[0] >= model->state_count) return false;
  for (int i = 0; i < model->brush_count; i++)
    if (tg_schedule_assigns(&model->brushes[i].schedule, setting->fields[0])) return false;
  return !tg_schedule_assigns(&model->step, setting->fields[0]);
}

// One number for each cell of the main grid, or a single one for them all.
typedef struct layer {
  const float *values;
  size_t stride;
} layer;

static bool get_layer(tg_view *view, const char *name, layer *result, tg_error *error) {
  const tg_size size = view->sim->sizes[0];
  tg_view_values values;
  if (!tg_view_get_values(view, name, &values, error)) return false;
  const bool single = values.width == 1 && values.height == 1;
  if (values.components != 1 || !(single || (values.width == size.width && values.height == size.height)))
    return tg_fail(error, TG_ERROR_INPUT, "view '%s': '%s' must be one number for each cell of the main grid",
                   view->decl->name, name);
  *result = (layer){values.component[0], !single};
  return true;
}

static float *cell_at(const tg_ground *ground, int x, int y) {
  x = tg_edge_resolve(TG_EDGE_CLAMP, x, ground->size.width);
  y = tg_edge_resolve(TG_EDGE_CLAMP, y, ground->size.height);
  return ground->cells + 2 * ((size_t)y * (size_t)ground->size.width + (size_t)x);
}

static void copy_heights(tg_ground *ground, layer heights, layer missing) {
  const size_t count = (size_t)ground->size.width * (size_t)ground->size.height;
  float lowest = INFINITY, highest = -INFINITY;
  for (size_t i = 0; i < count; i++) {
    const float height = heights.values[i * heights.stride];
    const bool valid = missing.values[i * missing.stride] == 0 && fabsf(height) < 1e30f;
    ground->cells[2 * i + 1] = valid;
    if (valid && height < lowest) lowest = height;
    if (valid && height > highest) highest = height;
  }
  ground->lowest = lowest <= highest ? lowest : 0;
  ground->relief = lowest <= highest ? highest - lowest : 0;
  for (size_t i = 0; i < count; i++)
    ground->cells[2 * i] = ground->cells[2 * i + 1] ? heights.values[i * heights.stride] - lowest : 0;
}

// A cell with no data takes its valid neighbours' mean, so that the land ends without a cliff.
static void extend_into_gap(tg_ground *ground, int x, int y) {
  float total = 0, count = 0;
  for (int i = 0; i < 9; i++) {
    const float *neighbour = cell_at(ground, x + i % 3 - 1, y + i / 3 - 1);
    total += neighbour[0] * neighbour[1];
    count += neighbour[1];
  }
  if (count) cell_at(ground, x, y)[0] = total / count;
}

static void finish_heights(tg_ground *ground) {
  double steps = 0, count = 0;
  for (int y = 0; y < ground->size.height; y++) {
    for (int x = 0; x < ground->size.width; x++) {
      const float *here = cell_at(ground, x, y), *east = cell_at(ground, x + 1, y);
      if (!here[1]) extend_into_gap(ground, x, y);
      steps += fabsf(east[0] - here[0]) * here[1] * east[1];
      count += here[1] * east[1];
    }
  }
  ground->mean_step = count ? (float)(steps / count) : 0;
}

bool tg_ground_update(tg_ground *ground, tg_view *view, tg_error *error) {
  const tg_sim *sim = view->sim;
  const uint64_t stamp =
      is_still(view, "height") && is_still(view, "missing") ? sim->rewrites : sim->revision;
  if (ground->cells && ground->stamp == stamp) return true;

  static const float none = 0;
  layer heights, missing = {&none, 0};
  if (!get_layer(view, "height", &heights, error) ||
      (tg_view_setting_find(view, "missing") && !get_layer(view, "missing", &missing, error)))
    return false;
  ground->size = sim->sizes[0];
  if (!ground->cells)
    ground->cells = calloc((size_t)ground->size.width * (size_t)ground->size.height, 2 * sizeof(float));
  if (!ground->cells) return tg_fail_memory(error);
  copy_heights(ground, heights, missing);
  finish_heights(ground);
  ground->stamp = stamp;
  ground->revision++;
  return true;
}

float tg_ground_height(const tg_ground *ground, float x, float y) {
  x = fminf(fmaxf(x, 0), (float)ground->size.width);
  y = fminf(fmaxf(y, 0), (float)ground->size.height);
  const int column = (int)x, row = (int)y;
  const float u = x - (float)column, v = y - (float)row;
  const float top = (1 - u) * *cell_at(ground, column, row) + u * *cell_at(ground, column + 1, row);
  const float bottom =
      (1 - u) * *cell_at(ground, column, row + 1) + u * *cell_at(ground, column + 1, row + 1);
  return (1 - v) * top + v * bottom;
}
