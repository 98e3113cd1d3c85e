#include "app/job.h"

#include "app/output.h"
#include "app/rasters.h"
#include "base/base.h"
#include "fragment/fragment.h"
#include "inspect/inspect.h"
#include "io/io.h"
#include "os/os.h"

#include <ctype.h>
#include <stdlib.h>

bool app_parse_param(const tg_model *model, const char *name, const char *text, float *value,
                     tg_error *error) {
  const int index = TG_FIND("parameter", name, model->params, model->param_count, error);
  if (index < 0) return false;
  const tg_param *param = &model->params[index];
  char what[120];
  tg_format(what, sizeof what, "the value of '%s'", name);
  if (param->choice_count == 0 || !isalpha((unsigned char)*text))
    return app_parse_float(text, what, value, error);
  *value = (float)TG_FIND("choice", text, param->choices, param->choice_count, error);
  return *value >= 0;
}

// A recording's values come first, so that the command line's override them.
static bool read_settings(app_job *job, const app_options *options, tg_error *error) {
  const int recorded = job->recording.setting_count;
  if (recorded && options->preset)
    return tg_fail(error, TG_ERROR_INPUT, "--preset cannot apply: the recording has its own parameters");
  job->desc.setting_count = recorded + options->sets.count;
  job->desc.settings = job->settings = TG_NEW(&job->arena, tg_setting, job->desc.setting_count);
  if (!job->settings) return tg_fail_memory(error);
  for (int i = 0; i < recorded; i++) job->settings[i] = job->recording.settings[i];
  for (int i = 0; i < options->sets.count; i++) {
    const app_pair *set = &options->sets.items[i];
    job->settings[recorded + i].name = set->name;
    if (!app_parse_param(job->model, set->name, set->value, &job->settings[recorded + i].value, error))
      return false;
  }
  return true;
}

// A picture or an array says nothing of its cells' size, and slopes depend on it.
static void note_cell_size(const app_job *job, const char *path, const tg_raster *raster) {
  for (int i = 0; i < job->model->param_count && !raster->cell_width; i++) {
    const tg_param *param = &job->model->params[i];
    bool unset = param->use == TG_PARAM_CELL_WIDTH;
    for (int s = 0; s < job->desc.setting_count; s++)
      unset &= strcmp(job->settings[s].name, param->name) != 0;
    if (unset)
      fprintf(stderr,
              "twingrid: %s gives no cell size, so it is taken as %g m; change that with --set %s=METRES\n",
              path, param->value, param->name);
  }
}

bool app_job_load_place(app_job *job, const app_options *options, tg_tile_progress *progress,
                        tg_error *error) {
  if (!options->place) return !options->tiles || tg_fail(error, TG_ERROR_INPUT, "--tiles needs a --place");
  const tg_field *field = job->model->fields, *end = field + job->model->state_count;
  while (field < end && field->use != TG_USE_ELEVATION) field++;
  if (field == end)
    return tg_fail(error, TG_ERROR_INPUT,
                   "--place needs a model with a field declared 'as elevation', such as rain");
  for (int i = 0; i < job->desc.load_count; i++)
    if (strcmp(job->loads[i].field, field->name) == 0)
      return tg_fail(error, TG_ERROR_INPUT, "--place and --load both give '%s'", field->name);
  const app_size size = job->desc.width ? (app_size){job->desc.width, job->desc.height}
                                        : (app_size){APP_PLACE_WIDTH, APP_PLACE_HEIGHT};
  tg_raster *raster = &job->rasters[job->desc.load_count];
  tg_place place;
  if (!tg_place_parse(options->place, &place, error) ||
      !app_raster_from_tiles(options, place, size.width, size.height, progress, raster, error))
    return false;
  job->loads[job->desc.load_count++] = (tg_load){field->name, raster};
  return true;
}

