// The public face of the compiler.
#include "base/base.h"
#include "hosts/hosts.h"
#include "import/import.h"
#include "lang/data.h"
#include "lang/high_order.h"
#include "lang/imported.h"
#include "os/os.h"

#include <stdlib.h>

// The file's name without its folder or its extension.
static const char *default_title(tg_compiler *c) {
  const char *name = tg_os_file_name(c->model->name);
  const char *dot = strrchr(name, '.');
  return tg_source_format(&c->source, "%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)),
                          name);
}

// An importer's notes are the first lines of what it wrote.
static void warn_of_notes(tg_compiler *c) {
  tg_source *source = &c->source;
  const char *note = c->options.notes;
  for (int line = 1; note && *note && source->warning_count < TG_MAX_WARNINGS; line++) {
    tg_error *warning = &source->warnings[source->warning_count++];
    const int length = (int)strcspn(note, "\n");
    tg_fail(warning, TG_ERROR_INPUT, "%.500s: warning: %.*s", source->name, length, note);
    warning->line = line;
    warning->column = warning->length = 1;
    note += length + 1;
  }
}

// The order fixes the numbering of random() sites, and so the state hash: never change it. What makes the
// state comes first, so that adding a view or a brush to a model leaves its hash alone.
static void translate(tg_compiler *c, const char *bytes, size_t size) {
  tg_model *model = c->model;
  tg_source *source = &c->source;
  model->name = tg_source_need(source, tg_arena_copy(&model->arena, source->name, strlen(source->name)));
  tg_source_decode(source, bytes, size);
  model->source = source->text;
  c->declarations = tg_parse(source, &c->lexed);

  tg_declare_all(c);
  tg_read_data(c);
  tg_lower_initial_values(c);
  tg_lower_schedules(c);
  tg_lower_controls(c);
  tg_lower_invariants(c);
  tg_lower_views(c);
  tg_lower_records(c);
  tg_check_wall_counts(c);
  if (c->has_loops && !tg_model_finish_flow(model, &source->error)) longjmp(source->escape, 1);
  tg_analyse_fields(c);

  model->title = c->only[TG_DECLARE_TITLE] ? c->only[TG_DECLARE_TITLE]->text : default_title(c);
  model->about = c->only[TG_DECLARE_ABOUT] ? c->only[TG_DECLARE_ABOUT]->text : "";
  warn_of_notes(c);
  tg_describe_model(c);
}

static bool try_to_translate(tg_compiler *c, const char *bytes, size_t size) {
  if (setjmp(c->source.escape)) return false;
  translate(c, bytes, size);
  return true;
}

static void destroy_compiler(tg_compiler *c) {
  while (c->walk_count) free(c->walks[--c->walk_count]);
  free(c->locals);
  tg_builder_free(&c->graph);
  tg_builder_free(&c->set_aside);
  tg_arena_free(&c->between_passes);
  tg_arena_free(&c->source.scratch);
  free(c);
}

// Also fills options->both_hold and moving_step, for another attempt.
static tg_model *compile_once(const char *source, size_t size, const char *name, tg_compile_options *options,
                              tg_error *error) {
  TG_DEFAULT_FLOAT_MODE;
  if (!source) {
    tg_fail(error, TG_ERROR_INPUT, "no source was given for the model");
    return NULL;
  }
  tg_model *model = calloc(1, sizeof *model);
  tg_compiler *c = model ? calloc(1, sizeof *c) : NULL;
  if (!c) {
    free(model);
    tg_fail_memory(error);
    return NULL;
  }
  c->model = model;
  model->annotated = options->variant.annotate;
  c->source.name = name ? name : "model";
  c->source.kept = &model->arena;
  c->wall = TG_NONE;
  c->options = *options;
  if (try_to_translate(c, source, size)) {
    options->both_hold = tg_fields_needing_both(c);
  } else {
    if (error) *error = c->source.error;
    options->moving_step = c->try_moving_step;
    tg_model_destroy(model);
    model = NULL;
  }
  destroy_compiler(c);
  return model;
}

// What two `edges` lines for one wall mean depends on the order of the equations, which only lowering shows.
// So such a model is compiled twice, as is one whose time step proves to be no formula.
// A watcher sees only the last attempt.
static tg_model *compile(const char *source, size_t size, const char *name, tg_compile_options options,
                         tg_error *error) {
  tg_compile_options first = {.variant = options.variant, .notes = options.notes};
  tg_error why = {0};
  tg_model *model = compile_once(source, size, name, &first, &why);
  options.moving_step = first.moving_step && why.status == TG_ERROR_INPUT;
  if (options.moving_step) model = compile_once(source, size, name, &first, &why);
  if (!model && error) *error = why;
  if (!model || (!tg_set_count(first.both_hold) && !options.watcher.see)) return model;
  tg_model_destroy(model);
  options.both_hold = first.both_hold;
  return compile_once(source, size, name, &options, error);
}

