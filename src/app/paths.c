#include "app/paths.h"

#include "app/output.h"
#include "base/base.h"
#include "import/import.h"
#include "io/io.h"
#include "ir/ir.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

// No field can have this name.
static const char WHOLE_RUN[] = "the whole run";

static bool claim_input(const char *option, const char *path, const char *meaning, tg_error *error) {
  return !path || app_claim_file(path, (app_claim){.option = option, .meaning = meaning}, error);
}

bool app_claim_data(const char *option, const char *path, const char *field, tg_error *error) {
  const tg_sidecars beside = tg_sidecars_of(path);
  for (int i = 0; i < TG_SIDECAR_KINDS; i++)
    if (*beside.paths[i] && !claim_input(option, beside.paths[i], NULL, error)) return false;
  return claim_input(option, path, field, error);
}

bool app_claim_parts(const tg_model *model, tg_error *error) {
  bool ok = true;
  for (int i = 0; ok && model->is_shader && i < model->part_count; i++)
    ok = claim_input("the shader", model->parts[i].name, NULL, error);
  return ok;
}

// Which tiles a place needs is known only as they load, so this takes any file that fits the template.
static bool is_tile(const char *tiles, const char *path) {
  if (!tiles || !tg_os_exists(path)) return false;
  if (strncmp(tiles, "file://", 7) == 0) tiles += 7;
  char *folder = app_resolve_path(tiles, NULL), *resolved = app_resolve_path(path, NULL);
  tg_text pattern = {0};
  for (const char *at = folder; at && *at; at++) {
    const char *close = *at == '{' ? strchr(at, '}') : NULL;
    if (close)
      tg_text_printf(&pattern, "#*");
    else
      tg_wildcard_quote(&pattern, at, 1);
    if (close) at = close;
  }
  if (!strchr(tiles, '{')) tg_text_printf(&pattern, "/#*/#*/#*.png");
  const bool fits = resolved && pattern.data && tg_wildcard_matches(pattern.data, resolved);
  tg_text_free(&pattern);
  free(folder);
  free(resolved);
  return fits;
}

static bool is_standard_output(const char *path) {
  const tg_os_status file = tg_os_stat(path), out = tg_os_stat_open(stdout);
  return file.kind && out.kind && out.kind != TG_OS_DEVICE && file.volume == out.volume &&
         file.number == out.number;
}

bool app_claim_output(const app_options *options, const char *path, app_claim claim, tg_error *error) {
  claim.written = true;
  if (is_tile(options->tiles, path))
    return tg_fail(error, TG_ERROR_INPUT, "--tiles and %s both name '%.900s', so the input would be lost",
                   claim.option, path);
  if (is_standard_output(path)) {
    if (options->json)
      return tg_fail(error, TG_ERROR_INPUT, "%s and --json cannot both use standard output", claim.option);
    app_print_aside();
  }
  return app_claim_file(path, claim, error);
}

// A stack that cannot be listed is reported when it is read.
static bool claim_load(const app_pair *load, tg_error *error) {
  char file[TG_PATH_BYTES];
  const bool whole = !tg_path_channel(load->value, file);
  const char *path = whole ? load->value : file;
  if (!tg_path_is_stack(path)) return app_claim_data("--load", path, whole ? load->name : NULL, error);
  tg_stack stack;
  bool ok = true;
  if (tg_stack_list(path, &stack, NULL))
    for (int z = 0; ok && z < stack.count; z++)
      ok = app_claim_data("--load", stack.layers[z].path, NULL, error);
  tg_arena_free(&stack.arena);
  return ok;
}

static bool claim_inputs(const app_options *options, tg_error *error) {
  bool ok = claim_input("--expect", options->expect, NULL, error) &&
            claim_input("--replay", options->replay, NULL, error) &&
            claim_input("--resume", options->resume, WHOLE_RUN, error);
  for (int i = 0; ok && i < options->operand_count && !tg_import_is_link(options->operands[i]); i++)
    ok = options->command == APP_COMPARE ? app_claim_data("the input", options->operands[i], NULL, error)
                                         : claim_input("the input", options->operands[i], NULL, error);
  if (ok && options->vertex) ok = claim_input("--vertex", options->vertex, NULL, error);
  for (int i = 0; ok && i < options->shaders.count; i++)
    ok = claim_input("--shader", options->shaders.items[i].value, NULL, error);
  for (int i = 0; ok && i < options->loads.count; i++) ok = claim_load(&options->loads.items[i], error);
  return ok;
}

// A field may replace its own file, but not the other bands in it.
static bool spares_other_bands(const app_options *options, const app_pair *save, tg_error *error) {
  bool loaded = false;
  for (int i = 0; i < options->loads.count; i++)
    loaded |= app_same_file(options->loads.items[i].value, save->value);
  if (!loaded || !tg_os_is_file(save->value)) return true;
  size_t size;
  char *bytes = tg_file_read(save->value, TG_MAX_DATA_BYTES, &size, error);
  if (!bytes) return false;
  const int bands = tg_tiff_bands(bytes, size), pages = tg_tiff_pages(bytes, size);
  free(bytes);
  return (bands < 2 && pages < 2) ||
         tg_fail(error, TG_ERROR_INPUT,
                 "--load and --save both name '%.900s', which has %d %s, so all but the first "
                 "would be lost",
                 save->value, bands > 1 ? bands : pages, bands > 1 ? "bands" : "pages");
}

static bool claim_outputs(const app_options *options, tg_error *error) {
  const bool frames = options->video && tg_path_has_extension(options->video, ".png");
  const struct {
    const char *path;
    app_claim claim;
  } outputs[] = {{options->ledger, {.option = "--ledger"}},
                 {options->checkpoint, {.option = "--checkpoint", .meaning = WHOLE_RUN}},
                 {options->image, {.option = "--image"}},
                 {options->difference_map, {.option = "--difference-map"}},
                 {options->stats, {.option = "--stats"}},
                 {options->table, {.option = "--table"}},
                 {options->record, {.option = "--record"}},
                 {frames ? NULL : options->video, {.option = "--video"}}};
  bool ok = true;
  for (int i = 0; ok && i < TG_COUNT(outputs); i++)
    ok = !outputs[i].path || app_claim_output(options, outputs[i].path, outputs[i].claim, error);
  for (int i = 0; ok && !options->save_every.given && i < options->saves.count; i++) {
    const app_pair *save = &options->saves.items[i];
    ok = app_claim_output(options, save->value, (app_claim){.option = "--save", .meaning = save->name},
                          error) &&
         spares_other_bands(options, save, error);
  }
  return ok;
}

bool app_check_paths(const app_options *options, tg_error *error) {
  return claim_inputs(options, error) && claim_outputs(options, error);
}
