// Expressions. Operands and arguments are worked out from left to right.
#include "shader/builtins.h"

static tg_value *unary(tg_sl_lowering *l, const tg_sl_node *node) {
  const tg_value *a = tg_sl_evaluate(l, node->a);
  tg_value *result = tg_sl_row(l, node->type->scalars);
  for (int i = 0; i < node->type->scalars; i++)
    result[i] = *node->op == '+'                  ? a[i]
                : *node->op == '!'                ? OP1(NOT, a[i])
                : *node->op == '~'                ? OP2(IXOR, a[i], U(UINT32_MAX))
                : node->type->kind == TG_SL_FLOAT ? OP1(NEG, a[i])
                                                  : OP2(ISUB, U(0), a[i]);
  return result;
}

// A literal has no precision of its own, and takes that of the operation that uses it.
static tg_value *as_operand(tg_sl_lowering *l, const tg_sl_node *operand, tg_sl_precision precision,
                            tg_value *values) {
  return operand->precision == TG_SL_REDUCED ? values
                                             : tg_sl_with_precision(l, precision, operand->type, values);
}

static tg_sl_precision operating_precision(const tg_sl_node *node) {
  return node->a->precision > node->b->precision ? node->a->precision : node->b->precision;
}

static tg_value *binary(tg_sl_lowering *l, const tg_sl_node *last) {
  int count;
  const tg_sl_node **operators = tg_sl_operators_of(l->job, last, &count);
  tg_value *a = tg_sl_evaluate(l, operators[0]->a);
  for (int i = 0; i < count; i++) {
    const tg_sl_node *node = operators[i];
    const tg_value *b = as_operand(l, node->b, operating_precision(node), tg_sl_evaluate(l, node->b));
    tg_sl_stand_at(l, node->place);
    a = as_operand(l, node->a, operating_precision(node), a);
    a = tg_sl_with_precision(l, node->precision, node->type, tg_sl_operate(l, node->op, node, a, b));
  }
  return a;
}

static bool is_cheap(const tg_sl_node *node) { return !node->effects && node->cost < TG_SL_DEAR; }

static tg_value *choice(tg_sl_lowering *l, const tg_sl_node *node) {
  const tg_value condition = *tg_sl_evaluate(l, node->a);
  const tg_instruction *known = &l->builder->code[condition];
  if (known->op == TG_OP_CONST) return tg_sl_evaluate(l, known->index ? node->b : node->c);
  const int count = node->type->scalars;
  tg_value *result = tg_sl_row(l, count);
  if (is_cheap(node->b) && is_cheap(node->c)) {
    const tg_value *b = tg_sl_evaluate(l, node->b), *c = tg_sl_evaluate(l, node->c), yes = B(true),
                   no = B(false);
    for (int i = 0; i < count; i++)
      result[i] = c[i] == no    ? OP2(AND, condition, b[i])
                  : b[i] == yes ? OP2(OR, condition, c[i])
                                : IF(condition, b[i], c[i]);
    return result;
  }
  for (int i = 0; i < count; i++)
    result[i] = tg_ir_variable(l->builder, tg_sl_ir_type(tg_sl_kind_at(node->type, i)), 1);
  tg_ir_if(l->builder, condition);
  for (int arm = 0; arm < 2; arm++) {
    if (arm) tg_ir_else(l->builder);
    const tg_value *values = tg_sl_evaluate(l, arm ? node->c : node->b);
    for (int i = 0; i < count; i++) tg_ir_set(l->builder, result[i], values[i]);
  }
  tg_ir_end(l->builder);
  for (int i = 0; i < count; i++) result[i] = tg_ir_get(l->builder, result[i]);
  return result;
}

/* ---- Assignments ---- */

