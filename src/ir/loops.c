// Counts the turns of loops, and unrolls the short ones.
//
// A loop has a known count if a BREAK depends only on a *counter*: a variable that starts as a constant, and
// that the loop sets once, from itself and constants. The count is found by running just that arithmetic.
// Unrolling then turns the counter into constants, so that offsets and weights made from it fold away.
#include "ir/access.h"
#include "ir/flow_passes.h"
#include "ir/marks.h"
#include "ir/rewrite.h"
#include "ir/scopes.h"

#include <stdlib.h>

// In instructions. A driver's compiling time grows faster than a shader's length.
enum { LONGEST_UNROLLED = 1200, LONGEST_KERNEL = 3000 };
enum { MOST_TURNS_WITH_EXITS = 10 }; // each further BREAK of an unrolled loop nests the turns after it
enum { MOST_STEPS = 24 };            // of the arithmetic on a counter

typedef struct counter {
  const tg_instruction *code;
  tg_value variable, set;
  uint32_t now;
  int steps;
} counter;

// False if the value depends on more than the counter.
static bool evaluate(counter *c, tg_value value, uint32_t *bits) {
  const tg_instruction *in = &c->code[value];
  *bits = in->op == TG_OP_CONST ? in->index : c->now;
  if (in->op == TG_OP_CONST) return true;
  if (in->op == TG_OP_GET) return in->operand[0] == c->variable && value < c->set;
  // Where a phone would round the counter, the loop may not end at all.
  if (in->op == TG_OP_MEDIUMP) return evaluate(c, in->operand[0], bits) && tg_fits_16_bits(*bits);
  if (++c->steps > MOST_STEPS || tg_op_is(in->op, TG_INPUT | TG_STATEMENT | TG_HIGH)) return false;
  uint32_t operand[TG_MAX_OPERANDS] = {0};
  bool all = true;
  for (int k = 0; k < tg_op_operands(in->op); k++) {
    const bool known = evaluate(c, in->operand[k], &operand[k]);
    *bits = operand[k];
    if (known && (operand[k] ? in->op == TG_OP_OR : in->op == TG_OP_AND)) return true;
    all &= known;
  }
  *bits = tg_evaluate(in->op, operand[0], operand[1], operand[2]);
  return all;
}

static bool sets(const tg_instruction *in, tg_value variable) {
  return in->op == TG_OP_SET && in->operand[0] == variable;
}

// Whether the variable that `set` stores is set nowhere else in the loop, and enters it as a constant.
static bool find_start(const tg_instruction *code, const tg_nesting *nesting, tg_value set, uint32_t *start) {
  const tg_value variable = code[set].operand[0], loop = nesting[set].scope;
  if (variable > loop || code[variable].index != 1) return false;
  for (tg_value at = loop; at < nesting[loop].end; at++)
    if (at != set && sets(&code[at], variable)) return false;
  tg_value at = loop;
  while (at > variable && !sets(&code[at], variable)) at--;
  // Inside a further loop, it would not start afresh.
  if (!tg_scope_holds(nesting, nesting[at].scope, loop) || tg_needed_until(code, nesting, at, loop) != loop)
    return false;
  *start = at == variable ? 0 : code[code[at].operand[2]].index;
  return at == variable || code[code[at].operand[2]].op == TG_OP_CONST;
}

// The turn in which `exit` is sure to be taken, from 1, or 0.
static int turn_of_exit(counter c, tg_value exit) {
  for (int turn = 1; turn <= TG_MAX_TURNS; turn++) {
    uint32_t taken, next;
    c.steps = 0;
    const bool known = evaluate(&c, c.code[exit].operand[0], &taken);
    if (known && taken) return turn;
    const tg_op test = c.code[c.code[exit].operand[0]].op;
    c.steps = 0;
    if ((!known && test != TG_OP_OR && test != TG_OP_NOT) || !evaluate(&c, c.code[c.set].operand[2], &next) ||
        next == c.now)
      break;
    c.now = next;
  }
  return 0;
}

// The most turns that a loop can begin, or 0 if that is not known.
static int count_turns(const tg_instruction *code, const tg_nesting *nesting, tg_value loop) {
  for (tg_value exit = loop; exit < nesting[loop].end; exit++) {
    if (code[exit].op != TG_OP_BREAK || nesting[exit].scope != loop) continue;
    if (code[code[exit].operand[0]].op == TG_OP_CONST) return 1;
    for (tg_value set = loop; set < nesting[loop].end; set++) {
      counter c = {.code = code, .variable = code[set].operand[0], .set = set};
      uint32_t next;
      if (code[set].op != TG_OP_SET || nesting[set].scope != loop ||
          !evaluate(&c, code[set].operand[2], &next) || !find_start(code, nesting, set, &c.now))
        continue;
      const int turns = turn_of_exit(c, exit);
      if (turns) return turns;
    }
  }
  return 0;
}

