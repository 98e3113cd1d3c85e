#include "verify/sensitivity.h"

#include <math.h>

// Drivers' sin, asin and pow, and their texture filters, keep about 12 bits. So a run moves results by up to
// 2^10 ULPs, and the span of all runs is then widened by twice itself on each side.
enum { RUNS = 256, MOST_ULPS_SHIFT = 10, WIDENING = 2 };

bool tg_sensitivity_begin(tg_sensitivity *s, const tg_sim *sim, const tg_written_pass *pass, uint64_t step,
                          float *const *fields, tg_error *error) {
  const tg_kernel *kernel = &pass->kernel;
  *s = (tg_sensitivity){.sim = sim, .pass = pass, .fields = fields};
  s->nesting = tg_find_nesting(kernel->code, kernel->length, &s->arena);
  s->start = TG_NEW(&s->arena, uint32_t, kernel->length);
  s->bits = TG_NEW(&s->arena, uint32_t, kernel->length);
  s->variables = TG_NEW(&s->arena, uint32_t *, kernel->length);
  s->largest = TG_NEW(&s->arena, float, kernel->length);
  if (!s->largest || !s->nesting || !s->start || !s->bits || !s->variables) return tg_fail_memory(error);
  TG_EACH_OP (in, kernel, TG_OP_VARIABLE)
    if (!(s->variables[tg_value_of(kernel, in)] = TG_NEW(&s->arena, uint32_t, in->index)))
      return tg_fail_memory(error);
  tg_uniforms uniforms = tg_sim_uniforms(sim);
  uniforms.step = step;
  tg_kernel_evaluate_uniform(kernel, &uniforms, s->start);
  return true;
}

/* ---- One run ---- */

static uint32_t next_random(tg_sensitivity *s) {
  s->random ^= s->random << 13;
  s->random ^= s->random >> 17;
  return s->random ^= s->random << 5;
}

static uint32_t moved(tg_sensitivity *s, uint32_t bits) {
  const uint32_t result = bits + next_random(s) % (2 * (uint32_t)s->most_ulps + 1) - (uint32_t)s->most_ulps;
  return isnormal(tg_from_bits(bits)) && isnormal(tg_from_bits(result)) ? result : bits;
}

// A driver multiplies by a reciprocal, so only a division by a power of two is safe.
static bool is_rounded(tg_op op, uint32_t a, uint32_t b, uint32_t result) {
  const double x = tg_from_bits(a), y = tg_from_bits(b), r = tg_from_bits(result);
  switch (op) {
  case TG_OP_ADD: return r - x != y || r - y != x;
  case TG_OP_SUB: return x - r != y || r + y != x;
  case TG_OP_MUL: return x * y != r;
  case TG_OP_DIV: return b << 9;
  case TG_OP_SQRT: return a << 9 || r * r != x;
  default: return false;
  }
}

static bool is_sum(tg_op op) { return op == TG_OP_ADD || op == TG_OP_SUB; }

// Whole numbers, and others with few bits, add exactly in any order.
static bool is_fine(float term) { return isnormal(term) && tg_bits(term) & 0xff && term != floorf(term); }

static uint32_t reordered(tg_sensitivity *s, const tg_instruction *in, float a, float b, uint32_t result) {
  const tg_kernel *kernel = &s->pass->kernel;
  float largest = fmaxf(fabsf(a), fabsf(b));
  bool chained = false;
  for (int k = 0; k < 2; k++) {
    if (!is_sum(kernel->code[in->operand[k]].op)) continue;
    chained = true;
    largest = fmaxf(largest, s->largest[in->operand[k]]);
  }
  s->largest[tg_value_of(kernel, in)] = largest;
  if (!chained || b == 0 || !isfinite(largest) || !(is_fine(a) || is_fine(b) || is_fine(largest)))
    return result;
  const float error = largest * 0x1p-23f * (float)((int)(next_random(s) % 3) - 1);
  return tg_bits(tg_flush(tg_from_bits(result) + error));
}

// False for an operation that is the same either way.
static bool with_subnormals(tg_op op, float a, float b, uint32_t *result) {
  switch (op) {
  case TG_OP_ADD: *result = tg_bits(a + b); return true;
  case TG_OP_SUB: *result = tg_bits(a - b); return true;
  case TG_OP_MUL: *result = tg_bits(a * b); return true;
  case TG_OP_DIV: *result = tg_bits(a / b); return b != 0;
  case TG_OP_SQRT: *result = tg_bits(sqrtf(a)); return true;
  case TG_OP_NEG: *result = tg_bits(-a); return true;
  case TG_OP_ABS: *result = tg_bits(fabsf(a)); return true;
  case TG_OP_LT: *result = a < b; return true;
  case TG_OP_LE: *result = a <= b; return true;
  default: return false;
  }
}

