// Fields in and out for the program: the library's formats, GeoTIFF, and terrain from tiles.
#pragma once

#include "app/options.h"
#include "geo/geo.h"

// The grid for a --place, unless --size or a window says otherwise.
enum { APP_PLACE_WIDTH = 960, APP_PLACE_HEIGHT = 540 };

// As tg_raster_read, by --encoding and --heights if the field is an elevation.
bool app_raster_read(const app_options *options, const char *path, bool elevation, tg_raster *raster,
                     tg_error *error);

bool app_raster_check_writable(const char *path, tg_error *error);
bool app_raster_write(const char *path, const tg_raster *raster, const char *name, tg_error *error);

// The terrain around a place, from --tiles. It says on standard error where it came from and what is lacking.
bool app_raster_from_tiles(const app_options *options, tg_place place, int width, int height,
                           tg_tile_progress *progress, tg_raster *raster, tg_error *error);