// A file tells how many cells it has only once it is read, so its length stands in for that until then.
static bool may_read_whole(const app_options *options, const char *path, tg_size size, tg_error *error) {
  enum { MOST_BYTES_A_CELL = 32 }; // of a table that gives 17 digits
  static const char what[] = "--load of an elevation, or of anything but an .npy of <f4 in C order,";
  const tg_os_status status = tg_os_stat(path);
  const tg_splitter *splitter = options->splitter;
  if (splitter && splitter->gather_limit && status.kind == TG_OS_FILE &&
      (uint64_t)status.size > splitter->gather_limit * MOST_BYTES_A_CELL + 4096)
    return tg_fail(error, TG_ERROR_INPUT,
                   "%s would bring %lld bytes to rank 0, and --gather-limit is %llu cells", what,
                   (long long)status.size, (unsigned long long)splitter->gather_limit);
  return tg_splitter_may_gather(splitter, tg_size_cells(size), what, error);
}

static bool read_part(app_job *job, const app_options *options, const app_pair *load, const char *channel,
                      tg_error *error) {
  const int field = TG_FIND("field", load->name, job->model->fields, job->model->state_count, error);
  if (field < 0) return false;
  tg_raster_desc desc = tg_raster_desc_for(job->model, field);
  desc.channel = channel;
  if (tg_path_is_mesh(load->value) &&
      !tg_sim_plan_size(&job->desc, load->name, &desc.width, &desc.height, &desc.depth, error))
    return false;
  tg_raster *raster = &job->rasters[job->desc.load_count];
  const tg_size planned = {{desc.width, desc.height, desc.depth ? desc.depth : 1}}; // only a mesh has one
  tg_error warning = {0};
  tg_mapping *mapping = &job->mappings[job->desc.load_count];
  const bool in_place =
      options->splitter && !desc.elevation && tg_npy_map(load->value, desc.volume, raster, mapping);
  if (!in_place && (!may_read_whole(options, load->value, planned, error) ||
                    !app_raster_read(options, load->value, desc, raster, &warning, error) ||
                    !may_read_whole(options, load->value, tg_raster_size(raster), error)))
    return false;
  if (desc.elevation && warning.status) job->doubted = load->value, job->doubts = warning;
  if (desc.elevation) note_cell_size(job, load->value, raster);
  job->loads[job->desc.load_count++] = (tg_load){load->name, raster};
  return true;
}

// A picture fills a vector with its red, green, blue and alpha.
static bool read_load(app_job *job, const app_options *options, const app_pair *load, tg_error *error) {
  int first = 0;
  const int parts = tg_model_vector(job->model, load->name, &first);
  for (int i = 0; i < parts; i++)
    if (!read_part(job, options, &(app_pair){job->model->fields[first + i].name, load->value},
                   tg_channels[TG_RED + i], error))
      return false;
  return parts || read_part(job, options, load, NULL, error);
}

static bool read_loads(app_job *job, const app_options *options, tg_error *error) {
  const tg_model *model = job->model;
  const int most = 4 * options->loads.count + 1; // each may be a vector, and --place adds one
  job->desc.loads = job->loads = TG_NEW(&job->arena, tg_load, most);
  job->rasters = TG_NEW(&job->arena, tg_raster, most);
  job->mappings = TG_NEW(&job->arena, tg_mapping, most);
  if (!job->loads || !job->rasters || !job->mappings) return tg_fail_memory(error);
  // Meshes come last, since they take their size from the grid, which the other files may give.
  for (int meshes = 0; meshes < 2; meshes++)
    for (const app_pair *load = options->loads.items; load < options->loads.items + options->loads.count;
         load++)
      if (tg_path_is_mesh(load->value) == meshes && !read_load(job, options, load, error)) return false;
  bool terrain = false;
  for (int i = 0; i < job->desc.load_count; i++)
    terrain |=
        model->fields[TG_FIND("field", job->loads[i].field, model->fields, model->state_count, NULL)].use ==
        TG_USE_ELEVATION;
  if (options->command == APP_VIEWER) return true; // where terrain can still be dropped on the window
  if (!terrain && (options->heights || (options->encoding && !options->place)))
    return tg_fail(error, TG_ERROR_INPUT, "%s is for a picture loaded into a field declared 'as elevation'",
                   options->heights ? "--heights" : "--encoding");
  const char *settling = options->height_unit ? "--height-unit"
                         : options->map_unit  ? "--map-unit"
                         : options->no_data   ? "--no-data"
                                              : NULL;
  if (!terrain && settling)
    return tg_fail(error, TG_ERROR_INPUT, "%s is for a file loaded into a field declared 'as elevation'",
                   settling);
  return app_job_load_place(job, options, NULL, error);
}

