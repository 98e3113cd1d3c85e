// Files built into the library: models/ and shaders/.
#pragma once

#include <stddef.h>

typedef struct tg_embedded {
  const char *name; // the path within its folder; a model's has no ".tg"
  const char *text; // ends in a NUL
  size_t size;
} tg_embedded;

// Each is sorted by name, and ends in an entry with no name.
extern const tg_embedded tg_embedded_models[], tg_embedded_shaders[];

// NULL if there is none of that name.
const tg_embedded *tg_embedded_find(const tg_embedded *files, const char *name);
