// The line of JSON that Ctrl+J prints, for scripts and tests.
#include "app/window/viewer.h"

static void put_run(tg_json *json, const tg_player *player, uint64_t hash) {
  const tg_sim *sim = player->sim;
  tg_json_uint(json, "steps", tg_sim_steps(sim));
  app_json_hash(json, hash);
  tg_json_uint(json, "seed", sim->seed);
  app_json_size(json, sim);
  tg_json_bool(json, "paused", player->paused);
  tg_json_float(json, "speed", player->speed);
  tg_json_string(json, "model", player->model->name);
  app_json_backend(json, sim);
  tg_json_bool(json, "reports_resets", sim->device && sim->device->reset_status);
  tg_json_string(json, "view", player->view->decl->name);
  tg_json_string(json, "brush", player->brush < 0 ? NULL : player->model->brushes[player->brush].name);
  tg_json_object(json, "parameters");
  for (int i = 0; i < player->model->param_count; i++)
    tg_json_float(json, player->model->params[i].name, sim->params[i]);
  tg_json_end(json);
}

static void put_pointer(tg_json *json, const tg_model *model, const tg_hover *hover) {
  tg_json_object(json, "pointer");
  tg_json_int(json, "x", hover->x);
  tg_json_int(json, "y", hover->y);
  if (hover->z >= 0) tg_json_int(json, "z", hover->z);
  tg_json_object(json, "values");
  for (int i = 0; i < hover->count; i++)
    tg_json_float(json, model->fields[hover->fields[i]].name, hover->values[i]);
  tg_json_end(json);
  tg_json_end(json);
}

static void put_window(tg_json *json, const app_window *w) {
  static const char *const verdicts[] = {"starting", "pass", "fail", "error"};
  const tg_model *model = w->player->model;
  const tg_blow_up *blow_up = app_blow_up(w);
  const tg_size picture = app_picture_pixels(w);
  tg_json_array(json, "picture");
  tg_json_int(json, NULL, picture.width);
  tg_json_int(json, NULL, picture.height);
  tg_json_end(json);
  tg_json_bool(json, "full_screen", app_surface_is_full(&w->surface));
  tg_json_float(json, "render_scale", w->player->view->scale);
  tg_json_float(json, "frames_per_second",
                w->player->pace.frame > 0 ? (float)(1 / w->player->pace.frame) : 0);
  tg_json_string(json, "problem", w->problem[0] ? w->problem : blow_up ? blow_up->cause : NULL);
  tg_blow_up_json(json, "blow_up", model, blow_up ? blow_up : &(tg_blow_up){0});
  tg_json_bool(json, "following", w->land.following);
  if (w->land.download) {
    const tg_tile_progress *progress = app_download_progress(w->land.download);
    tg_json_object(json, "tiles");
    tg_json_int(json, "done", progress->done);
    tg_json_int(json, "count", progress->count);
    tg_json_end(json);
  }
  tg_json_string(json, "plotted", model->state_count ? model->fields[w->readings.field].name : NULL);
  if (w->readings.hover.hit) put_pointer(json, model, &w->readings.hover);
  if (w->check) {
    tg_json_object(json, "cross_check");
    tg_json_uint(json, "agreed_through", w->check_status.agreed);
    tg_json_string(json, "verdict", verdicts[w->check_status.verdict]);
    tg_json_string(json, "message", w->check_status.text);
    tg_json_end(json);
  }
}

void app_print_status(app_window *w) {
  tg_error error;
  uint64_t hash;
  if (!app_try(w, tg_sim_hash(w->player->sim, &hash, &error), &error)) return;
  const tg_controls *controls = tg_player_controls(w->player, &error);
  if (!app_try(w, controls, &error)) return;
  app_look_for_blow_up(w);
  app_read_hover(w);
  tg_json json = {0};
  tg_json_object(&json, NULL);
  put_run(&json, w->player, hash);
  app_try(w, tg_sim_put_time(w->player->sim, &json, &error), &error);
  tg_controls_json(&json, "controls", w->player, controls);
  put_window(&json, w);
  tg_json_end(&json);
  app_try(w, app_print_json(&json, &error), &error);
  fflush(stdout);
}
