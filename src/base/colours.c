#include "base/colours.h"

#include "base/text.h"

#include <string.h>

enum { MAX_MAP_STOPS = 17 };

typedef struct colour_map {
  const char *name;
  bool diverging;
  int count;
  uint32_t stops[MAX_MAP_STOPS];
} colour_map;

#define STOPS(...)                                                                                           \
  TG_COUNT(((uint32_t[]){__VA_ARGS__})), { __VA_ARGS__ }

// Sampled from published maps: viridis, magma, inferno and plasma by Nathaniel Smith, Stefan van der Walt and
// Eric Firing (CC0); twilight by Bastian Bechtold (MIT); turbo by Anton Mikhailov (Apache 2.0).
// The stops of the rest are our own; balance and phase are in the manner of cmocean's, and icefire of
// seaborn's.
static const colour_map maps[] = {
    {"viridis", false,
     STOPS(0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d, 0x2c728e, 0x26828e, 0x21918c, 0x1fa088,
           0x28ae80, 0x3fbc73, 0x5ec962, 0x84d44b, 0xaddc30, 0xd8e219, 0xfde725)},
    {"magma", false,
     STOPS(0x000004, 0x0a0822, 0x1d1147, 0x36106b, 0x51127c, 0x6a1c81, 0x832681, 0x9c2e7f, 0xb73779, 0xd0416f,
           0xe75263, 0xf56b5c, 0xfc8961, 0xfea772, 0xfec488, 0xfde2a3, 0xfcfdbf)},
    {"inferno", false,
     STOPS(0x000004, 0x0b0724, 0x210c4a, 0x3d0965, 0x57106e, 0x71196e, 0x8a226a, 0xa32c61, 0xbc3754, 0xd24644,
           0xe45a31, 0xf1731d, 0xf98e09, 0xfcac11, 0xf9cb35, 0xf2ea69, 0xfcffa4)},
    {"plasma", false,
     STOPS(0x0d0887, 0x310597, 0x4c02a1, 0x6600a7, 0x7e03a8, 0x9511a1, 0xaa2395, 0xbc3587, 0xcc4778, 0xda5a6a,
           0xe66c5c, 0xf0804e, 0xf89540, 0xfdac33, 0xfdc527, 0xf8df25, 0xf0f921)},
    {"turbo", false,
     STOPS(0x30123b, 0x4040a2, 0x466be3, 0x4294ff, 0x28bceb, 0x18ddc2, 0x32f298, 0x6dfe62, 0xa4fc3c, 0xcdec34,
           0xeecf3a, 0xfdac34, 0xfb7e21, 0xeb500e, 0xd02f05, 0xa91601, 0x7a0403)},
    {"grey", false, STOPS(0x000000, 0xffffff)},
    // Diverging: light in the middle, then dark in the middle.
    {"balance", true,
     STOPS(0x171c45, 0x1f4bab, 0x3f8bbd, 0x9dbdca, 0xf2eeec, 0xdba493, 0xc15a3c, 0x93142a, 0x3f0a14)},
    {"icefire", true,
     STOPS(0xd2f4f2, 0x62b6dc, 0x346cc4, 0x25305f, 0x0c0b12, 0x5c2236, 0xc23c32, 0xf39140, 0xffefc0)},
    // Cyclic: both ends are the same colour.
    {"twilight", false,
     STOPS(0xe2d9e2, 0xc4ced4, 0x95b5c7, 0x7297c1, 0x6276ba, 0x5e51ad, 0x592a8f, 0x45135c, 0x2f1436, 0x4a1342,
           0x741e4f, 0x983550, 0xb25652, 0xc27c63, 0xcca389, 0xd8c7be, 0xe2d9e2)},
    {"phase", false,
     STOPS(0xee6a70, 0xe08a2e, 0xaaa824, 0x4fbb6e, 0x14b8b8, 0x35a4ec, 0x9389f2, 0xd271c4, 0xee6a70)},
    {"water", false, STOPS(0x030a1c, 0x07224a, 0x0b4178, 0x11669f, 0x1f8fb8, 0x4db7c9, 0x9adbdb, 0xf0fdfa)},
    {"fire", false, STOPS(0x020101, 0x350805, 0x7a1106, 0xbd2c07, 0xec6210, 0xfca22a, 0xffd877, 0xfffcec)},
    {"terrain", false, STOPS(0x24503c, 0x467544, 0x84994f, 0xc2b577, 0xb48c5a, 0x8c6850, 0xa89c96, 0xfbfbfd)},
    {"coral", false, STOPS(0x071a2b, 0x0b3448, 0x14586a, 0x7a6a7c, 0xe8696b, 0xfb9a78, 0xffcfa5, 0xfff5e3)},
    {"moss", false, STOPS(0x07110f, 0x0e2f27, 0x175236, 0x35793a, 0x6fa03c, 0xb2c455, 0xf3efae)},
    {"ink", false, STOPS(0xf7f3e8, 0xc9cbc4, 0x7f8f9c, 0x3a4c6b, 0x0e1428)},
};

