#include "verify/agree.h"

#include "gl/gl.h"

#include <stdlib.h>

// Below this, reading a grid's fields back costs less than another dispatch would.
enum { FEWEST_CELLS_TO_DIGEST = 1 << 17 };

typedef struct band_check {
  tg_verifier *verifier;
  int field;
  bool agree;
} band_check;

static bool compare_band(void *context, const float *expected, size_t first_cell, size_t count,
                         tg_error *error) {
  band_check *check = context;
  tg_verifier *verifier = check->verifier;
  const size_t width = (size_t)tg_sim_field_size(verifier->subject, check->field).width;
  const bool raw = tg_model_is_raw(verifier->subject->model); // then even the sign of a zero counts
  float *actual = malloc(count * sizeof *actual);
  if (!actual) return tg_fail_memory(error);
  memset(actual, 0xff, count * sizeof *actual); // NaN, in case the read quietly writes nothing
  const bool ok = tg_sim_read_rows(verifier->subject, check->field, (int)(first_cell / width),
                                   (int)(count / width), actual, error);
  if (ok && memcmp(expected, actual, count * sizeof *actual) != 0)
    for (size_t i = 0; i < count && check->agree; i++) {
      if (raw && tg_bits(expected[i]) == tg_bits(actual[i])) continue;
      check->agree = (!raw || verifier->desc.tolerance > 0) &&
                     tg_values_agree(expected[i], actual[i], verifier->desc.tolerance);
      const double difference = fabs((double)expected[i] - actual[i]);
      if (check->agree && difference > verifier->report.largest_difference)
        verifier->report.largest_difference = difference;
    }
  free(actual);
  return ok;
}

// A software renderer's memory is ours, so it reads back faster than it digests.
static bool digests_pay(const tg_verifier *verifier) {
  const tg_sim *subject = verifier->subject;
  return verifier->desc.tolerance == 0 && tg_sim_can_digest(subject) &&
         tg_sim_can_digest(verifier->reference) && !(subject->device && subject->device->software);
}

static bool writes_grid(const tg_model *model, const tg_dispatched *dispatch, int grid) {
  const tg_access access = tg_stages_access(dispatch->stages, dispatch->count);
  TG_EACH_FIELD (field, &access.writes)
    if (field < model->state_count && model->fields[field].grid == grid) return true;
  return false;
}

static size_t cells_on_grid(const tg_sim *sim, int grid) {
  size_t cells = 0;
  for (int field = 0; field < sim->model->state_count; field++)
    if (sim->model->fields[field].grid == grid) cells += tg_sim_field_cells(sim, field);
  return cells;
}

bool tg_sides_agree(tg_verifier *verifier, const tg_dispatched *dispatch, bool *agree, tg_error *error) {
  const tg_model *model = verifier->subject->model;
  const bool may_digest = dispatch && digests_pay(verifier);
  int large[TG_MAX_FIELDS], large_count = 0;
  band_check check = {.verifier = verifier, .agree = true};
  for (; check.field < model->state_count && check.agree; check.field++) {
    const int grid = model->fields[check.field].grid;
    if (dispatch && !writes_grid(model, dispatch, grid)) continue;
    if (may_digest && cells_on_grid(verifier->subject, grid) >= FEWEST_CELLS_TO_DIGEST)
      large[large_count++] = check.field;
    else if (!tg_sim_visit(verifier->reference, check.field, compare_band, &check, error))
      return false;
  }
  *agree = check.agree;
  if (!check.agree || large_count == 0) return true;

  tg_digest expected[TG_MAX_FIELDS], actual[TG_MAX_FIELDS];
  if (!tg_sim_digest(verifier->reference, large, large_count, expected, error) ||
      !tg_sim_digest(verifier->subject, large, large_count, actual, error))
    return false;
  *agree = memcmp(expected, actual, sizeof *actual * (size_t)large_count) == 0;
  return true;
}
