#include "os/os.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static bool fail(int code) {
  errno = code;
  return false;
}

bool tg_os_read_link(const char *path, char target[TG_OS_PATH]) {
  const ssize_t length = readlink(path, target, TG_OS_PATH - 1);
  if (length >= 0) target[length] = 0;
  return length >= 0;
}

// /dev/stdout leads here.
bool tg_os_is_descriptor(const char *path) {
  return strncmp(path, "/proc/", 6) == 0 || strncmp(path, "/dev/fd/", 8) == 0;
}

static void drop_last_part(char *path) {
  char *slash = strrchr(path, '/');
  if (slash) *slash = 0;
}

// Goes from the folder `place`, where "" is the root, along `path`. realpath needs the file to exist.
static bool walk(char place[TG_OS_PATH], const char *path, int *links_left) {
  if (*path == '/') *place = 0;
  for (size_t length; *(path += strspn(path, "/")); path += length) {
    length = strcspn(path, "/");
    if (length <= 2 && strncmp(path, "..", length) == 0) {
      if (length == 2) drop_last_part(place);
      continue;
    }
    const size_t used = strlen(place);
    if (used + 1 + length >= TG_OS_PATH) return fail(ENAMETOOLONG);
    snprintf(place + used, TG_OS_PATH - used, "/%.*s", (int)length, path);
    char link[TG_OS_PATH];
    // A loop of links is refused when the file is opened.
    if (!tg_os_read_link(place, link) || --*links_left < 0) continue;
    drop_last_part(place);
    if (!walk(place, link, links_left)) return false;
  }
  return true;
}

bool tg_os_resolve(const char *path, char resolved[TG_OS_PATH]) {
  if (*path != '/' && !getcwd(resolved, TG_OS_PATH)) return false;
  if (*path == '/' || strcmp(resolved, "/") == 0) *resolved = 0;
  int links_left = MOST_LINKS;
  if (!walk(resolved, path, &links_left)) return false;
  if (!*resolved) snprintf(resolved, TG_OS_PATH, "/");
  return true;
}

void tg_os_fold_case(char path[TG_OS_PATH]) { (void)path; }

bool tg_os_list(const char *folder, bool (*visit)(void *context, const char *name), void *context) {
  DIR *entries = opendir(folder);
  if (!entries) return true;
  bool ok = true;
  for (const struct dirent *entry; ok && (entry = readdir(entries));)
    ok = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 || visit(context, entry->d_name);
  closedir(entries);
  return ok;
}

static void make_parents(const char *path, mode_t mode) {
  char folder[TG_OS_PATH];
  if (!*path || snprintf(folder, sizeof folder, "%s", path) >= TG_OS_PATH) return;
  for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(folder, mode);
    *slash = '/';
  }
}

void tg_os_make_parents(const char *path) { make_parents(path, 0777); }
bool tg_os_remove_folder(const char *path) { return rmdir(path) == 0; }

bool tg_os_cache_folder(const char *name, char path[TG_OS_PATH]) {
  const bool chosen = tg_os_variable("XDG_CACHE_HOME", path);
  if (!chosen && !tg_os_variable("HOME", path)) return fail(ENOENT);
  const int used = (int)strlen(path), room = TG_OS_PATH - used;
  return snprintf(path + used, (size_t)room, "%s/twingrid/%s", chosen ? "" : "/.cache", name) < room ||
         fail(ENAMETOOLONG);
}

// In a sticky folder such as /tmp, only a file's owner may rename it. Many systems give each user a group.
static bool others_may_rename_in(const char *folder) {
  struct stat status;
  if (stat(*folder ? folder : "/", &status) != 0) return true;
  const bool shared = status.st_mode & S_IWOTH || (status.st_mode & S_IWGRP && status.st_gid != getegid());
  return shared && !(status.st_mode & S_ISVTX);
}

bool tg_os_make_private_folder(const char *path) {
  make_parents(path, 0700);
  struct stat status;
  char above[TG_OS_PATH];
  if ((mkdir(path, 0700) != 0 && errno != EEXIST) || lstat(path, &status) != 0 || !tg_os_resolve(path, above))
    return false;
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
    return fail(EPERM);
  while (*above) {
    drop_last_part(above);
    if (others_may_rename_in(above)) return fail(EPERM);
  }
  return true;
}
