// Finds the arrays that are tables of constants. The IR fills one an element at a time, like any other array.
// Written so, every fragment would copy the table, and LLVM's time to compile it grows with the square of its
// length. A `const` array costs neither.
#include "glsl/private.h"

enum { SHORTEST_TABLE = 8 };

const uint32_t *tg_glsl_table(const tg_kernel *kernel, const tg_nesting *nesting, tg_value variable,
                              tg_arena *arena) {
  const tg_instruction *code = kernel->code;
  if (code[variable].index < SHORTEST_TABLE) return NULL;
  uint32_t *bits = TG_NEW(arena, uint32_t, code[variable].index);
  bool read = false;
  for (tg_value at = variable + 1; bits && at < kernel->length; at++) {
    const tg_value *operand = code[at].operand;
    read |= code[at].op == TG_OP_GET && operand[0] == variable;
    if (code[at].op != TG_OP_SET || operand[0] != variable) continue;
    if (read || nesting[at].scope != nesting[variable].scope || code[operand[1]].op != TG_OP_CONST ||
        code[operand[2]].op != TG_OP_CONST)
      return NULL;
    bits[code[operand[1]].index] = code[operand[2]].index;
  }
  return bits;
}
