// Writes a stage as C. `h' = h + k * h[1, 0]` becomes, in short,
//
//   INLINE int wave_cells(wave_constants *k, place at, int origin) {
//     const lanes h_1 = load(k->h_f0 + at.row + at.x);
//     const lanes h_2 = wrapped(k->h_f0 + at.row, at, 1);
//     const lanes v_3 = MUL(k->k_0, h_2);
//     const lanes v_4 = ADD(h_1, v_3);
//     store(k->out0 + ..., at, v_4);
//   }
//
// and a function `wave`, which works out what is the same in every cell and then loops over an area. Each
// operation is the function or macro of its own name in runtime/lanes.h.
//
// The cells of one vector may take different branches. So `active` says which of them a statement is for, and
// a branch is skipped only if none takes it.
#include "native/private.h"

#include <stdlib.h>

enum {
  MOST_INSTRUCTIONS = 20000, // a compiler takes some tens of seconds over this many
  MOST_COPIED = 2000,        // a longer kernel gains too little from a second copy for the interior
  MOST_ELEMENTS = 4096,      // of all variables; each takes up to 64 bytes of a thread's stack
};

typedef struct writer {
  tg_text *out;
  const char *function;
  const tg_model *model;
  const tg_size *sizes;
  const tg_stage *stage;
  bool watch;
  tg_kernel kernel; // the stage's, with the sizes folded in
  tg_size size;
  tg_field_set reads;
  const tg_nesting *nesting; // NULL if there is no statement
  bool *uniform;             // the value is the same in every cell
  bool *kept;                // and the cells need it
} writer;

typedef struct word {
  char text[64];
} word;

static const char *const edge_names[] = {"WRAP", "CLAMP", "MIRROR"};

// ---- Names ----

// Float constants other than zero are hidden from the compiler: see `opaque`.
static bool is_literal(const tg_instruction *in) {
  return in->op == TG_OP_CONST && (in->type != TG_FLOAT || !in->index);
}

static word name_of(const writer *w, tg_value value) {
  const tg_instruction *in = &w->kernel.code[value];
  const char *name = in->op == TG_OP_PARAM           ? w->model->params[in->index].name
                     : in->name                      ? in->name
                     : tg_op_is(in->op, TG_OF_FIELD) ? w->model->fields[in->index].name
                                                     : "v";
  word result;
  tg_format(result.text, sizeof result.text, "%s_%d", tg_c_name_of(name).text, value);
  return result;
}

static word field_name(const writer *w, int field) {
  word result;
  tg_format(result.text, sizeof result.text, "%s_f%d", tg_c_name_of(w->model->fields[field].name).text,
            field);
  return result;
}

// A value as the cells' code sees it, or else as the code before the loop does.
static word refer(const writer *w, tg_value value, bool in_cells) {
  const tg_instruction *in = &w->kernel.code[value];
  word result;
  if (!is_literal(in))
    tg_format(result.text, sizeof result.text, "%s%s", in_cells && w->uniform[value] ? "k->" : "",
              name_of(w, value).text);
  else if (in->type == TG_BOOL)
    tg_format(result.text, sizeof result.text, "UINT(%d)", -(int)in->index);
  else
    tg_format(result.text, sizeof result.text, in->index < 65536 ? "UINT(%u)" : "UINT(0x%08xu)", in->index);
  return result;
}

// ---- Expressions ----

static bool same_row(const writer *w, const tg_instruction *a, const tg_instruction *b) {
  for (int axis = TG_Y; axis < TG_AXES; axis++)
    if (a->offset[axis] != b->offset[axis] ||
        (a->offset[axis] && w->model->fields[a->index].edge[axis] != w->model->fields[b->index].edge[axis]))
      return false;
  return true;
}