const char *tg_colour_map_name(int index) {
  return index >= 0 && index < TG_COUNT(maps) ? maps[index].name : NULL;
}

static int hex_digit(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  return c >= 'A' && c <= 'F' ? c - 'A' + 10 : -1;
}

static bool parse_hex(const char *text, uint32_t *colour, tg_error *error) {
  const size_t length = strlen(text);
  bool valid = text[0] == '#' && (length == 4 || length == 7);
  *colour = 0;
  for (size_t i = 1; valid && i < length; i++) {
    const int digit = hex_digit(text[i]);
    valid = digit >= 0;
    *colour = length == 4 ? *colour << 8 | (uint32_t)digit * 17 : *colour << 4 | (uint32_t)digit;
  }
  return valid || tg_fail(error, TG_ERROR_INPUT, "'%s' is not a colour; write \"#rgb\" or \"#rrggbb\"", text);
}

static int channel(uint32_t colour, int index) { return (int)(colour >> (16 - 8 * index) & 255); }

bool tg_colour_parse(const char *text, float rgb[3], tg_error *error) {
  uint32_t colour;
  if (!parse_hex(text, &colour, error)) return false;
  for (int c = 0; c < 3; c++) rgb[c] = (float)channel(colour, c) / 255;
  return true;
}

static void interpolate(const uint32_t *stops, int count, bool diverging, tg_palette *palette) {
  palette->diverging = diverging;
  const int last = TG_PALETTE_SIZE - 1;
  for (int i = 0; i <= last; i++) {
    const int below = i * (count - 1) / last, weight = i * (count - 1) % last, above = below + (weight > 0);
    for (int c = 0; c < 3; c++) {
      const int sum = channel(stops[below], c) * (last - weight) + channel(stops[above], c) * weight;
      palette->rgba[i][c] = (uint8_t)((sum + last / 2) / last);
    }
    palette->rgba[i][3] = 255;
  }
}

bool tg_palette_make(const char *const *words, int count, tg_palette *palette, tg_error *error) {
  if (count < 1 || count > TG_PALETTE_SIZE)
    return tg_fail(error, TG_ERROR_INPUT, "a colour map has 1 to %d colours, not %d", TG_PALETTE_SIZE, count);
  if (count == 1 && words[0][0] != '#') {
    const int index = TG_FIND("colour map", words[0], maps, TG_COUNT(maps), error);
    if (index >= 0 && palette)
      interpolate(maps[index].stops, maps[index].count, maps[index].diverging, palette);
    return index >= 0;
  }
  uint32_t stops[TG_PALETTE_SIZE] = {0};
  for (int i = 0; i < count; i++)
    if (!parse_hex(words[i], &stops[i], error)) return false;
  if (palette) interpolate(stops, count, false, palette);
  return true;
}
