#include "compute/fused.h"

enum { WIDEST_VECTOR = 4 };

tg_size tg_fused_halo(const tg_chain *chain, const tg_shape *shape, int rounds) {
  tg_size halo =
      tg_flat_size(tg_round_up(chain->halo[TG_X] * rounds, shape->columns), chain->halo[TG_Y] * rounds);
  if (shape->method == TG_METHOD_STREAM) return halo;
  if (shape->method == TG_METHOD_PRISM) {
    // Whole blocks save testing each row for the grid's edge.
    if (chain->has_edges) halo.height = tg_round_up(halo.height, shape->rows);
    halo.depth = chain->halo[TG_Z] * rounds;
    return halo;
  }
  // A tile that spans an axis exactly closes on itself, and needs no halo however long it runs.
  const tg_size span = tg_fused_span(shape);
  if (span.width == chain->size.width && !shape->shuffles) halo.width = 0;
  halo.height = span.height == chain->size.height ? 0 : tg_round_up(halo.height, shape->rows);
  return halo;
}

tg_size tg_fused_margin(const tg_chain *chain, int rounds) {
  tg_size margin = tg_flat_size(0, 0);
  for (int axis = 0; axis < TG_FLAT_AXES; axis++)
    if (chain->walled[axis]) margin.along[axis] = chain->halo[axis] * rounds + chain->clearance[axis];
  if (chain->size.width % WIDEST_VECTOR)
    margin.width = tg_larger(margin.width, chain->halo[TG_X] * rounds + 1);
  margin.width = tg_round_up(margin.width, WIDEST_VECTOR);
  return margin;
}

// Where a stream's part of the grid ends.
static tg_size interior_end(const tg_chain *chain, tg_size margin) {
  return tg_flat_size((chain->size.width - margin.width) / WIDEST_VECTOR * WIDEST_VECTOR,
                      chain->size.height - margin.height);
}

static tg_size kept_cells(const tg_chain *chain, const tg_shape *shape, int rounds) {
  const tg_size span = tg_fused_span(shape), halo = tg_fused_halo(chain, shape, rounds);
  return tg_flat_size(span.width - 2 * halo.width,
                      shape->method == TG_METHOD_STREAM ? shape->rows : span.height - 2 * halo.height);
}

tg_border tg_fused_border(const tg_chain *chain, const tg_shape *shape) {
  const tg_size kept = kept_cells(chain, shape, shape->rounds),
                margin = tg_fused_margin(chain, shape->rounds), end = interior_end(chain, margin);
  tg_border border = {tg_flat_size(0, 0), tg_flat_size(0, 0), tg_flat_size(0, 0)};
  for (int axis = 0; axis < TG_FLAT_AXES; axis++) {
    const int each = kept.along[axis], tiles = tg_divide_up(chain->size.along[axis], each);
    const int start = tg_divide_up(margin.along[axis], each);
    border.tiles.along[axis] = tiles;
    border.hole_start.along[axis] = start;
    border.hole.along[axis] = margin.along[axis] ? tg_larger(0, end.along[axis] / each - start) : tiles;
  }
  return border;
}

tg_size tg_fused_groups(const tg_chain *chain, const tg_shape *shape, int rounds) {
  const tg_size kept = kept_cells(chain, shape, rounds);
  tg_size covered = chain->size;
  if (shape->method == TG_METHOD_STREAM) {
    const tg_size margin = tg_fused_margin(chain, rounds), end = interior_end(chain, margin);
    covered = tg_flat_size(end.width - margin.width, end.height > margin.height ? covered.height : 0);
  }
  if (kept.width <= 0 || kept.height <= 0 || covered.width <= 0 || covered.height <= 0) return (tg_size){0};
  if (shape->border) {
    const tg_border border = tg_fused_border(chain, shape);
    return tg_flat_size((int)(tg_size_cells(border.tiles) - tg_size_cells(border.hole)), 1);
  }
  const int layers = shape->method == TG_METHOD_PRISM ? shape->layers : 1;
  return (tg_size){{tg_divide_up(covered.width, kept.width), tg_divide_up(covered.height, kept.height),
                    tg_divide_up(covered.depth, layers)}};
}

const char *tg_fused_component(const tg_shader_builder *builder, int column) {
  static const char *const components[] = {".x", ".y", ".z", ".w"};
  return builder->program->vector == 1 ? "" : components[column];
}

typedef struct stage_writer {
  tg_shader_builder *builder;
  int kernel;
} stage_writer;

// The inputs with an offset, LOAD and BEYOND, are the arguments of a stage's function.
enum { ARGUMENTS = TG_HAS_OFFSET };

static void write_leaf(void *context, tg_text *out, const tg_instruction *instruction, tg_value value,
                       const char *a, const char *b) {
  const stage_writer *writer = context;
  // Seeing the same word in every round, a compiler would keep each of its bits in a register of its own.
  if (instruction->op == TG_OP_LOAD &&
      tg_set_has(&writer->builder->compute->usage.steady, (int)instruction->index))
    tg_text_printf(out, "uintBitsToFloat(floatBitsToUint(tg_in%d) + uint(tg_round) * tg_zero)", value);
  else if (tg_op_is(instruction->op, ARGUMENTS))
    tg_text_printf(out, "tg_in%d", value);
  else if (instruction->op == TG_OP_CELL)
    tg_text_printf(out, "uint(tg_cell.%c)", tg_axis_letter(instruction->axis));
  else
    tg_build_leaf(writer->builder, out, writer->kernel, value, a, b);
}

