// Keeps compiled kernels between runs, in a folder that only this user can write to.
//
// An entry is KEY.so and KEY.c, where KEY is a hash of all that the library was built from. The hash only
// finds the entry. KEY.c holds that whole text, and then a checksum of the library, and both must match
// before any code is loaded. So a collision, a damaged file, or two processes that store at once cost only
// another build.
#include "native/private.h"
#include "os/os.h"

#include <stdlib.h>
#include <time.h>

enum {
  MOST_BYTES = 64 << 20,         // in all; the entries used longest ago then go, down to three quarters of it
  ABANDONED_SECONDS = 24 * 3600, // a build this old belonged to a process that was killed
};

typedef struct path {
  char text[TG_OS_PATH];
} path;

static uint64_t checksum(const char *bytes, size_t size) {
  uint64_t hash = 0xcbf29ce484222325u; // FNV-1a
  for (size_t i = 0; i < size; i++) hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3u;
  return hash;
}

uint64_t tg_cache_key(const char *text) { return checksum(text, strlen(text)); }

static path inside(const char *folder, const char *name) {
  path result;
  tg_format(result.text, sizeof result.text, "%s/%s", folder, name);
  return result;
}

static path entry(const char *folder, uint64_t key, const char *suffix) {
  path result;
  tg_format(result.text, sizeof result.text, "%s/%016llx%s", folder, (unsigned long long)key, suffix);
  return result;
}

// What KEY.c must hold for this library, or NULL.
static char *record_for(const char *text, const char *library) {
  size_t size;
  char *bytes = tg_file_read(library, MOST_BYTES, &size, NULL);
  if (!bytes) return NULL;
  tg_text record = {0};
  tg_text_printf(&record, "%s// library: %zu bytes, %016llx\n", text, size,
                 (unsigned long long)checksum(bytes, size));
  free(bytes);
  return tg_text_take(&record, NULL);
}

bool tg_cache_load(const char *file, tg_native_library *library, tg_error *error) {
  void *handle = tg_library_open(file, TG_LIBRARY_UNLOAD);
  tg_compiled *const *run = handle ? tg_library_find(handle, "twingrid_stage") : NULL;
  if (run) {
    *library = (tg_native_library){handle, *run};
    return true;
  }
  tg_error_set(error, TG_ERROR_DEVICE, "cannot load what the compiler built: %s", tg_library_error().text);
  tg_library_close(handle);
  return false;
}

void tg_native_library_close(tg_native_library *library) {
  tg_library_close(library->handle);
  *library = (tg_native_library){0};
}

bool tg_cache_fetch(const char *folder, const char *text, tg_native_library *library) {
  const uint64_t key = tg_cache_key(text);
  const path source = entry(folder, key, ".c"), binary = entry(folder, key, TG_OS_LIBRARY_SUFFIX);
  if (!tg_os_is_file(source.text) || !tg_os_is_file(binary.text)) return false;
  size_t size;
  char *found = tg_file_read(source.text, MOST_BYTES, &size, NULL), *wanted = record_for(text, binary.text);
  const bool ok = found && wanted && strcmp(found, wanted) == 0 && tg_cache_load(binary.text, library, NULL);
  free(found);
  free(wanted);
  if (ok) tg_os_touch(source.text), tg_os_touch(binary.text);
  return ok;
}

// ---- Making room ----

static bool remove_file(void *folder, const char *name) {
  tg_os_remove(inside(folder, name).text);
  return true;
}

void tg_cache_remove_build(const char *build) {
  tg_os_list(build, remove_file, (void *)build);
  tg_os_remove_folder(build);
}

typedef struct kept_file {
  const char *name;
  tg_os_status status;
} kept_file;

typedef struct census {
  const char *folder;
  tg_arena arena;
  kept_file *files;
  int count;
  int64_t bytes;
} census;

// The user may have named a folder that holds other things too.
static bool is_entry(const char *name) {
  const char *suffix = name + strspn(name, "0123456789abcdef");
  return suffix - name == 16 && (strcmp(suffix, ".c") == 0 || strcmp(suffix, TG_OS_LIBRARY_SUFFIX) == 0);
}

static bool count_file(void *context, const char *name) {
  census *c = context;
  const path file = inside(c->folder, name);
  const tg_os_status status = tg_os_stat_link(file.text);
  if (status.kind == TG_OS_FOLDER && strncmp(name, TG_BUILD_PREFIX, strlen(TG_BUILD_PREFIX)) == 0 &&
      status.seconds < (int64_t)time(NULL) - ABANDONED_SECONDS)
    tg_cache_remove_build(file.text);
  if (status.kind != TG_OS_FILE || !is_entry(name)) return true;
  const char *copy = tg_arena_copy(&c->arena, name, strlen(name));
  kept_file *kept = copy ? TG_PUSH(&c->arena, c->files, c->count) : NULL;
  if (kept) *kept = (kept_file){copy, status};
  c->bytes += status.size;
  return kept;
}

static int older_first(const void *a, const void *b) {
  const int64_t first = ((const kept_file *)a)->status.seconds,
                second = ((const kept_file *)b)->status.seconds;
  return (first > second) - (first < second);
}

static void make_room(const char *folder) {
  census c = {.folder = folder};
  if (tg_os_list(folder, count_file, &c) && c.bytes > MOST_BYTES) {
    qsort(c.files, (size_t)c.count, sizeof *c.files, older_first);
    for (int i = 0; i < c.count && c.bytes > MOST_BYTES / 4 * 3; i++) {
      remove_file((void *)folder, c.files[i].name);
      c.bytes -= c.files[i].status.size;
    }
  }
  tg_arena_free(&c.arena);
}

void tg_cache_store(const char *folder, const char *text, const char *file) {
  const uint64_t key = tg_cache_key(text);
  char *record = record_for(text, file);
  if (record && tg_os_replace(file, entry(folder, key, TG_OS_LIBRARY_SUFFIX).text))
    tg_file_write(entry(folder, key, ".c").text, record, strlen(record), NULL);
  free(record);
  make_room(folder);
}
