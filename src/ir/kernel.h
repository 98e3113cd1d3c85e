// The scalar form that every pass, maths function and formula lowers to: straight-line code over float,
// uint and bool, in which each instruction defines one value from earlier ones.
//
// Float operations follow the arithmetic contract (docs/arithmetic.md). No value is ever subnormal. The sign
// of a zero and the bits of a NaN may differ between back ends, and no operation lets either show.
// tg_evaluate is the definition of each operation.
#pragma once

#include "base/arena.h"
#include "base/limits.h"

#include <stdint.h>

typedef enum tg_type { TG_FLOAT, TG_UINT, TG_BOOL } tg_type;

// What a value can change with. One with no flag set is a constant.
enum {
  TG_VARIES_RUN = 1,   // parameters, sizes, the seed, the pointer: the same throughout a dispatch
  TG_VARIES_ROUND = 2, // the step or the repeat index: the same in every cell
  TG_VARIES_CELL = 4,
};

// X(name, operands, result type, varies). CONST and SELECT take any type.
#define TG_OPS(X)                                                                                            \
  X(CONST, 0, FLOAT, 0)               /* `index` holds the bits; a bool is 0 or 1 */                         \
  X(PARAM, 0, FLOAT, TG_VARIES_RUN)   /* parameter `index` */                                                \
  X(POINTER, 0, FLOAT, TG_VARIES_RUN) /* `index` 0 to 3: a stroke's x0, y0, x1, y1 */                        \
  X(WIDTH, 0, UINT, TG_VARIES_RUN)    /* of grid `index` */                                                  \
  X(HEIGHT, 0, UINT, TG_VARIES_RUN)   /* of grid `index` */                                                  \
  X(SEED, 0, UINT, TG_VARIES_RUN)                                                                            \
  X(STEP, 0, FLOAT, TG_VARIES_ROUND) /* the float nearest to the step counter */                             \
  X(STEP_LOW, 0, UINT, TG_VARIES_ROUND)                                                                      \
  X(STEP_HIGH, 0, UINT, TG_VARIES_ROUND)                                                                     \
  X(ITERATION, 0, UINT, TG_VARIES_ROUND) /* the repeat index; see tg_uniforms */                             \
  X(X, 0, UINT, TG_VARIES_CELL)                                                                              \
  X(Y, 0, UINT, TG_VARIES_CELL)                                                                              \
  X(BEYOND, 0, BOOL, TG_VARIES_CELL)  /* (x + dx, y + dy) is off the grid: false in the interior */          \
  X(LOAD, 0, FLOAT, TG_VARIES_CELL)   /* field `index` at (x + dx, y + dy), by the field's edges */          \
  X(GATHER, 2, FLOAT, TG_VARIES_CELL) /* field `index` of any grid at (a, b), which is on that grid */       \
  X(ADD, 2, FLOAT, 0)                                                                                        \
  X(SUB, 2, FLOAT, 0)                                                                                        \
  X(MUL, 2, FLOAT, 0)                                                                                        \
  X(DIV, 2, FLOAT, 0) /* a zero divisor counts as +0 */                                                      \
  X(SQRT, 1, FLOAT, 0)                                                                                       \
  X(NEG, 1, FLOAT, 0)                                                                                        \
  X(ABS, 1, FLOAT, 0)                                                                                        \
  X(FLOOR, 1, FLOAT, 0)                                                                                      \
  X(MIN, 2, FLOAT, 0) /* ignores a NaN operand */                                                            \
  X(MAX, 2, FLOAT, 0) /* ignores a NaN operand */                                                            \
  X(LT, 2, BOOL, 0)   /* LT, LE and EQ are false for a NaN, and NE is true */                                \
  X(LE, 2, BOOL, 0)                                                                                          \
  X(EQ, 2, BOOL, 0)                                                                                          \
  X(NE, 2, BOOL, 0)                                                                                          \
  X(AND, 2, BOOL, 0)                                                                                         \
  X(OR, 2, BOOL, 0)                                                                                          \
  X(NOT, 1, BOOL, 0)                                                                                         \
  X(SELECT, 3, FLOAT, 0) /* a ? b : c */                                                                     \
  X(IADD, 2, UINT, 0)    /* uint arithmetic wraps */                                                         \
  X(ISUB, 2, UINT, 0)                                                                                        \
  X(IMUL, 2, UINT, 0)                                                                                        \
  X(IREM, 2, UINT, 0) /* b is never 0 */                                                                     \
  X(IAND, 2, UINT, 0)                                                                                        \
  X(IOR, 2, UINT, 0)                                                                                         \
  X(IXOR, 2, UINT, 0)                                                                                        \
  X(SHL, 2, UINT, 0) /* shifts by b & 31 */                                                                  \
  X(SHR, 2, UINT, 0) /* shifts by b & 31, bringing in zeros */                                               \
  X(IEQ, 2, BOOL, 0)                                                                                         \
  X(ILT, 2, BOOL, 0)        /* unsigned */                                                                   \
  X(TO_BITS, 1, UINT, 0)    /* tg_canonical_bits */                                                          \
  X(FROM_BITS, 1, FLOAT, 0) /* tg_flush_bits */                                                              \
  X(TO_INT, 1, UINT, 0)     /* truncates, within +-2^30, to two's complement; NaN gives 0 */                 \
  X(FROM_INT, 1, FLOAT, 0)  /* of a two's complement value, never beyond +-2^24 */

