#include "lang/neighbourhoods.h"

#include "lang/blocks.h"
#include "lang/indices.h"
#include "lang/lower.h"

#include <math.h>

enum {
  WIDEST_BOUND = 1 << 20,
  WIDEST_RADIUS = 1 << 16,
  // A convolution that needs more operations a cell than this is quicker as an FFT, on a CPU. To measure it
  // again, time `convolve(u, R, 1)` with this set high and then low.
  MOST_WRITTEN_OUT = 400,
  COST_OF_A_FUNCTION = 30,
};

// ---- for ----

typedef struct folding {
  tg_op op;
  tg_vector total;
  int terms;
} folding;

static int eval_bound(tg_compiler *c, const tg_node *node) {
  const float bound = tg_eval_constant(c, node, "a bound of 'for'");
  if (bound != floorf(bound) || fabsf(bound) > WIDEST_BOUND)
    tg_refuse(c, node->span, "a bound of 'for' must be a whole number, within the limit of %d", WIDEST_BOUND);
  return (int)bound;
}

static void add_terms(tg_compiler *c, const tg_node *node, folding *f) {
  if (node->kind != TG_NODE_FOR) {
    const tg_vector term = tg_eval(c, node);
    tg_vector total = term;
    total.primed = NULL;
    for (int i = 0; f->terms && i < term.count; i++)
      total.part[i] = binary(c, f->op, f->total.part[i], term.part[i]);
    f->total = total;
    f->terms++;
    return;
  }
  const int low = eval_bound(c, node->child), high = eval_bound(c, node->child->next), local = c->local_count;
  tg_local_push(c, tg_scalar(0));
  tg_local_bind(c, local, node->token);
  for (int i = low; i <= high; i++) {
    c->locals[local].value = tg_scalar(number(c, (float)i));
    add_terms(c, node->child->next->next, f);
  }
  tg_locals_drop(c, local);
}

tg_vector tg_fold_terms(tg_compiler *c, const tg_node *node, tg_fold fold, bool mean) {
  folding f = {fold == TG_FOLD_SUM   ? TG_OP_ADD
               : fold == TG_FOLD_MIN ? TG_OP_MIN
                                     : TG_OP_MAX,
               tg_scalar(number(c, 0)), 0};
  add_terms(c, node, &f);
  if (!f.terms && (mean || fold != TG_FOLD_SUM))
    tg_refuse(c, node->span, "this has no terms; a range runs from low to high");
  for (int i = 0; mean && i < f.total.count; i++)
    f.total.part[i] = over(c, f.total.part[i], number(c, (float)f.terms));
  return f.total;
}

// ---- convolve ----

tg_vector tg_builtin_offset(tg_compiler *c, const tg_call *call) {
  if (!c->offset.count)
    tg_refuse(c, call->node->span, "'offset' has a value only in the weight of convolve(e, R, weight)");
  return c->offset;
}

// `offset` is a local, which hides a model's own name here. It is built in too, for constants and functions.
tg_vector tg_weight_at(tg_compiler *c, const tg_convolution *v, tg_vector offset) {
  const int local = c->local_count;
  tg_symbol *symbol = tg_intern(&c->source, &c->lexed, "offset", (int)strlen("offset"));
  tg_local_push(c, offset);
  c->locals[local].symbol = symbol;
  c->locals[local].hides = symbol->local;
  symbol->local = local + 1;
  c->offset = offset;
  const tg_vector weight = tg_eval(c, v->call->child->next->next);
  c->offset.count = 0;
  tg_locals_drop(c, local);
  return weight;
}

// Checks the weight, and gives whether it stays the same from step to step. The offset that it is tried at is
// no constant, so that nothing is folded away.
static bool examine_weight(tg_compiler *c, tg_convolution *v) {
  const tg_span span = v->call->child->next->next->span;
  tg_vector offset = {.count = v->axes};
  for (int axis = 0; axis < v->axes; axis++) offset.part[axis] = grid_side(c, v->grid, axis);
  const tg_vector weight = tg_weight_at(c, v, offset);
  v->parts = tg_common_count(c, v->source.count, weight.count, span);
  bool steady = true;
  for (int i = 0; i < weight.count; i++) {
    if (tg_graph_differs(c, weight.part[i], false))
      tg_refuse(c, span,
                "a weight must be the same for every cell; for one that is not, write "
                "sum(u[i, j] * w for j in -2 .. 2, i in -2 .. 2)");
    steady &= !(instruction_of(c, weight.part[i]).varies & ~TG_VARIES_RUN);
  }
  return steady;
}

