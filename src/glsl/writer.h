// Writes a kernel as GLSL ES that follows the arithmetic contract. It needs no device.
// A shader is put together in two pieces: first its code, with any number of tg_glsl_kernel calls, and then
// tg_glsl_helpers, whose text goes in front of that code.
#pragma once

#include "base/base.h"
#include "ir/ir.h"

// How to spell the arithmetic. All false is valid in WebGL2, and exact on any device that flushes
// subnormals. tg_probe_style gives the fastest spelling that a device runs exactly.
typedef struct tg_glsl_style {
  bool precise;       // `precise` stands in for most fences; the shader must be #version 320 es
  bool flush;         // the device keeps subnormals, so the code flushes them
  bool native_divide; // the device's own division is correctly rounded
  bool native_sqrt;
  bool native_min_max; // its min and max ignore a NaN
  bool fma;            // with `precise`: division and sqrt may refine its estimates by fused multiply-adds
} tg_glsl_style;

// One for each shader. Start from {.style = ...}.
typedef struct tg_glsl {
  tg_glsl_style style;
  uint32_t helpers; // those used so far
} tg_glsl;

// Appends an expression of the instruction's type that has no side effect and binds as tightly as a call.
// It is asked once for each TG_INPUT but a constant, and for each hoisted value. `value` is the
// instruction's index. `a` and `b` are GATHER's operands, as uint expressions, and otherwise NULL.
// It is also asked for each SHIFT, with its operand as `a`: see compute/row_kernel.h.
// A float that the compiler could know at compile time, such as a literal, must go through tg_glsl_float.
typedef void tg_glsl_leaf(void *context, tg_text *out, const tg_instruction *instruction, tg_value value,
                          const char *a, const char *b);

// Appends a statement, with no indent or newline, that stores `expression` as kernel->outputs[output].
// Stores come after every leaf has been read.
typedef void tg_glsl_store(void *context, tg_text *out, int output, const char *expression);

enum { TG_HOIST_ALL = TG_VARIES_RUN | TG_VARIES_ROUND };

typedef struct tg_glsl_desc {
  const tg_kernel *kernel;
  // A local has the model's own name, or "t" and a number. It avoids GLSL's words, "tg_..." and these.
  const char *const *reserved;
  int reserved_count;
  int indent; // in spaces
  // TG_HOIST_ALL or 0. A *hoisted* value is the same in every cell, so the shader does not compute it but
  // asks `leaf` for it. The caller gets it from tg_kernel_evaluate_uniform, and sends it as a uniform.
  int hoist;
  bool branches; // skip a long arm of ?: where it is not taken
  tg_glsl_leaf *leaf;
  tg_glsl_store *store;
  void *context;
} tg_glsl_desc;

// Appends statements that compute and store the outputs. If memory runs out, `out` is marked as failed.
void tg_glsl_kernel(tg_glsl *glsl, tg_text *out, const tg_glsl_desc *desc);

// Gives the number of values that `leaf` will be asked for under `hoist`, plain parameters included. Fills
// slots[i], for each instruction, with its place among them or -1.
int tg_glsl_hoisted(const tg_kernel *kernel, int hoist, int *slots);

// The values that a shader of these kernels must be sent: the hoisted ones, or else just the inputs.
typedef struct tg_uniform_counts {
  int per_run, per_round;
} tg_uniform_counts;
tg_uniform_counts tg_glsl_count_uniforms(const tg_kernel *kernels, int kernel_count, bool hoisting);

// Appends an exact expression for an operation that is no TG_INPUT, as for folding a reduction. The operands
// are names or calls; those that it does not take are NULL.
void tg_glsl_operation(tg_glsl *glsl, tg_text *out, tg_op op, const char *a, const char *b, const char *c);

// Appends a float constant that the compiler cannot fold.
void tg_glsl_float(tg_glsl *glsl, tg_text *out, float value);

// Appends the functions that the code has used, and `uniform uint tg_zero`, which must stay at zero.
void tg_glsl_helpers(const tg_glsl *glsl, tg_text *out);

// A model's name as a GLSL identifier: "velocity.x" becomes velocity_x, and "float" becomes float_.
// Different names may give the same one.
typedef struct tg_glsl_name {
  char text[96];
} tg_glsl_name;
tg_glsl_name tg_glsl_identifier(const char *name);
