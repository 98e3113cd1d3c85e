// The texture functions: what their arguments mean, for each shape of sampler.
#include "shader/builtins.h"
#include "shader/filtering.h"

enum { HIGHEST_LEVEL = 64 }; // that a finite slope can ask for

static const tg_sl_texture *texture_of(tg_sl_lowering *l, const tg_sl_arguments *c) {
  tg_sl_check_builder(l);
  return &l->textures[l->builder->code[*c->values[0]].index];
}

static tg_sl_shape shape_of(const tg_sl_arguments *c) { return c->node->items[0]->type->shape; }

static bool has_mipmap(const tg_sl_arguments *c, const tg_sl_texture *texture) {
  return texture->filter == TG_SL_MIPMAP && shape_of(c) == TG_SL_FLAT;
}

/* ---- Layers: squares, one below another ---- */

static tg_value layer_count(tg_sl_lowering *l, const tg_sl_image *base) {
  return OP2(SMAX, OP2(IDIV, base->size[TG_Y], base->size[TG_X]), U(1));
}

static tg_sl_image layer_image(tg_sl_lowering *l, tg_sl_image base, tg_value layer) {
  layer = OP2(SMIN, OP2(SMAX, layer, U(0)), OP2(ISUB, layer_count(l, &base), U(1)));
  base.size[TG_Y] = OP2(SMIN, base.size[TG_X], base.size[TG_Y]);
  base.top = OP2(IMUL, layer, base.size[TG_Y]);
  return base;
}

// OpenGL's table of faces: +x, -x, +y, -y, +z, -z.
static tg_value cube_face(tg_sl_lowering *l, const tg_value *d, tg_value uv[2]) {
  const tg_value x = OP1(ABS, d[0]), y = OP1(ABS, d[1]), z = OP1(ABS, d[2]);
  const tg_value on_x = OP2(LE, OP2(MAX, y, z), x), on_y = OP2(AND, OP1(NOT, on_x), OP2(LE, z, y));
  const tg_value major = IF(on_x, d[0], IF(on_y, d[1], d[2])), negative = LESS(major, F(0)),
                 size = OP1(ABS, major);
  const tg_value u = OVER(IF(on_x, OP1(NEG, d[2]), d[0]), IF(on_y, size, major));
  const tg_value v = OVER(IF(on_y, d[2], OP1(NEG, d[1])), IF(on_y, major, size));
  uv[0] = PLUS(TIMES(u, F(0.5f)), F(0.5f));
  uv[1] = PLUS(TIMES(v, F(0.5f)), F(0.5f));
  return OP2(IADD, IF(on_x, U(0), IF(on_y, U(2), U(4))), IF(negative, U(1), U(0)));
}

static void sample_layers(tg_sl_lowering *l, tg_sl_shape shape, tg_sl_image base, bool linear, tg_value *at,
                          tg_value *colour) {
  tg_sl_between depth = {{OP1(TO_INT, OP1(FLOOR, PLUS(at[2], F(0.5f))))}, F(0)};
  if (shape == TG_SL_VOLUME) depth = tg_sl_locate(l, at[2], layer_count(l, &base), base.wrap, linear);
  if (shape == TG_SL_CUBE) {
    depth.texels[0] = cube_face(l, (tg_value[]){at[0], at[1], at[2]}, at);
    base.wrap = TG_EDGE_CLAMP;
  }
  tg_value behind[4];
  for (int i = 0; i < (shape == TG_SL_VOLUME && linear ? 2 : 1); i++) {
    const tg_sl_image image = layer_image(l, base, depth.texels[i]);
    tg_sl_filter_image(l, &image, linear, at, i ? behind : colour);
    if (i) tg_sl_blend(l, colour, behind, depth.share);
  }
}

/* ---- The functions ---- */

// Its width, height and layers, at a level.
static void size_of(tg_sl_lowering *l, const tg_sl_arguments *c, tg_value level, tg_value size[3]) {
  const tg_sl_texture *texture = texture_of(l, c);
  for (int axis = 0; axis < 3; axis++) size[axis] = U(0);
  if (texture->grid < 0) return;
  const tg_sl_image base = tg_sl_base_image(l, texture),
                    image = shape_of(c) == TG_SL_FLAT ? base : layer_image(l, base, U(0));
  for (int axis = 0; axis < 2; axis++)
    size[axis] = level == U(0) ? image.size[axis] : OP2(SMAX, OP2(SHR, image.size[axis], level), U(1));
  size[2] = layer_count(l, &base);
}

