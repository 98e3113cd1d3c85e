// Running schedules: steps, and everything off the step.
#include "base/base.h"
#include "gl/gl.h"
#include "sim/private.h"

#ifdef __EMSCRIPTEN__ // the page has a progress bar of its own, and no room for the shortcuts
#define HASTENS false
#else
#define HASTENS true
#endif

bool tg_sim_enter(tg_sim *sim, tg_error *error) {
  return sim->backend == TG_BACKEND_CPU || tg_device_enter(sim->device, error);
}

void tg_sim_leave(tg_sim *sim) {
  if (sim->backend != TG_BACKEND_CPU) tg_device_leave(sim->device);
}

tg_uniforms tg_sim_uniforms(const tg_sim *sim) {
  tg_uniforms uniforms = {
      .params = sim->params, .sizes = sim->sizes, .seed = sim->seed, .step = sim->runner->cursor.step};
  tg_sim_clock_inputs(sim, uniforms.clock);
  return uniforms;
}

bool tg_sim_run_stage(tg_sim *sim, const tg_stage *stage, const tg_uniforms *uniforms, tg_error *error) {
  const tg_work work = {.stages = stage, .count = 1, .rounds = 1, .uniforms = *uniforms};
  return sim->runner->executor->ops->dispatch(sim->runner->executor, &work, error);
}

// Offers `work` to the back end, and gives the number of stages that it did, or 0.
static uint64_t execute(tg_sim *sim, tg_cursor *cursor, const tg_work *work, bool may_skip, tg_error *error) {
  if (HASTENS && !tg_sim_hasten(sim, cursor, &work->uniforms, may_skip, error)) return 0;
  if (sim->interrupted && sim->interrupted(sim->context))
    return tg_fail(error, TG_ERROR_INTERRUPTED, "interrupted at step %llu", (unsigned long long)cursor->step);
  const tg_observer *observer = &sim->observer;
  if (observer->before && !observer->before(observer->context, work->stages, &work->uniforms, error))
    return 0;
  const uint64_t stages =
      work->stages->overrun
          ? tg_sim_run_guarded(sim, work->stages, work->uniforms, cursor->step + cursor->counts_steps, error)
      : observer->before ? tg_sim_run_stage(sim, work->stages, &work->uniforms, error)
                         : sim->runner->executor->ops->dispatch(sim->runner->executor, work, error);
  if (stages) tg_cursor_advance(cursor, work, stages);
  return stages;
}

static tg_dispatched what_ran(const tg_work *work, uint64_t stages) {
  const bool whole = stages >= (uint64_t)work->count;
  return (tg_dispatched){.stages = work->stages,
                         .count = whole ? work->count : (int)stages,
                         .rounds = whole ? stages / (uint64_t)work->count : 1,
                         .step = work->uniforms.step,
                         .iteration = work->uniforms.iteration,
                         .rounds_are_steps = work->rounds_are_steps};
}

static bool dispatch(tg_sim *sim, uint64_t until, uint64_t stage_limit, bool may_skip, tg_dispatched *done,
                     tg_error *error) {
  tg_cursor *cursor = &sim->runner->cursor;
  tg_work work = {.uniforms = tg_sim_uniforms(sim)};
  *done = (tg_dispatched){0};
  if (tg_sim_clock_changes(sim) < until) until = tg_sim_clock_changes(sim);
  if (!tg_sim_record_if_due(sim, &until, error)) return false;
  tg_sim_touch(sim);
  if (!tg_cursor_next(cursor, sim->runner->executor, until, &work, error)) return false;
  if (work.count == 0) return true;
  if (!tg_sim_keep_baseline(sim, error) || !tg_sim_fill_tables(sim, &work.uniforms, error)) return false;
  if (stage_limit < (uint64_t)work.count) work.count = (int)stage_limit;
  if (work.rounds > stage_limit / (uint64_t)work.count) work.rounds = stage_limit / (uint64_t)work.count;

  const uint64_t stages = execute(sim, cursor, &work, may_skip, error);
  if (!stages) return false;
  *done = what_ran(&work, stages);
  if (work.rounds_are_steps && done->rounds > sim->steps_per_dispatch) sim->steps_per_dispatch = done->rounds;
  // Finish the step if nothing of it is left, but do not start the next: inputs may come between.
  return tg_cursor_next(cursor, sim->runner->executor, cursor->step + 1, &work, error);
}

bool tg_sim_dispatch(tg_sim *sim, uint64_t until, uint64_t stage_limit, tg_dispatched *done,
                     tg_error *error) {
  if (!tg_sim_enter(sim, error)) return false;
  const bool ok = dispatch(sim, until, stage_limit, false, done, error);
  tg_sim_leave(sim);
  return ok;
}

