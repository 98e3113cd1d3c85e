// Files in and out of the window: models, their edits, dropped data, screenshots and recordings.
#include "app/window/viewer.h"

#include "app/output.h"
#include "app/paths.h"
#include "app/rasters.h"
#include "base/base.h"
#include "import/import.h"
#include "io/io.h"
#include "os/os.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

#define WATCH_SECONDS 0.1
#define RECORD_SECONDS 2.0

typedef struct file_name {
  char text[4200];
} file_name;

/* ---- In ---- */

void app_open_model(app_window *w, const char *path_or_name) {
  tg_error error;
  tg_model *model = tg_model_open(path_or_name, &error);
  if (!app_try(w, model, &error)) return;
  app_print_warnings(model);
  app_wait_begin(w, "Opening the model", true);
  if (!app_wait_end(w, tg_player_open(w->player, model, app_grid_for_model(w, model), &error), &error))
    return;
  w->player->paused = w->gallery.open = false;
  w->player->speed = 1;
  app_model_opened(w, path_or_name);
}

static void resume(app_window *w, const char *path) {
  tg_error error;
  tg_model *model = tg_checkpoint_model(path, &error);
  const tg_sim_desc desc = {.model = model,
                            .backend = w->job.desc.backend,
                            .device = w->device,
                            .threads = w->job.desc.threads,
                            .cpu_code = w->job.desc.cpu_code,
                            .interrupted = app_wait_is_interrupted,
                            .context = w};
  tg_sim *sim = model ? tg_checkpoint_resume(path, &desc, &error) : NULL;
  if (!sim) tg_model_destroy(model);
  if (!app_try(w, sim && tg_player_resume(w->player, model, sim, &error), &error)) return;
  w->gallery.open = false;
  app_model_opened(w, NULL);
}

// A picture or an array says nothing of its cells' size, and slopes depend on it.
static void announce_load(app_window *w, const tg_field *field, const tg_raster *raster) {
  const tg_model *model = w->player->model;
  char guess[160] = "";
  for (int i = 0; i < model->param_count; i++)
    if (model->params[i].use == TG_PARAM_CELL_WIDTH && field->use == TG_USE_ELEVATION &&
        !(raster->cell_width > 0))
      tg_format(guess, sizeof guess, ". The file gives no cell size, so %s is %g m", model->params[i].name,
                w->player->sim->params[i]);
  app_notice(w, "Loaded %d x %d cells into %s%s", raster->width, raster->height, field->name, guess);
}

bool app_load_raster(app_window *w, const app_options *options, const char *path, tg_error *warning) {
  const tg_field *field = &w->player->model->fields[tg_player_load_target(w->player)];
  tg_raster raster = {0};
  tg_error error;
  if (!app_try(w,
               app_raster_read(options, path,
                               tg_sim_raster_desc(w->player->sim, (int)(field - w->player->model->fields)),
                               &raster, warning, &error),
               &error))
    return false;
  app_wait_begin(w, "Setting up the new grid", true);
  const bool loaded = app_wait_end(w, tg_player_load(w->player, field->name, &raster, &error), &error);
  if (loaded) {
    app_stop_download(w);
    w->problem[0] = '\0';
    w->gallery.open = w->land.on_tiles = false;
    app_readings_restart(w);
    announce_load(w, field, &raster);
  }
  tg_raster_free(&raster);
  return loaded;
}

void app_open_dropped(app_window *w, const char *path) {
  tg_error error;
  if (!app_try(w, app_claim_data("the dropped file", path, NULL, &error), &error)) return;
  tg_error warning;
  if (app_path_is_model(path) || tg_import_recognise_file(path))
    app_open_model(w, path);
  else if (tg_path_has_extension(path, ".npz"))
    resume(w, path);
  else if (app_load_raster(w, w->options, path, &warning))
    app_note_doubts(w, path, &warning);
}

