#include "app/window/cross_check.h"

#include "os/os.h"
#include "verify/verify.h"
#include "view/view.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_QUEUED = 8, MOST_QUEUED_BYTES = 1 << 28 };
#define SNAPSHOT_INTERVAL 0.25

// Up to four fields of one grid, which travel as one texture.
typedef struct group {
  int fields[4], count;
  size_t cells, offset; // `offset` is its first float within a snapshot
  tg_readback readback;
} group;

// The GPU's state at one moment, and the inputs since the snapshot before.
typedef struct snapshot {
  struct snapshot *next;
  uint64_t steps;   // of the history
  uint64_t counter; // the simulation's own
  tg_clock clock;
  tg_inputs inputs;
  float *texels;
} snapshot;

struct app_cross_check {
  const tg_player *player;
  group groups[TG_MAX_FIELDS];
  int group_count;
  size_t floats; // in a snapshot

  // The window's thread alone uses these.
  tg_canvas canvases[TG_MAX_GRIDS];
  snapshot *reading;
  size_t inputs_sent;
  uint64_t revision_sent;
  double due;

  // The twin's thread alone uses these.
  tg_sim *twin;
  uint64_t twin_steps;
  tg_coverage coverage;
  uint64_t adopted_at; // the step whose state was taken on trust, or 0
  bool begun, from_reset;
  uint8_t *marks;

  tg_thread *thread;
  atomic_bool stopping;
  tg_monitor *lock; // over the rest
  snapshot *queue;
  int queued; // the one being checked counts too
  uint64_t agreed_steps;
  app_check_status status;
};

static void free_snapshot(snapshot *shot) {
  if (!shot) return;
  tg_inputs_free(&shot->inputs);
  free(shot->texels);
  free(shot);
}

static void give_up(app_check_status *status, const tg_error *error) {
  status->verdict = APP_CHECK_FAILED;
  tg_format(status->text, sizeof status->text, "The cross-check stopped: %.280s", error->message);
}

/* ---- The twin's thread ---- */

static const float *gpu_values(const app_cross_check *check, const snapshot *shot, int field) {
  for (const group *g = check->groups;; g++)
    for (int c = 0; c < g->count; c++)
      if (g->fields[c] == field) return shot->texels + g->offset + c;
}

static bool adopt_state(app_cross_check *check, const snapshot *shot, tg_error *error) {
  for (int field = 0; field < check->twin->model->state_count; field++) {
    const size_t cells = tg_sim_field_cells(check->twin, field);
    const float *gpu = gpu_values(check, shot, field);
    float *values = calloc(cells, sizeof *values);
    if (!values) return tg_fail_memory(error);
    for (size_t i = 0; i < cells; i++) values[i] = gpu[4 * i];
    const bool ok =
        tg_sim_write_rows(check->twin, field, 0, tg_sim_field_size(check->twin, field).height, values, error);
    free(values);
    if (!ok) return false;
  }
  tg_sim_set_steps(check->twin, shot->counter);
  check->twin->clock = shot->clock;
  check->adopted_at = shot->counter;
  return true;
}

static bool catch_up(app_cross_check *check, const snapshot *shot, tg_error *error) {
  for (size_t i = 0; i <= shot->inputs.count; i++) {
    const tg_input *input = i < shot->inputs.count ? &shot->inputs.items[i] : NULL;
    const uint64_t until = input ? input->step : shot->steps;
    if (!tg_coverage_step(&check->coverage, check->twin, until - check->twin_steps, error)) return false;
    check->twin_steps = until;
    if (input && !tg_sim_apply(check->twin, input, error)) return false;
    if (input && input->kind == TG_INPUT_RESET) check->adopted_at = 0;
  }
  return true;
}

