// What lies beyond a grid: from the declared conditions to the plain LOAD, GATHER and BEYOND of the IR.
#pragma once

#include "lang/compiler.h"

// Changes the sides of `walls` that a list of conditions names.
void tg_walls_declare(tg_compiler *c, const tg_node *list, tg_walls *walls);

// The IR's edge that the conditions on an axis are built over.
tg_edge tg_walls_base(const tg_walls *walls, int axis);

// Spells out `values` for a stage on `grid`. The results must not be shifted or spelled out again.
void tg_edges_expand(tg_compiler *c, tg_value *values, int count, int grid);

// `value`, an expression on `grid`, in the cell at the whole numbers `cell` plus (dx, dy).
tg_vector tg_edges_gather(tg_compiler *c, tg_vector value, int grid, const tg_value cell[2], int dx, int dy);

// What a pass stores when it assigns `value`: zero in the outermost cells along a fixed side.
tg_value tg_edges_assign(tg_compiler *c, int field, tg_value value);

// Moves the whole numbers `cell` onto the field's grid, and gives false where a fixed side loses them.
tg_value tg_edges_land(tg_compiler *c, int field, tg_value cell[2]);
