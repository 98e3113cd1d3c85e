// Rewrites one kernel for a window; window_model.h says how.
#include "mpi/window_model.h"

#include <stdlib.h>

typedef struct rewriting {
  const tg_window_model *window;
  const tg_cut *cut; // of the stage's grid
  tg_planes planes;
  bool goes_round; // the window runs past a wall, and on from the other
  tg_value missed; // by the instruction just copied, or -1
} rewriting;

static tg_value with(tg_builder *b, tg_op op, tg_value a, int number) {
  return tg_ir_binary(b, op, a, tg_ir_uint(b, (uint32_t)number));
}

static tg_value whole_coordinate(tg_builder *b, const rewriting *r) {
  const int planes = r->cut->planes, first = tg_edge_resolve(TG_EDGE_WRAP, r->planes.first, planes);
  const tg_value own = tg_ir_cell(b, r->cut->axis), moved = first ? with(b, TG_OP_IADD, own, first) : own;
  return r->goes_round ? with(b, TG_OP_IREM, moved, planes) : moved;
}

static tg_value beyond(tg_builder *b, const rewriting *r, tg_instruction in) {
  const tg_value there = with(b, TG_OP_IADD, whole_coordinate(b, r), in.offset[r->cut->axis]);
  const tg_value outside = tg_ir_unary(b, TG_OP_NOT, with(b, TG_OP_ILT, there, r->cut->planes));
  in.offset[r->cut->axis] = 0;
  return tg_offset_is_zero(in.offset) ? outside : tg_ir_binary(b, TG_OP_OR, outside, tg_ir_add(b, in));
}

// The halo past a wall holds the far side, so a field that clamps or mirrors must turn back by itself.
static tg_value load_within_walls(tg_builder *b, const rewriting *r, tg_instruction in, tg_edge edge) {
  const int axis = r->cut->axis, planes = r->cut->planes, offset = in.offset[axis];
  tg_value value = tg_ir_add(b, in);
  for (int i = 0; i < abs(offset) && i < planes; i++) {
    const int plane = offset < 0 ? i : planes - 1 - i;
    in.offset[axis] = tg_edge_resolve(edge, plane + offset, planes) - plane;
    value = tg_ir_select(b, with(b, TG_OP_IEQ, whole_coordinate(b, r), plane), tg_ir_add(b, in), value);
  }
  return value;
}

// Sets r->missed too.
static tg_value row_in_window(tg_builder *b, rewriting *r, tg_value whole_row, const tg_cut *cut) {
  const tg_planes held = tg_cut_window(cut, r->window->rank);
  const int back = tg_edge_resolve(TG_EDGE_WRAP, -held.first, cut->planes) * cut->plane_rows;
  const tg_value row =
      with(b, TG_OP_IREM, with(b, TG_OP_IADD, whole_row, back), cut->planes * cut->plane_rows);
  const tg_value inside = with(b, TG_OP_ILT, row, held.count * cut->plane_rows);
  r->missed = tg_ir_unary(b, TG_OP_NOT, inside);
  return tg_ir_select(b, inside, row, tg_ir_uint(b, 0));
}

static tg_value gather(tg_builder *b, rewriting *r, tg_instruction in, const tg_cut *cut) {
  in.operand[1] = row_in_window(b, r, in.operand[1], cut);
  return tg_ir_add(b, in);
}

static tg_value replace(tg_builder *b, const tg_instruction *in, void *context) {
  rewriting *r = context;
  const tg_field *fields = r->window->whole->fields;
  const int axis = r->cut->axis;
  switch (in->op) {
  case TG_OP_SIZE: {
    const tg_size size = r->window->sizes[in->index];
    return tg_ir_uint(b, (uint32_t)(in->axis == TG_Z ? tg_size_layers(size) : size.along[in->axis]));
  }
  case TG_OP_CELL: return r->cut->split && in->axis == axis ? whole_coordinate(b, r) : -1;
  case TG_OP_BEYOND: return r->goes_round && in->offset[axis] ? beyond(b, r, *in) : -1;
  case TG_OP_LOAD: {
    const tg_edge edge = fields[in->index].edge[axis];
    return r->goes_round && edge != TG_EDGE_WRAP ? load_within_walls(b, r, *in, edge) : -1;
  }
  case TG_OP_GATHER: {
    const tg_cut *cut = &r->window->cuts[fields[in->index].grid];
    return cut->split ? gather(b, r, *in, cut) : -1;
  }
  default: return -1;
  }
}