// The first load from the same row as this one, which names that row. -1 for the cell's own.
static tg_value row_of(const writer *w, const tg_instruction *load) {
  if (!load->offset[TG_Y] && !load->offset[TG_Z]) return -1;
  TG_EACH_OP (in, &w->kernel, TG_OP_LOAD)
    if (same_row(w, in, load)) return tg_value_of(&w->kernel, in);
  return -1;
}

static void write_load(const writer *w, const tg_instruction *in) {
  static const char *const readers[] = {"wrapped", "clamped", "mirrored"};
  const int dx = in->offset[TG_X];
  const tg_value first = row_of(w, in);
  tg_edge edge = w->model->fields[in->index].edge[TG_X];
  if (edge == TG_EDGE_MIRROR && abs(dx) == 1) edge = TG_EDGE_CLAMP;
  word row;
  tg_format(row.text, sizeof row.text, first < 0 ? "k->%s + at.row" : "k->%s + row%d",
            field_name(w, (int)in->index).text, first);
  if (!dx)
    tg_text_printf(w->out, "load(%s + at.x)", row.text);
  else if (abs(dx) <= w->size.width)
    tg_text_printf(w->out, "%s(%s, at, %d)", readers[edge], row.text, dx);
  else
    tg_text_printf(w->out, "far_off(%s, at.x + %d, %s, at.width)", row.text, dx, edge_names[edge]);
}

static void write_gather(const writer *w, const tg_instruction *in, bool in_cells) {
  const tg_size size = w->sizes[w->model->fields[in->index].grid];
  tg_text_printf(w->out, "GATHER(k->%s, %s, %s, %d, %zu)", field_name(w, (int)in->index).text,
                 refer(w, in->operand[0], in_cells).text, refer(w, in->operand[1], in_cells).text, size.width,
                 tg_size_cells(size));
}

static void write_input(const writer *w, const tg_instruction *in) {
  tg_text *out = w->out;
  const unsigned index = in->index;
  switch (in->op) {
  case TG_OP_CONST:
    if (tg_bits_finite(index))
      tg_text_printf(out, "NUMBER(%s)", tg_c_float(tg_from_bits(index)).text);
    else
      tg_text_printf(out, "opaque(UINT(0x%08xu))", index);
    break;
  case TG_OP_PARAM: tg_text_printf(out, "NUMBER(call->params[%u])", index); break;
  case TG_OP_POINTER:
    tg_text_printf(out, "NUMBER(call->pointer[%d])", tg_stroke_part((int)index, in->axis));
    break;
  case TG_OP_CLOCK: tg_text_printf(out, "NUMBER(call->clock[%u])", index); break;
  case TG_OP_RATION: tg_text_printf(out, "UINT(call->ration[%u])", index); break;
  case TG_OP_SEED: tg_text_printf(out, "UINT(call->seed)"); break;
  case TG_OP_STEP: tg_text_printf(out, "STEP(call->step + %u)", index); break;
  case TG_OP_STEP_LOW: tg_text_printf(out, "UINT(call->step + %u)", index); break;
  case TG_OP_STEP_HIGH: tg_text_printf(out, "UINT((call->step + %u) >> 32)", index); break;
  case TG_OP_ITERATION: tg_text_printf(out, "UINT(call->iteration + %u)", index); break;
  case TG_OP_CELL:
    tg_text_printf(out, in->axis == TG_X ? "columns(at)" : "UINT(at.%c)", tg_axis_letter(in->axis));
    break;
  case TG_OP_BEYOND:
    tg_text_printf(out, "BEYOND(at, %d, %d, %d)", in->offset[TG_X], in->offset[TG_Y], in->offset[TG_Z]);
    break;
  default: write_load(w, in);
  }
}

static bool is_number(const writer *w, tg_value value) {
  return w->kernel.code[value].op == TG_OP_CONST && tg_bits_finite(w->kernel.code[value].index);
}

