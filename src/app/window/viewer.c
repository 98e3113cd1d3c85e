// Opens the window, and runs its frames.
#include "app/window/viewer.h"

#include "app/commands.h"
#include "base/base.h"

#include <math.h>
#include <stdlib.h>

#define LARGEST_SIDE 16384
#define NOTICE_SECONDS 4.0
#define SETTLE_SECONDS 0.6 // a paused window goes on drawing for this long, so that its readings catch up
#define IDLE_POLL_SECONDS 0.1

ui_box app_window_box(const app_window *w) {
  const app_surface *s = &w->surface;
  return (ui_box){0, 0, (float)s->pixels.width / s->pixels_a_point,
                  (float)s->pixels.height / s->pixels_a_point};
}

tg_size app_picture_pixels(const app_window *w) {
  tg_size size = w->surface.pixels;
  if (w->panel_shown && !w->unattended)
    size.width -= (int)fminf(roundf(APP_PANEL_WIDTH * w->surface.pixels_a_point), (float)size.width);
  return size;
}

ui_box app_picture_box(const app_window *w) {
  ui_box box = app_window_box(w);
  box.width = (float)app_picture_pixels(w).width / w->surface.pixels_a_point;
  return box;
}

void app_notice(app_window *w, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tg_vformat(w->notice, sizeof w->notice, format, arguments);
  va_end(arguments);
  fprintf(stderr, "twingrid: %s\n", w->notice);
  w->stirred = tg_seconds();
  w->notice_until = w->stirred + NOTICE_SECONDS;
}

bool app_try(app_window *w, bool ok, const tg_error *error) {
  if (ok || !strcmp(w->problem, error->message)) return ok;
  tg_format(w->problem, sizeof w->problem, "%s", error->message);
  fprintf(stderr, "%s%s\n", error->line ? "" : "twingrid: ", error->message);
  w->stirred = tg_seconds();
  return false;
}

void app_model_opened(app_window *w, const char *path_or_name) {
  tg_player *player = w->player;
  char title[200];
  tg_format(title, sizeof title, "%.150s - twingrid", player->model->name);
  glfwSetWindowTitle(w->surface.window, title);
  app_watch_start(&w->watch, path_or_name);
  app_stop_download(w);
  app_readings_restart(w);
  app_fold_groups(w);
  w->watch.has_options = path_or_name && path_or_name == w->options->operands[0];
  if (w->trace.on) app_toggle_trace(w);
  w->doubts = (app_doubts){0};
  w->problem[0] = '\0';
  // Starting low spares a software renderer some very slow first frames.
  if (player->adapt_scale)
    player->view->scale =
        w->device->software && (player->view->shows == TG_SHOWS_SCENE || player->view->renderer->orbits)
            ? 0.5f
            : 1;
}

static void history_ends(tg_player *player, void *context) {
  (void)player;
  app_stop_check(context);
  app_finish_recording(context);
}

static bool create_player(app_window *w, tg_error *error) {
  const app_options *options = w->options;
  tg_player_desc desc = {.history_ends = history_ends, .context = w};
  if (!app_view_desc(options, &desc.view, error)) return false;
  if (options->cross_check && options->backend == TG_BACKEND_AUTO && w->device->software)
    w->job.desc.backend = TG_BACKEND_FRAGMENT; // `auto` would take the CPU, which leaves nothing to check
  w->job.desc.interrupted = app_wait_is_interrupted;
  w->job.desc.context = w;
  app_wait_begin(w, "Setting up the grid", false);
  desc.resumed = app_job_start(&w->job, options, (tg_sim_options){0}, error);
  w->wait = (app_wait){0};
  if (!desc.resumed) return false;
  desc.sim = w->job.desc;
  w->job.model = NULL; // the player's now
  w->player = tg_player_create(&desc, error);
  if (!w->player) return false;
  w->player->paused = options->paused;
  w->player->adapt_scale = options->render_scale == 0;
  return true;
}

