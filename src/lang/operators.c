// Finite differences of any expression, in the units of `spacing` and within the model's `mask`.
#include "lang/builtins.h"
#include "lang/dirichlet.h"
#include "lang/graph.h"

static tg_value declared_formula(tg_compiler *c, tg_declaration *d, const tg_node *node, const char *what) {
  if (d->inlining) tg_refuse(c, node->span, "%s is defined in terms of itself", what);
  const int frame = c->frame;
  d->inlining = true;
  c->frame = c->local_count;
  const tg_value value = tg_eval_formula(c, node, what, TG_VARIES_RUN);
  c->frame = frame;
  d->inlining = false;
  return value;
}

static bool has_spacing(const tg_compiler *c, int grid) {
  return grid == TG_MAIN_GRID && c->only[TG_DECLARE_SPACING];
}

tg_value tg_spacing(tg_compiler *c, int grid, int axis) {
  if (!has_spacing(c, grid)) return number(c, 1);
  tg_declaration *d = c->only[TG_DECLARE_SPACING];
  return declared_formula(c, d, axis && d->second ? d->second : d->value, "the spacing");
}

tg_value tg_timestep(tg_compiler *c, tg_span span) {
  tg_declaration *d = c->only[TG_DECLARE_TIMESTEP];
  if (!d)
    tg_refuse(c, span, "this needs a time step; declare one, as in 'timestep %s'",
              tg_intern(&c->source, &c->lexed, "dt", 2)->value ? "dt" : "0.01");
  return declared_formula(c, d, d->value, "the time step");
}

tg_value tg_mask(tg_compiler *c, int grid) {
  tg_declaration *d = c->only[TG_DECLARE_MASK];
  if (!d || grid != TG_MAIN_GRID) return tg_ir_bool(&c->graph, true);
  const tg_vector inside = tg_eval_apart(c, d, d->value);
  tg_check_count(c, &inside, 1, d->value->span);
  tg_check_movable(c, &inside);
  tg_graph_require_grid(c, &inside, grid, d->value->span);
  return is_true(c, inside.part[0]);
}

// What the differences in one call have in common.
typedef struct stencil {
  tg_compiler *c;
  tg_span span;
  bool physical;
  tg_value spacing[2], per_length[2];
  tg_value open[2][2]; // by axis, then low or high: that neighbour is inside the mask
  tg_value (*across_wall)(tg_compiler *c, tg_value e); // one of dirichlet.h
} stencil;

static tg_value moved(const stencil *s, tg_value e, int axis, int by) {
  return tg_graph_shift(s->c, e, axis ? 0 : by, axis ? by : 0, s->span);
}

static stencil stencil_for(tg_compiler *c, const tg_call *call) {
  const tg_vector *operand = &call->argument[call->count - 1];
  tg_check_movable(c, operand);
  const int grid = tg_graph_grid(c, operand, c->grid, call->node->span);
  stencil s = {
      .c = c, .span = call->node->span, .physical = has_spacing(c, grid), .across_wall = tg_dirichlet_ghost};
  const tg_value inside = tg_mask(c, grid);
  for (int axis = 0; axis < 2; axis++) {
    s.spacing[axis] = tg_spacing(c, grid, axis);
    s.per_length[axis] = over(c, number(c, 1), s.spacing[axis]);
    if (s.physical) { // nothing varies along an axis of one cell, whatever its edges
      const tg_value is_long = axis_is_long(c, grid, axis);
      s.per_length[axis] = choose(c, is_long, s.per_length[axis], number(c, 0));
    }
    for (int high = 0; high < 2; high++) s.open[axis][high] = moved(&s, inside, axis, high ? 1 : -1);
  }
  return s;
}

// Across a wall of the mask, a cell sees itself: the slope there is zero.
static tg_value neighbour(const stencil *s, tg_value e, int axis, int high) {
  const tg_value other = moved(s, s->across_wall(s->c, e), axis, high ? 1 : -1);
  return choose(s->c, s->open[axis][high], other, e);
}

// The change in `e`, along the axis, across one face of this cell.
static tg_value jump(const stencil *s, tg_value e, int axis, int high) {
  const tg_value other = neighbour(s, e, axis, high);
  return high ? minus(s->c, other, e) : minus(s->c, e, other);
}

// A difference of differences rounds far less than a sum of neighbours would, where `e` is smooth.
static tg_value second_derivative(const stencil *s, tg_value e, int axis) {
  const tg_value low = jump(s, e, axis, 0), change = minus(s->c, jump(s, e, axis, 1), low);
  return times(s->c, change, times(s->c, s->per_length[axis], s->per_length[axis]));
}

