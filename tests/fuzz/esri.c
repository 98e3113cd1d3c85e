#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  return tg_esri_recognise(bytes, size) ? fuzz_raster(tg_esri_decode, bytes, size) : 0;
}
