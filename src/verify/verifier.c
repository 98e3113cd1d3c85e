// Driving a run, and its reference beside it, from one check to the next.
#include "verify/verifier.h"

#include "base/base.h"
#include "gl/gl.h"
#include "verify/agree.h"

#include <stdlib.h>

// 48 steps divide into fused dispatches of every usual length.
enum { SMALL_GRID_CELLS = 4096, CHECK_INTERVAL = 48 };

tg_verifier *tg_verifier_create_sized(tg_sim *sim, const tg_verifier_desc *desc, const tg_abi *abi,
                                      tg_error *error) {
  tg_verifier_desc wanted;
  if (!TG_GIVEN(sim, error) || !TG_STRUCT_IN(verifier_desc, &wanted, desc, abi, error)) return NULL;
  TG_DEFAULT_FLOAT_MODE;
  if (!(wanted.tolerance >= 0 && isfinite(wanted.tolerance)) || wanted.check_every < 0) {
    tg_fail(error, TG_ERROR_INPUT,
            "the tolerance and the steps between checks must be finite and not negative");
    return NULL;
  }
  if (!wanted.alone && sim->automatic && sim->backend == TG_BACKEND_CPU) {
    tg_fail(
        error, TG_ERROR_INPUT,
        "the CPU was chosen as the back end, and would be compared with itself; name the back end to check");
    return NULL;
  }
  tg_verifier *verifier = calloc(1, sizeof *verifier);
  float *conserved = calloc((size_t)sim->model->invariant_count + 1, sizeof *conserved);
  if (!verifier || !conserved) {
    free(verifier);
    free(conserved);
    tg_fail_memory(error);
    return NULL;
  }
  verifier->desc = wanted;
  verifier->conserved = conserved;
  verifier->report.one_sided = wanted.alone;
  if (!wanted.check_every)
    verifier->desc.check_every = tg_size_cells(sim->sizes[0]) <= SMALL_GRID_CELLS ? 1 : CHECK_INTERVAL;
  verifier->subject = sim;
  verifier->reference = wanted.alone ? NULL : tg_sim_create_twin(sim, TG_BACKEND_CPU, error);
  verifier->watched = wanted.alone ? sim : verifier->reference;
  if (verifier->watched && tg_coverage_begin(&verifier->coverage, sim, error)) return verifier;
  tg_verifier_destroy(verifier);
  return NULL;
}

void tg_verifier_destroy(tg_verifier *verifier) {
  if (!verifier) return;
  tg_sim_destroy(verifier->reference);
  tg_history_free(&verifier->history);
  tg_report_clear(&verifier->report);
  tg_coverage_free(&verifier->coverage);
  free(verifier->conserved);
  free(verifier->json);
  free(verifier);
}

static bool found(const tg_verifier *verifier) { return verifier->report.finding != TG_FOUND_NOTHING; }

static void drop_anchor(tg_verifier *verifier) {
  verifier->anchor_step = tg_sim_steps(verifier->subject);
  verifier->stages_since_anchor = 0;
}

// Checks a state that something other than a step has just made. `cause` names it, as a pass.
static bool check_new_state(tg_verifier *verifier, const char *cause, tg_error *error) {
  bool agree = true, nonfinite;
  if (verifier->reference && !tg_sides_agree(verifier, NULL, &agree, error)) return false;
  if (!tg_sim_nonfinite(verifier->watched, &nonfinite, error)) return false;
  if ((!agree || nonfinite) && !tg_compare_now(verifier, cause, error)) return false;
  verifier->healthy_step = tg_sim_steps(verifier->watched);
  drop_anchor(verifier);
  return found(verifier) || (tg_note_conserved(verifier, error) && tg_check_invariants(verifier, error));
}

// Begins, or begins again if the subject has been changed behind our back.
static bool start(tg_verifier *verifier, tg_error *error) {
  tg_sim *subject = verifier->subject, *reference = verifier->reference;
  if (found(verifier) || (verifier->started && verifier->revision == subject->revision)) return true;
  if (!tg_sim_between_steps(subject))
    return tg_fail(error, TG_ERROR_INPUT, "the simulation was interrupted within a step; complete it first");
  if (reference && subject->pristine) {
    memcpy(reference->params, subject->params, sizeof *subject->params * (size_t)subject->model->param_count);
    if (!tg_sim_reset(reference, subject->seed, error)) return false;
    verifier->coverage.initial = true;
  } else if (reference && !tg_sim_copy(reference, subject, error)) {
    return false;
  }
  verifier->started = check_new_state(verifier, "initial", error) &&
                      (found(verifier) || tg_history_save(&verifier->history, verifier->watched, error));
  return verifier->started;
}

