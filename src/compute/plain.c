// One stage in one dispatch, with a thread for each cell. This can run any stage.
//
// The generated code is two functions: tg_evaluate, which is the kernel, and tg_store. The main function that
// calls them is shaders/compute/map.glsl or reduce.glsl.
#include "compute/pencil.h"

enum { REDUCE_SPAN = 32 }; // cells across and down one workgroup of shaders/compute/reduce.glsl

static tg_size folded_size(tg_size size) {
  for (int axis = 0; axis < TG_AXES; axis++) size.along[axis] = tg_divide_up(size.along[axis], REDUCE_SPAN);
  return size;
}

int tg_plain_blocks(const tg_compute *compute, const tg_stage *stage) {
  const tg_access access = tg_kernel_access(&stage->kernel);
  const tg_storage *storage = &compute->storage;
  return tg_buffers_count_blocks(storage, tg_access_reads(access), access.writes, storage->block_limit - 1) +
         1;
}

size_t tg_plain_scratch_words(const tg_compute *compute, const tg_stage *stage) {
  size_t words = 0;
  tg_size size = tg_size_stacked(compute->sizes[stage->grid]);
  while (stage->kind == TG_STAGE_REDUCE && tg_size_cells(size) > 1) {
    size = folded_size(size);
    words += tg_size_cells(size) * (size_t)stage->kernel.output_count;
  }
  return words;
}

static bool is_volume(const tg_shader_builder *builder) {
  return tg_grid_axes(builder->compute->model, builder->grid) == TG_AXES;
}

static void write_coordinate(const tg_shader_builder *builder, tg_text *out, const tg_instruction *load,
                             int axis) {
  const tg_edge edge = builder->compute->model->fields[load->index].edge[axis];
  const int offset = load->offset[axis], size = builder->compute->sizes[builder->grid].along[axis];
  const char letter = tg_axis_letter(axis);
  const bool far = edge != TG_EDGE_CLAMP && (offset > size || offset < -size);
  if (offset)
    tg_text_printf(out, "%s%s(tg_cell.%c + %d, tg_sides.%c)", tg_edge_function(edge), far ? "_far" : "",
                   letter, offset, letter);
  else
    tg_text_printf(out, "tg_cell.%c", letter);
}

static void write_load(tg_shader_builder *builder, tg_text *out, const tg_instruction *load) {
  tg_text_printf(out, "uintBitsToFloat(tg_buffer%d((",
                 tg_build_buffer(builder, (int)load->index, TG_BUFFER_READ));
  if (is_volume(builder)) {
    write_coordinate(builder, out, load, TG_Z);
    tg_text_printf(out, " * tg_sides.y + ");
  }
  write_coordinate(builder, out, load, TG_Y);
  tg_text_printf(out, ") * tg_pitch + ");
  write_coordinate(builder, out, load, TG_X);
  tg_text_printf(out, "))");
}

static void write_beyond(tg_text *out, const int offset[TG_AXES]) {
  const char *joint = "(";
  for (int axis = 0; axis < TG_AXES; axis++) {
    if (!offset[axis]) continue;
    const char letter = tg_axis_letter(axis);
    tg_text_printf(out, "%suint(tg_cell.%c + %d) >= uint(tg_sides.%c)", joint, letter, offset[axis], letter);
    joint = " || ";
  }
  tg_text_printf(out, *joint == '(' ? "false" : ")");
}

static void write_leaf(void *context, tg_text *out, const tg_instruction *instruction, tg_value value,
                       const char *a, const char *b) {
  switch (instruction->op) {
  case TG_OP_CELL: tg_text_printf(out, "uint(tg_cell.%c)", tg_axis_letter(instruction->axis)); break;
  case TG_OP_BEYOND: write_beyond(out, instruction->offset); break;
  case TG_OP_LOAD: write_load(context, out, instruction); break;
  default: tg_build_leaf(context, out, 0, value, a, b);
  }
}

static void write_output(void *context, tg_text *out, int output, const char *expression) {
  (void)context;
  tg_text_printf(out, "tg_values[%d] = %s;", output, expression);
}