static bool check_options(const app_options *options, tg_error *error) {
  if (options->render_scale != 0 && (options->render_scale < 0.1f || options->render_scale > 2))
    return tg_fail(error, TG_ERROR_INPUT, "--render-scale must be from 0.1 to 2, not %g",
                   options->render_scale);
  if (options->cross_check && options->backend == TG_BACKEND_CPU)
    return tg_fail(error, TG_ERROR_INPUT,
                   "--cross-check compares a GPU with the CPU, so it needs a GPU back end");
  if (options->frame.width > LARGEST_SIDE || options->frame.height > LARGEST_SIDE)
    return tg_fail(error, TG_ERROR_INPUT, "a window cannot be %d x %d", options->frame.width,
                   options->frame.height);
  if (options->record && options->resume)
    return tg_fail(error, TG_ERROR_INPUT, "--record is for a run from step 0, so it cannot go with --resume");
  return !options->record || tg_file_check_writable(options->record, error);
}

static bool open_window(app_window *w, tg_error *error) {
  const app_options *options = w->options;
  const char *usual = options->place ? "rain" : "pool";
  const char *model = options->operand_count ? options->operands[0] : options->resume ? NULL : usual;
  if (!check_options(options, error) || !app_job_open(&w->job, options, model, error)) return false;
  tg_error why;
  if (!app_surface_open(&w->surface, options->frame, &why))
    return tg_fail(error, why.status, "%s\nWithout a window, try: twingrid run %s --image picture.png",
                   why.message, model ? model : "MODEL");
  w->job.desc.device =
      tg_device_create(&(tg_device_desc){.get_proc_address = glfwGetProcAddress, .exclusive = true}, error);
  if (!w->job.desc.device || !tg_device_enter(w->job.desc.device, error)) return false;
  w->device = w->job.desc.device;
  if (!ui_open(w->surface.window)) return tg_fail_memory(error);
  app_input_listen(&w->input, &w->surface);
  // First, since a terrain's grid takes the picture's shape.
  if (options->full_screen) app_surface_set_full(&w->surface, true);
  if (options->unattended) app_set_unattended(w, true);
  if (!app_prepare_land(w, error) || !create_player(w, error)) return false;

  app_model_opened(w, model);
  app_note_doubts(w, w->job.doubted, &w->job.doubts);
  app_surface_show(&w->surface);
  tg_format(w->notice, sizeof w->notice, "%sScroll to zoom. F1 lists the keys.",
            w->player->brush < 0 ? "" : "Drag to stir things up. ");
  w->stirred = tg_seconds();
  w->notice_until = w->stirred + 2 * NOTICE_SECONDS;
  return true;
}

static void close_window(app_window *w) {
  app_land_free(&w->land);
  tg_player_destroy(w->player);
  if (w->device) {
    app_gallery_free(w);
    tg_canvas_free(w->device, &w->still.canvas);
    ui_painter_free(&w->painter, w->device);
    tg_device_leave(w->device);
  }
  ui_close();
  app_job_close(&w->job);
  app_surface_close(&w->surface);
  app_input_free(&w->input);
  free(w->watch.path);
  tg_text_free(&w->trace.text);
}

/* ---- Frames ---- */

static tg_target target_of(const app_window *w) {
  return (tg_target){.width = w->surface.pixels.width, .height = w->surface.pixels.height};
}

bool app_begin_interface(app_window *w, double seconds, tg_error *error) {
  if (!ui_painter_prepare(&w->painter, w->device, w->surface.pixels_a_point, error)) return false;
  const ui_box box = app_window_box(w);
  ui_begin_frame((ui_point){box.width, box.height}, (float)seconds);
  return true;
}

bool app_end_interface(app_window *w, tg_error *error) {
  const tg_target window = target_of(w);
  const ui_mesh mesh = ui_end_frame();
  if (!ui_painter_draw(&w->painter, w->device, &mesh, &window, error)) return false;
  glfwSwapBuffers(w->surface.window);
  return true;
}

