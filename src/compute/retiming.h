// Chooses when a stream works out each node of its graph, so that the fewest rows wait in registers.
//
// A stream moves down the grid a row at a time. When its *front* is at row r, it works out each node for row
// r - lag. A user that reads the node dy rows down then finds it `age` turns old:
//
//   age = the user's lag - dy - the node's lag
//
// No age may be negative, and a node keeps as many rows as its greatest. For ((left + right) + up) + down,
// the best is to add the first three as soon as the middle row is loaded, and keep their sum.
//
// This is the retiming of a circuit for the fewest registers: C. E. Leiserson and J. B. Saxe, "Retiming
// synchronous circuitry", Algorithmica 6 (1991).
#pragma once

#include "compute/stencil_graph.h"

// Fills in each node's `live`, `lag`, `depth` and `first`. False if memory ran out.
bool tg_retime(tg_stencil_graph *graph, tg_arena *arena);
