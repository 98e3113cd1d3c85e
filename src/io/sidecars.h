// Sidecars: small files beside a raster, with the same name, that say what its own format cannot.
#pragma once

#include "os/os.h"

typedef enum tg_sidecar_kind {
  TG_SIDECAR_PRJ,   // dem.prj: the coordinate system
  TG_SIDECAR_WORLD, // dem.tfw, dem.tifw or dem.wld: the transform
  TG_SIDECAR_NOTES, // dem.tif.aux.xml: whatever QGIS or ArcGIS has added, such as a no-data value
  TG_SIDECAR_MASK,  // dem.tif.msk: which cells have data
  TG_SIDECAR_KINDS
} tg_sidecar_kind;

typedef struct tg_sidecars {
  char paths[TG_SIDECAR_KINDS][TG_OS_PATH]; // "" where there is none
} tg_sidecars;

// Every other file that tg_raster_read may read for `path`. tg_raster_write writes none.
tg_sidecars tg_sidecars_of(const char *path);
