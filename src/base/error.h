// Filling in a tg_error. Each function returns false, so a caller can write `return tg_fail(...)`.
#pragma once

#include "twingrid.h"

#if defined(__MINGW32__) && !defined(__clang__) // where plain `printf` means Microsoft's, which has no %zu
#define TG_PRINTF(format_index) __attribute__((format(gnu_printf, format_index, format_index + 1)))
#else
#define TG_PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#endif
#define TG_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

TG_PRINTF(3) void tg_error_set(tg_error *error, tg_status status, const char *format, ...);

// Puts context, such as a file's name, in front of the message already there.
TG_PRINTF(2) void tg_error_prefix(tg_error *error, const char *format, ...);

// Macros, so that the compiler and the analyser see the `false`.
#define tg_fail(...) tg_failed((tg_error_set(__VA_ARGS__), false))
#define tg_fail_memory(error) tg_fail(error, TG_ERROR_MEMORY, "out of memory")
static inline bool tg_failed(bool result) { return result; }