// The vertex shader goes after the fragment shader, so that a checkpoint keeps both.
static const char *read_shader(app_job *job, const char *path, const char *vertex_path, tg_error *error) {
  size_t size;
  char *fragment = tg_file_read(path, TG_MAX_SOURCE_BYTES, &size, error);
  char *vertex =
      fragment && vertex_path ? tg_file_read(vertex_path, TG_MAX_SOURCE_BYTES, &size, error) : NULL;
  tg_text both = {0};
  const char *source = NULL;
  if (fragment && (vertex || !vertex_path)) {
    tg_text_printf(&both, "%s", fragment);
    if (vertex)
      tg_text_printf(&both, TG_VERTEX_MARK "%.*s\n%s", (int)strcspn(vertex_path, "\r\n"), vertex_path,
                     vertex);
    if (!both.failed) source = tg_arena_copy(&job->arena, both.size ? both.data : "", both.size);
    if (!source) tg_fail_memory(error);
  }
  tg_text_free(&both);
  free(fragment);
  free(vertex);
  return source;
}

static bool read_shaders(app_job *job, const app_options *options, tg_error *error) {
  job->desc.shaders = job->shaders = TG_NEW(&job->arena, tg_shader, options->shaders.count);
  if (!job->shaders) return tg_fail_memory(error);
  for (int i = 0; i < options->shaders.count; i++) {
    const app_pair *shader = &options->shaders.items[i];
    if (options->resume && strcmp(shader->value, "none") == 0) { // in place of the checkpoint's
      job->shaders[job->desc.shader_count++] = (tg_shader){.pass = shader->name};
      continue;
    }
    const char *source = read_shader(job, shader->value, options->vertex, error);
    if (!source) return false;
    job->shaders[job->desc.shader_count++] = (tg_shader){shader->name, source, shader->value, options->y_up};
  }
  return true;
}

static bool check_resume(const app_options *options, tg_error *error) {
  const char *other = options->loads.count ? "--load"
                      : options->place     ? "--place"
                      : options->replay    ? "--replay"
                      : options->ledger    ? "--ledger"
                                           : NULL;
  return !other ||
         tg_fail(error, TG_ERROR_INPUT, "%s is for a run from step 0, so it cannot go with --resume", other);
}

static tg_sim *resume(const app_job *job, const app_options *options, tg_sim_options sim_options,
                      tg_error *error) {
  tg_sim *sim = tg_checkpoint_resume_with(options->resume, &job->desc, sim_options, error);
  for (int i = 0; sim && i < sim->shader_count; i++)
    if (TG_FIND("pass", sim->shaders[i].pass, job->shaders, job->desc.shader_count, NULL) < 0)
      fprintf(stderr, "twingrid: pass '%s' goes on with your shader %s, as the checkpoint holds it\n",
              sim->shaders[i].pass, sim->shaders[i].name);
  if (!sim || !options->seed.given || options->seed.value == sim->seed) return sim;
  tg_fail(error, TG_ERROR_INPUT, "the checkpoint's seed is %u, and cannot be changed", sim->seed);
  tg_sim_destroy(sim);
  return NULL;
}

// `heat` is the shipped model even beside a heat.tg, which is more likely what was meant.
static void note_file_passed_over(const char *name) {
  if (!tg_embedded_find(tg_embedded_models, name) || tg_os_exists(name)) return;
  char path[128];
  tg_format(path, sizeof path, "%s.tg", name);
  if (tg_os_exists(path))
    fprintf(stderr, "twingrid: '%s' is the shipped model; for the file here, write %s\n", name, path);
}

static bool round_as_phone(app_job *job, const app_options *options, tg_error *error) {
  if (options->checkpoint)
    return tg_fail(error, TG_ERROR_INPUT,
                   "a checkpoint would go on at full precision, so it cannot go with --phone");
  const unsigned phone = tg_phone_parse(options->phone, error);
  tg_model *rounded = phone ? tg_phone_model(job->model, phone, error) : NULL;
  tg_model_destroy(job->model);
  job->model = rounded;
  return rounded;
}

