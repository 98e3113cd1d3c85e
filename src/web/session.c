// Opening, changing and running a model. The page calls the player's own functions for everything else.
#include "web/session.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "gl/device.h"

#include <emscripten/html5_webgl.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>

// web/src/engine/ reads and writes these structs as rows of 32-bit words.
_Static_assert(offsetof(tg_error, message) == 16 && sizeof(tg_error) == 2064, "see wasm.ts");
_Static_assert(offsetof(tg_raster, cell_height) == 20 && sizeof(tg_raster) == 32, "see raster.ts");
_Static_assert(sizeof(tg_setting) == 8 && sizeof(tg_load) == 8, "see player.ts");

static tg_gl_function gl_function(const char *name) {
  return (tg_gl_function)emscripten_webgl_get_proc_address(name);
}

tg_device *tg_web_device(tg_error *error) {
  return tg_device_create(&(tg_device_desc){.get_proc_address = gl_function, .exclusive = true}, error);
}

// In place of src/compute, which would only add to the download.
tg_executor *tg_compute_create(const tg_executor_desc *desc, tg_error *error) {
  (void)desc;
  tg_fail(error, TG_ERROR_DEVICE, "WebGL2 has no compute shaders");
  return NULL;
}

// The clock starts a few dispatches in, so that probing the device and compiling a small model are free.
static bool past_deadline(void *context) {
  enum { FREE_DISPATCHES = 16 };
  tg_session *session = context;
  if (session->patience <= 0) return false;
  if (session->dispatches < FREE_DISPATCHES) {
    session->dispatches++;
    session->started = tg_seconds();
  }
  return tg_seconds() - session->started > session->patience;
}

tg_sim_desc tg_web_sim_desc(tg_session *session, const tg_model *model, const tg_request *request) {
  return (tg_sim_desc){.model = model,
                       .width = request->width,
                       .height = request->height,
                       .preset = request->preset,
                       .settings = request->settings,
                       .setting_count = request->setting_count,
                       .loads = request->loads,
                       .load_count = request->load_count,
                       .seed = request->seed,
                       .backend = request->backend,
                       .device = session->device,
                       .interrupted = past_deadline,
                       .context = session};
}

const char *tg_web_reply(tg_session *session, tg_text *text, tg_error *error) {
  free(session->reply);
  session->reply = tg_text_take(text, error);
  return session->reply;
}

void tg_web_put_member(tg_text *text, const char *key, const char *value) {
  tg_text_printf(text, ",\"%s\":", key);
  tg_text_json_string(text, value);
}

TG_EXPORT tg_session *tg_web_create(tg_error *error) {
  tg_session *session = calloc(1, sizeof *session);
  if (!session) tg_fail_memory(error);
  return session;
}

TG_EXPORT void tg_web_destroy(tg_session *session) {
  tg_player_destroy(session->player);
  tg_device_destroy(session->device);
  tg_snapshot_free(&session->snapshot);
  free(session->reply);
  free(session);
}

TG_EXPORT bool tg_web_attach(tg_session *session, tg_error *error) {
  session->device = tg_web_device(error);
  return session->device != NULL;
}

TG_EXPORT void tg_web_allow(tg_session *session, double seconds) {
  session->patience = seconds;
  session->dispatches = 0;
}

TG_EXPORT const char *tg_web_shipped_source(const char *name, tg_error *error) {
  int count = 0;
  while (tg_embedded_models[count].name) count++;
  const int index = TG_FIND("shipped model", name, tg_embedded_models, count, error);
  return index < 0 ? NULL : tg_embedded_models[index].text;
}

