// Making a simulation: settling its parameters and loads, and choosing its back end.
#include "base/base.h"
#include "compute/compute.h"
#include "cpu/cpu.h"
#include "fragment/fragment.h"
#include "gl/gl.h"
#include "sim/private.h"

#include <math.h>
#include <stdlib.h>

const char *tg_version(void) { return TG_VERSION; }

const char *tg_backend_name(tg_backend backend) {
  static const char *const names[] = {"auto", "cpu", "fragment", "compute"};
  return (unsigned)backend < TG_COUNT(names) ? names[backend] : "unknown";
}

static bool keep_load(tg_sim *sim, const tg_load *load, const tg_abi *abi, tg_error *error) {
  tg_raster raster;
  if (!TG_STRUCT_IN(raster, &raster, load->raster, abi, error)) return false;
  const int field = tg_sim_find_field(sim, load->field, error);
  if (field < 0) return false;
  if (!raster.values) return tg_fail(error, TG_ERROR_INPUT, "the load of '%s' has no values", load->field);
  for (int i = 0; i < sim->loaded_count; i++)
    if (sim->loaded[i].field == field)
      return tg_fail(error, TG_ERROR_INPUT, "field '%s' is loaded twice", load->field);
  tg_loaded *loaded = &sim->loaded[sim->loaded_count++];
  loaded->field = field;
  if (sim->borrows_loads) {
    loaded->raster = raster;
    return true;
  }
  return tg_size_check(raster.width, raster.height, tg_raster_size(&raster).depth, "a loaded field", error) &&
         tg_raster_copy(&loaded->raster, &raster, error);
}

static void take_cell_size(tg_sim *sim, int param) {
  const tg_param_use use = sim->model->params[param].use;
  int best = INT32_MAX;
  for (const tg_loaded *loaded = sim->loaded; loaded < sim->loaded + sim->loaded_count; loaded++) {
    const tg_field *field = &sim->model->fields[loaded->field];
    const float size = use == TG_PARAM_CELL_WIDTH ? loaded->raster.cell_width : loaded->raster.cell_height;
    const int rank = tg_loaded_rank(sim, loaded);
    if (use == TG_PARAM_PLAIN || field->grid != 0 || !isnormal(size) || size < 0 || rank > best) continue;
    sim->params[param] = size;
    best = rank;
  }
}

static bool configure(tg_sim *sim, const tg_sim_desc *desc, const tg_abi *abi, tg_error *error) {
  const tg_model *model = sim->model;
  sim->sizes = TG_NEW(&sim->arena, tg_size, model->grid_count);
  sim->params = TG_NEW(&sim->arena, float, model->param_count);
  sim->loaded = TG_NEW(&sim->arena, tg_loaded, model->state_count);
  sim->textures = TG_NEW(&sim->arena, unsigned, model->state_count);
  if (!sim->sizes || !sim->params || !sim->loaded || !sim->textures) return tg_fail_memory(error);

  for (int i = 0; i < model->param_count; i++) sim->params[i] = model->params[i].value;
  if (desc->preset && !tg_sim_preset(sim, desc->preset, error)) return false;
  for (int i = 0; i < desc->load_count; i++)
    if (!keep_load(sim, &desc->loads[i], abi, error)) return false;
  for (int i = 0; i < model->param_count; i++) take_cell_size(sim, i);
  for (int i = 0; i < desc->setting_count; i++)
    if (!tg_sim_set(sim, desc->settings[i].name, desc->settings[i].value, error)) return false;
  return tg_sim_settle_sizes(sim, (tg_size){{desc->width, desc->height, desc->depth}}, error);
}

static const char *keep_text(tg_sim *sim, const char *text) {
  return tg_arena_copy(&sim->arena, text, strlen(text));
}

// A back end may compile lazily, so the shaders must last as long as it does.
static bool keep_shaders(tg_sim *sim, const tg_sim_desc *desc, tg_error *error) {
  tg_shader *shaders = TG_NEW(&sim->arena, tg_shader, desc->shader_count);
  if (!shaders) return tg_fail_memory(error);
  for (int i = 0; i < desc->shader_count; i++) {
    const tg_shader *given = &desc->shaders[i];
    shaders[i] = *given;
    shaders[i].pass = keep_text(sim, given->pass);
    shaders[i].source = keep_text(sim, given->source);
    shaders[i].name = keep_text(sim, given->name ? given->name : "shader");
    if (!shaders[i].pass || !shaders[i].source || !shaders[i].name) return tg_fail_memory(error);
  }
  sim->shaders = shaders;
  sim->shader_count = desc->shader_count;
  return true;
}