static void write_operation(const writer *w, const tg_instruction *in, bool in_cells) {
  tg_value operands[3] = {in->operand[0], in->operand[1], in->operand[2]};
  const char *name = tg_op_name(in->op);
  // Against a constant, one instruction already ignores a NaN.
  if ((in->op == TG_OP_MIN || in->op == TG_OP_MAX) &&
      (is_number(w, operands[0]) || is_number(w, operands[1]))) {
    name = in->op == TG_OP_MIN ? "LESSER" : "GREATER";
    if (is_number(w, operands[0])) operands[0] = in->operand[1], operands[1] = in->operand[0];
  }
  tg_text_printf(w->out, "%s(", name);
  for (int i = 0; i < tg_op_operands(in->op) && i < TG_COUNT(operands); i++)
    tg_text_printf(w->out, "%s%s", i ? ", " : "", refer(w, operands[i], in_cells).text);
  tg_text_printf(w->out, ")");
}

static void write_value(const writer *w, tg_value value, bool in_cells) {
  const tg_instruction *in = &w->kernel.code[value];
  tg_text_printf(w->out, "const lanes %s = ", name_of(w, value).text);
  if (in->op == TG_OP_GATHER)
    write_gather(w, in, in_cells);
  else if (tg_op_is(in->op, TG_INPUT))
    write_input(w, in);
  else
    write_operation(w, in, in_cells);
  tg_text_printf(w->out, ";\n");
}

// ---- Statements ----

static void write_access(const writer *w, tg_value value) {
  const tg_instruction *in = &w->kernel.code[value], *index = &w->kernel.code[in->operand[1]];
  const word array = name_of(w, in->operand[0]), at = refer(w, in->operand[1], true);
  const unsigned length = w->kernel.code[in->operand[0]].index;
  const bool fixed = index->op == TG_OP_CONST;
  if (in->op == TG_OP_GET && fixed)
    tg_text_printf(w->out, "const lanes %s = %s[%u];\n", name_of(w, value).text, array.text, index->index);
  else if (in->op == TG_OP_GET)
    tg_text_printf(w->out, "const lanes %s = GET(%s, %u, %s);\n", name_of(w, value).text, array.text, length,
                   at.text);
  else if (fixed)
    tg_text_printf(w->out, "%s[%u] = SELECT(active, %s, %s[%u]);\n", array.text, index->index,
                   refer(w, in->operand[2], true).text, array.text, index->index);
  else
    tg_text_printf(w->out, "SET(%s, %u, %s, %s, active);\n", array.text, length, at.text,
                   refer(w, in->operand[2], true).text);
}

// `others` holds the cells that wait for the end of a branch or a loop.
static void write_statement(const writer *w, tg_value value, int indent) {
  const tg_instruction *in = &w->kernel.code[value];
  const tg_value head = w->nesting[value].head;
  const word condition = refer(w, in->operand[0], true);
  switch (in->op) {
  case TG_OP_VARIABLE:
    tg_text_printf(w->out, "lanes %s[%u] = {{0}};\n", name_of(w, value).text, in->index);
    break;
  case TG_OP_IF:
    tg_text_printf(w->out, "lanes others%d = active & ~%s;\n%*sif (any(active &= %s)) {\n", value,
                   condition.text, indent, "", condition.text);
    break;
  case TG_OP_ELSE:
    tg_text_printf(w->out, "}\n%*sothers%d ^= active, active ^= others%d, others%d ^= active; // a swap\n",
                   indent, "", head, head, head);
    tg_text_printf(w->out, "%*sif (any(active)) {\n", indent, "");
    break;
  case TG_OP_LOOP:
    tg_text_printf(w->out, "const lanes others%d = active;\n%*swhile (any(active)) {\n", value, indent, "");
    break;
  case TG_OP_BREAK:
    tg_text_printf(w->out,
                   w->nesting[value].scope == head ? "if (!any(active &= ~%s)) break;\n" : "active &= ~%s;\n",
                   condition.text);
    break;
  case TG_OP_END: tg_text_printf(w->out, "}\n%*sactive |= others%d;\n", indent, "", head); break;
  default: write_access(w, value);
  }
}

