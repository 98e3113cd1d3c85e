// Compiling a shader as a model, and what the hosts share.
#include "hosts/pipeline.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

/* ---- Giving up ---- */

void tg_pipeline_check(tg_pipeline *p, bool ok) {
  if (!ok) longjmp(p->escape, 1);
}

void *tg_pipeline_need(tg_pipeline *p, void *memory) {
  if (memory) return memory;
  tg_fail_memory(&p->error);
  longjmp(p->escape, 1);
}

void tg_pipeline_refuse(tg_pipeline *p, const char *format, ...) {
  char reason[1000];
  va_list arguments;
  va_start(arguments, format);
  tg_vformat(reason, sizeof reason, format, arguments);
  va_end(arguments);
  tg_fail(&p->error, TG_ERROR_INPUT, "%.1000s: error: %s", p->model->name, reason);
  longjmp(p->escape, 1);
}

void tg_pipeline_refuse_at(tg_pipeline *p, const tg_json_node *at, const char *format, ...) {
  char reason[900];
  va_list arguments;
  va_start(arguments, format);
  tg_vformat(reason, sizeof reason, format, arguments);
  va_end(arguments);
  tg_point_at(&p->error, p->model->name, p->text, (tg_span){at->offset, at->offset + 1}, "error", reason);
  longjmp(p->escape, 1);
}

char *tg_pipeline_format(tg_pipeline *p, const char *format, ...) {
  tg_text text = {0};
  va_list arguments;
  va_start(arguments, format);
  tg_text_vprintf(&text, format, arguments);
  va_end(arguments);
  char *kept = text.failed ? NULL : tg_arena_copy(&p->model->arena, text.size ? text.data : "", text.size);
  tg_text_free(&text);
  return tg_pipeline_need(p, kept);
}

void tg_pipeline_notice(tg_pipeline *p, const char *unless, const char *message) {
  message = tg_pipeline_format(p, "%s: warning: %s", p->model->name, message);
  *(tg_notice *)TG_PIPELINE_PUSH(p, p->model->notices, p->model->notice_count) = (tg_notice){message, unless};
}

/* ---- Images, passes and parameters ---- */

tg_image *tg_pipeline_find_image(tg_pipeline *p, const char *name) {
  const int index = TG_FIND("image", name, p->images, p->image_count, NULL);
  return index < 0 ? NULL : &p->images[index];
}

tg_image *tg_pipeline_add_image(tg_pipeline *p, tg_image image) {
  if (p->image_count == TG_MAX_IMAGES)
    tg_pipeline_refuse(p, "it has more than the limit of %d buffers and pictures", TG_MAX_IMAGES);
  if (tg_pipeline_find_image(p, image.name))
    tg_pipeline_refuse(p, "two of its images are named '%s'", image.name);
  image.name = tg_pipeline_format(p, "%s", image.name);
  image.used = image.kind == TG_BUFFER;
  for (int axis = 0; axis < 2; axis++)
    if (!image.size[axis]) image.size[axis] = TG_PICTURE_SIDE;
  p->images[p->image_count] = image;
  return &p->images[p->image_count++];
}

tg_host_pass *tg_pipeline_add_pass(tg_pipeline *p, tg_host_pass pass) {
  if (p->pass_count == TG_MAX_HOST_PASSES)
    tg_pipeline_refuse(p, "it has more than the limit of %d passes", TG_MAX_HOST_PASSES);
  if (!pass.name) pass.name = pass.target ? pass.target->name : "image";
  p->passes[p->pass_count] = pass;
  return &p->passes[p->pass_count++];
}

void tg_pipeline_bind(tg_pipeline *p, tg_host_pass *pass, tg_sampler_binding binding) {
  *(tg_sampler_binding *)tg_pipeline_need(p, TG_PUSH(&p->arena, pass->bindings, pass->binding_count)) =
      binding;
}

const tg_sampler_binding *tg_pass_binding(const tg_host_pass *pass, const char *sampler) {
  const tg_sampler_binding *others = NULL;
  for (int i = 0; i < pass->binding_count; i++) {
    if (!pass->bindings[i].name)
      others = &pass->bindings[i];
    else if (strcmp(pass->bindings[i].name, sampler) == 0)
      return &pass->bindings[i];
  }
  return others;
}

int tg_pipeline_find_param(const tg_pipeline *p, const char *name) {
  return TG_FIND("parameter", name, p->model->params, p->model->param_count, NULL);
}

tg_param *tg_pipeline_add_param(tg_pipeline *p, const char *name, float value) {
  if (p->model->param_count == TG_MAX_PARAMS)
    tg_pipeline_refuse(p, "with '%.100s', it has more than the limit of %d parameters", name, TG_MAX_PARAMS);
  if (tg_pipeline_find_param(p, name) >= 0)
    tg_pipeline_refuse(p, "two of its inputs are named '%.100s'", name);
  tg_param *param = TG_PIPELINE_PUSH(p, p->model->params, p->model->param_count);
  name = tg_pipeline_format(p, "%s", name);
  *param = (tg_param){.name = name, .help = "", .label = name, .group = "", .value = value};
  return param;
}

const char *tg_part_name(tg_pipeline *p, const char *name, int part, int count) {
  return count == 1  ? tg_pipeline_format(p, "%s", name)
         : count > 4 ? tg_pipeline_format(p, "%s.%d", name, part)
                     : tg_pipeline_format(p, "%s.%c", name, "xyzw"[part]);
}

/* ---- Parsing ---- */

tg_sl_text tg_host_file(const char *name) {
  char path[64];
  tg_format(path, sizeof path, "hosts/%s", name);
  return tg_host_text(tg_embedded_find(tg_embedded_shaders, path)->text);
}

