// A kernel, translated for the strip interpreter. Each action handles a whole strip of cells, so the cost of
// interpreting it is shared by hundreds of them.
#pragma once

#include "cpu/ops.h"
#include "native/native.h"

// The cells that lie within these distances of the grid's low and high sides.
typedef struct tg_cpu_margins {
  int low[TG_AXES], high[TG_AXES];
} tg_cpu_margins;

typedef enum tg_cpu_action_kind {
  TG_CPU_APPLY,  // `run` on the inputs
  TG_CPU_LOAD,   // points `result` into the field, unless an edge forces a copy into `spare`
  TG_CPU_PATCH,  // input 0 in the margins and input 1 elsewhere; a copy goes into `spare`
  TG_CPU_GATHER, // the field at (input 0, input 1)
  TG_CPU_CELL,   // the coordinate along `axis`

  TG_CPU_CLEAR,    // zeros `length` registers, which follow one another
  TG_CPU_GET_AT,   // the element of the array at input 0 that input 1 numbers
  TG_CPU_SET_AT,   // stores input 2 there
  TG_CPU_JUMP,     // goes to action `target`
  TG_CPU_JUMP_OUT, // the same, if input 0 is true in no cell
} tg_cpu_action_kind;

// Values are named by slots, each of which points to a strip. A program's slots are its outputs, its
// uniforms, and then, in any order, its registers and the results of loads and patches.
typedef struct tg_cpu_action {
  tg_cpu_action_kind kind;
  int result, spare, input[3];
  unsigned uniform; // as in tg_cpu_op
  tg_cpu_op *run;
  int field, axis, offset[TG_AXES];
  int length, target;
  tg_cpu_margins margins;
  bool may_borrow; // a patch may point `result` at input 1, which nothing else will overwrite
} tg_cpu_action;

typedef struct tg_cpu_program {
  const tg_stage *stage;
  tg_kernel kernel; // the stage's, with the grids' sizes folded in
  tg_size size;
  tg_cpu_action *actions;
  int action_count;
  int cost;           // actions for one strip, with each turn of a loop
  tg_value *uniforms; // the values that are the same in every cell, and that an action reads
  int uniform_count;
  tg_value *lookups; // gathers from one cell, and the uniform values that follow from them, in order
  int lookup_count;
  int *registers; // the slots that need memory of their own
  int register_count, slot_count;
  int strip;           // cells at a time, chosen so that the registers stay in the first-level cache
  tg_compiled *native; // runs in place of the actions, once there is one
} tg_cpu_program;

// Replaces a kernel's statements with those that masks.c describes. False if memory ran out.
bool tg_cpu_add_masks(tg_kernel *kernel, tg_arena *arena);

// NULL on failure. The program lives in `arena`.
tg_cpu_program *tg_cpu_compile(const tg_stage *stage, const tg_size *sizes, const tg_cpu_ops *ops,
                               tg_arena *arena, tg_error *error);
