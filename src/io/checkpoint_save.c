// Writing a checkpoint. libzip pulls each member's bytes through a callback, which reads a field from the
// back end a band of rows at a time, and pushes the archive through another into a tg_writer.
#include "base/base.h"
#include "io/checkpoint_member.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <zip.h>

typedef struct saving {
  tg_sim *sim;
  zip_t *archive;
  tg_writer writer;
  tg_arena arena;
  float *band;
  uint64_t step, checksum;
  tg_clock clock;
  zip_error_t zip_error;
  bool failed; // and `error` says why
  tg_error *error;
} saving;

typedef struct source {
  saving *save;
  tg_member member;
  const void *data; // or NULL, for `field`
  int field, next_row;
  const char *pending; // what libzip has yet to take of the header, the data or a band
  size_t pending_size;
  uint64_t queued; // bytes of data so far
  uint32_t crc;
} source;

static bool queue_band(source *from) {
  saving *save = from->save;
  const tg_size size = tg_sim_field_size(save->sim, from->field);
  const int band = tg_checkpoint_band(size), y = from->next_row;
  const int rows = band < tg_size_rows(size) - y ? band : tg_size_rows(size) - y;
  const size_t width = (size_t)size.width, count = width * (size_t)rows;
  if (!tg_sim_read_rows(save->sim, from->field, y, rows, save->band, save->error)) return false;
  // Such a state could not be resumed, and must not replace one that can.
  for (size_t i = 0; !tg_model_is_raw(save->sim->model) && i < count; i++)
    if (!tg_bits_finite(tg_bits(save->band[i])))
      return tg_fail(save->error, TG_ERROR_STATE, "no checkpoint was written: field '%s' is %s at %s",
                     save->sim->model->fields[from->field].name, tg_float_text(save->band[i]).text,
                     tg_cell_spell(size, (size_t)y * width + i).text);
  from->next_row += rows;
  from->pending = (const char *)save->band;
  from->pending_size = count * sizeof(float);
  return true;
}

static bool queue_data(source *from) {
  from->pending = from->data;
  from->pending_size = (size_t)from->member.size;
  if (!from->data && !queue_band(from)) return false;
  from->queued += from->pending_size;
  from->crc = tg_member_crc_add(from->crc, from->pending, from->pending_size);
  if (from->queued == from->member.size && from->data != &from->save->checksum)
    from->save->checksum += from->crc;
  return true;
}

static zip_int64_t read_member(source *from, void *bytes, size_t size) {
  if (!from->pending_size && from->queued < from->member.size && !queue_data(from)) {
    from->save->failed = true;
    return -1;
  }
  if (size > from->pending_size) size = from->pending_size;
  memcpy(bytes, from->pending, size);
  from->pending += size;
  from->pending_size -= size;
  return (zip_int64_t)size;
}

static zip_int64_t give_size(zip_stat_t *status, uint64_t size) {
  zip_stat_init(status);
  status->valid = ZIP_STAT_SIZE;
  status->size = size;
  return sizeof *status;
}

static zip_int64_t on_member(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
  source *from = context;
  switch (command) {
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
  case ZIP_SOURCE_STAT: return give_size(data, TG_NPY_HEADER_BYTES + from->member.size);
  case ZIP_SOURCE_READ: return read_member(from, data, (size_t)size);
  case ZIP_SOURCE_ERROR: return zip_error_to_data(&from->save->zip_error, data, size);
  default: return 0;
  }
}

static zip_int64_t seek_archive(tg_writer *writer, const zip_source_args_seek_t *to) {
  if (!writer->failure && !tg_os_seek(writer->file, to->offset, to->whence)) writer->failure = errno;
  return writer->failure ? -1 : 0;
}

