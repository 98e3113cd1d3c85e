// Terrain in the window: a grid in the picture's shape, re-centring it, and the credit for its data.
#include "app/window/viewer.h"

#include "app/rasters.h"
#include "io/georeference.h"
#include "play/land.h"

enum { COLUMNS_WITHOUT_A_GPU = 384 };

static float picture_aspect(const app_window *w) {
  const tg_size pixels = app_picture_pixels(w);
  return pixels.width > 0 && pixels.height > 0 ? (float)pixels.width / (float)pixels.height : 1;
}

// 0 if the model's view asks for none.
static int columns_for(const app_window *w, const tg_model *model) {
  const int asked = tg_model_window_columns(model);
  const bool slow = w->device->software || w->options->backend == TG_BACKEND_CPU;
  return slow && asked > COLUMNS_WITHOUT_A_GPU ? COLUMNS_WITHOUT_A_GPU : asked;
}

bool app_prepare_land(app_window *w, tg_error *error) {
  tg_sim_desc *desc = &w->job.desc;
  const int columns = w->job.model ? columns_for(w, w->job.model) : 0;
  if (columns && !desc->width && !desc->load_count && !w->options->resume) {
    const tg_size size = tg_grid_for_picture(columns, picture_aspect(w));
    desc->width = size.width;
    desc->height = size.height;
    if (columns < tg_model_window_columns(w->job.model))
      fprintf(stderr, "twingrid: with no GPU at work the grid is %d x %d; --size makes it larger\n",
              size.width, size.height);
  }
  w->on_tiles = w->options->place;
  return app_job_load_place(&w->job, w->options, error);
}

bool app_fit_land(app_window *w, tg_error *error) {
  const int columns = columns_for(w, w->player->model);
  const tg_size size = tg_grid_for_picture(columns, picture_aspect(w));
  return !columns || tg_player_resize(w->player, size.width, size.height, error);
}

void app_recentre(app_window *w) {
  const app_options *options = w->options;
  const int wanted = options->size.width ? options->size.width : columns_for(w, w->player->model);
  const int columns = wanted ? wanted : w->player->sim->sizes[0].width;
  const double deepest =
      1 + (options->max_zoom.given ? (double)options->max_zoom.value : TG_PUBLIC_TILES_ZOOM);
  tg_move move;
  tg_raster tiles = {0};
  tg_error error;
  bool ok = tg_player_plan_move(w->player, picture_aspect(w), columns, deepest, &move, &error);
  // Only someone who named a place has asked for downloads.
  const bool fetches = ok && move.has_place && w->on_tiles;
  if (fetches)
    ok = app_raster_from_tiles(options, move.place, move.size.width, move.size.height, &tiles, &error);
  ok = ok && tg_player_move_grid(w->player, &move, fetches ? &tiles : NULL, &error);
  tg_raster_free(&tiles);
  if (!app_try(w, ok, &error)) return;
  app_readings_restart(w);
  if (fetches)
    app_notice(w, "Centred on %.5f,%.5f,%.3g", move.place.latitude, move.place.longitude, move.place.zoom);
  else
    app_notice(w, "Centred the grid on the view");
}

void app_draw_credit(const app_window *w) {
  const tg_raster *ground = tg_sim_loaded_elevation(w->player->sim);
  tg_georeference where;
  if (!ground || !tg_raster_get_georeference(ground, &where) || !*where.attribution) return;
  const ui_box picture = app_picture_box(w);
  const float wrap = picture.width - 16;
  if (wrap < 80) return;
  const ui_point size = ui_measure(UI_SMALL, where.attribution, wrap);
  const ui_box box = {picture.width - size.x - 12, picture.height - size.y - 6, size.x + 12, size.y + 6};
  ui_begin_pane("credit", picture, 0, 0, true);
  ui_fill(box, UI_CARD, 0);
  ui_text(ui_inset(box, 6, 3), UI_SMALL, UI_DIM, where.attribution, wrap);
  ui_end_pane();
}