tg_unit *tg_pipeline_try_parse(tg_pipeline *p, tg_unit given) {
  tg_unit **slot = tg_pipeline_need(p, TG_PUSH(&p->arena, p->units, p->unit_count));
  tg_unit *unit = *slot = tg_pipeline_need(p, tg_arena_copy(&p->arena, &given, sizeof given));
  bool users = false;
  for (int i = 0; i < TG_MAX_HOST_TEXTS; i++) {
    if (given.texts[i].text) unit->texts[unit->text_count++] = given.texts[i];
    users |= given.texts[i].text && !given.texts[i].hosts_own;
  }
  const char **defines = tg_pipeline_need(p, TG_NEW(&p->arena, const char *, p->attachment_count + 1));
  tg_sl_desc *desc = &unit->desc;
  for (int i = 0; users && i < p->attachment_count; i++)
    if (strcmp(p->attachments[i].kind, "define") == 0) defines[desc->define_count++] = p->attachments[i].name;
  if (unit->define) defines[desc->define_count++] = unit->define;
  desc->defines = defines;
  desc->texts = unit->texts;
  desc->text_count = unit->text_count;
  desc->include = tg_attached_include;
  desc->context = p;
  unit->shader = tg_sl_parse(desc, &p->error);
  return unit->shader ? unit : NULL;
}

tg_unit *tg_pipeline_parse(tg_pipeline *p, tg_unit unit) {
  tg_unit *parsed = tg_pipeline_try_parse(p, unit);
  if (!parsed) longjmp(p->escape, 1);
  return parsed;
}

/* ---- The whole ---- */

static void translate(tg_pipeline *p, const char *source, size_t size, const char *name) {
  tg_model *model = p->model;
  model->name = tg_pipeline_format(p, "%s", name ? name : "shader");
  const char *stem = tg_os_file_name(model->name), *dot = strrchr(stem, '.');
  model->title =
      tg_pipeline_format(p, "%.*s", dot && dot > stem ? (int)(dot - stem) : (int)strlen(stem), stem);
  model->about = "";
  model->is_shader = true;
  model->annotated = p->options.annotate;

  tg_pipeline_check(p, tg_decode_text(source, size, false, &p->decoded, &p->error));
  if (p->decoded.size > TG_MAX_SOURCE_BYTES)
    tg_pipeline_refuse(p, "it is over the limit of %d bytes", TG_MAX_SOURCE_BYTES);
  if (memchr(p->decoded.text, 0, p->decoded.size))
    tg_pipeline_refuse(p, "it is not text: it holds a NUL byte");
  tg_attachments_read(p, tg_pipeline_need(p, tg_arena_copy(&p->arena, p->decoded.text, p->decoded.size)));
  p->host = tg_host_of(p->text, strlen(p->text), name);
  (p->host == TG_HOST_SHADERTOY ? tg_read_shadertoy : p->host == TG_HOST_ISF ? tg_read_isf : tg_read_lone)(p);
  model->source = tg_attachments_join(p);
  tg_pipeline_assemble(p);
  if (p->drop_in) tg_write_drop_in(p, p->drop_in_pass, p->drop_in);
}

static bool try_to_translate(tg_pipeline *p, const char *source, size_t size, const char *name) {
  if (setjmp(p->escape)) return false;
  translate(p, source, size, name);
  return true;
}

// What is wanted besides the model.
typedef struct extras {
  tg_written *written;
  tg_text *drop_in;
  const char *pass;
} extras;

static tg_model *compile(const char *source, size_t size, const char *name, tg_hosts_options options,
                         extras wanted, tg_error *error) {
  TG_DEFAULT_FLOAT_MODE;
  tg_pipeline *p = calloc(1, sizeof *p);
  tg_model *model = p ? calloc(1, sizeof *model) : NULL;
  if (!model) {
    free(p);
    tg_fail_memory(error);
    return NULL;
  }
  p->model = model;
  p->options = options;
  p->written = wanted.written;
  p->drop_in = wanted.drop_in;
  p->drop_in_pass = wanted.pass;
  if (!try_to_translate(p, source, size, name)) {
    if (error) *error = p->error;
    tg_model_destroy(model);
    model = NULL;
  }
  for (int i = 0; i < p->unit_count; i++)
    if (p->units[i]) tg_sl_destroy(p->units[i]->shader);
  tg_builder_free(&p->builder);
  free(p->decoded.owned);
  tg_arena_free(&p->arena);
  free(p);
  return model;
}

tg_model *tg_hosts_compile(const char *source, size_t size, const char *name, tg_hosts_options options,
                           tg_error *error) {
  return compile(source, size, name, options, (extras){0}, error);
}

bool tg_hosts_as_written(const tg_model *model, tg_written *written, tg_error *error) {
  *written = (tg_written){0};
  if (!model->is_shader)
    return tg_fail(error, TG_ERROR_INPUT,
                   "--as-written is for a shader, and %.1000s is a model in twingrid's own language",
                   model->name);
  written->twin = compile(model->source, strlen(model->source), model->name, (tg_hosts_options){0},
                          (extras){.written = written}, error);
  return written->twin;
}

char *tg_hosts_drop_in(const tg_model *model, const char *pass, tg_error *error) {
  if (!model->is_shader) {
    tg_fail(error, TG_ERROR_INPUT,
            "--drop-in is for a shader, and %.1000s is a model in twingrid's own language", model->name);
    return NULL;
  }
  tg_text text = {0};
  tg_model *twin = compile(model->source, strlen(model->source), model->name, (tg_hosts_options){0},
                           (extras){.drop_in = &text, .pass = pass}, error);
  char *source = twin ? tg_text_take(&text, error) : NULL;
  tg_text_free(&text);
  tg_model_destroy(twin);
  return source;
}
