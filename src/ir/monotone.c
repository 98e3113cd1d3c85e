#include "ir/monotone.h"

#include "ir/builder.h"

#include <math.h>
#include <stdlib.h>

// How a value answers a rise in a moving field. One that RISES always has a known range.
typedef enum trend { STILL, RISES, UNKNOWN } trend;

typedef struct fact {
  trend trend;
  tg_range range;
} fact;

static const tg_range anything = {-INFINITY, INFINITY};

static bool is_known(tg_range range) { return isfinite(range.low) && isfinite(range.high); }

static tg_range hull(tg_range a, tg_range b) {
  return (tg_range){fminf(a.low, b.low), fmaxf(a.high, b.high)};
}

// Each of these operations takes its extremes at the ends of its operands' ranges.
static tg_range corners(tg_op op, tg_range a, tg_range b) {
  tg_range range = {INFINITY, -INFINITY};
  if (!is_known(a) || !is_known(b) || (op == TG_OP_DIV && b.low <= 0 && b.high >= 0)) return anything;
  for (int i = 0; i < 4; i++) {
    const float value =
        tg_from_bits(tg_evaluate(op, tg_bits(i & 1 ? a.high : a.low), tg_bits(i & 2 ? b.high : b.low), 0));
    range = hull(range, (tg_range){value, value});
  }
  return range;
}

static tg_range range_of(const tg_instruction *in, const fact *facts) {
  const tg_range a = facts[in->operand[0]].range, b = facts[in->operand[1]].range,
                 c = facts[in->operand[2]].range;
  switch (in->op) {
  case TG_OP_ADD:
  case TG_OP_SUB:
  case TG_OP_MUL:
  case TG_OP_DIV:
  case TG_OP_MIN:
  case TG_OP_MAX: return corners(in->op, a, b);
  case TG_OP_NEG:
  case TG_OP_FLOOR: return corners(in->op, a, a);
  case TG_OP_SQRT: return a.low >= 0 ? corners(in->op, a, a) : anything;
  case TG_OP_ABS: return is_known(a) ? (tg_range){0, fmaxf(-a.low, a.high)} : anything;
  case TG_OP_SELECT: return is_known(b) && is_known(c) ? hull(b, c) : anything;
  case TG_OP_FROM_INT:
  case TG_OP_FROM_SIGNED: return (tg_range){-0x1p31f, 0x1p31f};
  default: return anything;
  }
}

static bool is_weight(const fact *f) { return f->trend == STILL && f->range.low >= 0; }

// Whether the operation keeps order in those of its operands that move.
static bool keeps_order(const tg_instruction *in, const fact *facts) {
  const fact *a = &facts[in->operand[0]], *b = &facts[in->operand[1]];
  switch (in->op) {
  case TG_OP_ADD:
  case TG_OP_MIN:
  case TG_OP_MAX:
  case TG_OP_FLOOR:
  case TG_OP_SQRT: return true;
  case TG_OP_SUB: return b->trend == STILL;
  case TG_OP_MUL: return is_weight(a) || is_weight(b);
  case TG_OP_DIV: return is_weight(b);
  case TG_OP_SELECT: return a->trend == STILL;
  default: return false;
  }
}

static fact fact_of(const tg_instruction *in, const fact *facts, const tg_field_set *moving,
                    const tg_range *ranges) {
  const bool reads = tg_op_is(in->op, TG_OF_FIELD), moves = reads && tg_set_has(moving, (int)in->index);
  fact self = {moves ? RISES : STILL, reads ? ranges[in->index] : range_of(in, facts)};
  for (int k = 0; k < tg_op_operands(in->op); k++)
    if (facts[in->operand[k]].trend > self.trend) self.trend = facts[in->operand[k]].trend;
  if (tg_op_is(in->op, TG_STATEMENT) ||
      (self.trend == RISES && !(is_known(self.range) && (in->op == TG_OP_LOAD || keeps_order(in, facts)))))
    self.trend = UNKNOWN;
  return self;
}

bool tg_kernel_monotony(const tg_kernel *kernel, const tg_uniforms *uniforms, const tg_range *ranges,
                        tg_monotony *monotony) {
  const tg_field_set moving = tg_kernel_access(kernel).writes;
  fact *facts = calloc((size_t)kernel->length + 1, sizeof *facts);
  uint32_t *bits = calloc((size_t)kernel->length + 1, sizeof *bits);
  const bool ok = facts && bits;
  *monotony = TG_MONOTONE_PATHS;
  if (ok) tg_kernel_evaluate_uniform(kernel, uniforms, bits);
  for (int i = 0; ok && i < kernel->length; i++) {
    const tg_instruction *in = &kernel->code[i];
    const float value = tg_from_bits(bits[i]);
    facts[i] =
        in->varies & TG_VARIES_CELL ? fact_of(in, facts, &moving, ranges) : (fact){STILL, {value, value}};
    if (in->op == TG_OP_ADD && facts[in->operand[0]].trend && facts[in->operand[1]].trend)
      *monotony = TG_MONOTONE_SUMS;
  }
  for (int i = 0; ok && i < kernel->output_count; i++)
    if (facts[kernel->outputs[i].value].trend == UNKNOWN) *monotony = TG_NOT_MONOTONE;
  free(facts);
  free(bits);
  return ok;
}