// ---- The three parts: a struct, the cells' code, and the loop ----

static void write_struct(const writer *w) {
  tg_text_printf(w->out, "typedef struct {\n");
  TG_EACH_FIELD (field, &w->reads)
    tg_text_printf(w->out, "  const uint32_t *%s;\n", field_name(w, field).text);
  for (int i = 0; i < w->kernel.output_count; i++) tg_text_printf(w->out, "  uint32_t *out%d;\n", i);
  for (tg_value value = 0; value < w->kernel.length; value++)
    if (w->kept[value]) tg_text_printf(w->out, "  lanes %s;\n", name_of(w, value).text);
  tg_text_printf(w->out, "  lanes faults;\n} %s_constants;\n\n", w->function);
}

static void write_outputs(const writer *w) {
  const bool is_map = w->stage->kind == TG_STAGE_MAP && w->stage->grid >= 0;
  word last = {""};
  for (int i = 0; i < w->kernel.output_count; i++) {
    const tg_field *field = is_map ? &w->model->fields[w->kernel.outputs[i].target] : NULL;
    last = refer(w, w->kernel.outputs[i].value, true);
    tg_text_printf(w->out, "  store(k->out%d + (at.row + at.x - origin), at, %s);%s%s\n", i, last.text,
                   field ? " // " : "", field ? tg_c_name_of(field->name).text : "");
    if (field && w->watch && field->hides_nan)
      tg_text_printf(w->out, "  k->faults |= nonfinite(at, %s);\n", last.text);
  }
  tg_text_printf(w->out, w->stage->overrun ? "  return any(%s & wanted(at));\n" : "  return 0;\n", last.text);
}

static void write_cells(const writer *w) {
  tg_text_printf(w->out, "INLINE int %s_cells(%s_constants *k, place at, int origin) {\n", w->function,
                 w->function);
  TG_EACH_OP (in, &w->kernel, TG_OP_LOAD) {
    const tg_edge *edge = w->model->fields[in->index].edge;
    if (row_of(w, in) == tg_value_of(&w->kernel, in))
      tg_text_printf(w->out, "  const ptrdiff_t row%d = row_at(at, %d, %s, %d, %s);\n", row_of(w, in),
                     in->offset[TG_Y], edge_names[edge[TG_Y]], in->offset[TG_Z], edge_names[edge[TG_Z]]);
  }
  if (w->nesting) tg_text_printf(w->out, "  lanes active = wanted(at);\n");
  for (tg_value value = 0; value < w->kernel.length; value++) {
    if (w->uniform[value]) continue;
    const int indent = 2 + (w->nesting ? 2 * w->nesting[value].depth : 0);
    tg_text_printf(w->out, "%*s", indent, "");
    if (w->nesting && tg_op_is(w->kernel.code[value].op, TG_STATEMENT))
      write_statement(w, value, indent);
    else
      write_value(w, value, true);
  }
  write_outputs(w);
  tg_text_printf(w->out, "}\n\n");
}

