// Finds the system's C compiler, and has it build one kernel at a time while the caller gets on with its
// work.
#include "native/private.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>

enum {
  MOST_ARGUMENTS = 24,
  MOST_SECONDS = 120,   // for one build
  ROOM_FOR_NAMES = 128, // after the cache's own path
  MOST_LOG_BYTES = 1 << 20,
};

// Temporary files go beside the output, so that a build that is killed leaves none elsewhere.
static const char *const common_flags[] = {
    "-xc", "-std=gnu11", "-O2",     "-ffp-contract=off", "-fno-math-errno",
    "-w",  "-fPIC",      "-shared", "-save-temps=obj",   NULL};

struct tg_toolchain {
  char compiler[TG_OS_PATH], cache[TG_OS_PATH];
  const char *arguments[MOST_ARGUMENTS]; // the compiler and its flags
  int argument_count;
  char *identity; // of those, as a comment for the end of a source

  // The build that is under way, if `text` is not NULL.
  char *text, folder[TG_OS_PATH];
  tg_process process;
  double started;
};

typedef struct path {
  char text[TG_OS_PATH];
} path;

// ---- Finding the compiler ----

// A folder of the PATH that is not rooted, such as ".", would let a downloaded model bring its own compiler.
static bool find_program(const char *name, char found[TG_OS_PATH]) {
  if (name != tg_os_file_name(name)) return tg_format(found, TG_OS_PATH, "%s", name), tg_os_is_file(found);
  for (const char *folders = getenv("PATH"); folders && *folders;) {
    const size_t length = strcspn(folders, ":");
    if (tg_os_is_rooted(folders) &&
        tg_format(found, TG_OS_PATH, "%.*s/%s", (int)length, folders, name) < TG_OS_PATH &&
        tg_os_is_file(found))
      return true;
    folders += length + (folders[length] == ':');
  }
  return false;
}

static bool find_compiler(char found[TG_OS_PATH], tg_error *error) {
  char chosen[TG_OS_PATH];
  if (TG_OS_WINDOWS) return tg_fail(error, TG_ERROR_DEVICE, "twingrid does not compile models on Windows");
  if (tg_os_variable("TWINGRID_CC", chosen))
    return find_program(chosen, found) ||
           tg_fail(error, TG_ERROR_DEVICE, "TWINGRID_CC is '%.200s', and there is no such program%s", chosen,
                   strchr(chosen, ' ') ? "; it must name one program, with no flags" : "");
#ifdef __APPLE__ // where `cc` always exists, and offers in a dialog to install the real one
  if (!tg_os_exists("/Library/Developer/CommandLineTools") && !tg_os_exists("/Applications/Xcode.app"))
    return tg_fail(error, TG_ERROR_DEVICE, "there is no C compiler; xcode-select --install adds one");
#endif
  return find_program("cc", found) || find_program("gcc", found) || find_program("clang", found) ||
         tg_fail(error, TG_ERROR_DEVICE,
                 "there is no cc, gcc or clang on the PATH; TWINGRID_CC can name one");
}

static bool make_cache(char cache[TG_OS_PATH], tg_error *error) {
  if (!tg_os_variable("TWINGRID_NATIVE_CACHE", cache) && !tg_os_cache_folder("native", cache))
    return tg_fail(error, TG_ERROR_DEVICE, "there is no folder for compiled code: neither %s is set",
                   TG_OS_CACHE_VARIABLES);
  // A rooted path cannot pass for a compiler's flag, and outlasts a change of the working folder.
  char rooted[TG_OS_PATH];
  if (tg_os_make_private_folder(cache) && tg_os_resolve(cache, rooted)) {
    memcpy(cache, rooted, sizeof rooted);
    return strlen(cache) + ROOM_FOR_NAMES <= TG_OS_PATH ||
           tg_fail(error, TG_ERROR_DEVICE, "the path of the cache folder is too long");
  }
  return tg_fail(error, TG_ERROR_DEVICE, "cannot keep compiled code in %.400s: %s", cache,
                 errno == EPERM ? "it must be this user's own folder, which nobody else can change"
                                : tg_os_reason(errno).text);
}

// A compiler that has been upgraded has another size or date.
static bool identify(tg_toolchain *t, tg_error *error) {
  const tg_os_status status = tg_os_stat(t->compiler);
  tg_text text = {0};
  tg_text_printf(&text, "// compiler: %016llx, %lld bytes of %lld;",
                 (unsigned long long)tg_cache_key(t->compiler), (long long)status.size,
                 (long long)status.seconds);
  for (int i = 1; i < t->argument_count; i++) tg_text_printf(&text, " %s", t->arguments[i]);
  return (t->identity = tg_text_take(&text, error));
}

tg_toolchain *tg_toolchain_open(const char *const *flags, tg_error *error) {
  tg_toolchain *t = calloc(1, sizeof *t);
  if (!t) return tg_fail_memory(error), NULL;
  t->arguments[t->argument_count++] = t->compiler;
  for (const char *const *flag = common_flags; *flag; flag++) t->arguments[t->argument_count++] = *flag;
  for (; *flags; flags++) t->arguments[t->argument_count++] = *flags;
  if (find_compiler(t->compiler, error) && make_cache(t->cache, error) && identify(t, error)) return t;
  free(t);
  return NULL;
}