// To libzip, the archive starts as an empty file. Committing it is the writer's business.
static zip_int64_t on_archive(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
  saving *save = context;
  switch (command) {
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
  case ZIP_SOURCE_STAT: return give_size(data, 0);
  case ZIP_SOURCE_WRITE:
    tg_writer_write(&save->writer, data, (size_t)size);
    return save->writer.failure ? -1 : (zip_int64_t)size;
  case ZIP_SOURCE_SEEK_WRITE: return seek_archive(&save->writer, data);
  case ZIP_SOURCE_TELL_WRITE: return tg_os_tell(save->writer.file);
  case ZIP_SOURCE_ERROR: return zip_error_to_data(&save->zip_error, data, size);
  default: return 0;
  }
}

// `data` must last until the archive is closed.
static bool add_member(saving *save, tg_member member, const void *data, int field) {
  enum { FIRST_DOS_DATE = 1 << 5 | 1, NOON = 12 << 11 }; // so that equal runs give equal files
  source *from = TG_NEW(&save->arena, source, 1);
  if (!from) return false;
  *from = (source){.save = save,
                   .member = member,
                   .data = data,
                   .field = field,
                   .pending = from->member.header,
                   .pending_size = sizeof member.header,
                   .crc = tg_member_crc_begin(&member)};
  if (!member.size) save->checksum += from->crc;
  zip_source_t *zip_source = zip_source_function(save->archive, on_member, from);
  const zip_int64_t index =
      zip_source ? zip_file_add(save->archive, member.name, zip_source, ZIP_FL_ENC_UTF_8) : -1;
  if (index < 0) zip_source_free(zip_source);
  return index >= 0 && zip_set_file_compression(save->archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(save->archive, (zip_uint64_t)index, NOON, FIRST_DOS_DATE, 0) == 0;
}

static bool add(saving *save, tg_member member, const void *data) {
  return add_member(save, member, data, -1);
}

static bool add_text(saving *save, const char *folder, const char *name, const char *text) {
  return add(save, tg_member_text(folder, name, strlen(text)), text);
}

static bool add_loaded(saving *save, const tg_loaded *loaded) {
  const char *name = save->sim->model->fields[loaded->field].name;
  const tg_raster *raster = &loaded->raster;
  const tg_size size = tg_raster_size(raster);
  const int axes = tg_field_axes(save->sim->model, loaded->field);
  const float *cell =
      tg_arena_copy(&save->arena, (float[]){raster->cell_width, raster->cell_height, raster->cell_depth},
                    3 * sizeof(float));
  return cell && add(save, tg_member_grid("loaded/", name, "<f4", size, axes), raster->values) &&
         add(save, tg_member_vector("cell_size/", name, "<f4", (size_t)axes), cell) &&
         (!raster->missing ||
          add(save, tg_member_grid("missing/", name, "|u1", size, axes), raster->missing)) &&
         (!raster->georeference ||
          add(save, tg_member_vector("georeference/", name, "|u1", raster->georeference_size),
              raster->georeference));
}

// In the order of their passes, so that equal runs give equal files.
static bool add_shaders(saving *save) {
  const tg_sim *sim = save->sim;
  bool ok = true;
  const char *pass;
  for (int i = 0; ok && (pass = tg_pass_name(sim->model, i)); i++) {
    const int index = TG_FIND("pass", pass, sim->shaders, sim->shader_count, NULL);
    const tg_shader *shader = index < 0 ? NULL : &sim->shaders[index];
    ok = !shader || (add_text(save, "shader/", pass, shader->source) &&
                     add_text(save, "shader_name/", pass, shader->name) &&
                     add(save, tg_member_scalar("shader_y_up/", pass, "|b1"), &shader->y_up));
  }
  return ok;
}

static bool add_members(saving *save) {
  static const uint32_t versions[] = {1, 2, TG_CHECKPOINT_VERSION};
  const tg_sim *sim = save->sim;
  const tg_model *model = sim->model;
  save->clock = tg_sim_settled_clock(sim);
  const bool retimed = save->clock.origin_step != 0;
  bool ok =
      add(save, tg_member_scalar("run/", "format", "<u4"), &versions[retimed ? 2 : sim->shader_count > 0]) &&
      add_text(save, "run/", "model", model->source) && add_text(save, "run/", "model_name", model->name) &&
      add(save, tg_member_scalar("run/", "width", "<i4"), &sim->sizes[0].width) &&
      add(save, tg_member_scalar("run/", "height", "<i4"), &sim->sizes[0].height) &&
      (!tg_sim_grid_depth(sim, 0) ||
       add(save, tg_member_scalar("run/", "depth", "<i4"), &sim->sizes[0].depth)) &&
      add(save, tg_member_scalar("run/", "seed", "<u4"), &sim->seed) &&
      add(save, tg_member_scalar("run/", "step", "<u8"), &save->step);
  if (retimed)
    ok = ok && add(save, tg_member_scalar("run/", "origin_time", "<f8"), &save->clock.origin) &&
         add(save, tg_member_scalar("run/", "origin_step", "<u8"), &save->clock.origin_step);
  for (int i = 0; ok && i < model->param_count; i++)
    ok = add(save, tg_member_scalar("param/", model->params[i].name, "<f4"), &sim->params[i]);
  ok = ok && add_shaders(save);
  for (int i = 0; ok && i < sim->loaded_count; i++) ok = add_loaded(save, &sim->loaded[i]);
  for (int i = 0; ok && i < model->state_count; i++)
    ok = add_member(
        save,
        tg_member_grid("", model->fields[i].name, "<f4", tg_sim_field_size(sim, i), tg_field_axes(model, i)),
        NULL, i);
  // Members are written in order, so this one is complete when its turn comes.
  return ok && add(save, tg_member_scalar("run/", "checksum", "<u8"), &save->checksum);
}

// True also if only the writer failed, since committing it gives the better message.
static bool write_archive(saving *save) {
  save->band = malloc(TG_MAX_SIDE * sizeof(float));
  zip_source_t *destination = save->band ? zip_source_function_create(on_archive, save, NULL) : NULL;
  save->archive = destination ? zip_open_from_source(destination, ZIP_TRUNCATE, NULL) : NULL;
  if (!save->archive) {
    zip_source_free(destination);
    return tg_fail_memory(save->error);
  }
  if (add_members(save) && zip_close(save->archive) == 0) return true;
  const int code = zip_error_code_zip(zip_get_error(save->archive));
  if (!save->failed && (code == ZIP_ER_OK || code == ZIP_ER_MEMORY))
    tg_fail_memory(save->error);
  else if (!save->failed)
    tg_fail(save->error, TG_ERROR_INPUT, "cannot write '%.1000s': %s", save->writer.path,
            zip_strerror(save->archive));
  zip_discard(save->archive);
  return save->writer.failure != 0;
}

bool tg_checkpoint_save(tg_sim *sim, const char *path, tg_error *error) {
  if (!TG_GIVEN(sim, error) || !TG_GIVEN(path, error)) return false;
  if (!tg_sim_between_steps(sim))
    return tg_fail(error, TG_ERROR_INPUT, "a step was interrupted; complete it before saving a checkpoint");
  for (int i = 0; i < sim->shader_count; i++)
    if (strlen(sim->shaders[i].source) > TG_MAX_SOURCE_BYTES)
      return tg_fail(error, TG_ERROR_INPUT,
                     "a checkpoint holds shaders of up to %d bytes, and that of pass '%s' is longer",
                     (int)TG_MAX_SOURCE_BYTES, sim->shaders[i].pass);
  saving save = {.sim = sim, .step = tg_sim_steps(sim), .error = error};
  zip_error_init_with_code(&save.zip_error, ZIP_ER_WRITE);
  if (!tg_file_check_replaceable(path, error) || !tg_writer_open(&save.writer, path, error)) return false;
  TG_DEFAULT_FLOAT_MODE;
  const bool ok = write_archive(&save) && tg_writer_commit(&save.writer, error);
  tg_writer_discard(&save.writer);
  tg_arena_free(&save.arena);
  free(save.band);
  return ok;
}
