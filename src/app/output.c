#include "app/output.h"

#include "app/paths.h"
#include "base/base.h"
#include "gl/gl.h"
#include "io/io.h"

#include <cJSON.h>
#include <stdlib.h>

static const char *api_of(const tg_sim *sim) {
  return sim->device && sim->backend != TG_BACKEND_CPU ? sim->device->api : NULL;
}

void app_json_backend(tg_json *json, const tg_sim *sim) {
  tg_json_string(json, "backend", sim ? tg_backend_name(sim->backend) : NULL);
  tg_json_string(json, "device", sim ? tg_sim_device_name(sim) : NULL);
  tg_json_string(json, "api", sim ? api_of(sim) : NULL);
}

void app_json_size(tg_json *json, const tg_sim *sim) {
  const tg_size size = sim->sizes[0];
  tg_json_int(json, "width", size.width);
  tg_json_int(json, "height", size.height);
  if (tg_sim_grid_depth(sim, 0)) tg_json_int(json, "depth", size.depth);
}

void app_json_hash(tg_json *json, uint64_t hash) {
  tg_json_stringf(json, "hash", "%016llx", (unsigned long long)hash);
}

void app_json_error(tg_json *json, int status, const tg_error *error) {
  tg_json_int(json, "status", status);
  tg_json_string(json, "error", error->message);
  if (!error->line) return;
  tg_json_int(json, "line", error->line);
  tg_json_int(json, "column", error->column);
}

void app_json_measure(tg_json *json, const char *key, double value) { tg_json_rounded(json, key, value, 6); }

void app_put_heading(tg_text *out, const tg_sim *sim) {
  const char *api = api_of(sim);
  tg_text_printf(out, "%s, %s, %s back end on %s%s%s\n", sim->model->name, tg_size_spell(sim->sizes[0]).text,
                 tg_backend_name(sim->backend), tg_sim_device_name(sim), api ? ", through " : "",
                 api ? api : "");
}

void app_put_cpu_code(app_outcome *out, const tg_sim *sim, double native_share) {
  const tg_cpu_usage *usage = tg_sim_cpu_usage(sim);
  if (!usage) return;
  tg_json_string(&out->json, "cpu_code", native_share > 0 ? "native" : "interpreter");
  app_json_measure(&out->json, "native_share", native_share);
  if (usage->why) tg_json_string(&out->json, "not_compiled", usage->why);
  if (native_share == 0 || native_share == 1)
    tg_text_printf(&out->text, "  the CPU ran %s", native_share == 0 ? "the interpreter" : "native code");
  else
    tg_text_printf(&out->text,
                   "  the CPU ran native code for %d%% of its work, and the interpreter for the rest",
                   (int)(100 * native_share));
  tg_text_printf(&out->text, "%s%s\n", usage->why ? ", because " : "", usage->why ? usage->why : "");
}

static bool prints_aside;

void app_print_aside(void) { prints_aside = true; }

static bool print_taken(char *string, const char *ending) {
  if (!string) return false;
  fprintf(prints_aside ? stderr : stdout, "%s%s", string, ending);
  free(string);
  return true;
}

bool app_print(tg_text *text, tg_error *error) { return print_taken(tg_text_take(text, error), ""); }
bool app_print_json(tg_json *json, tg_error *error) { return print_taken(tg_json_take(json, error), "\n"); }

bool app_print_outcome(const app_options *options, app_outcome *outcome, tg_error *error) {
  const bool ok = options->json ? app_print_json(&outcome->json, error) : app_print(&outcome->text, error);
  app_outcome_free(outcome);
  return ok;
}

void app_outcome_free(app_outcome *outcome) {
  tg_text_free(&outcome->text);
  tg_json_free(&outcome->json);
}

