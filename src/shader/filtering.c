// Filtering follows OpenGL's formulas, with one addition. A GPU keeps 8 bits of a position within a texel, so
// `texture(s, fragCoord / size)` gives a texel untouched although the division rounds. Shaders that keep
// exact data in a buffer depend on that. So a position within 1/512 of a texel's centre counts as that
// centre.
#include "shader/filtering.h"

#define SNAP 0x1p-9f

enum { MOST_LEVELS = 20 }; // below the first
_Static_assert(1 << MOST_LEVELS == TG_MAX_SIDE, "a mipmap halves a side until it is 1");

// The division is rounded, so verify/sensitivity.c moves it, by up to 1,024 ULPs of 2^-25.
tg_value tg_sl_whim(tg_sl_lowering *l) { return TIMES(MINUS(OVER(F(1), F(3)), F(0x1.5556p-2f)), F(32768)); }

/* ---- Images ---- */

tg_sl_image tg_sl_base_image(tg_sl_lowering *l, const tg_sl_texture *texture) {
  return (tg_sl_image){
      texture->fields,
      {tg_ir_size(l->builder, texture->grid, TG_X), tg_ir_size(l->builder, texture->grid, TG_Y)},
      U(0),
      texture->wrap,
      texture->upside_down};
}

// With a height of 8, levels 1, 2 and 3 start in rows 0, 5 and 8: each leaves a row spare, for when it is
// down to 1.
tg_sl_image tg_sl_level_image(tg_sl_lowering *l, const tg_sl_texture *texture, tg_value level) {
  tg_sl_image image = tg_sl_base_image(l, texture);
  const tg_value before = OP2(ISUB, level, U(1)), height = image.size[TG_Y];
  image.fields = texture->mipmap_fields;
  image.top = OP2(IADD, OP2(ISUB, height, OP2(SHR, height, before)), before);
  for (int axis = 0; axis < 2; axis++) image.size[axis] = OP2(SMAX, OP2(SHR, image.size[axis], level), U(1));
  return image;
}

void tg_sl_texel(tg_sl_lowering *l, const tg_sl_image *image, const tg_value at[2], tg_value colour[4]) {
  const tg_value row =
      image->upside_down ? at[TG_Y] : OP2(ISUB, OP2(ISUB, image->size[TG_Y], U(1)), at[TG_Y]);
  const tg_value place[2] = {at[TG_X], OP2(IADD, image->top, row)};
  for (int i = 0; i < 4; i++)
    colour[i] = image->fields[i] < 0 ? F(i == 3) : tg_ir_gather(l->builder, image->fields[i], place);
}

/* ---- One level ---- */

// Into 0 .. 1, unless the image clamps.
static tg_value wrapped(tg_sl_lowering *l, tg_value u, tg_edge wrap) {
  if (wrap != TG_EDGE_MIRROR) return wrap == TG_EDGE_CLAMP ? u : MINUS(u, OP1(FLOOR, u));
  return OP1(ABS, MINUS(u, TIMES(F(2), OP1(FLOOR, PLUS(TIMES(u, F(0.5f)), F(0.5f))))));
}

tg_sl_between tg_sl_locate(tg_sl_lowering *l, tg_value coordinate, tg_value size, tg_edge wrap, bool linear) {
  const tg_value length = OP1(FROM_INT, size), last = OP2(ISUB, size, U(1));
  const tg_value x = TIMES(wrapped(l, coordinate, wrap), length);
  if (!linear) {
    const tg_value texel = OP2(SMIN, OP2(SMAX, OP1(TO_INT, x), U(0)), last);
    return (tg_sl_between){{texel, texel}, F(0)};
  }
  const bool repeats = wrap == TG_EDGE_WRAP;
  const tg_value from_centre =
      OP2(MIN, OP2(MAX, MINUS(x, F(0.5f)), F(repeats ? -1 : 0)), MINUS(length, F(repeats ? 0.5f : 1)));
  const tg_value snap = F(l->builder->unrounded ? 0 : SNAP);
  const tg_value whole = OP1(FLOOR, PLUS(from_centre, snap)), share = MINUS(from_centre, whole);
  const tg_value first = OP1(TO_INT, whole), second = OP2(IADD, first, U(1));
  return (tg_sl_between){{repeats ? IF(OP2(SLT, first, U(0)), last, first) : first,
                          repeats ? IF(OP2(SLT, second, size), second, U(0)) : OP2(SMIN, second, last)},
                         IF(LESS(share, snap), F(0), share)};
}

