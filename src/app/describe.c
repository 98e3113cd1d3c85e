// The commands that only read a model: `list` and `emit`.
#include "app/commands.h"
#include "app/job.h"
#include "app/output.h"
#include "base/base.h"
#include "fragment/fragment.h"
#include "hosts/hosts.h"
#include "lang/lang.h"
#include "native/native.h"

#include <stdlib.h>

static bool list_shipped(app_outcome *out, tg_error *error) {
  tg_json_object(&out->json, NULL);
  tg_json_array(&out->json, "models");
  for (const tg_embedded *file = tg_embedded_models; file->name; file++) {
    tg_model *model = tg_model_compile(file->text, file->size, file->name, error);
    if (!model) return false;
    tg_json_embed(&out->json, NULL, tg_model_describe(model));
    tg_text_printf(&out->text, "%-22s %s\n", file->name, model->about ? model->about : "");
    tg_model_destroy(model);
  }
  tg_json_end(&out->json);
  tg_json_end(&out->json);
  return true;
}

// Lists `count` structs of `stride` bytes that each start with a name.
static void put_names(const char *heading, const void *items, int count, size_t stride, tg_text *out) {
  for (int i = 0; i < count; i++) {
    const char *name = *(const char *const *)((const char *)items + (size_t)i * stride);
    tg_text_printf(out, "%-*s%s%s", i ? 0 : 12, i ? ", " : heading, name, i == count - 1 ? "\n" : "");
  }
}

static void put_param(const tg_param *param, tg_text *out) {
  const size_t start = out->size;
  tg_text_printf(out, "  %s = %s", param->name, tg_float_text(param->value).text);
  for (int i = 0; i < param->choice_count; i++)
    tg_text_printf(out, "%s%s%s", i ? ", " : " in [", param->choices[i],
                   i == param->choice_count - 1 ? "]" : "");
  if (param->has_range && !param->choice_count)
    tg_text_printf(out, " in %s .. %s", tg_float_text(param->low).text, tg_float_text(param->high).text);
  const int padding = 40 - (int)(out->size - start);
  if (param->help && *param->help) tg_text_printf(out, "%*s  %s", padding > 0 ? padding : 0, "", param->help);
  tg_text_printf(out, "\n");
}

static void put_model(const tg_model *model, tg_text *out) {
  tg_text_printf(out, "%s\n%s\n\n", model->title && *model->title ? model->title : model->name,
                 model->about ? model->about : "");
  put_names("fields", model->fields, model->state_count, sizeof *model->fields, out);
  for (int i = 0; tg_pass_name(model, i); i++)
    tg_text_printf(out, "%-*s%s%s", i ? 0 : 12, i ? ", " : "passes", tg_pass_name(model, i),
                   tg_pass_name(model, i + 1) ? "" : "\n");
  put_names("presets", model->presets, model->preset_count, sizeof *model->presets, out);
  put_names("views", model->views, model->view_count, sizeof *model->views, out);
  put_names("brushes", model->brushes, model->brush_count, sizeof *model->brushes, out);
  tg_text_printf(out, "%-12s%llu\n%s", "steps", (unsigned long long)model->default_steps,
                 model->param_count ? "parameters\n" : "");
  for (int i = 0; i < model->param_count; i++) put_param(&model->params[i], out);
}

int app_list(const app_options *options, tg_error *error) {
  app_outcome out = {0};
  tg_model *model = options->operand_count ? app_model_open(options, options->operands[0], error) : NULL;
  if (model) {
    app_print_warnings(model);
    tg_json_embed(&out.json, NULL, tg_model_describe(model));
    put_model(model, &out.text);
  }
  const bool ok = (model || (!options->operand_count && list_shipped(&out, error))) &&
                  app_print_outcome(options, &out, error);
  app_outcome_free(&out);
  tg_model_destroy(model);
  return ok ? APP_EXIT_OK : APP_EXIT_USAGE;
}

// Each of these two gives the text, and adds to `json` what describes it.
static char *emit_shader(const tg_model *model, const app_options *options, tg_json *json, tg_error *error) {
  const char *pass = options->pass ? options->pass : tg_pass_name(model, 0);
  char *source = (options->drop_in ? tg_hosts_drop_in : tg_emit_pass)(model, pass, error);
  if (source && !options->pass && tg_pass_name(model, 1))
    fprintf(stderr, "twingrid: this is '%s', the first of several passes; --pass chooses another\n", pass);
  tg_json_string(json, "version", "300 es");
  tg_json_string(json, "pass", pass);
  return source;
}

static char *emit_ir(const tg_model *model, const app_options *options, tg_json *json, tg_error *error) {
  if (options->drop_in) return tg_fail(error, TG_ERROR_INPUT, "give --ir or --drop-in, not both"), NULL;
  const char *level = *options->ir ? options->ir : "low";
  tg_json_string(json, "level", level);
  return tg_model_ir(model, level, options->pass, error);
}

// A simulation that never starts settles the sizes and parameters, just as `run` would.
static char *emit_c(app_job *job, const app_options *options, tg_json *json, tg_error *error) {
  const char *other = options->ir ? "--ir" : options->drop_in ? "--drop-in" : options->pass ? "--pass" : NULL;
  if (other)
    return tg_fail(error, TG_ERROR_INPUT, "--c prints the whole model, so it cannot go with %s", other), NULL;
  job->desc.backend = TG_BACKEND_CPU;
  job->desc.cpu_code = TG_CPU_CODE_INTERPRETER;
  tg_sim *sim = tg_sim_create_with(&job->desc, (tg_sim_options){.deferred = true}, error);
  char *source = sim ? tg_native_program(job->model, sim->sizes, sim->params, error) : NULL;
  tg_sim_destroy(sim);
  tg_json_string(json, "language", "c");
  return source;
}

int app_emit(const app_options *options, tg_error *error) {
  const char *settling = options->size.width   ? "--size"
                         : options->preset     ? "--preset"
                         : options->sets.count ? "--set"
                                               : NULL;
  if (settling && !options->as_c)
    return tg_fail(error, TG_ERROR_INPUT, "emit takes %s only with --c", settling), APP_EXIT_USAGE;
  app_job job;
  app_outcome out = {0};
  tg_json_object(&out.json, NULL);
  char *source = !app_job_open(&job, options, options->operands[0], error) ? NULL
                 : options->as_c
                     ? emit_c(&job, options, &out.json, error)
                     : (options->ir ? emit_ir : emit_shader)(job.model, options, &out.json, error);
  tg_json_string(&out.json, "source", source);
  tg_json_end(&out.json);
  if (source) tg_text_printf(&out.text, "%s", source);
  const bool ok = source && app_print_outcome(options, &out, error);
  app_outcome_free(&out);
  free(source);
  app_job_close(&job);
  return ok ? APP_EXIT_OK : APP_EXIT_USAGE;
}
