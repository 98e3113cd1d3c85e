// Heights from pictures, and cells that have no data.
#pragma once

#include "io/picture.h"

// Decodes a picture of terrain into metres. `desc` may be NULL. Black has no data in the two colour
// encodings, and a transparent pixel has none in grey; alpha changes no height.
bool tg_elevation_from_picture(const tg_picture *picture, const tg_raster_desc *desc, tg_raster *raster,
                               tg_error *error);

// Marks one cell as having no data.
bool tg_raster_mark_missing(tg_raster *raster, size_t cell, tg_error *error);

// Marks each NaN as having no data, then gives every such cell the lowest valid height, so that water runs
// into it but it is never a pit. Fails if no cell is valid.
bool tg_raster_fill_missing(tg_raster *raster, tg_error *error);

// Finds an encoding by the name that users give it.
bool tg_encoding_find(const char *name, tg_encoding *encoding, tg_error *error);
