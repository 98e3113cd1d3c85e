#include "base/file.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_READ = 1 << 16, MOST_LINKS = 40, MOST_ATTEMPTS = 1000 };

static bool fail_system(const char *verb, const char *path, int code, tg_error *error) {
  if (code == ENOMEM) return tg_fail_memory(error);
  char reason[128] = "unknown error";
  strerror_r(code, reason, sizeof reason);
  return tg_fail(error, TG_ERROR_INPUT, "cannot %s '%.1000s': %s", verb, path, reason);
}

// Reads to the end, or to one byte past `limit`. Gives an errno, or 0.
static int read_all(int file, size_t limit, size_t expected, char **data, size_t *size) {
  for (size_t capacity = 0; *size <= limit;) {
    if (*size == capacity) {
      capacity = capacity ? 2 * capacity : expected + 1;
      if (capacity > limit) capacity = limit + 1;
      char *grown = realloc(*data, capacity);
      if (!grown) return ENOMEM;
      *data = grown;
    }
    const ssize_t got = read(file, *data + *size, capacity - *size);
    if (got == 0) return 0;
    if (got > 0) *size += (size_t)got;
    if (got < 0 && errno != EINTR) return errno;
  }
  return EFBIG;
}

char *tg_file_read(const char *path, size_t limit, size_t *size, tg_error *error) {
  char *data = NULL;
  size_t used = 0;
  struct stat status;
  int code;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0 || fstat(file, &status) != 0)
    code = errno;
  else if (S_ISREG(status.st_mode) && (uint64_t)status.st_size > limit)
    code = EFBIG;
  else
    code = read_all(file, limit, status.st_size > 0 ? (size_t)status.st_size : FIRST_READ, &data, &used);
  if (file >= 0) close(file);

  if (code == 0 && data) {
    data[used] = 0;
    if (size) *size = used;
    return data;
  }
  free(data);
  if (code == EFBIG)
    tg_fail(error, TG_ERROR_INPUT, "'%.1000s' is larger than the limit of %zu bytes", path, limit);
  else
    fail_system("read", path, code, error);
  return NULL;
}

static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash - path) + 1 : 0;
}

// The path of `name` in the folder that holds `path`, or NULL.
static char *beside(const char *path, const char *name) {
  tg_text text = {0};
  tg_text_printf(&text, "%.*s%s", name[0] == '/' ? 0 : folder_length(path), path, name);
  return tg_text_take(&text, NULL);
}

// /dev/stdout leads here. The shell holds that file open, so it must not be replaced.
static bool is_descriptor(const char *path) {
  return strncmp(path, "/proc/", 6) == 0 || strncmp(path, "/dev/fd/", 8) == 0;
}

// Unlike realpath, this also follows a link to a file that is yet to be made.
static int follow_links(char **path) {
  for (int hops = 0; hops < MOST_LINKS; hops++) {
    char link[PATH_MAX];
    const ssize_t length = is_descriptor(*path) ? -1 : readlink(*path, link, sizeof link - 1);
    if (length < 0) return 0;
    link[length] = 0;
    char *next = beside(*path, link);
    if (!next) return ENOMEM;
    free(*path);
    *path = next;
  }
  return ELOOP;
}

// mkstemp would ignore the umask, which cannot be read without changing it.
static int create_temporary(tg_writer *writer, mode_t mode, int *file) {
  for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    char name[64];
    tg_format(name, sizeof name, ".twingrid-%ld-%d.tmp", (long)getpid(), attempt);
    char *path = beside(writer->target, name);
    if (!path) return ENOMEM;
    *file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (*file >= 0) {
      writer->temporary = path;
      return 0;
    }
    const int code = errno;
    free(path);
    if (code != EEXIST) return code;
  }
  return EEXIST;
}

static void copy_permissions(int file, const struct stat *old) {
  // Only root may give a file away, and some file systems have no modes: neither is worth losing a result
  // for.
  if (fchown(file, old->st_uid, old->st_gid) != 0) (void)!fchown(file, (uid_t)-1, old->st_gid);
  fchmod(file, old->st_mode & 0777);
}