// ---- Which neighbours a cell uses ----

static int find_offset(const tg_offsets *stencil, const int offset[TG_AXES]) {
  int i = 0;
  while (i < stencil->count && memcmp(stencil->offsets[i], offset, sizeof *stencil->offsets) != 0) i++;
  return i;
}

bool tg_offsets_add(tg_offsets *stencil, const int offset[TG_AXES]) {
  if (find_offset(stencil, offset) < stencil->count) return true;
  if (stencil->count == TG_MAX_OFFSETS) return false;
  memcpy(stencil->offsets[stencil->count++], offset, sizeof *stencil->offsets);
  return true;
}

bool tg_offsets_add_loads(tg_offsets *stencil, const tg_kernel *kernel, const tg_field_set *fields) {
  TG_EACH_OP (in, kernel, TG_OP_LOAD)
    if (tg_set_has(fields, (int)in->index) && !tg_offsets_add(stencil, in->offset)) return false;
  return true;
}

// The condition under which operand `k` matters to its instruction. `values` are the kernel's, in the
// builder.
static tg_value matters(tg_builder *b, const tg_instruction *in, int k, const tg_value *values) {
  const tg_value first = values[in->operand[0]];
  if (in->op == TG_OP_SELECT && k) return k == 1 ? first : tg_ir_unary(b, TG_OP_NOT, first);
  if (in->op == TG_OP_MUL) return tg_ir_binary(b, TG_OP_NE, values[in->operand[1 - k]], tg_ir_float(b, 0));
  return tg_ir_bool(b, true);
}

// Works back from the outputs. `used` starts out false.
static tg_value gather_bits(tg_builder *b, const tg_kernel *kernel, const tg_offsets *stencil,
                            const tg_value *values, tg_value *used) {
  const tg_field_set moving = tg_kernel_access(kernel).writes;
  tg_value bits = tg_ir_uint(b, 0);
  for (int i = 0; i < kernel->output_count; i++) used[kernel->outputs[i].value] = tg_ir_bool(b, true);
  for (int i = kernel->length - 1; i >= 0; i--) {
    const tg_instruction *in = &kernel->code[i];
    for (int k = 0; k < tg_op_operands(in->op); k++)
      used[in->operand[k]] = tg_ir_binary(b, TG_OP_OR, used[in->operand[k]],
                                          tg_ir_binary(b, TG_OP_AND, used[i], matters(b, in, k, values)));
    if (in->op != TG_OP_LOAD || !tg_set_has(&moving, (int)in->index) || tg_offset_is_zero(in->offset))
      continue;
    tg_instruction beyond = {.op = TG_OP_BEYOND};
    memcpy(beyond.offset, in->offset, sizeof in->offset);
    const tg_value counts =
        tg_ir_binary(b, TG_OP_AND, used[i], tg_ir_unary(b, TG_OP_NOT, tg_ir_add(b, beyond)));
    const tg_value bit = tg_ir_uint(b, 1u << find_offset(stencil, in->offset));
    bits = tg_ir_binary(b, TG_OP_IOR, bits, tg_ir_select(b, counts, bit, tg_ir_uint(b, 0)));
  }
  return bits;
}

bool tg_kernel_used_neighbours(const tg_kernel *kernel, const tg_offsets *stencil, tg_arena *arena,
                               tg_kernel *result, tg_error *error) {
  tg_builder b;
  tg_value *values = TG_NEW(arena, tg_value, kernel->length + 1),
           *used = TG_NEW(arena, tg_value, kernel->length + 1);
  bool ok = (tg_builder_init(&b) && values && used) || tg_fail_memory(error);
  if (ok) {
    tg_ir_inline(&b, kernel, values, NULL, NULL);
    for (int i = 0; i < kernel->length; i++) used[i] = tg_ir_bool(&b, false);
    const tg_output output = {
        -1, tg_ir_unary(&b, TG_OP_FLOAT_OF, gather_bits(&b, kernel, stencil, values, used))};
    ok = tg_builder_finish(&b, &output, 1, arena, result, error);
  }
  tg_builder_free(&b);
  return ok;
}
