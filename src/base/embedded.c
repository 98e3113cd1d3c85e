#include "base/embedded.h"

#include <string.h>

const tg_embedded *tg_embedded_find(const tg_embedded *files, const char *name) {
  for (; files->name; files++)
    if (strcmp(files->name, name) == 0) return files;
  return NULL;
}
