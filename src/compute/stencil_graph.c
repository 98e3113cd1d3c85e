#include "compute/stencil_graph.h"

enum {
  MOST_NODES = 4000,
  CHEAP = 8, // instructions, which cost less than the registers that would save them
  BOTH_AXES = 1 << TG_X | 1 << TG_Y,
};

typedef struct grapher {
  const tg_compute *compute;
  const tg_chain *chain;
  tg_stencil_graph *graph;
  tg_tap fields[TG_MAX_FIELDS]; // as the stages so far have left them
} grapher;

static bool comes_before(tg_tap a, tg_tap b) {
  return a.node != b.node           ? a.node < b.node
         : a.at[TG_Y] != b.at[TG_Y] ? a.at[TG_Y] < b.at[TG_Y]
                                    : a.at[TG_X] < b.at[TG_X];
}

// Whether `wanted` is `known` in another cell, and if so at what offset.
static bool is_shifted(const tg_stencil_graph *graph, const tg_node *wanted, const tg_node *known,
                       int shift[TG_FLAT_AXES]) {
  const tg_instruction *a = &wanted->instruction, *b = &known->instruction;
  if (a->op != b->op || a->index != b->index || a->type != b->type || a->axis != b->axis) return false;
  bool anchored = false;
  shift[TG_X] = shift[TG_Y] = 0;
  for (int k = 0; k < wanted->operand_count; k++) {
    const tg_tap p = wanted->operands[k], q = known->operands[k];
    if (p.node != q.node) return false;
    if (!graph->nodes[p.node].axes) continue;
    for (int axis = 0; axis < TG_FLAT_AXES; axis++) {
      if (anchored && shift[axis] != p.at[axis] - q.at[axis]) return false;
      shift[axis] = p.at[axis] - q.at[axis];
    }
    anchored = true;
  }
  return true;
}

// A new node belongs to this cell, unless all its operands lie to one side. It then moves to the nearest, so
// that u[-1, 0] * v[-1, 0] takes one value from another thread, not two.
static int home_along(const tg_stencil_graph *graph, const tg_node *node, int axis) {
  int least = INT32_MAX, most = INT32_MIN;
  for (const tg_tap *tap = node->operands; tap < node->operands + node->operand_count; tap++) {
    if (!graph->nodes[tap->node].axes) continue;
    least = tg_smaller(least, tap->at[axis]);
    most = tg_larger(most, tap->at[axis]);
  }
  return least > most ? 0 : tg_larger(least, tg_smaller(0, most));
}

static void choose_role(const grapher *g, tg_node *node) {
  node->weight = tg_machine_instructions(g->compute->style, node->instruction.op);
  for (int k = 0; k < node->operand_count; k++) {
    const tg_node *operand = &g->graph->nodes[node->operands[k].node];
    node->axes |= operand->axes;
    node->on_held |= operand->on_held;
    node->changing |= operand->changing;
    if (operand->role == TG_NODE_REMADE && operand->axes)
      node->weight = tg_smaller(node->weight + operand->weight, CHEAP + 1);
  }
  if (node->role == TG_NODE_REMADE && node->axes == BOTH_AXES &&
      (node->weight > CHEAP || (node->changing && node->instruction.type == TG_FLOAT)))
    node->role = TG_NODE_HELD;
  node->on_held |= node->role != TG_NODE_REMADE;
}

static tg_tap add_node(grapher *g, tg_node node) {
  tg_stencil_graph *graph = g->graph;
  const tg_op op = node.instruction.op;
  if ((op == TG_OP_ADD || op == TG_OP_MUL) && comes_before(node.operands[1], node.operands[0])) {
    const tg_tap first = node.operands[0];
    node.operands[0] = node.operands[1];
    node.operands[1] = first;
  }
  tg_tap tap = {0};
  for (; tap.node < graph->count && !tg_node_is_result(&node); tap.node++)
    if (is_shifted(graph, &node, &graph->nodes[tap.node], tap.at)) return tap;

  tap = (tg_tap){.node = graph->count};
  for (int axis = 0; axis < TG_FLAT_AXES && !tg_node_is_result(&node); axis++) {
    tap.at[axis] = home_along(graph, &node, axis);
    for (int k = 0; k < node.operand_count; k++) node.operands[k].at[axis] -= tap.at[axis];
  }
  choose_role(g, &node);
  graph->nodes[graph->count++] = node;
  return tap;
}

static void add_result(grapher *g, tg_node_role role, int field) {
  add_node(g, (tg_node){.role = role,
                        .instruction = {.op = TG_OP_NOTHING, .index = (uint32_t)field},
                        .operands = {g->fields[field]},
                        .operand_count = 1});
}

static tg_tap add_instruction(grapher *g, const tg_instruction *in, const tg_tap *taps, int round) {
  if (in->op == TG_OP_LOAD) {
    tg_tap tap = g->fields[in->index];
    for (int axis = 0; axis < TG_FLAT_AXES; axis++) tap.at[axis] += in->offset[axis];
    return tap;
  }
  tg_node node = {.instruction = *in,
                  .operand_count = tg_op_operands(in->op),
                  .axes = in->op == TG_OP_CELL ? 1 << in->axis : 0};
  for (int k = 0; k < node.operand_count; k++) node.operands[k] = taps[in->operand[k]];
  if (tg_op_is(in->op, TG_VARIES_ROUND) && (in->op != TG_OP_ITERATION) == g->chain->rounds_are_steps)
    node.instruction.index += (uint32_t)round;
  return add_node(g, node);
}

static void add_stage(grapher *g, const tg_kernel *kernel, tg_tap *taps, int round) {
  for (int i = 0; i < kernel->length; i++) taps[i] = add_instruction(g, &kernel->code[i], taps, round);
  for (const tg_output *output = kernel->outputs; output < kernel->outputs + kernel->output_count; output++) {
    g->fields[output->target] = taps[output->value];
    if (g->compute->watch && g->compute->model->fields[output->target].hides_nan)
      add_result(g, TG_NODE_WATCH, output->target);
  }
}

bool tg_stencil_graph_build(tg_stencil_graph *graph, const tg_compute *compute, const tg_chain *chain,
                            int rounds, tg_arena *arena) {
  int each = 0;
  for (int k = 0; k < chain->count; k++) each += chain->interior[k].length + chain->interior[k].output_count;
  if (each * rounds > MOST_NODES) return false;
  *graph = (tg_stencil_graph){
      TG_NEW(arena, tg_node, each * rounds + chain->loaded_count + chain->stored_count), 0};
  tg_tap *taps = TG_NEW(arena, tg_tap, each);
  if (!graph->nodes || !taps) return false;
  grapher g = {.compute = compute, .chain = chain, .graph = graph};
  TG_EACH_FIELD (field, &chain->fusion.inputs)
    g.fields[field] = add_node(&g, (tg_node){.role = TG_NODE_LOAD,
                                             .instruction = {.op = TG_OP_LOAD, .index = (uint32_t)field},
                                             .axes = BOTH_AXES,
                                             .changing = tg_set_has(&chain->fusion.access.writes, field)});
  for (int round = 0; round < rounds; round++)
    for (int k = 0; k < chain->count; k++) add_stage(&g, &chain->interior[k], taps, round);
  TG_EACH_FIELD (field, &chain->stored) add_result(&g, TG_NODE_STORE, field);
  return true;
}
