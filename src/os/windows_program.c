#include "os/windows_private.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <signal.h>
#include <stdlib.h>

// On a laptop with two GPUs, the drivers look for these, and then give OpenGL the faster one.
__declspec(dllexport) const DWORD NvOptimusEnablement = 1;
__declspec(dllexport) const DWORD AmdPowerXpressRequestHighPerformance = 1;

static UINT old_code_page;

// The console outlives us.
static void restore_console(void) {
  fflush(stdout);
  SetConsoleOutputCP(old_code_page);
}

static void prepare_console(void) {
  old_code_page = GetConsoleOutputCP();
  if (old_code_page && SetConsoleOutputCP(CP_UTF8)) atexit(restore_console);
  HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode; // the progress bar erases its line with an escape sequence
  if (GetConsoleMode(errors, &mode)) SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

static void *need(void *memory) {
  if (memory) return memory;
  fputs("twingrid: out of memory\n", stderr);
  exit(EXIT_FAILURE);
}

void tg_os_begin_program(int *count, char ***arguments) {
  FILE *const streams[] = {stdin, stdout, stderr};
  for (int i = 0; i < 3; i++) _setmode(_fileno(streams[i]), _O_BINARY);
  prepare_console();
  wchar_t **wide = need(CommandLineToArgvW(GetCommandLineW(), count));
  *arguments = need(calloc((size_t)*count + 1, sizeof **arguments));
  for (int i = 0; i < *count; i++) {
    const size_t size = 3 * wcslen(wide[i]) + 1;
    (*arguments)[i] = need(malloc(size));
    WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, (*arguments)[i], (int)size, NULL, NULL);
  }
  LocalFree(wide);
}

// Windows resets a handler before it calls it.
void tg_os_catch_stop(void (*handler)(int signal_number)) {
  signal(SIGINT, handler);
  signal(SIGBREAK, handler);
}

void tg_os_survive_broken_pipes(void) {} // Windows has no such signal