static void write_loop(const writer *w) {
  const tg_kernel *kernel = &w->kernel;
  tg_text_printf(
      w->out, "static __attribute__((noinline)) int %s(const tg_native_call *call, const tg_area *area) {\n",
      w->function);
  tg_text_printf(w->out, "  %s_constants k[1];\n", w->function);
  TG_EACH_FIELD (field, &w->reads)
    tg_text_printf(w->out, "  k->%s = call->fields[%d];\n", field_name(w, field).text, field);
  for (int i = 0; i < kernel->output_count; i++)
    tg_text_printf(w->out, "  k->out%d = call->outputs[%d];\n", i, i);
  for (tg_value value = 0; value < kernel->length; value++) {
    if (!w->uniform[value] || is_literal(&kernel->code[value])) continue;
    tg_text_printf(w->out, "  ");
    write_value(w, value, false);
  }
  for (tg_value value = 0; value < kernel->length; value++)
    if (w->kept[value])
      tg_text_printf(w->out, "  k->%s = %s;\n", name_of(w, value).text, name_of(w, value).text);
  const bool copied =
      !w->nesting && !w->stage->overrun && kernel->length <= MOST_COPIED && w->size.width >= 8;
  tg_text_printf(w->out,
                 "  k->faults = UINT(0);\n  EACH_PLACE(%s_cells, k, area, %d, %d, %d, %d, %d, %d, %d)\n",
                 w->function, w->size.width, w->size.height, tg_size_layers(w->size), kernel->reach[TG_X],
                 kernel->reach[TG_Y], kernel->reach[TG_Z], copied);
  tg_text_printf(w->out, "  return any(k->faults) ? TG_WROTE_NONFINITE : 0;\n}\n\n");
}

static tg_value fold_size(tg_builder *builder, const tg_instruction *in, void *context) {
  const writer *w = context;
  return in->op == TG_OP_SIZE ? tg_ir_uint(builder, (uint32_t)w->sizes[in->index].along[in->axis]) : -1;
}

static void keep(const writer *w, tg_value value) {
  w->kept[value] = w->uniform[value] && !is_literal(&w->kernel.code[value]);
}

static bool study(writer *w, tg_arena *arena, tg_error *error) {
  const tg_kernel *kernel = &w->kernel;
  if (!tg_kernel_rewrite(&w->stage->kernel, fold_size, w, arena, &w->kernel, error)) return false;
  int elements = 0;
  TG_EACH_OP (variable, kernel, TG_OP_VARIABLE) elements += (int)variable->index;
  if (kernel->length > MOST_INSTRUCTIONS || elements > MOST_ELEMENTS)
    return tg_fail(
        error, TG_ERROR_DEVICE,
        "'%s' is too large to compile: it has %d instructions and %d variables, and the limits are %d "
        "and %d",
        w->stage->name, kernel->length, elements, MOST_INSTRUCTIONS, MOST_ELEMENTS);
  const bool flow = tg_kernel_has_flow(kernel);
  w->nesting = flow ? tg_find_nesting(kernel->code, kernel->length, arena) : NULL;
  w->uniform = TG_NEW(arena, bool, kernel->length + 1);
  w->kept = TG_NEW(arena, bool, kernel->length + 1);
  if (!w->uniform || !w->kept || (flow && !w->nesting)) return tg_fail_memory(error);
  for (tg_value value = 0; value < kernel->length; value++) {
    const tg_instruction *in = &kernel->code[value];
    const int operands = tg_op_operands(in->op);
    w->uniform[value] = !tg_op_is(in->op, TG_STATEMENT) && (operands || !(in->varies & TG_VARIES_CELL));
    for (int i = 0; i < operands; i++) w->uniform[value] &= w->uniform[in->operand[i]];
    for (int i = 0; i < operands && !w->uniform[value]; i++) keep(w, in->operand[i]);
    if (tg_op_is(in->op, TG_OF_FIELD)) tg_set_add(&w->reads, (int)in->index);
  }
  for (int i = 0; i < kernel->output_count; i++) keep(w, kernel->outputs[i].value);
  return true;
}

bool tg_c_write_stage(tg_text *out, const char *function, const tg_model *model, const tg_size *sizes,
                      const tg_stage *stage, bool watch, tg_error *error) {
  writer w = {out,
              function,
              model,
              sizes,
              stage,
              watch,
              .size = stage->grid < 0 ? tg_flat_size(1, 1) : sizes[stage->grid]};
  tg_arena arena = {0};
  const bool ok = study(&w, &arena, error);
  if (ok) {
    write_struct(&w);
    write_cells(&w);
    write_loop(&w);
  }
  tg_arena_free(&arena);
  return ok;
}
