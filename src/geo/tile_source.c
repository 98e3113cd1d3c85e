// Finds each tile that a mosaic needs: in a folder, in the cache, or on a server.
#include "base/file.h"
#include "geo/download.h"
#include "geo/geo.h"
#include "io/elevation.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_TILE_BYTES = 32 << 20 };

typedef struct tile_loader {
  tg_tile_source source; // with its defaults filled in
  bool remote;
  char *cache; // this source's own folder, or NULL
  tg_downloader downloader;
  tg_tile_report *report;

  // The tile in hand.
  char *cache_path;
  tg_picture picture; // empty if the source has no such tile
} tile_loader;

static bool is_absent(const char *path) {
  struct stat status;
  return stat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static bool read_picture(const char *path, tg_picture *picture, tg_error *error) {
  size_t size;
  char *bytes = tg_file_read(path, MAX_TILE_BYTES, &size, error);
  if (!bytes) return false;
  const bool decoded = tg_png_decode(bytes, size, picture, error);
  if (!decoded) tg_error_prefix(error, "%s: ", path);
  free(bytes);
  return decoded;
}

// Each source has a folder of its own, named by a hash (FNV-1a) so that no key in its address shows.
static bool find_cache(tile_loader *loader, tg_error *error) {
  const char *given = loader->source.cache, *shared = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  tg_text path = {0};
  if (given && !*given) return true;
  if (given) {
    tg_text_printf(&path, "%s", given);
  } else if (shared && *shared) {
    tg_text_printf(&path, "%s/twingrid/tiles", shared);
  } else if (home && *home) {
    tg_text_printf(&path, "%s/.cache/twingrid/tiles", home);
  } else {
    tg_error_set(&loader->report->cache_error, TG_ERROR_INPUT, "neither XDG_CACHE_HOME nor HOME is set");
    return true;
  }
  uint64_t hash = 0xcbf29ce484222325u;
  for (const char *at = loader->source.address; *at; at++) hash = (hash ^ (uint8_t)*at) * 0x100000001b3u;
  tg_text_printf(&path, "/%016" PRIx64, hash);
  loader->cache = tg_text_take(&path, error);
  return loader->cache;
}

// A folder that cannot be made shows up when the file is written.
static void make_folders_for(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(path, 0777);
    *slash = '/';
  }
}

static bool accept_download(void *context, const tg_text *body, tg_error *error) {
  tile_loader *loader = context;
  if (!tg_png_decode(body->data ? body->data : "", body->size, &loader->picture, error)) return false;
  loader->report->downloaded++;
  if (loader->cache_path) {
    make_folders_for(loader->cache_path);
    tg_file_write(loader->cache_path, body->data, body->size, &loader->report->cache_error);
  }
  return true;
}

static bool get_remote(tile_loader *loader, tg_tile tile, const char *url, tg_error *error) {
  if (loader->cache) {
    tg_text path = {0};
    tg_text_printf(&path, "%s/%d/%d/%d.png", loader->cache, tile.z, tile.x, tile.y);
    loader->cache_path = tg_text_take(&path, error);
    if (!loader->cache_path) return false;
    // A cached tile that has been damaged is downloaded again.
    if (read_picture(loader->cache_path, &loader->picture, NULL)) {
      loader->report->stored++;
      return true;
    }
  }
  return tg_download(&loader->downloader, url, accept_download, loader, error) != TG_DOWNLOAD_FAILED;
}

static bool get_local(tile_loader *loader, const char *path, tg_error *error) {
  if (is_absent(path)) return true;
  loader->report->stored++;
  return read_picture(path, &loader->picture, error);
}

static bool is_black(const tg_picture *picture) {
  const size_t samples = 4 * (size_t)picture->width * (size_t)picture->height;
  for (size_t i = 0; i < samples; i++)
    if (i % 4 != 3 && picture->rgba[i]) return false;
  return !picture->grey;
}

static bool add_picture(tile_loader *loader, tg_mosaic *mosaic, tg_tile tile, tg_error *error) {
  if (!loader->picture.rgba || is_black(&loader->picture)) return tg_mosaic_add(mosaic, NULL, error);
  const tg_raster_desc desc = {.elevation = true, .encoding = loader->source.encoding};
  tg_raster heights;
  const bool added = tg_elevation_from_picture(&loader->picture, &desc, &heights, error) &&
                     tg_mosaic_add(mosaic, &heights, error);
  if (!added) tg_error_prefix(error, "tile %d/%d/%d: ", tile.z, tile.x, tile.y);
  tg_raster_free(&heights);
  return added;
}

static bool add_tile(tile_loader *loader, tg_mosaic *mosaic, tg_tile tile, tg_error *error) {
  char *address = tg_tile_address(loader->source.address, tile, error);
  const bool added =
      address &&
      (loader->remote ? get_remote(loader, tile, address, error) : get_local(loader, address, error)) &&
      add_picture(loader, mosaic, tile, error);
  free(address);
  free(loader->cache_path);
  loader->cache_path = NULL;
  tg_picture_free(&loader->picture);
  return added;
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
  tile_loader loader = {.source = with_defaults(*source), .report = report};
  loader.remote = strstr(loader.source.address, "://");
  loader.downloader.timeout = loader.source.timeout;

  const tg_mosaic_desc desc = {place, width, height, loader.source.max_zoom, loader.source.attribution};
  tg_mosaic mosaic;
  bool ok = tg_mosaic_begin(&mosaic, &desc, error) && (!loader.remote || find_cache(&loader, error));
  for (tg_tile tile; ok && tg_mosaic_next(&mosaic, &tile);) ok = add_tile(&loader, &mosaic, tile, error);
  ok = ok && tg_mosaic_finish(&mosaic, raster, error);

  report->zoom = mosaic.zoom;
  report->coarser = mosaic.coarser;
  report->absent = mosaic.absent;
  tg_mosaic_free(&mosaic);
  tg_downloader_free(&loader.downloader);
  free(loader.cache);
  return ok;
}
