#include "compute/shader_builder.h"

#include <limits.h>
#include <stdlib.h>

// Uniform vectors left for hoisted values, after the grids, the offsets and a few of the shaders' own.
static int spare_vectors(const tg_compute *compute) {
  return compute->device->limits.compute_uniform_vectors - compute->model->grid_count -
         tg_divide_up(compute->model->field_count, 2) - 8;
}

// Hoists all it can, unless that takes over half the uniforms. The shader then works from the parameters.
static int choose_hoist(const tg_compute *compute, const tg_kernel *kernels, int kernel_count,
                        tg_uniform_counts *counts) {
  *counts = tg_glsl_count_uniforms(kernels, kernel_count, true);
  if (counts->per_run + counts->per_round <= 2 * spare_vectors(compute)) return TG_HOIST_ALL;
  *counts = tg_glsl_count_uniforms(kernels, kernel_count, false);
  return 0;
}

int tg_uniform_round_limit(const tg_compute *compute, const tg_kernel *kernels, int kernel_count) {
  tg_uniform_counts counts;
  choose_hoist(compute, kernels, kernel_count, &counts);
  const int spare = spare_vectors(compute) - tg_divide_up(counts.per_run, 4);
  if (spare < 0) return 0;
  return counts.per_round ? spare / tg_divide_up(counts.per_round, 4) : INT_MAX;
}

tg_shader_builder tg_build_start(tg_compute *compute, tg_compute_program *program, const tg_kernel *kernels,
                                 int kernel_count, int grid, int vector) {
  *program = (tg_compute_program){.kernels = kernels, .kernel_count = kernel_count, .vector = vector};
  tg_uniform_counts counts;
  return (tg_shader_builder){.compute = compute,
                             .program = program,
                             .glsl = {.style = compute->style},
                             .grid = grid,
                             .hoist = choose_hoist(compute, kernels, kernel_count, &counts)};
}

int tg_build_buffer(tg_shader_builder *builder, int field, tg_buffer_use use) {
  tg_compute_program *program = builder->program;
  for (int i = 0; i < program->buffer_count; i++)
    if (program->buffers[i].field == field && program->buffers[i].use == use) return i;
  tg_field_buffer *buffer = TG_PUSH(&builder->compute->arena, program->buffers, program->buffer_count);
  if (buffer) *buffer = (tg_field_buffer){.field = field, .use = use};
  builder->code.failed |= !buffer;
  return program->buffer_count - 1;
}

static int find_slot(tg_shader_builder *builder, tg_value_table *table, tg_hoisted wanted) {
  for (int i = 0; i < table->count; i++)
    if (table->values[i].kernel == wanted.kernel && table->values[i].value == wanted.value) return i;
  tg_hoisted *hoisted = TG_PUSH(&builder->compute->arena, table->values, table->count);
  if (hoisted) *hoisted = wanted;
  builder->code.failed |= !hoisted;
  return table->count - 1;
}

void tg_build_leaf(tg_shader_builder *builder, tg_text *out, int kernel, tg_value value, const char *a,
                   const char *b) {
  tg_compute_program *program = builder->program;
  const tg_instruction *instruction = &program->kernels[kernel].code[value];
  if (instruction->op == TG_OP_GATHER) {
    const int field = (int)instruction->index;
    tg_text_printf(out, "uintBitsToFloat(tg_word%d(int(%s) * tg_grids[%d].z + int(%s)))",
                   tg_build_buffer(builder, field, TG_BUFFER_READ), b,
                   builder->compute->model->fields[field].grid, a);
    return;
  }
  static const char *const conversions[] = {
      [TG_FLOAT] = "uintBitsToFloat", [TG_UINT] = "", [TG_BOOL] = "bool"};
  const bool per_round = instruction->varies & TG_VARIES_ROUND;
  const int slot =
      find_slot(builder, per_round ? &program->per_round : &program->per_run, (tg_hoisted){kernel, value});
  tg_text_printf(out, "%s(%s%d][%d])", conversions[instruction->type],
                 per_round ? "tg_per_round[tg_round * tg_round_stride + " : "tg_per_run[", slot / 4,
                 slot % 4);
}