static bool open_device(tg_sim *sim, tg_error *error) {
  if (sim->device) return true;
  sim->device = tg_device_create(NULL, error);
  sim->owns_device = sim->device;
  return sim->device;
}

static bool open_backend(tg_sim *sim, tg_backend backend, tg_executor_desc desc, tg_error *error) {
  sim->backend = backend;
  if (backend != TG_BACKEND_CPU && !open_device(sim, error)) return false;
  if (!tg_sim_enter(sim, error)) return false;
  desc.device = sim->device;
  sim->runner->executor = backend == TG_BACKEND_CPU        ? tg_cpu_create(&desc, error)
                          : backend == TG_BACKEND_FRAGMENT ? tg_fragment_create(&desc, error)
                                                           : tg_compute_create(&desc, error);
  tg_sim_leave(sim);
  return sim->runner->executor;
}

// A software renderer runs on the same cores as the CPU back end, and many times slower. Not so in a
// browser, where the CPU back end has only one of them.
static bool cpu_is_faster(const tg_device *device) {
#ifdef __EMSCRIPTEN__
  return (void)device, false;
#else
  return device->software;
#endif
}

static bool open_fastest(tg_sim *sim, tg_executor_desc desc, tg_error *error) {
  static const tg_backend order[] = {TG_BACKEND_COMPUTE, TG_BACKEND_FRAGMENT};
  tg_error why = {0};
  if (open_device(sim, &why) && !cpu_is_faster(sim->device))
    for (int i = 0; i < TG_COUNT(order) && (i == 0 || why.status == TG_ERROR_DEVICE); i++) {
      if (i > 0) sim->passed_over = keep_text(sim, why.message);
      if (open_backend(sim, order[i], desc, &why)) return true;
    }
  if (why.status != TG_OK && why.status != TG_ERROR_DEVICE)
    return tg_fail(error, why.status, "%s", why.message);
  if (why.status != TG_OK && !(sim->passed_over = keep_text(sim, why.message))) return tg_fail_memory(error);
  return open_backend(sim, TG_BACKEND_CPU, desc, error);
}

static bool choose_backend(tg_sim *sim, const tg_sim_desc *desc, bool watch, tg_error *error) {
  tg_executor_desc executor = {.model = sim->model,
                               .sizes = sim->sizes,
                               .watch = watch,
                               .shaders = sim->shaders,
                               .shader_count = sim->shader_count,
                               .threads = desc->threads,
                               .reverse = desc->reverse,
                               .cpu_code = desc->cpu_code};
  if (desc->shader_count && desc->backend != TG_BACKEND_AUTO && desc->backend != TG_BACKEND_FRAGMENT)
    return tg_fail(error, TG_ERROR_INPUT, "your own shader runs on the fragment back end, not on '%s'",
                   tg_backend_name(desc->backend));
  const tg_backend backend = desc->shader_count ? TG_BACKEND_FRAGMENT : desc->backend;
  sim->automatic = backend == TG_BACKEND_AUTO;
  if (sim->splitter) return (sim->runner->executor = sim->splitter->open(sim->splitter, sim, backend, error));
  return backend == TG_BACKEND_AUTO ? open_fastest(sim, executor, error)
                                    : open_backend(sim, backend, executor, error);
}

