#include "os/windows_private.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

static const int64_t TICKS_A_SECOND = 10000000, SECONDS_BEFORE_1970 = 11644473600;

static HANDLE handle_of(FILE *file) { return (HANDLE)_get_osfhandle(_fileno(file)); } // NOLINT

// The manual's commands use these names, so they work here too.
static FILE *standard_stream(const char *path) {
  return strcmp(path, "/dev/stdout") == 0   ? stdout
         : strcmp(path, "/dev/stderr") == 0 ? stderr
         : strcmp(path, "/dev/stdin") == 0  ? stdin
                                            : NULL;
}

bool tg_os_is_descriptor(const char *path) { return standard_stream(path); }

HANDLE tg_windows_open(const char *path, DWORD access, DWORD creation, DWORD flags, void *security) {
  wchar_t wide[TG_WIDE_PATH];
  if (!tg_windows_path(path, wide)) return NULL;
  SECURITY_ATTRIBUTES attributes = {sizeof attributes, security, FALSE};
  const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  HANDLE handle = CreateFileW(wide, access, sharing, &attributes, creation, flags, NULL);
  if (handle != INVALID_HANDLE_VALUE) return handle;
  tg_windows_fail();
  const DWORD kind = GetFileAttributesW(wide);
  if (creation != CREATE_NEW && kind != INVALID_FILE_ATTRIBUTES && kind & FILE_ATTRIBUTE_DIRECTORY)
    errno = EISDIR;
  return NULL;
}

FILE *tg_windows_stream(HANDLE handle, int flags, const char *mode) {
  if (!handle) return NULL;
  const int descriptor = _open_osfhandle((intptr_t)handle, flags | _O_BINARY | _O_NOINHERIT);
  FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, mode);
  if (descriptor < 0) CloseHandle(handle);
  if (descriptor >= 0 && !file) _close(descriptor);
  return file;
}

static tg_os_status status_of(HANDLE handle) {
  const DWORD type = GetFileType(handle);
  if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE)
    return (tg_os_status){type == FILE_TYPE_CHAR ? TG_OS_DEVICE : TG_OS_OTHER, .number = (uintptr_t)handle};
  BY_HANDLE_FILE_INFORMATION about;
  if (!GetFileInformationByHandle(handle, &about)) return tg_windows_fail(), (tg_os_status){0};
  const int64_t ticks =
      (int64_t)about.ftLastWriteTime.dwHighDateTime << 32 | about.ftLastWriteTime.dwLowDateTime;
  // OneDrive's files are reparse points too, and are not links.
  FILE_ATTRIBUTE_TAG_INFO tag;
  const bool link = about.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
                    GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag) &&
                    IsReparseTagNameSurrogate(tag.ReparseTag);
  const bool folder = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
  return (tg_os_status){.kind = link     ? TG_OS_LINK
                                : folder ? TG_OS_FOLDER
                                         : TG_OS_FILE,
                        .size = (int64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow,
                        .seconds = ticks / TICKS_A_SECOND - SECONDS_BEFORE_1970,
                        .nanoseconds = ticks % TICKS_A_SECOND * 100,
                        .volume = about.dwVolumeSerialNumber,
                        .number = (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow};
}

static tg_os_status status_at(const char *path, DWORD flags) {
  if (standard_stream(path)) return tg_os_stat_open(standard_stream(path));
  wchar_t wide[TG_WIDE_PATH];
  if (!tg_windows_path(path, wide)) return (tg_os_status){0};
  // Opening a named pipe would use up its one connection.
  if (_wcsnicmp(wide, L"\\\\.\\pipe\\", 9) == 0) return (tg_os_status){.kind = TG_OS_OTHER};
  if (wcsncmp(wide, L"\\\\.\\", 4) == 0) return (tg_os_status){.kind = TG_OS_DEVICE};
  HANDLE handle =
      tg_windows_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags, NULL);
  if (!handle) return (tg_os_status){0};
  const tg_os_status status = status_of(handle);
  CloseHandle(handle);
  return status;
}

tg_os_status tg_os_stat(const char *path) { return status_at(path, 0); }
tg_os_status tg_os_stat_link(const char *path) { return status_at(path, FILE_FLAG_OPEN_REPARSE_POINT); }
tg_os_status tg_os_stat_open(FILE *file) { return status_of(handle_of(file)); }

// Also finds out, before a run, that a spreadsheet has the file open.
bool tg_os_may_write(const char *path) {
  if (standard_stream(path) || !tg_os_is_file(path)) return true;
  HANDLE handle = tg_windows_open(path, GENERIC_WRITE, OPEN_EXISTING, 0, NULL);
  return handle && CloseHandle(handle);
}

bool tg_os_is_terminal(FILE *file) { return GetConsoleMode(handle_of(file), &(DWORD){0}); }