bool app_job_open(app_job *job, const app_options *options, const char *model, tg_error *error) {
  *job = (app_job){0};
  const tg_recording *recording = &job->recording;
  if (options->replay && !tg_recording_read(options->replay, &job->recording, error)) return false;
  if (options->resume && !check_resume(options, error)) return false;
  if (!model && (options->defines.count || (options->vertex && !options->shaders.count)))
    return tg_fail(error, TG_ERROR_INPUT, "--define and --vertex need MODEL; a stored run keeps its own");
  job->model = model             ? app_model_open(options, model, error)
               : options->resume ? tg_checkpoint_model(options->resume, error)
                                 : tg_recording_model(recording, error);
  if (!job->model) return false;
  if (model) note_file_passed_over(model);
  if (options->phone && options->command == APP_RUN && !round_as_phone(job, options, error)) return false;
  job->desc = (tg_sim_desc){.model = job->model,
                            .width = options->size.width ? options->size.width : recording->width,
                            .height = options->size.width ? options->size.height : recording->height,
                            .depth = options->size.width ? options->size.depth : recording->depth,
                            .preset = options->preset,
                            .seed = options->seed.given ? (uint32_t)options->seed.value : recording->seed,
                            .backend = (tg_backend)options->backend,
                            .threads = (int)options->threads.value,
                            .reverse = options->reverse,
                            .cpu_code = (tg_cpu_code)options->cpu_code};
  job->steps = options->steps.given ? options->steps.value
               : recording->steps   ? recording->steps
                                    : job->model->default_steps;
  const bool ok = read_settings(job, options, error) && read_loads(job, options, error) &&
                  read_shaders(job, options, error);
  if (!options->resume || !job->model->is_shader) app_print_open_warnings(&job->desc);
  return ok;
}

bool app_job_open_device(app_job *job, const app_options *options, tg_error *error) {
  if (!job->desc.device)
    job->desc.device = tg_device_create(&(tg_device_desc){.choice = options->device}, error);
  return job->desc.device;
}

// A table of x and values, say, would otherwise pass for a grid.
static void note_lost_line(const app_job *job, const tg_sim *sim) {
  tg_size own[TG_MAX_GRIDS];
  const tg_size size = sim->sizes[0];
  if (job->desc.load_count && !job->desc.width && size.height > 1 &&
      tg_sizes_evaluate(job->model, sim->params, (tg_size){0}, own, NULL) && own->height == 1 &&
      own->width > 1)
    fprintf(stderr,
            "twingrid: the model is a line, but the loaded data makes its grid %d x %d; a profile is one row "
            "or one column\n",
            size.width, size.height);
}

tg_sim *app_job_start(app_job *job, const app_options *options, tg_sim_options sim_options, tg_error *error) {
  if (options->device && !app_job_open_device(job, options, error)) return NULL;
  job->loops = app_progress_start(NULL, NULL, 0);
  if (job->loops.terminal) sim_options.progress = (tg_progress){app_progress_show_loop, &job->loops};
  sim_options.splitter = options->splitter;
  sim_options.borrows_loads = options->splitter;
  tg_sim *sim = options->resume ? resume(job, options, sim_options, error)
                                : tg_sim_create_with(&job->desc, sim_options, error);
  if (sim && sim->backend == TG_BACKEND_CPU && sim->passed_over)
    fprintf(stderr, "twingrid: running on the CPU, because %s\n", sim->passed_over);
  if (sim) note_lost_line(job, sim);
  return sim;
}

void app_job_close(app_job *job) {
  for (int i = 0; i < job->desc.load_count; i++)
    if (job->mappings[i].bytes)
      tg_npy_unmap(&job->mappings[i]);
    else
      tg_raster_free(&job->rasters[i]);
  tg_device_destroy(job->desc.device);
  tg_model_destroy(job->model);
  tg_recording_free(&job->recording);
  tg_arena_free(&job->arena);
  *job = (app_job){0};
}
