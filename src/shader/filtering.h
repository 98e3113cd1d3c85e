// Reading a texture between its texels, with gathers and the contract's arithmetic.
#pragma once

#include "shader/lowering.h"

// A rectangle of some fields: a texture, one of its layers, or one level of its mipmap.
typedef struct tg_sl_image {
  const int *fields;
  tg_value size[2], top; // uints; `top` is its first row
  tg_edge wrap;
  bool upside_down;
} tg_sl_image;

// A texture's own fields, and any smaller level of its mipmap, from 1.
tg_sl_image tg_sl_base_image(tg_sl_lowering *l, const tg_sl_texture *texture);
tg_sl_image tg_sl_level_image(tg_sl_lowering *l, const tg_sl_texture *texture, tg_value level);

// The texel in column at[0] and row at[1] from the bottom, which are on the image.
void tg_sl_texel(tg_sl_lowering *l, const tg_sl_image *image, const tg_value at[2], tg_value colour[4]);

// Along one axis: the two texels that a coordinate lies between, and the share of the second.
typedef struct tg_sl_between {
  tg_value texels[2], share;
} tg_sl_between;
tg_sl_between tg_sl_locate(tg_sl_lowering *l, tg_value coordinate, tg_value size, tg_edge wrap, bool linear);

// Moves each of four values by `share` of the way to the other's.
void tg_sl_blend(tg_sl_lowering *l, tg_value colour[4], const tg_value other[4], tg_value share);

void tg_sl_filter_image(tg_sl_lowering *l, const tg_sl_image *image, bool linear, const tg_value uv[2],
                        tg_value colour[4]);
void tg_sl_filter_mipmap(tg_sl_lowering *l, const tg_sl_texture *texture, tg_value level,
                         const tg_value uv[2], tg_value colour[4]);

// Only with tg_builder.unrounded: a number that stands for a driver's free choice. It is nearly 0, but is
// anywhere from -1 to 1 in the runs that judge rounding.
tg_value tg_sl_whim(tg_sl_lowering *l);
