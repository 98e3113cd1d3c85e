// A stability scan: one run for each point of a line or a plane of parameter values.
#pragma once

#include "app/options.h"

enum { APP_MOST_SWEPT = 256 };

typedef enum app_fate { APP_BOUNDED, APP_DIVERGED, APP_DIED_OUT, APP_FATES } app_fate;

static inline const char *app_fate_name(app_fate fate) {
  return fate == APP_BOUNDED ? "bounded" : fate == APP_DIVERGED ? "diverged" : "died out";
}

// A scan of one parameter has a second axis with no name and one value.
typedef struct app_axis {
  const char *name;
  float values[APP_MOST_SWEPT];
  int count;
} app_axis;

// The scan as a chart: the first axis across, the second upward, and a tile for each run.
typedef struct app_chart {
  const app_axis *axes;
  int width, height, tile;
  uint8_t *rgba;
} app_chart;

// Draws the axes and the legend. Free chart->rgba with free().
bool app_chart_begin(app_chart *chart, const app_axis axes[2], tg_error *error);

// A tile in the fate's colour, around the picture that `view` gives, if there is one and room for it.
bool app_chart_tile(app_chart *chart, int column, int row, app_fate fate, tg_view *view, tg_error *error);