// The operators drop an axis of one cell, but a window still spans it, and reads the same row again and
// again.
static void warn_of_flat_axes(tg_compiler *c, const tg_convolution *v) {
  for (int axis = 0; axis < v->axes; axis++) {
    if (!c->one_cell[v->grid][axis]) continue;
    tg_vector offset = {.count = v->axes};
    for (int a = 0; a < v->axes; a++) offset.part[a] = a == axis ? number(c, 1) : grid_side(c, v->grid, a);
    const tg_vector weight = tg_weight_at(c, v, offset);
    if (tg_part(&weight, 0) == number(c, 0)) continue;
    const char name = "xyz"[axis];
    tg_source_warn(&c->source, v->call->span,
                   tg_source_format(&c->source,
                                    "the grid has one cell along %c, but convolve() adds up offsets along %c "
                                    "too; to leave them out, write the weight as 'offset.%c == 0 ? ... : 0'",
                                    name, name, name));
  }
}

static int cost_of(tg_compiler *c, const tg_vector *value) {
  tg_value last;
  const int *needed = tg_graph_mark(c, value->part, value->count, &last);
  int cost = 0;
  for (tg_value i = 0; i <= last; i++)
    if (needed[i]) cost += tg_op_is(c->graph.code[i].op, TG_FUNCTION | TG_OPERATOR) ? COST_OF_A_FUNCTION : 1;
  tg_graph_unmark(c);
  return cost;
}

static void write_out(tg_compiler *c, const tg_convolution *v, int radius, int terms) {
  tg_output outputs[TG_COUNT(v->results)];
  for (int i = 0; i < v->parts; i++) outputs[i] = (tg_output){v->results[i], number(c, 0)};
  for (int term = 0; term < terms; term++) {
    tg_instruction shift = {.op = TG_OP_SHIFT};
    tg_vector offset = {.count = v->axes};
    for (int axis = 0, rest = term; axis < v->axes; axis++, rest /= 2 * radius + 1) {
      shift.offset[axis] = rest % (2 * radius + 1) - radius;
      offset.part[axis] = number(c, (float)shift.offset[axis]);
    }
    const tg_vector weight = tg_weight_at(c, v, offset);
    for (int i = 0; i < v->parts; i++) {
      if (tg_part(&weight, i) == number(c, 0)) continue;
      shift.operand[0] = tg_part(&v->source, i);
      outputs[i].value =
          plus(c, outputs[i].value, times(c, tg_add_high(c, shift, v->call->span), tg_part(&weight, i)));
    }
  }
  tg_lower_map(c, v->grid, outputs, v->parts);
}

// The result has no conditions of its own: it goes round a torus, and is reflected at a wall.
static void make_results(tg_compiler *c, tg_convolution *v) {
  tg_walls walls = {.of_volume = v->axes == TG_AXES};
  tg_value last;
  const int *needed = tg_graph_mark(c, v->source.part, v->source.count, &last);
  for (tg_value i = 0; i <= last; i++)
    for (int side = 0; needed[i] && c->graph.code[i].op == TG_OP_READ && side < TG_SIDES; side++)
      if (c->notes[c->graph.code[i].index].walls.kind[side] != TG_WALL_WRAP)
        walls.kind[side] = TG_WALL_MIRROR;
  tg_graph_unmark(c);
  for (int i = 0; i < v->parts; i++) v->results[i] = tg_walled_field(c, v->grid, &walls, i);
}

tg_vector tg_builtin_convolve(tg_compiler *c, const tg_call *call) {
  const tg_node *node = call->node, *reach = node->child->next;
  if (c->formula || c->lowering || c->offset.count)
    tg_refuse(c, node->span, "%s cannot use convolve(); keep the result in a field",
              c->formula        ? c->formula
              : c->offset.count ? "a weight"
                                : "a wall's condition");
  tg_convolution v = {.call = node, .source = tg_eval(c, node->child)};
  tg_check_movable(c, &v.source);
  v.grid = tg_graph_grid(c, &v.source, c->grid, node->child->span);
  v.axes = axes_of(c, v.grid);
  v.radius = unary(c, TG_OP_FLOOR, tg_eval_formula(c, reach, "the radius", TG_VARIES_RUN));
  const tg_instruction given = instruction_of(c, v.radius);
  const float radius = given.op == TG_OP_CONST ? tg_from_bits(given.index) : WIDEST_RADIUS;
  if (radius < 0 || radius > WIDEST_RADIUS)
    tg_refuse(c, reach->span, "the radius must be from 0 to the limit of %d", WIDEST_RADIUS);
  const bool steady = examine_weight(c, &v);
  warn_of_flat_axes(c, &v);
  make_results(c, &v);

  double terms = 1;
  for (int axis = 0; axis < v.axes; axis++) terms *= 2 * radius + 1;
  if (terms * (cost_of(c, &v.source) + 2 * v.parts) <= MOST_WRITTEN_OUT * v.parts)
    write_out(c, &v, (int)radius, (int)terms);
  else
    tg_convolve_by_fourier(c, &v, steady);
  tg_vector result = {.count = v.parts};
  for (int i = 0; i < v.parts; i++) result.part[i] = tg_read_field(c, v.results[i]);
  return result;
}
