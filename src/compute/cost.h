// Estimates of how long a dispatch takes. They only rank shapes, so their unit differs between a GPU and a
// software renderer.
#pragma once

#include "compute/fused.h"

// Whether a GPU takes many waves of workgroups to cover the chain's grid.
bool tg_is_large(const tg_compute *compute, const tg_chain *chain);

// One round of a chain, with a dispatch for each stage.
double tg_cost_plain(const tg_compute *compute, const tg_chain *chain);

// One dispatch, or HUGE_VAL for a shape that would spill registers or make too long a shader.
double tg_cost_tile(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape,
                    const tg_needs *needs, int rounds);
double tg_cost_stream(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape,
                      const tg_needs *needs, int rounds);
double tg_cost_prism(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape,
                     const tg_needs *needs);