tg_model *app_model_open(const app_options *options, const char *path_or_name, tg_error *error) {
  const char *vertex = options->shaders.count ? NULL : options->vertex; // or else it is theirs
  tg_model *model =
      tg_model_open_shader(path_or_name, options->defines.items, options->defines.count, vertex, error);
  if (!model || app_claim_parts(model, error)) return model;
  tg_model_destroy(model);
  return NULL;
}

void app_print_warnings(const tg_model *model) { app_print_open_warnings(&(tg_sim_desc){.model = model}); }

void app_print_open_warnings(const tg_sim_desc *desc) {
  cJSON *description = cJSON_Parse(tg_model_describe(desc->model));
  const cJSON *warnings = cJSON_GetObjectItemCaseSensitive(description, "warnings"), *warning;
  cJSON_ArrayForEach(warning, warnings) {
    const char *unless = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(warning, "unless"));
    if (unless && (TG_FIND("parameter", unless, desc->settings, desc->setting_count, NULL) >= 0 ||
                   TG_FIND("field", unless, desc->loads, desc->load_count, NULL) >= 0))
      continue;
    fprintf(stderr, "%s\n", cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(warning, "message")));
  }
  cJSON_Delete(description);
}

bool app_check_png_path(const char *option, const char *path, tg_error *error) {
  if (path && !tg_path_has_extension(path, ".png"))
    return tg_fail(error, TG_ERROR_INPUT, "%s writes a PNG, so '%s' should end in .png", option, path);
  return !path || tg_file_check_writable(path, error);
}

bool app_check_csv_name(const char *option, const char *path, tg_error *error) {
  static const char *const others[] = {".npy", ".npz", ".png", ".vti", ".json", ".tsv", ".xls", ".xlsx"};
  for (int i = 0; i < TG_COUNT(others); i++)
    if (tg_path_has_extension(path, others[i]))
      return tg_fail(error, TG_ERROR_INPUT, "%s writes CSV, so '%.1000s' should end in .csv", option, path);
  return true;
}

bool app_view_desc(const app_options *options, tg_view_desc *desc, tg_error *error) {
  *desc = (tg_view_desc){.name = options->view, .colours = options->colours, .figure = options->figure};
  if (!options->range) return true;
  return app_parse_range(options->range, "--range", &desc->low, &desc->high, error) &&
         (desc->low != desc->high || tg_fail(error, TG_ERROR_INPUT, "--range needs two different values"));
}

tg_view *app_view_create(const app_options *options, tg_sim *sim, tg_error *error) {
  tg_view_desc desc;
  if (!app_view_desc(options, &desc, error) || !tg_sim_may_gather(sim, "drawing a picture", error))
    return NULL;
  desc.sim = sim;
  return tg_view_create(&desc, error);
}

app_size app_frame_size(const app_options *options, const tg_view *view) {
  app_size size = options->frame;
  if (!size.width) tg_view_size(view, &size.width, &size.height);
  return size;
}

bool app_write_map(const app_options *options, const tg_report *report, tg_error *error) {
  return !options->difference_map || !report->map ||
         tg_png_write(options->difference_map, report->map, report->map_size.width, report->map_size.height,
                      error);
}

bool app_is_readout(const tg_sim *sim, int field) {
  const char *help = sim->model->fields[field].help;
  return help && *help && sim->model->fields[field].grid != 0 && tg_sim_field_cells(sim, field) == 1;
}

bool app_put_readouts(app_outcome *out, tg_sim *sim, tg_error *error) {
  int count = 0;
  for (int field = 0; field < sim->model->state_count; field++) {
    if (!app_is_readout(sim, field)) continue;
    const char *name = sim->model->fields[field].name;
    float value;
    if (!tg_sim_read_rows(sim, field, 0, 1, &value, error)) return false;
    if (!count) tg_json_object(&out->json, "readouts");
    tg_json_float(&out->json, name, value);
    tg_text_printf(&out->text, "%s%s %.6g", count++ ? ", " : "  ", name, value);
  }
  if (!count) return true;
  tg_json_end(&out->json);
  tg_text_printf(&out->text, "\n");
  return true;
}
