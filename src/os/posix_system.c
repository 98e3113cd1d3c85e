// The machine, text and shared libraries.
#include "os/os.h"

#include <dlfcn.h>
#include <iconv.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

tg_os_text tg_os_reason(int code) {
  tg_os_text reason = {"unknown error"};
  strerror_r(code, reason.text, sizeof reason.text);
  return reason;
}

double tg_os_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void tg_os_sleep(double seconds) {
  const time_t whole = (time_t)seconds;
  nanosleep(&(struct timespec){whole, (long)(1e9 * (seconds - (double)whole))}, NULL);
}

int tg_os_cores(void) {
#ifdef _SC_NPROCESSORS_ONLN
  const long cores = sysconf(_SC_NPROCESSORS_ONLN);
  if (cores > 1) return (int)cores;
#endif
  return 1;
}

double tg_os_memory_bytes(void) {
#if defined(_SC_PHYS_PAGES) && !defined(__EMSCRIPTEN__)
  const long pages = sysconf(_SC_PHYS_PAGES);
  if (pages > 0) return (double)pages * (double)sysconf(_SC_PAGESIZE);
#endif
  return 0;
}

tg_os_text tg_os_name(void) {
  struct utsname system = {0};
  uname(&system);
  tg_os_text name;
  snprintf(name.text, sizeof name.text, "%.99s %.99s %.99s", system.sysname, system.release, system.machine);
  return name;
}

unsigned long tg_os_process_id(void) { return (unsigned long)getpid(); }

bool tg_os_variable(const char *name, char value[TG_OS_PATH]) {
  const char *found = getenv(name);
  return found && *found && snprintf(value, TG_OS_PATH, "%s", found) < TG_OS_PATH;
}

tg_os_locale tg_os_locale_enter(void) {
  tg_os_locale saved = {.ours = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
  if (saved.ours) saved.theirs = uselocale(saved.ours);
  return saved;
}

void tg_os_locale_leave(tg_os_locale saved) {
  if (!saved.ours) return;
  uselocale(saved.theirs);
  freelocale(saved.ours);
}

ptrdiff_t tg_os_from_utf16(const char *bytes, size_t size, bool big_endian, char *out) {
  iconv_t converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
  if ((intptr_t)converter == -1) return -1;
  char *in = (char *)bytes, *end = out;
  size_t room = size / 2 * 3;
  while (size && iconv(converter, &in, &size, &end, &room) == (size_t)-1) {
    memcpy(end, (const char[]){'\xef', '\xbf', '\xbd'}, 3);
    in += 2, size -= 2;
    end += 3, room -= 3;
  }
  iconv_close(converter);
  return end - out;
}

int tg_os_wide_characters(const char *text, wchar_t *characters, int most) {
  iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
  if ((intptr_t)converter == -1) return -1;
  char *in = (char *)text, *out = (char *)characters;
  size_t left = strlen(text), room = (size_t)most * sizeof *characters;
  const bool ok = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
  iconv_close(converter);
  return ok ? most - (int)(room / sizeof *characters) : -1;
}

void *tg_library_open(const char *name, tg_library_mode mode) {
  static const int flags[] = {[TG_LIBRARY_KEEP] = RTLD_LAZY | RTLD_NODELETE,
                              [TG_LIBRARY_UNLOAD] = RTLD_NOW,
                              [TG_LIBRARY_IF_LOADED] = RTLD_LAZY | RTLD_NOLOAD};
  return dlopen(name, RTLD_LOCAL | flags[mode]);
}

void *tg_library_find(void *library, const char *symbol) { return dlsym(library, symbol); }

void tg_library_close(void *library) {
  if (library) dlclose(library);
}

tg_os_text tg_library_error(void) {
  const char *reason = dlerror();
  tg_os_text copy;
  snprintf(copy.text, sizeof copy.text, "%s", reason ? reason : "unknown error");
  return copy;
}
