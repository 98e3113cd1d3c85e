// Moving fields in and out of a simulation.
#include "base/base.h"
#include "sim/private.h"

#include <stdlib.h>

enum { BAND_CELLS = 1 << 20 };

int tg_sim_find_field(const tg_sim *sim, const char *name, tg_error *error) {
  return TG_FIND("field", name, sim->model->fields, sim->model->state_count, error);
}

bool tg_sim_size_3d(const tg_sim *sim, const char *field, int *width, int *height, int *depth,
                    tg_error *error) {
  if (!TG_GIVEN(sim, error)) return false;
  const int index = field ? tg_sim_find_field(sim, field, error) : 0;
  if (index < 0) return false;
  const int grid = field ? sim->model->fields[index].grid : 0;
  if (width) *width = sim->sizes[grid].width;
  if (height) *height = sim->sizes[grid].height;
  if (depth) *depth = tg_sim_grid_depth(sim, grid);
  return true;
}

bool tg_sim_size(const tg_sim *sim, const char *field, int *width, int *height, tg_error *error) {
  return TG_GIVEN(sim, error) && tg_sim_size_3d(sim, field, width, height, NULL, error);
}

// Rows to move at a time: enough to hide a GPU's latency, and few enough not to count as a copy.
static int band_rows(int width, int rows) {
  const int band = width < BAND_CELLS ? BAND_CELLS / width : 1;
  return band < rows ? band : rows;
}

// It has no branch, so that it is vectorised: a comparison reads every cell of both sides twice.
static void make_canonical(float *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const uint32_t bits = tg_bits(values[i]);
    const uint32_t is_nan = -(uint32_t)(((int32_t)(bits & ~TG_SIGN_BIT) > (int32_t)TG_EXPONENT_BITS) &
                                        (bits != TG_UNWRITTEN_BITS));
    values[i] = tg_from_bits((is_nan & TG_NAN_BITS) | (~is_nan & bits & -(uint32_t)(bits != TG_SIGN_BIT)));
  }
}

bool tg_sim_read_rows(tg_sim *sim, int field, int y, int rows, float *values, tg_error *error) {
  if (!tg_sim_enter(sim, error)) return false;
  const bool ok = sim->runner->executor->ops->read(sim->runner->executor, field, y, rows, values, error);
  tg_sim_leave(sim);
  // Otherwise saved files would differ between back ends, in the signs of their zeros.
  const size_t count = (size_t)rows * (size_t)tg_sim_field_size(sim, field).width;
  if (ok && !sim->model->fields[field].raw) make_canonical(values, count);
  return ok;
}

static bool check_finite(const tg_sim *sim, int field, int y, size_t count, const float *values,
                         tg_error *error) {
  const tg_size size = tg_sim_field_size(sim, field);
  for (size_t i = 0; i < count; i++)
    if (!tg_bits_finite(tg_bits(values[i])))
      return tg_fail(error, TG_ERROR_INPUT, "the data for '%s' is not finite: it holds %s at %s",
                     sim->model->fields[field].name, tg_float_text(values[i]).text,
                     tg_cell_spell(size, (size_t)y * (size_t)size.width + i).text);
  return true;
}

bool tg_sim_write_rows(tg_sim *sim, int field, int y, int rows, const float *values, tg_error *error) {
  const size_t width = (size_t)tg_sim_field_size(sim, field).width;
  const int band = band_rows((int)width, rows);
  const bool raw = sim->model->fields[field].raw;
  if ((!raw && !check_finite(sim, field, y, width * (size_t)rows, values, error)) ||
      !tg_sim_enter(sim, error))
    return false;
  float *flushed = malloc(sizeof *flushed * width * (size_t)band);
  bool ok = flushed || tg_fail_memory(error);
  for (int row = 0; ok && row < rows; row += band) {
    const int count = band < rows - row ? band : rows - row;
    for (size_t i = 0; i < width * (size_t)count; i++) flushed[i] = tg_flush(values[width * (size_t)row + i]);
    ok = sim->runner->executor->ops->write(sim->runner->executor, field, y + row, count,
                                           raw ? values + width * (size_t)row : flushed, error);
  }
  free(flushed);
  sim->rewrites++;
  tg_sim_touch(sim);
  tg_sim_leave(sim);
  return ok;
}

bool tg_splitter_may_gather(const tg_splitter *splitter, uint64_t cells, const char *what, tg_error *error) {
  return !splitter || !splitter->gather_limit || cells <= splitter->gather_limit ||
         tg_fail(error, TG_ERROR_INPUT,
                 "%s would bring a field of %llu cells to rank 0, and --gather-limit is %llu", what,
                 (unsigned long long)cells, (unsigned long long)splitter->gather_limit);
}