bool tg_sim_desc_check(const tg_sim_desc *desc, tg_error *error) {
  if (!desc || !desc->model) return tg_fail(error, TG_ERROR_INPUT, "a simulation needs a model");
  if ((unsigned)desc->backend > TG_BACKEND_COMPUTE)
    return tg_fail(error, TG_ERROR_INPUT, "there is no back end number %d", (int)desc->backend);
  if ((unsigned)desc->cpu_code > TG_CPU_CODE_NATIVE)
    return tg_fail(error, TG_ERROR_INPUT, "there is no tg_cpu_code number %d", (int)desc->cpu_code);
  if (desc->setting_count < 0 || desc->load_count < 0 || desc->shader_count < 0 || desc->threads < 0)
    return tg_fail(error, TG_ERROR_INPUT, "a count in tg_sim_desc is negative");
  if ((desc->setting_count && !desc->settings) || (desc->load_count && !desc->loads) ||
      (desc->shader_count && !desc->shaders))
    return tg_fail(error, TG_ERROR_INPUT, "an array in tg_sim_desc is NULL, but its count is not 0");
  for (int i = 0; i < desc->setting_count; i++)
    if (!desc->settings[i].name) return tg_fail(error, TG_ERROR_INPUT, "setting %d has NULL for its name", i);
  for (int i = 0; i < desc->load_count; i++)
    if (!desc->loads[i].field) return tg_fail(error, TG_ERROR_INPUT, "load %d has NULL for its field", i);
  return true;
}

// Only here: to a resumed run, a shader with no source means the model's own pass.
static bool check_shaders(const tg_sim_desc *desc, tg_error *error) {
  for (int i = 0; i < desc->shader_count; i++)
    if (!desc->shaders[i].pass || !desc->shaders[i].source)
      return tg_fail(error, TG_ERROR_INPUT, "a shader needs a pass and a source");
  return true;
}

static bool open_and_start(tg_sim *sim, const tg_sim_desc *desc, tg_sim_options options, tg_error *error) {
  if (options.deferred)
    return (!sim->hooks || sim->hooks->admit_start(sim, error)) &&
           choose_backend(sim, desc, options.watch, error);
  tg_sim *start;
  if (!tg_sim_prepare_start(sim, desc->seed, &start, error)) return false;
  if (choose_backend(sim, desc, options.watch, error)) return tg_sim_start(sim, desc->seed, start, error);
  tg_sim_cancel_start(sim, start);
  return false;
}

// A simulation with its parameters, loads and sizes settled, but no back end yet.
static tg_sim *plan(const tg_sim_desc *desc, tg_sim_options options, tg_error *error) {
  if (!tg_sim_desc_check(desc, error) || !check_shaders(desc, error)) return NULL;
  struct both {
    tg_sim sim;
    tg_runner runner;
  } *both = calloc(1, sizeof *both);
  if (!both) {
    tg_fail_memory(error);
    return NULL;
  }
  tg_sim *sim = &both->sim;
  sim->runner = &both->runner;
  sim->runner->watch = options.watch;
  sim->runner->unrecorded = options.unrecorded;
  sim->hooks = options.hooks;
  sim->splitter = options.splitter;
  sim->borrows_loads = options.borrows_loads;
  sim->backend = desc->backend;
  sim->model = desc->model;
  sim->device = desc->device;
  sim->seed = desc->seed;
  sim->threads = desc->threads;
  sim->reverse = desc->reverse;
  sim->cpu_code = desc->cpu_code;
  sim->progress = options.progress;
  sim->interrupted = desc->interrupted;
  sim->context = desc->context;
  sim->steps_per_dispatch = 1;
  tg_sim_set_steps(sim, 0);
  if (configure(sim, desc, options.abi ? options.abi : &tg_header_abi, error)) return sim;
  tg_sim_destroy(sim);
  return NULL;
}

tg_sim *tg_sim_create_with(const tg_sim_desc *desc, tg_sim_options options, tg_error *error) {
  TG_DEFAULT_FLOAT_MODE;
  tg_sim *sim = plan(desc, options, error);
  if (sim && keep_shaders(sim, desc, error) && open_and_start(sim, desc, options, error)) return sim;
  tg_sim_destroy(sim);
  return NULL;
}

bool tg_sim_plan_size_sized(const tg_sim_desc *desc, const char *field, int *width, int *height, int *depth,
                            const tg_abi *abi, tg_error *error) {
  tg_sim_desc ours;
  if (!TG_GIVEN(desc, error) || !TG_STRUCT_IN(sim_desc, &ours, desc, abi, error)) return false;
  TG_DEFAULT_FLOAT_MODE;
  tg_sim *sim = plan(&ours, (tg_sim_options){.abi = abi}, error);
  const bool ok = sim && tg_sim_size_3d(sim, field, width, height, depth, error);
  tg_sim_destroy(sim);
  return ok;
}

