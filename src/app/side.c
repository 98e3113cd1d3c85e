#include "app/side.h"

#include "app/series.h"
#include "base/base.h"
#include "io/io.h"
#include "os/os.h"

#include <ctype.h>
#include <stdlib.h>

static void series_path(const char *name, uint64_t step, char *path, size_t size) {
  app_series p = {0, 0, ""};
  app_series_find(name, &p);
  tg_format(path, size, "%.*s%0*llu%s", p.prefix, name, p.digits, (unsigned long long)step, p.suffix);
}

static int by_step(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

typedef struct listing {
  app_side *side;
  int prefix;
  tg_text steps; // the bytes of an array
} listing;

static bool add_step(void *context, const char *found) {
  listing *list = context;
  const uint64_t step = strtoull(found + list->prefix, NULL, 10);
  char path[4096];
  series_path(list->side->name, step, path, sizeof path);
  if (strcmp(path, found) == 0) tg_text_append(&list->steps, (const char *)&step, sizeof step);
  return true;
}

static bool list_series(app_side *side, app_series p, tg_error *error) {
  tg_text wildcard = {0};
  tg_wildcard_quote(&wildcard, side->name, (size_t)p.prefix);
  tg_text_printf(&wildcard, "#*");
  listing list = {.side = side, .prefix = p.prefix, .steps.failed = wildcard.failed};
  if (!wildcard.failed) tg_wildcard_list(wildcard.data, add_step, &list);
  tg_text_free(&wildcard);
  const int count = (int)(list.steps.size / sizeof *side->steps);
  side->steps = (uint64_t *)tg_text_take(&list.steps, error);
  if (!side->steps) return false;
  side->step_count = count;
  qsort(side->steps, (size_t)side->step_count, sizeof *side->steps, by_step);
  for (int i = 0; i < side->step_count; i++) {
    char path[4096];
    series_path(side->name, side->steps[i], path, sizeof path);
    if (!app_claim_data("the input", path, NULL, error)) return false;
  }
  return side->step_count || tg_fail(error, TG_ERROR_INPUT, "no file matches the series '%s'", side->name);
}

// A pipe is left unread, since it could not be read again.
static bool is_zip(const char *path) {
  FILE *file = tg_os_is_file(path) ? tg_os_open(path, TG_OS_READ) : NULL;
  char start[4];
  const bool zip =
      file && fread(start, sizeof start, 1, file) == 1 && memcmp(start, "PK\3\4", sizeof start) == 0;
  if (file) fclose(file);
  return zip;
}

static bool open_checkpoint(app_side *side, tg_error *error) {
  side->job.model = tg_checkpoint_model(side->name, error);
  if (!side->job.model) return false;
  // Only the state is wanted, so any shaders that the run had are left out.
  tg_shader none[TG_MAX_PASSES];
  tg_sim_desc desc = {.model = side->job.model, .backend = TG_BACKEND_CPU, .shaders = none};
  for (const char *pass; (pass = tg_pass_name(desc.model, desc.shader_count));)
    none[desc.shader_count++] = (tg_shader){.pass = pass};
  side->sim = tg_checkpoint_resume(side->name, &desc, error);
  return side->sim;
}

bool app_side_open(app_side *side, const char *name, const app_options *options, tg_error *error) {
  *side = (app_side){.name = name};
  const bool exists = tg_os_exists(name);
  app_series p;
  side->is_series = !exists && app_series_find(name, &p);
  if (side->is_series) return list_series(side, p, error);
  side->is_checkpoint = is_zip(name);
  if (side->is_checkpoint) return open_checkpoint(side, error);
  side->is_model = tg_path_has_extension(name, ".tg") || (!exists && !strpbrk(name, "./"));
  if (!side->is_model) return true;
  if (!app_job_open(&side->job, options, name, error)) return false;
  if (options->backend == TG_BACKEND_AUTO) side->job.desc.backend = TG_BACKEND_CPU;
  return true;
}

static bool take_channel(const tg_dump *dump, size_t channel, bool flipped, tg_plane *plane,
                         tg_error *error) {
  const size_t width = (size_t)dump->width, height = (size_t)dump->height, cells = tg_plane_cells(plane);
  plane->is_volume = dump->depth;
  plane->exact = dump->exact ? malloc(cells * sizeof *plane->exact) : NULL;
  plane->missing = dump->missing ? malloc(cells) : NULL;
  if ((dump->exact && !plane->exact) || (dump->missing && !plane->missing)) return tg_fail_memory(error);
  for (size_t row = 0, to = 0; to < cells; row++)
    for (size_t x = 0; x < width; x++, to++) {
      const size_t from =
          ((flipped ? row + height - 1 - 2 * (row % height) : row) * width + x) * (size_t)dump->channels +
          channel;
      plane->values[to] = dump->missing && dump->missing[from] ? NAN : dump->values[from];
      if (dump->exact) plane->exact[to] = dump->exact[from];
      if (dump->missing) plane->missing[to] = dump->missing[from];
    }
  return true;
}

static bool split_dump(const tg_dump *dump, bool flipped, tg_state *state, tg_error *error) {
  for (size_t channel = 0; channel < (size_t)dump->channels; channel++) {
    char name[32];
    tg_format(name, sizeof name, "channel %zu", channel);
    if (channel < 4) tg_format(name, sizeof name, "%c", "rgba"[channel]);
    if (!tg_state_add(state, dump->channels == 1 ? "value" : name,
                      (tg_size){{dump->width, dump->height, dump->depth}}, error) ||
        !take_channel(dump, channel, flipped, &state->planes[state->count - 1], error))
      return false;
  }
  return true;
}

static bool model_state(app_side *side, const app_options *options, uint64_t step, tg_size size,
                        tg_state *state, tg_error *error) {
  if (!side->sim && !side->job.desc.width) {
    side->job.desc.width = size.width;
    side->job.desc.height = size.height;
    side->job.desc.depth = size.depth;
  }
  if (!side->sim) side->sim = app_job_start(&side->job, options, (tg_sim_options){0}, error);
  return side->sim && tg_sim_step(side->sim, step - tg_sim_steps(side->sim), error) &&
         tg_state_read(state, side->sim, error);
}

bool app_side_state(app_side *side, const app_options *options, uint64_t step, tg_size size, int axes,
                    tg_state *state, tg_error *error) {
  if (side->is_model) return model_state(side, options, step, size, state, error);
  if (side->is_checkpoint) return tg_state_read(state, side->sim, error);
  char path[4096];
  if (side->is_series) series_path(side->name, step, path, sizeof path);
  if (!axes && options->size.width) axes = options->size.depth ? TG_AXES : TG_FLAT_AXES;
  tg_dump dump = {0};
  const bool ok = tg_dump_read(side->is_series ? path : side->name, options->size, axes, &dump, error) &&
                  split_dump(&dump, side->flipped, state, error);
  if (ok && !side->has_been_read && dump.channels == 2 && !tg_path_has_extension(side->name, ".npy"))
    fprintf(stderr, "twingrid: '%s' is half as long as RGBA32F, so it is read as RG32F, not as half floats\n",
            side->name);
  side->has_been_read = true;
  side->kind = dump.kind;
  side->bands = dump.bands;
  memcpy(side->transform, dump.transform, sizeof side->transform);
  tg_dump_free(&dump);
  return ok;
}

void app_side_close(app_side *side) {
  tg_sim_destroy(side->sim);
  app_job_close(&side->job);
  free(side->steps);
}