static tg_value either(tg_builder *b, tg_value one, tg_value other) {
  return one < 0 || one == other ? other : other < 0 ? one : tg_ir_binary(b, TG_OP_OR, one, other);
}

// Whether a miss has reached this instruction's value, or -1 if none can. An arm not chosen does no harm.
static tg_value spoilt_by_operands(tg_builder *b, const tg_instruction *in, const tg_value *values,
                                   const tg_value *spoilt) {
  const tg_value *operand = in->operand;
  if (in->op == TG_OP_SELECT && spoilt[operand[1]] != spoilt[operand[2]]) {
    if (values[operand[0]] < 0) { // foresight cannot tell which arm is chosen
      const tg_value a = spoilt[operand[1]], c = spoilt[operand[2]];
      return either(b, spoilt[operand[0]], a < 0 || c < 0 ? -1 : tg_ir_binary(b, TG_OP_AND, a, c));
    }
    const tg_value no = tg_ir_bool(b, false), a = spoilt[operand[1]], c = spoilt[operand[2]];
    return either(b, spoilt[operand[0]], tg_ir_select(b, values[operand[0]], a < 0 ? no : a, c < 0 ? no : c));
  }
  tg_value any = -1;
  for (int k = 0; k < tg_op_operands(in->op); k++) any = either(b, any, spoilt[operand[k]]);
  return any;
}

static tg_value spoilt_outputs(tg_builder *b, const tg_kernel *kernel, const tg_value *spoilt) {
  const tg_value none = tg_ir_uint(b, 0);
  tg_value bits = none;
  for (int k = 0; k < kernel->output_count; k++) {
    const tg_value bad = spoilt[kernel->outputs[k].value];
    if (bad < 0) continue;
    bits =
        tg_ir_binary(b, TG_OP_IOR, bits, tg_ir_select(b, bad, tg_ir_uint(b, 1u << k % TG_MISS_BITS), none));
  }
  return bits;
}

// Fills `values`, and gives the bits of the outputs that are spoilt. With statements, a miss spoils them all.
static tg_value copy_code(tg_builder *b, rewriting *r, const tg_kernel *kernel, tg_value *values,
                          tg_value *spoilt) {
  const bool has_statements = tg_kernel_next_with(kernel, TG_STATEMENT, NULL);
  const tg_value all = has_statements ? tg_ir_variable(b, TG_UINT, 1) : -1;
  for (tg_value i = 0; i < kernel->length; i++) {
    r->missed = -1;
    tg_ir_copy(b, kernel, i, values, replace, r);
    if (!has_statements) {
      spoilt[i] = either(b, r->missed, spoilt_by_operands(b, &kernel->code[i], values, spoilt));
    } else if (r->missed >= 0) {
      tg_ir_if(b, r->missed);
      tg_ir_set(b, all, tg_ir_uint(b, (1u << TG_MISS_BITS) - 1));
      tg_ir_end(b);
    }
  }
  return has_statements ? tg_ir_get(b, all) : spoilt_outputs(b, kernel, spoilt);
}

// Whether an instruction's value is settled before the first step, if its operands' are.
static bool is_foreseeable(const tg_instruction *in) {
  return !tg_op_is(in->op, TG_OF_FIELD | TG_STATEMENT | TG_VARIES_ROUND) && in->op != TG_OP_POINTER &&
         in->op != TG_OP_CLOCK && in->op != TG_OP_RATION;
}

