// The ownership of a raster's arrays.
#include "sim/sim.h"

#include <stdlib.h>

void tg_raster_free(tg_raster *raster) {
  if (!raster) return;
  free(raster->values);
  free(raster->missing);
  free(raster->georeference);
  *raster = (tg_raster){0};
}

static void *duplicate(const void *bytes, size_t size) {
  void *copy = bytes ? malloc(size ? size : 1) : NULL;
  return copy ? memcpy(copy, bytes, size) : NULL;
}

bool tg_raster_copy(tg_raster *to, const tg_raster *from, tg_error *error) {
  const size_t cells = (size_t)from->width * (size_t)from->height;
  *to = *from;
  to->values = duplicate(from->values, cells * sizeof(float));
  to->missing = duplicate(from->missing, cells);
  to->georeference = duplicate(from->georeference, from->georeference_size);
  if (to->values && !to->missing == !from->missing && !to->georeference == !from->georeference) return true;
  tg_raster_free(to);
  return tg_fail_memory(error);
}
