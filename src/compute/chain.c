#include "compute/chain.h"

#include "compute/shader_builder.h"

#include <math.h>
#include <stdlib.h>

// Past these, a fused shader would be slow to compile, and bound by arithmetic in any case. A *tap* is one
// load of a stencil.
enum { MAX_TAPS = 160, MAX_INSTRUCTIONS = 4000, MAX_STAGES = 16 };

/* ---- Rewriting for a torus ---- */

typedef struct rewrite {
  const tg_model *model;
  const tg_size *sizes; // of every grid
  tg_size size;         // of the chain's
} rewrite;

static tg_value beyond_axis(tg_builder *builder, const rewrite *how, int axis, int offset) {
  if (offset == 0 || abs(offset) >= how->size.along[axis]) return tg_ir_bool(builder, offset != 0);
  return tg_ir_beyond(builder, axis, offset);
}

// Rewrites a load along `axis` and the axes before it. A cell k places from the wall is the first for which
// BEYOND(k) holds. Each such cell gets its own offset, to the real cell that its load stands for.
static tg_value load_on_torus(tg_builder *builder, const rewrite *how, int field, int axis,
                              const int offsets[TG_AXES]) {
  if (axis < 0) return tg_ir_load(builder, field, offsets);
  const tg_edge edge = how->model->fields[field].edge[axis];
  const int size = how->size.along[axis], offset = offsets[axis], sign = offset < 0 ? -1 : 1;
  int moved[TG_AXES];
  memcpy(moved, offsets, sizeof moved);
  if (edge == TG_EDGE_WRAP) {
    moved[axis] = offset % size;
    return load_on_torus(builder, how, field, axis - 1, moved);
  }
  tg_value value = abs(offset) < size ? load_on_torus(builder, how, field, axis - 1, moved) : -1;
  for (int k = abs(offset) < size ? abs(offset) : size; k >= 1; k--) {
    const int cell = offset < 0 ? k - 1 : size - k;
    moved[axis] = tg_edge_resolve(edge, cell + offset, size) - cell;
    const tg_value near_wall = load_on_torus(builder, how, field, axis - 1, moved);
    value = value < 0 ? near_wall
                      : tg_ir_select(builder, beyond_axis(builder, how, axis, sign * k), near_wall, value);
  }
  return value;
}

static tg_value beyond_any_axis(tg_builder *builder, const rewrite *how, const int offsets[TG_AXES]) {
  tg_value beyond = -1;
  for (int axis = 0; axis < TG_AXES; axis++) {
    const tg_value here = beyond_axis(builder, how, axis, offsets[axis]);
    beyond = beyond < 0 ? here : tg_ir_binary(builder, TG_OP_OR, beyond, here);
  }
  return beyond;
}

static tg_value replace(tg_builder *builder, const tg_instruction *instruction, void *context) {
  const rewrite *how = context;
  if (instruction->op == TG_OP_LOAD)
    return load_on_torus(builder, how, (int)instruction->index, TG_AXES - 1, instruction->offset);
  if (instruction->op == TG_OP_SIZE)
    return tg_ir_uint(builder, (uint32_t)how->sizes[instruction->index].along[instruction->axis]);
  if (instruction->op == TG_OP_BEYOND) return beyond_any_axis(builder, how, instruction->offset);
  if (instruction->op != TG_OP_SELECT) return -1;
  // A boundary condition overrides the choice that its load has just been given.
  const tg_instruction otherwise = builder->code[instruction->operand[2]];
  if (otherwise.op != TG_OP_SELECT || otherwise.operand[0] != instruction->operand[0]) return -1;
  return tg_ir_select(builder, instruction->operand[0], instruction->operand[1], otherwise.operand[2]);
}

// Away from the walls, no neighbour is beyond them, and a test such as x == 0 or x < width - 2 is settled.
static tg_value inside(tg_builder *builder, const tg_instruction *in, void *context) {
  enum { NEAR = 4 }; // cells
  tg_chain *chain = context;
  if (in->op == TG_OP_BEYOND) return tg_ir_bool(builder, false);
  for (int k = 0; tg_op_is(in->op, TG_COMPARES) && k < 2; k++) {
    const tg_instruction *place = &builder->code[in->operand[k]], *limit = &builder->code[in->operand[!k]];
    if (place->op != TG_OP_FROM_INT || limit->op != TG_OP_CONST) continue;
    const tg_instruction *cell = &builder->code[place->operand[0]];
    if (cell->op != TG_OP_CELL || !chain->walled[cell->axis]) continue;
    const float last = (float)(chain->size.along[cell->axis] - 1), at = tg_from_bits(limit->index);
    const float from_wall = fminf(at, last - at);
    if (!(from_wall < NEAR)) continue;
    chain->clearance[cell->axis] = tg_larger(chain->clearance[cell->axis], (int)fmaxf(from_wall, 0) + 1);
    const uint32_t middle = tg_bits(last / 2);
    return tg_ir_bool(builder, tg_evaluate(in->op, k ? limit->index : middle, k ? middle : limit->index, 0));
  }
  return -1;
}

/* ---- Finding the chain ---- */

static int count_op(const tg_kernel *kernel, tg_op op) { return tg_kernel_count_ops(kernel).all[op]; }

