#include "ir/hoist.h"

#include "ir/access.h"
#include "ir/rewrite.h"
#include "ir/scopes.h"

enum {
  // What a term must cost to be worth a field.
  COSTLY_CONDITION = 24,
  COSTLY_NUMBER = 64,
  MOST_CONDITIONS = 23, // the bits of a float between 1 and 2
  MOST_NUMBERS = 3,
  SMALL_GRID = 1 << 24, // cells; a larger one may take only a quarter as much again as its state's two copies
};

// What is known of one instruction of the kernel in hand.
typedef struct fact {
  bool steady, wanted;
  bool usual; // needed in most cells: it is not only in the first arm of a cheap test, such as `x < 2 ? ...`
  int visit;
  tg_value copy; // in the finder's builder
} fact;

typedef struct finder {
  tg_hoisting *hoisted;
  tg_arena *arena;
  const tg_hoist_desc *desc;
  tg_field_set stepped; // the fields that a step may write
  tg_builder builder;   // all the grid's steady terms, so that stages share them
  tg_value conditions[MOST_CONDITIONS], numbers[MOST_NUMBERS];
  int condition_count, number_count, room; // `room` counts fields
  int grid, condition_field, number_fields[MOST_NUMBERS];
  const tg_kernel *kernel;
  fact *facts;
  tg_value next;
  int visit;
  bool changed;
  bool has_mask; // some condition reads a neighbour
} finder;

// The instructions that only `value` and its operands need, as far as `enough`.
static int cost_from(finder *f, tg_value value, bool past_conditions, int enough) {
  const tg_instruction *in = &f->kernel->code[value];
  if (f->facts[value].visit == f->visit || !(in->varies & TG_VARIES_CELL) ||
      (in->type == TG_BOOL && !past_conditions))
    return 0;
  f->facts[value].visit = f->visit;
  // A mask's neighbours take a load each. Once their bits are loaded instead, the cell's own comes free.
  if (in->op == TG_OP_LOAD && past_conditions) {
    f->has_mask |= !tg_offset_is_zero(in->offset);
    if (f->has_mask) return enough;
  }
  int cost = f->desc->costs[in->op];
  for (int k = 0; k < tg_op_operands(in->op) && cost < enough; k++)
    cost += cost_from(f, in->operand[k], past_conditions, enough - cost);
  return cost;
}

static bool is_costly(finder *f, tg_value value) {
  const tg_type type = f->kernel->code[value].type;
  const int enough = type == TG_BOOL ? COSTLY_CONDITION : COSTLY_NUMBER;
  f->visit++;
  return type != TG_UINT && cost_from(f, value, type == TG_BOOL, enough) >= enough;
}

// Gives `count` for a value that is not in the list.
static int place_of(const tg_value *list, int count, tg_value value) {
  int i = 0;
  while (i < count && list[i] != value) i++;
  return i;
}

static bool take_field(finder *f, int *field) {
  tg_model *model = &f->hoisted->model;
  if (!f->room || model->field_count == TG_MAX_FIELDS) return false;
  f->room--;
  *field = model->field_count++;
  model->fields[*field] = (tg_field){.name = "steady terms", .grid = f->grid};
  return true;
}

// Finds room for a term, unless it has some.
static bool keep(finder *f, tg_type type, tg_value term) {
  const bool condition = type == TG_BOOL;
  tg_value *list = condition ? f->conditions : f->numbers;
  int *count = condition ? &f->condition_count : &f->number_count;
  if (place_of(list, *count, term) < *count) return true;
  if (*count == (condition ? MOST_CONDITIONS : MOST_NUMBERS) ||
      (condition ? !*count && !take_field(f, &f->condition_field)
                 : !take_field(f, &f->number_fields[*count])))
    return false;
  list[(*count)++] = term;
  return true;
}

static tg_value copy_steady(tg_builder *builder, const tg_instruction *in, void *context) {
  (void)builder, (void)in;
  finder *f = context;
  return f->facts[f->next++].steady ? -1 : 0;
}

// From the outputs back, so that the largest steady term is kept, and not its parts.
static void choose_terms(finder *f) {
  const tg_kernel *kernel = f->kernel;
  for (int i = 0; i < kernel->output_count; i++) f->facts[kernel->outputs[i].value].usual = true;
  for (int i = kernel->length - 1; i >= 0; i--) {
    const tg_instruction *in = &kernel->code[i];
    fact *self = &f->facts[i];
    if (!self->usual) continue;
    self->wanted = self->steady && is_costly(f, i) && keep(f, in->type, self->copy);
    f->changed |= self->wanted;
    const bool rare =
        in->op == TG_OP_SELECT && f->facts[in->operand[0]].steady && !is_costly(f, in->operand[0]);
    for (int k = 0; k < tg_op_operands(in->op) && !self->wanted; k++)
      f->facts[in->operand[k]].usual |= !(rare && k == 1);
  }
}

static tg_value load_term(tg_builder *b, const tg_instruction *in, void *context) {
  finder *f = context;
  const fact *self = &f->facts[f->next++];
  if (!self->wanted) return -1;
  if (in->type == TG_FLOAT)
    return tg_ir_load(b, f->number_fields[place_of(f->numbers, f->number_count, self->copy)], TG_HERE);
  const tg_value bits = tg_ir_unary(b, TG_OP_BITS_OF, tg_ir_load(b, f->condition_field, TG_HERE));
  const tg_value bit = tg_ir_uint(b, 1u << place_of(f->conditions, f->condition_count, self->copy));
  return tg_ir_unary(b, TG_OP_NOT,
                     tg_ir_binary(b, TG_OP_IEQ, tg_ir_binary(b, TG_OP_IAND, bits, bit), tg_ir_uint(b, 0)));
}

