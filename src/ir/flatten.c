// Takes the depth out of deeply nested branches. A run of cases that return, or a long `else if`, nests one
// level for each case, and drivers have limits: llvmpipe runs both arms of a branch inside 80 others.
//
// An IF with too many levels inside it is *opened*. Each of its arms gets a flag, and the code between two
// such IFs, ELSEs or ENDs becomes a *segment* that tests the flag of the arm that it was in:
//
//   if a                 set then1, a;  set else1, not a
//     X                  if then1  X
//   else          ==>    if else1  set then2, b;  set else2, not b
//     if b  Y            if then2  Y
//     else  Z            if else2  Z
//
// The flags, and the variables of opened arms, are declared at the *base*: the start of the innermost loop,
// or of the kernel. A value that outlives its segment passes through a variable too.
#include "ir/flow_passes.h"

#include "ir/scopes.h"

enum { MOST_LEVELS = 32, TOP = -1 };

typedef struct note {
  tg_value scope; // the IF, ELSE or LOOP that holds it, or TOP. That of an ELSE or an END is its IF's
  tg_value head;  // for an ELSE or an END, its IF or LOOP
  tg_value base;  // a LOOP, or TOP
  int levels;     // within an IF or a LOOP, itself included
  int segment;
  bool crosses;      // a later segment uses its value
  tg_value flags[2]; // an opened IF's two, or in the first, the variable of a value that crosses
} note;

typedef struct flattener {
  const tg_kernel *kernel;
  note *notes;
  tg_value *values;
  tg_builder builder;
} flattener;

static tg_value head_of(const flattener *f, tg_value at) {
  const tg_op op = f->kernel->code[at].op;
  return op == TG_OP_ELSE || op == TG_OP_END ? f->notes[at].head : at;
}

// For an IF, its ELSE or its END.
static bool is_opened(const flattener *f, tg_value at) {
  return at != TOP && f->kernel->code[head_of(f, at)].op == TG_OP_IF &&
         f->notes[head_of(f, at)].levels > MOST_LEVELS;
}

// Gives whether any IF is to be opened.
static bool measure(flattener *f) {
  note *notes = f->notes;
  bool any = false;
  for (tg_value at = 0, scope = TOP; at < f->kernel->length; at++) {
    const tg_op op = f->kernel->code[at].op;
    if (op == TG_OP_ELSE || op == TG_OP_END) {
      notes[at].head = head_of(f, scope);
      scope = notes[scope].scope;
    }
    notes[at].scope = scope;
    notes[at].base = scope == TOP || f->kernel->code[scope].op == TG_OP_LOOP ? scope : notes[scope].base;
    if (op == TG_OP_IF || op == TG_OP_ELSE || op == TG_OP_LOOP) scope = at;
    if (op != TG_OP_END) continue;
    const int levels = ++notes[notes[at].head].levels;
    if (scope != TOP && notes[head_of(f, scope)].levels < levels) notes[head_of(f, scope)].levels = levels;
    any |= is_opened(f, at);
  }
  return any;
}

static void find_crossings(flattener *f) {
  const tg_instruction *code = f->kernel->code;
  for (tg_value at = 0, segment = 0; at < f->kernel->length; at++) {
    f->notes[at].segment = segment;
    for (int k = 0; k < tg_op_operands(code[at].op); k++) {
      const tg_value operand = code[at].operand[k];
      note *used = &f->notes[operand];
      used->crosses |= used->segment != segment && is_opened(f, used->scope) &&
                       code[operand].varies & TG_VARIES_CELL && code[operand].op != TG_OP_VARIABLE;
    }
    segment += is_opened(f, at);
  }
}

static bool is_hoisted(const flattener *f, tg_value at) {
  return f->kernel->code[at].op == TG_OP_VARIABLE && is_opened(f, f->notes[at].scope);
}

static void declare_at_base(flattener *f, tg_value base, tg_value end) {
  for (tg_value at = base + 1; at < end; at++) {
    note *n = &f->notes[at];
    if (n->base != base) continue;
    if (is_hoisted(f, at)) tg_ir_copy(&f->builder, f->kernel, at, f->values, NULL, NULL);
    if (n->crosses) n->flags[0] = tg_ir_variable(&f->builder, f->kernel->code[at].type, 1);
    for (int arm = 0; arm < 2 && f->kernel->code[at].op == TG_OP_IF && is_opened(f, at); arm++)
      n->flags[arm] = tg_ir_variable(&f->builder, TG_BOOL, 1);
  }
}

static void fetch_operands(flattener *f, const tg_instruction *in) {
  for (int k = 0; k < tg_op_operands(in->op); k++)
    if (f->notes[in->operand[k]].crosses)
      f->values[in->operand[k]] = tg_ir_get(&f->builder, f->notes[in->operand[k]].flags[0]);
}

// Copies what lies between a base and its end.
static void copy_body(flattener *f, tg_value base, tg_value end) {
  tg_builder *b = &f->builder;
  bool in_segment = false;
  declare_at_base(f, base, end);
  for (tg_value at = base + 1; at < end; at++) {
    const tg_instruction *in = &f->kernel->code[at];
    const note *n = &f->notes[at];
    if (is_hoisted(f, at)) continue;
    if (!in_segment && is_opened(f, n->scope) && head_of(f, at) == at) {
      tg_ir_if(b, tg_ir_get(b, f->notes[head_of(f, n->scope)].flags[head_of(f, n->scope) != n->scope]));
      in_segment = true;
    }
    fetch_operands(f, in);
    if (is_opened(f, at)) {
      for (int arm = 0; arm < 2 && in->op == TG_OP_IF; arm++) {
        const tg_value condition = f->values[in->operand[0]];
        tg_ir_set(b, n->flags[arm], arm ? tg_ir_unary(b, TG_OP_NOT, condition) : condition);
      }
      if (in_segment) tg_ir_end(b);
      in_segment = false;
    } else if (in->op == TG_OP_LOOP) {
      const tg_value last = tg_loop_end(f->kernel, at);
      tg_ir_copy(b, f->kernel, at, f->values, NULL, NULL);
      copy_body(f, at, last);
      tg_ir_end(b);
      at = last;
    } else {
      tg_ir_copy(b, f->kernel, at, f->values, NULL, NULL);
      if (n->crosses) tg_ir_set(b, n->flags[0], f->values[at]);
    }
  }
}

bool tg_kernel_flatten(tg_kernel *kernel, tg_arena *arena, tg_error *error) {
  flattener f = {kernel, TG_NEW(arena, note, kernel->length), TG_NEW(arena, tg_value, kernel->length),
                 .builder = {0}};
  if (!f.notes || !f.values) return tg_fail_memory(error);
  if (!measure(&f)) return true;
  find_crossings(&f);
  bool ok = tg_builder_init(&f.builder) || tg_fail_memory(error);
  if (ok) copy_body(&f, TOP, kernel->length);
  ok = ok && tg_builder_finish_copy(&f.builder, kernel, f.values, arena, kernel, error);
  tg_builder_free(&f.builder);
  return ok;
}