typedef enum tg_op {
#define TG_OP_NAME(name, operands, type, varies) TG_OP_##name,
  TG_OPS(TG_OP_NAME)
#undef TG_OP_NAME
      TG_OP_COUNT
} tg_op;

int tg_op_operands(tg_op op);
const char *tg_op_name(tg_op op);

// An index into a kernel's code.
typedef int tg_value;

typedef struct tg_instruction {
  tg_op op;
  tg_type type;
  tg_value operand[3]; // a, b, c
  uint32_t index;
  int dx, dy;
  int varies;       // TG_VARIES_* of the operation and all its operands
  const char *name; // the model's own name for the value, or NULL; it may repeat within a kernel
} tg_instruction;

typedef struct tg_output {
  int target;     // a field, unless the kernel's owner says otherwise
  tg_value value; // a float
} tg_output;

// Every instruction is needed by some output. Loads see the state from before the kernel ran.
typedef struct tg_kernel {
  tg_instruction *code;
  int length;
  tg_output *outputs;
  int output_count;
  int reach_x, reach_y; // the largest |dx| and |dy| of any LOAD or BEYOND
} tg_kernel;

typedef struct tg_size {
  int width, height;
} tg_size;

// Everything that a kernel reads besides its cell and the fields.
typedef struct tg_uniforms {
  const float *params;
  const tg_size *sizes; // of each grid
  float pointer[4];
  uint32_t seed;
  uint64_t step;
  uint32_t iteration; // how often the innermost repeat's body has already run in this step; 0 outside one
} tg_uniforms;

// The float nearest to a step counter, whatever the host's rounding mode.
float tg_step_float(uint64_t step);

// The bits that `op` gives for these operands' bits. It holds for every operation from ADD on.
uint32_t tg_evaluate(tg_op op, uint32_t a, uint32_t b, uint32_t c);

// Fills bits[i] for each instruction that does not vary by cell, and leaves the rest alone. A formula is a
// kernel made only of those. Back ends use this to keep such work out of the loop over cells.
void tg_kernel_evaluate_uniform(const tg_kernel *kernel, const tg_uniforms *uniforms, uint32_t *bits);

// Gives each of a formula's outputs. False if memory ran out.
bool tg_formula_evaluate(const tg_kernel *formula, const tg_uniforms *uniforms, float *results);
