// WebP through libwebp, which is loaded on first use, or on Windows built in. The format fixes its
// arithmetic, so every machine gets the same samples.
#include "io/picture.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

#ifdef __APPLE__
#define LIBRARY "libwebp.7.dylib"
#else
#define LIBRARY "libwebp.so.7"
#endif

typedef struct webp {
  int (*measure)(const uint8_t *bytes, size_t size, int *width, int *height);
  uint8_t *(*decode)(const uint8_t *bytes, size_t size, uint8_t *rgba, size_t room, int stride);
} webp;

static bool decode(const webp *with, const void *bytes, size_t size, tg_picture *picture, tg_error *error) {
  int width, height;
  if (!with->measure(bytes, size, &width, &height))
    return tg_fail(error, TG_ERROR_INPUT, "the WebP is damaged: its header cannot be read");
  if (!tg_picture_check_size(width, height, error)) return false;
  const size_t count = 4 * (size_t)width * (size_t)height;
  uint16_t *rgba = calloc(count, sizeof *rgba);
  if (!rgba) return tg_fail_memory(error);
  const uint8_t *narrow = with->decode(bytes, size, (uint8_t *)rgba, count, 4 * width);
  if (!narrow) {
    free(rgba);
    return tg_fail(error, TG_ERROR_INPUT, "the WebP is damaged, cut short or an animation");
  }
  for (size_t i = count; i--;) rgba[i] = narrow[i];
  *picture = (tg_picture){.width = width, .height = height, .bits = 8, .rgba = rgba};
  return true;
}

#ifdef _WIN32
int WebPGetInfo(const uint8_t *bytes, size_t size, int *width, int *height);
uint8_t *WebPDecodeRGBAInto(const uint8_t *bytes, size_t size, uint8_t *rgba, size_t room, int stride);

bool tg_webp_decode(const void *bytes, size_t size, tg_picture *picture, tg_error *error) {
  *picture = (tg_picture){0};
  return decode(&(webp){WebPGetInfo, WebPDecodeRGBAInto}, bytes, size, picture, error);
}
#else
bool tg_webp_decode(const void *bytes, size_t size, tg_picture *picture, tg_error *error) {
  *picture = (tg_picture){0};
  void *library = tg_library_open(LIBRARY, TG_LIBRARY_KEEP);
  if (!library) return tg_fail(error, TG_ERROR_INPUT, "a WebP needs libwebp: %s", tg_library_error().text);
  void *const found[] = {tg_library_find(library, "WebPGetInfo"),
                         tg_library_find(library, "WebPDecodeRGBAInto")};
  webp with;
  memcpy(&with, found, sizeof with);
  const bool ok = found[0] && found[1] ? decode(&with, bytes, size, picture, error)
                                       : tg_fail(error, TG_ERROR_INPUT, LIBRARY " lacks its decoder");
  tg_library_close(library);
  return ok;
}
#endif