void tg_sl_texture_size(tg_sl_lowering *l, const tg_sl_arguments *c, tg_value *result) {
  tg_value size[3];
  size_of(l, c, *c->values[1], size);
  memcpy(result, size, (size_t)c->node->type->scalars * sizeof *size);
}

// Fields hold floats, so an isampler or a usampler reads their whole parts.
static void finish_colour(tg_sl_lowering *l, const tg_sl_arguments *c, tg_value *colour) {
  const bool absent = texture_of(l, c)->grid < 0;
  for (int i = 0; i < 4; i++)
    colour[i] = tg_sl_convert(l, absent ? F(i == 3) : colour[i], TG_SL_FLOAT, c->node->type->kind);
}

static int offset_count(const tg_sl_arguments *c, int argument) {
  return c->node->builtin->flags & TG_SL_OFFSET ? c->node->items[argument]->type->scalars : 0;
}

// Off the texture it gives zero, as WebGL2 does.
static void fetch(tg_sl_lowering *l, const tg_sl_arguments *c, const tg_sl_texture *texture,
                  tg_value *colour) {
  const bool mipmap = has_mipmap(c, texture);
  const tg_value wanted = *c->values[2],
                 top = mipmap ? OP1(TO_INT, tg_sl_mipmap_levels(l->builder, texture->grid)) : U(0);
  tg_value inside = wanted == U(0) ? B(true) : OP1(NOT, OP2(ILT, top, wanted)), size[3] = {0}, given[3] = {0},
           at[3] = {0};
  const tg_value level = mipmap ? IF(inside, wanted, U(0)) : U(0);
  size_of(l, c, level, size);
  for (int axis = 0; axis < c->node->items[1]->type->scalars; axis++) {
    given[axis] = OP2(IADD, c->values[1][axis], axis < offset_count(c, 3) ? c->values[3][axis] : U(0));
    const tg_value fits = OP2(ILT, given[axis], size[axis]);
    at[axis] = IF(fits, given[axis], U(0));
    inside = OP2(AND, inside, fits);
  }
  tg_sl_image image = tg_sl_base_image(l, texture);
  if (shape_of(c) != TG_SL_FLAT) image = layer_image(l, image, at[2]);
  tg_sl_texel(l, &image, at, colour);
  tg_value smaller[4] = {0};
  if (mipmap) {
    image = tg_sl_level_image(l, texture, OP2(SMAX, level, U(1)));
    for (int axis = 0; axis < 2; axis++) at[axis] = OP2(SMIN, at[axis], OP2(ISUB, image.size[axis], U(1)));
    tg_sl_texel(l, &image, at, smaller);
  }
  for (int i = 0; i < 4; i++)
    colour[i] =
        SUSPECT(OFF_TEXTURE, "texelFetch off the texture, which only WebGL2 defines (x, y)", OP1(NOT, inside),
                IF(inside, IF(OP2(IEQ, level, U(0)), colour[i], smaller[i]), F(0)), given[0], given[1]);
}

void tg_sl_fetch(tg_sl_lowering *l, const tg_sl_arguments *c, tg_value *result) {
  const tg_sl_texture *texture = texture_of(l, c);
  if (texture->grid >= 0) fetch(l, c, texture, result);
  finish_colour(l, c, result);
}

bool tg_sl_is_biased_to_base(const tg_sl_node *call) {
  const tg_sl_node *bias = call->items[call->item_count - 1];
  return call->item_count > 2 && bias->kind == TG_SL_UNARY && *bias->op == '-' &&
         bias->a->kind == TG_SL_LITERAL && tg_from_bits(*bias->a->bits) >= HIGHEST_LEVEL;
}