void tg_sl_blend(tg_sl_lowering *l, tg_value colour[4], const tg_value other[4], tg_value share) {
  for (int i = 0; i < 4; i++) colour[i] = PLUS(colour[i], TIMES(MINUS(other[i], colour[i]), share));
}

// These two bracket code that changes a colour only where `condition` holds.
static void begin_change(tg_sl_lowering *l, tg_value condition, const tg_value colour[4],
                         tg_value variables[4]) {
  for (int i = 0; i < 4; i++)
    tg_ir_set(l->builder, variables[i] = tg_ir_variable(l->builder, TG_FLOAT, 1), colour[i]);
  tg_ir_if(l->builder, condition);
}

static void end_change(tg_sl_lowering *l, tg_value colour[4], const tg_value variables[4]) {
  for (int i = 0; i < 4; i++) tg_ir_set(l->builder, variables[i], colour[i]);
  tg_ir_end(l->builder);
  for (int i = 0; i < 4; i++) colour[i] = tg_ir_get(l->builder, variables[i]);
}

// The column or row `offset` from the fragment's own, on an image that clamps or repeats.
static tg_value neighbour(tg_sl_lowering *l, const tg_sl_image *image, int axis, tg_value offset) {
  const tg_value size = image->size[axis], steps = OP1(TO_INT, offset), own = l->own[axis];
  if (image->wrap == TG_EDGE_CLAMP) {
    const tg_value at = OP2(IADD, own, steps);
    return IF(LESS(offset, F(0)), OP2(SMAX, at, U(0)),
              IF(LESS(F(0), offset), OP2(SMIN, at, OP2(ISUB, size, U(1))), own));
  }
  const tg_value at =
      OP2(IADD, own, OP2(IREM, OP2(IADD, OP2(IMUL, size, U(TG_FARTHEST_OFFSET)), steps), size));
  return IF(OP2(EQ, offset, F(0)), own, IF(OP2(ILT, at, size), at, OP2(ISUB, at, size)));
}

// A stencil reads a whole number of texels from its own. Where that can be seen, this gives what tg_sl_locate
// would, and the division by the size and all the filtering fold away.
static tg_sl_between locate_on(tg_sl_lowering *l, const tg_sl_image *image, int axis, tg_value coordinate,
                               bool linear) {
  const tg_value size = image->size[axis];
  tg_value offset = F(NAN);
  // A driver does divide, so it may miss the centre and blend in a little of the next texel.
  if (l->own[axis] && !l->builder->unrounded && image->wrap != TG_EDGE_MIRROR &&
      size == tg_ir_size(l->builder, l->host->grid, axis)) {
    const tg_value centre = PLUS(OP1(FROM_INT, l->own[axis]), F(0.5f));
    offset = tg_ir_offset(l->builder, MINUS(TIMES(coordinate, OP1(FROM_INT, size)), centre), l->open_loops);
  }
  const tg_value known = OP2(EQ, offset, offset);
  const tg_sl_between any =
      known == B(true) ? (tg_sl_between){0} : tg_sl_locate(l, coordinate, size, image->wrap, linear);
  if (known == B(false)) return any;
  const tg_value first = IF(known, neighbour(l, image, axis, offset), any.texels[0]);
  const tg_value second = IF(known, neighbour(l, image, axis, PLUS(offset, F(1))), any.texels[1]);
  return (tg_sl_between){{first, second}, IF(known, F(0), any.share)};
}

// Most lookups of a simulation fall on a centre, and the branch spares them three texels.
void tg_sl_filter_image(tg_sl_lowering *l, const tg_sl_image *image, bool linear, const tg_value uv[2],
                        tg_value colour[4]) {
  const tg_sl_between x = locate_on(l, image, TG_X, uv[TG_X], linear);
  const tg_sl_between y = locate_on(l, image, TG_Y, uv[TG_Y], linear);
  tg_sl_texel(l, image, (tg_value[]){x.texels[0], y.texels[0]}, colour);
  tg_value between = LESS(F(0), PLUS(x.share, y.share));
  // A driver may blend in the next texel with no weight at all, and a NaN there then spreads.
  if (linear && l->builder->unrounded) between = OP2(OR, between, LESS(F(0), tg_sl_whim(l)));
  if (between == B(false)) return;
  tg_value variables[4], others[3][4];
  begin_change(l, between, colour, variables);
  for (int i = 1; i < 4; i++)
    tg_sl_texel(l, image, (tg_value[]){x.texels[i % 2], y.texels[i / 2]}, others[i - 1]);
  tg_sl_blend(l, colour, others[0], x.share);
  tg_sl_blend(l, others[1], others[2], x.share);
  tg_sl_blend(l, colour, others[1], y.share);
  end_change(l, colour, variables);
}