static tg_value laplacian(const stencil *s, tg_value e) {
  tg_compiler *c = s->c;
  if (s->physical) {
    const tg_value across = second_derivative(s, e, 0);
    return plus(c, across, second_derivative(s, e, 1));
  }
  tg_value total = neighbour(s, e, 0, 0);
  for (int side = 1; side < 4; side++) total = plus(c, total, neighbour(s, e, side / 2, side % 2));
  return minus(c, total, scaled(c, 4, e));
}

tg_vector tg_builtin_laplacian(tg_compiler *c, const tg_call *call) {
  const stencil s = stencil_for(c, call);
  tg_vector value = call->argument[0];
  for (int i = 0; i < value.count; i++)
    for (int round = 0; round < call->variant; round++) value.part[i] = laplacian(&s, value.part[i]);
  return value;
}

// With square cells this is (4 sides + corners - 20 centre) / 6h^2.
tg_vector tg_builtin_laplacian9(tg_compiler *c, const tg_call *call) {
  const stencil s = stencil_for(c, call);
  const tg_value across = times(c, s.spacing[0], s.spacing[0]);
  const tg_value squares = plus(c, across, times(c, s.spacing[1], s.spacing[1]));
  const tg_value weight = over(c, squares, number(c, 12));
  tg_vector value = call->argument[0];
  for (int i = 0; i < value.count; i++) {
    const tg_value down = second_derivative(&s, value.part[i], 1);
    const tg_value corrected = plus(c, value.part[i], times(c, weight, down));
    value.part[i] = plus(c, second_derivative(&s, corrected, 0), down);
  }
  return value;
}

// ---- First derivatives ----

static tg_value central(const stencil *s, tg_value e, int axis) {
  tg_compiler *c = s->c;
  const tg_value low = neighbour(s, e, axis, 0), change = minus(c, neighbour(s, e, axis, 1), low);
  const tg_value slope = times(c, change, scaled(c, 0.5f, s->per_length[axis]));
  if (instruction_of(c, slope).varies & TG_VARIES_CELL) {
    tg_gradient *gradient =
        tg_source_need(&c->source, TG_PUSH(&c->source.scratch, c->gradients, c->gradient_count));
    *gradient = (tg_gradient){slope, e, axis};
  }
  return slope;
}

// On a face, a number is the mean of its two cells. Anything else is taken from the low one, so that both
// cells agree.
static tg_value face_mean(const stencil *s, tg_value e, int axis, int high) {
  const tg_instruction in = instruction_of(s->c, e);
  if (!(in.varies & TG_VARIES_CELL)) return e;
  const tg_value other = moved(s, s->across_wall(s->c, e), axis, high ? 1 : -1);
  if (in.type != TG_FLOAT) return high ? e : other;
  return scaled(s->c, 0.5f, high ? plus(s->c, e, other) : plus(s->c, other, e));
}

// `flux` on one face of this cell, with each gradient along the axis taken between the face's two cells.
// TG_NONE if it holds no such gradient.
static tg_value on_face(const stencil *s, tg_value flux, int axis, int high) {
  enum { PLAIN = 1, FACE = 2 }; // a mark is PLAIN, or FACE plus the value on the face
  tg_compiler *c = s->c;
  tg_value last;
  int *marks = tg_graph_mark(c, &flux, 1, &last);
  tg_charge(c, c->gradient_count);
  // A gradient up to a Dirichlet wall spans half a cell. Its coefficient is the mean over that half, since
  // the value on the wall may be zero.
  stencil coefficients = *s;
  coefficients.across_wall = tg_dirichlet_wall;
  for (int i = 0; i < c->gradient_count; i++) {
    const tg_gradient g = c->gradients[i];
    if (g.axis != axis || g.value > last || marks[g.value] != PLAIN) continue;
    marks[g.value] = FACE + times(c, jump(s, g.of, axis, high), s->per_length[axis]);
    if (!tg_dirichlet_holds(c, g.of, 2 * axis + high)) coefficients = *s;
  }
  for (tg_value value = 0; value <= last; value++) {
    if (marks[value] != PLAIN) continue;
    tg_instruction in = instruction_of(c, value);
    bool holds_gradient = false;
    for (int k = 0; k < tg_op_operands(in.op); k++) holds_gradient |= marks[in.operand[k]] >= FACE;
    if (!holds_gradient) continue;
    for (int k = 0; k < tg_op_operands(in.op); k++) {
      const int mark = marks[in.operand[k]];
      in.operand[k] = mark >= FACE ? mark - FACE : face_mean(&coefficients, in.operand[k], axis, high);
    }
    in.name = NULL;
    marks[value] = FACE + tg_ir_add(&c->graph, in);
  }
  const tg_value result = marks[flux] >= FACE ? marks[flux] - FACE : TG_NONE;
  tg_graph_unmark(c);
  return result;
}