// With `thorough`, the invariants too. They are checked only at set steps, so that a verdict never depends
// on timing; a NaN leaves a mark, and can be looked for at any time.
static bool check_health(tg_verifier *verifier, bool thorough, tg_error *error) {
  tg_sim *sim = verifier->watched;
  if (found(verifier) || tg_sim_steps(sim) == verifier->healthy_step) return true;
  bool nonfinite;
  if (!tg_sim_nonfinite(sim, &nonfinite, error)) return false;
  if (nonfinite) return tg_locate_nonfinite(verifier, error);
  if (sim->model->invariant_count && !thorough) return true;
  if (!tg_check_invariants(verifier, error)) return false;
  if (found(verifier)) return tg_locate_invariant(verifier, error);
  verifier->healthy_step = tg_sim_steps(sim);
  return true;
}

// The next step at which the invariants are due.
static uint64_t next_check(const tg_verifier *verifier) {
  const uint64_t step = tg_sim_steps(verifier->watched), interval = (uint64_t)verifier->desc.check_every;
  const bool never = verifier->watched->model->invariant_count == 0 || step > UINT64_MAX - interval;
  return never ? UINT64_MAX : step - step % interval + interval;
}

static bool run_alone(tg_verifier *verifier, uint64_t until, tg_error *error) {
  const uint64_t due = next_check(verifier);
  return tg_sim_step(verifier->subject, (due < until ? due : until) - tg_sim_steps(verifier->subject),
                     error) &&
         (due > until || check_health(verifier, true, error));
}

// Brings the reference level with the subject, stopping on the way for the invariants, so that they need not
// cut the subject's dispatches short.
static bool catch_up(tg_verifier *verifier, uint64_t stages, tg_error *error) {
  tg_sim *reference = verifier->reference;
  while (!found(verifier) && (stages > 0 || tg_sim_steps(reference) < tg_sim_steps(verifier->subject))) {
    const uint64_t due = next_check(verifier), level = tg_sim_steps(verifier->subject);
    tg_dispatched done;
    if (!tg_sim_dispatch(reference, stages == 0 && level < due ? level : due, stages ? stages : 1, &done,
                         error))
      return false;
    stages -= stages ? done.rounds * (uint64_t)done.count : 0;
    if (tg_sim_steps(reference) == due && !check_health(verifier, true, error)) return false;
  }
  return true;
}

// A driver may hold commands back until something is read. The GPU should work while the reference does.
static void set_going(const tg_sim *sim) {
  if (sim->backend == TG_BACKEND_CPU || sim->splitter) return;
  const GladGLES2Context *gl = &sim->device->gl;
  gl->Flush();
}

static bool run_beside(tg_verifier *verifier, uint64_t until, tg_error *error) {
  tg_sim *subject = verifier->subject;
  if (verifier->desc.lock_step) {
    until = tg_sim_steps(subject) + 1;
    const bool between = tg_sim_between_steps(subject);
    if (between && !check_health(verifier, false, error)) return false;
    if (found(verifier)) return true;
    if (between && !tg_sim_copy(subject, verifier->reference, error)) return false;
  }
  const uint64_t before = tg_sim_steps(subject);
  tg_dispatched done;
  if (!tg_sim_dispatch(subject, until, UINT64_MAX, &done, error)) return false;
  set_going(subject);
  const uint64_t stages = done.rounds * (uint64_t)done.count;
  bool agree = true;
  if (!catch_up(verifier, stages, error)) return false;
  if (!found(verifier) && !tg_sides_agree(verifier, &done, &agree, error)) {
    const uint64_t step = done.step + (done.rounds_are_steps ? done.rounds : 1);
    if (done.count)
      tg_error_prefix(error, "in step %llu, after pass '%s': ", (unsigned long long)step,
                      done.stages[done.count - 1].name);
    return false;
  }
  if (!agree) return tg_locate_mismatch(verifier, &done, error);
  if (!found(verifier)) tg_coverage_add(&verifier->coverage, &done, tg_sim_steps(subject) - before);
  verifier->stages_since_anchor += stages;
  if (tg_sim_between_steps(subject)) drop_anchor(verifier);
  // Sums that differ, within a tolerance, can end a `repeat until stable` at different rounds.
  return found(verifier) || tg_sim_same_place(subject, verifier->reference) ||
         tg_fail(error, TG_ERROR_DEVICE,
                 "in step %llu the two sides left a 'repeat until stable' at different rounds",
                 (unsigned long long)done.step + 1);
}

// Ends a call from outside, turning a finding into its failure.
static bool settle(tg_verifier *verifier, bool checked, tg_error *error) {
  verifier->started = checked;
  verifier->revision = verifier->subject->revision;
  return checked && tg_report_verdict(&verifier->report, error);
}

