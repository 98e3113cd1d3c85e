// What the files of native/ share.
#pragma once

#include "native/native.h"

/* ---- source.c ---- */

// A name from the model as lower-case letters, digits and underscores, so that it can mean nothing in C.
typedef struct tg_c_name {
  char text[32];
} tg_c_name;
tg_c_name tg_c_name_of(const char *name);

// A finite float as a C constant.
tg_number_text tg_c_float(float value);

// Appends a file of runtime/.
void tg_c_paste(tg_text *out, const char *file);

/* ---- kernel.c ---- */

// Appends `static int FUNCTION(...)`, a tg_compiled. A stage whose grid is -1 is a formula, and has one cell.
bool tg_c_write_stage(tg_text *out, const char *function, const tg_model *model, const tg_size *sizes,
                      const tg_stage *stage, bool watch, tg_error *error);

/* ---- cache.c ---- */

// `text` is all that a library was built from: the compiler, its flags and the source.
uint64_t tg_cache_key(const char *text);
bool tg_cache_fetch(const char *folder, const char *text, tg_native_library *library);

// Moves a library into the cache, if it can, and makes room.
void tg_cache_store(const char *folder, const char *text, const char *file);

bool tg_cache_load(const char *file, tg_native_library *library, tg_error *error);

// Builds happen in folders of the cache whose names start with this.
#define TG_BUILD_PREFIX "twingrid-build-"
void tg_cache_remove_build(const char *build);