tg_sim *tg_sim_create_sized(const tg_sim_desc *desc, const tg_abi *abi, tg_error *error) {
  tg_sim_desc ours;
  if (!TG_GIVEN(desc, error) || !TG_STRUCT_IN(sim_desc, &ours, desc, abi, error)) return NULL;
  return tg_sim_create_with(&ours, (tg_sim_options){.abi = abi}, error);
}

// Beside a software renderer, a twin's idle threads would spin on the cores that the renderer needs, and one
// thread is already far ahead of it.
static int twin_threads(const tg_sim *sim) {
  return sim->threads == 0 && sim->backend != TG_BACKEND_CPU && sim->device->software ? 1 : sim->threads;
}

void tg_sim_recipe_of(tg_sim_recipe *recipe, const tg_sim *sim) {
  const tg_model *model = sim->model;
  for (int i = 0; i < model->param_count; i++)
    recipe->settings[i] = (tg_setting){model->params[i].name, sim->params[i]};
  for (int i = 0; i < sim->loaded_count; i++)
    recipe->loads[i] = (tg_load){model->fields[sim->loaded[i].field].name, &sim->loaded[i].raster};
  recipe->options = (tg_sim_options){.hooks = sim->hooks,
                                     .splitter = sim->splitter,
                                     .borrows_loads = sim->borrows_loads,
                                     .progress = sim->progress};
  recipe->desc = (tg_sim_desc){.model = model,
                               .width = sim->sizes[0].width,
                               .height = sim->sizes[0].height,
                               .depth = tg_sim_grid_depth(sim, 0),
                               .settings = recipe->settings,
                               .setting_count = model->param_count,
                               .loads = recipe->loads,
                               .load_count = sim->loaded_count,
                               .seed = sim->seed,
                               .backend = sim->backend,
                               .device = sim->device,
                               .threads = sim->threads,
                               .reverse = sim->reverse,
                               .cpu_code = sim->cpu_code,
                               .interrupted = sim->interrupted,
                               .context = sim->context};
}

tg_sim *tg_sim_create_twin(const tg_sim *sim, tg_backend backend, tg_error *error) {
  tg_sim_recipe twin;
  tg_sim_recipe_of(&twin, sim);
  twin.desc.backend = backend;
  twin.desc.threads = twin_threads(sim);
  if (backend == TG_BACKEND_CPU) twin.desc.device = NULL;
  twin.options.watch = twin.options.deferred = true;
  return tg_sim_create_with(&twin.desc, twin.options, error);
}

void tg_sim_destroy(tg_sim *sim) {
  if (!sim) return;
  // A lost context has nothing left to delete, but the back end's own memory must still go.
  const bool entered = sim->runner->executor && sim->device && tg_device_enter(sim->device, NULL);
  for (int i = 0; entered && i < sim->model->state_count; i++)
    if (sim->textures[i]) sim->device->gl.DeleteTextures(1, &sim->textures[i]);
  if (sim->runner->executor) sim->runner->executor->ops->destroy(sim->runner->executor);
  if (entered) tg_device_leave(sim->device);
  if (sim->owns_device) tg_device_destroy(sim->device);
  for (int i = 0; !sim->borrows_loads && i < sim->loaded_count; i++) tg_raster_free(&sim->loaded[i].raster);
  tg_sim_free_records(sim);
  free(sim->answer);
  tg_arena_free(&sim->arena);
  free(sim);
}

uint64_t tg_sim_steps(const tg_sim *sim) { return sim ? sim->runner->cursor.step : 0; }

uint32_t tg_sim_seed(const tg_sim *sim) { return sim ? sim->seed : 0; }

tg_backend tg_sim_backend(const tg_sim *sim) { return sim ? sim->backend : TG_BACKEND_AUTO; }

const char *tg_sim_device_name(const tg_sim *sim) { return sim ? sim->runner->executor->device_name : NULL; }

const tg_cpu_usage *tg_sim_cpu_usage(const tg_sim *sim) { return sim->runner->executor->usage; }

double tg_sim_native_share(const tg_sim *sim) {
  const tg_cpu_usage *usage = sim ? tg_sim_cpu_usage(sim) : NULL;
  TG_DEFAULT_FLOAT_MODE;
  return usage && usage->native > 0 ? usage->native / (usage->native + usage->interpreted) : 0;
}

void tg_sim_expect(tg_sim *sim, uint64_t last_step) { sim->runner->executor->last_step = last_step; }