tg_model *tg_compile_watched(const char *source, size_t size, const char *name, tg_lowering_watcher watcher,
                             tg_error *error) {
  return compile(source, size, name, (tg_compile_options){.watcher = watcher}, error);
}

static tg_model *compile_shader(const char *source, size_t size, const char *name, tg_hosts_options options,
                                tg_error *error) {
  tg_model *model = tg_hosts_compile(source, size, name, options, error);
  if (!model || tg_describe_shader(model, error)) return model;
  tg_model_destroy(model);
  return NULL;
}

// No shader is a model in our own language, so one of those keeps working whatever its name.
static tg_model *compile_any(const char *source, size_t size, const char *name, tg_hosts_options options,
                             tg_error *error) {
  tg_error why;
  tg_model *model = compile(source, size, name, (tg_compile_options){0}, &why);
  if (!model && source && tg_host_of(source, size, name))
    return compile_shader(source, size, name, options, error);
  if (!model && error) *error = why;
  return model;
}

tg_model *tg_model_compile(const char *source, size_t size, const char *name, tg_error *error) {
  return compile_any(source, size, name, (tg_hosts_options){0}, error);
}

tg_model *tg_compile_noted(const char *source, const char *notes, const char *name, tg_error *error) {
  return compile(source, strlen(source), name, (tg_compile_options){.notes = notes}, error);
}

tg_model *tg_model_vary(const tg_model *model, tg_variant variant, tg_error *error) {
  if (model->is_shader)
    return compile_shader(model->source, strlen(model->source), model->name,
                          (tg_hosts_options){.annotate = variant.annotate}, error);
  return compile(model->source, strlen(model->source), model->name, (tg_compile_options){.variant = variant},
                 error);
}

static int shipped_count(void) {
  int count = 0;
  while (tg_embedded_models[count].name) count++;
  return count;
}

static tg_model *open_file(const char *path, tg_hosts_options options, tg_error *error) {
  size_t size = 0;
  char *source = tg_file_read(path, TG_MAX_MODEL_BYTES, &size, error);
  if (!source) return NULL;
  tg_model *model = tg_import_recognise(source, size) ? tg_model_of_import(source, size, path, error)
                                                      : compile_any(source, size, path, options, error);
  free(source);
  return model;
}

static tg_model *open_any(const char *name, tg_hosts_options options, tg_error *error) {
  const tg_embedded *shipped = tg_embedded_find(tg_embedded_models, name);
  const tg_os_kind kind = tg_os_stat(name).kind;
  const bool exists = kind != TG_OS_ABSENT;
  // A folder of results may well be named after the model that made them.
  if (shipped && (!exists || kind == TG_OS_FOLDER))
    return tg_model_compile(shipped->text, shipped->size, name, error);
  if (!exists && tg_import_is_link(name)) return tg_model_import(name, NULL, NULL, NULL, error);
  if (exists || strchr(name, '.') || tg_os_file_name(name) != name) return open_file(name, options, error);
  char path[512];
  tg_format(path, sizeof path, "%s.tg", name);
  if (tg_os_exists(path))
    tg_fail(error, TG_ERROR_INPUT, "no file or shipped model named '%s'; did you mean '%s'?", name, path);
  else
    (void)TG_FIND("file or shipped model", name, tg_embedded_models, shipped_count(), error);
  return NULL;
}

tg_model *tg_model_open(const char *path_or_name, tg_error *error) {
  return TG_GIVEN(path_or_name, error) ? tg_model_open_shader(path_or_name, NULL, 0, NULL, error) : NULL;
}

tg_model *tg_model_open_shader(const char *path, const char *const *defines, int define_count,
                               const char *vertex, tg_error *error) {
  if (!TG_GIVEN(path, error) || (define_count > 0 && !TG_GIVEN(defines, error))) return NULL;
  for (int i = 0; i < define_count; i++)
    if (!TG_GIVEN(defines[i], error)) return NULL;
  tg_model *model = open_any(path, (tg_hosts_options){false, true, defines, define_count, vertex}, error);
  if (!model || model->is_shader || (define_count <= 0 && !vertex)) return model;
  tg_fail(error, TG_ERROR_INPUT, "%s is for a shader, and %.1000s is a model in twingrid's own language",
          vertex ? "a vertex shader" : "a definition", path);
  tg_model_destroy(model);
  return NULL;
}

void tg_model_destroy(tg_model *model) {
  if (model) tg_arena_free(&model->arena);
  free(model);
}

const char *tg_shipped_model(int index) {
  return index >= 0 && index < shipped_count() ? tg_embedded_models[index].name : NULL;
}

const char *tg_model_source(const tg_model *model) { return model ? model->source : NULL; }

const char *tg_model_describe(const tg_model *model) { return model ? model->description : NULL; }
