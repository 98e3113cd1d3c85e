// A *plan* says how to run one sequence of stages: in which shapes, and with which compiled shaders.
#pragma once

#include "compute/halo_exchange.h"

enum { TG_MAX_FUSED_ROUNDS = 960 }; // a multiple of every count that plan.c tries

// It is compiled when first used.
typedef struct tg_fused_shader {
  tg_shape shape; // TG_METHOD_PLAIN if there is none
  tg_compute_program program;
  tg_halo_buffer halos;         // of a persistent tile; or a queued stream's counters
  uint32_t tickets, supersteps; // what those have reached
} tg_fused_shader;

// For one sequence of stages, offered either once or for several rounds.
typedef struct tg_plan {
  struct tg_plan *next;
  const tg_stage *stages;
  int count;
  bool repeated; // it was offered for several rounds
  tg_chain chain;
  tg_fused_shader stream; // or a prism, for as long as enough rounds are left
  tg_fused_shader border; // tiles for the margin that the stream leaves, if any
  tg_fused_shader tile;   // or a prism of one round, for the rest
} tg_plan;

// Fills in the shapes of a plan whose chain is found, for about `rounds` rounds. It fails only for a forced
// shape that does not fit.
bool tg_plan_choose(const tg_compute *compute, tg_plan *plan, int rounds, tg_error *error);

// These run so many rounds: the first in a tile or a prism, and the second in `stream` and its border.
bool tg_fused_launch(tg_compute *compute, const tg_chain *chain, tg_fused_shader *fused, tg_work work,
                     int rounds, tg_error *error);

bool tg_stream_launch(tg_compute *compute, tg_plan *plan, tg_work work, int rounds, tg_error *error);

// Whether the device can run a chain in this shape.
bool tg_shape_fits(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape, tg_needs *needs);

// The best prism for a volume's chain that is to run `rounds` rounds, or TG_METHOD_PLAIN if none pays.
tg_shape tg_best_prism(const tg_compute *compute, const tg_chain *chain, int rounds);