static bool rewrite_stage(finder *f, const tg_stage *stage, tg_arena *scratch, tg_error *error) {
  const tg_kernel *kernel = f->kernel = &stage->kernel;
  tg_value *copies = TG_NEW(scratch, tg_value, kernel->length + 1);
  f->facts = TG_NEW(scratch, fact, kernel->length + 1);
  if (!copies || !f->facts) return tg_fail_memory(error);
  for (int i = 0; i < kernel->length; i++) {
    const tg_instruction *in = &kernel->code[i];
    const bool standing = in->op == TG_OP_LOAD && f->desc->loads && !tg_set_has(&f->stepped, (int)in->index);
    f->facts[i].steady = standing || (!(in->varies & TG_VARIES_ROUND) && !tg_op_is(in->op, TG_OF_FIELD) &&
                                      in->op != TG_OP_CLOCK);
    for (int k = 0; k < tg_op_operands(in->op); k++) f->facts[i].steady &= f->facts[in->operand[k]].steady;
  }
  f->next = 0;
  tg_ir_inline(&f->builder, kernel, copies, copy_steady, f);
  for (int i = 0; i < kernel->length; i++) f->facts[i].copy = copies[i];
  f->changed = false;
  choose_terms(f);
  if (!f->changed) return true;
  tg_stage *rewritten = TG_NEW(f->arena, tg_stage, 1);
  if (!rewritten) return tg_fail_memory(error);
  *rewritten = *stage;
  f->hoisted->stages[stage->id] = rewritten;
  f->next = 0;
  return tg_kernel_rewrite(kernel, load_term, f, f->arena, &rewritten->kernel, error);
}

// All the terms must fit one kernel, so stages are left alone once they are many.
static bool rewrite_schedule(finder *f, const tg_schedule *schedule, tg_error *error) {
  enum { MOST_INSTRUCTIONS = 2000 };
  bool ok = true;
  for (const tg_stage *stage = schedule->stages; ok && stage < schedule->stages + schedule->count; stage++) {
    if (tg_stage_is_block(stage)) {
      ok = stage->kind == TG_STAGE_EVERY || rewrite_schedule(f, &stage->body, error);
      continue;
    }
    if (stage->kind != TG_STAGE_MAP || stage->grid != f->grid || f->hoisted->stages[stage->id] ||
        (f->desc->pieces && f->desc->pieces[stage->id].count > 1) || tg_kernel_has_flow(&stage->kernel) ||
        f->builder.length > MOST_INSTRUCTIONS)
      continue;
    tg_arena scratch = {0};
    ok = rewrite_stage(f, stage, &scratch, error);
    tg_arena_free(&scratch);
  }
  return ok;
}

static bool add_stage(finder *f, tg_error *error) {
  tg_builder *b = &f->builder;
  tg_value bits = tg_ir_uint(b, tg_bits(1));
  for (int i = 0; i < f->condition_count; i++)
    bits = tg_ir_binary(b, TG_OP_IOR, bits,
                        tg_ir_select(b, f->conditions[i], tg_ir_uint(b, 1u << i), tg_ir_uint(b, 0)));
  tg_output outputs[MOST_NUMBERS + 1];
  int count = 0;
  for (; count < f->number_count; count++)
    outputs[count] = (tg_output){f->number_fields[count], f->numbers[count]};
  if (f->condition_count)
    outputs[count++] = (tg_output){f->condition_field, tg_ir_unary(b, TG_OP_FROM_BITS, bits)};
  if (!count) return true;
  tg_stage *stage = &f->hoisted->fill.stages[f->hoisted->fill.count++];
  *stage = (tg_stage){
      .name = "steady terms", .kind = TG_STAGE_MAP, .id = f->hoisted->model.stage_count++, .grid = f->grid};
  return tg_builder_finish(b, outputs, count, f->arena, &stage->kernel, error);
}

static tg_field_set written_by(const tg_schedule *schedule) {
  tg_field_set written = {0};
  for (const tg_stage *stage = schedule->stages; stage < schedule->stages + schedule->count; stage++)
    written = tg_set_union(written, tg_stage_is_block(stage) ? written_by(&stage->body)
                                                             : tg_kernel_access(&stage->kernel).writes);
  return written;
}

bool tg_model_hoist(tg_hoisting *hoisted, const tg_model *model, const tg_hoist_desc *desc, tg_arena *arena,
                    tg_error *error) {
  *hoisted = (tg_hoisting){.model = *model,
                           .stages = TG_NEW(arena, const tg_stage *, model->stage_count + TG_MAX_GRIDS),
                           .fill = {.stages = TG_NEW(arena, tg_stage, TG_MAX_GRIDS)}};
  hoisted->model.fields = TG_NEW(arena, tg_field, model->field_count + TG_MAX_HOISTED_FIELDS);
  if (!hoisted->stages || !hoisted->fill.stages || !hoisted->model.fields) return tg_fail_memory(error);
  for (int i = 0; i < model->field_count; i++) hoisted->model.fields[i] = model->fields[i];
  bool ok = true;
  for (int grid = 0; ok && grid < model->grid_count; grid++) {
    const size_t cells = tg_size_cells(desc->sizes[grid]);
    int state = 0;
    for (int field = 0; field < model->state_count; field++) state += model->fields[field].grid == grid;
    finder f = {hoisted,      arena,
                desc,         written_by(&model->step),
                .grid = grid, .room = state < 2 && cells <= SMALL_GRID ? 1 : state / 2};
    if (cells == 1) continue;
    ok = (tg_builder_init(&f.builder) || tg_fail_memory(error)) &&
         rewrite_schedule(&f, &model->step, error) && add_stage(&f, error);
    tg_builder_free(&f.builder);
  }
  return ok;
}