static FILE *share(FILE *file, const char *mode) {
  HANDLE self = GetCurrentProcess(), copy;
  if (DuplicateHandle(self, handle_of(file), self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
    return tg_windows_stream(copy, 0, mode);
  return tg_windows_fail(), NULL;
}

FILE *tg_os_duplicate(FILE *file) { return share(file, "wb"); }

FILE *tg_os_open(const char *path, tg_os_access access) {
  static const struct {
    DWORD access, creation;
    int flags;
    const char *mode;
  } ways[] = {[TG_OS_READ] = {GENERIC_READ, OPEN_EXISTING, _O_RDONLY, "rb"},
              [TG_OS_LOG] = {GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS, _O_APPEND, "a+b"},
              [TG_OS_STREAM] = {GENERIC_WRITE, OPEN_EXISTING, 0, "wb"}};
  if (standard_stream(path)) return share(standard_stream(path), ways[access].mode);
  return tg_windows_stream(tg_windows_open(path, ways[access].access, ways[access].creation, 0, NULL),
                           ways[access].flags, ways[access].mode);
}

FILE *tg_os_create(const char *path, const char *like) {
  wchar_t wide[TG_WIDE_PATH];
  DWORD size = 0;
  if (like && tg_windows_path(like, wide)) GetFileSecurityW(wide, DACL_SECURITY_INFORMATION, NULL, 0, &size);
  void *security = size ? malloc(size) : NULL;
  if (size && !security) return tg_windows_fail_with(ENOMEM), NULL;
  const bool copies = security && GetFileSecurityW(wide, DACL_SECURITY_INFORMATION, security, size, &size);
  HANDLE handle =
      tg_windows_open(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, 0, copies ? security : NULL);
  free(security);
  return tg_windows_stream(handle, 0, "wb");
}

FILE *tg_os_scratch(char folder[TG_OS_PATH]) {
  wchar_t wide[TG_WIDE_PATH];
  if (!tg_os_variable("TMPDIR", folder) &&
      !(GetTempPathW(TG_WIDE_PATH, wide) && tg_windows_narrow(wide, folder)))
    snprintf(folder, TG_OS_PATH, ".");
  HANDLE handle = NULL;
  for (int attempt = 0; !handle && attempt < 1000; attempt++) {
    char path[TG_OS_PATH + 64];
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    snprintf(path, sizeof path, "%s/twingrid-%lu-%llx", folder, GetCurrentThreadId(), now.QuadPart + attempt);
    handle = tg_windows_open(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                             FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (!handle && errno != EEXIST) break;
  }
  return tg_windows_stream(handle, 0, "w+b");
}

// Windows keeps a temporary file in its cache for as long as there is room.
FILE *tg_os_scratch_in_memory(size_t bytes) {
  (void)bytes;
  char folder[TG_OS_PATH];
  return tg_os_scratch(folder);
}

// Windows lets a seek on a pipe succeed.
bool tg_os_seek(FILE *file, int64_t offset, int whence) {
  if (GetFileType(handle_of(file)) == FILE_TYPE_PIPE) return tg_windows_fail_with(ESPIPE);
  return _fseeki64(file, offset, whence) == 0;
}

int64_t tg_os_tell(FILE *file) { return _ftelli64(file); }

bool tg_os_sync(FILE *file) {
  if (fflush(file) != 0) return false;
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK) return tg_windows_fail_with(EINVAL);
  return FlushFileBuffers(handle_of(file)) || tg_windows_fail();
}

// A lock keeps readers out too, so it is on a byte that no file reaches.
bool tg_os_lock(FILE *file) {
  OVERLAPPED place = {.OffsetHigh = 1 << 30};
  return LockFileEx(handle_of(file), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place) || tg_windows_fail();
}

// A file that is open cannot be replaced, and virus scanners open each new one for a moment.
bool tg_os_replace(const char *from, const char *to) {
  wchar_t source[TG_WIDE_PATH], target[TG_WIDE_PATH];
  if (!tg_windows_path(from, source) || !tg_windows_path(to, target)) return false;
  for (DWORD pause = 1; !MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
       pause *= 2) {
    const DWORD code = GetLastError();
    if (pause > 1000 || (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION))
      return tg_windows_fail();
    Sleep(pause);
  }
  return true;
}

bool tg_os_remove(const char *path) {
  wchar_t wide[TG_WIDE_PATH];
  return tg_windows_path(path, wide) && (DeleteFileW(wide) || tg_windows_fail());
}

bool tg_os_touch(const char *path) {
  HANDLE handle = tg_windows_open(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, 0, NULL);
  if (!handle) return false;
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  const bool ok = SetFileTime(handle, NULL, NULL, &now) || tg_windows_fail();
  CloseHandle(handle);
  return ok;
}

// A copy, since a mapped file cannot be replaced, and a run may save over the file that it loaded.
void *tg_os_map(const char *path, size_t *size) {
  const tg_os_status status = tg_os_stat(path);
  FILE *file = status.kind == TG_OS_FILE && !standard_stream(path) ? tg_os_open(path, TG_OS_READ) : NULL;
  if (!file) return NULL;
  *size = (size_t)status.size;
  char *bytes = malloc(*size);
  size_t done = 0;
  for (size_t got = 1; bytes && got && done < *size; done += got) // msvcrt counts in 32 bits
    got = fread(bytes + done, 1, *size - done < 1 << 30 ? *size - done : 1 << 30, file);
  fclose(file);
  if (done == *size) return bytes;
  free(bytes);
  return NULL;
}

void tg_os_unmap(void *bytes, size_t size) {
  (void)size;
  free(bytes);
}

void tg_os_close_descriptor(int descriptor) { _close(descriptor); }