// Names that the model lacks are passed over here; creating the simulation is what refuses them.
static bool check_request(const tg_sim_desc *desc, tg_error *error) {
  const tg_model *model = desc->model;
  float params[TG_MAX_PARAMS];
  for (int i = 0; i < model->param_count; i++) params[i] = model->params[i].value;
  const int preset =
      desc->preset ? TG_FIND("preset", desc->preset, model->presets, model->preset_count, NULL) : -1;
  for (int i = 0; preset >= 0 && i < model->presets[preset].value_count; i++)
    params[model->presets[preset].values[i].param] = model->presets[preset].values[i].value;
  for (int i = 0; i < desc->setting_count; i++) {
    const int param = TG_FIND("parameter", desc->settings[i].name, model->params, model->param_count, NULL);
    if (param >= 0) params[param] = desc->settings[i].value;
  }
  return tg_web_check_cost(model, params, (tg_size){desc->width, desc->height}, error);
}

// On failure, what ran before goes on running.
TG_EXPORT tg_player *tg_web_open(tg_session *session, const tg_request *request, tg_error *error) {
  tg_model *model = tg_model_compile(request->source, request->source_size, request->name, error);
  if (!model) return NULL;
  const tg_player_desc desc = {
      .sim = tg_web_sim_desc(session, model, request), .view.name = request->view, .fit = request->fit};
  if (request->guarded && !check_request(&desc.sim, error)) {
    tg_model_destroy(model);
    return NULL;
  }
  tg_player *player = tg_player_create(&desc, error);
  if (!player) return NULL;
  tg_player_destroy(session->player);
  tg_snapshot_free(&session->snapshot);
  session->player = player;
  session->fit = request->fit;
  session->guarded = request->guarded;
  return player;
}

// The cost of an edited model, with each parameter that the user has moved. The size is the user's, or 0 x 0.
static bool check_edit(const tg_sim *old, const tg_model *model, int width, int height, tg_error *error) {
  tg_setting moved[TG_MAX_PARAMS];
  tg_sim_desc desc = {.model = model, .width = width, .height = height, .settings = moved};
  for (int i = 0; i < old->model->param_count; i++)
    if (old->params[i] != old->model->params[i].value)
      moved[desc.setting_count++] = (tg_setting){old->model->params[i].name, old->params[i]};
  return check_request(&desc, error);
}

TG_EXPORT bool tg_web_reload(tg_session *session, const char *source, size_t size, int width, int height,
                             tg_error *error) {
  tg_model *model = tg_model_compile(source, size, session->player->model->name, error);
  if (!model) return false;
  if (session->guarded && !check_edit(session->player->sim, model, width, height, error)) {
    tg_model_destroy(model);
    return false;
  }
  return tg_player_reload(session->player, model, error);
}

TG_EXPORT void tg_web_unguard(tg_session *session) { session->guarded = false; }

// Presets, keys and sliders can all raise a repeat count, so the cost is checked before any stepping.
static bool check_running(const tg_session *session, tg_error *error) {
  const tg_sim *sim = session->player->sim;
  return !session->guarded || tg_web_check_cost(sim->model, sim->params, sim->sizes[0], error);
}

TG_EXPORT bool tg_web_advance(tg_session *session, double now, bool playing, float speed, tg_error *error) {
  tg_player *player = session->player;
  // A paused page draws only on demand, so the time since its last frame means nothing.
  if (player->paused || !playing) player->pace.started = false;
  player->paused = !playing;
  player->speed = speed;
  return (!playing || check_running(session, error)) && tg_player_advance(player, now, error);
}

// Waits for the device, so that the page can time its slices.
TG_EXPORT bool tg_web_step(tg_session *session, double steps, tg_error *error) {
  return check_running(session, error) && tg_player_step(session->player, (uint64_t)steps, error) &&
         tg_sim_finish(session->player->sim, error);
}

TG_EXPORT double tg_web_steps(const tg_session *session) {
  return (double)tg_sim_steps(session->player->sim);
}

const char *tg_web_reply_hash(tg_session *session, tg_sim *sim, tg_error *error) {
  uint64_t hash;
  if (!tg_sim_hash(sim, &hash, error)) return NULL;
  tg_text text = {0};
  tg_text_printf(&text, "%016" PRIx64, hash);
  return tg_web_reply(session, &text, error);
}

