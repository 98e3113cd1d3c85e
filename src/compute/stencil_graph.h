// Several rounds of a chain as one graph, in which no value is worked out twice, even by different cells.
//
// A kernel is written for one cell, so it repeats its neighbours' work. In
//
//   u' = u + ((u[1, 0] - u) - (u - u[-1, 0]))
//
// the first difference is the second one of the cell to the right. The graph has one *node* d for both, and
// reads it as d[1, 0] - d. So a flux is worked out once for each face, and a Laplacian of a Laplacian costs
// two, not six. Every operation keeps its operands, so no bit changes.
//
// That holds only away from the walls, so the graph is of the interior: each BEYOND is false.
#pragma once

#include "compute/chain.h"

// A node's value in the cell at an offset.
typedef struct tg_tap {
  int node;
  int at[TG_FLAT_AXES];
} tg_tap;

typedef enum tg_node_role {
  TG_NODE_REMADE, // cheap, or the same along an axis: each user works it out again
  TG_NODE_HELD,   // worked out once, and kept in registers until its last use
  TG_NODE_LOAD,   // a field as it was before the first round
  TG_NODE_STORE,  // its operand is a field after the last round
  TG_NODE_WATCH,  // its operand is a field after some stage, to be checked for NaNs
} tg_node_role;

typedef struct tg_node {
  tg_node_role role;
  tg_instruction instruction; // `index` is the field of a LOAD, a STORE or a WATCH
  tg_tap operands[TG_MAX_OPERANDS];
  int operand_count;
  int axes;      // a bit for each that it varies along
  bool on_held;  // it is not remade, or needs a node that is not
  bool changing; // it depends on a field that the chain writes
  int weight;    // the instructions that remaking it would take

  // From retiming.h, for the nodes that are not remade.
  bool live;
  int lag;   // it is worked out this many rows behind the stream's front
  int depth; // older rows of it that are kept
  int first; // the earliest place of the front at which it is needed, in rows from the top of the band
} tg_node;

// Each node comes after its operands.
typedef struct tg_stencil_graph {
  tg_node *nodes;
  int count;
} tg_stencil_graph;

static inline bool tg_node_is_result(const tg_node *node) { return node->role >= TG_NODE_STORE; }

// False if the graph would be too large, or memory ran out.
bool tg_stencil_graph_build(tg_stencil_graph *graph, const tg_compute *compute, const tg_chain *chain,
                            int rounds, tg_arena *arena);