static bool stamp_of(const char *path, app_file_stamp *stamp) {
  const tg_os_status file = tg_os_stat(path);
  if (file.kind != TG_OS_FILE) return false;
  *stamp = (app_file_stamp){file.seconds, file.nanoseconds, file.size, (int64_t)file.number};
  return true;
}

static bool same_stamp(const app_file_stamp *a, const app_file_stamp *b) { return !memcmp(a, b, sizeof *a); }

// `loaded` starts as zero, so the first look compares the text itself, and an edit during start-up is not
// lost.
void app_watch_start(app_watch *watch, const char *path_or_name) {
  app_file_stamp stamp;
  char *path = path_or_name && stamp_of(path_or_name, &stamp) ? strdup(path_or_name) : NULL;
  free(watch->path);
  *watch = (app_watch){.path = path};
}

static void reload(app_window *w, bool edited) {
  tg_error error;
  bool restarted = false;
  tg_model *model = w->watch.has_options ? app_model_open(w->options, w->watch.path, &error)
                                         : tg_model_open(w->watch.path, &error);
  if (model && !strcmp(model->source, w->player->model->source)) {
    tg_model_destroy(model);
    if (!edited) return;
  } else {
    if (model) app_print_warnings(model);
    app_wait_begin(w, "Reloading the model", true);
    if (!app_wait_end(w, model && tg_player_edit(w->player, model, &restarted, &error), &error)) return;
    app_readings_restart(w);
  }
  w->problem[0] = '\0';
  app_notice(w, "Reloaded %s%s", w->watch.path, restarted ? ", and started afresh" : "");
}

// Editors save in several moves, so a change counts only once it has stood for two looks.
void app_watch_poll(app_window *w) {
  app_watch *watch = &w->watch;
  app_file_stamp stamp;
  if (!watch->path || w->now < watch->due || !stamp_of(watch->path, &stamp)) return;
  watch->due = w->now + WATCH_SECONDS;
  const tg_model *model = w->player->model;
  for (int i = 0; model->is_shader && i < model->part_count; i++) { // what it includes, and its vertex shader
    app_file_stamp part;
    if (strcmp(model->parts[i].name, watch->path) != 0 && stamp_of(model->parts[i].name, &part))
      stamp.nanoseconds += part.seconds + part.nanoseconds + part.size;
  }
  const bool settled = same_stamp(&stamp, &watch->seen);
  watch->seen = stamp;
  if (!settled || same_stamp(&stamp, &watch->loaded)) return;
  const bool edited = !same_stamp(&watch->loaded, &(app_file_stamp){0});
  watch->loaded = stamp;
  reload(w, edited);
}

/* ---- Out. No file that the user has not named is ever replaced. ---- */

static file_name unused_name(const char *stem, int stem_length, const char *extension) {
  file_name name;
  tg_format(name.text, sizeof name.text, "%.*s%s", stem_length, stem, extension);
  for (int copy = 2; tg_os_stat_link(name.text).kind || app_path_is_claimed(name.text); copy++)
    tg_format(name.text, sizeof name.text, "%.*s-%d%s", stem_length, stem, copy, extension);
  return name;
}

// MODEL-STEP, in the working folder.
static file_name name_for_now(const app_window *w, const char *extension) {
  const char *model = tg_os_file_name(w->player->model->name);
  int kept = (int)strlen(model) - (tg_path_has_extension(model, ".tg") ? 3 : 0);
  if (kept > 80) kept = 80;
  while (kept > 0 && (model[kept] & 0xc0) == 0x80) kept--; // not in the middle of a letter
  char stem[128];
  const int length = tg_format(stem, sizeof stem, "%.*s-%llu", kept, model,
                               (unsigned long long)tg_sim_steps(w->player->sim));
  wchar_t letters[sizeof stem];
  const bool utf8 = tg_os_wide_characters(stem, letters, TG_COUNT(letters)) >= 0;
  for (char *c = stem; *c; c++)
    if (!isalnum((unsigned char)*c) && !(utf8 && *c & 0x80) && (*c != '-' || c == stem)) *c = '_';
  return unused_name(stem, length, extension);
}

