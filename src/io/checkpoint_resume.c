// Reading a checkpoint. Every member's size is checked before memory is taken for it, and every member must
// be accounted for, so damage anywhere in the file is a refusal.
#include "base/base.h"
#include "io/checkpoint_member.h"
#include "io/georeference.h"
#include "os/os.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <zip.h>

enum { MOST_SMALL_BYTES = 1 << 20 };

typedef struct reading {
  zip_t *archive;
  tg_arena arena;
  uint64_t checksum;
  int64_t members;
  tg_splitter *splitter; // or NULL
  tg_error *error;
} reading;

// A member being read. Start it with open_member, and end it with close_member whatever happens.
typedef struct stream {
  const tg_member *member;
  zip_file_t *file;
  uint32_t crc;
} stream;

static bool fail_member(reading *in, const tg_member *member, const char *problem) {
  return tg_fail(in->error, TG_ERROR_INPUT, "the checkpoint is damaged: '%s' %s", member->name, problem);
}

static bool fail_zip(reading *in, const tg_member *member, zip_error_t *cause) {
  if (zip_error_code_zip(cause) == ZIP_ER_MEMORY) return tg_fail_memory(in->error);
  return fail_member(in, member,
                     zip_error_code_zip(cause) == ZIP_ER_CRC ? "fails its checksum" : "cannot be read");
}

// The size of a member's data, or -1 if it is absent.
static int64_t stored_size(const reading *in, tg_member member) {
  zip_stat_t status;
  if (zip_stat(in->archive, member.name, 0, &status) != 0) return -1;
  return status.size < TG_NPY_HEADER_BYTES || status.size > INT64_MAX
             ? 0
             : (int64_t)status.size - TG_NPY_HEADER_BYTES;
}

static bool check_size(reading *in, const tg_member *member) {
  const int64_t size = stored_size(in, *member);
  return size == (int64_t)member->size ||
         fail_member(in, member, size < 0 ? "is missing" : "has the wrong size");
}

static bool read_bytes(reading *in, stream *from, void *bytes, size_t size) {
  if (zip_fread(from->file, bytes, size) != (zip_int64_t)size)
    return fail_zip(in, from->member, zip_file_get_error(from->file));
  from->crc = tg_member_crc_add(from->crc, bytes, size);
  return true;
}

static bool open_member(reading *in, const tg_member *member, stream *from) {
  *from = (stream){.member = member};
  if (!check_size(in, member)) return false;
  from->file = zip_fopen(in->archive, member->name, 0);
  if (!from->file) return fail_zip(in, member, zip_get_error(in->archive));
  char header[TG_NPY_HEADER_BYTES];
  if (!read_bytes(in, from, header, sizeof header)) return false;
  from->crc = tg_member_crc_begin(member);
  return memcmp(header, member->header, sizeof header) == 0 ||
         fail_member(in, member, "has the wrong type or shape");
}

static bool close_member(reading *in, stream *from, bool ok) {
  char extra;
  // libzip compares the CRC when a read meets the end.
  if (ok && zip_fread(from->file, &extra, 1) != 0)
    ok = fail_zip(in, from->member, zip_file_get_error(from->file));
  if (from->file) zip_fclose(from->file);
  in->checksum += from->crc;
  in->members++;
  return ok;
}

static bool read_member(reading *in, tg_member member, void *data) {
  stream from;
  const bool ok = open_member(in, &member, &from) && read_bytes(in, &from, data, (size_t)member.size);
  return close_member(in, &from, ok);
}

// The data, followed by a NUL, in the arena.
static void *read_new(reading *in, tg_member member) {
  if (!check_size(in, &member)) return NULL;
  void *data = tg_arena_alloc(&in->arena, (size_t)member.size + 1, 1);
  if (!data) tg_fail_memory(in->error);
  return data && read_member(in, member, data) ? data : NULL;
}

// As read_new, for what a run keeps of its loads. Among ranks, none has the memory for a whole field.
static void *read_kept(reading *in, tg_member member) {
  if (!in->splitter) return read_new(in, member);
  void *data =
      check_size(in, &member) ? in->splitter->spill(in->splitter, (size_t)member.size, in->error) : NULL;
  return data && read_member(in, member, data) ? data : NULL;
}

// For a member whose length only the file knows. One that is absent or too long then fails check_size.
static size_t small_size(const reading *in, const char *folder, const char *name) {
  const int64_t size = stored_size(in, tg_member_text(folder, name, 0));
  const int most = strcmp(name, "model") == 0 ? TG_MAX_MODEL_BYTES : MOST_SMALL_BYTES;
  return size > 0 && size <= most ? (size_t)size : 0;
}

static const char *read_text(reading *in, const char *folder, const char *name) {
  return read_new(in, tg_member_text(folder, name, small_size(in, folder, name)));
}

