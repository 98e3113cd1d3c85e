#include "app/claims.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// A path that cannot be resolved is refused when its file is opened.
char *app_resolve_path(const char *path, tg_error *error) {
  char resolved[TG_OS_PATH];
  const bool found = tg_os_resolve(path, resolved);
  if (found) tg_os_fold_case(resolved);
  char *copy = strdup(found ? resolved : path);
  if (!copy) tg_fail_memory(error);
  return copy;
}

bool app_same_file(const char *a, const char *b) {
  const tg_os_status first = tg_os_stat(a), second = tg_os_stat(b);
  return first.kind && second.kind && first.volume == second.volume && first.number == second.number;
}

/* ---- The claims so far ---- */

// A claim under one of its file's two keys: the resolved path, or ":DEVICE:INODE".
typedef struct record {
  const char *key, *path;
  app_claim claim;
  struct record *next; // in the same bucket
} record;

static record *buckets[1 << 14];
static tg_arena arena;

static record **bucket_of(const char *key) {
  return &buckets[crc32(0, (const Bytef *)key, (uInt)strlen(key)) % TG_COUNT(buckets)];
}

static bool is_repeat(const app_claim *a, const app_claim *b) {
  return a->series && a->series == b->series && a->number == b->number;
}

static bool clash(const app_claim *a, const app_claim *b) {
  if (a->written == b->written) return a->written;
  return !a->meaning || !b->meaning || strcmp(a->meaning, b->meaning) != 0;
}

static bool fail_clash(const record *earlier, const char *path, const app_claim *claim, tg_error *error) {
  char also[1024] = "";
  if (strcmp(earlier->path, path) != 0)
    tg_format(also, sizeof also, ", which is also '%.900s'", earlier->path);
  return tg_fail(error, TG_ERROR_INPUT, "%s and %s both name '%.900s'%s, so %s", earlier->claim.option,
                 claim->option, path, also,
                 earlier->claim.written && claim->written ? "one would be lost" : "the input would be lost");
}

static bool add(const char *key, const char *path, const app_claim *claim, tg_error *error) {
  record **bucket = bucket_of(key);
  for (const record *earlier = *bucket; earlier; earlier = earlier->next) {
    if (strcmp(earlier->key, key) != 0) continue;
    if (is_repeat(&earlier->claim, claim)) return true;
    // The inode of a file that has since been replaced may have gone to another.
    if (*key == ':' && !app_same_file(earlier->path, path)) continue;
    if (clash(&earlier->claim, claim)) return fail_clash(earlier, path, claim, error);
  }
  while (*bucket) bucket = &(*bucket)->next; // so that a message names the earliest claim
  record *added = TG_NEW(&arena, record, 1);
  if (!added) return tg_fail_memory(error);
  *added = (record){tg_arena_copy(&arena, key, strlen(key)), tg_arena_copy(&arena, path, strlen(path)),
                    *claim, NULL};
  if (!added->key || !added->path) return tg_fail_memory(error);
  *bucket = added;
  return true;
}

bool app_claim_file(const char *path, app_claim claim, tg_error *error) {
  char *resolved = app_resolve_path(path, error);
  if (!resolved) return false;
  tg_os_status file = tg_os_stat(path);
  if (!file.kind) file = tg_os_stat(resolved);
  char inode[48];
  bool ok = true;
  if (!file.kind) {
    // An input that is no file, such as a shipped model's name, cannot be lost.
    ok = !claim.written || add(resolved, path, &claim, error);
  } else if (file.kind == TG_OS_FILE) {
    tg_format(inode, sizeof inode, ":%llu:%llu", (unsigned long long)file.volume,
              (unsigned long long)file.number);
    ok = add(resolved, path, &claim, error) && add(inode, path, &claim, error);
  }
  free(resolved);
  return ok;
}

bool app_path_is_claimed(const char *path) {
  char *resolved = app_resolve_path(path, NULL);
  const record *claimed = resolved ? *bucket_of(resolved) : NULL;
  while (claimed && (!claimed->claim.written || strcmp(claimed->key, resolved) != 0)) claimed = claimed->next;
  free(resolved);
  return claimed;
}
