#include "io/resample.h"

#include "io/georeference.h"

#include <math.h>

static bool is_north_up(const double *t) { return t[1] > 0 && t[5] != 0 && t[2] == 0 && t[4] == 0; }

bool tg_footprint_between(const tg_raster *source, const tg_raster *grid, tg_footprint *footprint) {
  tg_georeference from, to;
  if (!tg_raster_get_georeference(source, &from) || !tg_raster_get_georeference(grid, &to)) return false;
  const double *s = from.transform, *g = to.transform;
  if (!is_north_up(s) || !is_north_up(g) || from.unit != to.unit) return false;
  double east = g[0] - s[0];
  if (from.unit == TG_MAP_WEB_MERCATOR) east = remainder(east, 2 * M_PI * TG_EARTH_RADIUS);
  *footprint = (tg_footprint){east / s[1], (g[3] - s[3]) / s[5], {g[1] / s[1], g[5] / s[5]}};
  return true;
}

// The cells that the interval from `low` to `high` touches.
typedef struct span {
  double low, high;
  int first, end;
} span;

static span span_around(double centre, double length, int size) {
  const double low = centre - length / 2, high = centre + length / 2;
  return (span){low, high, (int)fmin(fmax(floor(low), 0), size), (int)fmax(fmin(ceil(high), size), 0)};
}

static double overlap(span along, int cell) { return fmin(along.high, cell + 1) - fmax(along.low, cell); }

// The integral of the valid values over a rectangle, and the area that they cover.
static double integrate(const tg_raster *source, span columns, span rows, double *area) {
  double total = *area = 0;
  for (int y = rows.first; y < rows.end; y++) {
    for (int x = columns.first; x < columns.end; x++) {
      const size_t cell = (size_t)y * (size_t)source->width + (size_t)x;
      if (isnan(source->values[cell]) || (source->missing && source->missing[cell])) continue;
      const double weight = overlap(columns, x) * overlap(rows, y);
      total += weight * source->values[cell];
      *area += weight;
    }
  }
  return total;
}

static bool has_data(const tg_raster *source, double x, double y) {
  if (!(x >= 0 && y >= 0 && x < source->width && y < source->height)) return false;
  const size_t cell = (size_t)y * (size_t)source->width + (size_t)x;
  return !isnan(source->values[cell]) && !(source->missing && source->missing[cell]);
}

// The mean over a box one source cell wide is bilinear interpolation, so one filter serves both directions.
void tg_resample_heights(const tg_raster *source, tg_footprint footprint, tg_raster *grid) {
  float *value = grid->values;
  for (int y = 0; y < grid->height; y++) {
    const double down = footprint.top + (y + 0.5) * footprint.scale[1];
    const span rows = span_around(down, fmax(footprint.scale[1], 1), source->height);
    for (int x = 0; x < grid->width; x++) {
      const double across = footprint.left + (x + 0.5) * footprint.scale[0];
      const span columns = span_around(across, fmax(footprint.scale[0], 1), source->width);
      double area;
      const double total = integrate(source, columns, rows, &area);
      *value++ = has_data(source, across, down) ? (float)(total / area) : NAN;
    }
  }
}

void tg_resample_amounts(const tg_raster *source, tg_footprint footprint, tg_raster *grid) {
  const double *scale = footprint.scale;
  float *value = grid->values;
  for (int y = 0; y < grid->height; y++) {
    const span rows = span_around(footprint.top + (y + 0.5) * scale[1], scale[1], source->height);
    for (int x = 0; x < grid->width; x++) {
      const span columns = span_around(footprint.left + (x + 0.5) * scale[0], scale[0], source->width);
      double area;
      *value++ = (float)(integrate(source, columns, rows, &area) / (scale[0] * scale[1]));
    }
  }
}