// Whether a value is seen to change by the same amount from each fragment to the next.
static bool is_linear(const tg_builder *builder, tg_value value, int *budget) {
  const tg_instruction *in = &builder->code[value];
  if (!(in->varies & TG_VARIES_CELL) || in->op == TG_OP_CELL) return true;
  const bool sum = in->op == TG_OP_ADD || in->op == TG_OP_SUB || in->op == TG_OP_NEG ||
                   in->op == TG_OP_IADD || in->op == TG_OP_ISUB || in->op == TG_OP_FROM_INT;
  const bool scales = (in->op == TG_OP_MUL || in->op == TG_OP_DIV) &&
                      !(builder->code[in->operand[1]].varies & TG_VARIES_CELL);
  const bool scaled = in->op == TG_OP_MUL && !(builder->code[in->operand[0]].varies & TG_VARIES_CELL);
  bool linear = --*budget > 0 && (sum || scales || scaled);
  for (int k = 0; linear && k < tg_op_operands(in->op); k++)
    linear = is_linear(builder, in->operand[k], budget);
  return linear;
}

// A driver may choose one level for a whole square of four fragments, from the slopes along its first row and
// column. Unless the place is linear, those can be far from this fragment's own.
static tg_value level_of_square(tg_sl_lowering *l, tg_value level, const tg_value *uv) {
  int budget = 200;
  if (is_linear(l->builder, uv[0], &budget) && is_linear(l->builder, uv[1], &budget)) return level;
  return PLUS(OP2(MAX, level, F(-2)), TIMES(tg_sl_whim(l), F(4)));
}

// log2 of the texels that one fragment spans, along the axis where that is more. `bias` is that argument's
// number.
static tg_value level_for(tg_sl_lowering *l, const tg_sl_arguments *c, const tg_value *size,
                          const tg_value *uv, int bias) {
  const int flags = c->node->builtin->flags;
  if (flags & TG_SL_LOD) return *c->values[2];
  if (!(flags & TG_SL_GRAD) && tg_sl_is_biased_to_base(c->node)) return F(0);
  tg_value slopes[2][4], squares[2];
  if (!(flags & TG_SL_GRAD)) tg_sl_differentiate(l, c->node, uv, 2, slopes);
  for (int axis = 0; axis < 2; axis++) {
    const tg_value *slope = flags & TG_SL_GRAD ? c->values[2 + axis] : slopes[axis];
    const tg_value texels[2] = {TIMES(slope[0], OP1(FROM_INT, size[0])),
                                TIMES(slope[1], OP1(FROM_INT, size[1]))};
    squares[axis] = tg_sl_dot(l, texels, 1, texels, 2);
  }
  tg_value level = TIMES(MATHS(LOG, OP2(MAX, OP2(MAX, squares[0], squares[1]), F(0x1p-100f))), F(0.7213475f));
  if (l->builder->unrounded && !(flags & TG_SL_GRAD)) level = level_of_square(l, level, uv);
  return bias < c->node->item_count ? PLUS(level, *c->values[bias]) : level;
}

static void sample(tg_sl_lowering *l, const tg_sl_arguments *c, const tg_sl_texture *texture,
                   tg_value *colour) {
  const int flags = c->node->builtin->flags, given = c->node->items[1]->type->scalars;
  const int offset = flags & TG_SL_GRAD ? 4 : flags & TG_SL_LOD ? 3 : 2;
  const bool linear = texture->filter != TG_SL_NEAREST;
  tg_value at[3] = {0}, size[3] = {0};
  for (int axis = 0; axis < (shape_of(c) == TG_SL_FLAT ? 2 : 3); axis++)
    at[axis] =
        flags & TG_SL_PROJECTS ? OVER(c->values[1][axis], c->values[1][given - 1]) : c->values[1][axis];
  size_of(l, c, U(0), size);
  const tg_value level =
      has_mipmap(c, texture) ? level_for(l, c, size, at, offset + !!(flags & TG_SL_OFFSET)) : F(0);
  for (int axis = 0; axis < offset_count(c, offset); axis++)
    at[axis] = PLUS(at[axis], OVER(OP1(FROM_SIGNED, c->values[offset][axis]), OP1(FROM_INT, size[axis])));

  const tg_sl_image base = tg_sl_base_image(l, texture);
  if (shape_of(c) != TG_SL_FLAT)
    sample_layers(l, shape_of(c), base, linear, at, colour);
  else if (level != F(0))
    tg_sl_filter_mipmap(l, texture, level, at, colour);
  else
    tg_sl_filter_image(l, &base, linear, at, colour);
}

void tg_sl_sample(tg_sl_lowering *l, const tg_sl_arguments *c, tg_value *result) {
  const tg_sl_texture *texture = texture_of(l, c);
  if (texture->grid >= 0) sample(l, c, texture, result);
  finish_colour(l, c, result);
}
