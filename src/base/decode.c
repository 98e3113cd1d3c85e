#include "base/decode.h"

#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#ifdef __EMSCRIPTEN__
#include <emscripten.h>

// The browser has a converter already, and the C library's iconv would add 150 kB of tables to a page.
// clang-format off
EM_JS(ptrdiff_t, from_utf16, (const char *bytes, size_t size, bool big_endian, char *out), {
  const text = new TextDecoder(big_endian ? "utf-16be" : "utf-16le").decode(HEAPU8.subarray(bytes, bytes + size));
  return new TextEncoder().encodeInto(text, HEAPU8.subarray(out, out + size / 2 * 3)).written;
})
// clang-format on
#else
#define from_utf16 tg_os_from_utf16
#endif

static bool starts_with(const tg_decoded *decoded, const char *mark) {
  return decoded->size >= strlen(mark) && memcmp(decoded->text, mark, strlen(mark)) == 0;
}

bool tg_decode_text(const void *bytes, size_t size, bool mark_is_optional, tg_decoded *decoded,
                    tg_error *error) {
  *decoded = (tg_decoded){.text = bytes, .size = size};
  const char *at = bytes;
  const bool by_zeros = mark_is_optional && size >= 4;
  const bool little = starts_with(decoded, "\xff\xfe") || (by_zeros && at[0] && !at[1] && !at[3]);
  const bool big = starts_with(decoded, "\xfe\xff") || (by_zeros && at[1] && !at[0] && !at[2]);
  if (little || big) {
    char *utf8 = malloc(size / 2 * 3);
    if (!utf8) return tg_fail_memory(error);
    const ptrdiff_t length = from_utf16(at, size - size % 2, big, utf8);
    if (length < 0) {
      tg_error_set(error, TG_ERROR_INPUT, "it is UTF-16, which cannot be converted here: %s",
                   strerror(errno));
      free(utf8);
      return false;
    }
    *decoded = (tg_decoded){.text = utf8, .size = (size_t)length, .cut_short = size % 2, .owned = utf8};
  }
  while (starts_with(decoded, "\xef\xbb\xbf")) decoded->text += 3, decoded->size -= 3;
  return true;
}
