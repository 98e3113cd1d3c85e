// How the operators carry an expression across a Dirichlet wall.
//
// A field's ghost cell is 2g - u. That suits anything linear in u, but its square, say, is no ghost for u ^
// 2: with g = 0 it equals the cell inside, and nothing would cross. So a function of one cell's fields is
// worked out from their values on the wall instead. Away from such walls, all of these equal `e`.
#pragma once

#include "lang/compiler.h"

// Beyond the wall, its value there.
tg_value tg_dirichlet_wall(tg_compiler *c, tg_value e);

// Beyond the wall, the ghost that puts that value midway.
tg_value tg_dirichlet_ghost(tg_compiler *c, tg_value e);

// Whether `e` reads a field that has a Dirichlet wall on this side.
bool tg_dirichlet_holds(tg_compiler *c, tg_value e, int side);