static bool draw_frame(app_window *w, bool at_rest, tg_error *error) {
  const tg_target window = target_of(w);
  app_draw_picture(w, &window, at_rest);
  if (!app_begin_interface(w, w->player->pace.elapsed, error)) return false;
  app_draw_credit(w);
  if (!w->unattended) {
    if (w->panel_shown) app_draw_panel(w);
    app_draw_overlay(w);
    app_draw_trace(w);
    if (w->gallery.open) app_draw_gallery(w);
    if (w->keys_shown) app_draw_keys(w);
  }
  w->blow_up.box = (ui_box){0};
  if (!w->gallery.open && !w->keys_shown) app_draw_blow_up(w);
  return app_end_interface(w, error);
}

static void simulate(app_window *w) {
  tg_error error;
  app_follow_check(w);
  w->player->pace.target = w->max_fps ? 1.8 / w->max_fps : 0;
  app_try(w, tg_player_advance(w->player, w->now, &error), &error);
  app_readings_update(w);
}

// With no cap of the user's, this only matters where swapping does not wait for the display.
static void wait_for_next_frame(app_window *w) {
  const double rate = (w->surface.swap_waits ? 1.2 : 1) * w->surface.refresh_rate;
  const double due = w->now + 1 / (w->max_fps ? w->max_fps : rate);
  glfwPollEvents();
  for (double left; (left = due - tg_seconds()) > 0 && !app_input_wants_quit(&w->input);)
    glfwWaitEventsTimeout(left);
}

// What may take long happens here, between frames, where the window is free to show that it waits.
static void act(app_window *w) {
  if (w->next_action) w->next_action(w);
  if (w->gallery.chosen) app_open_model(w, w->gallery.chosen);
  w->gallery.chosen = NULL;
  w->next_action = NULL;
  app_watch_poll(w);
  app_keep_recording(w);
  app_follow_download(w);
  app_follow_view(w);
  app_handle_events(w);
  app_follow_trace(w);
}

// A paused window that nobody touches draws one last frame at full scale, and then rests.
static bool run_frames(app_window *w, tg_error *error) {
  bool resting = false;
  for (act(w); !app_input_wants_quit(&w->input); act(w)) {
    w->now = tg_seconds();
    if (w->notice[0] && w->now > w->notice_until) {
      w->notice[0] = '\0';
      resting = false;
    }
    if (!w->player->paused || ui_has_input_queued()) w->stirred = w->now;
    const bool still = w->now - w->stirred > SETTLE_SECONDS;
    if (still && resting) {
      app_follow_check(w);
      w->player->pace.started = false;
      glfwWaitEventsTimeout(IDLE_POLL_SECONDS);
      continue;
    }
    resting = still;
    simulate(w);
    if (w->surface.pixels.width > 0 && w->surface.pixels.height > 0 && !draw_frame(w, still, error))
      return false;
    // A lost context shows nothing, not even a message, and the state has gone with it.
    if (tg_device_is_lost(w->device)) break;
    wait_for_next_frame(w);
  }
  return tg_device_check(w->device, "drawing the window", error);
}

int app_viewer(const app_options *options, tg_error *error) {
  app_window *w = calloc(1, sizeof *w);
  if (!w) return tg_fail_memory(error), APP_EXIT_USAGE;
  w->options = options;
  w->max_fps = (int)options->max_fps.value;
  w->wants_check = options->cross_check;
  w->panel_shown = w->sections.presets = w->sections.brushes = w->sections.readouts = w->sections.view =
      w->sections.plot = true;
  // Closing the window before the run has begun is no failure.
  bool ok = open_window(w, error) ? run_frames(w, error) : error->status == TG_ERROR_INTERRUPTED;
  close_window(w);
  if (ok && w->record_failure.status != TG_OK) {
    *error = w->record_failure;
    ok = false;
  }
  free(w);
  return ok ? APP_EXIT_OK : APP_EXIT_USAGE;
}