// As copy_code, for the misses that are certain; or -1 if none can be. It copies only what is foreseeable,
// and the other `values` are -1. A gather inside a branch or a loop may never be reached.
static tg_value copy_foreseeable(tg_builder *b, rewriting *r, const tg_kernel *kernel, tg_value *values,
                                 tg_value *spoilt) {
  const bool has_statements = tg_kernel_next_with(kernel, TG_STATEMENT, NULL);
  tg_value any = -1;
  for (tg_value i = 0, depth = 0; i < kernel->length; i++) {
    const tg_instruction *in = &kernel->code[i];
    depth += (in->op == TG_OP_IF || in->op == TG_OP_LOOP) - (in->op == TG_OP_END);
    bool known = is_foreseeable(in);
    for (int k = 0; k < tg_op_operands(in->op); k++) known &= values[in->operand[k]] >= 0;
    values[i] = r->missed = -1;
    if (known) tg_ir_copy(b, kernel, i, values, replace, r);
    if (in->op == TG_OP_GATHER && !depth && values[in->operand[1]] >= 0) {
      const tg_cut *cut = &r->window->cuts[r->window->whole->fields[in->index].grid];
      if (cut->split) row_in_window(b, r, values[in->operand[1]], cut);
    }
    any = either(b, any, r->missed);
    spoilt[i] = has_statements ? -1 : either(b, r->missed, spoilt_by_operands(b, in, values, spoilt));
  }
  if (any < 0) return -1;
  return has_statements ? tg_ir_select(b, any, tg_ir_uint(b, 1), tg_ir_uint(b, 0))
                        : spoilt_outputs(b, kernel, spoilt);
}

// The halo's own gathers may miss, since its results are not used.
static tg_value if_owned(tg_builder *b, const rewriting *r, tg_value bits) {
  if (!r->cut->split) return bits;
  const tg_planes owned = tg_cut_owned(r->cut, r->window->rank);
  const tg_value within = with(b, TG_OP_ISUB, tg_ir_cell(b, r->cut->axis), owned.first - r->planes.first);
  return tg_ir_select(b, with(b, TG_OP_ILT, within, owned.count), bits, tg_ir_uint(b, 0));
}

static bool foresee(tg_window_model *window, tg_stage_plan *plan, rewriting *r, tg_value *values,
                    tg_error *error) {
  const tg_kernel *kernel = &plan->whole->kernel;
  tg_builder b;
  bool ok = tg_builder_init(&b) || tg_fail_memory(error);
  b.keeps_bits = tg_model_is_raw(window->whole);
  const tg_value bits = ok ? copy_foreseeable(&b, r, kernel, values, values + kernel->length) : -1;
  if (bits >= 0) {
    const tg_output output = {plan->misses, tg_ir_unary(&b, TG_OP_FROM_INT, if_owned(&b, r, bits))};
    ok = tg_builder_finish(&b, &output, 1, &window->model.arena, &plan->foresight.kernel, error);
  }
  tg_builder_free(&b);
  return ok;
}

static int by_target(const void *a, const void *b) {
  return ((const tg_output *)a)->target - ((const tg_output *)b)->target;
}

bool tg_window_kernel(tg_window_model *window, tg_stage_plan *plan, tg_error *error) {
  const tg_stage *stage = plan->whole;
  const tg_kernel *kernel = &stage->kernel;
  rewriting r = {.window = window, .cut = &window->cuts[stage->grid]};
  r.planes = tg_cut_window(r.cut, window->rank);
  r.goes_round = r.planes.first < 0 || r.planes.first + r.planes.count > r.cut->planes;
  tg_builder b;
  tg_value *values = tg_builder_init(&b) ? calloc(2 * (size_t)kernel->length + 1, sizeof *values) : NULL;
  bool ok = values || tg_fail_memory(error);
  if (values) {
    b.keeps_bits = tg_model_is_raw(window->whole);
    const tg_value bits = copy_code(&b, &r, kernel, values, values + kernel->length);
    tg_output outputs[TG_MAX_FIELDS + 1];
    int count = 0;
    for (; count < kernel->output_count; count++)
      outputs[count] =
          (tg_output){plan->folded ? window->amounts[stage->grid][count] : kernel->outputs[count].target,
                      values[kernel->outputs[count].value]};
    if (plan->misses)
      outputs[count++] = (tg_output){plan->misses, tg_ir_unary(&b, TG_OP_FROM_INT, if_owned(&b, &r, bits))};
    if (plan->own.kind == TG_STAGE_MAP) qsort(outputs, (size_t)count, sizeof *outputs, by_target);
    ok = tg_builder_finish(&b, outputs, count, &window->model.arena, &plan->own.kernel, error) &&
         (!plan->misses || foresee(window, plan, &r, values, error));
  }
  free(values);
  tg_builder_free(&b);
  return ok;
}
