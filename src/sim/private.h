// What the files of sim/ share. Nothing else includes it, apart from tests and tools that study a back end.
#pragma once

#include "sim/cursor.h"
#include "sim/sim.h"

// What the model's tables were last filled from.
typedef struct tg_table_inputs {
  bool filled;
  float params[TG_MAX_PARAMS], clock[TG_CLOCK_INPUTS];
  uint32_t seed;
} tg_table_inputs;

typedef struct tg_runner {
  tg_executor *executor; // NULL until the back end is open
  tg_cursor cursor;      // in the model's step; it holds the step counter
  tg_cursor setup;       // in the model's setup, during a reset
  struct {
    tg_digest digest;
    size_t cells;
  } zeros[TG_MAX_GRIDS]; // the checksum of a field of zeros, once it has been needed
  tg_table_inputs tables;
  bool watch, unrecorded; // as in tg_sim_options
  bool nan_seen;          // by a batch's worker, while it held this simulation's state
  bool shows_progress;
  int raises; // of the turns that a cell is first given: see overrun.c
} tg_runner;

// Runs a stage that has an `overrun` field, and fails if a loop in it does not end. `step` is for the
// message.
bool tg_sim_run_guarded(tg_sim *sim, const tg_stage *stage, tg_uniforms uniforms, uint64_t step,
                        tg_error *error);

// Fills sim->sizes, once the parameters and loads are known. `main` is the user's choice, or else zero.
bool tg_sim_settle_sizes(tg_sim *sim, tg_size main, tg_error *error);

// Runs a schedule other than the step to its end, without asking the hooks.
bool tg_sim_run_whole(tg_sim *sim, const tg_schedule *schedule, const float stroke[TG_STROKE],
                      tg_error *error);

// Asks the hooks whether a start may go ahead, and for a state to start from. *start is NULL if there is
// none. After success, end with tg_sim_start or tg_sim_cancel_start.
bool tg_sim_prepare_start(tg_sim *sim, uint32_t seed, tg_sim **start, tg_error *error);
bool tg_sim_start(tg_sim *sim, uint32_t seed, tg_sim *start, tg_error *error);
void tg_sim_cancel_start(tg_sim *sim, const tg_sim *start);

// ---- stable.c ----

// Comes before each dispatch. If that begins a round of a `repeat until stable`, it reports progress, and if
// `may_skip`, lets the back end skip some rounds first. The state between dispatches then differs by back
// end.
bool tg_sim_hasten(tg_sim *sim, tg_cursor *cursor, const tg_uniforms *uniforms, bool may_skip,
                   tg_error *error);
void tg_sim_end_progress(tg_sim *sim);

// ---- tables.c ----

bool tg_sim_fill_tables(tg_sim *sim, const tg_uniforms *uniforms, tg_error *error); // unless they are current

// ---- clock.c ----

// Comes before the parameters become `params`, and keeps the time from jumping if they change the step.
bool tg_sim_retime(tg_sim *sim, const float *params, tg_error *error);
void tg_sim_clock_inputs(const tg_sim *sim, float inputs[TG_CLOCK_INPUTS]);
uint64_t tg_sim_clock_changes(const tg_sim *sim); // the next step at which those inputs do

// ---- records.c ----

// Takes a sample if one is due, and lowers *until to the step at which the next is.
bool tg_sim_record_if_due(tg_sim *sim, uint64_t *until, tg_error *error);

// The parts of that. A sample is kept once the records' fields are filled. Lines are taken from the state.
bool tg_model_keeps_lines(const tg_model *model);
bool tg_sim_sample_is_due(const tg_sim *sim);
bool tg_sim_keep_sample(tg_sim *sim, tg_error *error);
void tg_sim_stop_for_sample(const tg_sim *sim, uint64_t *until);

void tg_sim_free_records(tg_sim *sim);
