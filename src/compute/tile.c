// Writes a tile shader: overlapped tiling. A workgroup loads a tile once, runs any number of rounds on it,
// and stores what lies inside the halo. shaders/compute/tile.glsl has the main function.
//
// Each thread keeps a *block* of cells in registers. A tap that falls outside the block is *remote*: another
// thread holds it. So before each stage, the threads put the cells that others need in shared memory. With
// blocks of 2 x 2 and a five-point stencil, a thread reads two remote rows and four remote cells:
//
//     r r
//   c . . c      . its own block
//   c . . c      r a row, shared as one vector
//     r r        c a single cell
//
// With shuffles, only rows go through shared memory. Single cells pass straight from lane to lane.
#include "compute/halo_exchange.h"

enum { MAX_SHARED = 128, MAX_REMOTE = 512 };

// A cell of a field, counted from the top left of the thread's block.
typedef struct cell {
  int field, column, row;
  bool whole_row; // all the thread's columns, as one vector; `column` is then 0
} cell;

static cell one_cell(int field, int column, int row) { return (cell){field, column, row, false}; }
static cell row_of(int field, int row) { return (cell){field, 0, row, true}; }

// What the threads share before one stage.
typedef struct sharing {
  cell rows[MAX_SHARED], cells[MAX_SHARED]; // that each thread puts in shared memory
  cell remote[MAX_REMOTE];                  // that it reads from outside its block
  int row_count, cell_count, remote_count;
  bool overflowed;
} sharing;

typedef struct tile {
  tg_shader_builder *builder;
  const tg_chain *chain;
  const tg_shape *shape;
  sharing sharing;
} tile;

static int index_of(const cell *list, int count, cell wanted) {
  for (int i = 0; i < count; i++)
    if (list[i].field == wanted.field && list[i].column == wanted.column && list[i].row == wanted.row &&
        list[i].whole_row == wanted.whole_row)
      return i;
  return -1;
}

static void add_cell(sharing *t, cell *list, int *count, int capacity, cell added) {
  if (index_of(list, *count, added) >= 0) return;
  if (*count < capacity)
    list[(*count)++] = added;
  else
    t->overflowed = true;
}

// The same cell, as its own thread counts it.
static cell in_owner(const tg_shape *shape, cell c) {
  return one_cell(c.field, c.column - tg_owning_thread(c.column, shape->columns) * shape->columns,
                  c.row - tg_owning_thread(c.row, shape->rows) * shape->rows);
}

static void add_remote(sharing *t, const tg_shape *shape, cell c) {
  const int across = tg_owning_thread(c.column, shape->columns), down = tg_owning_thread(c.row, shape->rows);
  const cell owned = in_owner(shape, c);
  if (down && (!across || shape->shuffles)) {
    add_cell(t, t->rows, &t->row_count, MAX_SHARED, row_of(c.field, owned.row));
    add_cell(t, t->remote, &t->remote_count, MAX_REMOTE, row_of(c.field, c.row));
  }
  if (across && !shape->shuffles) add_cell(t, t->cells, &t->cell_count, MAX_SHARED, owned);
  if (across) add_cell(t, t->remote, &t->remote_count, MAX_REMOTE, c);
}

static void plan_sharing(sharing *t, const tg_shape *shape, const tg_kernel *kernel) {
  t->row_count = t->cell_count = t->remote_count = 0;
  t->overflowed = false;
  TG_EACH_OP (load, kernel, TG_OP_LOAD) {
    if (t->overflowed || tg_offset_is_zero(load->offset)) continue;
    for (int row = 0; row < shape->rows; row++)
      for (int column = 0; column < shape->columns; column++)
        add_remote(t, shape,
                   one_cell((int)load->index, column + load->offset[TG_X], row + load->offset[TG_Y]));
  }
}

// Shared memory for the stage that shares most. If there is room for two *halves* of that size, the stages
// use them in turn, and need one barrier each instead of two.
typedef struct room {
  int rows, cells, halves;
} room;

// The fields that the threads keep in registers.
static tg_field_set held_fields(const tg_chain *chain) {
  return tg_set_union(chain->fusion.inputs, chain->fusion.access.writes);
}

