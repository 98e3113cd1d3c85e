// Errors, the machine, text and shared libraries.
#include "os/windows_private.h"

#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

bool tg_windows_fail(void) {
  switch (GetLastError()) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND:
  case ERROR_INVALID_DRIVE:
  case ERROR_BAD_NETPATH:
  case ERROR_BAD_NET_NAME: return tg_windows_fail_with(ENOENT);
  case ERROR_ACCESS_DENIED: return tg_windows_fail_with(EACCES);
  case ERROR_SHARING_VIOLATION:
  case ERROR_LOCK_VIOLATION: return tg_windows_fail_with(EBUSY);
  case ERROR_FILE_EXISTS:
  case ERROR_ALREADY_EXISTS: return tg_windows_fail_with(EEXIST);
  case ERROR_NOT_ENOUGH_MEMORY:
  case ERROR_OUTOFMEMORY: return tg_windows_fail_with(ENOMEM);
  case ERROR_DISK_FULL:
  case ERROR_HANDLE_DISK_FULL: return tg_windows_fail_with(ENOSPC);
  case ERROR_WRITE_PROTECT: return tg_windows_fail_with(EROFS);
  case ERROR_DIRECTORY: return tg_windows_fail_with(ENOTDIR);
  case ERROR_DIR_NOT_EMPTY: return tg_windows_fail_with(ENOTEMPTY);
  case ERROR_INSUFFICIENT_BUFFER:
  case ERROR_FILENAME_EXCED_RANGE: return tg_windows_fail_with(ENAMETOOLONG);
  case ERROR_NO_UNICODE_TRANSLATION: return tg_windows_fail_with(EILSEQ);
  case ERROR_BAD_EXE_FORMAT: return tg_windows_fail_with(ENOEXEC);
  case ERROR_INVALID_NAME:
  case ERROR_BAD_PATHNAME: return tg_windows_fail_with(TG_WINDOWS_BAD_NAME);
  default: return tg_windows_fail_with(EIO);
  }
}

tg_os_text tg_os_reason(int code) {
  tg_os_text reason;
  snprintf(reason.text, sizeof reason.text, "%s", // Windows' strerror has a buffer for each thread
           code == EBUSY ? "another program has it open"
           : code == TG_WINDOWS_BAD_NAME
               ? "Windows does not allow that name, which may have none of : * ? \" < > |"
           : code == TG_WINDOWS_DEVICE_NAME
               ? "Windows takes that name for a device, as it does AUX, CON, NUL, PRN, COM1 and LPT1"
               : strerror(code));
  return reason;
}

double tg_os_seconds(void) {
  LARGE_INTEGER now, rate;
  QueryPerformanceCounter(&now);
  QueryPerformanceFrequency(&rate);
  return (double)now.QuadPart / (double)rate.QuadPart;
}

void tg_os_sleep(double seconds) { Sleep((DWORD)(1000 * seconds + 0.999)); }
int tg_os_cores(void) { return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS); }

double tg_os_memory_bytes(void) {
  MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
  return GlobalMemoryStatusEx(&memory) ? (double)memory.ullTotalPhys : 0;
}

// GetVersionEx would give the version that the program was made for.
tg_os_text tg_os_name(void) {
  HMODULE kernel = GetModuleHandleW(L"ntdll.dll");
  LONG(WINAPI * get_version)
  (OSVERSIONINFOW *) = (LONG(WINAPI *)(OSVERSIONINFOW *))tg_library_find(kernel, "RtlGetVersion");
  const char *(*wine)(void) = (const char *(*)(void))tg_library_find(kernel, "wine_get_version");
  OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
  if (get_version) get_version(&version);
  tg_os_text name;
  snprintf(name.text, sizeof name.text, "Windows %lu.%lu.%lu x86_64%s%s", version.dwMajorVersion,
           version.dwMinorVersion, version.dwBuildNumber, wine ? ", emulated by Wine " : "",
           wine ? wine() : "");
  return name;
}