/* ---- Mipmaps ---- */

void tg_sl_filter_mipmap(tg_sl_lowering *l, const tg_sl_texture *texture, tg_value level,
                         const tg_value uv[2], tg_value colour[4]) {
  const tg_sl_image base = tg_sl_base_image(l, texture);
  tg_sl_filter_image(l, &base, true, uv, colour);
  if (l->builder->unrounded) level = PLUS(level, TIMES(tg_sl_whim(l), F(0.25f))); // GL lets it be rough
  level = OP2(MIN, OP2(MAX, level, F(0)), tg_sl_mipmap_levels(l->builder, texture->grid));
  const tg_value above = OP2(MAX, OP1(NEG, OP1(FLOOR, OP1(NEG, level))), F(1)), share = MINUS(above, level);
  tg_value variables[4], levels[2][4];
  begin_change(l, OP2(LE, F(SNAP), level), colour, variables);
  for (int i = 0; i < 2; i++) {
    const tg_sl_image image =
        tg_sl_level_image(l, texture, OP2(SMAX, OP2(ISUB, OP1(TO_INT, above), U(i)), U(1)));
    tg_sl_filter_image(l, &image, true, uv, levels[i]);
  }
  for (int i = 0; i < 4; i++) levels[1][i] = IF(OP2(EQ, above, F(1)), colour[i], levels[1][i]);
  tg_sl_blend(l, levels[0], levels[1], share);
  memcpy(colour, levels[0], sizeof levels[0]);
  end_change(l, colour, variables);
}

void tg_sl_mipmap_size(tg_builder *builder, int grid, tg_value size[2]) {
  tg_sl_lowering *l = &(tg_sl_lowering){.builder = builder};
  size[TG_X] = OP1(FROM_INT, OP2(SMAX, OP2(SHR, tg_ir_size(builder, grid, TG_X), U(1)), U(1)));
  size[TG_Y] = OP1(FROM_INT, OP2(IADD, tg_ir_size(builder, grid, TG_Y), U(MOST_LEVELS)));
}

// The exponent of the longer side, as a float. A single texel has one level too: a copy.
tg_value tg_sl_mipmap_levels(tg_builder *builder, int grid) {
  tg_sl_lowering *l = &(tg_sl_lowering){.builder = builder};
  const tg_value longer =
      OP1(FROM_INT, OP2(SMAX, tg_ir_size(builder, grid, TG_X), tg_ir_size(builder, grid, TG_Y)));
  return OP2(MAX, OP1(FROM_INT, OP2(ISUB, OP2(SHR, OP1(TO_BITS, longer), U(23)), U(127))), F(1));
}

// Each round makes one level, by reading the level before at its own texels' centres: for even sides, the
// mean of four.
void tg_sl_mipmap_kernel(tg_builder *builder, const tg_sl_texture *texture, tg_value colour[4]) {
  tg_sl_lowering *l = &(tg_sl_lowering){.builder = builder};
  const tg_value before = tg_ir_leaf(builder, TG_OP_ITERATION, 0);
  const tg_sl_image own = tg_sl_level_image(l, texture, OP2(IADD, before, U(1)));
  tg_sl_image sources[2] = {tg_sl_base_image(l, texture),
                            tg_sl_level_image(l, texture, OP2(SMAX, before, U(1)))};
  const tg_value at[2] = {tg_ir_cell(builder, TG_X), OP2(ISUB, tg_ir_cell(builder, TG_Y), own.top)};
  tg_value uv[2], variables[4], inside = B(true);
  for (int axis = 0; axis < 2; axis++) {
    uv[axis] = OVER(PLUS(OP1(FROM_INT, at[axis]), F(0.5f)), OP1(FROM_INT, own.size[axis]));
    inside = OP2(AND, inside, OP2(ILT, at[axis], own.size[axis]));
  }
  for (int i = 0; i < 4; i++)
    colour[i] = own.fields[i] < 0 ? F(i == 3) : tg_ir_load(builder, own.fields[i], TG_HERE);
  for (int k = 0; k < 2; k++) {
    sources[k].wrap = TG_EDGE_CLAMP;
    sources[k].upside_down = true; // rows are counted here as they are stored
    const tg_value first = OP2(IEQ, before, U(0));
    begin_change(l, OP2(AND, inside, k ? OP1(NOT, first) : first), colour, variables);
    tg_sl_filter_image(l, &sources[k], true, uv, colour);
    end_change(l, colour, variables);
  }
}
