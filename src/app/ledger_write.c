// Appending to the ledger. An entry is one line, written whole under a lock; a crash can tear only the last
// line, and the next writer starts a new one.
#include "app/ledger.h"

#include "app/ledger_entry.h"
#include "app/output.h"
#include "base/base.h"
#include "gl/gl.h"
#include "io/io.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

// FNV-1a. It notices a change; it is no defence against a forger.
app_checksum app_checksum_of(const void *bytes, size_t size) {
  uint64_t hash = 0xcbf29ce484222325u;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3u;
  app_checksum sum;
  tg_format(sum.text, sizeof sum.text, "%016llx", (unsigned long long)hash);
  return sum;
}

app_checksum app_checksum_of_file(const char *path) {
  size_t size;
  char *bytes = tg_os_is_file(path) ? tg_file_read(path, TG_MAX_DATA_BYTES, &size, NULL) : NULL;
  const app_checksum sum = bytes ? app_checksum_of(bytes, size) : (app_checksum){""};
  free(bytes);
  return sum;
}

static void put_pairs(const char *option, const app_pairs *pairs, tg_text *out) {
  for (int i = 0; i < pairs->count; i++)
    tg_text_printf(out, " %s %s=%s", option, pairs->items[i].name, pairs->items[i].value);
}

void app_ledger_settings(const app_options *options, tg_text *out) {
  tg_text all = {0};
  if (options->steps.given) tg_text_printf(&all, " --steps %llu", (unsigned long long)options->steps.value);
  if (options->size.width) tg_text_printf(&all, " --size %dx%d", options->size.width, options->size.height);
  if (options->size.depth) tg_text_printf(&all, "x%d", options->size.depth);
  if (options->preset) tg_text_printf(&all, " --preset %s", options->preset);
  put_pairs("--set", &options->sets, &all);
  if (options->seed.given) tg_text_printf(&all, " --seed %llu", (unsigned long long)options->seed.value);
  put_pairs("--load", &options->loads, &all);
  for (int i = 0; i < options->defines.count; i++)
    tg_text_printf(&all, " --define %s", options->defines.items[i]);
  if (options->vertex) tg_text_printf(&all, " --vertex %s", options->vertex);
  if (options->place) tg_text_printf(&all, " --place %s", options->place);
  if (options->heights) tg_text_printf(&all, " --heights %s", options->heights);
  if (options->tolerance > 0) tg_text_printf(&all, " --tolerance %s", tg_float_text(options->tolerance).text);
  if (options->lock_step) tg_text_printf(&all, " --lock-step");
  if (options->y_up) tg_text_printf(&all, " --y-up");
  tg_text_printf(out, "%s", all.data ? all.data + 1 : "");
  out->failed |= all.failed;
  tg_text_free(&all);
}

// `text` is what the run used, where we still hold it; the file may have changed since.
static void put_input(const char *role, const char *name, bool shipped, const char *text, tg_json *out) {
  char path[TG_OS_PATH];
  const bool found = !shipped && tg_os_exists(name) && tg_os_resolve(name, path);
  tg_json_object(out, NULL);
  tg_json_string(out, "role", role);
  tg_json_string(out, shipped ? "shipped" : "path", found ? path : name);
  tg_json_string(out, "checksum",
                 (text ? app_checksum_of(text, strlen(text)) : app_checksum_of_file(name)).text);
  tg_json_end(out);
}

static void put_data(const char *path, tg_json *out) {
  tg_stack stack = {0};
  if (!tg_path_is_stack(path) || !tg_stack_list(path, &stack, NULL))
    put_input("data", path, false, NULL, out);
  for (int z = 0; z < stack.count; z++) put_input("data", stack.layers[z].path, false, NULL, out);
  tg_arena_free(&stack.arena);
}

static void put_inputs(const app_drive *drive, const app_expected *expected, tg_json *out) {
  const app_options *options = drive->options;
  const tg_model *model = drive->job->model;
  const tg_embedded *shipped = tg_embedded_find(tg_embedded_models, model->name);
  tg_json_array(out, "inputs");
  if (options->operands[0] && tg_os_exists(options->operands[0]) &&
      *app_checksum_of_file(options->operands[0]).text)
    put_input("model", options->operands[0], false, NULL, out);
  else if (shipped)
    put_input("model", shipped->name, true, shipped->text, out);
  for (int i = 0; model->is_shader && i < model->part_count; i++)
    if (strcmp(model->parts[i].name, model->name) != 0 && tg_os_exists(model->parts[i].name))
      put_input("shader", model->parts[i].name, false, NULL, out);
  for (int i = 0; i < drive->job->desc.shader_count; i++)
    put_input("shader", drive->job->shaders[i].name, false, drive->job->shaders[i].source, out);
  if (expected->text) put_input("fixture", expected->name, expected->shipped, expected->text, out);
  for (int i = 0; i < options->loads.count; i++) {
    put_data(options->loads.items[i].value, out);
    const tg_sidecars beside = tg_sidecars_of(options->loads.items[i].value);
    for (int kind = 0; kind < TG_SIDECAR_KINDS; kind++)
      if (*beside.paths[kind]) put_input("data", beside.paths[kind], false, NULL, out);
  }
  if (options->replay) put_input("recording", options->replay, false, NULL, out);
  tg_json_end(out);
}

