#include "verify/state.h"

#include "base/base.h"

#include <stdlib.h>

float *tg_state_add(tg_state *state, const char *name, tg_size size, tg_error *error) {
  tg_plane plane = {.size = size};
  tg_plane *planes = realloc(state->planes, sizeof plane * (size_t)(state->count + 1));
  if (planes) state->planes = planes;
  plane.values = planes ? calloc(tg_plane_cells(&plane), sizeof(float)) : NULL;
  if (!plane.values) {
    tg_fail_memory(error);
    return NULL;
  }
  tg_format(plane.name, sizeof plane.name, "%s", name);
  planes[state->count++] = plane;
  return plane.values;
}

bool tg_state_read(tg_state *state, tg_sim *sim, tg_error *error) {
  if (!tg_sim_may_gather(sim, "finding the first cell at fault", error)) return false;
  for (int field = 0; field < sim->model->state_count; field++) {
    const tg_size size = tg_sim_field_size(sim, field);
    float *values = tg_state_add(state, sim->model->fields[field].name, size, error);
    if (!values) return false;
    state->planes[state->count - 1].is_volume = tg_sim_grid_depth(sim, sim->model->fields[field].grid);
    state->planes[state->count - 1].raw = sim->model->fields[field].raw;
    // If a read quietly writes nothing, what is left must never pass for agreement.
    memset(values, 0xff, tg_sim_field_cells(sim, field) * sizeof *values);
    if (!tg_sim_read_rows(sim, field, 0, tg_size_rows(size), values, error)) return false;
  }
  return true;
}

void tg_plane_free(tg_plane *plane) {
  free(plane->values);
  free(plane->exact);
  free(plane->missing);
}

void tg_state_free(tg_state *state) {
  for (int i = 0; i < state->count; i++) tg_plane_free(&state->planes[i]);
  free(state->planes);
  *state = (tg_state){0};
}