static void write_output(void *context, tg_text *out, int output, const char *expression) {
  const stage_writer *writer = context;
  char name[32];
  tg_format(name, sizeof name, "tg_out%d", output);
  tg_text_printf(out, "%s = %s;", name, expression);
  tg_build_watch(writer->builder, out,
                 writer->builder->program->kernels[writer->kernel].outputs[output].target, name);
}

void tg_fused_write_sides(tg_shader_builder *builder) {
  const tg_size size = builder->compute->sizes[builder->grid];
  if (tg_grid_axes(builder->compute->model, builder->grid) == TG_AXES)
    tg_text_printf(&builder->code, "const ivec3 tg_sides = ivec3(%d, %d, %d);\n", size.width, size.height,
                   size.depth);
  else
    tg_text_printf(&builder->code, "#define tg_sides tg_size\n");
}

void tg_fused_write_stage(tg_shader_builder *builder, int k) {
  const tg_kernel *kernel = &builder->program->kernels[k];
  tg_text *out = &builder->code;
  tg_text_printf(out, "void tg_stage%d(int tg_round, ivec3 tg_cell", k);
  TG_EACH_WITH (in, kernel, ARGUMENTS)
    tg_text_printf(out, ", %s tg_in%d", in->type == TG_FLOAT ? "float" : "bool", tg_value_of(kernel, in));
  for (int i = 0; i < kernel->output_count; i++) tg_text_printf(out, ", out float tg_out%d", i);
  tg_text_printf(out, ") {\n");
  tg_build_kernel(builder, kernel, write_leaf, write_output, &(stage_writer){builder, k});
  tg_text_printf(out, "}\n");
}

// tg_fetchN(y) loads the thread's columns of field N in one row. That is one vector load, unless the grid's
// edge falls inside the vector or has shifted it.
static void write_fetch(tg_shader_builder *builder, int field, bool aligned) {
  const int buffer = tg_build_buffer(builder, field, TG_BUFFER_READ);
  tg_text *out = &builder->code;
  tg_text_printf(out, "tg_floats tg_fetch%d(int y) {\n", field);
  if (!aligned) {
    tg_text_printf(out, "  if (tg_unaligned) return uintBitsToFloat(tg_words(");
    for (int i = 0; i < builder->program->vector; i++)
      tg_text_printf(out, "%stg_word%d(y * tg_pitch + tg_x[%d])", i ? ", " : "", buffer, i);
    tg_text_printf(out, "));\n");
  }
  tg_text_printf(out, "  return uintBitsToFloat(tg_buffer%d(tg_element(y)));\n}\n", buffer);
}

void tg_fused_write_start(tg_shader_builder *builder, const tg_chain *chain, const tg_shape *shape) {
  const bool stream = shape->method == TG_METHOD_STREAM;
  const bool aligned = stream || chain->size.width % shape->columns == 0;
  builder->shuffles = shape->shuffles;
  tg_text_printf(&builder->code, "#define TG_LANES %d\n#define TG_ALIGNED %d\n#define TG_UNROLL %d\n",
                 shape->lanes, aligned, shape->unroll);
  tg_fused_write_sides(builder);
  tg_shader_include(&builder->code, "compute/fused.glsl");
  if (stream) return;
  for (int k = 0; k < chain->count; k++) tg_fused_write_stage(builder, k);
  TG_EACH_FIELD (field, &chain->fusion.inputs) write_fetch(builder, field, aligned);
}

// A neighbour among the thread's own cells is on the grid, if those cells never straddle its edge.
static void write_beyond(tg_shader_builder *builder, const tg_chain *chain, const tg_site *site,
                         const tg_instruction *beyond) {
  const int columns = builder->program->vector;
  const int across = beyond->offset[TG_X], down = beyond->offset[TG_Y];
  if (beyond->offset[TG_Z])
    tg_text_printf(&builder->code, "%s.z && tg_off(%s + %d, tg_sides.z)", site->edges, site->z,
                   beyond->offset[TG_Z]);
  else if (across ? chain->size.width % columns == 0 && tg_owning_thread(site->column + across, columns) == 0
                  : site->rows && tg_owning_thread(site->row + down, site->rows) == 0)
    tg_text_printf(&builder->code, "false");
  else if (across)
    tg_text_printf(&builder->code, "%s.x && tg_off(tg_x[%d] + %d, tg_size.x)", site->edges, site->column,
                   across);
  else
    tg_text_printf(&builder->code, "%s.y && tg_off(%s + %d, tg_sides.y)", site->edges, site->y, down);
}

void tg_fused_write_call(tg_shader_builder *builder, const tg_chain *chain, int k, const tg_site *site) {
  const tg_kernel *kernel = &chain->kernels[k];
  tg_text *out = &builder->code;
  tg_text_printf(out, "    tg_stage%d(%s, ivec3(tg_x[%d], %s, %s)", k, site->round, site->column, site->y,
                 site->z ? site->z : "0");
  TG_EACH_WITH (instruction, kernel, ARGUMENTS) {
    tg_text_printf(out, ", ");
    if (instruction->op == TG_OP_LOAD) site->write_tap(site->context, out, site, instruction);
    if (instruction->op == TG_OP_BEYOND) write_beyond(builder, chain, site, instruction);
  }
  for (int i = 0; i < kernel->output_count; i++)
    tg_text_printf(out, ", tg_new%d_%d%s", i, site->row, tg_fused_component(builder, site->column));
  tg_text_printf(out, ");\n");
}

void tg_fused_write_store(tg_shader_builder *builder, int field, const char *y, const char *vector) {
  tg_text_printf(&builder->code, "tg_write%d(tg_element(%s), floatBitsToUint(%s));\n",
                 tg_build_buffer(builder, field, TG_BUFFER_WRITE), y, vector);
}