// Marks are left out, so that `check` unrolls as `run` does.
static int length_of(const tg_kernel *kernel, tg_value from, tg_value to) {
  int length = 0;
  for (tg_value at = from; at < to; at++)
    length += kernel->code[at].varies && !tg_op_is(kernel->code[at].op, TG_MARK);
  return length;
}

// Innermost loops go first. `length` is the kernel's, and grows by what is unrolled.
static bool is_worth_unrolling(const tg_kernel *kernel, tg_value loop, tg_value end, int *length) {
  const int turns = (int)kernel->code[loop].index;
  int exits = 0;
  for (tg_value at = loop + 1; at < end; at++) {
    if (kernel->code[at].op == TG_OP_LOOP && turns > 1) return false;
    exits += kernel->code[at].op == TG_OP_BREAK;
  }
  const int64_t added = (int64_t)(turns - 1) * length_of(kernel, loop, end);
  if (!turns || (exits > 1 && turns > MOST_TURNS_WITH_EXITS) ||
      (added && (added > LONGEST_UNROLLED || *length + added > LONGEST_KERNEL)))
    return false;
  *length += (int)added;
  return true;
}

static void unroll(tg_builder *builder, const tg_kernel *kernel, const tg_nesting *nesting, tg_value loop,
                   tg_value *values) {
  const tg_label whole = tg_ir_block(builder);
  for (uint32_t turn = 0; turn < kernel->code[loop].index; turn++) {
    for (tg_value at = loop + 1; at < nesting[loop].end; at++) {
      if (kernel->code[at].op == TG_OP_BREAK && nesting[at].head == loop)
        tg_ir_leave_if(builder, whole, values[kernel->code[at].operand[0]]);
      else
        tg_ir_copy(builder, kernel, at, values, NULL, NULL);
    }
  }
  tg_ir_end(builder);
}

// Counts every loop of `kernel`, in place, and makes a copy with some of them unrolled.
static bool unroll_some(tg_kernel *kernel, tg_arena *arena, bool *changed, tg_error *error) {
  tg_builder builder;
  const tg_nesting *nesting = tg_find_nesting(kernel->code, kernel->length, arena);
  tg_value *values = TG_NEW(arena, tg_value, kernel->length);
  bool ok = (tg_builder_init(&builder) && nesting && values) || tg_fail_memory(error);
  for (tg_value at = 0; ok && at < kernel->length; at++)
    if (kernel->code[at].op == TG_OP_LOOP && !kernel->code[at].index)
      kernel->code[at].index = (uint32_t)count_turns(kernel->code, nesting, at);
  for (int at = 0, length = length_of(kernel, 0, kernel->length); ok && at < kernel->length; at++) {
    if (kernel->code[at].op == TG_OP_LOOP && is_worth_unrolling(kernel, at, nesting[at].end, &length)) {
      unroll(&builder, kernel, nesting, at, values);
      at = nesting[at].end;
      *changed = true;
    } else {
      tg_ir_copy(&builder, kernel, at, values, NULL, NULL);
    }
  }
  ok = ok && tg_builder_finish_copy(&builder, kernel, values, arena, kernel, error);
  tg_builder_free(&builder);
  return ok;
}

bool tg_kernel_unroll(tg_kernel *kernel, tg_arena *arena, tg_error *error) {
  // A front end cannot know which variables a loop will set. A copy does, and so finds more constants.
  bool ok = tg_kernel_rewrite(kernel, NULL, NULL, arena, kernel, error);
  for (bool changed = true; ok && changed && tg_kernel_next(kernel, TG_OP_LOOP, NULL);) {
    changed = false;
    ok = unroll_some(kernel, arena, &changed, error);
  }
  return ok;
}

// The turns of the loops from *at up to the END of the scope that holds it, or more than the limit.
static int64_t total_turns(const tg_kernel *kernel, tg_value at, tg_value end) {
  int64_t total = 0;
  for (; at < end && total <= TG_MAX_TURNS; at++) {
    if (kernel->code[at].op != TG_OP_LOOP) continue;
    const tg_value last = tg_loop_end(kernel, at);
    const int64_t turns = kernel->code[at].index ? kernel->code[at].index : TG_MAX_TURNS + 1;
    total += turns * (1 + total_turns(kernel, at + 1, last));
    at = last;
  }
  return total <= TG_MAX_TURNS ? total : TG_MAX_TURNS + 1;
}

bool tg_kernel_may_overrun(const tg_kernel *kernel) {
  return total_turns(kernel, 0, kernel->length) > TG_MAX_TURNS;
}
