// The passes that get a kernel with statements ready for the back ends.
#pragma once

#include "ir/flow.h"
#include "ir/model.h"

// A front end calls this once, when every stage is low IR. It runs the passes below on each, and may add
// hidden fields and stages. It leaves alone a kernel that has no statement and touches no raw bits.
bool tg_model_finish_flow(tg_model *model, tg_error *error);

// Each pass replaces *kernel with a new one in `arena`.

// Unrolls short loops of a known count, and gives the other LOOPs their counts. It is in loops.c.
bool tg_kernel_unroll(tg_kernel *kernel, tg_arena *arena, tg_error *error);

// Replaces each OFFSET with a constant. It is in offsets.c.
bool tg_kernel_settle_offsets(tg_kernel *kernel, tg_arena *arena, tg_error *error);

// Whether a cell might need more than TG_MAX_TURNS, as far as the LOOPs' counts tell.
bool tg_kernel_may_overrun(const tg_kernel *kernel);

// Ends every loop once a cell has had TG_MAX_TURNS or its ration, and adds an output for `field`. That is 0
// where all went well, and otherwise n for the nth LOOP of the old kernel, or -n if the device cut that loop
// short.
bool tg_kernel_guard(tg_kernel *kernel, int axes, int field, tg_arena *arena, tg_error *error);

// Rewrites branches that nest very deeply as a run of shallow ones. It is in flatten.c.
bool tg_kernel_flatten(tg_kernel *kernel, tg_arena *arena, tg_error *error);

// Carries as integers the floats whose bits must be kept. It is in raw_bits.c.
bool tg_kernel_keep_bits(tg_kernel *kernel, const tg_field *fields, tg_arena *arena, tg_error *error);