static uint32_t compute(tg_sensitivity *s, const tg_instruction *in) {
  uint32_t a = s->bits[in->operand[0]], b = s->bits[in->operand[1]];
  uint32_t result;
  if (!s->underflows_gradually || !with_subnormals(in->op, tg_from_bits(a), tg_from_bits(b), &result)) {
    if (in->op >= TG_OP_ADD && in->op <= TG_OP_NE)
      a = tg_flush_bits(a), b = tg_flush_bits(b); // they may be raw
    result = tg_evaluate(in->op, a, b, s->bits[in->operand[2]]);
  }
  if (is_rounded(in->op, a, b, result)) result = moved(s, result);
  return s->reorders && is_sum(in->op) ? reordered(s, in, tg_from_bits(a), tg_from_bits(b), result) : result;
}

static uint32_t input(const tg_sensitivity *s, const tg_instruction *in, size_t cell) {
  if (in->op == TG_OP_CELL) return (uint32_t)tg_cell_coordinate(s->sim->sizes[s->pass->grid], cell, in->axis);
  for (int axis = 0; in->op == TG_OP_BEYOND; axis++) {
    const tg_size own = s->sim->sizes[s->pass->grid];
    if (axis == TG_FLAT_AXES) return false;
    if ((unsigned)(tg_cell_coordinate(own, cell, axis) + in->offset[axis]) >= (unsigned)own.along[axis])
      return true;
  }
  const tg_size size = tg_sim_field_size(s->sim, (int)in->index);
  const tg_field *field = &s->sim->model->fields[in->index];
  size_t at[TG_FLAT_AXES];
  for (int axis = 0; axis < TG_FLAT_AXES; axis++)
    at[axis] = in->op == TG_OP_GATHER
                   ? s->bits[in->operand[axis]]
                   : (size_t)tg_edge_resolve(field->edge[axis],
                                             tg_cell_coordinate(size, cell, axis) + in->offset[axis],
                                             size.along[axis]);
  cell = at[TG_Y] * (size_t)size.width + at[TG_X];
  return cell < tg_size_cells(size) ? tg_bits(s->fields[in->index][cell]) : 0;
}

// Gives the instruction after which to go on.
static tg_value execute(tg_sensitivity *s, const tg_kernel *kernel, tg_value at) {
  const tg_instruction *in = &kernel->code[at];
  const tg_nesting *nesting = s->nesting;
  const uint32_t a = s->bits[in->operand[0]], b = s->bits[in->operand[1]];
  switch (in->op) {
  case TG_OP_VARIABLE: memset(s->variables[at], 0, in->index * sizeof **s->variables); return at;
  case TG_OP_GET: s->bits[at] = s->variables[in->operand[0]][b]; return at;
  case TG_OP_SET: s->variables[in->operand[0]][b] = s->bits[in->operand[2]]; return at;
  case TG_OP_IF: return a ? at : nesting[at].end;
  case TG_OP_ELSE: return nesting[at].end;
  case TG_OP_BREAK: return a ? nesting[nesting[at].head].end : at;
  case TG_OP_END: return kernel->code[nesting[at].head].op == TG_OP_LOOP ? nesting[at].head : at;
  default: return at;
  }
}

// A constant with few bits is taken as exact. Any other was rounded, or was worked out by the compiler.
static void run(tg_sensitivity *s, size_t cell) {
  const tg_kernel *kernel = &s->pass->kernel;
  for (tg_value at = 0; at < kernel->length; at++) {
    const tg_instruction *in = &kernel->code[at];
    if (in->varies & TG_VARIES_CELL) continue;
    const bool rounded = in->op == TG_OP_CONST && in->type == TG_FLOAT && s->start[at] & 0xff;
    s->bits[at] = !tg_op_is(in->op, TG_INPUT) ? compute(s, in)
                  : rounded                   ? moved(s, s->start[at])
                                              : s->start[at];
  }
  s->work += (uint64_t)kernel->length;
  for (tg_value at = 0, turns = 0; at < kernel->length && turns <= 2 * TG_MAX_TURNS; at++, s->work++) {
    const tg_instruction *in = &kernel->code[at];
    if (tg_op_is(in->op, TG_STATEMENT)) {
      const tg_value next = execute(s, kernel, at);
      turns += next < at;
      at = next;
    } else if (in->varies & TG_VARIES_CELL) {
      s->bits[at] = tg_op_is(in->op, TG_INPUT) ? input(s, in, cell) : compute(s, in);
    }
  }
}

/* ---- Many runs ---- */

bool tg_rounding_explains(tg_sensitivity *s, size_t cell, int output, float exact, float actual) {
  double low = isfinite(exact) ? exact : INFINITY, high = isfinite(exact) ? exact : -INFINITY;
  s->random = (uint32_t)cell * 0x9e3779b9u | 1;
  for (int i = 0; i < RUNS; i++) {
    s->most_ulps = 1 << (i % 2 ? i / 2 % MOST_ULPS_SHIFT : MOST_ULPS_SHIFT);
    s->underflows_gradually = i % 3 == 2;
    s->reorders = i % 5 >= 3;
    run(s, cell);
    const float result = tg_from_bits(s->bits[s->pass->kernel.outputs[output].value]);
    if (!isfinite(result) && !isfinite(actual)) return true;
    if (!isfinite(result)) continue;
    low = fmin(low, result);
    high = fmax(high, result);
    const double margin = WIDENING * (high - low) + 0x1p-20 * fabs(high);
    if (actual >= low - margin && actual <= high + margin) return true;
  }
  return false;
}