bool tg_sim_may_gather(const tg_sim *sim, const char *what, tg_error *error) {
  size_t most = 0;
  for (int field = 0; field < sim->model->state_count; field++)
    if (tg_sim_field_cells(sim, field) > most) most = tg_sim_field_cells(sim, field);
  return tg_splitter_may_gather(sim->splitter, most, what, error);
}

float *tg_sim_read_field(tg_sim *sim, int field, tg_error *error) {
  if (!tg_splitter_may_gather(sim->splitter, tg_sim_field_cells(sim, field), "that", error)) return NULL;
  float *values = calloc(tg_sim_field_cells(sim, field), sizeof *values);
  if (!values) tg_fail_memory(error);
  if (values && tg_sim_read_rows(sim, field, 0, tg_size_rows(tg_sim_field_size(sim, field)), values, error))
    return values;
  free(values);
  return NULL;
}

bool tg_sim_visit(tg_sim *sim, int field, tg_visit_rows *visit, void *context, tg_error *error) {
  const tg_size size = tg_sim_field_size(sim, field);
  const size_t width = (size_t)size.width;
  const int all = tg_size_rows(size), band = band_rows(size.width, all);
  float *values = calloc(width * (size_t)band, sizeof *values);
  bool ok = values || tg_fail_memory(error);
  for (int y = 0; ok && y < all; y += band) {
    const int rows = band < all - y ? band : all - y;
    ok = tg_sim_read_rows(sim, field, y, rows, values, error) &&
         visit(context, values, width * (size_t)y, width * (size_t)rows, error);
  }
  free(values);
  return ok;
}

// The field's index, if the caller's array fits it.
static int find_whole_field(const tg_sim *sim, const char *name, size_t count, tg_error *error) {
  const int field = tg_sim_find_field(sim, name, error);
  if (field < 0 || count == tg_sim_field_cells(sim, field)) return field;
  const tg_size size = tg_sim_field_size(sim, field);
  tg_fail(error, TG_ERROR_INPUT, "field '%s' has %s cells, but the array has %zu", name,
          tg_size_spell(size).text, count);
  return -1;
}

bool tg_sim_read(tg_sim *sim, const char *field, float *values, size_t count, tg_error *error) {
  if (!TG_GIVEN(sim, error) || !TG_GIVEN(field, error) || !TG_GIVEN(values, error)) return false;
  TG_DEFAULT_FLOAT_MODE;
  const int index = find_whole_field(sim, field, count, error);
  return index >= 0 &&
         tg_sim_read_rows(sim, index, 0, tg_size_rows(tg_sim_field_size(sim, index)), values, error);
}

bool tg_sim_write(tg_sim *sim, const char *field, const float *values, size_t count, tg_error *error) {
  if (!TG_GIVEN(sim, error) || !TG_GIVEN(field, error) || !TG_GIVEN(values, error)) return false;
  TG_DEFAULT_FLOAT_MODE;
  const int index = find_whole_field(sim, field, count, error);
  if (index < 0) return false;
  const int rows = tg_size_rows(tg_sim_field_size(sim, index)), carry = sim->model->fields[index].carry;
  float *zeros = carry ? calloc(count, sizeof *zeros) : NULL;
  const bool ok = (zeros || !carry || tg_fail_memory(error)) &&
                  tg_sim_write_rows(sim, index, 0, rows, values, error) &&
                  (!carry || tg_sim_write_rows(sim, carry, 0, rows, zeros, error));
  free(zeros);
  return ok;
}

typedef struct destination {
  tg_sim *sim;
  int field;
} destination;

static bool write_band(void *context, const float *values, size_t first_cell, size_t count, tg_error *error) {
  const destination *to = context;
  const size_t width = (size_t)tg_sim_field_size(to->sim, to->field).width;
  return tg_sim_write_rows(to->sim, to->field, (int)(first_cell / width), (int)(count / width), values,
                           error);
}

bool tg_sim_copy(tg_sim *to, tg_sim *from, tg_error *error) {
  memcpy(to->params, from->params, sizeof *to->params * (size_t)to->model->param_count);
  to->seed = from->seed;
  tg_sim_set_steps(to, from->runner->cursor.step);
  to->clock = from->clock;
  for (int field = 0; field < to->model->state_count; field++)
    if (!tg_sim_visit(from, field, write_band, &(destination){to, field}, error)) return false;
  return true;
}
