// Native code: the low IR as C, and the system's compiler to build it.
//
//   kernel.c     writes one stage as a C function
//   source.c     makes a file of that, for the CPU back end to compile
//   program.c    writes a whole model as one file, for `emit --c`
//   toolchain.c  finds the compiler, and runs it in the background
//   cache.c      keeps what it builds
//   runtime/     the C that those functions rest on. It is built into the library as text
#pragma once

#include "base/base.h"
#include "ir/ir.h"
#include "native/runtime/call.h"

/* ---- Writing C ---- */

// A whole C file that exports one stage, for grids of these sizes, as a tg_compiled. With `watch`, it reports
// what it writes to fields that hide NaNs. Free it with free(). NULL on failure.
char *tg_native_source(const tg_model *model, const tg_size *sizes, const tg_stage *stage, bool watch,
                       tg_error *error);

// The model with its steady terms worked out once, where that pays on a processor.
bool tg_native_hoist(tg_hoisting *hoisted, const tg_model *model, const tg_size *sizes, tg_arena *arena,
                     tg_error *error);

// One C file that runs the model, starting from these parameters. Free it with free(). NULL on failure.
char *tg_native_program(const tg_model *model, const tg_size *sizes, const float *params, tg_error *error);

/* ---- Building it ---- */

typedef struct tg_toolchain tg_toolchain;

// A loaded kernel. Zero is none.
typedef struct tg_native_library {
  void *handle;
  tg_compiled *run;
} tg_native_library;

// Finds the compiler and makes the cache's folder, but runs nothing. `flags` choose the processor, end in
// NULL, and must outlast the result. Fails with TG_ERROR_DEVICE if there can be no native code.
tg_toolchain *tg_toolchain_open(const char *const *flags, tg_error *error);

// Ends any build that is under way. NULL is allowed.
void tg_toolchain_close(tg_toolchain *toolchain);

// False if the cache has no sound library for this source.
bool tg_toolchain_fetch(tg_toolchain *toolchain, const char *source, tg_native_library *library);

// One build runs at a time. Once it has ended, well or badly, tg_toolchain_finish does not wait.
bool tg_toolchain_start(tg_toolchain *toolchain, const char *source, tg_error *error);
bool tg_toolchain_has_ended(tg_toolchain *toolchain);
bool tg_toolchain_finish(tg_toolchain *toolchain, tg_native_library *library, tg_error *error);

void tg_native_library_close(tg_native_library *library);
