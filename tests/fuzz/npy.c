#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  tg_dump dump;
  if (tg_npy_decode_dump(bytes, size, &dump, NULL))
    require((size_t)dump.width * dump.height * dump.channels <= size);
  free(dump.values);
  return fuzz_raster(tg_npy_decode, bytes, size);
}
