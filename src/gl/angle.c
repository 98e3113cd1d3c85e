// Under fast math a compiler may assume that no value is a NaN or an infinity. Fences stop it from merging
// operations, but not from that. In ANGLE's source:
//
// - Metal's fast math is off for a shader that calls isnan or isinf (hasIsnanOrIsinf, in ProgramMtl.mm). The
//   call must be reachable from main, since other functions are pruned first.
// - That flag is not saved with a linked program (ProgramExecutableMtl.mm), so one that comes from the cache
//   gets fast math again. The cache's key is the text, and so on Metal we never give the same text twice.
#include "gl/angle.h"

#include <string.h>
#include <time.h>

static const char main_start[] = "void main() {";

// A browser may hide what lies under it.
bool tg_angle_needs_guard(const tg_device *device, const char *source) {
  return (!TG_NATIVE_GL || strstr(device->name, "ANGLE")) && strstr(source, "uniform uint tg_zero;") &&
         strstr(source, main_start);
}

char *tg_angle_guard(tg_device *device, const char *source, tg_error *error) {
  const char *body = strstr(source, main_start) + strlen(main_start);
  tg_text out = {0};
  tg_text_append(&out, source, (size_t)(body - source));
  tg_text_printf(&out, " if (isnan(uintBitsToFloat(tg_zero))) return;%s", body);
  // Safari calls every device "Apple GPU". A macro, unlike a constant, leaves Metal's own cache working.
  if (strstr(device->name, "Metal") || strstr(device->name, "Apple"))
    tg_text_printf(&out, "\n#define TG_UNCACHED %u %u %u\n", (unsigned)time(NULL),
                   (unsigned)(uint64_t)(1e6 * tg_seconds()), ++device->uncached_count);
  return tg_text_take(&out, error);
}
