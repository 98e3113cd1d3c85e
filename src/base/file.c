#include "base/file.h"

#include "base/text.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_READ = 1 << 16, MOST_LINKS = 40, MOST_ATTEMPTS = 1000 };

static bool fail_system(const char *verb, const char *path, int code, tg_error *error) {
  if (code == ENOMEM) return tg_fail_memory(error);
  return tg_fail(error, TG_ERROR_INPUT, "cannot %s '%.1000s': %s", verb, path, tg_os_reason(code).text);
}

// Reads to the end, or to one byte past `limit`. Gives an errno, or 0.
static int read_all(FILE *file, size_t limit, size_t expected, char **data, size_t *size) {
  for (size_t capacity = 0; *size <= limit;) {
    if (*size == capacity) {
      capacity = capacity ? 2 * capacity : expected + 1;
      if (capacity > limit) capacity = limit + 1;
      char *grown = realloc(*data, capacity);
      if (!grown) return ENOMEM;
      *data = grown;
    }
    *size += fread(*data + *size, 1, capacity - *size, file);
    if (feof(file)) return 0;
    if (ferror(file) && errno != EINTR) return errno;
    clearerr(file);
  }
  return EFBIG;
}

char *tg_file_read(const char *path, size_t limit, size_t *size, tg_error *error) {
  char *data = NULL;
  size_t used = 0;
  FILE *file = tg_os_open(path, TG_OS_READ);
  const tg_os_status status = file ? tg_os_stat_open(file) : (tg_os_status){0};
  int code;
  if (status.kind == TG_OS_ABSENT)
    code = errno;
  else if (status.kind == TG_OS_FILE && (uint64_t)status.size > limit)
    code = EFBIG;
  else
    code = read_all(file, limit, status.size > 0 ? (size_t)status.size : FIRST_READ, &data, &used);
  if (file) fclose(file);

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

// The path of `name` in the folder that holds `path`, or NULL.
static char *beside(const char *path, const char *name) {
  tg_text text = {0};
  tg_text_printf(&text, "%.*s%s", tg_os_is_rooted(name) ? 0 : (int)(tg_os_file_name(path) - path), path,
                 name);
  return tg_text_take(&text, NULL);
}

// Unlike realpath, this also follows a link to a file that is yet to be made.
static int follow_links(char **path) {
  for (int hops = 0; hops < MOST_LINKS; hops++) {
    char link[TG_OS_PATH];
    if (tg_os_is_descriptor(*path) || !tg_os_read_link(*path, link)) return 0;
    char *next = beside(*path, link);
    if (!next) return ENOMEM;
    free(*path);
    *path = next;
  }
  return ELOOP;
}

static int create_temporary(tg_writer *writer, bool replacing) {
  for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    char name[64];
    tg_format(name, sizeof name, ".twingrid-%lu-%d.tmp", tg_os_process_id(), attempt);
    char *path = beside(writer->target, name);
    if (!path) return ENOMEM;
    writer->file = tg_os_create(path, replacing ? writer->target : NULL);
    if (writer->file) {
      writer->temporary = path;
      return 0;
    }
    const int code = errno;
    free(path);
    if (code != EEXIST) return code;
  }
  return EEXIST;
}

// Gives an errno, or 0. With `probing`, a device or a pipe is left unopened, since its reader would notice.
static int open_file(tg_writer *writer, bool probing) {
  if (!writer->path[0]) return ENOENT;
  const int code = follow_links(&writer->target);
  if (code) return code;
  const tg_os_kind old = tg_os_stat(writer->target).kind;
  if (old == TG_OS_ABSENT) return errno == ENOENT ? create_temporary(writer, false) : errno;
  if (old == TG_OS_FOLDER) return EISDIR;
  if (!tg_os_may_write(writer->target)) return errno;
  if (old == TG_OS_FILE && !tg_os_is_descriptor(writer->target)) return create_temporary(writer, true);
  if (probing) return 0;
  writer->file = tg_os_open(writer->target, TG_OS_STREAM);
  return writer->file ? 0 : errno;
}

static bool open_writer(tg_writer *writer, const char *path, bool probing, tg_error *error) {
  *writer = (tg_writer){.path = strdup(path), .target = strdup(path)};
  const int code = writer->path && writer->target ? open_file(writer, probing) : ENOMEM;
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

static int close_and_replace(tg_writer *writer) {
  if (writer->failure) return writer->failure;
  if (fflush(writer->file) != 0) return errno;
  if (writer->temporary && !tg_os_sync(writer->file) && errno != EINVAL) return errno;
  FILE *file = writer->file;
  writer->file = NULL;
  if (fclose(file) != 0) return errno;
  if (!writer->temporary) return 0;
  if (!tg_os_replace(writer->temporary, writer->target)) return errno;
  free(writer->temporary);
  writer->temporary = NULL;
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
  if (writer->temporary) tg_os_remove(writer->temporary);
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

FILE *tg_file_scratch(tg_error *error) {
  char folder[TG_OS_PATH];
  FILE *file = tg_os_scratch(folder);
  if (!file) fail_system("make a temporary file in", folder, errno, error);
  return file;
}

bool tg_path_has_extension(const char *path, const char *extension) {
  const size_t length = strlen(path), wanted = strlen(extension);
  if (length < wanted) return false;
  for (const char *at = path + length - wanted; *at; at++, extension++)
    if ((*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *extension) return false;
  return true;
}