void tg_build_kernel(tg_shader_builder *builder, const tg_kernel *kernel, tg_glsl_leaf *leaf,
                     tg_glsl_store *store, void *context) {
  const tg_glsl_desc desc = {.kernel = kernel,
                             .indent = 2,
                             .hoist = builder->hoist,
                             .branches = true,
                             .leaf = leaf,
                             .store = store,
                             .context = context};
  tg_glsl_kernel(&builder->glsl, &builder->code, &desc);
}

void tg_build_watch(tg_shader_builder *builder, tg_text *out, int field, const char *name) {
  if (!builder->compute->watch || !builder->compute->model->fields[field].hides_nan) return;
  builder->watches = builder->uses_scratch = true;
  tg_text_printf(out, " tg_watch(%s);", name);
}

static void write_element(tg_text *out, const tg_field_buffer *buffer, int i, int part, int part_elements) {
  tg_text_printf(out, "tg_data%d[", buffer->binding + part);
  if (buffer->pooled) tg_text_printf(out, "tg_offsets[%d][%d] + ", i / 4, i % 4);
  tg_text_printf(out, part ? "i - %d]" : "i]", part * part_elements);
}

static void declare_access(const tg_shader_builder *builder, tg_text *out, int i) {
  const int vector = builder->program->vector, shift = vector / 2; // of 1, 2 or 4, the logarithm
  const tg_field_buffer *buffer = &builder->program->buffers[i];
  const tg_stored *stored = &builder->compute->storage.fields[buffer->field];
  const int part_elements = stored->part_rows * (tg_pitch(stored->size.width) / vector);
  const bool reads = buffer->use == TG_BUFFER_READ || buffer->use == TG_BUFFER_READ_BACK,
             adds = buffer->use == TG_BUFFER_ATOMIC;
  tg_text_printf(out,
                 reads ? "tg_words tg_buffer%d(int i) {\n" : "void tg_write%d(int i, tg_words value) {\n", i);
  for (int part = 0; part < stored->parts; part++) {
    tg_text_printf(out, part ? "  else " : "  ");
    if (part < stored->parts - 1) tg_text_printf(out, "if (i < %d) ", (part + 1) * part_elements);
    tg_text_printf(out, "%s", reads ? "return " : adds ? "atomicAdd(" : "");
    write_element(out, buffer, i, part, part_elements);
    tg_text_printf(out, reads ? ";\n" : adds ? ", value);\n" : " = value;\n");
  }
  tg_text_printf(out, "}\n");
  if (!reads) return;
  if (stored->parts > 1 || !shift)
    tg_text_printf(out, "#define tg_word%d(i) tg_buffer%d((i) >> %d)%s\n", i, i, shift,
                   shift == 2 ? "[(i) & 3]"
                   : shift    ? "[(i) & 1]"
                              : "");
  else if (buffer->pooled)
    tg_text_printf(out, "#define tg_word%d(i) tg_data%d[tg_offsets[%d][%d] + ((i) >> %d)][(i) & %d]\n", i,
                   buffer->binding, i / 4, i % 4, shift, vector - 1);
  else
    tg_text_printf(out, "#define tg_word%d(i) tg_data%d[(i) >> %d][(i) & %d]\n", i, buffer->binding, shift,
                   vector - 1);
}

static void declare_buffers(const tg_shader_builder *builder, tg_text *out) {
  static const char *const qualifiers[] = {[TG_BUFFER_READ] = "restrict readonly",
                                           [TG_BUFFER_WRITE] = "restrict writeonly",
                                           [TG_BUFFER_ATOMIC] = "restrict"};
  const tg_compute_program *program = builder->program;
  int declared = 0;
  tg_text_printf(out, "uniform ivec4 tg_offsets[%d];\n", tg_divide_up(program->buffer_count, 4) + 1);
  for (int i = 0; i < program->buffer_count; i++) {
    const tg_field_buffer *buffer = &program->buffers[i];
    for (; declared < buffer->binding + builder->compute->storage.fields[buffer->field].parts; declared++)
      tg_text_printf(out, "layout(std430, binding = %d) %s buffer tg_block%d { tg_words tg_data%d[]; };\n",
                     declared,
                     builder->is_queued ? "coherent"
                     : buffer->pooled   ? "restrict"
                                        : qualifiers[buffer->use],
                     declared, declared);
    declare_access(builder, out, i);
  }
}

