// One rank's part of a simulation. Every function here is collective: all ranks call it, in the same order.
//
// A rank that fails keeps the error, skips its own work from then on, and still takes part in every message.
// tg_slab_agree then gives all ranks the first failure, so none is left waiting.
#pragma once

#include "mpi/window_model.h"
#include "sim/sim.h"

#include <mpi.h>

typedef struct tg_exchange_cost {
  size_t bytes; // that this rank received
  double seconds;
} tg_exchange_cost;

typedef struct tg_slab {
  tg_window_model window;
  tg_sim *sim; // of window.model; we drive its back end directly
  int rank, ranks;
  // For each field, how many planes of halo are right. It is the same on every rank. A stage that reads one
  // plane away leaves one fewer, and an exchange restores them all.
  int valid[TG_MAX_FIELDS];
  tg_field_set traded;   // by the last exchange that went with a dispatch
  bool one_node;         // all ranks share this one's memory
  float *band;           // TG_MAX_SIDE floats, so at least a row
  float *outbox, *inbox; // with room for every field's halos; pages that are never used cost nothing
  float *folds[2];
  uint64_t *keys;
  MPI_Request *requests;
  struct {
    bool known;
    tg_digest digest;
  } no_misses[TG_MAX_GRIDS];
  int view; // that the run will draw, or -1
  struct {
    bool done;
    uint32_t seed;
    float params[TG_MAX_PARAMS];
  } foreseen; // what the gathers were last checked with
  tg_error error;
} tg_slab;

static inline const tg_cut *tg_slab_cut(const tg_slab *s, int field) {
  return &s->window.cuts[s->window.model.fields[field].grid];
}

// ---- slab.c ----

// `desc` gives the whole model, and this rank's back end, device and threads. Close it either way.
void tg_slab_open(tg_slab *s, tg_sim_desc desc, const tg_size *sizes, tg_halo_choice halo);
void tg_slab_close(tg_slab *s);
void tg_slab_clear(tg_slab *s);
bool tg_ranks_agree(tg_error *own); // false if any has failed, and then all have the first error
bool tg_slab_agree(tg_slab *s, tg_error *error);

// Not collective: rows of this rank's window, counted from its start.
void tg_slab_get(tg_slab *s, int field, int row, int rows, float *values);
void tg_slab_put(tg_slab *s, int field, int row, int rows, const float *values);

// Not collective: passes each row that this rank owns, with its number in the whole grid.
typedef void tg_row_visitor(void *context, const float *values, int row, int width);
void tg_slab_visit(tg_slab *s, int field, tg_row_visitor *visit, void *context);

// ---- transfer.c. `values` matters only on rank 0, and rows are the whole grid's ----

void tg_slab_read(tg_slab *s, int field, int row, int rows, float *values);
void tg_slab_write(tg_slab *s, int field, int row, int rows, const float *values);
tg_digest tg_slab_digest(tg_slab *s, int field);
bool tg_slab_nonfinite(tg_slab *s);

// ---- exchange.c ----

void tg_slab_exchange(tg_slab *s, const tg_field_set *fields);

// Exchanges these fields' halos during one dispatch of the back end, and gives the stages that it did.
// `wanted` is as in tg_halos. The caller has entered the device, and keeps `valid`. With no fields, it is not
// collective.
uint64_t tg_slab_trade(tg_slab *s, const tg_field_set *fields, const tg_work *work, const int *wanted);

// The quickest of a few exchanges of `traded`, with no work beside them. Zeros if there is none to time.
tg_exchange_cost tg_slab_time_exchange(tg_slab *s);

// ---- dispatch.c ----

// As tg_executor_ops.dispatch, for stages of window.model.
uint64_t tg_slab_dispatch(tg_slab *s, const tg_work *work);
