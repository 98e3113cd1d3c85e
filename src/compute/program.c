#include "compute/private.h"

int tg_buffers_assign(const tg_storage *storage, tg_field_buffer *buffers, int count, int limit) {
  int blocks = 0, apart = 0;
  for (int i = 0; i < count; i++) apart += storage->fields[buffers[i].field].parts;
  for (int i = 0; i < count; i++) {
    const tg_stored *stored = &storage->fields[buffers[i].field];
    buffers[i].pooled = apart > limit && stored->front.pool == stored->back.pool && !stored->trades;
    buffers[i].binding = blocks;
    for (int j = 0; j < i && buffers[i].pooled; j++)
      if (buffers[j].pooled && storage->fields[buffers[j].field].front.pool == stored->front.pool)
        buffers[i].binding = buffers[j].binding;
    if (buffers[i].binding == blocks) blocks += stored->parts;
  }
  return blocks;
}

int tg_buffers_count_blocks(const tg_storage *storage, tg_field_set reads, tg_field_set writes, int limit) {
  tg_field_buffer buffers[2 * TG_MAX_FIELDS];
  int count = 0;
  TG_EACH_FIELD (field, &reads) buffers[count++] = (tg_field_buffer){.field = field};
  TG_EACH_FIELD (field, &writes) buffers[count++] = (tg_field_buffer){.field = field};
  return tg_buffers_assign(storage, buffers, count, limit);
}

static bool bind_buffers(tg_compute *compute, const tg_compute_program *program, tg_error *error) {
  const GladGLES2Context *gl = &compute->device->gl;
  tg_storage *storage = &compute->storage;
  GLint offsets[2 * TG_MAX_FIELDS + 4];
  for (int i = 0; i < program->buffer_count; i++) {
    const tg_field_buffer *buffer = &program->buffers[i];
    const bool front = buffer->use == TG_BUFFER_READ || buffer->use == TG_BUFFER_WRITE_FRONT;
    if (front ? !tg_storage_prepare_front(storage, buffer->field, error)
              : !tg_compute_prepare_write(compute, buffer->field, error))
      return false;
    const tg_buffer_place array =
        front ? storage->fields[buffer->field].front : storage->fields[buffer->field].back;
    offsets[i] = (GLint)(array.offset / 4 / (size_t)program->vector);
    if (buffer->pooled)
      gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, (GLuint)buffer->binding,
                         storage->pools[array.pool].buffer);
    for (int part = 0; !buffer->pooled && part < storage->fields[buffer->field].parts; part++)
      tg_storage_bind(storage, buffer->binding + part, buffer->field, array, part);
  }
  if (program->offsets_location >= 0) {
    memset(&offsets[program->buffer_count], 0, 4 * sizeof *offsets);
    gl->Uniform4iv(program->offsets_location, tg_divide_up(program->buffer_count, 4), offsets);
  }
  if (program->scratch_binding >= 0)
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, (GLuint)program->scratch_binding, compute->scratch);
  return true;
}

// Fills one round's words of a table, and tells whether any has changed.
static bool evaluate(const tg_compute_program *program, const tg_value_table *table,
                     const tg_uniforms *uniforms, uint32_t *words) {
  bool changed = false;
  for (int i = 0; i < table->count; i++) {
    const tg_hoisted hoisted = table->values[i];
    if (i == 0 || hoisted.kernel != table->values[i - 1].kernel)
      tg_kernel_evaluate_uniform(&program->kernels[hoisted.kernel], uniforms, program->bits);
    changed |= words[i] != program->bits[hoisted.value];
    words[i] = program->bits[hoisted.value];
  }
  return changed;
}

// The words mirror the shader's uniforms, which also start at zero, so only changes need sending.
static void send_values(tg_compute *compute, const tg_compute_program *program, const tg_value_table *table,
                        const tg_work *work, int rounds) {
  if (table->location < 0) return;
  const int vectors = tg_divide_up(table->count, 4);
  bool changed = false;
  for (int round = 0; round < rounds; round++) {
    const tg_uniforms uniforms = tg_work_uniforms(work, round);
    changed |= evaluate(program, table, &uniforms, &table->words[4 * vectors * round]);
  }
  if (changed) compute->device->gl.Uniform4uiv(table->location, vectors * rounds, table->words);
}

bool tg_compute_begin(tg_compute *compute, tg_compute_program *program, const tg_work *work,
                      tg_error *error) {
  compute->device->gl.UseProgram(program->gl.id);
  if (!bind_buffers(compute, program, error)) return false;
  send_values(compute, program, &program->per_run, work, 1);
  send_values(compute, program, &program->per_round, work, (int)work->rounds);
  return true;
}

void tg_compute_launch_beside(tg_compute *compute, const tg_compute_program *program, const tg_launch *launch,
                              int across, int down) {
  const GladGLES2Context *gl = &compute->device->gl;
  if (launch) gl->Uniform4iv(program->launch_location, 1, launch->words);
  // Rows of groups beyond the limit of one dimension go into layers; see tg_group().
  const int layers = tg_divide_up(down, UINT16_MAX);
  gl->DispatchCompute((GLuint)across, (GLuint)tg_divide_up(down, layers), (GLuint)layers);
}

void tg_compute_launch(tg_compute *compute, const tg_compute_program *program, const tg_launch *launch,
                       int across, int down) {
  tg_compute_launch_beside(compute, program, launch, across, down);
  tg_compute_barrier(compute);
}

void tg_compute_barrier(tg_compute *compute) {
  compute->device->gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void tg_compute_end(tg_compute *compute, const tg_compute_program *program) {
  for (int i = 0; i < program->buffer_count; i++)
    if (program->buffers[i].use == TG_BUFFER_WRITE || program->buffers[i].use == TG_BUFFER_ATOMIC)
      tg_storage_flip(&compute->storage, program->buffers[i].field);
}