static char *assemble(tg_shader_builder *builder, tg_error *error) {
  const tg_compute_program *program = builder->program;
  const int stride = tg_divide_up(program->per_round.count, 4);
  tg_text out = {.failed = builder->code.failed};
  tg_shader_prelude(&out, builder->glsl.style.precise ? 320 : 310,
                    builder->shuffles ? "#extension GL_KHR_shader_subgroup_basic : require\n"
                                        "#extension GL_KHR_shader_subgroup_shuffle_relative : require\n"
                                      : NULL);
  tg_text_printf(&out, "#define TG_GRID %d\n#define TG_GRIDS %d\n#define TG_VECTOR %d\n", builder->grid,
                 builder->compute->model->grid_count, program->vector);
  tg_text_printf(&out, "#define TG_SCRATCH %d\n#define TG_WATCHES %d\n#define TG_SHUFFLES %d\n",
                 program->scratch_binding, builder->watches, builder->shuffles);
  if (builder->watches) tg_text_printf(&out, "#define TG_WATCHED %d\n", TG_SCRATCH_WATCHED);
  if (builder->exchanges_halos)
    tg_text_printf(&out, "#define TG_EXCHANGE %d\n", program->scratch_binding + 1);
  tg_glsl_helpers(&builder->glsl, &out);
  tg_shader_include(&out, "compute/common.glsl");
  if (program->per_run.count)
    tg_text_printf(&out, "uniform uvec4 tg_per_run[%d];\n", tg_divide_up(program->per_run.count, 4));
  if (stride)
    tg_text_printf(&out, "const int tg_round_stride = %d;\nuniform uvec4 tg_per_round[%d];\n", stride,
                   stride * program->round_limit);
  declare_buffers(builder, &out);
  if (builder->code.data) tg_text_append(&out, builder->code.data, builder->code.size);
  return tg_text_take(&out, error);
}

static int location_of(const tg_program *program, const char *name) {
  const tg_program_uniform *uniform = tg_program_find(program, name);
  return uniform ? uniform->location : -1;
}

static void set_up_uniforms(tg_compute *compute, tg_compute_program *program) {
  program->per_run.location = location_of(&program->gl, "tg_per_run");
  program->per_round.location = location_of(&program->gl, "tg_per_round");
  program->launch_location = location_of(&program->gl, "tg_launch");
  program->first_line_location = location_of(&program->gl, "tg_first_line");
  program->offsets_location = location_of(&program->gl, "tg_offsets");
  GLint grids[TG_MAX_GRIDS][4] = {{0}};
  for (int i = 0; i < compute->model->grid_count; i++) {
    grids[i][0] = compute->sizes[i].width;
    grids[i][1] = tg_size_rows(compute->sizes[i]);
    grids[i][2] = tg_pitch(compute->sizes[i].width);
  }
  compute->device->gl.UseProgram(program->gl.id);
  compute->device->gl.Uniform4iv(location_of(&program->gl, "tg_grids"), compute->model->grid_count, grids[0]);
}

static bool allocate_tables(tg_arena *arena, tg_compute_program *program) {
  int longest = 1;
  for (int i = 0; i < program->kernel_count; i++)
    if (program->kernels[i].length > longest) longest = program->kernels[i].length;
  program->bits = TG_NEW(arena, uint32_t, longest);
  program->per_run.words = TG_NEW(arena, uint32_t, program->per_run.count + 4);
  program->per_round.words =
      TG_NEW(arena, uint32_t, tg_round_up(program->per_round.count, 4) * program->round_limit + 4);
  return program->bits && program->per_run.words && program->per_round.words;
}

bool tg_build_link(tg_shader_builder *builder, int rounds, tg_error *error) {
  tg_compute *compute = builder->compute;
  tg_compute_program *program = builder->program;
  const int blocks =
      tg_buffers_assign(&compute->storage, program->buffers, program->buffer_count,
                        compute->storage.block_limit - builder->uses_scratch - builder->exchanges_halos);
  program->scratch_binding = builder->uses_scratch ? blocks : -1;
  program->round_limit = rounds;
  builder->code.failed |= !allocate_tables(&compute->arena, program);
  char *text = assemble(builder, error);
  tg_text_free(&builder->code);
  const bool linked = text && tg_program_create_compute(compute->device, &program->gl, text, error);
  free(text);
  if (linked) set_up_uniforms(compute, program);
  return linked;
}
