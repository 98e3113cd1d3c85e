// What both a key and a button of the panel can do.
#include "app/window/viewer.h"

#include "app/output.h"
#include "base/clock.h"

#include <math.h>
#include <stdlib.h>

void app_toggle_pause(app_window *w) { w->player->paused = !w->player->paused; }

void app_single_step(app_window *w) {
  tg_error error;
  w->player->paused = true;
  app_try(w, tg_player_step(w->player, 1, &error), &error);
}

void app_restart(app_window *w) {
  tg_error error;
  app_try(w, tg_player_reset(w->player, w->player->sim->seed, &error), &error);
}

void app_toggle_full_screen(app_window *w) {
  if (w->unattended)
    app_set_unattended(w, false);
  else
    app_surface_set_full(&w->surface, !app_surface_is_full(&w->surface));
}

void app_set_unattended(app_window *w, bool unattended) {
  w->unattended = unattended;
  w->gallery.open = w->keys_shown = false;
  app_surface_set_full(&w->surface, unattended);
  glfwSetInputMode(w->surface.window, GLFW_CURSOR, unattended ? GLFW_CURSOR_HIDDEN : GLFW_CURSOR_NORMAL);
}

void app_show_view(app_window *w, const char *name) {
  tg_error error;
  app_try(w, tg_player_show(w->player, name, &error), &error);
}

static bool move_to(app_window *w, tg_backend backend) {
  tg_error error;
  app_stop_check(w);
  if (!app_try(w, tg_player_move_to(w->player, backend, &error), &error)) return false;
  w->job.desc.backend = backend;
  app_notice(w, "The run goes on, on the %s back end", tg_backend_name(w->player->sim->backend));
  return true;
}

void app_choose_backend(app_window *w, tg_backend backend) {
  if (!move_to(w, backend)) return;
  w->moved_for_check = false;
  if (backend == TG_BACKEND_CPU) w->wants_check = false;
}

/* ---- The cross-check ---- */

// It needs a GPU back end to check, so a run that is on the CPU unasked moves there for the while.
void app_toggle_check(app_window *w) {
  w->wants_check = !w->wants_check;
  if (w->wants_check && w->player->sim->backend == TG_BACKEND_CPU && w->options->backend != TG_BACKEND_CPU)
    w->wants_check = w->moved_for_check =
        move_to(w, w->device->software ? TG_BACKEND_FRAGMENT : TG_BACKEND_AUTO);
  else if (!w->wants_check && w->moved_for_check)
    app_choose_backend(w, TG_BACKEND_CPU);
  app_follow_check(w);
}

void app_stop_check(app_window *w) {
  app_cross_check_stop(w->check);
  w->check = NULL;
  w->check_status = (app_check_status){0};
  if (w->device) tg_texture_free(w->device, &w->marks);
}

// Several texels a cell keep a lone mark's edges sharp under the linear filter. On a large grid, a texel is
// marked if any of its cells is, so that none is lost.
static bool make_marks(app_window *w, tg_error *error) {
  const tg_size grid = tg_sim_field_size(w->player->sim, w->check_status.field);
  const double scale = fmin(1024 / fmax(grid.width, grid.height), 64);
  const int width = (int)ceil(grid.width * scale), height = (int)ceil(grid.height * scale);
  uint8_t(*rgba)[4] = calloc((size_t)width * (size_t)height, 4);
  if (!rgba) return tg_fail_memory(error);
  for (size_t i = 0; i < (size_t)width * (size_t)height; i++)
    memcpy(rgba[i], (const uint8_t[]){255, 32, 64, 0}, 4);
  for (int64_t y = 0; y < grid.height; y++) {
    for (int64_t x = 0; x < grid.width; x++) {
      if (!w->check_status.marks[y * grid.width + x]) continue;
      const int64_t top = y * height / grid.height, left = x * width / grid.width;
      for (int64_t v = top; v == top || v < (y + 1) * height / grid.height; v++)
        for (int64_t u = left; u == left || u < (x + 1) * width / grid.width; u++)
          rgba[v * width + u][3] = 200;
    }
  }
  w->marks = (tg_texture){.format = GL_RGBA8, .width = width, .height = height};
  const bool ok = tg_texture_create(w->device, &w->marks, rgba, error);
  free(rgba);
  return ok;
}

void app_follow_check(app_window *w) {
  tg_error error;
  if (w->check && !w->wants_check) app_stop_check(w);
  if (!w->check && w->wants_check) {
    w->check = app_cross_check_start(w->player, &error);
    w->wants_check = app_try(w, w->check, &error);
  }
  if (!w->check) return;
  const app_check_status before = w->check_status;
  w->check_status = app_cross_check_poll(w->check, tg_seconds());
  if (strcmp(before.text, w->check_status.text) != 0) w->stirred = tg_seconds();
  if (w->check_status.verdict == before.verdict || w->check_status.verdict <= APP_CHECK_AGREES) return;
  app_notice(w, "%s", w->check_status.text);
  if (w->check_status.verdict != APP_CHECK_DIFFERS) return;
  w->player->paused = true;
  app_try(w, make_marks(w, &error), &error);
}

/* ---- The status line ---- */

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
