// --save-every: each --save field as a series, numbered by step, and ending with the last.
#include "app/series.h"

#include "app/collection.h"
#include "app/drive.h"
#include "app/output.h"
#include "os/os.h"

#include <stdlib.h>

bool app_series_find(const char *name, app_series *found) {
  for (const char *percent = name; (percent = strchr(percent, '%')); percent++) {
    const size_t digits = strspn(percent + 1, "0123456789");
    if (digits > 2 || percent[1 + digits] != 'd') continue;
    *found = (app_series){(int)(percent - name), (int)strtol(percent + 1, NULL, 10), percent + digits + 2};
    return true;
  }
  return false;
}

char *app_series_path(const char *name, uint64_t number, tg_error *error) {
  const char *extension = strrchr(tg_os_file_name(name), '.');
  if (!extension) extension = name + strlen(name);
  app_series series = {(int)(extension - name), 6, extension};
  const char *joint = app_series_find(name, &series) ? "" : "_";
  tg_text text = {0};
  tg_text_printf(&text, "%.*s%s%0*llu%s", series.prefix, name, joint, series.digits,
                 (unsigned long long)number, series.suffix);
  return tg_text_take(&text, error);
}

char *app_series_claim(const app_options *options, app_claim claim, tg_error *error) {
  char *path = app_series_path(claim.series, claim.number, error);
  if (!path || app_claim_output(options, path, claim, error)) return path;
  free(path);
  return NULL;
}

typedef struct series_task {
  app_collection *collections; // for each --save; its path is NULL unless that is a .pvd
} series_task;

// The model's time, or else the step.
static bool time_now(tg_sim *sim, double *time, tg_error *error) {
  *time = (double)tg_sim_steps(sim);
  return !sim->model->timestep_line || tg_sim_time(sim, time, error);
}

// The index is written whenever it has grown by an eighth, so that it can be opened during a long run.
static bool add_to_index(app_collection *collection, tg_sim *sim, tg_error *error) {
  double time;
  return time_now(sim, &time, error) && app_collection_add(collection, tg_sim_steps(sim), time, error) &&
         (collection->count % (1 + collection->count / 8) || app_collection_write(collection, error));
}

// Claims each field's file for a step and, if `writing`, saves it.
static bool claim_step(const series_task *task, app_drive *drive, uint64_t step, bool writing,
                       tg_error *error) {
  for (int i = 0; i < drive->options->saves.count; i++) {
    const app_pair *save = &drive->options->saves.items[i];
    app_collection *collection = &task->collections[i];
    const app_claim claim = {
        .option = "--save", .meaning = save->name, .series = save->value, .number = step};
    char *path = app_series_path(collection->path ? collection->series : save->value, step, error);
    const bool ok = path && app_claim_output(drive->options, path, claim, error) &&
                    (!writing || (app_save_field(drive->options, drive->sim, save->name, path, error) &&
                                  (!collection->path || add_to_index(collection, drive->sim, error))));
    free(path);
    if (!ok) return false;
  }
  return true;
}

static bool open_collections(series_task *task, const app_drive *drive, tg_error *error) {
  const app_options *options = drive->options;
  task->collections = calloc((size_t)options->saves.count + 1, sizeof *task->collections);
  if (!task->collections) return tg_fail_memory(error);
  for (int i = 0; i < options->saves.count; i++) {
    const app_pair *save = &options->saves.items[i];
    if (!app_is_collection(save->value)) continue;
    if (!options->save_every.given)
      return tg_fail(error, TG_ERROR_INPUT,
                     "a .pvd lists a series, so it needs --save-every; for one step, save a .vti");
    if (app_series_find(save->value, &(app_series){0}))
      return tg_fail(error, TG_ERROR_INPUT, "a .pvd is one file, so its name takes no number");
    if (!app_claim_output(
            options, save->value,
            (app_claim){
                .option = "--save", .meaning = save->name, .series = save->value, .number = UINT64_MAX},
            error) ||
        !app_collection_open(&task->collections[i], save->value, drive->first_step, error))
      return false;
  }
  return true;
}

static bool begin_series(void *state, app_drive *drive, tg_error *error) {
  const app_count every = drive->options->save_every;
  if (!open_collections(state, drive, error)) return false;
  if (!every.given) return true;
  if (!drive->options->saves.count)
    return tg_fail(error, TG_ERROR_INPUT, "--save-every needs --save FIELD=FILE");
  uint64_t done = (every.value - drive->first_step % every.value) % every.value;
  for (int i = 0; i < APP_CLAIMED_AHEAD && done < drive->job->steps; i++) {
    if (!claim_step(state, drive, drive->first_step + done, false, error)) return false;
    done = every.value < UINT64_MAX - done ? done + every.value : UINT64_MAX;
  }
  return claim_step(state, drive, drive->first_step + drive->job->steps, false, error);
}

static bool visit_series(void *state, app_drive *drive, uint64_t *next, tg_error *error) {
  const app_options *options = drive->options;
  if (!options->save_every.given || !drive->last) return true;
  if (!app_due(drive, options->save_every.value, next) && drive->done < drive->job->steps) return true;
  return claim_step(state, drive, drive->first_step + drive->done, true, error);
}

// Even a run that failed leaves an index of the files that it wrote.
static bool end_series(void *state, app_drive *drive, tg_status outcome, tg_error *error) {
  (void)outcome;
  app_collection *collections = ((series_task *)state)->collections;
  bool ok = true;
  for (int i = 0; collections && i < drive->options->saves.count; i++) {
    ok = ok && (!collections[i].count || app_collection_write(&collections[i], error));
    app_collection_free(&collections[i]);
  }
  free(collections);
  return ok;
}

const app_task app_series_task = {sizeof(series_task), begin_series, visit_series, end_series};