unsigned long tg_os_process_id(void) { return GetCurrentProcessId(); }

bool tg_os_variable(const char *name, char value[TG_OS_PATH]) {
  wchar_t key[TG_WIDE_PATH], found[TG_WIDE_PATH];
  const DWORD length = tg_windows_widen(name, key) ? GetEnvironmentVariableW(key, found, TG_WIDE_PATH) : 0;
  return length && length < TG_WIDE_PATH && tg_windows_narrow(found, value);
}

// Only a host that shares our C library can change our locale. msvcrt.dll has one for all threads, so such a
// host's other threads see the point too, for a moment.
tg_os_locale tg_os_locale_enter(void) {
  if (*localeconv()->decimal_point == '.') return (tg_os_locale){0};
  const tg_os_locale saved = {.theirs = strdup(setlocale(LC_NUMERIC, NULL))};
  setlocale(LC_NUMERIC, "C");
  return saved;
}

void tg_os_locale_leave(tg_os_locale saved) {
  if (saved.theirs) setlocale(LC_NUMERIC, saved.theirs);
  free(saved.theirs);
}

ptrdiff_t tg_os_from_utf16(const char *bytes, size_t size, bool big_endian, char *out) {
  if (size / 2 * 3 > INT_MAX) return tg_windows_fail_with(EFBIG), -1;
  const int count = (int)(size / 2);
  wchar_t *units = malloc(size);
  if (!units) return tg_windows_fail_with(ENOMEM), -1;
  memcpy(units, bytes, size);
  for (int i = 0; big_endian && i < count; i++) units[i] = __builtin_bswap16(units[i]);
  const int length = WideCharToMultiByte(CP_UTF8, 0, units, count, out, 3 * count, NULL, NULL);
  if (!length) tg_windows_fail();
  free(units);
  return length ? length : -1;
}

int tg_os_wide_characters(const char *text, wchar_t *characters, int most) {
  if (!*text) return 0;
  const int count =
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, (int)strlen(text), characters, most);
  return count ? count : -1;
}

// What dlerror would say. Windows keeps only a number, and no name.
static _Thread_local tg_os_text library_error;

static void *fail_library(const char *name, DWORD code) {
  const char *reason = code == ERROR_MOD_NOT_FOUND    ? "it, or a library that it needs, was not found"
                       : code == ERROR_PROC_NOT_FOUND ? "no such function"
                       : code == ERROR_BAD_EXE_FORMAT ? "it is not a 64-bit DLL"
                                                      : "it cannot be loaded";
  snprintf(library_error.text, sizeof library_error.text, "%.200s: %s (error %lu)", name, reason, code);
  return NULL;
}

// A bare name is looked for beside the program, in the system, and then along the PATH.
void *tg_library_open(const char *name, tg_library_mode mode) {
  wchar_t wide[TG_WIDE_PATH];
  const bool bare = tg_os_file_name(name) == name;
  if (!(bare ? tg_windows_widen(name, wide) : tg_windows_path(name, wide)))
    return fail_library(name, ERROR_INVALID_NAME);
  HMODULE library = NULL;
  if (mode == TG_LIBRARY_IF_LOADED) {
    GetModuleHandleExW(0, wide, &library);
  } else {
    if (bare) library = LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (bare && !library && !tg_windows_search(name, L".dll", wide))
      return fail_library(name, ERROR_MOD_NOT_FOUND);
    if (!library) library = LoadLibraryExW(wide, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
  }
  if (!library) return fail_library(name, GetLastError());
  if (mode == TG_LIBRARY_KEEP)
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       (void *)library, &library);
  return library;
}

void *tg_library_find(void *library, const char *symbol) {
  void *address = (void *)GetProcAddress(library, symbol);
  return address ? address : fail_library(symbol, GetLastError());
}

void tg_library_close(void *library) {
  if (library) FreeLibrary(library);
}

tg_os_text tg_library_error(void) { return library_error; }