bool tg_verifier_advance(tg_verifier *verifier, uint64_t steps, tg_error *error) {
  tg_sim *subject = verifier->subject;
  if (steps > UINT64_MAX - tg_sim_steps(subject))
    return tg_fail(error, TG_ERROR_INPUT, "%llu more steps would overflow the step counter",
                   (unsigned long long)steps);
  if (!tg_sim_enter(subject, error)) return false;
  const uint64_t until = tg_sim_steps(subject) + steps;
  bool ok = start(verifier, error);
  if (verifier->reference) verifier->reference->clock = subject->clock; // it may have been given an end
  while (ok && !found(verifier) && tg_sim_steps(subject) < until)
    ok = verifier->reference ? run_beside(verifier, until, error) : run_alone(verifier, until, error);
  ok = ok && check_health(verifier, false, error);
  if (ok && !found(verifier) && verifier->healthy_step == until)
    ok = tg_history_refresh(&verifier->history, verifier->watched, error);
  tg_sim_leave(subject);
  return settle(verifier, ok, error);
}

bool tg_verifier_conclude(tg_verifier *verifier, tg_error *error) {
  bool agree = true;
  const bool ok =
      start(verifier, error) && check_health(verifier, true, error) &&
      (found(verifier) || !verifier->reference || tg_sides_agree(verifier, NULL, &agree, error)) &&
      (agree || tg_compare_now(verifier, "", error)) && tg_sim_finish(verifier->subject, error);
  return settle(verifier, ok, error);
}

bool tg_verifier_step(tg_verifier *verifier, uint64_t steps, tg_error *error) {
  if (!TG_GIVEN(verifier, error)) return false;
  TG_DEFAULT_FLOAT_MODE;
  return tg_verifier_advance(verifier, steps, error) && tg_verifier_conclude(verifier, error);
}

static bool apply(tg_verifier *verifier, const tg_input *input, tg_error *error) {
  if (!tg_sim_apply(verifier->subject, input, error)) return false;
  if (input->kind == TG_INPUT_RESET) return start(verifier, error);
  tg_input stamped = *input;
  stamped.step = tg_sim_steps(verifier->subject);
  return (!verifier->reference || tg_sim_apply(verifier->reference, input, error)) &&
         tg_inputs_push(&verifier->history.inputs, stamped, error) &&
         (input->kind == TG_INPUT_SET ||
          check_new_state(verifier, verifier->subject->model->brushes[input->index].name, error));
}

bool tg_verifier_apply(tg_verifier *verifier, const tg_input *input, tg_error *error) {
  const bool ok = start(verifier, error) && check_health(verifier, true, error) &&
                  (found(verifier) || apply(verifier, input, error));
  return settle(verifier, ok, error);
}

bool tg_verifier_passed(const tg_verifier *verifier, tg_error *error) {
  if (!TG_GIVEN(verifier, error) || !tg_report_verdict(&verifier->report, error)) return false;
  if (!verifier->started || verifier->revision != verifier->subject->revision)
    return tg_fail(error, TG_ERROR_INPUT, "the simulation has not been checked as it now stands");
  return !verifier->reference || tg_coverage_suffices(&verifier->coverage, error);
}

void tg_verifier_put_verdict(const tg_verifier *verifier, tg_json *json) {
  tg_error why;
  if (found(verifier) || tg_verifier_passed(verifier, &why)) {
    tg_report_json(&verifier->report, json);
  } else {
    tg_json_null(json, "verdict");
    tg_json_string(json, "unchecked", why.message);
  }
  if (verifier->reference) tg_coverage_json(&verifier->coverage, json);
}

const char *tg_verifier_json(tg_verifier *verifier) {
  if (!verifier) return NULL;
  TG_DEFAULT_FLOAT_MODE;
  tg_json json = {0};
  tg_json_object(&json, NULL);
  tg_json_string(&json, "backend", tg_backend_name(verifier->subject->backend));
  tg_json_string(&json, "device", tg_sim_device_name(verifier->subject));
  tg_json_uint(&json, "steps", tg_sim_steps(verifier->subject));
  tg_verifier_put_verdict(verifier, &json);
  tg_json_end(&json);
  free(verifier->json);
  return verifier->json = tg_json_take(&json, NULL);
}

const uint8_t *tg_verifier_map(const tg_verifier *verifier, int *width, int *height) {
  if (width) *width = verifier ? verifier->report.map_size.width : 0;
  if (height) *height = verifier ? verifier->report.map_size.height : 0;
  return verifier ? verifier->report.map : NULL;
}