static void write_evaluate(tg_shader_builder *builder, const tg_kernel *kernel) {
  tg_text_printf(&builder->code,
                 "#define TG_OUTPUTS %d\n"
                 "void tg_evaluate(ivec2 tg_place, out float tg_values[TG_OUTPUTS]) {\n"
                 "  const int tg_round = 0;\n",
                 kernel->output_count);
  const tg_size size = builder->compute->sizes[builder->grid];
  if (is_volume(builder)) // constants make the division cheap
    tg_text_printf(&builder->code,
                   "  const ivec3 tg_sides = ivec3(%d, %d, %d);\n"
                   "  ivec3 tg_cell = ivec3(tg_place.x, uint(tg_place.y) %% %du, uint(tg_place.y) / %du);\n",
                   size.width, size.height, size.depth, size.height, size.height);
  else
    tg_text_printf(&builder->code, "  ivec3 tg_sides = ivec3(tg_size, 1), tg_cell = ivec3(tg_place, 0);\n");
  tg_build_kernel(builder, kernel, write_leaf, write_output, builder);
  tg_text_printf(&builder->code, "}\n");
}

static void write_store(tg_shader_builder *builder, const tg_stage *stage) {
  const tg_kernel *kernel = &stage->kernel;
  tg_text *out = &builder->code;
  tg_text_printf(out, "void tg_store(int tg_at, float tg_values[TG_OUTPUTS]) {\n");
  if (stage->kind == TG_STAGE_SCATTER) {
    const int target = kernel->outputs[2].target;
    tg_text_printf(out,
                   "  tg_at = int(tg_values[1]) * tg_grids[%d].z + int(tg_values[0]);\n"
                   "  if (tg_values[2] > 0.0) tg_write%d(tg_at, uint(tg_values[2]));\n",
                   builder->compute->model->fields[target].grid,
                   tg_build_buffer(builder, target, TG_BUFFER_ATOMIC));
  }
  for (int i = 0; stage->kind != TG_STAGE_SCATTER && i < kernel->output_count; i++) {
    char name[32];
    tg_format(name, sizeof name, "tg_values[%d]", i);
    tg_text_printf(out, "  tg_write%d(tg_at, floatBitsToUint(%s));",
                   tg_build_buffer(builder, kernel->outputs[i].target, TG_BUFFER_WRITE), name);
    tg_build_watch(builder, out, kernel->outputs[i].target, name);
    tg_text_printf(out, "\n");
  }
  tg_text_printf(out, "}\n");
}

// As near to 64 threads across as the grid's shape allows without waste.
static tg_size group_size(const tg_compute *compute, tg_size grid) {
  const tg_limits *limits = &compute->device->limits;
  const int threads =
      limits->group_size[0] >= 256 && limits->group_size[1] >= 256 && limits->invocations >= 256 ? 256 : 128;
  int across = 64;
  while (across < threads && threads / across >= 2 * grid.height) across *= 2;
  while (across >= 2 * grid.width) across /= 2;
  return tg_flat_size(across, threads / across);
}

static void write_for_each_cell(tg_shader_builder *builder, const tg_stage *stage) {
  static const tg_op folds[] = {
      [TG_FOLD_SUM] = TG_OP_ADD, [TG_FOLD_MIN] = TG_OP_MIN, [TG_FOLD_MAX] = TG_OP_MAX};
  const tg_compute *compute = builder->compute;
  write_evaluate(builder, &stage->kernel);
  write_store(builder, stage);
  if (stage->kind == TG_STAGE_REDUCE) {
    builder->uses_scratch = true;
    tg_text_printf(&builder->code,
                   "#define TG_SUM %d\nfloat tg_fold(float tg_a, float tg_b) {\n  %sfloat tg_c = ",
                   stage->fold == TG_FOLD_SUM, compute->style.precise ? "precise " : "");
    tg_glsl_operation(&builder->glsl, &builder->code, folds[stage->fold], "tg_a", "tg_b", NULL);
    tg_text_printf(&builder->code, ";\n  return tg_c;\n}\n");
    tg_shader_include(&builder->code, "compute/reduce.glsl");
  } else {
    const tg_size group = group_size(compute, tg_size_stacked(compute->sizes[stage->grid]));
    tg_text_printf(&builder->code, "layout(local_size_x = %d, local_size_y = %d) in;\n", group.width,
                   group.height);
    tg_shader_include(&builder->code, "compute/map.glsl");
  }
}

