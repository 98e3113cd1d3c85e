#include "mpi/spill.h"

#include "os/os.h"

#include <errno.h>

// At the start of each mapping.
typedef struct tg_spilled {
  struct tg_spilled *next;
  size_t bytes;
} tg_spilled;

void *tg_spill(tg_spills *spills, size_t bytes, tg_error *error) {
  FILE *file = tg_file_scratch(error);
  if (!file) return NULL;
  bytes += sizeof(tg_spilled);
  tg_spilled *spilled = tg_os_map_new(file, bytes);
  const int cause = errno;
  fclose(file);
  if (!spilled) {
    tg_error_set(error, TG_ERROR_INPUT,
                 "cannot keep a loaded field of %zu bytes in a temporary file: %s; TMPDIR names its folder",
                 bytes, tg_os_reason(cause).text);
    return NULL;
  }
  *spilled = (tg_spilled){spills->first, bytes};
  spills->first = spilled;
  return spilled + 1;
}

void tg_spills_free(tg_spills *spills) {
  while (spills->first) {
    tg_spilled *spilled = spills->first;
    spills->first = spilled->next;
    tg_os_unmap(spilled, spilled->bytes);
  }
}
