// What can be known of values before they are computed, by us or by a driver's compiler.
#include "glsl/private.h"

#include <math.h>

enum { MOST_COMPARISONS = 64, DEEPEST = 4 };

// When `tries` run out, the answer is yes.
static bool may_be_same(const tg_instruction *code, tg_value a, tg_value b, bool precise, int *tries) {
  const tg_instruction *first = &code[a], *second = &code[b];
  if (a == b) return true;
  if (first->op == TG_OP_GET || second->op == TG_OP_GET) return first->varies && second->varies;
  if (first->op != second->op || tg_op_operands(first->op) == 0 || first->index != second->index)
    return false;
  if (--*tries < 0) return true;
  const tg_value *p = first->operand, *q = second->operand;
  if (tg_op_operands(first->op) == 1) return may_be_same(code, p[0], q[0], precise, tries);
  if (first->op == TG_OP_SELECT && precise) // it keeps each arm, so the arms must pair off
    p++, q++;
  else if (first->op == TG_OP_SELECT) // a compiler may know a condition that we do not, and so drop an arm
    return may_be_same(code, p[1], q[1], precise, tries) || may_be_same(code, p[2], q[2], precise, tries) ||
           may_be_same(code, p[1], q[2], precise, tries) || may_be_same(code, p[2], q[1], precise, tries);
  return (may_be_same(code, p[0], q[0], precise, tries) && may_be_same(code, p[1], q[1], precise, tries)) ||
         (may_be_same(code, p[0], q[1], precise, tries) && may_be_same(code, p[1], q[0], precise, tries));
}

bool tg_glsl_may_be_same(const tg_instruction *code, tg_value a, tg_value b, bool precise) {
  return may_be_same(code, a, b, precise, &(int){MOST_COMPARISONS});
}

// Either one also means that the value is no NaN.
enum { ABOVE = 1, BELOW = 2 };

// The leaves are within 2^24, and each level at most doubles that.
static int bounds_of(const tg_instruction *code, tg_value value, int depth) {
  const tg_instruction *in = &code[value];
  if (in->op == TG_OP_CONST) return fabsf(tg_from_bits(in->index)) <= 0x1p24f ? ABOVE | BELOW : 0;
  if (in->op == TG_OP_FROM_INT) return ABOVE | BELOW;
  const bool sum = in->op == TG_OP_ADD || in->op == TG_OP_SUB;
  if (!depth || !(sum || in->op == TG_OP_MIN || in->op == TG_OP_MAX)) return 0;
  const int a = bounds_of(code, in->operand[0], depth - 1), b = bounds_of(code, in->operand[1], depth - 1);
  if (sum) return (a & b) == (ABOVE | BELOW) ? ABOVE | BELOW : 0;
  return (a & b) | ((a | b) & (in->op == TG_OP_MIN ? ABOVE : BELOW));
}

bool tg_glsl_is_bounded(const tg_instruction *code, tg_value value) {
  return bounds_of(code, value, DEEPEST) == (ABOVE | BELOW);
}