bool tg_sim_dispatch_setup(tg_sim *sim, tg_dispatched *done, tg_error *error) {
  if (!tg_sim_enter(sim, error)) return false;
  tg_cursor *cursor = &sim->runner->setup;
  tg_work work = {.uniforms = tg_sim_uniforms(sim)};
  tg_sim_touch(sim);
  const bool found = tg_cursor_next(cursor, sim->runner->executor, 0, &work, error);
  work.rounds = 1; // or else a back end may do a whole loop at once
  const uint64_t stages = found && work.count ? execute(sim, cursor, &work, false, error) : 0;
  *done = stages ? what_ran(&work, stages) : (tg_dispatched){0};
  sim->pristine = found && work.count == 0;
  tg_sim_leave(sim);
  return stages || sim->pristine;
}

static uint64_t admit_runs(tg_sim *sim, const tg_schedule *schedule, uint64_t wanted, tg_error *error) {
  return sim->hooks ? sim->hooks->admit_runs(sim, schedule, wanted, error) : wanted;
}

static bool step_until(tg_sim *sim, uint64_t until, tg_error *error) {
  tg_dispatched done;
  while (tg_sim_steps(sim) < until)
    if (!dispatch(sim, until, UINT64_MAX, true, &done, error)) return false;
  return true;
}

bool tg_sim_step(tg_sim *sim, uint64_t steps, tg_error *error) {
  if (!TG_GIVEN(sim, error)) return false;
  TG_DEFAULT_FLOAT_MODE;
  if (steps > UINT64_MAX - sim->runner->cursor.step)
    return tg_fail(error, TG_ERROR_INPUT, "%llu more steps would overflow the step counter",
                   (unsigned long long)steps);
  if (!tg_sim_enter(sim, error)) return false;
  const uint64_t until = sim->runner->cursor.step + steps;
  bool ok = true;
  while (ok && tg_sim_steps(sim) < until) {
    const uint64_t admitted = admit_runs(sim, &sim->model->step, until - tg_sim_steps(sim), error);
    ok = admitted && step_until(sim, tg_sim_steps(sim) + admitted, error);
  }
  if (HASTENS) tg_sim_end_progress(sim);
  tg_sim_leave(sim);
  return ok;
}

bool tg_sim_finish(tg_sim *sim, tg_error *error) {
  if (!TG_GIVEN(sim, error)) return false;
  TG_DEFAULT_FLOAT_MODE;
  if (!tg_sim_enter(sim, error)) return false;
  const bool ok = sim->runner->executor->ops->finish(sim->runner->executor, error);
  tg_sim_leave(sim);
  return ok;
}

bool tg_sim_run_whole(tg_sim *sim, const tg_schedule *schedule, const float stroke[TG_STROKE],
                      tg_error *error) {
  if (!tg_sim_enter(sim, error)) return false;
  tg_cursor cursor;
  tg_cursor_start(&cursor, schedule, sim->runner->cursor.step, false);
  tg_work work = {.uniforms = tg_sim_uniforms(sim)};
  for (int i = 0; i < TG_STROKE; i++) work.uniforms.pointer[i] = tg_flush(stroke[i]);
  bool ok;
  do {
    ok = tg_cursor_next(&cursor, sim->runner->executor, 0, &work, error) &&
         (work.count == 0 || execute(sim, &cursor, &work, true, error));
  } while (ok && work.count);
  if (HASTENS) tg_sim_end_progress(sim);
  tg_sim_leave(sim);
  return ok;
}

bool tg_sim_run_stroke(tg_sim *sim, const tg_schedule *schedule, const float stroke[TG_STROKE],
                       tg_error *error) {
  return admit_runs(sim, schedule, 1, error) && tg_sim_run_whole(sim, schedule, stroke, error);
}

bool tg_sim_run(tg_sim *sim, const tg_schedule *schedule, tg_error *error) {
  return tg_sim_run_stroke(sim, schedule, (const float[TG_STROKE]){0}, error);
}

void tg_sim_set_steps(tg_sim *sim, uint64_t steps) {
  tg_cursor_start(&sim->runner->cursor, &sim->model->step, steps, true);
  sim->clock = (tg_clock){0};
  tg_sim_touch(sim);
}

bool tg_sim_between_steps(const tg_sim *sim) { return tg_cursor_between_steps(&sim->runner->cursor); }

bool tg_sim_same_place(const tg_sim *a, const tg_sim *b) {
  return tg_cursor_same_place(&a->runner->cursor, &b->runner->cursor);
}
