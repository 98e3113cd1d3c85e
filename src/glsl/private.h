// What the writer's files share, and other folders do not need.
#pragma once

#include "glsl/writer.h"

/* ---- branches.c ---- */

// If it applies, a value is needed only where an earlier `condition` is as `wanted`, and is zero elsewhere.
typedef struct tg_glsl_predicate {
  bool applies, wanted;
  tg_value condition;
} tg_glsl_predicate;

// One predicate for each instruction, or NULL if memory runs out.
const tg_glsl_predicate *tg_glsl_find_branches(const tg_kernel *kernel, tg_arena *arena);

/* ---- folding.c ---- */

// Whether a compiler could find two values to be one, as it can a + b and b + a.
bool tg_glsl_may_be_same(const tg_instruction *code, tg_value a, tg_value b, bool precise);

// Whether a float is sure to be a number within 2^30 of zero, as a clamped coordinate is.
bool tg_glsl_is_bounded(const tg_instruction *code, tg_value value);

/* ---- source.c ---- */

// Appends several files, each at most once however often it is named or included.
void tg_shader_include_all(tg_text *out, const char *const *names, int count);

/* ---- uniforms.c ---- */

bool tg_glsl_is_hoisted(const tg_instruction *instruction, int hoist);

/* ---- operation.c ---- */

// Whether tg_glsl_operation's text needs brackets to be an operand.
bool tg_glsl_is_infix(const tg_glsl *glsl, tg_op op);

// Appends a SELECT, and tells whether it needs brackets. The condition may come `of_floats`.
bool tg_glsl_select(tg_glsl *glsl, tg_text *out, tg_type type, bool of_floats, const char *const operands[3]);

// Appends a float that equals `operand`, though the compiler cannot tell.
void tg_glsl_apart(tg_glsl *glsl, tg_text *out, const char *operand);

// Appends a plain literal where one reads back exactly, and otherwise does as tg_glsl_float.
void tg_glsl_literal(tg_glsl *glsl, tg_text *out, float value);

// The bits of each element, if this VARIABLE is a table of constants. Otherwise NULL.
const uint32_t *tg_glsl_table(const tg_kernel *kernel, const tg_nesting *nesting, tg_value variable,
                              tg_arena *arena);