// As `trace` shows it.
static const char *spelling(tg_sl_lowering *l, const tg_sl_node *target) {
  if (target->kind == TG_SL_VARIABLE) return target->symbol->word->text;
  const char *whole = spelling(l, target->a);
  if (target->op) return tg_sl_format(l->job, "%s.%s", whole, target->op);
  if (target->kind == TG_SL_PICK)
    return tg_sl_format(l->job, "%s[%d]", whole, target->offset / target->type->scalars);
  return tg_sl_format(l->job, "%s[%s]", whole,
                      target->b->kind == TG_SL_VARIABLE ? spelling(l, target->b) : "...");
}

tg_value *tg_sl_put(tg_sl_lowering *l, const tg_sl_node *target, const tg_sl_reference *reference,
                    tg_value *values) {
  values = tg_sl_with_precision(l, target->precision, target->type, values);
  tg_sl_stand_at(l, target->place);
  tg_sl_write(l, reference, values);
  if (l->checking) tg_sl_show(l, target->place, spelling(l, target), target->type, values);
  return values;
}

// `a += b` reads a after it has worked b out, as drivers do.
static tg_value *assignment(tg_sl_lowering *l, const tg_sl_node *node) {
  const tg_sl_reference target = tg_sl_refer(l, node->a);
  tg_value *given = tg_sl_evaluate(l, node->b);
  tg_sl_stand_at(l, node->place);
  if (node->op) given = as_operand(l, node->b, operating_precision(node), given);
  tg_value *old = node->op ? tg_sl_read(l, &target) : NULL;
  tg_value *stored =
      tg_sl_put(l, node->a, &target, old ? tg_sl_operate(l, node->op, node, old, given) : given);
  return node->kind == TG_SL_POSTFIX ? old : stored;
}

/* ---- Constructors and calls ---- */

static tg_value *construct(tg_sl_lowering *l, const tg_sl_node *node) {
  const tg_sl_type *type = node->type, *first = node->items[0]->type;
  const bool resizes = tg_sl_is_matrix(type) && tg_sl_is_matrix(first);
  tg_value *given = tg_sl_row(l, resizes ? first->scalars : type->scalars);
  int count = 0;
  for (int k = 0; k < node->item_count; k++) {
    const tg_sl_type *from = node->items[k]->type;
    const tg_value *values = tg_sl_evaluate(l, node->items[k]);
    for (int i = 0; i < from->scalars && (resizes || count < type->scalars); i++)
      given[count++] = tg_sl_is_basic(type) ? tg_sl_convert(l, values[i], from->kind, type->kind) : values[i];
  }
  if (count == type->scalars && !resizes) return given;

  tg_value *result = tg_sl_row(l, type->scalars);
  for (int i = 0; i < type->scalars; i++) {
    const int row = i % type->rows, column = i / type->rows;
    if (!resizes)
      result[i] = !tg_sl_is_matrix(type) || row == column ? *given : F(0);
    else
      result[i] =
          row < first->rows && column < first->columns ? given[column * first->rows + row] : F(row == column);
  }
  return result;
}

// An `out` parameter starts with what its argument holds. GLSL leaves that open, and shaders rely on it.
static tg_value *call(tg_sl_lowering *l, const tg_sl_node *node) {
  tg_sl_symbol *const *parameters = node->symbol->parameters;
  const int count = node->item_count;
  tg_sl_charge(l->job, l->work, 16 * (int64_t)count, node->place);
  tg_sl_reference *targets = TG_SL_NEW(l->job, tg_sl_reference, count);
  tg_value **values = TG_SL_NEW(l->job, tg_value *, count);
  for (int i = 0; i < count; i++) {
    targets[i] = tg_sl_refer(l, node->items[i]);
    tg_sl_stand_at(l, node->items[i]->place);
    const bool by_value = parameters[i]->copying == TG_SL_COPY_IN;
    values[i] = tg_sl_with_precision(l, parameters[i]->precision, parameters[i]->type,
                                     (by_value ? tg_sl_read : tg_sl_peek)(l, &targets[i]));
  }
  for (int i = 0; i < count; i++) {
    const bool given = parameters[i]->copying & TG_SL_COPY_IN,
               unsure = parameters[i]->copying != TG_SL_COPY_IN && targets[i].store->assigned;
    tg_sl_store *store = l->stores[parameters[i]->number] =
        tg_sl_make_store(l, parameters[i], values[i], given && !unsure);
    if (given && unsure) tg_sl_copy_flags(l, &targets[i], store);
    if (given) tg_sl_show(l, parameters[i]->place, parameters[i]->word->text, parameters[i]->type, values[i]);
  }
  tg_value *result = tg_sl_inline(l, node->symbol, tg_sl_site_of(l, node));
  for (int i = 0; i < count; i++) {
    if (!(parameters[i]->copying & TG_SL_COPY_OUT)) continue;
    const tg_sl_reference own = tg_sl_whole(l, l->stores[parameters[i]->number], parameters[i]->type);
    tg_sl_stand_at(l, parameters[i]->place);
    tg_sl_put(l, node->items[i], &targets[i], tg_sl_read(l, &own));
  }
  tg_sl_stand_at(l, node->place);
  return result;
}