static bool compare(app_cross_check *check, const snapshot *shot, app_check_status *status, tg_error *error) {
  const tg_model *model = check->twin->model;
  float first[2] = {0};
  for (int field = 0; field < model->state_count; field++) {
    if (check->marks && model->fields[field].grid != model->fields[status->field].grid) continue;
    const size_t cells = tg_sim_field_cells(check->twin, field),
                 width = (size_t)tg_sim_field_size(check->twin, field).width;
    const float *gpu = gpu_values(check, shot, field);
    float *cpu = tg_sim_read_field(check->twin, field, error);
    if (!cpu) return false;
    for (size_t i = 0; i < cells; i++) {
      if (tg_values_agree(cpu[i], gpu[4 * i], 0)) continue;
      if (!check->marks) {
        check->marks = calloc(cells, 1);
        if (!check->marks) return free(cpu), tg_fail_memory(error);
        status->field = field;
        status->x = (int)(i % width);
        status->y = (int)(i / width);
        first[0] = cpu[i];
        first[1] = gpu[4 * i];
      }
      status->cells += !check->marks[i];
      check->marks[i] = 1;
    }
    free(cpu);
  }
  status->verdict = check->marks ? APP_CHECK_DIFFERS : APP_CHECK_AGREES;
  status->marks = check->marks;
  status->step = shot->counter;
  tg_error unchecked;
  if (!check->marks && !tg_coverage_suffices(&check->coverage, &unchecked)) {
    status->verdict = APP_CHECK_STARTING;
    tg_format(status->text, sizeof status->text, "So far, %.280s", unchecked.message);
    return true;
  }
  if (!check->marks) {
    status->agreed = shot->counter;
    tg_format(status->text, sizeof status->text,
              check->adopted_at ? "CPU agrees through step %llu (from %llu)" : "CPU agrees through step %llu",
              (unsigned long long)shot->counter, (unsigned long long)check->adopted_at);
    return true;
  }
  tg_format(status->text, sizeof status->text,
            "%zu %s by step %llu. The first is %.60s at x %d, y %d: CPU %s, GPU %s", status->cells,
            status->cells == 1 ? "cell differs" : "cells differ", (unsigned long long)shot->counter,
            model->fields[status->field].name, status->x, status->y, tg_float_text(first[0]).text,
            tg_float_text(first[1]).text);
  return true;
}

// A state taken from the GPU agrees with it trivially, so that is no verdict.
static bool follow(app_cross_check *check, const snapshot *shot, app_check_status *status, tg_error *error) {
  if (check->begun) return catch_up(check, shot, error) && compare(check, shot, status, error);
  check->begun = true;
  check->twin_steps = shot->steps;
  if (check->from_reset)
    return tg_sim_reset(check->twin, check->twin->seed, error) && compare(check, shot, status, error);
  tg_format(status->text, sizeof status->text, "Following from step %llu", (unsigned long long)shot->counter);
  return adopt_state(check, shot, error);
}

static void *run_twin(void *context) {
  app_cross_check *check = context;
  tg_monitor_lock(check->lock);
  while (!check->stopping && check->status.verdict <= APP_CHECK_AGREES) {
    snapshot *shot = check->queue;
    if (!shot) {
      tg_monitor_wait(check->lock);
      continue;
    }
    check->queue = shot->next;
    app_check_status status = check->status;
    tg_monitor_unlock(check->lock);
    tg_error error;
    if (!follow(check, shot, &status, &error)) give_up(&status, &error);
    free_snapshot(shot);
    tg_monitor_lock(check->lock);
    check->queued--;
    check->agreed_steps = check->twin_steps;
    if (check->status.verdict != APP_CHECK_FAILED) check->status = status;
  }
  tg_monitor_unlock(check->lock);
  return NULL;
}

/* ---- The window's thread ---- */

static bool begin_snapshot(app_cross_check *check, tg_error *error) {
  tg_sim *sim = check->player->sim;
  const tg_play_history *history = &check->player->history;
  snapshot *shot = check->reading = calloc(1, sizeof *shot);
  if (!shot) return tg_fail_memory(error);
  shot->steps = history->steps;
  shot->counter = tg_sim_steps(sim);
  shot->clock = sim->clock;
  check->revision_sent = sim->revision;
  while (check->inputs_sent < history->inputs.count)
    if (!tg_inputs_push(&shot->inputs, history->inputs.items[check->inputs_sent++], error)) return false;
  for (group *g = check->groups; g < check->groups + check->group_count; g++) {
    const int grid = sim->model->fields[g->fields[0]].grid;
    tg_canvas *canvas = &check->canvases[grid];
    if (!tg_canvas_ensure(sim->device, canvas, GL_RGBA32UI, sim->sizes[grid].width, sim->sizes[grid].height,
                          false, error) ||
        !tg_sim_pack(sim, g->fields, g->count, canvas->colour.id, true, error) ||
        !tg_readback_start(sim->device, &g->readback, &canvas->target, (tg_rect){0}, error))
      return false;
  }
  return true;
}

static bool end_snapshot_if_ready(app_cross_check *check, tg_error *error) {
  tg_device *device = check->player->sim->device;
  for (int i = 0; i < check->group_count; i++)
    if (!tg_readback_ready(device, &check->groups[i].readback)) return true;
  snapshot *shot = check->reading;
  shot->texels = calloc(check->floats + 1, sizeof(float));
  if (!shot->texels) return tg_fail_memory(error);
  for (group *g = check->groups; g < check->groups + check->group_count; g++)
    if (!tg_readback_take(device, &g->readback, shot->texels + g->offset, error)) return false;
  check->reading = NULL;
  tg_monitor_lock(check->lock);
  snapshot **last = &check->queue;
  while (*last) last = &(*last)->next;
  *last = shot;
  check->queued++;
  tg_monitor_wake(check->lock);
  tg_monitor_unlock(check->lock);
  return true;
}

