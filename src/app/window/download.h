// Gets a place's tiles on a thread of its own, so that the window goes on drawing.
#pragma once

#include "app/job.h"
#include "geo/geo.h"

typedef struct app_download_desc {
  const app_options *options;
  app_job *job;   // to load --place into; nothing else may touch it until the download ends. Or else:
  tg_place place; // to fetch for a grid of `size`
  tg_size size;
} app_download_desc;

typedef struct app_download app_download;

app_download *app_download_start(const app_download_desc *desc, tg_error *error);

// Setting its `stop` does not wait.
tg_tile_progress *app_download_progress(app_download *download);
bool app_download_is_over(const app_download *download);

// Stops it, waits for its thread, frees it and gives its outcome. `tiles` and `error` may be NULL.
bool app_download_end(app_download *download, tg_raster *tiles, tg_error *error);
