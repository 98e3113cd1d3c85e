// Writes a streaming shader: time skewing down the rows. shaders/compute/stream.glsl has the main function.
//
// A tile wastes work on a halo along both axes. A stream needs almost none along y. One row of threads spans
// a *strip* of columns, and moves down a *band* of that strip. In each turn it loads one row, takes every
// round on by one row, and stores one row (row_kernel.h). The latest few rows of a value are its *window*,
// and are in registers. With shuffles, the shader needs no shared memory and no barrier.
//
// The streams of one workgroup have nothing to do with each other. Their number tells the compiler how many
// registers each may take, and puts just so many on each processor.
//
// A stream knows nothing of walls. It leaves a margin beside them to tiles: see tg_fused_margin.
#include "compute/fused.h"
#include "compute/row_kernel.h"

typedef struct stream {
  tg_shader_builder *builder;
  const tg_chain *chain;
  const tg_shape *shape;
  const tg_row_kernels *rows;
  int kernel;
} stream;

#define EACH_LIVE_NODE(node, rows)                                                                           \
  for (const tg_node *node = (rows)->graph.nodes; node < (rows)->graph.nodes + (rows)->graph.count; node++)  \
    if (node->live)

static int number_of(const tg_row_kernels *rows, const tg_node *node) {
  return (int)(node - rows->graph.nodes);
}

// A choice takes a unit that runs at half speed, and so does each of a guarded comparison's instructions.
static int operations_in(const tg_compute *compute, const tg_kernel *kernel) {
  int operations = tg_kernel_operations(compute, kernel);
  for (const tg_instruction *in = kernel->code; in < kernel->code + kernel->length; in++)
    if (in->varies & TG_VARIES_CELL) operations += tg_op_is(in->op, TG_COMPARES) ? 3 : in->op == TG_OP_SELECT;
  return operations;
}

static bool measure(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape,
                    const tg_row_kernels *rows, tg_needs *needs) {
  const tg_kernel *whole = &rows->kernels[rows->ramp_count];
  *needs = (tg_needs){.shared_bytes = shape->shuffles ? 0 : 4 * shape->lanes,
                      .transfers = tg_kernel_count_ops(whole).all[TG_OP_SHIFT],
                      .operations = operations_in(compute, whole)};
  double extra_turns = rows->lag - rows->first;
  for (int k = 0; k < rows->ramp_count; k++) {
    const int operations = operations_in(compute, &rows->kernels[k]);
    needs->ramp_operations += operations;
    extra_turns -= rows->turns[k] * (1 - operations / (needs->operations + 1.0));
  }
  needs->lag = (int)(extra_turns + 0.5);
  int farthest = whole->reach[TG_Y];
  EACH_LIVE_NODE (node, rows) {
    needs->registers += shape->columns * (node->depth + (node->role == TG_NODE_LOAD ? shape->ahead : 0));
    // A window needs no moves in a loop of as many turns as it has rows.
    for (int turns = 1; turns <= TG_MOST_UNROLLED; turns++)
      if (turns <= node->depth) needs->moves[turns] += shape->columns * node->depth;
    farthest = tg_larger(farthest, node->lag);
  }
  if (shape->supersteps > 1 && tg_glsl_count_uniforms(whole, 1, true).per_round) return false;
  // A position wraps round at most once.
  return (shape->shuffles || shape->thread_rows == 1) && farthest + shape->ahead <= chain->size.height &&
         whole->reach[TG_X] <= chain->size.width &&
         tg_uniform_round_limit(compute, rows->kernels, rows->ramp_count + 1) > 0;
}

bool tg_stream_needs(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape,
                     tg_needs *needs) {
  tg_arena arena = {0};
  tg_row_kernels rows;
  const bool fits = tg_row_kernels_build(&rows, compute, chain, shape, &arena) &&
                    measure(compute, chain, shape, &rows, needs);
  tg_arena_free(&arena);
  return fits;
}

static void write_leaf(void *context, tg_text *out, const tg_instruction *in, tg_value value, const char *a,
                       const char *b) {
  const stream *self = context;
  if (in->op == TG_OP_LOAD)
    tg_text_printf(out, "tg_window%u_%d%s", in->index, in->offset[TG_Y],
                   tg_fused_component(self->builder, in->offset[TG_X]));
  else if (in->op == TG_OP_SHIFT)
    tg_text_printf(out, "tg_from_lane(%s, %d)", a, in->offset[TG_X]);
  else if (in->op == TG_OP_CELL && in->axis == TG_Z)
    tg_text_printf(out, "0u");
  else if (in->op == TG_OP_CELL)
    tg_text_printf(out, "uint(tg_%s(%d))", in->axis == TG_X ? "column" : "row", in->offset[in->axis]);
  else
    tg_build_leaf(self->builder, out, self->kernel, value, a, b);
}