// While the twin lags, snapshots grow sparser, but it still runs every step between them.
app_check_status app_cross_check_poll(app_cross_check *check, double now) {
  tg_monitor_lock(check->lock);
  app_check_status status = check->status;
  status.behind = check->player->history.steps - check->agreed_steps;
  const bool room = check->queued < MOST_QUEUED &&
                    (size_t)check->queued * check->floats * sizeof(float) < MOST_QUEUED_BYTES;
  tg_monitor_unlock(check->lock);
  if (status.verdict > APP_CHECK_AGREES) return status;

  tg_error error;
  bool ok = !check->reading || end_snapshot_if_ready(check, &error);
  if (ok && !check->reading && room && now >= check->due &&
      check->revision_sent != check->player->sim->revision) {
    check->due = now + SNAPSHOT_INTERVAL;
    ok = begin_snapshot(check, &error);
  }
  if (ok) return status;
  give_up(&status, &error);
  tg_monitor_lock(check->lock);
  check->status = status;
  tg_monitor_unlock(check->lock);
  return status;
}

static void form_groups(app_cross_check *check, const tg_sim *sim) {
  for (int grid = 0; grid < sim->model->grid_count; grid++) {
    group *g = NULL;
    for (int field = 0; field < sim->model->state_count; field++) {
      if (sim->model->fields[field].grid != grid) continue;
      if (!g || g->count == 4) {
        g = &check->groups[check->group_count++];
        *g = (group){.cells = tg_sim_field_cells(sim, field), .offset = check->floats};
        check->floats += 4 * g->cells;
      }
      g->fields[g->count++] = field;
    }
  }
}

static bool is_stopping(void *context) { return ((app_cross_check *)context)->stopping; }

static bool start(app_cross_check *check, tg_error *error) {
  const tg_sim *sim = check->player->sim;
  if (sim->backend == TG_BACKEND_CPU)
    return tg_fail(error, TG_ERROR_INPUT, "the simulation runs on the CPU, so there is no GPU to check");
  form_groups(check, sim);
  tg_sim pattern = *sim;
  const int cores = tg_os_cores();
  if (!pattern.threads) pattern.threads = cores > 2 ? cores - 1 : 1; // one is left for the window
  pattern.interrupted = is_stopping;
  pattern.context = check;
  check->twin = tg_sim_create_twin(&pattern, TG_BACKEND_CPU, error);
  check->from_reset = sim->pristine;
  check->inputs_sent = check->player->history.inputs.count;
  check->agreed_steps = check->player->history.steps;
  tg_format(check->status.text, sizeof check->status.text, "Starting the CPU's twin");
  if (!check->twin || !tg_coverage_begin(&check->coverage, sim, error) || !begin_snapshot(check, error))
    return false;
  check->coverage.initial = check->from_reset;
  check->thread = tg_thread_start(run_twin, check);
  return check->thread || tg_fail(error, TG_ERROR_MEMORY, "cannot start a thread for the cross-check");
}

app_cross_check *app_cross_check_start(const tg_player *player, tg_error *error) {
  app_cross_check *check = calloc(1, sizeof *check);
  if (check) check->lock = tg_monitor_create();
  if (!check || !check->lock) return free(check), tg_fail_memory(error), NULL;
  check->player = player;
  if (start(check, error)) return check;
  app_cross_check_stop(check);
  return NULL;
}

void app_cross_check_stop(app_cross_check *check) {
  if (!check) return;
  tg_monitor_lock(check->lock);
  check->stopping = true;
  tg_monitor_wake(check->lock);
  tg_monitor_unlock(check->lock);
  tg_thread_join(check->thread);
  tg_device *device = check->player->sim->device;
  for (int i = 0; i < check->group_count; i++) tg_readback_free(device, &check->groups[i].readback);
  for (int i = 0; i < TG_MAX_GRIDS; i++) tg_canvas_free(device, &check->canvases[i]);
  for (snapshot *next; check->queue; check->queue = next) {
    next = check->queue->next;
    free_snapshot(check->queue);
  }
  free_snapshot(check->reading);
  tg_coverage_free(&check->coverage);
  tg_sim_destroy(check->twin);
  tg_monitor_destroy(check->lock);
  free(check->marks);
  free(check);
}
