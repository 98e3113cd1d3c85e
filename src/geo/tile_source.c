// Finds each tile that a mosaic needs: in a folder, in the cache, or on a server.
#include "base/base.h"
#include "geo/download.h"
#include "geo/geo.h"
#include "geo/tile_cache.h"
#include "io/io.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct tile_loader {
  tg_tile_source source; // with its defaults filled in
  bool remote;
  tg_tile_cache cache;
  tg_downloader downloader;
  tg_tile_report *report;
  tg_tile_progress *progress;

  // The tile in hand.
  tg_tile tile;
  tg_picture picture; // empty if the source has no such tile
} tile_loader;

static bool is_absent(const char *path) {
  return !tg_os_exists(path) && (errno == ENOENT || errno == ENOTDIR);
}

static bool accept_download(void *context, const tg_text *body, tg_error *error) {
  tile_loader *loader = context;
  if (!tg_png_decode(body->data ? body->data : "", body->size, &loader->picture, error)) return false;
  loader->report->downloaded++;
  tg_tile_cache_put(&loader->cache, loader->tile, body);
  return true;
}

// A cached tile that has been damaged is downloaded again.
static bool get_remote(tile_loader *loader, const char *url, tg_error *error) {
  size_t size;
  char *bytes = tg_tile_cache_get(&loader->cache, loader->tile, &size);
  const bool cached = bytes && tg_png_decode(bytes, size, &loader->picture, NULL);
  free(bytes);
  loader->report->stored += cached;
  return cached ||
         tg_download(&loader->downloader, url, accept_download, loader, error) != TG_DOWNLOAD_FAILED;
}

static bool get_local(tile_loader *loader, const char *path, tg_error *error) {
  if (is_absent(path)) return true;
  loader->report->stored++;
  size_t size;
  char *bytes = tg_file_read(path, TG_MAX_TILE_BYTES, &size, error);
  if (!bytes) return false;
  const bool decoded = tg_png_decode(bytes, size, &loader->picture, error);
  if (!decoded) tg_error_prefix(error, "%s: ", path);
  free(bytes);
  return decoded;
}

static bool add_tile(tile_loader *loader, tg_mosaic *mosaic, tg_error *error) {
  char *address = tg_tile_address(loader->source.address, loader->tile, error);
  if (!address) return false;
  tg_tile_progress *progress = loader->progress;
  progress->count = mosaic->count;
  const bool added = (loader->remote ? get_remote : get_local)(loader, address, error) &&
                     tg_mosaic_add_picture(mosaic, &loader->picture, loader->source.encoding, error);
  progress->done = mosaic->done;
  free(address);
  tg_picture_free(&loader->picture);
  return progress->stop ? tg_fail(error, TG_ERROR_INTERRUPTED, "the download was stopped") : added;
}

static tg_tile_source with_defaults(tg_tile_source source) {
  if (!source.address) source.address = TG_PUBLIC_TILES;
  if (!source.attribution && !strcmp(source.address, TG_PUBLIC_TILES))
    source.attribution = TG_PUBLIC_TILES_CREDIT;
  if (!strncmp(source.address, "file://", strlen("file://"))) source.address += strlen("file://");
  if (!source.max_zoom) source.max_zoom = TG_PUBLIC_TILES_ZOOM;
  if (!source.timeout) source.timeout = 20;
  return source;
}

bool tg_tiles_load(const tg_tile_source *source, tg_place place, int width, int height, tg_raster *raster,
                   tg_tile_report *report, tg_error *error) {
  *raster = (tg_raster){0};
  *report = (tg_tile_report){0};
  tg_tile_progress unwatched = {0};
  tile_loader loader = {.source = with_defaults(*source),
                        .report = report,
                        .progress = source->progress ? source->progress : &unwatched};
  loader.remote = strstr(loader.source.address, "://");
  loader.downloader = (tg_downloader){.timeout = loader.source.timeout, .progress = loader.progress};

  const tg_mosaic_desc desc = {place, width, height, loader.source.max_zoom, loader.source.attribution};
  tg_mosaic mosaic;
  bool ok = tg_mosaic_begin(&mosaic, &desc, error) &&
            (!loader.remote || tg_tile_cache_open(&loader.cache, source->cache, loader.source.address,
                                                  &report->cache_error, error));
  while (ok && tg_mosaic_next(&mosaic, &loader.tile)) ok = add_tile(&loader, &mosaic, error);
  if (report->downloaded) tg_tile_cache_prune(&loader.cache);
  ok = ok && tg_mosaic_finish(&mosaic, raster, error);

  report->zoom = mosaic.zoom;
  report->coarser = mosaic.coarser;
  report->absent = mosaic.absent;
  tg_mosaic_free(&mosaic);
  tg_downloader_free(&loader.downloader);
  tg_tile_cache_free(&loader.cache);
  return ok;
}
