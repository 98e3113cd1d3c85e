// `twingrid probe`: the device, each stage of the proof, and a self-test, as a block fit for a bug report.
#include "gl/gl.h"

#include "app/commands.h"
#include "app/ledger.h"
#include "app/output.h"
#include "app/progress.h"
#include "base/base.h"
#include "os/os.h"

// Odd sizes, and steps enough for a fused dispatch and a remainder.
enum { TEST_WIDTH = 45, TEST_HEIGHT = 31, TEST_DEPTH = 7, TEST_STEPS = 9 };

static const tg_backend backends[TG_SHADER_KINDS] = {TG_BACKEND_FRAGMENT, TG_BACKEND_COMPUTE};

typedef struct probe {
  const app_options *options;
  tg_device *device;
  tg_probe_report report;
  app_outcome out;
  int failures;
} probe;

static const char *format_name(GLenum format) {
  return format == GL_RGBA32F ? "RGBA32F" : format == GL_RGBA32UI ? "RGBA32UI" : "none";
}

static void put_fact(probe *p, const char *key, const char *value) {
  tg_json_string(&p->out.json, key, value);
  tg_text_printf(&p->out.text, "%-24s%s\n", key, value);
}

static void put_device(probe *p) {
  const tg_device *device = p->device;
  put_fact(p, "twingrid", tg_version());
  put_fact(p, "revision", app_revision);
  put_fact(p, "system", tg_os_name().text);
  put_fact(p, "device", device->name);
  put_fact(p, "vendor", device->vendor);
  put_fact(p, "api", device->api);
  put_fact(p, "driver", device->version_text);
  tg_json_bool(&p->out.json, "EXT_color_buffer_float", device->float_targets);
  tg_text_printf(&p->out.text, "EXT_color_buffer_float  %s\n", device->float_targets ? "yes" : "no");
  tg_json_bool(&p->out.json, "reports_resets", device->reset_status);
  tg_text_printf(&p->out.text, "%-24s%s\n", "reports_resets", device->reset_status ? "yes" : "no");
  put_fact(p, "state_format", format_name(p->report.state_format));

  tg_device_list list = {0};
  tg_device_list_all(&list, NULL);
  tg_json_array(&p->out.json, "devices");
  for (int i = 0; i < list.count; i++) {
    tg_json_string(&p->out.json, NULL, list.names[i]);
    tg_text_printf(&p->out.text, "--device %-15d%s\n", i, list.names[i]);
  }
  tg_json_end(&p->out.json);
  tg_text_printf(&p->out.text, "\n");
}

static void put_line(probe *p, tg_shader_kind kind, const char *name, const char *result,
                     const char *detail) {
  tg_text_printf(&p->out.text, "%-9s %-21s %s%s%s\n", tg_backend_name(backends[kind]), name, result,
                 *detail ? ": " : "", detail);
}

static void put_item(probe *p, tg_shader_kind kind, const char *name, const char *result,
                     const char *detail) {
  tg_json *json = &p->out.json;
  tg_json_object(json, NULL);
  tg_json_string(json, "backend", tg_backend_name(backends[kind]));
  tg_json_string(json, "name", name);
  tg_json_string(json, "result", result);
  tg_json_string(json, "detail", detail);
  tg_json_end(json);
}

static bool test_model(tg_device *device, const tg_embedded *file, tg_backend backend, tg_error *error) {
  tg_model *model = tg_model_compile(file->text, file->size, file->name, error);
  float params[TG_MAX_PARAMS];
  tg_size sizes[TG_MAX_GRIDS];
  for (int i = 0; model && i < model->param_count; i++) params[i] = model->params[i].value;
  tg_sim *sim = NULL;
  if (model && tg_sizes_evaluate(model, params, (tg_size){0}, sizes, error))
    sim =
        tg_sim_create(&(tg_sim_desc){.model = model,
                                     .width = sizes[0].width < TEST_WIDTH ? sizes[0].width : TEST_WIDTH,
                                     .height = sizes[0].height < TEST_HEIGHT ? sizes[0].height : TEST_HEIGHT,
                                     .depth = sizes[0].depth < TEST_DEPTH ? sizes[0].depth : TEST_DEPTH,
                                     .backend = backend,
                                     .device = device},
                      error);
  tg_verifier *verifier = sim ? tg_verifier_create(sim, NULL, error) : NULL;
  const bool ok = verifier && tg_verifier_step(verifier, TEST_STEPS, error);
  tg_verifier_destroy(verifier);
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  return ok;
}

