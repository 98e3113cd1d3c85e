// Work on whole fields that needs no generated code: digests, the search for NaNs, and packing for views.
#include "compute/private.h"

#include <stdlib.h>

enum {
  SWEEP_GROUP_WORDS = 128 * 64, // threads of shaders/compute/sweep.glsl, and words for each
  PACK_ACROSS = 16,
  PACK_DOWN = 8,
  OCCUPANCY_GROUPS = 512, // more than any GPU runs at once
  OCCUPANCY_WORD = 1,     // `counted` in shaders/compute/occupancy.glsl, which borrows the scratch buffer
};

static const tg_program *use_utility(tg_compute *compute, tg_utility utility, tg_error *error) {
  static const struct {
    const char *file, *define;
  } utilities[TG_UTILITIES] = {
      [TG_UTILITY_ZERO] = {"compute/sweep.glsl", "ZERO"},
      [TG_UTILITY_COUNT] = {"compute/sweep.glsl", "COUNT"},
      [TG_UTILITY_SCAN] = {"compute/sweep.glsl", "SCAN"},
      [TG_UTILITY_PACK_FLOAT] = {"compute/pack.glsl", "AS_FLOAT"},
      [TG_UTILITY_PACK_UINT] = {"compute/pack.glsl", "AS_UINT"},
      [TG_UTILITY_OCCUPANCY] = {"compute/occupancy.glsl", "OCCUPANCY"},
  };
  tg_program *program = &compute->utilities[utility];
  if (!program->id) {
    tg_text text = {0};
    tg_shader_prelude(&text, 310, NULL);
    tg_text_printf(&text, "#define %s\n#define SCANNED %d\n#define RAW %d\n", utilities[utility].define,
                   TG_SCRATCH_SCANNED, tg_model_is_raw(compute->model));
    tg_shader_include(&text, utilities[utility].file);
    char *source = tg_text_take(&text, error);
    const bool linked = source && tg_program_create_compute(compute->device, program, source, error);
    free(source);
    if (!linked) return NULL;
  }
  compute->device->gl.UseProgram(program->id);
  return program;
}

// A utility works on one part of a field at a time. It is told the width, the part's rows, the pitch, a
// number of its own, and the part's first row. Gives the rows.
static int set_extent(tg_compute *compute, const tg_program *program, int field, int part, int number) {
  const tg_stored *stored = &compute->storage.fields[field];
  const int first = part * stored->part_rows,
            rows = tg_smaller(stored->part_rows, stored->size.height - first);
  const tg_program_uniform *extent = tg_program_find(program, "extent"),
                           *first_row = tg_program_find(program, "first_row");
  if (extent)
    compute->device->gl.Uniform4i(extent->location, stored->size.width, rows, tg_pitch(stored->size.width),
                                  number);
  if (first_row) compute->device->gl.Uniform1i(first_row->location, first);
  return rows;
}

bool tg_compute_sweep(tg_compute *compute, tg_utility utility, int field, tg_buffer_place array, int slot,
                      tg_error *error) {
  const GladGLES2Context *gl = &compute->device->gl;
  const tg_program *program = use_utility(compute, utility, error);
  if (!program) return false;
  const tg_stored *stored = &compute->storage.fields[field];
  gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, compute->scratch);
  for (int part = 0; part < stored->parts; part++) {
    const int rows = set_extent(compute, program, field, part, TG_SCRATCH_DIGESTS + 2 * slot);
    tg_storage_bind(&compute->storage, 0, field, array, part);
    const int groups = tg_divide_up(tg_pitch(stored->size.width) * rows, SWEEP_GROUP_WORDS);
    gl->DispatchCompute((GLuint)tg_smaller(groups, UINT16_MAX), 1, 1);
  }
  if (utility != TG_UTILITY_SCAN) gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
  return true;
}

void tg_compute_zero_scratch(tg_compute *compute, int first_word, int words) {
  static const uint32_t zeros[TG_SCRATCH_PARTIALS] = {0};
  const GladGLES2Context *gl = &compute->device->gl;
  gl->MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  gl->Finish(); // as for any upload; see storage.c
  gl->BindBuffer(GL_COPY_WRITE_BUFFER, compute->scratch);
  gl->BufferSubData(GL_COPY_WRITE_BUFFER, 4 * first_word, 4 * words, zeros);
}

