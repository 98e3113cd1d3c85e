#include "app/rasters.h"

#include "geo/geo.h"
#include "io/georeference.h"
#include "io/raster.h"

#include <string.h>

bool app_raster_read(const app_options *options, const char *path, bool elevation, tg_raster *raster,
                     tg_error *error) {
  tg_raster_desc desc = {.elevation = elevation, .encoding = (tg_encoding)options->encoding};
  if (options->heights && !app_parse_range(options->heights, "--heights", &desc.black, &desc.white, error))
    return false;
  return tg_path_is_geotiff(path) ? tg_geotiff_read(path, raster, error)
                                  : tg_raster_read(path, &desc, raster, error);
}

bool app_raster_check_writable(const char *path, tg_error *error) {
  if (!tg_path_is_geotiff(path)) return tg_raster_check_writable(path, error);
  return tg_geotiff_check_available(error) && tg_file_check_writable(path, error);
}

bool app_raster_write(const char *path, const tg_raster *raster, const char *name, tg_error *error) {
  return (tg_path_is_geotiff(path) ? tg_geotiff_write : tg_raster_write)(path, raster, name, error);
}

static void print_report(const tg_tile_report *report, const tg_raster *raster) {
  fprintf(stderr, "twingrid: cells of %.3g m, from tiles of level %d: %d downloaded, %d from disk\n",
          raster->cell_width, report->zoom, report->downloaded, report->stored);
  if (report->coarser)
    fprintf(stderr, "twingrid: tiles lacking, and taken from level %d: %d\n", report->zoom - 1,
            report->coarser);
  if (report->absent) fprintf(stderr, "twingrid: tiles lacking, and left with no data: %d\n", report->absent);
  if (report->cache_error.status)
    fprintf(stderr, "twingrid: tiles not cached: %s\n", report->cache_error.message);
  tg_georeference place;
  if (tg_raster_get_georeference(raster, &place) && *place.attribution)
    fprintf(stderr, "twingrid: elevation data: %s\n", place.attribution);
}

bool app_raster_from_tiles(const app_options *options, tg_place place, int width, int height,
                           tg_raster *raster, tg_error *error) {
  const bool no_cache = options->tile_cache && strcmp(options->tile_cache, "none") == 0;
  const tg_tile_source source = {.address = options->tiles,
                                 .attribution = options->attribution,
                                 .cache = no_cache ? "" : options->tile_cache,
                                 .max_zoom = (int)options->max_zoom.value,
                                 .timeout = options->tile_timeout,
                                 .encoding = (tg_encoding)options->encoding};
  tg_tile_report report;
  if (!tg_tiles_load(&source, place, width, height, raster, &report, error)) return false;
  print_report(&report, raster);
  return true;
}
