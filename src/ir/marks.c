#include "ir/marks.h"

void tg_ir_show(tg_builder *builder, const char *name, const tg_value *values, int count, bool is_signed) {
  for (int i = 0; builder->annotate && i < count && i < TG_MAX_SHOWN; i++)
    tg_ir_add(builder, (tg_instruction){.op = TG_OP_SHOW,
                                        .operand = {values[i]},
                                        .index = (uint32_t)i | (is_signed ? TG_SHOW_SIGNED : 0),
                                        .name = name});
}

tg_value tg_ir_suspect(tg_builder *builder, tg_fault kind, const char *what, tg_value wrong, tg_value result,
                       const tg_value *operands, int count) {
  if (!builder->annotate) return result;
  if (count > 2) count = 2;
  return tg_ir_add(builder, (tg_instruction){.op = TG_OP_SUSPECT,
                                             .operand = {wrong, result, count > 0 ? operands[0] : 0,
                                                         count > 1 ? operands[1] : 0},
                                             .index = 4 * kind + (uint32_t)count,
                                             .name = what});
}

// A constant must stay one, since a front end may need its value.
bool tg_fits_16_bits(uint32_t bits) {
  const int exponent = (int)(bits >> 23 & 0xff) - 127;
  return !bits || (bits % (1 << 13) == 0 && exponent >= -14 && exponent <= 15);
}

tg_value tg_ir_mediump(tg_builder *builder, tg_value value) {
  if (!builder->annotate || builder->failure) return value;
  const tg_instruction *in = &builder->code[value];
  const bool plain = in->type != TG_FLOAT || (in->op == TG_OP_CONST && tg_fits_16_bits(in->index)) ||
                     in->op == TG_OP_MEDIUMP;
  return plain ? value : tg_ir_unary(builder, TG_OP_MEDIUMP, value);
}
