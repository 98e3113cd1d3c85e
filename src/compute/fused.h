// What the writers of fused shaders share: tile.c, stream.c and prism.c.
//
// In a tile or a prism, each stage becomes a GLSL function whose arguments are its *taps*, the cells that it
// loads. `u' = u[-1, 0]
// + u` becomes, in outline,
//
//   void tg_stage0(int round, ivec3 cell, float left, float here, out float u_new) { u_new = left + here; }
//
// So a writer does no arithmetic. It only has to bring the right cells to each call.
#pragma once

#include "compute/chain.h"
#include "compute/shader_builder.h"

enum { TG_MOST_UNROLLED = 3 }; // turns in the loop of a stream that plan.c may choose

// What a shape asks of the device, and the sizes that the cost model needs.
typedef struct tg_needs {
  int shared_bytes;
  int registers; // that hold cells, in one thread
  int transfers; // instructions that move cells between threads, for one thread in a round
  int barriers;  // in a round
  int lag;       // of a prism: layers from its first load to its last stage
  // A stream's `transfers` are those of a turn, and its `lag` is the turns that a band takes beyond its rows.
  int operations, ramp_operations; // of a stream: in a whole turn, and in all its ramps
  int moves[TG_MOST_UNROLLED + 1]; // between registers, in a turn, for each number of turns in its loop
} tg_needs;

// Cells on each side of a tile or a strip that are computed but not kept.
tg_size tg_fused_halo(const tg_chain *chain, const tg_shape *shape, int rounds);

// Workgroups along each axis, or zeros if the halo leaves nothing to keep.
tg_size tg_fused_groups(const tg_chain *chain, const tg_shape *shape, int rounds);

// The cells on each side that a stream leaves to a *border* of tiles: those that a wall can reach in so many
// rounds. A width that splits a vector counts as a wall. On the right, the margin grows to a whole vector.
tg_size tg_fused_margin(const tg_chain *chain, int rounds);

// In tiles.
typedef struct tg_border {
  tg_size tiles, hole_start, hole;
} tg_border;
tg_border tg_fused_border(const tg_chain *chain, const tg_shape *shape);

// Cells that a workgroup holds, halo and all.
static inline tg_size tg_fused_span(const tg_shape *shape) {
  return tg_flat_size(shape->lanes * shape->columns, shape->thread_rows * shape->rows);
}

/* ---- tile.c, stream.c and prism.c ---- */

// False if the shape is too large to consider.
bool tg_tile_needs(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape, tg_needs *needs);
bool tg_stream_needs(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape,
                     tg_needs *needs);
bool tg_prism_needs(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape, tg_needs *needs);

void tg_tile_write(tg_shader_builder *builder, const tg_chain *chain, const tg_shape *shape);
void tg_prism_write(tg_shader_builder *builder, const tg_chain *chain, const tg_shape *shape);

// This one starts the builder too, with kernels of its own. False if memory ran out.
bool tg_stream_write(tg_shader_builder *builder, tg_compute *compute, tg_compute_program *program,
                     const tg_chain *chain, const tg_shape *shape);

/* ---- fused.c ---- */

// Appends tg_sides, the grid's size along each axis.
void tg_fused_write_sides(tg_shader_builder *builder);

// Appends tg_stageN for the builder's kernel number N.
void tg_fused_write_stage(tg_shader_builder *builder, int kernel);

// Appends the shape's macros, shaders/compute/fused.glsl, and, but for a stream, tg_stageN for each
// kernel and tg_fetchN(y) for each loaded field.
void tg_fused_write_start(tg_shader_builder *builder, const tg_chain *chain, const tg_shape *shape);

// A call site: the cell of a thread for which a stage's function is called.
typedef struct tg_site {
  int column;            // among the thread's own
  const char *round, *y; // int expressions
  const char *z;         // the same, or NULL on a flat grid
  const char *edges;     // a constant bvec: for each axis, whether the grid's ends may be near
  int row, rows;         // if `rows` is not 0, the cell is this one of so many that lie on the grid together
  // Appends an expression for the cell that `load` reads.
  void (*write_tap)(void *context, tg_text *out, const struct tg_site *site, const tg_instruction *load);
  void *context;
} tg_site;

// Appends a call that puts output N in its column of a vector `tg_newN_ROW`.
void tg_fused_write_call(tg_shader_builder *builder, const tg_chain *chain, int kernel, const tg_site *site);

// Appends a statement that stores a vector at row `y`.
void tg_fused_write_store(tg_shader_builder *builder, int field, const char *y, const char *vector);

// ".x" and so on, or nothing if a vector is one float.
const char *tg_fused_component(const tg_shader_builder *builder, int column);

// The thread that holds cell `at` if each holds `size` cells, both counted from this thread's. With 4 each,
// cells 0 to 3 give 0, cell 4 gives 1, and cell -1 gives -1.
static inline int tg_owning_thread(int at, int size) {
  return (at + TG_MAX_FUSED_REACH * size) / size - TG_MAX_FUSED_REACH;
}