static void write_output(void *context, tg_text *out, int output, const char *expression) {
  const stream *self = context;
  const int target = self->rows->kernels[self->kernel].outputs[output].target, columns = self->shape->columns;
  tg_text_printf(out, "tg_window%d_0%s = %s;", target / columns,
                 tg_fused_component(self->builder, target % columns), expression);
}

// Whether a queued stream's supersteps take the field to and fro.
static bool alternates(const stream *self, int field) {
  return self->shape->supersteps > 1 && tg_set_has(&self->chain->stored, field) &&
         tg_set_has(&self->chain->fusion.inputs, field);
}

// Loads a row into a place in the queue of prefetched ones, or with -1 straight into the window.
static void write_load(const stream *self, const tg_node *node, int place, int lag, bool backwards) {
  const int field = (int)node->instruction.index;
  const tg_buffer_use use = backwards && alternates(self, field) ? TG_BUFFER_READ_BACK : TG_BUFFER_READ;
  tg_text_printf(&self->builder->code,
                 "    tg_%s%d_%d = uintBitsToFloat(tg_buffer%d(tg_element(tg_row(%d))));\n",
                 place < 0 ? "window" : "queue", number_of(self->rows, node), tg_larger(place, 0),
                 tg_build_buffer(self->builder, field, use), node->lag + lag);
}

// These are in a branch even if it is always taken. Without one, a compiler saves registers by loading each
// row just before its first use.
static void write_loads(const stream *self, int place, int lag) {
  tg_text *out = &self->builder->code;
  const bool queued = self->shape->supersteps > 1;
  for (int backwards = 0; backwards <= queued; backwards++) {
    tg_text_printf(out, backwards ? "  else {\n"
                        : queued  ? "  if (!tg_backwards) {\n"
                                  : "  if (tg_zero == 0u) {\n");
    EACH_LIVE_NODE (node, self->rows)
      if (node->role == TG_NODE_LOAD) write_load(self, node, place, lag, backwards);
    tg_text_printf(out, "  }\n");
  }
}

static void write_windows(const stream *self) {
  tg_text *out = &self->builder->code;
  EACH_LIVE_NODE (node, self->rows) {
    const int n = number_of(self->rows, node);
    for (int age = 0; (node->depth || node->role != TG_NODE_HELD) && age <= node->depth; age++)
      tg_text_printf(out, "tg_floats tg_window%d_%d = tg_floats(0.0);\n", n, age);
    for (int i = 0; node->role == TG_NODE_LOAD && i < self->shape->ahead; i++)
      tg_text_printf(out, "tg_floats tg_queue%d_%d = tg_floats(0.0);\n", n, i);
  }
  tg_text_printf(out, "void tg_prime() {\n");
  for (int i = 0; i < self->shape->ahead; i++) write_loads(self, i, -i);
  tg_text_printf(out, "}\n");
}

// Rows shift along by assignment. Once the loop is unrolled, that is mostly a renaming of registers.
static void write_shifts(const stream *self) {
  const int ahead = self->shape->ahead;
  tg_text *out = &self->builder->code;
  tg_text_printf(out, "void tg_shift_windows() {\n");
  EACH_LIVE_NODE (node, self->rows) {
    const int n = number_of(self->rows, node);
    for (int age = node->depth; age > 0; age--)
      tg_text_printf(out, "  tg_window%d_%d = tg_window%d_%d;\n", n, age, n, age - 1);
    if (node->role != TG_NODE_LOAD) continue;
    tg_text_printf(out, "  tg_window%d_0 = ", n);
    for (int i = 0; i < ahead; i++) tg_text_printf(out, "tg_queue%d_%d;\n  tg_queue%d_%d = ", n, i, n, i);
    tg_text_printf(out, "tg_floats(0.0);\n");
  }
  write_loads(self, ahead - 1, -ahead);
  tg_text_printf(out, "}\n");
}

