// The quick question, asked after every dispatch: do the two sides still agree?
#pragma once

#include "verify/verifier.h"

// Looks at every state field on the grids that `dispatch` wrote state to, by digest where that is quicker.
// With no `dispatch`, it reads every state field back whole.
bool tg_sides_agree(tg_verifier *verifier, const tg_dispatched *dispatch, bool *agree, tg_error *error);