static bool measure(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape, tg_needs *needs,
                    room *r) {
  *needs = (tg_needs){0};
  *r = (room){0};
  int most_remote = 0;
  for (int k = 0; k < chain->count; k++) {
    sharing t;
    plan_sharing(&t, shape, &chain->kernels[k]);
    if (t.overflowed) return false;
    if (t.row_count > r->rows) r->rows = t.row_count;
    if (t.cell_count > r->cells) r->cells = t.cell_count;
    if (t.row_count * shape->columns > most_remote) most_remote = t.row_count * shape->columns;
    needs->transfers += t.remote_count + t.cell_count + t.row_count;
    needs->barriers += t.row_count + t.cell_count > 0;
  }
  const int bytes = 4 * (r->rows * shape->columns + r->cells) * shape->lanes * shape->thread_rows;
  r->halves = 2 * bytes <= compute->device->limits.shared_bytes ? 2 : 1;
  needs->shared_bytes = bytes * r->halves;
  needs->barriers *= 3 - r->halves;
  needs->registers = most_remote + tg_set_count(held_fields(chain)) * shape->columns * shape->rows;
  return true;
}

bool tg_tile_needs(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape, tg_needs *needs) {
  room r;
  return measure(compute, chain, shape, needs, &r);
}

// Names the vector that holds a row of the thread's columns, its own or remote.
static void write_row_name(const tile *self, tg_text *out, int field, int row) {
  const sharing *t = &self->sharing;
  if (tg_owning_thread(row, self->shape->rows) == 0)
    tg_text_printf(out, "tg_field%d_%d", field, row);
  else
    tg_text_printf(out, "tg_remote%d", index_of(t->remote, t->remote_count, row_of(field, row)));
}

static void write_tap(void *context, tg_text *out, const tg_site *site, const tg_instruction *load) {
  const tile *self = context;
  const cell c =
      one_cell((int)load->index, site->column + load->offset[TG_X], site->row + load->offset[TG_Y]);
  if (tg_owning_thread(c.column, self->shape->columns)) {
    tg_text_printf(out, "tg_remote%d", index_of(self->sharing.remote, self->sharing.remote_count, c));
    return;
  }
  write_row_name(self, out, c.field, c.row);
  tg_text_printf(out, "%s", tg_fused_component(self->builder, c.column));
}

static void write_remote(const tile *self, int index) {
  const sharing *t = &self->sharing;
  const cell c = t->remote[index], owned = in_owner(self->shape, c);
  const int down = tg_owning_thread(c.row, self->shape->rows);
  tg_text *out = &self->builder->code;
  if (c.whole_row) {
    tg_text_printf(out, "    tg_floats tg_remote%d = tg_shared_row(%d, 0, %d);\n", index,
                   index_of(t->rows, t->row_count, row_of(c.field, owned.row)), down);
    return;
  }
  const int across = tg_owning_thread(c.column, self->shape->columns);
  tg_text_printf(out, "    float tg_remote%d = ", index);
  if (self->shape->shuffles) {
    tg_text_printf(out, "tg_from_lane(");
    write_row_name(self, out, c.field, c.row);
    tg_text_printf(out, "%s, %d);\n", tg_fused_component(self->builder, owned.column), across);
  } else {
    tg_text_printf(out, "tg_shared_cell(%d, %d, %d);\n", index_of(t->cells, t->cell_count, owned), across,
                   down);
  }
}

static void write_sharing(const tile *self) {
  const sharing *t = &self->sharing;
  tg_text *out = &self->builder->code;
  if (t->row_count + t->cell_count == 0) return;
  tg_text_printf(out, "  tg_begin_sharing();\n");
  for (int i = 0; i < t->row_count; i++)
    tg_text_printf(out, "  tg_shared_row(%d, 0, 0) = tg_field%d_%d;\n", i, t->rows[i].field, t->rows[i].row);
  for (int i = 0; i < t->cell_count; i++)
    tg_text_printf(out, "  tg_shared_cell(%d, 0, 0) = tg_field%d_%d%s;\n", i, t->cells[i].field,
                   t->cells[i].row, tg_fused_component(self->builder, t->cells[i].column));
  tg_text_printf(out, "  barrier();\n");
}

static void write_stage(tile *self, int k) {
  const tg_shape *shape = self->shape;
  const tg_kernel *kernel = &self->chain->kernels[k];
  tg_text *out = &self->builder->code;
  plan_sharing(&self->sharing, shape, kernel);
  write_sharing(self);
  // What a round's last stage computes matters only to the rounds after it.
  tg_text_printf(out, "  if (tg_matters(tg_round + %d)) {\n", k == self->chain->count - 1);
  for (int i = 0; i < self->sharing.remote_count; i++) write_remote(self, i);
  for (int row = 0; row < shape->rows; row++) {
    char y[32];
    tg_format(y, sizeof y, "tg_y[%d]", row);
    tg_site site = {.round = "tg_round",
                    .y = y,
                    .z = "tg_layer",
                    .edges = "tg_edges",
                    .row = row,
                    .rows = self->chain->size.height % shape->rows ? 0 : shape->rows,
                    .write_tap = write_tap,
                    .context = self};
    for (int i = 0; i < kernel->output_count; i++)
      tg_text_printf(out, "    tg_floats tg_new%d_%d;\n", i, row);
    for (; site.column < shape->columns; site.column++)
      tg_fused_write_call(self->builder, self->chain, k, &site);
  }
  for (int row = 0; row < shape->rows; row++)
    for (int i = 0; i < kernel->output_count; i++)
      tg_text_printf(out, "    tg_field%d_%d = tg_new%d_%d;\n", kernel->outputs[i].target, row, i, row);
  tg_text_printf(out, "  }\n");
}

