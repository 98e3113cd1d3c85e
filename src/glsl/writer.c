// Turns a kernel into statements. A value that is used once and has no name is written where it is used, so
// that the text reads like the model.
#include "glsl/writer.h"

#include "base/base.h"
#include "glsl/names.h"
#include "glsl/private.h"

#include <string.h>

enum {
  LONGEST_NESTED = 72,    // characters
  LONGEST_UNPACKED = 256, // elements of a table. NVIDIA gives each a whole vector, and has room for few
};

typedef struct value {
  int uses;
  bool needs_local;
  bool of_floats;   // a truth value that may come from comparing them
  bool chooses;     // between two floats
  const char *text; // a local's name, a literal or an expression
  bool infix;
  bool is_table;
} value;

typedef struct writer {
  tg_glsl *glsl;
  const tg_glsl_desc *desc;
  const tg_instruction *code;
  tg_text *out;
  tg_text scratch;
  tg_arena arena;
  tg_names names;
  value *values;
  int temporaries;
  uint32_t zeroing_turns;              // so far
  const tg_glsl_predicate *predicates; // one for each instruction, or NULL
  tg_text branch;                      // statements that are held back, to go in one `if`
  tg_glsl_predicate predicate;         // theirs
  const tg_nesting *nesting;           // NULL if the kernel has no statements
  int indent;
} writer;

static void count_uses(writer *w) {
  const tg_kernel *kernel = w->desc->kernel;
  for (int i = 0; i < kernel->output_count; i++) {
    value *output = &w->values[kernel->outputs[i].value];
    output->uses++;
    output->needs_local = true;
  }
  for (int i = 0; w->predicates && i < kernel->length; i++)
    if (w->predicates[i].applies) w->values[w->predicates[i].condition].uses++;
  for (int i = kernel->length - 1; i >= 0; i--) {
    const tg_instruction *instruction = &w->code[i];
    if (tg_op_is(instruction->op, TG_STATEMENT)) w->values[i].uses++;
    if (!w->values[i].uses || tg_glsl_is_hoisted(instruction, w->desc->hoist)) continue;
    if (instruction->op == TG_OP_SELECT && instruction->type == TG_FLOAT)
      w->values[instruction->operand[0]].chooses = true;
    // What was moved out of a loop stays out.
    for (int k = 0; w->nesting && k < tg_op_operands(instruction->op); k++)
      w->values[instruction->operand[k]].uses +=
          w->nesting[instruction->operand[k]].scope != w->nesting[i].scope;
    // An expression inside an arm of ?: would become a branch.
    for (int k = 0; k < tg_op_operands(instruction->op); k++)
      w->values[instruction->operand[k]].uses += instruction->op == TG_OP_SELECT && k > 0 ? 2 : 1;
  }
}

// Moves the scratch text into the arena.
static const char *keep(writer *w) {
  const char *text = w->scratch.failed ? NULL : tg_arena_copy(&w->arena, w->scratch.data, w->scratch.size);
  w->scratch.size = 0;
  if (!text) w->out->failed = true;
  return text ? text : "";
}

static bool folds_equal_operands(tg_op op) {
  return op == TG_OP_SUB || op == TG_OP_DIV || tg_op_is(op, TG_COMPARES);
}

// A literal is safe beside an unknown operand, except where it invites a fold: 0 * x as 0, x / 3 as
// x * (1 / 3), an unfenced max(min(x, 1), 0) as a saturation, which gives 0 for a NaN, or an unfenced
// a - b == 0 as a == b, which holds for two infinities. NVIDIA makes those last two even under `precise`.
static bool must_hide(const writer *w, tg_op user, const tg_instruction *constant) {
  if (constant->op != TG_OP_CONST || constant->type != TG_FLOAT) return false;
  if (user == TG_OP_SET) return true; // who will use it is not known
  if (user == TG_OP_DIV) return w->glsl->style.native_divide || w->glsl->style.fma;
  if (user == TG_OP_MIN || user == TG_OP_MAX || tg_op_is(user, TG_COMPARES)) return w->glsl->style.precise;
  return user == TG_OP_MUL && tg_from_bits(constant->index) == 0;
}

// Mesa takes a choice between the bits of -1 and of 0 for a negated truth value, and so makes -0.
static bool is_chosen_one(tg_op user, const tg_instruction *constant) {
  return constant->op == TG_OP_CONST && constant->type == TG_UINT &&
         (user == TG_OP_SELECT || user == TG_OP_SET) && (constant->index & 0x7fffffff) == tg_bits(1);
}

