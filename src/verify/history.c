#include "verify/history.h"

#include "base/base.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>

// A larger state goes to a temporary file, so that watching a run never costs a third copy in memory.
enum { MOST_BYTES_IN_MEMORY = 4 << 20, SECONDS_BETWEEN_SMALL = 2, SECONDS_BETWEEN_LARGE = 300 };

#ifdef __EMSCRIPTEN__
static const bool HAS_FILES = false;
#else
static const bool HAS_FILES = true;
#endif

static size_t state_bytes(const tg_sim *sim) {
  size_t cells = 0;
  for (int field = 0; field < sim->model->state_count; field++) cells += tg_sim_field_cells(sim, field);
  return cells * sizeof(float);
}

static bool fail_scratch(tg_error *error) {
  if (errno == ENOMEM) return tg_fail_memory(error);
  return tg_fail(error, TG_ERROR_INPUT,
                 "cannot keep a copy of the state in a temporary file: %s; TMPDIR names its folder",
                 tg_os_reason(errno).text);
}

static bool put_band(void *file, const float *values, size_t first_cell, size_t count, tg_error *error) {
  (void)first_cell;
  return fwrite(values, sizeof *values, count, file) == count || fail_scratch(error);
}

static FILE *open_scratch(size_t bytes, tg_error *error) {
  if (bytes > MOST_BYTES_IN_MEMORY && HAS_FILES) return tg_file_scratch(error);
  FILE *file = tg_os_scratch_in_memory(bytes);
  if (!file) fail_scratch(error);
  return file;
}

static FILE *save_fields(tg_sim *sim, tg_error *error) {
  FILE *file = open_scratch(state_bytes(sim), error);
  bool ok = file;
  for (int field = 0; ok && field < sim->model->state_count; field++)
    ok = tg_sim_visit(sim, field, put_band, file, error);
  if (ok && (fflush(file) == 0 || fail_scratch(error))) return file;
  if (file) fclose(file);
  return NULL;
}

bool tg_history_save(tg_history *history, tg_sim *sim, tg_error *error) {
  FILE *fields = sim->pristine ? NULL : save_fields(sim, error);
  if (!fields && !sim->pristine) return false;
  tg_history_free(history);
  *history = (tg_history){.fields = fields,
                          .seed = sim->seed,
                          .step = tg_sim_steps(sim),
                          .clock = sim->clock,
                          .saved_at = tg_seconds()};
  memcpy(history->params, sim->params, sizeof *sim->params * (size_t)sim->model->param_count);
  return true;
}

bool tg_history_refresh(tg_history *history, tg_sim *sim, tg_error *error) {
  const int wait = state_bytes(sim) <= MOST_BYTES_IN_MEMORY ? SECONDS_BETWEEN_SMALL : SECONDS_BETWEEN_LARGE;
  if (tg_seconds() - history->saved_at < wait) return true;
  tg_error why;
  if (tg_history_save(history, sim, &why)) return true;
  // With no room for a new copy, the old one still leads to every step, only more slowly.
  history->saved_at = tg_seconds();
  return why.status != TG_ERROR_DEVICE || tg_fail(error, why.status, "%s", why.message);
}

static bool restore_field(FILE *file, tg_sim *sim, int field, tg_error *error) {
  const tg_size size = tg_sim_field_size(sim, field);
  const size_t width = (size_t)size.width;
  const int all_rows = tg_size_rows(size);
  const int band = 1 + MOST_BYTES_IN_MEMORY / (int)sizeof(float) / size.width;
  float *values = malloc(sizeof *values * width * (size_t)(band < all_rows ? band : all_rows));
  bool ok = values || tg_fail_memory(error);
  for (int y = 0; ok && y < all_rows; y += band) {
    const int rows = band < all_rows - y ? band : all_rows - y;
    ok = (fread(values, sizeof *values * width, (size_t)rows, file) == (size_t)rows || fail_scratch(error)) &&
         tg_sim_write_rows(sim, field, y, rows, values, error);
  }
  free(values);
  return ok;
}

static bool restore(const tg_history *history, tg_sim *sim, tg_error *error) {
  memcpy(sim->params, history->params, sizeof *sim->params * (size_t)sim->model->param_count);
  if (!history->fields) return tg_sim_reset(sim, history->seed, error);
  bool ok = tg_sim_clear(sim, error);
  sim->seed = history->seed;
  tg_sim_set_steps(sim, history->step);
  rewind(history->fields);
  for (int field = 0; ok && field < sim->model->state_count; field++)
    ok = restore_field(history->fields, sim, field, error);
  return ok;
}

bool tg_history_rewind(const tg_history *history, tg_sim *sim, uint64_t step, tg_error *error) {
  if (!restore(history, sim, error)) return false;
  sim->clock = history->clock;
  for (size_t i = 0; i < history->inputs.count; i++) {
    const tg_input *input = &history->inputs.items[i];
    if (!tg_sim_step(sim, input->step - tg_sim_steps(sim), error) || !tg_sim_apply(sim, input, error))
      return false;
  }
  return tg_sim_step(sim, step - tg_sim_steps(sim), error);
}

void tg_history_free(tg_history *history) {
  if (history->fields) fclose(history->fields);
  history->fields = NULL;
  tg_inputs_free(&history->inputs);
}