// `open` is the lag of the stores whose branch is still open, if any.
static void write_result(const stream *self, const tg_node *node, const int **open) {
  tg_text *out = &self->builder->code;
  char y[32], name[32];
  tg_format(y, sizeof y, "tg_front - %d", node->lag);
  tg_format(name, sizeof name, "tg_window%d_0", number_of(self->rows, node));
  if (node->role == TG_NODE_WATCH) {
    self->builder->watches = self->builder->uses_scratch = true;
    tg_text_printf(out, "  tg_watch_row(%s, %d);\n", name, node->lag);
    return;
  }
  if (!*open || **open != node->lag)
    tg_text_printf(out, "%s  if (tg_keeps(%d)) {\n", *open ? "  }\n" : "", node->lag);
  *open = &node->lag;
  const int field = (int)node->instruction.index;
  if (alternates(self, field))
    tg_text_printf(out, "    if (tg_backwards) tg_write%d(tg_element(%s), floatBitsToUint(%s));\n    else",
                   tg_build_buffer(self->builder, field, TG_BUFFER_WRITE_FRONT), y, name);
  tg_text_printf(out, "    ");
  tg_fused_write_store(self->builder, field, y, name);
}

static void write_turn(stream *self, int k) {
  const tg_kernel *kernel = &self->rows->kernels[k];
  tg_text *out = &self->builder->code;
  self->kernel = k;
  tg_text_printf(out, "void tg_turn%d() {\n  const int tg_round = 0;\n  tg_shift_windows();\n", k);
  tg_build_kernel(self->builder, kernel, write_leaf, write_output, self);
  const int *open = NULL;
  for (int i = 0; i < kernel->output_count; i += self->shape->columns) {
    const tg_node *node = &self->rows->graph.nodes[kernel->outputs[i].target / self->shape->columns];
    if (tg_node_is_result(node)) write_result(self, node, &open);
  }
  tg_text_printf(out, "%s  tg_move_front();\n}\n", open ? "  }\n" : "");
}

static void write_loops(const stream *self) {
  const tg_row_kernels *rows = self->rows;
  tg_text *out = &self->builder->code;
  tg_text_printf(out, "void tg_ramp() {\n");
  for (int k = 0; k < rows->ramp_count; k++) // tg_zero stops a compiler from unrolling these
    tg_text_printf(out, "  for (uint i = tg_zero; i < %du; i++) tg_turn%d();\n", rows->turns[k], k);
  // Written out, since a compiler may decline to unroll so large a loop.
  tg_text_printf(out, "}\nvoid tg_turns() {\n");
  for (int i = 0; i < self->shape->unroll; i++) tg_text_printf(out, "  tg_turn%d();\n", rows->ramp_count);
  tg_text_printf(out, "}\n");
}

bool tg_stream_write(tg_shader_builder *builder, tg_compute *compute, tg_compute_program *program,
                     const tg_chain *chain, const tg_shape *shape) {
  tg_row_kernels *rows = TG_NEW(&compute->arena, tg_row_kernels, 1);
  if (!rows || !tg_row_kernels_build(rows, compute, chain, shape, &compute->arena)) return false;
  *builder =
      tg_build_start(compute, program, rows->kernels, rows->ramp_count + 1, chain->grid, shape->columns);
  stream self = {.builder = builder, .chain = chain, .shape = shape, .rows = rows};
  const tg_size margin = tg_fused_margin(chain, shape->rounds);
  tg_text_printf(&builder->code, "#define TG_FIRST %d\n#define TG_LAG %d\n#define TG_MARGIN ivec2(%d, %d)\n",
                 rows->first, rows->lag, margin.width, margin.height);
  tg_text_printf(&builder->code, "#define TG_THREADS %d\n", shape->lanes * shape->thread_rows);
  const tg_size jobs = tg_fused_groups(chain, shape, shape->rounds);
  tg_text_printf(&builder->code, "#define TG_STRIPS %d\n", jobs.width);
  // Constants make the addresses cheaper.
  tg_text_printf(&builder->code,
                 "#undef tg_size\n#undef tg_pitch\n#define tg_size ivec2(%d, %d)\n#define tg_pitch %d\n",
                 chain->size.width, chain->size.height, tg_pitch(chain->size.width));
  builder->is_queued = builder->exchanges_halos = builder->uses_scratch = shape->supersteps > 1;
  if (builder->is_queued)
    tg_text_printf(&builder->code, "#define TG_BANDS %d\n#define TG_BAND_ROWS %d\n", jobs.height,
                   shape->rows);
  tg_fused_write_start(builder, chain, shape);
  tg_shader_include(&builder->code, "compute/stream.glsl");
  if (builder->is_queued) tg_shader_include(&builder->code, "compute/stream_queue.glsl");
  write_windows(&self);
  write_shifts(&self);
  for (int k = 0; k <= rows->ramp_count; k++) write_turn(&self, k);
  write_loops(&self);
  return true;
}
