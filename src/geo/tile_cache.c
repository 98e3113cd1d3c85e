#include "geo/tile_cache.h"

#include "base/base.h"
#include "geo/download.h"
#include "os/os.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SOURCE_DIGITS = 16, TILE_DEPTH = 3 };

// FNV-1a. A source's folder is named by this, so that no key in its address shows.
static uint64_t hash_of(const char *address) {
  uint64_t hash = 0xcbf29ce484222325u;
  for (const char *at = address; *at; at++) hash = (hash ^ (uint8_t)*at) * 0x100000001b3u;
  return hash;
}

bool tg_tile_cache_open(tg_tile_cache *cache, const char *folder, const char *address, tg_error *trouble,
                        tg_error *error) {
  *cache = (tg_tile_cache){.source = hash_of(address), .trouble = trouble};
  if (folder && !*folder) return true;
  char usual[TG_OS_PATH];
  if (!folder && !tg_os_cache_folder("tiles", usual)) {
    tg_error_set(trouble, TG_ERROR_INPUT, "neither %s is set", TG_OS_CACHE_VARIABLES);
    return true;
  }
  cache->root = strdup(folder ? folder : usual);
  return cache->root || tg_fail_memory(error);
}

void tg_tile_cache_free(tg_tile_cache *cache) {
  free(cache->root);
  cache->root = NULL;
}

static char *path_of(const tg_tile_cache *cache, tg_tile tile) {
  if (!cache->root) return NULL;
  tg_text path = {0};
  tg_text_printf(&path, "%s/%0*" PRIx64 "/%d/%d/%d.png", cache->root, SOURCE_DIGITS, cache->source, tile.z,
                 tile.x, tile.y);
  return tg_text_take(&path, cache->trouble);
}

char *tg_tile_cache_get(const tg_tile_cache *cache, tg_tile tile, size_t *size) {
  char *path = path_of(cache, tile);
  char *bytes = path ? tg_file_read(path, TG_MAX_TILE_BYTES, size, NULL) : NULL;
  if (bytes) tg_os_touch(path); // many systems keep no time of access
  free(path);
  return bytes;
}

void tg_tile_cache_put(const tg_tile_cache *cache, tg_tile tile, const tg_text *bytes) {
  char *path = path_of(cache, tile);
  if (!path) return;
  tg_os_make_parents(path);
  tg_file_write(path, bytes->data, bytes->size, cache->trouble);
  free(path);
}

/* ---- Pruning ---- */

typedef struct stored_tile {
  char *path;
  int64_t bytes, used;
} stored_tile;

typedef struct stock {
  stored_tile *tiles;
  size_t count, capacity;
  int64_t bytes;
} stock;

static bool fits_layout(const char *name, int depth) {
  const size_t digits = strspn(name, depth ? "0123456789" : "0123456789abcdef");
  return (depth ? digits > 0 : digits == SOURCE_DIGITS) &&
         !strcmp(name + digits, depth == TILE_DEPTH ? ".png" : "");
}

static bool add_to_stock(stock *found, const char *path, const tg_os_status *file) {
  if (found->count == found->capacity) {
    const size_t capacity = 2 * found->capacity + 256;
    stored_tile *tiles = realloc(found->tiles, capacity * sizeof *tiles);
    if (!tiles) return false;
    found->tiles = tiles;
    found->capacity = capacity;
  }
  char *kept = strdup(path);
  if (!kept) return false;
  found->tiles[found->count++] = (stored_tile){kept, file->size, file->seconds};
  found->bytes += file->size;
  return true;
}

typedef struct shelf {
  stock *found;
  const char *folder;
  int depth;
} shelf;

// Fails only for want of memory.
static bool take_stock(void *context, const char *name) {
  const shelf *in = context;
  if (!fits_layout(name, in->depth)) return true;
  char path[TG_OS_PATH];
  tg_format(path, sizeof path, "%s/%s", in->folder, name);
  const tg_os_status file = tg_os_stat_link(path);
  if (in->depth == TILE_DEPTH) return file.kind != TG_OS_FILE || add_to_stock(in->found, path, &file);
  return file.kind != TG_OS_FOLDER || tg_os_list(path, take_stock, &(shelf){in->found, path, in->depth + 1});
}

static int by_use(const void *a, const void *b) {
  const int64_t first = ((const stored_tile *)a)->used, second = ((const stored_tile *)b)->used;
  return (first > second) - (first < second);
}

// Takes the folders that this leaves empty too. Another twingrid may have been there first.
static bool remove_tile(char *path, tg_error *error) {
  if (!tg_os_remove(path) && errno != ENOENT)
    return tg_fail(error, TG_ERROR_INPUT, "cannot remove %s to make room: %s", path,
                   tg_os_reason(errno).text);
  for (int depth = TILE_DEPTH; depth > 0; depth--) {
    *strrchr(path, '/') = 0;
    if (!tg_os_remove_folder(path)) break;
  }
  return true;
}

void tg_tile_cache_prune(const tg_tile_cache *cache) {
  stock found = {0};
  if (cache->root && !tg_os_list(cache->root, take_stock, &(shelf){&found, cache->root, 0}))
    tg_fail_memory(cache->trouble);
  if (found.count) qsort(found.tiles, found.count, sizeof *found.tiles, by_use);
  for (size_t i = 0; i < found.count; i++) {
    if (found.bytes > TG_TILE_CACHE_BYTES && remove_tile(found.tiles[i].path, cache->trouble))
      found.bytes -= found.tiles[i].bytes;
    free(found.tiles[i].path);
  }
  free(found.tiles);
}
