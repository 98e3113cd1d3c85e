// A *chain*: consecutive maps over one grid that can share a dispatch. ir/fusion.h says which may, and
// chain.c adds the limits of a compute shader.
//
// Walls would complicate the code that moves cells between threads, so a chain's kernels are rewritten for a
// torus. A load that may cross a clamped or mirrored edge becomes a choice among real cells. With clamped
// edges,
//
//   u[-1, 0]    becomes    BEYOND(-1, 0) ? u : u[-1, 0]
//
// and it no longer matters that the load on the right wraps round. So no ghost cell is ever computed. After
// this rewriting, each BEYOND looks along one axis only.
#pragma once

#include "compute/private.h"

enum { TG_MAX_FUSED_REACH = 8 }; // cells

typedef struct tg_chain {
  const tg_stage *stages;
  tg_kernel *kernels;  // the stages', rewritten
  tg_kernel *interior; // the same, for cells far from any wall
  int count;           // 0 if not even the first stage qualifies
  int grid;
  tg_size size;
  bool loops;                     // a round can follow another within the dispatch
  bool rounds_are_steps;          // as in tg_work
  bool layered;                   // a volume whose layers do not read each other, so that a tile can take one
  bool has_edges;                 // some kernel tests for the grid's edge
  bool walled[TG_AXES];           // along this axis
  tg_fusion fusion;               // what the kernels read and write
  tg_field_set stored;            // written, and wanted after the chain; the rest never leave the registers
  int loaded_count, stored_count; // of fusion.inputs and of `stored`
  int halo[TG_AXES];              // the cells of halo that each round uses up
  int reach[TG_AXES];             // the farthest that any one kernel looks
  int clearance[TG_AXES];         // the cells beside a wall for which `interior` does not hold
  int operations;                 // machine instructions for a cell in a round, roughly
  int fewest_blocks; // storage blocks that a shader needs for the fields, if it binds whole pools
  int round_limit;   // the most rounds whose uniforms fit in one shader
} tg_chain;

// A heavy rule is limited by arithmetic and registers, so it does better with many threads of few cells each.
static inline bool tg_chain_is_heavy(const tg_chain *chain) { return chain->operations > 48; }

// Finds the longest chain at the start of the work's stages. Fails only if memory runs out.
bool tg_chain_find(tg_chain *chain, tg_compute *compute, const tg_work *work, tg_error *error);

// Machine instructions for one cell, roughly.
int tg_machine_instructions(tg_glsl_style style, tg_op op);
int tg_kernel_operations(const tg_compute *compute, const tg_kernel *kernel);
