#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__ // its name for the member, under _XOPEN_SOURCE
#define NANOSECONDS(status) (status)->st_mtimensec
#else
#define NANOSECONDS(status) (status)->st_mtim.tv_nsec
#endif

static tg_os_status status_of(int result, const struct stat *status) {
  if (result != 0) return (tg_os_status){0};
  const mode_t mode = status->st_mode;
  const tg_os_kind kind = S_ISREG(mode)   ? TG_OS_FILE
                          : S_ISDIR(mode) ? TG_OS_FOLDER
                          : S_ISLNK(mode) ? TG_OS_LINK
                          : S_ISCHR(mode) ? TG_OS_DEVICE
                                          : TG_OS_OTHER;
  return (tg_os_status){
      kind, status->st_size, status->st_mtime, NANOSECONDS(status), (uint64_t)status->st_dev, status->st_ino};
}

tg_os_status tg_os_stat(const char *path) {
  struct stat status;
  return status_of(stat(path, &status), &status);
}

tg_os_status tg_os_stat_link(const char *path) {
  struct stat status;
  return status_of(lstat(path, &status), &status);
}

tg_os_status tg_os_stat_open(FILE *file) {
  struct stat status;
  return status_of(fstat(fileno(file), &status), &status);
}

bool tg_os_may_write(const char *path) { return access(path, W_OK) == 0; }
bool tg_os_is_terminal(FILE *file) { return isatty(fileno(file)); }

static FILE *stream_of(int descriptor, const char *mode) {
  if (descriptor < 0) return NULL;
  FILE *file = fdopen(descriptor, mode);
  if (file) return file;
  const int code = errno;
  close(descriptor);
  errno = code;
  return NULL;
}

// One of our own descriptors is shared, not opened anew, so that whoever writes to it next goes on after us.
static int reopen(const char *path) {
  static const char *const folders[] = {"/proc/self/fd/", "/dev/fd/"};
  for (int i = 0; i < 2; i++) {
    if (strncmp(path, folders[i], strlen(folders[i])) != 0) continue;
    char *end;
    const long number = strtol(path + strlen(folders[i]), &end, 10);
    if (!*end) return fcntl((int)number, F_DUPFD_CLOEXEC, 0);
  }
  return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

FILE *tg_os_open(const char *path, tg_os_access access) {
  if (access == TG_OS_READ) return stream_of(open(path, O_RDONLY | O_CLOEXEC), "rb");
  if (access == TG_OS_STREAM) return stream_of(reopen(path), "wb");
  return stream_of(open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666), "a+b");
}

// mkstemp would ignore the umask, which cannot be read without changing it.
FILE *tg_os_create(const char *path, const char *like) {
  struct stat old;
  const bool copies = like && stat(like, &old) == 0;
  const int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, copies ? 0600 : 0666);
  if (descriptor < 0) return NULL;
  // Only root may give a file away, and some file systems have no modes: neither is worth losing a result
  // for.
  if (copies && fchown(descriptor, old.st_uid, old.st_gid) != 0)
    (void)!fchown(descriptor, (uid_t)-1, old.st_gid);
  if (copies) fchmod(descriptor, old.st_mode & 0777);
  FILE *file = stream_of(descriptor, "wb");
  if (!file) unlink(path), errno = ENOMEM;
  return file;
}

FILE *tg_os_duplicate(FILE *file) { return stream_of(fcntl(fileno(file), F_DUPFD_CLOEXEC, 0), "wb"); }

// tmpfile ignores TMPDIR, and /tmp is often too small for a state.
FILE *tg_os_scratch(char folder[TG_OS_PATH]) {
  if (!tg_os_variable("TMPDIR", folder)) snprintf(folder, TG_OS_PATH, "/tmp");
  char path[TG_OS_PATH + 32];
  snprintf(path, sizeof path, "%s/twingrid-XXXXXX", folder);
  const int descriptor = mkstemp(path);
  if (descriptor < 0) return NULL;
  unlink(path);
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return stream_of(descriptor, "w+b");
}

FILE *tg_os_scratch_in_memory(size_t bytes) { return fmemopen(NULL, bytes + 1, "w+"); }

bool tg_os_seek(FILE *file, int64_t offset, int whence) { return fseeko(file, (off_t)offset, whence) == 0; }
int64_t tg_os_tell(FILE *file) { return ftello(file); }
bool tg_os_sync(FILE *file) { return fflush(file) == 0 && fsync(fileno(file)) == 0; }

bool tg_os_lock(FILE *file) {
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return fcntl(fileno(file), F_SETLKW, &lock) == 0;
}

bool tg_os_replace(const char *from, const char *to) {
  if (rename(from, to) != 0) return false;
  // The file is whole whether or not its folder reaches the disk, so a failure here is not reported.
  char folder[TG_OS_PATH];
  snprintf(folder, sizeof folder, "%.*s.", (int)(tg_os_file_name(to) - to), to);
  const int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0) fsync(descriptor), close(descriptor);
  return true;
}

bool tg_os_remove(const char *path) { return unlink(path) == 0; }
bool tg_os_touch(const char *path) { return utimensat(AT_FDCWD, path, NULL, 0) == 0; }

void *tg_os_map(const char *path, size_t *size) {
  // Opening a pipe would take its contents from the reader that comes next.
  const tg_os_status status = tg_os_stat(path);
  const int descriptor = status.kind == TG_OS_FILE ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0) return NULL;
  *size = (size_t)status.size;
  void *bytes = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  return bytes == MAP_FAILED ? NULL : bytes;
}

void *tg_os_map_new(FILE *file, size_t size) {
  // With the room not taken now, a full disk would end the process at some later write.
  static const char zeros[1 << 12];
  for (size_t done = 0; done < size; done += sizeof zeros)
    if (fwrite(zeros, sizeof zeros, 1, file) != 1) return NULL;
  void *bytes =
      fflush(file) ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
  return bytes == MAP_FAILED ? NULL : bytes;
}

void tg_os_unmap(void *bytes, size_t size) { munmap(bytes, size); }
void tg_os_close_descriptor(int descriptor) { close(descriptor); }