static bool read_model_text(reading *in, const char **source, const char **name) {
  const tg_member format = tg_member_scalar("run/", "format", "<u4");
  uint32_t version;
  if (stored_size(in, format) < 0)
    return tg_fail(in->error, TG_ERROR_INPUT, "it is not a twingrid checkpoint");
  if (!read_member(in, format, &version)) return false;
  if (version < 1 || version > TG_CHECKPOINT_VERSION)
    return tg_fail(in->error, TG_ERROR_INPUT,
                   "the checkpoint has format version %u, and this twingrid reads versions 1 to %d", version,
                   TG_CHECKPOINT_VERSION);
  *source = read_text(in, "run/", "model");
  *name = *source ? read_text(in, "run/", "model_name") : NULL;
  return *name;
}

tg_model *tg_checkpoint_archive_model(zip_t *archive, tg_error *error) {
  reading in = {.archive = archive, .error = error};
  const char *source, *name;
  tg_model *model =
      read_model_text(&in, &source, &name) ? tg_model_compile(source, strlen(source), name, error) : NULL;
  tg_arena_free(&in.arena);
  return model;
}

// Everything but the fields, gathered into a descriptor.
typedef struct stored_run {
  tg_sim_desc desc;
  uint64_t step;
  float params[TG_MAX_PARAMS];
  tg_setting settings[TG_MAX_PARAMS];
  tg_size sizes[TG_MAX_GRIDS];
  tg_load loads[TG_MAX_FIELDS];
  tg_raster rasters[TG_MAX_FIELDS];
  tg_shader shaders[TG_MAX_PASSES];
} stored_run;

static bool read_settings(reading *in, stored_run *run) {
  const tg_model *model = run->desc.model;
  const char *source, *name;
  if (!read_model_text(in, &source, &name)) return false;
  if (strcmp(source, model->source) != 0)
    return tg_fail(in->error, TG_ERROR_INPUT,
                   "the checkpoint holds its own model, and '%s' differs from it; leave the model out",
                   model->name);
  tg_size size = {0};
  if (!read_member(in, tg_member_scalar("run/", "width", "<i4"), &size.width) ||
      !read_member(in, tg_member_scalar("run/", "height", "<i4"), &size.height) ||
      (tg_grid_axes(model, 0) == TG_AXES &&
       !read_member(in, tg_member_scalar("run/", "depth", "<i4"), &size.depth)) ||
      !read_member(in, tg_member_scalar("run/", "seed", "<u4"), &run->desc.seed) ||
      !read_member(in, tg_member_scalar("run/", "step", "<u8"), &run->step) ||
      !(in->splitter ? tg_shape_check(size.width, size.height, 1, "the grid", in->error)
                     : tg_raster_check_size(size.width, size.height, in->error)))
    return false;
  if (((run->desc.width || run->desc.height) &&
       (run->desc.width != size.width || run->desc.height != size.height)) ||
      (run->desc.depth && run->desc.depth != tg_size_layers(size)))
    return tg_fail(in->error, TG_ERROR_INPUT, "the checkpoint's size is %s, and cannot be changed",
                   tg_size_spell(size).text);
  run->desc.width = size.width;
  run->desc.height = size.height;
  run->desc.depth = size.depth;

  for (int i = 0; i < model->param_count; i++) {
    if (!read_member(in, tg_member_scalar("param/", model->params[i].name, "<f4"), &run->params[i]))
      return false;
    run->settings[i] = (tg_setting){model->params[i].name, run->params[i]};
  }
  run->desc.preset = NULL;
  run->desc.settings = run->settings;
  run->desc.setting_count = model->param_count;
  return tg_sizes_evaluate(model, run->params, size, run->sizes, in->error);
}

static bool read_raster(reading *in, const char *name, tg_size size, int axes, tg_raster *raster) {
  float cell[TG_AXES] = {0};
  if (!read_member(in, tg_member_vector("cell_size/", name, "<f4", (size_t)axes), cell)) return false;
  *raster = (tg_raster){.width = size.width,
                        .height = size.height,
                        .cell_width = cell[0],
                        .cell_height = cell[1],
                        .depth = axes == TG_AXES ? size.depth : 0,
                        .cell_depth = cell[2],
                        .values = read_kept(in, tg_member_grid("loaded/", name, "<f4", size, axes)),
                        .georeference_size = small_size(in, "georeference/", name)};
  if (!raster->values) return false;
  const tg_member missing = tg_member_grid("missing/", name, "|u1", size, axes);
  if (stored_size(in, missing) >= 0) {
    raster->missing = read_kept(in, missing);
    if (!raster->missing) return false;
  }
  const tg_member place = tg_member_vector("georeference/", name, "|u1", raster->georeference_size);
  if (stored_size(in, place) < 0) return true;
  raster->georeference = read_kept(in, place);
  return raster->georeference && tg_georeference_check_version(raster, in->error);
}