static const char *operand_text(writer *w, const tg_instruction *instruction, int k) {
  if (k >= tg_op_operands(instruction->op)) return NULL;
  const tg_value index = instruction->operand[k];
  const value *operand = &w->values[index];
  if (is_chosen_one(instruction->op, &w->code[index]))
    tg_text_printf(&w->scratch, "(0x%08xu + tg_zero)", w->code[index].index);
  else if (must_hide(w, instruction->op, &w->code[index]))
    tg_glsl_float(w->glsl, &w->scratch, tg_from_bits(w->code[index].index));
  else if (k == 1 && folds_equal_operands(instruction->op) &&
           tg_glsl_may_be_same(w->code, instruction->operand[0], index, w->glsl->style.precise))
    tg_glsl_apart(w->glsl, &w->scratch, operand->text);
  else if (operand->infix)
    tg_text_printf(&w->scratch, "(%s)", operand->text);
  else
    return operand->text;
  return keep(w);
}

static void write_constant(writer *w, const tg_instruction *constant) {
  if (constant->type == TG_FLOAT)
    tg_glsl_literal(w->glsl, &w->scratch, tg_from_bits(constant->index));
  else if (constant->type == TG_BOOL)
    tg_text_printf(&w->scratch, "%s", constant->index ? "true" : "false");
  else
    tg_text_printf(&w->scratch, constant->index < 100000 ? "%uu" : "0x%08xu", constant->index);
}

// Under `precise`, a comparison needs no guard if all it does is make one choice of floats: see test.glsl.
static bool is_bare(const writer *w, tg_value index) {
  const tg_instruction *in = &w->code[index];
  return w->glsl->style.precise && w->values[index].uses == 1 && w->values[index].chooses &&
         tg_op_is(in->op, TG_COMPARES) && in->op != TG_OP_NE && !tg_glsl_is_hoisted(in, w->desc->hoist);
}

// Writes a value's expression to the scratch text, and tells whether it needs brackets as an operand.
static bool write_expression(writer *w, tg_value index) {
  const tg_instruction *instruction = &w->code[index];
  const tg_glsl_desc *desc = w->desc;
  const tg_op op = instruction->op;
  if (op == TG_OP_CONST) {
    write_constant(w, instruction);
    return false;
  }
  if (tg_glsl_is_hoisted(instruction, desc->hoist)) {
    desc->leaf(desc->context, &w->scratch, instruction, index, NULL, NULL);
    return false;
  }
  const char *a = operand_text(w, instruction, 0);
  const char *b = operand_text(w, instruction, 1);
  const char *c = operand_text(w, instruction, 2);
  if (tg_op_is(op, TG_INPUT) || op == TG_OP_SHIFT) {
    desc->leaf(desc->context, &w->scratch, instruction, index, a, b);
    return false;
  }
  if (op == TG_OP_SELECT)
    return tg_glsl_select(w->glsl, &w->scratch, instruction->type,
                          w->values[instruction->operand[0]].of_floats, (const char *const[]){a, b, c});
  if (is_bare(w, index)) {
    tg_text_printf(&w->scratch, "%s %s %s", a, op == TG_OP_LT ? "<" : op == TG_OP_LE ? "<=" : "==", b);
    return true;
  }
  if (op == TG_OP_TO_INT && tg_glsl_is_bounded(w->code, instruction->operand[0])) {
    tg_text_printf(&w->scratch, "uint(int(%s))", a);
    return false;
  }
  if ((op == TG_OP_SHL || op == TG_OP_SHR) && w->code[instruction->operand[1]].op == TG_OP_CONST)
    tg_text_printf(&w->scratch, "%s %s %u", a, op == TG_OP_SHL ? "<<" : ">>",
                   w->code[instruction->operand[1]].index & 31);
  else
    tg_glsl_operation(w->glsl, &w->scratch, op, a, b, c);
  return tg_glsl_is_infix(w->glsl, op);
}

static bool needs_local(const writer *w, tg_value index) {
  const tg_instruction *instruction = &w->code[index];
  const value *v = &w->values[index];
  if (instruction->op == TG_OP_CONST) return false;
  if (v->needs_local) return true;
  if (is_bare(w, index)) return false;
  const bool is_leaf = tg_op_is(instruction->op, TG_INPUT) || tg_glsl_is_hoisted(instruction, w->desc->hoist);
  if (is_leaf && !strchr(v->text, '(')) return false;
  // `precise` binds only what flows into a variable that has it.
  if (w->glsl->style.precise && instruction->type == TG_FLOAT) return true;
  return v->uses > 1 || instruction->name || strlen(v->text) > LONGEST_NESTED;
}

static void end_branch(writer *w) {
  if (w->branch.size)
    tg_text_printf(w->out, "%*sif (%s(%s)) {\n%.*s%*s}\n", w->desc->indent, "",
                   w->predicate.wanted ? "" : "!", w->values[w->predicate.condition].text,
                   (int)w->branch.size, w->branch.data, w->desc->indent, "");
  w->branch.size = 0;
}