static bool wanted(const probe *p, tg_shader_kind kind) {
  return p->options->backend == TG_BACKEND_AUTO || p->options->backend == (int)backends[kind];
}

// For a person, one line a back end and one for each failure.
static void self_test(probe *p) {
  int count = 0;
  while (tg_embedded_models[count].name) count++;
  for (tg_shader_kind kind = 0; kind < TG_SHADER_KINDS; kind++) {
    if (!p->report.exact[kind] || !wanted(p, kind)) continue;
    app_progress progress = app_progress_start(tg_backend_name(backends[kind]), "models", (uint64_t)count);
    int passed = 0;
    for (int i = 0; i < count; i++) {
      tg_error error = {0};
      const bool ok = test_model(p->device, &tg_embedded_models[i], backends[kind], &error);
      passed += ok;
      put_item(p, kind, tg_embedded_models[i].name, ok ? "pass" : "fail", ok ? "" : error.message);
      if (!ok) put_line(p, kind, tg_embedded_models[i].name, "fail", error.message);
      app_progress_show(&progress, (uint64_t)i + 1);
    }
    app_progress_end(&progress);
    p->failures += count - passed;
    char summary[80];
    tg_format(summary, sizeof summary, "%d of %d shipped models equal the CPU", passed, count);
    put_line(p, kind, "self-test", passed == count ? "pass" : "fail", summary);
  }
}

static int put_report(probe *p) {
  tg_json *json = &p->out.json;
  tg_json_object(json, NULL);
  tg_text_printf(&p->out.text, "```\n");
  put_device(p);
  tg_json_array(json, "stages");
  for (int i = 0; i < p->report.count; i++) {
    const tg_probe_stage *stage = &p->report.stages[i];
    put_item(p, stage->kind, stage->name, tg_probe_result_name(stage->result), stage->detail);
    put_line(p, stage->kind, stage->name, tg_probe_result_name(stage->result), stage->detail);
  }
  tg_json_end(json);
  tg_text_printf(&p->out.text, "\n");
  tg_json_array(json, "self_test");
  if (!p->options->quick) self_test(p);
  tg_json_end(json);

  tg_backend best = TG_BACKEND_CPU;
  for (tg_shader_kind kind = 0; kind < TG_SHADER_KINDS; kind++)
    if (p->report.exact[kind] && wanted(p, kind)) best = backends[kind];
  const int status = best == TG_BACKEND_CPU ? APP_EXIT_DEVICE : p->failures ? APP_EXIT_FAULT : APP_EXIT_OK;
  put_fact(p, "backend", tg_backend_name(best)); // the faster of those that the device runs exactly
  put_fact(p, "verdict", status == APP_EXIT_OK ? "pass" : "fail");
  tg_json_end(json);
  tg_text_printf(&p->out.text, "```\n");
  return status;
}

int app_probe(const app_options *options, tg_error *error) {
  if (options->backend == TG_BACKEND_CPU) {
    tg_fail(error, TG_ERROR_INPUT, "probe measures a GPU; --backend may be fragment or compute");
    return APP_EXIT_USAGE;
  }
  probe p = {.options = options,
             .device = tg_device_create(&(tg_device_desc){.choice = options->device}, error)};
  int status = APP_EXIT_DEVICE;
  if (p.device && tg_probe(p.device, &p.report, error)) {
    status = put_report(&p);
    if (!app_print_outcome(options, &p.out, error)) status = APP_EXIT_USAGE;
  }
  tg_device_destroy(p.device);
  return status;
}