void app_save_screenshot(app_window *w) {
  const tg_size size = app_picture_pixels(w);
  const file_name name = name_for_now(w, ".png");
  tg_error error;
  uint8_t *rgba = calloc((size_t)size.width * (size_t)size.height + 1, 4);
  const bool ok = (rgba || tg_fail_memory(&error)) &&
                  tg_view_render(w->player->view, size.width, size.height, 0, rgba, &error) &&
                  tg_png_write(name.text, rgba, size.width, size.height, &error);
  free(rgba);
  w->player->pace.started = false;
  if (app_try(w, ok, &error)) app_notice(w, "Saved %s", name.text);
}

void app_save_checkpoint(app_window *w) {
  const file_name name = name_for_now(w, ".npz");
  tg_error error;
  if (app_try(w, tg_checkpoint_save(w->player->sim, name.text, &error), &error))
    app_notice(w, "Saved %s", name.text);
}

static bool write_recording(app_window *w, const char *path, bool announce, tg_error *error) {
  const tg_play_history *history = &w->player->history;
  char *text = tg_recording_text(w->player->sim, history->params, history->seed, &history->inputs,
                                 history->steps, error);
  const bool ok = text && tg_file_write(path, text, strlen(text), error);
  free(text);
  if (ok && announce) app_notice(w, "Recorded %llu steps in %s", (unsigned long long)history->steps, path);
  return ok;
}

static const char *why_not_replayable(const tg_play_history *history) {
  return history->resampled ? "this run's ground was resampled when the grid was re-centred, so it cannot be "
                              "replayed; a checkpoint holds it"
                            : "this run did not begin at step 0 of the model as it is now, so it cannot be "
                              "replayed; a restart begins one that can";
}

void app_save_recording(app_window *w) {
  const tg_play_history *history = &w->player->history;
  tg_error error;
  app_try(w,
          history->replayable ? write_recording(w, name_for_now(w, ".txt").text, true, &error)
                              : tg_fail(&error, TG_ERROR_INPUT, "%s", why_not_replayable(history)),
          &error);
}

// A recording holds one model on one grid, so each later run gets a numbered file beside the first.
static const char *record_path(app_window *w) {
  app_record *record = &w->record;
  if (record->path[0]) return record->path;
  const char *path = w->options->record;
  const char *dot = strrchr(tg_os_file_name(path), '.'), *extension = dot ? dot : path + strlen(path);
  tg_format(record->path, sizeof record->path, "%s",
            w->recordings++ ? unused_name(path, (int)(extension - path), extension).text : path);
  return record->path;
}

// The file is written whole each time, so a long recording waits longer: it takes at most 1% of the time.
void app_keep_recording(app_window *w) {
  const tg_play_history *history = &w->player->history;
  app_record *record = &w->record;
  if (!w->options->record || !history->replayable || w->now < record->due ||
      (history->steps == record->steps && history->inputs.count == record->inputs))
    return;
  const double started = tg_seconds();
  tg_error error;
  app_try(w, write_recording(w, record_path(w), false, &error), &error);
  record->steps = history->steps;
  record->inputs = history->inputs.count;
  record->due = started + fmax(RECORD_SECONDS, 100 * (tg_seconds() - started));
}

void app_finish_recording(app_window *w) {
  if (!w->options->record || !w->player) return;
  const tg_play_history *history = &w->player->history;
  const bool wanted = !w->recordings || history->steps || history->inputs.count;
  tg_error error;
  if (wanted && !history->replayable)
    app_notice(w, "Not recorded: %s", why_not_replayable(history));
  else if (wanted && !app_try(w, write_recording(w, record_path(w), true, &error), &error) &&
           w->record_failure.status == TG_OK)
    w->record_failure = error;
  w->record = (app_record){0};
}