// Loads and coordinates are counted elsewhere, and a sign folds into the instruction that uses it. An exact
// division or root is a routine from shaders/exact.
int tg_machine_instructions(tg_glsl_style style, tg_op op) {
  switch (op) {
  case TG_OP_CELL:
  case TG_OP_BEYOND:
  case TG_OP_LOAD:
  case TG_OP_SHIFT:
  case TG_OP_NEG:
  case TG_OP_ABS: return 0;
  case TG_OP_GATHER: return 8;
  case TG_OP_DIV: return style.native_divide ? 4 : style.fma ? 24 : 40;
  case TG_OP_SQRT: return style.native_sqrt ? 4 : style.fma ? 24 : 40;
  case TG_OP_IREM: return 20;
  default: return 1;
  }
}

int tg_kernel_operations(const tg_compute *compute, const tg_kernel *kernel) {
  const tg_op_counts counts = tg_kernel_count_ops(kernel);
  int total = 0;
  for (int op = 0; op < TG_OP_COUNT; op++)
    total += counts.per_cell[op] * tg_machine_instructions(compute->style, (tg_op)op);
  return total;
}

// Makes the chain the first `count` kernels, and tells whether the device can bind all that they need.
static bool take_kernels(tg_chain *chain, const tg_compute *compute, int count) {
  *chain = (tg_chain){.stages = chain->stages,
                      .kernels = chain->kernels,
                      .interior = chain->interior,
                      .count = count,
                      .grid = chain->grid,
                      .size = chain->size,
                      .fusion = {.grid = chain->grid}};
  int readers[TG_MAX_FIELDS] = {0};
  for (int k = 0; k < count; k++) {
    const tg_field_set reads = tg_access_reads(tg_kernel_access(tg_stage_kernel(compute, &chain->stages[k])));
    TG_EACH_FIELD (field, &reads) readers[field]++;
    tg_fusion_add(&chain->fusion, &chain->kernels[k]);
  }
  const tg_field_set from_memory = tg_set_union(chain->fusion.inputs, chain->fusion.access.gathers);
  TG_EACH_FIELD (field, &chain->fusion.access.writes)
    if (tg_set_has(&from_memory, field) || compute->usage.readers[field] > readers[field])
      tg_set_add(&chain->stored, field);
  chain->loaded_count = tg_set_count(chain->fusion.inputs);
  chain->stored_count = tg_set_count(chain->stored);
  chain->round_limit = tg_uniform_round_limit(compute, chain->kernels, count);
  chain->fewest_blocks = tg_buffers_count_blocks(&compute->storage, from_memory, chain->stored, 0);
  return chain->round_limit > 0 && chain->fewest_blocks < compute->storage.block_limit; // one is for scratch
}

static bool may_join(const tg_compute *compute, const tg_chain *chain, const tg_stage *stage) {
  const tg_kernel *kernel = &stage->kernel;
  return tg_fusion_allows(&chain->fusion, stage) && compute->split.pieces[stage->id].count == 1 &&
         kernel->output_count && kernel->length <= MAX_INSTRUCTIONS &&
         tg_kernel_radius(kernel) <= TG_MAX_FUSED_REACH && count_op(kernel, TG_OP_LOAD) <= MAX_TAPS;
}

bool tg_chain_find(tg_chain *chain, tg_compute *compute, const tg_work *work, tg_error *error) {
  const tg_stage *stages = work->stages;
  const int count = work->count;
  *chain = (tg_chain){.stages = stages,
                      .kernels = TG_NEW(&compute->arena, tg_kernel, MAX_STAGES),
                      .interior = TG_NEW(&compute->arena, tg_kernel, MAX_STAGES),
                      .grid = stages->grid,
                      .size = compute->sizes[stages->grid],
                      .fusion = {.grid = stages->grid}};
  if (!chain->kernels || !chain->interior) return tg_fail_memory(error);
  rewrite how = {compute->model, compute->sizes, chain->size};
  for (int k = 0, length = 0; k < count && k < MAX_STAGES && may_join(compute, chain, &stages[k]); k++) {
    const tg_kernel *kernel = tg_stage_kernel(compute, &stages[k]);
    if (!tg_kernel_rewrite(kernel, replace, &how, &compute->arena, &chain->kernels[k], error)) return false;
    length += chain->kernels[k].length;
    const bool small = length <= MAX_INSTRUCTIONS && count_op(&chain->kernels[k], TG_OP_LOAD) <= MAX_TAPS;
    if (small && take_kernels(chain, compute, k + 1)) continue;
    take_kernels(chain, compute, k);
    break;
  }
  chain->rounds_are_steps = work->rounds_are_steps;
  chain->loops = chain->count == count && tg_fusion_may_repeat(&chain->fusion);
  for (int k = 0; k < chain->count; k++) {
    const tg_kernel *kernel = &chain->kernels[k];
    chain->has_edges |= count_op(kernel, TG_OP_BEYOND) > 0;
    TG_EACH_OP (beyond, kernel, TG_OP_BEYOND)
      for (int axis = 0; axis < TG_AXES; axis++) chain->walled[axis] |= beyond->offset[axis] != 0;
    for (int axis = 0; axis < TG_AXES; axis++)
      chain->reach[axis] = tg_larger(chain->reach[axis], kernel->reach[axis]);
    chain->operations += tg_kernel_operations(compute, kernel);
  }
  memcpy(chain->clearance, chain->reach, sizeof chain->clearance);
  for (int k = 0; k < chain->count; k++)
    if (!tg_kernel_rewrite(&chain->kernels[k], inside, chain, &compute->arena, &chain->interior[k], error))
      return false;
  chain->layered = tg_grid_axes(compute->model, chain->grid) == TG_AXES && !chain->reach[TG_Z];
  return tg_fusion_halo(chain->kernels, chain->count, chain->halo) || tg_fail_memory(error);
}