// Tells whether a value goes in the branch. One that has nothing to do with the branch goes in front of it.
static bool joins_branch(writer *w, tg_value index) {
  const tg_glsl_predicate *predicates = w->predicates;
  if (!predicates) return false;
  if (predicates[index].applies) {
    if (predicates[index].condition != w->predicate.condition ||
        predicates[index].wanted != w->predicate.wanted)
      end_branch(w);
    w->predicate = predicates[index];
    return true;
  }
  for (int k = 0; k < tg_op_operands(w->code[index].op); k++)
    if (predicates[w->code[index].operand[k]].applies) end_branch(w);
  return false;
}

static const char *const types[] = {"float", "uint", "bool"}, *const zeros[] = {"0.0", "0u", "false"};

// Starts the line that declares a value's local, and gives that.
static const char *declare(writer *w, const tg_instruction *instruction) {
  char temporary[16];
  if (!instruction->name) tg_format(temporary, sizeof temporary, "t%d", ++w->temporaries);
  const char *local = tg_names_add(&w->names, "", instruction->name ? instruction->name : temporary);
  const bool precise = w->glsl->style.precise && instruction->type == TG_FLOAT;
  tg_text_printf(w->out, "%*s%s%s %s", w->indent, "", precise ? "precise " : "", types[instruction->type],
                 local);
  return local;
}

static void write_table(writer *w, tg_value index, const uint32_t *bits) {
  const uint32_t length = w->code[index].index;
  const char *name = tg_names_add(&w->names, "", w->code[index].name ? w->code[index].name : "table");
  w->values[index] = (value){.uses = 1, .text = name, .is_table = true};
  const char *type = length > LONGEST_UNPACKED ? "uvec4" : "uint";
  const uint32_t each = length > LONGEST_UNPACKED ? 4 : 1, count = (length + each - 1) / each;
  tg_text_printf(w->out, "%*sconst %s %s[%u] = %s[%u](", w->indent, "", type, name, count, type, count);
  for (uint32_t i = 0; i < count * each; i++)
    tg_text_printf(w->out, "%s%s0x%xu%s", i ? ", " : "", each > 1 && i % each == 0 ? "uvec4(" : "",
                   i < length ? bits[i] : 0, each > 1 && i % each == each - 1 ? ")" : "");
  tg_text_printf(w->out, ");\n");
}

// LLVM is very slow over an array that many statements store to. But llvmpipe ends a fragment's loops after
// 65,535 turns in all, so a loop can zero only what fits beside TG_MAX_TURNS, and is run once.
static bool may_zero_in_loop(writer *w, tg_value index) {
  enum { SHORTEST = 64, SPARE_TURNS = 4000 };
  const uint32_t length = w->code[index].index;
  if (length < SHORTEST || w->nesting[index].depth || w->zeroing_turns + length + 1 > SPARE_TURNS ||
      !tg_kernel_next(w->desc->kernel, TG_OP_LOOP, NULL))
    return false;
  w->zeroing_turns += length + 1;
  return true;
}

static void write_variable(writer *w, tg_value index) {
  const tg_instruction *variable = &w->code[index];
  const uint32_t *table = tg_glsl_table(w->desc->kernel, w->nesting, index, &w->arena);
  if (table) {
    write_table(w, index, table);
    return;
  }
  const char *zero = variable->type == TG_FLOAT ? "f32(0.0)" : zeros[variable->type];
  w->values[index].text = declare(w, variable);
  if (variable->index == 1) {
    tg_text_printf(w->out, " = %s;\n", zero);
    return;
  }
  if (may_zero_in_loop(w, index)) {
    tg_text_printf(w->out, "[%u];\n%*sfor (uint tg_i = tg_zero; tg_i < %uu; tg_i++) %s[tg_i] = %s;\n",
                   variable->index, w->indent, "", variable->index, w->values[index].text, zero);
    return;
  }
  tg_text_printf(w->out, "[%u] = %s[%u](", variable->index, types[variable->type], variable->index);
  for (uint32_t i = 0; i < variable->index; i++) tg_text_printf(w->out, "%s%s", i ? ", " : "", zero);
  tg_text_printf(w->out, ");\n");
}

