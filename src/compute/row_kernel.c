#include "compute/row_kernel.h"

#include "compute/retiming.h"

// A node's value for one column and lag.
typedef struct known {
  struct known *next;
  int column, lag;
  tg_value value;
} known;

typedef struct row_maker {
  const tg_node *nodes;
  int columns;
  tg_arena *arena;
  tg_builder builder;
  known **known; // a list for each node
} row_maker;

// Windows and shuffles hold floats.
static tg_value as_float(tg_builder *b, tg_value value) {
  const tg_type type = b->code[value].type;
  return type == TG_FLOAT  ? value
         : type == TG_UINT ? tg_ir_unary(b, TG_OP_FLOAT_OF, value)
                           : tg_ir_select(b, value, tg_ir_float(b, 1), tg_ir_float(b, 0));
}

static tg_value from_float(tg_builder *b, tg_value value, tg_type type) {
  return type == TG_FLOAT  ? value
         : type == TG_UINT ? tg_ir_unary(b, TG_OP_BITS_OF, value)
                           : tg_ir_binary(b, TG_OP_NE, value, tg_ir_float(b, 0));
}

static tg_value value_of(row_maker *m, int n, int column, int lag);

static tg_value work_out(row_maker *m, const tg_node *node, int column, int lag) {
  tg_instruction in = node->instruction;
  for (int k = 0; k < node->operand_count; k++) {
    const tg_tap tap = node->operands[k];
    in.operand[k] = value_of(m, tap.node, column + tap.at[TG_X], lag - tap.at[TG_Y]);
  }
  if (in.op == TG_OP_CELL) in.offset[in.axis] = in.axis == TG_X ? column : lag;
  return tg_node_is_result(node) ? in.operand[0] : tg_ir_add(&m->builder, in);
}

static tg_value fetch(row_maker *m, int n, int column, int lag) {
  const tg_node *node = &m->nodes[n];
  tg_builder *b = &m->builder;
  if (node->role == TG_NODE_REMADE) return work_out(m, node, column, lag);
  const int own = (column % m->columns + m->columns) % m->columns, age = lag - node->lag;
  if (own != column) {
    const tg_value there = as_float(b, value_of(m, n, own, lag));
    if (!(b->code[there].varies & TG_VARIES_CELL)) return from_float(b, there, node->instruction.type);
    // With a name it is a statement of its own, which every lane reaches.
    const tg_instruction shuffle = {
        .op = TG_OP_SHIFT, .operand = {there}, .offset = {(column - own) / m->columns}, .name = "beside"};
    return from_float(b, tg_ir_add(b, shuffle), node->instruction.type);
  }
  if (age == 0 && node->role != TG_NODE_LOAD) return work_out(m, node, column, lag);
  return from_float(b, tg_ir_load(b, n, (const int[TG_AXES]){column, age}), node->instruction.type);
}

static tg_value value_of(row_maker *m, int n, int column, int lag) {
  if (!(m->nodes[n].axes & 1 << TG_X)) column = 0;
  if (!(m->nodes[n].axes & 1 << TG_Y)) lag = 0;
  for (const known *k = m->known[n]; k; k = k->next)
    if (k->column == column && k->lag == lag) return k->value;
  const tg_value value = fetch(m, n, column, lag);
  known *found = TG_NEW(m->arena, known, 1);
  if (!found) {
    m->builder.failure = TG_ERROR_MEMORY;
    return 0;
  }
  *found = (known){m->known[n], column, lag, value};
  m->known[n] = found;
  return value;
}

static int add_outputs(row_maker *m, int node_count, tg_output *outputs) {
  int count = 0;
  for (int n = 0; n < node_count; n++) {
    const tg_node *node = &m->nodes[n];
    for (int column = 0; node->live && node->role != TG_NODE_LOAD && column < m->columns; column++) {
      const bool result = tg_node_is_result(node);
      const tg_value value =
          result ? work_out(m, node, column, node->lag) : value_of(m, n, column, node->lag);
      if (result || node->depth)
        outputs[count++] = (tg_output){n * m->columns + column, as_float(&m->builder, value)};
    }
  }
  return count;
}

// Each kernel is that of the next without the outputs that are not needed yet, so they are made last first.
static bool finish_kernels(tg_row_kernels *rows, row_maker *m, tg_output *outputs, int count, int ramps) {
  int full = INT32_MIN; // the place of the front from which every node is needed
  rows->first = INT32_MAX;
  for (const tg_node *node = m->nodes; node < m->nodes + rows->graph.count; node++) {
    if (!node->live) continue;
    rows->first = tg_smaller(rows->first, node->first);
    full = tg_larger(full, node->first);
    if (tg_node_is_result(node)) rows->lag = tg_larger(rows->lag, node->lag);
  }
  if (!count) return false;
  const int turns = full - rows->first;
  rows->ramp_count = tg_smaller(tg_smaller(ramps, TG_MAX_RAMPS), turns);
  for (int k = rows->ramp_count; k >= 0; k--) {
    if (k < rows->ramp_count) {
      const int end = turns * (k + 1) / rows->ramp_count;
      rows->turns[k] = end - turns * k / rows->ramp_count;
      int kept = 0;
      for (int i = 0; i < count; i++)
        if (m->nodes[outputs[i].target / m->columns].first < rows->first + end) outputs[kept++] = outputs[i];
      count = kept;
    }
    if (!tg_builder_finish(&m->builder, outputs, count, m->arena, &rows->kernels[k], NULL)) return false;
  }
  return true;
}

bool tg_row_kernels_build(tg_row_kernels *rows, const tg_compute *compute, const tg_chain *chain,
                          const tg_shape *shape, tg_arena *arena) {
  *rows = (tg_row_kernels){0};
  tg_stencil_graph *graph = &rows->graph;
  if (!tg_stencil_graph_build(graph, compute, chain, shape->rounds, arena) || !tg_retime(graph, arena))
    return false;
  row_maker m = {graph->nodes, shape->columns, arena, .known = TG_NEW(arena, known *, graph->count)};
  tg_output *outputs = TG_NEW(arena, tg_output, graph->count * shape->columns);
  const bool ok = m.known && outputs && tg_builder_init(&m.builder) &&
                  finish_kernels(rows, &m, outputs, add_outputs(&m, graph->count, outputs), shape->ramps);
  tg_builder_free(&m.builder);
  return ok;
}
