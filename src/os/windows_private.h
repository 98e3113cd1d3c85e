// Windows takes names in UTF-16. We convert every one, since the library cannot choose its host's code page.
#pragma once

#include "os/os.h"

#define WIN32_LEAN_AND_MEAN
#include <errno.h>
#include <windows.h>

enum { TG_WIDE_PATH = TG_OS_PATH + 8 }; // with room for \\?\UNC\ in front

// Two errnos that Windows has no other use for, and that tg_os_reason explains.
enum { TG_WINDOWS_BAD_NAME = ENOTTY, TG_WINDOWS_DEVICE_NAME = ENXIO };

static inline bool tg_windows_fail_with(int code) {
  errno = code;
  return false;
}

// Sets errno from GetLastError, and gives false.
bool tg_windows_fail(void);

bool tg_windows_widen(const char *text, wchar_t wide[TG_WIDE_PATH]);
bool tg_windows_narrow(const wchar_t *wide, char text[TG_OS_PATH]);

// The absolute path, in a form that may be longer than MAX_PATH.
bool tg_windows_path(const char *path, wchar_t wide[TG_WIDE_PATH]);

// Shares the file with everyone, as POSIX does. NULL on failure.
HANDLE tg_windows_open(const char *path, DWORD access, DWORD creation, DWORD flags, void *security);

// The stream takes the handle over, even on failure. `handle` may be NULL.
FILE *tg_windows_stream(HANDLE handle, int flags, const char *mode);

// Looks along the PATH alone. Windows' own search would start in the working folder, among users' data.
bool tg_windows_search(const char *name, const wchar_t *extension, wchar_t found[TG_WIDE_PATH]);