bool tg_compute_read_scratch(tg_compute *compute, int first_word, int words, void *out, tg_error *error) {
  const size_t bytes = 4 * (size_t)words;
  return tg_storage_download(&compute->storage, compute->scratch, 4 * (size_t)first_word, bytes, bytes, 1,
                             out, error);
}

bool tg_compute_count_processors(tg_compute *compute, int *count, tg_error *error) {
  const GladGLES2Context *gl = &compute->device->gl;
  if (!use_utility(compute, TG_UTILITY_OCCUPANCY, error)) return false;
  gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, compute->scratch);
  gl->DispatchCompute(OCCUPANCY_GROUPS, 1, 1);
  const bool ok = tg_compute_read_scratch(compute, OCCUPANCY_WORD, 1, count, error);
  tg_compute_zero_scratch(compute, 0, TG_SCRATCH_DIGESTS);
  return ok;
}

static bool scan(tg_compute *compute, int field, int slot, tg_error *error) {
  return tg_storage_prepare_front(&compute->storage, field, error) &&
         tg_compute_sweep(compute, TG_UTILITY_SCAN, field, compute->storage.fields[field].front, slot, error);
}

bool tg_compute_digest(tg_executor *self, const int *fields, int count, tg_digest *digests, tg_error *error) {
  tg_compute *compute = (tg_compute *)self;
  if (!count) return true;
  if (!tg_journal_check(compute, error)) return false;
  tg_compute_zero_scratch(compute, TG_SCRATCH_DIGESTS, 2 * count);
  for (int i = 0; i < count; i++)
    if (!scan(compute, fields[i], i, error)) return false;
  return tg_compute_read_scratch(compute, TG_SCRATCH_DIGESTS, 2 * count, digests, error);
}

bool tg_compute_nonfinite(tg_executor *self, bool *found, tg_error *error) {
  tg_compute *compute = (tg_compute *)self;
  tg_compute_zero_scratch(compute, TG_SCRATCH_SCANNED, 1);
  for (int field = 0; field < compute->model->state_count; field++)
    if (!compute->storage.fields[field].blank && !scan(compute, field, field, error)) return false;
  uint32_t flags[TG_SCRATCH_DIGESTS];
  if (!tg_compute_read_scratch(compute, 0, TG_SCRATCH_DIGESTS, flags, error)) return false;
  compute->journal.unchecked = flags[TG_SCRATCH_STALLED];
  if (flags[TG_SCRATCH_STALLED])
    return tg_journal_check(compute, error) && tg_compute_nonfinite(self, found, error);
  *found = flags[TG_SCRATCH_WATCHED] || flags[TG_SCRATCH_SCANNED];
  if (!flags[TG_SCRATCH_WATCHED]) return true;
  tg_journal_close(&compute->journal); // or a recovery would report it again
  tg_compute_zero_scratch(compute, TG_SCRATCH_WATCHED, 1);
  return true;
}

bool tg_compute_pack(tg_executor *self, const int *fields, int count, unsigned texture, bool as_uint,
                     tg_error *error) {
  tg_compute *compute = (tg_compute *)self;
  const GladGLES2Context *gl = &compute->device->gl;
  const tg_program *program =
      use_utility(compute, as_uint ? TG_UTILITY_PACK_UINT : TG_UTILITY_PACK_FLOAT, error);
  if (!program) return false;
  for (int i = 0; i < count; i++)
    if (!tg_storage_prepare_front(&compute->storage, fields[i], error)) return false;
  const tg_stored *first = &compute->storage.fields[fields[0]];
  const tg_size texels = tg_texture_size_for(compute->device, first->size);
  gl->BindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, as_uint ? GL_RGBA32UI : GL_RGBA32F);
  for (int part = 0; part < first->parts; part++) {
    for (int channel = 0; channel < 4; channel++) {
      const int field = fields[channel < count ? channel : 0];
      tg_storage_bind(&compute->storage, channel, field, compute->storage.fields[field].front, part);
    }
    set_extent(compute, program, fields[0], part, count);
    gl->DispatchCompute((GLuint)tg_divide_up(texels.width, PACK_ACROSS),
                        (GLuint)tg_divide_up(texels.height, PACK_DOWN), 1);
  }
  gl->MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT |
                    GL_TEXTURE_UPDATE_BARRIER_BIT);
  return true;
}