// ---- Building ----

static char *whole_text(const tg_toolchain *t, const char *source, tg_error *error) {
  tg_text text = {0};
  tg_text_printf(&text, "%s%s\n", source, t->identity);
  return tg_text_take(&text, error);
}

bool tg_toolchain_fetch(tg_toolchain *toolchain, const char *source, tg_native_library *library) {
  char *text = whole_text(toolchain, source, NULL);
  const bool found = text && tg_cache_fetch(toolchain->cache, text, library);
  free(text);
  return found;
}

static path in_build(const tg_toolchain *t, const char *name) {
  path result;
  tg_format(result.text, sizeof result.text, "%s/%s", t->folder, name);
  return result;
}

static void end_build(tg_toolchain *t) {
  tg_process_kill(&t->process);
  tg_cache_remove_build(t->folder);
  free(t->text);
  t->text = NULL;
}

static bool launch(tg_toolchain *t, tg_error *error) {
  const path source = in_build(t, "stage.c"), output = in_build(t, "stage" TG_OS_LIBRARY_SUFFIX),
             log = in_build(t, "log");
  FILE *file = tg_os_make_private_folder(t->folder) ? tg_os_create(source.text, NULL) : NULL;
  const bool written = file && fputs(t->text, file) >= 0;
  if (!file || fclose(file) != 0 || !written)
    return tg_fail(error, TG_ERROR_DEVICE, "cannot write in %.400s: %s", t->cache, tg_os_reason(errno).text);
  const char *arguments[MOST_ARGUMENTS + 4] = {0};
  memcpy((void *)arguments, (const void *)t->arguments, sizeof t->arguments);
  arguments[t->argument_count] = "-o";
  arguments[t->argument_count + 1] = output.text;
  arguments[t->argument_count + 2] = source.text;
  return tg_process_start(&t->process, &(tg_process_desc){.arguments = arguments, .log = log.text}) ||
         tg_fail(error, TG_ERROR_DEVICE, "cannot run %.400s: %s", t->compiler, tg_os_reason(errno).text);
}

bool tg_toolchain_start(tg_toolchain *toolchain, const char *source, tg_error *error) {
  tg_toolchain *t = toolchain;
  if (!(t->text = whole_text(t, source, error))) return false;
  t->started = tg_os_seconds();
  // No path may be used twice, since the system knows a loaded library by its path.
  tg_format(t->folder, sizeof t->folder, "%s/" TG_BUILD_PREFIX "%lu-%llx-%.0f", t->cache, tg_os_process_id(),
            (unsigned long long)(uintptr_t)t, t->started * 1e6);
  if (launch(t, error)) return true;
  end_build(t);
  return false;
}

static bool is_late(const tg_toolchain *t) { return tg_os_seconds() - t->started > MOST_SECONDS; }

bool tg_toolchain_has_ended(tg_toolchain *toolchain) {
  return tg_process_has_ended(&toolchain->process) || is_late(toolchain);
}

// A host that ignores SIGCHLD, or waits for every child, leaves us no status. A compiler that has succeeded
// has written its output, and said nothing.
static bool check_build(const tg_toolchain *t, const char *output, tg_error *error) {
  const int status = t->process.status;
  if (status == 0) return true;
  size_t size;
  char *log = tg_file_read(in_build(t, "log").text, MOST_LOG_BYTES, &size, NULL);
  const char *first = log && strstr(log, "error") ? strstr(log, "error") : log ? log : "";
  const bool ok = status < 0 && !*first && tg_os_is_file(output);
  char ending[40];
  if (status > 0)
    tg_format(ending, sizeof ending, "failed with status %d", status);
  else
    tg_format(ending, sizeof ending, "%s", *first ? "failed" : "was killed");
  if (!ok)
    tg_error_set(error, TG_ERROR_DEVICE, "%.400s %s%s%.*s", t->compiler, ending, *first ? ": " : "",
                 (int)strcspn(first, "\r\n"), first);
  free(log);
  return ok;
}

bool tg_toolchain_finish(tg_toolchain *toolchain, tg_native_library *library, tg_error *error) {
  tg_toolchain *t = toolchain;
  while (!tg_toolchain_has_ended(t)) tg_os_sleep(0.002);
  const path output = in_build(t, "stage" TG_OS_LIBRARY_SUFFIX);
  const bool ok =
      (tg_process_has_ended(&t->process) ||
       tg_fail(error, TG_ERROR_DEVICE, "%.400s took more than %d s", t->compiler, MOST_SECONDS)) &&
      check_build(t, output.text, error) && tg_cache_load(output.text, library, error);
  if (ok) tg_cache_store(t->cache, t->text, output.text);
  end_build(t);
  return ok;
}

void tg_toolchain_close(tg_toolchain *toolchain) {
  if (!toolchain) return;
  // A build that has just ended is kept for the next run.
  tg_native_library library = {0};
  if (toolchain->text && tg_process_has_ended(&toolchain->process))
    tg_toolchain_finish(toolchain, &library, NULL);
  tg_native_library_close(&library);
  if (toolchain->text) end_build(toolchain);
  free(toolchain->identity);
  free(toolchain);
}