static bool read_loads(reading *in, stored_run *run) {
  const tg_model *model = run->desc.model;
  run->desc.loads = run->loads;
  for (int i = 0; i < model->state_count; i++) {
    const char *name = model->fields[i].name;
    const tg_size size = run->sizes[model->fields[i].grid];
    const int axes = tg_field_axes(model, i);
    const tg_member field = tg_member_grid("", name, "<f4", size, axes);
    if (!check_size(in, &field)) return false;
    if (stored_size(in, tg_member_grid("loaded/", name, "<f4", size, axes)) < 0) continue;
    if (!read_raster(in, name, size, axes, &run->rasters[i])) return false;
    run->loads[run->desc.load_count++] = (tg_load){name, &run->rasters[i]};
  }
  return true;
}

static bool read_shader(reading *in, const char *pass, tg_shader *shader) {
  uint8_t y_up = 0;
  *shader = (tg_shader){.pass = pass, .source = read_text(in, "shader/", pass)};
  shader->name = shader->source ? read_text(in, "shader_name/", pass) : NULL;
  if (!shader->name || !read_member(in, tg_member_scalar("shader_y_up/", pass, "|b1"), &y_up)) return false;
  shader->y_up = y_up;
  return true;
}

// Each pass takes the shader that the caller gives, or else the stored one. A NULL source stands for none.
static bool read_shaders(reading *in, const tg_sim_desc *given, stored_run *run) {
  for (int i = 0; i < given->shader_count; i++) {
    const char *pass = given->shaders[i].pass;
    if (!pass)
      return tg_fail(in->error, TG_ERROR_INPUT, "a shader needs a pass and a source, and this has no pass");
    if (!tg_pass_find(given->model, pass, in->error)) return false;
    if (TG_FIND("pass", pass, given->shaders, i, NULL) >= 0)
      return tg_fail(in->error, TG_ERROR_INPUT, "the pass '%s' is given two shaders", pass);
  }
  run->desc.shaders = run->shaders;
  run->desc.shader_count = 0;
  const char *pass;
  for (int i = 0; (pass = tg_pass_name(given->model, i)); i++) {
    tg_shader shader = {0};
    if (stored_size(in, tg_member_text("shader/", pass, 0)) >= 0 && !read_shader(in, pass, &shader))
      return false;
    const int replacement = TG_FIND("pass", pass, given->shaders, given->shader_count, NULL);
    if (replacement >= 0)
      shader = given->shaders[replacement];
    else if (shader.source && given->backend != TG_BACKEND_AUTO && given->backend != TG_BACKEND_FRAGMENT)
      return tg_fail(
          in->error, TG_ERROR_INPUT,
          "its run has your shader '%.200s' for pass '%s', which needs the fragment back end, not '%s'. "
          "To go on with the model's own pass, give --shader %s=none (NULL in C, None in Python)",
          shader.name, pass, tg_backend_name(given->backend), pass);
    if (shader.source) run->shaders[run->desc.shader_count++] = shader;
  }
  return true;
}

static bool read_field(reading *in, tg_sim *sim, int field) {
  const tg_size size = tg_sim_field_size(sim, field);
  const tg_member member =
      tg_member_grid("", sim->model->fields[field].name, "<f4", size, tg_field_axes(sim->model, field));
  const int band = tg_checkpoint_band(size);
  float *values = calloc((size_t)band * (size_t)size.width, sizeof *values);
  if (!values) return tg_fail_memory(in->error);
  stream from;
  bool ok = open_member(in, &member, &from);
  for (int y = 0; ok && y < tg_size_rows(size); y += band) {
    const int rows = band < tg_size_rows(size) - y ? band : tg_size_rows(size) - y;
    const size_t count = (size_t)rows * (size_t)size.width;
    ok = read_bytes(in, &from, values, count * sizeof *values);
    for (size_t i = 0; ok && !tg_model_is_raw(sim->model) && i < count; i++)
      if (!tg_bits_finite(tg_bits(values[i])))
        ok = fail_member(in, &member, "holds a value that is not finite");
    ok = ok && tg_sim_write_rows(sim, field, y, rows, values, in->error);
  }
  free(values);
  return close_member(in, &from, ok);
}

static bool check_whole(reading *in) {
  const uint64_t found = in->checksum;
  uint64_t stored;
  if (!read_member(in, tg_member_scalar("run/", "checksum", "<u8"), &stored)) return false;
  if (stored == found && in->members == zip_get_num_entries(in->archive, 0)) return true;
  return tg_fail(in->error, TG_ERROR_INPUT,
                 "the checkpoint is damaged: its contents do not match its checksum");
}

