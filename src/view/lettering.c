#include "view/lettering.h"

#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_truetype.h>

enum { NABLA = 0x2207, CAPITAL_DELTA = 0x394 };

extern const tg_embedded tg_embedded_font[];

// Roboto has no nabla, so that is a capital delta, upside down.
static int glyph_for(int character) { return character == NABLA ? CAPITAL_DELTA : character; }

static void stamp(const stbtt_fontinfo *font, float scale, int character, float x, int baseline,
                  tg_lettering *lettering) {
  int width = 0, height = 0, left = 0, top = 0;
  uint8_t *glyph = stbtt_GetCodepointBitmapSubpixel(font, scale, scale, x - floorf(x), 0,
                                                    glyph_for(character), &width, &height, &left, &top);
  for (int i = 0; glyph && i < width * height; i++) {
    const int down = character == NABLA ? height - 1 - i / width : i / width;
    const int column = (int)x + left + i % width, row = baseline + top + down;
    if (column < 0 || column >= lettering->width || row < 0 || row >= lettering->height) continue;
    uint8_t *cover = &lettering->cover[row * lettering->width + column];
    if (glyph[i] > *cover) *cover = glyph[i];
  }
  stbtt_FreeBitmap(glyph, NULL);
}

bool tg_lettering_make(const char *text, int size, tg_lettering *lettering, tg_error *error) {
  stbtt_fontinfo font;
  if (!stbtt_InitFont(&font, (const unsigned char *)tg_embedded_font[0].text, 0))
    return tg_fail(error, TG_ERROR_INPUT, "the library was built with a font that is not TrueType");
  wchar_t characters[TG_LETTERING_LONGEST];
  const int count = tg_os_wide_characters(text, characters, TG_LETTERING_LONGEST);
  if (count < 0) return tg_fail(error, TG_ERROR_INPUT, "the text of a figure must be UTF-8");

  const float scale = stbtt_ScaleForMappingEmToPixels(&font, (float)size);
  float places[TG_LETTERING_LONGEST + 1] = {0};
  for (int i = 0; i < count; i++) {
    int advance;
    stbtt_GetCodepointHMetrics(&font, glyph_for(characters[i]), &advance, NULL);
    if (i + 1 < count) advance += stbtt_GetCodepointKernAdvance(&font, characters[i], characters[i + 1]);
    places[i + 1] = places[i] + scale * (float)advance;
  }
  *lettering = (tg_lettering){.width = (int)places[count] + 1, .height = tg_lettering_height(size)};
  lettering->cover = calloc((size_t)lettering->width, (size_t)lettering->height);
  if (!lettering->cover) return tg_fail_memory(error);
  for (int i = 0; i < count; i++)
    stamp(&font, scale, characters[i], places[i], tg_lettering_baseline(size), lettering);
  return true;
}