TG_EXPORT const char *tg_web_hash(tg_session *session, tg_error *error) {
  return tg_web_reply_hash(session, session->player->sim, error);
}

TG_EXPORT tg_player *tg_web_player(const tg_session *session) { return session->player; }
TG_EXPORT tg_sim *tg_web_sim(const tg_session *session) { return session->player->sim; }
TG_EXPORT tg_view *tg_web_view(const tg_session *session) { return session->player->view; }
TG_EXPORT tg_model *tg_web_model(const tg_session *session) { return session->player->model; }
TG_EXPORT void tg_web_choose_brush(tg_session *session, int brush) { session->player->brush = brush; }

TG_EXPORT const tg_raster *tg_web_loaded(const tg_session *session, int index) {
  return &session->player->sim->loaded[index].raster;
}

TG_EXPORT bool tg_web_stroke(tg_session *session, const char *name, float x0, float y0, float x1, float y1,
                             tg_error *error) {
  const tg_model *model = session->player->model;
  const int brush = TG_FIND("brush", name, model->brushes, model->brush_count, error);
  return brush >= 0 && tg_player_stroke(session->player, brush, (float[]){x0, y0}, (float[]){x1, y1}, error);
}

// A stroke by a pointer that only hovers. Unlike a drag, it never moves the camera.
TG_EXPORT bool tg_web_follow(tg_session *session, float x0, float y0, float x1, float y1, float aspect,
                             tg_error *error) {
  tg_player *player = session->player;
  tg_pick from, to;
  if (!tg_view_pick(player->view, &(tg_pick_query){.x = x0, .y = y0, .aspect = aspect}, &from, error) ||
      !tg_view_pick(player->view, &(tg_pick_query){.x = x1, .y = y1, .aspect = aspect}, &to, error))
    return false;
  if (!from.hit || !to.hit || player->brush < 0) return true;
  return tg_player_stroke(player, player->brush, (float[]){from.x, from.y}, (float[]){to.x, to.y}, error);
}

// The Status of web/src/engine/types.ts.
TG_EXPORT const char *tg_web_status(tg_session *session, tg_error *error) {
  const tg_player *player = session->player;
  const tg_sim *sim = player->sim;
  const tg_model *model = player->model;
  tg_text text = {0};
  tg_text_printf(&text, "{\"width\":%d,\"height\":%d,\"seed\":%" PRIu32 ",\"brush\":%d", sim->sizes[0].width,
                 sim->sizes[0].height, sim->seed, player->brush);
  tg_web_put_member(&text, "backend", tg_backend_name(sim->backend));
  tg_web_put_member(&text, "device", tg_sim_device_name(sim));
  if (sim->backend == TG_BACKEND_CPU && sim->passed_over)
    tg_web_put_member(&text, "fallback", sim->passed_over);
  if (sim->backend == TG_BACKEND_FRAGMENT && sim->device->traits.state_format == GL_RGBA32UI)
    tg_web_put_member(&text, "fallback", "this device has no float render targets, so integer ones stand in");
  tg_web_put_member(&text, "view", player->view->decl->name);
  tg_text_printf(&text, ",\"params\":{");
  for (int i = 0; i < model->param_count; i++) {
    if (i) tg_text_printf(&text, ",");
    tg_text_json_string(&text, model->params[i].name);
    tg_text_printf(&text, ":");
    tg_text_json_float(&text, sim->params[i]);
  }
  tg_text_printf(&text, "},\"loaded\":[");
  for (int i = 0; i < sim->loaded_count; i++) {
    if (i) tg_text_printf(&text, ",");
    tg_text_json_string(&text, model->fields[sim->loaded[i].field].name);
  }
  tg_text_printf(&text, "]}");
  return tg_web_reply(session, &text, error);
}