static bool read_clock(reading *in, uint64_t step, tg_clock *clock) {
  const tg_member time = tg_member_scalar("run/", "origin_time", "<f8");
  if (stored_size(in, time) < 0) return true;
  return read_member(in, time, &clock->origin) &&
         read_member(in, tg_member_scalar("run/", "origin_step", "<u8"), &clock->origin_step) &&
         ((isfinite(clock->origin) && clock->origin_step <= step) ||
          fail_member(in, &time, "is no time of this run"));
}

static bool restore(reading *in, tg_sim *sim, const tg_sim_desc *desc, uint64_t step) {
  for (int i = 0; i < sim->model->state_count; i++)
    if (!read_field(in, sim, i)) return false;
  tg_sim_set_steps(sim, step);
  if (!read_clock(in, step, &sim->clock) || !check_whole(in)) return false;
  if (desc->preset && !tg_sim_preset(sim, desc->preset, in->error)) return false;
  for (int i = 0; i < desc->setting_count; i++)
    if (!tg_sim_set(sim, desc->settings[i].name, desc->settings[i].value, in->error)) return false;
  return true;
}

static tg_sim *resume(reading *in, const tg_sim_desc *desc, tg_sim_options options) {
  stored_run *run = TG_NEW(&in->arena, stored_run, 1);
  if (!run) {
    tg_fail_memory(in->error);
    return NULL;
  }
  run->desc = *desc;
  if (!read_settings(in, run) || !read_loads(in, run) || !read_shaders(in, desc, run)) return NULL;
  options.deferred = true;
  tg_sim *sim = tg_sim_create_with(&run->desc, options, in->error);
  if (sim && restore(in, sim, desc, run->step)) return sim;
  tg_sim_destroy(sim);
  return NULL;
}

tg_sim *tg_checkpoint_archive_resume(zip_t *archive, const tg_sim_desc *desc, tg_sim_options options,
                                     tg_error *error) {
  if (!desc || !desc->model || desc->load_count) {
    tg_fail(error, TG_ERROR_INPUT, "resuming needs the checkpoint's model, and takes no loads");
    return NULL;
  }
  reading in = {.archive = archive, .splitter = options.splitter, .error = error};
  TG_DEFAULT_FLOAT_MODE;
  tg_sim *sim = resume(&in, desc, options);
  tg_arena_free(&in.arena);
  return sim;
}

static zip_t *open_archive(const char *path, tg_error *error) {
  FILE *file = tg_os_open(path, TG_OS_READ);
  if (!file || !tg_os_seek(file, 0, SEEK_SET) || (getc(file) == EOF && ferror(file))) {
    tg_fail(error, TG_ERROR_INPUT, "%s", tg_os_reason(errno).text);
    if (file) fclose(file);
    return NULL;
  }
  zip_error_t failure;
  zip_error_init(&failure);
  zip_source_t *source = zip_source_filep_create(file, 0, -1, &failure); // which then owns the file
  zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, &failure) : NULL;
  const int code = zip_error_code_zip(&failure);
  zip_error_fini(&failure);
  if (archive) return archive;
  if (!source) fclose(file);
  zip_source_free(source);
  if (code == ZIP_ER_MEMORY)
    tg_fail_memory(error);
  else
    tg_fail(error, TG_ERROR_INPUT, "it is not a checkpoint, or is damaged or cut short");
  return NULL;
}

tg_model *tg_checkpoint_model(const char *path, tg_error *error) {
  if (!TG_GIVEN(path, error)) return NULL;
  zip_t *archive = open_archive(path, error);
  tg_model *model = archive ? tg_checkpoint_archive_model(archive, error) : NULL;
  zip_discard(archive);
  if (!model) tg_error_prefix(error, "cannot resume from '%.1000s': ", path);
  return model;
}

tg_sim *tg_checkpoint_resume_with(const char *path, const tg_sim_desc *desc, tg_sim_options options,
                                  tg_error *error) {
  zip_t *archive = open_archive(path, error);
  tg_sim *sim = archive ? tg_checkpoint_archive_resume(archive, desc, options, error) : NULL;
  zip_discard(archive);
  if (!sim) tg_error_prefix(error, "cannot resume from '%.1000s': ", path);
  return sim;
}

tg_sim *tg_checkpoint_resume_sized(const char *path, const tg_sim_desc *desc, const tg_abi *abi,
                                   tg_error *error) {
  tg_sim_desc ours;
  if (!TG_GIVEN(path, error) || !TG_GIVEN(desc, error) || !TG_STRUCT_IN(sim_desc, &ours, desc, abi, error))
    return NULL;
  if (!tg_sim_desc_check(&ours, error)) return NULL;
  return tg_checkpoint_resume_with(path, &ours, (tg_sim_options){0}, error);
}
