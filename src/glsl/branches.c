// Finds the values that a shader can skip with a branch.
//
// A kernel has no branches: SELECT works out both of its arms and keeps one. That is wasteful where an arm is
// long and seldom taken, as in `x < 3 ? inlet_profile(y) : u`. A value whose every use lies in one arm gets
// that arm's condition as its *predicate*, and writer.c puts such values inside an `if`.
//
// Only conditions that read no field count, such as a test of the position or of a switch. Neighbouring
// threads tend to agree on those, and a branch saves time only when they agree.
#include "glsl/private.h"

enum {
  MAX_ARMS = 64,       // the bits of `within`
  WORTH_A_BRANCH = 48, // operations
};

typedef struct finder {
  const tg_kernel *kernel;
  tg_glsl_predicate arms[MAX_ARMS];
  int arm_count;
  bool *reads_field;
  uint64_t *within; // for each value, a bit for each arm that all of its uses lie in
} finder;

static void find_field_readers(finder *f) {
  for (int i = 0; i < f->kernel->length; i++) {
    const tg_instruction *instruction = &f->kernel->code[i];
    f->reads_field[i] = tg_op_is(instruction->op, TG_OF_FIELD);
    for (int k = 0; k < tg_op_operands(instruction->op); k++)
      f->reads_field[i] |= f->reads_field[instruction->operand[k]];
  }
}

static uint64_t arm_bit(finder *f, tg_value condition, bool wanted) {
  if (f->reads_field[condition]) return 0;
  int arm = 0;
  while (arm < f->arm_count && (f->arms[arm].condition != condition || f->arms[arm].wanted != wanted)) arm++;
  if (arm == MAX_ARMS) return 0;
  if (arm == f->arm_count) f->arms[f->arm_count++] = (tg_glsl_predicate){true, wanted, condition};
  return (uint64_t)1 << arm;
}

static void find_arms(finder *f) {
  const tg_kernel *kernel = f->kernel;
  for (int i = 0; i < kernel->length; i++) f->within[i] = UINT64_MAX;
  for (int i = 0; i < kernel->output_count; i++) f->within[kernel->outputs[i].value] = 0;
  for (int i = kernel->length - 1; i >= 0; i--) {
    const tg_instruction *instruction = &kernel->code[i];
    // A skipped value is zero, and no address may be made from one. A SHIFT needs every thread.
    if (instruction->op == TG_OP_GATHER || instruction->op == TG_OP_SHIFT) f->within[i] = 0;
    for (int k = 0; k < tg_op_operands(instruction->op); k++) {
      const bool is_arm = instruction->op == TG_OP_SELECT && k > 0;
      f->within[instruction->operand[k]] &=
          f->within[i] | (is_arm ? arm_bit(f, instruction->operand[0], k == 1) : 0);
    }
  }
}

static bool can_predicate(const finder *f, const tg_glsl_predicate *predicates, int arm, tg_value value) {
  return f->within[value] >> arm & 1 && !predicates[value].applies && f->arms[arm].condition < value &&
         f->kernel->code[value].varies & TG_VARIES_CELL;
}

const tg_glsl_predicate *tg_glsl_find_branches(const tg_kernel *kernel, tg_arena *arena) {
  finder f = {.kernel = kernel,
              .reads_field = TG_NEW(arena, bool, kernel->length + 1),
              .within = TG_NEW(arena, uint64_t, kernel->length + 1)};
  tg_glsl_predicate *predicates = TG_NEW(arena, tg_glsl_predicate, kernel->length + 1);
  if (!f.reads_field || !f.within || !predicates) return NULL;
  find_field_readers(&f);
  find_arms(&f);
  // Inner arms are met later. They go first, since they are taken less often.
  for (int arm = f.arm_count - 1; arm >= 0; arm--) {
    int count = 0;
    for (int i = 0; i < kernel->length; i++) count += can_predicate(&f, predicates, arm, i);
    for (int i = 0; count >= WORTH_A_BRANCH && i < kernel->length; i++)
      if (can_predicate(&f, predicates, arm, i)) predicates[i] = f.arms[arm];
  }
  return predicates;
}