static tg_value *call_builtin(tg_sl_lowering *l, const tg_sl_node *node) {
  const tg_sl_builtin *builtin = node->builtin;
  tg_sl_arguments c = {
      .node = node, .kind = node->items[0]->type->kind, .size = node->items[0]->type->scalars};
  const int count = node->item_count - !!(builtin->flags & TG_SL_WRITES_LAST);
  for (int i = 0; i < count; i++) {
    tg_value *values = tg_sl_evaluate(l, node->items[i]);
    c.values[i] =
        node->items[0]->type->has_sampler ? values : as_operand(l, node->items[i], node->precision, values);
  }
  tg_sl_stand_at(l, node->place);
  tg_value *result = tg_sl_row(l, node->type->scalars);
  if (builtin->whole) builtin->whole(l, &c, result);
  for (int i = 0; !builtin->whole && i < node->type->scalars; i++) {
    tg_value a[TG_SL_MAX_ARGUMENTS] = {0};
    for (int k = 0; k < count; k++) a[k] = c.values[k][node->items[k]->type->scalars > 1 ? i : 0];
    result[i] = builtin->each(l, &c, a);
    // This sum is rounded, so verify/sensitivity.c moves it: by about 2^-20, however small the result is.
    if (builtin->flags & TG_SL_ROUGH && l->builder->unrounded)
      result[i] = MINUS(PLUS(result[i], F(0x1.8p-7f)), F(0x1.8p-7f));
  }
  return tg_sl_with_precision(l, node->precision, node->type, result);
}

static tg_value *any_expression(tg_sl_lowering *l, const tg_sl_node *node) {
  switch (node->kind) {
  case TG_SL_LITERAL: {
    tg_value *value = tg_sl_row(l, 1);
    *value = tg_sl_constant_of(l, node->type->kind, *node->bits);
    return value;
  }
  case TG_SL_UNARY: return unary(l, node);
  case TG_SL_BINARY: return binary(l, node);
  case TG_SL_CHOICE: return choice(l, node);
  case TG_SL_ASSIGN:
  case TG_SL_POSTFIX: return assignment(l, node);
  case TG_SL_COMMA: tg_sl_evaluate(l, node->a); return tg_sl_evaluate(l, node->b);
  case TG_SL_CONSTRUCT: return construct(l, node);
  case TG_SL_CALL: return call(l, node);
  case TG_SL_BUILTIN: return call_builtin(l, node);
  default: {
    const tg_sl_reference reference = tg_sl_refer(l, node);
    tg_sl_stand_at(l, node->place);
    return tg_sl_read(l, &reference);
  }
  }
}

// The row that it gives must not be changed: a variable may be made of it.
tg_value *tg_sl_evaluate(tg_sl_lowering *l, const tg_sl_node *node) {
  tg_sl_descend(l->job, node->place);
  tg_sl_charge(l->job, l->work, 1, node->place);
  tg_value *values = any_expression(l, node);
  l->job->depth--;
  return values;
}
