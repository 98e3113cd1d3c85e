// The files that a run leaves behind: --save, --image and --difference-map.
#include "app/collection.h"
#include "app/drive.h"
#include "app/output.h"
#include "io/io.h"

#include <math.h>
#include <stdlib.h>

// A run that stopped early has no result, and must not replace a good file.
static bool keeps(const app_drive *drive, tg_status outcome) { return outcome == TG_OK && drive->last; }

static bool read_level(const app_options *options, float *level, tg_error *error) {
  *level = NAN;
  return !options->level || app_parse_float(options->level, "--level", level, error);
}

static bool begin_saves(void *state, app_drive *drive, tg_error *error) {
  (void)state;
  const app_pairs *saves = &drive->options->saves;
  bool has_mesh = false;
  for (const app_pair *save = saves->items; save < saves->items + saves->count; save++) {
    const int field = tg_sim_find_field(drive->sim, save->name, error);
    if (field < 0) return false;
    if (!tg_path_has_extension(save->value, ".npy") &&
        !tg_splitter_may_gather(drive->sim->splitter, tg_sim_field_cells(drive->sim, field),
                                "--save to anything but .npy", error))
      return false;
    if (app_is_collection(save->value)) continue; // series.c checks it
    has_mesh |= tg_path_is_mesh(save->value);
    if (!tg_raster_check_writable(save->value, error) ||
        !tg_isosurface_check(save->value,
                             tg_sim_grid_depth(drive->sim, drive->sim->model->fields[field].grid), error) ||
        (tg_sim_field_size(drive->sim, field).depth > 1 && !tg_volume_check_format(save->value, error)))
      return false;
  }
  if (drive->options->level && !has_mesh)
    return tg_fail(error, TG_ERROR_INPUT, "--level needs --save FIELD=FILE.stl or FILE.obj");
  return read_level(drive->options, &(float){0}, error);
}

bool app_save_field(const app_options *options, tg_sim *sim, const char *name, const char *path,
                    tg_error *error) {
  float level;
  if (tg_path_is_mesh(path))
    return read_level(options, &level, error) && tg_sim_save_surface(sim, name, level, path, error);
  const int field = tg_sim_find_field(sim, name, error);
  if (field < 0) return false;
  if (tg_path_has_extension(path, ".npy")) return tg_npy_save(sim, field, path, error);
  tg_raster raster;
  const bool ok = tg_sim_raster(sim, name, &raster, error) && tg_raster_write(path, &raster, name, error);
  tg_raster_free(&raster);
  return ok;
}

static bool end_saves(void *state, app_drive *drive, tg_status outcome, tg_error *error) {
  (void)state;
  if (drive->options->save_every.given) return true; // the series has the last step too
  const app_pairs *saves = &drive->options->saves;
  bool ok = true;
  for (int i = 0; keeps(drive, outcome) && i < saves->count; i++)
    ok &= app_save_field(drive->options, drive->sim, saves->items[i].name, saves->items[i].value, error);
  return ok;
}

const app_task app_save_task = {0, begin_saves, NULL, end_saves};

static bool begin_image(void *state, app_drive *drive, tg_error *error) {
  tg_view **view = state;
  if (!drive->options->image) return true;
  if (!app_check_png_path("--image", drive->options->image, error)) return false;
  *view = app_view_create(drive->options, drive->sim, error);
  return *view;
}

static bool write_image(const app_options *options, tg_view *view, tg_error *error) {
  const app_size size = app_frame_size(options, view);
  uint8_t *rgba = calloc((size_t)size.width * (size_t)size.height, 4);
  const bool ok = (rgba || tg_fail_memory(error)) &&
                  tg_view_render(view, size.width, size.height, 0, rgba, error) &&
                  tg_png_write(options->image, rgba, size.width, size.height, error);
  free(rgba);
  return ok;
}

static bool end_image(void *state, app_drive *drive, tg_status outcome, tg_error *error) {
  tg_view *view = *(tg_view **)state;
  const bool ok = !view || !keeps(drive, outcome) || write_image(drive->options, view, error);
  tg_view_destroy(view);
  return ok;
}

const app_task app_image_task = {sizeof(tg_view *), begin_image, NULL, end_image};

static bool begin_map(void *state, app_drive *drive, tg_error *error) {
  (void)state;
  return app_check_png_path("--difference-map", drive->options->difference_map, error);
}

static bool end_map(void *state, app_drive *drive, tg_status outcome, tg_error *error) {
  (void)state, (void)outcome;
  return app_write_map(drive->options, &drive->verifier->report, error);
}

const app_task app_map_task = {0, begin_map, NULL, end_map};
