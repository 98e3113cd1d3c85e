// Colours and colour maps. Components are sRGB, as a display takes them.
#pragma once

#include "base/error.h"

enum { TG_PALETTE_SIZE = 256 };

// A colour map as a table: entry 0 is the low end of a range, and the last entry its high end.
typedef struct tg_palette {
  uint8_t rgba[TG_PALETTE_SIZE][4];
  bool diverging; // its middle stands for zero
} tg_palette;

// The name of built-in colour map `index`, or NULL past the last. The first is the default.
const char *tg_colour_map_name(int index);

// Reads "#rgb" or "#rrggbb" into components in 0 .. 1.
bool tg_colour_parse(const char *text, float rgb[3], tg_error *error);

// Fills `palette` from one word that names a built-in map, or from colours at even spacing.
// A mistyped name fails with a suggestion. `palette` may be NULL, to check the words only.
bool tg_palette_make(const char *const *words, int count, tg_palette *palette, tg_error *error);