// What leaves by the high face less what enters by the low one, so a sum over the grid is kept.
static tg_value net_flux(const stencil *s, tg_value faces[2], int axis) {
  for (int high = 0; high < 2; high++)
    faces[high] = choose(s->c, s->open[axis][high], faces[high], number(s->c, 0));
  return times(s->c, minus(s->c, faces[1], faces[0]), s->per_length[axis]);
}

static tg_value divergence(const stencil *s, tg_value flux, int axis) {
  tg_value faces[2];
  for (int high = 0; high < 2; high++) {
    faces[high] = on_face(s, flux, axis, high);
    if (faces[high] == TG_NONE) faces[high] = face_mean(s, flux, axis, high);
  }
  return net_flux(s, faces, axis);
}

// A derivative of a derivative is compact too, and does not skip every other cell.
static tg_value derivative(const stencil *s, tg_value e, int axis) {
  return on_face(s, e, axis, 0) == TG_NONE ? central(s, e, axis) : divergence(s, e, axis);
}

tg_vector tg_builtin_derivative(tg_compiler *c, const tg_call *call) {
  const stencil s = stencil_for(c, call);
  tg_vector value = call->argument[0];
  for (int i = 0; i < value.count; i++) value.part[i] = derivative(&s, value.part[i], call->variant);
  return value;
}

tg_vector tg_builtin_grad(tg_compiler *c, const tg_call *call) {
  const stencil s = stencil_for(c, call);
  tg_check_count(c, &call->argument[0], 1, call->node->child->span);
  const tg_value e = call->argument[0].part[0], across = central(&s, e, 0);
  return tg_pair(across, central(&s, e, 1));
}

tg_vector tg_builtin_div(tg_compiler *c, const tg_call *call) {
  const stencil s = stencil_for(c, call);
  tg_check_count(c, &call->argument[0], 2, call->node->child->span);
  const tg_value across = divergence(&s, call->argument[0].part[0], 0);
  return tg_scalar(plus(c, across, divergence(&s, call->argument[0].part[1], 1)));
}

tg_vector tg_builtin_curl(tg_compiler *c, const tg_call *call) {
  const stencil s = stencil_for(c, call);
  tg_check_count(c, &call->argument[0], 2, call->node->child->span);
  const tg_value across = derivative(&s, call->argument[0].part[1], 0);
  return tg_scalar(minus(c, across, derivative(&s, call->argument[0].part[0], 1)));
}

tg_vector tg_builtin_diffusion(tg_compiler *c, const tg_call *call) {
  const stencil s = stencil_for(c, call);
  const tg_vector *rate = &call->argument[0], *e = &call->argument[1];
  tg_check_movable(c, rate);
  if (rate->count > 1) tg_check_count(c, rate, e->count, call->node->child->span);
  tg_vector value = {.count = e->count};
  for (int i = 0; i < value.count; i++) {
    const tg_value across = divergence(&s, times(c, tg_part(rate, i), central(&s, e->part[i], 0)), 0);
    value.part[i] =
        plus(c, across, divergence(&s, times(c, tg_part(rate, i), central(&s, e->part[i], 1)), 1));
  }
  return value;
}

static tg_value upwind(const stencil *s, tg_value speed, tg_value e, int axis) {
  tg_compiler *c = s->c;
  const tg_value forward = binary(c, TG_OP_LT, number(c, 0), speed);
  const tg_value behind = jump(s, e, axis, 0), ahead = jump(s, e, axis, 1);
  return times(c, speed, times(c, choose(c, forward, behind, ahead), s->per_length[axis]));
}

tg_vector tg_builtin_advection(tg_compiler *c, const tg_call *call) {
  stencil s = stencil_for(c, call);
  s.across_wall = tg_dirichlet_wall; // what flows in has the wall's value; a ghost's would overshoot
  const tg_vector *velocity = &call->argument[0];
  if (velocity->count > 1) tg_check_count(c, velocity, 2, call->node->child->span);
  tg_vector value = call->argument[1];
  for (int i = 0; i < value.count; i++) {
    const tg_value e = value.part[i];
    value.part[i] = upwind(&s, velocity->part[0], e, 0);
    if (velocity->count == 2) value.part[i] = plus(c, value.part[i], upwind(&s, velocity->part[1], e, 1));
  }
  return value;
}