static void write_load_and_store(tg_shader_builder *builder, const tg_chain *chain, int rows) {
  tg_text *out = &builder->code;
  const tg_field_set held = held_fields(chain);
  TG_EACH_FIELD (field, &held)
    for (int row = 0; row < rows; row++)
      tg_text_printf(out, "tg_floats tg_field%d_%d = tg_floats(0.0);\n", field, row);
  tg_text_printf(out, "void tg_load() {\n");
  for (int row = 0; row < rows; row++)
    TG_EACH_FIELD (field, &chain->fusion.inputs)
      tg_text_printf(out, "  tg_field%d_%d = tg_fetch%d(tg_row(%d));\n", field, row, field, row);
  tg_text_printf(out, "}\nvoid tg_store(int rows) {\n");
  for (int row = 0; row < rows; row++)
    TG_EACH_FIELD (field, &chain->stored) {
      char y[32], name[32];
      tg_format(y, sizeof y, "tg_row(%d)", row);
      tg_format(name, sizeof name, "tg_field%d_%d", field, row);
      tg_text_printf(out, "  if (rows > %d) ", row);
      tg_fused_write_store(builder, field, y, name);
    }
  tg_text_printf(out, "}\n");
}

// Tiles that touch no edge get a second copy of the code, with no tests for one. That doubles the time to
// compile, so it takes a grid on which most tiles are such.
static bool has_interior(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape) {
  const tg_size groups = tg_fused_groups(chain, shape, shape->rounds);
  // In a heavy rule with a narrow halo, the tests are a small part of the work.
  const bool pays = !compute->device->software &&
                    tg_size_cells(groups) > 4 * (size_t)compute->machine.processors &&
                    (!tg_chain_is_heavy(chain) || chain->halo[TG_Y] > 1);
  return chain->has_edges && shape->supersteps <= 1 && groups.width > 2 && groups.height > 2 &&
         (pays || compute->is_forced);
}

void tg_tile_write(tg_shader_builder *builder, const tg_chain *chain, const tg_shape *shape) {
  tg_needs needs;
  room r;
  measure(builder->compute, chain, shape, &needs, &r);
  tg_text *out = &builder->code;
  tg_text_printf(out, "#define TG_THREAD_ROWS %d\n#define TG_ROWS %d\n#define TG_HALO_Y %d\n",
                 shape->thread_rows, shape->rows, chain->halo[TG_Y]);
  tg_text_printf(out, "#define TG_SHARED_ROWS %d\n#define TG_SHARED_CELLS %d\n#define TG_HALVES %d\n", r.rows,
                 r.cells, r.halves);
  tg_text_printf(out, "#define TG_THREADS %d\n", shape->lanes * shape->thread_rows);
  tg_text_printf(out, "#define TG_SUPERSTEP_ROUNDS %d\n#define TG_LAYERED %d\n", shape->rounds,
                 chain->layered);
  if (has_interior(builder->compute, chain, shape))
    tg_text_printf(out, "#define TG_INTERIOR_MARGIN ivec2(%d, %d)\n", chain->reach[TG_X], chain->reach[TG_Y]);
  if (shape->border) {
    const tg_border border = tg_fused_border(chain, shape);
    tg_text_printf(out, "#define TG_TILES_ACROSS %d\n#define TG_HOLE_START ivec2(%d, %d)\n",
                   border.tiles.width, border.hole_start.width, border.hole_start.height);
    tg_text_printf(out, "#define TG_HOLE_SIZE ivec2(%d, %d)\n", border.hole.width, border.hole.height);
  }
  builder->exchanges_halos = builder->uses_scratch = shape->supersteps > 1;
  tg_fused_write_start(builder, chain, shape);
  tg_shader_include(out, "compute/tile.glsl");
  write_load_and_store(builder, chain, shape->rows);
  if (builder->exchanges_halos) tg_exchange_write(builder, chain, shape);
  tg_text_printf(out, "void tg_run_round(int tg_round, bvec2 tg_edges) {\n");
  tile self = {.builder = builder, .chain = chain, .shape = shape};
  for (int k = 0; k < chain->count; k++) write_stage(&self, k);
  tg_text_printf(out, "}\n");
}
