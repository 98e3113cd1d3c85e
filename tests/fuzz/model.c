#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  tg_error error = {0};
  tg_model *model = tg_model_compile((const char *)bytes, size, "fuzz.tg", &error);
  if (model)
    require(tg_model_describe(model)[0] == '{');
  else
    require_reason(&error);
  tg_model_destroy(model);
  return 0;
}