// The variable, or its element, that a GET or a SET is of.
static const char *element_text(writer *w, const tg_instruction *instruction) {
  const tg_value variable = instruction->operand[0];
  if (w->code[variable].index == 1) return w->values[variable].text;
  static const char *const around[][2] = {
      {"uintBitsToFloat(", " + tg_zero)"}, {"", " + tg_zero"}, {"", " != tg_zero"}, {"", ""}};
  const char *const *ends = around[w->values[variable].is_table ? w->code[variable].type : TG_ANY_TYPE];
  const char *array = w->values[variable].text, *at = w->values[instruction->operand[1]].text;
  if (w->values[variable].is_table && w->code[variable].index > LONGEST_UNPACKED)
    tg_text_printf(&w->scratch, "%s%s[(%s) >> 2][(%s) & 3u]%s", ends[0], array, at, at, ends[1]);
  else
    tg_text_printf(&w->scratch, "%s%s[%s]%s", ends[0], array, at, ends[1]);
  return keep(w);
}

static void write_statement(writer *w, tg_value index) {
  static const char *const controls[TG_OP_COUNT] = {[TG_OP_IF] = "%*sif (%s) {\n",
                                                    [TG_OP_ELSE] = "%*s} else {\n",
                                                    [TG_OP_LOOP] = "%*sfor (;;) {\n",
                                                    [TG_OP_BREAK] = "%*sif (%s) break;\n",
                                                    [TG_OP_END] = "%*s}\n"};
  const tg_instruction *instruction = &w->code[index];
  w->indent = w->desc->indent + 2 * w->nesting[index].depth;
  if (instruction->op == TG_OP_VARIABLE) {
    write_variable(w, index);
  } else if (instruction->op == TG_OP_GET) {
    const char *element = element_text(w, instruction);
    w->values[index].of_floats = instruction->type == TG_BOOL;
    w->values[index].text = declare(w, instruction);
    tg_text_printf(w->out, " = %s;\n", element);
  } else if (instruction->op == TG_OP_SET) {
    if (w->values[instruction->operand[0]].is_table) return;
    const char *element = element_text(w, instruction), *stored = operand_text(w, instruction, 2);
    tg_text_printf(w->out, "%*s%s = %s;\n", w->indent, "", element, stored);
  } else {
    tg_text_printf(w->out, controls[instruction->op], w->indent, "", w->values[instruction->operand[0]].text);
  }
  w->indent = w->desc->indent + 2 * w->nesting[index + 1].depth;
}

static void write_value(writer *w, tg_value index) {
  const tg_instruction *instruction = &w->code[index];
  value *v = &w->values[index];
  const bool predicated = joins_branch(w, index);
  v->of_floats = tg_op_is(instruction->op, TG_COMPARES) && !tg_glsl_is_hoisted(instruction, w->desc->hoist);
  for (int k = 0; instruction->type == TG_BOOL && k < tg_op_operands(instruction->op); k++)
    v->of_floats |= w->values[instruction->operand[k]].of_floats;
  v->infix = write_expression(w, index);
  v->text = keep(w);
  if (!predicated && !needs_local(w, index)) return;

  const char *local = declare(w, instruction);
  tg_text_printf(w->out, " = %s;\n", predicated ? zeros[instruction->type] : v->text);
  if (predicated) tg_text_printf(&w->branch, "%*s%s = %s;\n", w->desc->indent + 2, "", local, v->text);
  v->text = local;
  v->infix = false;
}

void tg_glsl_kernel(tg_glsl *glsl, tg_text *out, const tg_glsl_desc *desc) {
  const tg_kernel *kernel = desc->kernel;
  writer w = {.glsl = glsl, .desc = desc, .code = kernel->code, .out = out, .indent = desc->indent};
  w.names.arena = &w.arena;
  w.values = TG_NEW(&w.arena, value, kernel->length + 1);
  const bool flow = tg_kernel_has_flow(kernel), branches = desc->branches && !flow;
  w.nesting = flow ? tg_find_nesting(kernel->code, kernel->length, &w.arena) : NULL;
  w.predicates = branches ? tg_glsl_find_branches(kernel, &w.arena) : NULL;
  out->failed |= (branches && !w.predicates) || (flow && !w.nesting);
  if (w.values && !out->failed) {
    for (int i = 0; i < desc->reserved_count; i++) tg_names_reserve(&w.names, desc->reserved[i]);
    count_uses(&w);
    for (int i = 0; i < kernel->length; i++)
      if (w.values[i].uses)
        (flow && tg_op_is(w.code[i].op, TG_STATEMENT) ? write_statement : write_value)(&w, i);
    for (int i = 0; i < kernel->output_count; i++) {
      tg_text_printf(out, "%*s", desc->indent, "");
      desc->store(desc->context, out, i, w.values[kernel->outputs[i].value].text);
      tg_text_append(out, "\n", 1);
    }
  }
  if (!w.values || w.names.failed || w.branch.failed) out->failed = true;
  tg_text_free(&w.scratch);
  tg_text_free(&w.branch);
  tg_arena_free(&w.arena);
}