// Work outside the step, such as an initial value, runs too seldom to repay a larger shader.
static bool build(tg_compute *compute, tg_stage stage, tg_plain *plain, tg_error *error) {
  stage.kernel = plain->kernel;
  plain->shape = plain->in_step ? tg_pencil_choose(compute, &stage) : (tg_shape){.method = TG_METHOD_PLAIN};
  const bool pencil = plain->shape.method == TG_METHOD_PENCIL;
  tg_shader_builder builder = tg_build_start(compute, &plain->program, &plain->kernel, 1, stage.grid,
                                             pencil ? plain->shape.columns : 1);
  if (pencil)
    tg_pencil_write(&builder, &plain->shape);
  else
    write_for_each_cell(&builder, &stage);
  if (tg_build_link(&builder, 1, error)) return true;
  tg_error_prefix(error, "'%s': ", stage.name);
  return false;
}

// Each launch folds 32 x 32 values into one, from the kernel at first and then from the scratch buffer.
static void launch_reduction(tg_compute *compute, const tg_stage *stage, const tg_compute_program *program) {
  tg_size size = tg_size_stacked(compute->sizes[stage->grid]);
  for (int from = -1, to = TG_SCRATCH_PARTIALS; to >= 0;) {
    const tg_size folded = folded_size(size);
    if (tg_size_cells(folded) == 1) to = -1;
    tg_compute_launch(compute, program, &(tg_launch){.reduction = {size.width, size.height, from, to}},
                      folded.width, folded.height);
    from = to;
    if (to >= 0) to += (int)tg_size_cells(folded) * stage->kernel.output_count;
    size = folded;
  }
}

static tg_bands bands_of(const tg_compute *compute, const tg_stage *stage, const tg_shape *shape) {
  const tg_size size = compute->sizes[stage->grid];
  const int *reach = stage->kernel.reach;
  if (shape->method == TG_METHOD_PENCIL) {
    const tg_size groups = tg_pencil_groups(tg_flat_size(size.width, size.height), shape);
    return (tg_bands){stage->grid, groups.width, groups.height, shape->layers, size.height, reach[TG_Z],
                      0,           false};
  }
  const tg_size group = group_size(compute, tg_size_stacked(size));
  const bool volume = tg_grid_axes(compute->model, stage->grid) == TG_AXES;
  return (tg_bands){stage->grid, tg_divide_up(size.width, group.width),
                    1,           group.height,
                    1,           volume ? reach[TG_Z] * size.height : reach[TG_Y],
                    0,           false};
}

bool tg_plain_dispatch(tg_compute *compute, const tg_stage *stage, const tg_uniforms *uniforms,
                       tg_error *error) {
  tg_plain *plain = &compute->plain[stage->id];
  tg_compute_program *program = &plain->program;
  if (!stage->kernel.output_count) return true;
  if (!program->gl.id && !build(compute, *stage, plain, error)) return false;

  // A scatter counts in its target's own memory, as integers.
  tg_storage *storage = &compute->storage;
  const int counted = stage->kind == TG_STAGE_SCATTER ? stage->kernel.outputs[2].target : -1;
  if (counted >= 0 &&
      !(tg_compute_prepare_write(compute, counted, error) &&
        tg_compute_sweep(compute, TG_UTILITY_ZERO, counted, storage->fields[counted].back, 0, error)))
    return false;

  if (!tg_handovers_prepare(compute, plain, error) ||
      !tg_compute_begin(compute, program, &(tg_work){.rounds = 1, .uniforms = *uniforms}, error))
    return false;
  if (stage->kind != TG_STAGE_MAP) tg_trade_complete(compute);
  const tg_bands bands = bands_of(compute, stage, &plain->shape);
  if (stage->kind == TG_STAGE_REDUCE)
    launch_reduction(compute, stage, program);
  else
    tg_compute_launch_bands(compute, program, NULL, &bands);
  tg_compute_end(compute, program);
  tg_handovers_finish(compute, plain);
  return counted < 0 ||
         tg_compute_sweep(compute, TG_UTILITY_COUNT, counted, storage->fields[counted].front, 0, error);
}