static void put_circumstances(const app_drive *drive, const app_expected *expected, tg_json *out) {
  const time_t now = time(NULL);
  char when[32];
  strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
  tg_text settings = {0};
  app_ledger_settings(drive->options, &settings);
  tg_json_object(out, NULL);
  tg_json_int(out, "ledger", APP_LEDGER_VERSION);
  tg_json_string(out, "time", when);
  tg_json_string(out, "revision", app_revision);
  tg_json_string(out, "settings", settings.data);
  tg_json_string(out, "renderer", drive->sim->device->name);
  tg_json_string(out, "driver", drive->sim->device->version_text);
  put_inputs(drive, expected, out);
  out->text.failed |= settings.failed;
  tg_text_free(&settings);
}

static bool fail_ledger(const char *path, tg_error *error) {
  return tg_fail(error, TG_ERROR_INPUT, "cannot append to the ledger '%s': %s", path,
                 tg_os_reason(errno).text);
}

// Reads through the locked descriptor, since closing any other one for the file would release the lock.
static bool check_contents(FILE *file, const char *path, bool *torn, tg_error *error) {
  const int64_t size = tg_os_seek(file, 0, SEEK_END) ? tg_os_tell(file) : -1;
  if (size < 0) return fail_ledger(path, error);
  if (size > APP_MAX_LEDGER_BYTES)
    return tg_fail(error, TG_ERROR_INPUT, "the ledger '%s' is past the limit of %d bytes; start another",
                   path, APP_MAX_LEDGER_BYTES);
  char *text = calloc((size_t)size + 1, 1);
  if (!text) return tg_fail_memory(error);
  const bool read = tg_os_seek(file, 0, SEEK_SET) && fread(text, 1, (size_t)size, file) == (size_t)size;
  const bool ok =
      (read || fail_ledger(path, error)) && app_ledger_read(path, text, (size_t)size, NULL, NULL, error);
  *torn = size > 0 && text[size - 1] != '\n';
  free(text);
  return ok;
}

static bool append_locked(FILE *file, const char *path, const char *line, tg_error *error) {
  if (!tg_os_lock(file)) return fail_ledger(path, error);
  bool torn = false;
  if (!check_contents(file, path, &torn, error)) return false;
  if (!line) return true;
  return (tg_os_seek(file, 0, SEEK_END) && fputs(line + !torn, file) >= 0 && tg_os_sync(file)) ||
         fail_ledger(path, error);
}

// With no line, it only checks that it could.
static bool append(const char *path, const char *line, tg_error *error) {
  FILE *file = tg_os_open(path, TG_OS_LOG);
  if (!file) return fail_ledger(path, error);
  const bool ok = append_locked(file, path, line, error);
  fclose(file);
  return ok;
}

static bool append_entry(const char *path, tg_json *entry, tg_error *error) {
  tg_json_end(entry);
  char *object = tg_json_take(entry, error);
  if (!object) return false;
  // The leading newline ends a line that a crash has torn. It is left out when there is none.
  tg_text line = {0};
  tg_text_printf(&line, "\n%s\n", object);
  const bool ok = line.failed ? tg_fail_memory(error) : append(path, line.data, error);
  tg_text_free(&line);
  free(object);
  return ok;
}

bool app_ledger_check(const app_options *options, tg_error *error) {
  return !options->ledger || append(options->ledger, NULL, error);
}

bool app_ledger_append(const app_drive *drive, const app_expected *expected, tg_error *error) {
  if (!drive->options->ledger) return true;
  app_outcome entry = {0};
  put_circumstances(drive, expected, &entry.json);
  const bool ok =
      app_drive_outcome(drive, &entry, error) && append_entry(drive->options->ledger, &entry.json, error);
  app_outcome_free(&entry);
  return ok;
}

void app_ledger_append_error(const app_drive *drive, const app_expected *expected, const tg_error *failure) {
  if (!drive->options->ledger) return;
  tg_json entry = {0};
  put_circumstances(drive, expected, &entry);
  tg_json_string(&entry, "backend", tg_backend_name(drive->sim->backend));
  tg_json_string(&entry, "model", drive->job->model->name);
  tg_json_string(&entry, "verdict", "fail");
  tg_json_string(&entry, "error", failure->message);
  tg_error error;
  if (!append_entry(drive->options->ledger, &entry, &error)) fprintf(stderr, "twingrid: %s\n", error.message);
}
