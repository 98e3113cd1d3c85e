// The line of JSON that Ctrl+J prints, for scripts and tests.
#include "app/window/viewer.h"

static void put_number(tg_text *out, const char *before, const char *name, float value) {
  tg_text_printf(out, "%s", before);
  tg_text_json_string(out, name);
  tg_text_printf(out, ":");
  tg_text_json_float(out, value);
}

static const char *truth(bool value) { return value ? "true" : "false"; }

static void put_run(tg_text *out, const tg_player *player, uint64_t hash) {
  const tg_sim *sim = player->sim;
  tg_text_printf(out,
                 "\"steps\":%llu,\"hash\":\"%016llx\",\"seed\":%u,\"width\":%d,\"height\":%d,\"paused\":%s",
                 (unsigned long long)tg_sim_steps(sim), (unsigned long long)hash, sim->seed,
                 sim->sizes[0].width, sim->sizes[0].height, truth(player->paused));
  put_number(out, ",", "speed", player->speed);
  app_json_text(out, "model", player->model->name);
  app_json_text(out, "backend", tg_backend_name(sim->backend));
  app_json_text(out, "device", tg_sim_device_name(sim));
  app_json_text(out, "view", player->view->decl->name);
  app_json_text(out, "brush", player->brush < 0 ? NULL : player->model->brushes[player->brush].name);
  tg_text_printf(out, ",\"parameters\":{");
  for (int i = 0; i < player->model->param_count; i++)
    put_number(out, i ? "," : "", player->model->params[i].name, sim->params[i]);
  tg_text_printf(out, "}");
}

static void put_window(tg_text *out, const app_window *w) {
  static const char *const verdicts[] = {"starting", "pass", "fail", "error"};
  const tg_size picture = app_picture_pixels(w);
  tg_text_printf(out, ",\"picture\":[%d,%d],\"full_screen\":%s", picture.width, picture.height,
                 truth(app_surface_is_full(&w->surface)));
  put_number(out, ",", "render_scale", w->player->view->scale);
  put_number(out, ",", "frames_per_second",
             w->player->pace.frame > 0 ? (float)(1 / w->player->pace.frame) : 0);
  app_json_text(out, "problem", w->problem[0] ? w->problem : NULL);
  if (w->land.download) {
    const tg_tile_progress *progress = app_download_progress(w->land.download);
    tg_text_printf(out, ",\"tiles\":{\"done\":%d,\"count\":%d}", progress->done, progress->count);
  }
  app_json_text(out, "plotted",
                w->player->model->state_count ? w->player->model->fields[w->readings.field].name : NULL);
  const tg_hover *hover = &w->readings.hover;
  if (hover->hit) {
    tg_text_printf(out, ",\"pointer\":{\"x\":%d,\"y\":%d,\"values\":{", hover->x, hover->y);
    for (int i = 0; i < hover->count; i++)
      put_number(out, i ? "," : "", w->player->model->fields[hover->fields[i]].name, hover->values[i]);
    tg_text_printf(out, "}}");
  }
  if (w->check) {
    tg_text_printf(out, ",\"cross_check\":{\"agreed_through\":%llu",
                   (unsigned long long)w->check_status.agreed);
    app_json_text(out, "verdict", verdicts[w->check_status.verdict]);
    app_json_text(out, "message", w->check_status.text);
    tg_text_printf(out, "}");
  }
}

void app_print_status(app_window *w) {
  tg_error error;
  uint64_t hash;
  if (!app_try(w, tg_sim_hash(w->player->sim, &hash, &error), &error)) return;
  app_read_hover(w);
  tg_text out = {0};
  tg_text_printf(&out, "{");
  put_run(&out, w->player, hash);
  put_window(&out, w);
  tg_text_printf(&out, "}\n");
  app_try(w, app_print(&out, &error), &error);
  fflush(stdout);
}
