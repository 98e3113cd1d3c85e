#include "app/window/download.h"

#include "app/rasters.h"
#include "os/os.h"

#include <stdlib.h>

struct app_download {
  app_download_desc desc;
  tg_thread *thread;
  tg_tile_progress progress;
  atomic_bool over;

  // The thread's own, until it is over.
  bool ok;
  tg_raster tiles;
  tg_error error;
};

static void *run(void *context) {
  app_download *d = context;
  const app_download_desc *desc = &d->desc;
  d->ok = desc->job ? app_job_load_place(desc->job, desc->options, &d->progress, &d->error)
                    : app_raster_from_tiles(desc->options, desc->place, desc->size.width, desc->size.height,
                                            &d->progress, &d->tiles, &d->error);
  d->over = true;
  return NULL;
}

app_download *app_download_start(const app_download_desc *desc, tg_error *error) {
  app_download *download = calloc(1, sizeof *download);
  if (!download) return tg_fail_memory(error), NULL;
  download->desc = *desc;
  download->thread = tg_thread_start(run, download);
  if (download->thread) return download;
  free(download);
  tg_error_set(error, TG_ERROR_MEMORY, "cannot start a thread for the download");
  return NULL;
}

tg_tile_progress *app_download_progress(app_download *download) { return &download->progress; }

bool app_download_is_over(const app_download *download) { return download->over; }

bool app_download_end(app_download *download, tg_raster *tiles, tg_error *error) {
  download->progress.stop = true;
  tg_thread_join(download->thread);
  const bool ok = download->ok;
  if (!ok && error) *error = download->error;
  if (tiles)
    *tiles = download->tiles;
  else
    tg_raster_free(&download->tiles);
  free(download);
  return ok;
}