// One of our own descriptors is shared, not opened anew, so that whoever writes to it next goes on after us.
static int reopen(const char *path) {
  static const char *const folders[] = {"/proc/self/fd/", "/dev/fd/"};
  for (int i = 0; i < TG_COUNT(folders); i++) {
    if (strncmp(path, folders[i], strlen(folders[i])) != 0) continue;
    char *end;
    const long number = strtol(path + strlen(folders[i]), &end, 10);
    if (!*end) return fcntl((int)number, F_DUPFD_CLOEXEC, 0);
  }
  return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

// Gives an errno, or 0. With `probing`, a device or a pipe is left unopened, since its reader would notice.
static int open_descriptor(tg_writer *writer, bool probing, int *file) {
  if (!writer->path[0]) return ENOENT;
  int code = follow_links(&writer->target);
  if (code) return code;
  struct stat old;
  const bool exists = stat(writer->target, &old) == 0;
  if (!exists && errno != ENOENT) return errno;
  if (exists && S_ISDIR(old.st_mode)) return EISDIR;
  if (exists && access(writer->target, W_OK) != 0) return errno;
  if (exists && (!S_ISREG(old.st_mode) || is_descriptor(writer->target))) {
    if (probing) return 0;
    *file = reopen(writer->target);
    return *file < 0 ? errno : 0;
  }
  code = create_temporary(writer, exists ? 0600 : 0666, file);
  if (!code && exists) copy_permissions(*file, &old);
  return code;
}

static bool open_writer(tg_writer *writer, const char *path, bool probing, tg_error *error) {
  *writer = (tg_writer){.path = strdup(path), .target = strdup(path)};
  int file = -1;
  int code = writer->path && writer->target ? open_descriptor(writer, probing, &file) : ENOMEM;
  if (file >= 0) writer->file = fdopen(file, "wb");
  if (file >= 0 && !writer->file) {
    code = ENOMEM;
    close(file);
  }
  if (code == 0) return true;
  tg_writer_discard(writer);
  return fail_system("write", path, code, error);
}

bool tg_writer_open(tg_writer *writer, const char *path, tg_error *error) {
  return open_writer(writer, path, false, error);
}

void tg_writer_write(tg_writer *writer, const void *bytes, size_t size) {
  if (writer->failure || size == 0) return;
  if (fwrite(bytes, 1, size, writer->file) != size) writer->failure = errno ? errno : EIO;
}

void tg_writer_text(tg_writer *writer, const char *text) { tg_writer_write(writer, text, strlen(text)); }

// Makes the rename outlast a power cut. The file is whole either way, so a failure here is not reported.
static void sync_folder(const char *path) {
  char *folder = beside(path, ".");
  const int file = folder ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
  free(folder);
  if (file < 0) return;
  fsync(file);
  close(file);
}

static int close_and_replace(tg_writer *writer) {
  if (writer->failure) return writer->failure;
  if (fflush(writer->file) != 0) return errno;
  if (writer->temporary && fsync(fileno(writer->file)) != 0 && errno != EINVAL) return errno;
  FILE *file = writer->file;
  writer->file = NULL;
  if (fclose(file) != 0) return errno;
  if (!writer->temporary) return 0;
  if (rename(writer->temporary, writer->target) != 0) return errno;
  free(writer->temporary);
  writer->temporary = NULL;
  sync_folder(writer->target);
  return 0;
}

bool tg_writer_commit(tg_writer *writer, tg_error *error) {
  const int code = close_and_replace(writer);
  if (code) fail_system("write", writer->path, code, error);
  tg_writer_discard(writer);
  return code == 0;
}

void tg_writer_discard(tg_writer *writer) {
  if (writer->file) fclose(writer->file);
  if (writer->temporary) unlink(writer->temporary);
  free(writer->temporary);
  free(writer->target);
  free(writer->path);
  *writer = (tg_writer){0};
}

bool tg_file_write(const char *path, const void *bytes, size_t size, tg_error *error) {
  tg_writer writer;
  if (!tg_writer_open(&writer, path, error)) return false;
  tg_writer_write(&writer, bytes, size);
  return tg_writer_commit(&writer, error);
}

bool tg_file_check_writable(const char *path, tg_error *error) {
  tg_writer writer;
  if (!open_writer(&writer, path, true, error)) return false;
  tg_writer_discard(&writer);
  return true;
}

bool tg_file_check_replaceable(const char *path, tg_error *error) {
  tg_writer writer;
  if (!open_writer(&writer, path, true, error)) return false;
  const bool regular = writer.temporary;
  tg_writer_discard(&writer);
  return regular || tg_fail(error, TG_ERROR_INPUT, "cannot write '%.1000s': it must be a regular file", path);
}

// tmpfile ignores TMPDIR, and /tmp is often too small for a state.
FILE *tg_file_scratch(tg_error *error) {
  const char *folder = getenv("TMPDIR");
  if (!folder || !*folder) folder = "/tmp";
  char path[PATH_MAX];
  tg_format(path, sizeof path, "%s/twingrid-XXXXXX", folder);
  const int descriptor = mkstemp(path);
  if (descriptor < 0) {
    fail_system("make a temporary file in", folder, errno, error);
    return NULL;
  }
  unlink(path);
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  FILE *file = fdopen(descriptor, "w+b");
  if (file) return file;
  close(descriptor);
  tg_fail_memory(error);
  return NULL;
}

bool tg_path_has_extension(const char *path, const char *extension) {
  const size_t length = strlen(path), wanted = strlen(extension);
  if (length < wanted) return false;
  for (const char *at = path + length - wanted; *at; at++, extension++)
    if ((*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *extension) return false;
  return true;
}
