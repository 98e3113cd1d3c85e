// Going back over a run that failed a check, to find the first pass and cell at fault.
#include "verify/verifier.h"

#include <stdlib.h>

bool tg_run_stages(tg_sim *sim, uint64_t stages, tg_error *error) {
  for (tg_dispatched done; stages > 0; stages -= done.rounds * (uint64_t)done.count)
    if (!tg_sim_dispatch(sim, UINT64_MAX, stages, &done, error)) return false;
  return true;
}

// What a report is made from.
typedef struct scene {
  tg_state before, expected, actual;
} scene;

static void scene_free(scene *s) {
  tg_state_free(&s->before);
  tg_state_free(&s->expected);
  tg_state_free(&s->actual);
}

static bool read_again(tg_state *state, tg_sim *sim, tg_error *error) {
  tg_state_free(state);
  return tg_state_read(state, sim, error);
}

static bool compare(tg_verifier *verifier, scene *s, tg_error *error) {
  if (!read_again(&s->expected, verifier->watched, error)) return false;
  if (verifier->reference && !read_again(&s->actual, verifier->subject, error)) return false;
  return tg_report_compare(&verifier->report, &s->expected, verifier->reference ? &s->actual : &s->expected,
                           verifier->desc.tolerance, error);
}

// Among ranks a state may be too large to search. The fault is still one, and a NaN can be found in bands.
static bool can_search(const tg_verifier *verifier, tg_error *error) {
  tg_error why;
  if (tg_sim_may_gather(verifier->watched, "finding the pass at fault", &why)) return true;
  if (!tg_sim_check(verifier->watched, error)) return false;
  return tg_fail(error, TG_ERROR_STATE, "%s by step %llu, but %s",
                 verifier->reference ? "the two sides differ" : "the state has not been finite",
                 (unsigned long long)tg_sim_steps(verifier->subject), why.message);
}

bool tg_compare_now(tg_verifier *verifier, const char *pass, tg_error *error) {
  if (!can_search(verifier, error)) return false;
  scene s = {0};
  tg_report *report = &verifier->report;
  const bool ok = compare(verifier, &s, error);
  if (ok && report->finding) {
    report->step = tg_sim_steps(verifier->watched);
    tg_format(report->pass, sizeof report->pass, "%s", pass);
    tg_report_diagnose(report, &s.expected, &s.actual, NULL, 1, verifier->desc.tolerance);
  }
  scene_free(&s);
  return ok;
}

static void add_neighbourhood(tg_report *report, const tg_model *model, const tg_kernel *kernel,
                              const tg_state *before) {
  for (int field = 0; field < model->state_count; field++) {
    int reach[TG_AXES];
    if (tg_kernel_field_reach(kernel, field, reach))
      tg_report_add_patch(report, &before->planes[field], &model->fields[field], reach);
  }
}

// Completes a report with what is known of the stage that ran last, which is number `index` of `dispatch`.
static void blame(tg_verifier *verifier, const scene *s, const tg_dispatched *dispatch, uint64_t index) {
  tg_report *report = &verifier->report;
  const tg_stage *stage = &dispatch->stages[index % (uint64_t)dispatch->count];
  const uint64_t round = index / (uint64_t)dispatch->count;
  report->step = dispatch->step + 1 + (dispatch->rounds_are_steps ? round : 0);
  report->iteration = dispatch->iteration + (dispatch->rounds_are_steps ? 0 : (uint32_t)round);
  tg_format(report->pass, sizeof report->pass, "%s", stage->name);
  add_neighbourhood(report, verifier->subject->model, &stage->kernel, &s->before);
  const int reach = tg_kernel_radius(&stage->kernel);
  tg_report_diagnose(report, &s->expected, &s->actual, &s->before, reach, verifier->desc.tolerance);
}

// Puts the watched side back to the last step before its state stopped being finite.
static bool rewind_to_finite(tg_verifier *verifier, tg_error *error) {
  tg_sim *sim = verifier->watched;
  const uint64_t last = tg_sim_steps(sim) + 1;
  uint64_t finite = verifier->healthy_step;
  for (uint64_t stride = 4096; stride > 0; stride /= 64) {
    if (last - finite <= stride) continue;
    if (!tg_history_rewind(&verifier->history, sim, finite, error)) return false;
    for (bool found = false; !found && last - finite > stride; finite += found ? 0 : stride)
      if (!tg_sim_step(sim, stride, error) || !tg_sim_nonfinite(sim, &found, error)) return false;
  }
  return tg_history_rewind(&verifier->history, sim, finite, error);
}

static bool search_step(tg_verifier *verifier, scene *s, tg_error *error) {
  tg_sim *sim = verifier->watched;
  const uint64_t until = tg_sim_steps(sim) + 1;
  if (!tg_sim_may_gather(sim, "", NULL)) return tg_sim_step(sim, 1, error) && can_search(verifier, error);
  if (verifier->reference && !tg_sim_copy(verifier->subject, sim, error)) return false;
  while (tg_sim_steps(sim) < until && !verifier->report.finding) {
    tg_dispatched done;
    if (!read_again(&s->before, sim, error) || !tg_sim_dispatch(sim, until, 1, &done, error)) return false;
    if (verifier->reference && !tg_run_stages(verifier->subject, done.rounds, error)) return false;
    if (!compare(verifier, s, error)) return false;
    if (verifier->report.finding && done.count) blame(verifier, s, &done, 0);
  }
  return verifier->report.finding ||
         tg_fail(error, TG_ERROR_DEVICE,
                 "the state was not finite by step %llu, but was when those steps ran "
                 "again: the device does not repeat itself",
                 (unsigned long long)until);
}

// Goes over the steps since healthy_step one by one, until an invariant breaks or the state is not finite.
static bool search_invariants(tg_verifier *verifier, tg_error *error) {
  tg_sim *sim = verifier->watched;
  const uint64_t last = tg_sim_steps(sim);
  bool nonfinite = false, ok = tg_history_rewind(&verifier->history, sim, verifier->healthy_step, error);
  while (ok && !nonfinite && !verifier->report.finding && tg_sim_steps(sim) < last)
    ok = tg_sim_step(sim, 1, error) && tg_sim_nonfinite(sim, &nonfinite, error) &&
         (nonfinite || tg_check_invariants(verifier, error));
  return ok;
}

bool tg_locate_nonfinite(tg_verifier *verifier, tg_error *error) {
  // A bound most often breaks on the way to an overflow, and that is then the first fault.
  if (verifier->watched->model->invariant_count && !search_invariants(verifier, error)) return false;
  if (verifier->report.finding) return true;
  scene s = {0};
  const bool ok = rewind_to_finite(verifier, error) && search_step(verifier, &s, error);
  scene_free(&s);
  return ok;
}

bool tg_locate_invariant(tg_verifier *verifier, tg_error *error) {
  if (verifier->report.step - verifier->healthy_step <= 1) return true;
  const tg_report latest = verifier->report; // it has no map to free
  tg_report_clear(&verifier->report);
  if (!search_invariants(verifier, error)) return false;
  if (!verifier->report.finding) verifier->report = latest;
  return true;
}

// Runs the first `stages` stages of the failed dispatch again on both sides, from `start`, a simulation at
// the anchor, and compares them.
static bool retry(tg_verifier *verifier, tg_sim *start, uint64_t stages, scene *s, tg_error *error) {
  return tg_sim_copy(verifier->subject, start, error) &&
         tg_run_stages(verifier->subject, verifier->stages_since_anchor, error) &&
         tg_run_stages(verifier->subject, stages, error) &&
         read_again(&s->before, verifier->reference, error) && tg_run_stages(verifier->reference, 1, error) &&
         compare(verifier, s, error);
}

// A fused dispatch shows only its end, so it is run again at every shorter length. The reference stands at
// its start. Gives in *index the stage after which the sides first differ, unless they no longer do.
static bool search_dispatch(tg_verifier *verifier, uint64_t stages, scene *s, uint64_t *index,
                            tg_error *error) {
  tg_sim *start = tg_sim_create_twin(verifier->reference, TG_BACKEND_CPU, error);
  bool ok = start && tg_history_rewind(&verifier->history, start, verifier->anchor_step, error);
  for (*index = 0; ok && *index < stages; ++*index) {
    ok = retry(verifier, start, *index + 1, s, error);
    if (verifier->report.finding) break;
  }
  tg_sim_destroy(start);
  return ok;
}

static bool locate_fused(tg_verifier *verifier, const tg_dispatched *dispatch, scene *seen, tg_error *error) {
  const uint64_t stages = dispatch->rounds * (uint64_t)dispatch->count;
  tg_report *report = &verifier->report;
  scene again = {0};
  uint64_t index = 0;
  bool ok = search_dispatch(verifier, stages, &again, &index, error);
  if (ok && report->finding) {
    blame(verifier, &again, dispatch, index);
    tg_format(report->note, sizeof report->note, "this is pass %llu of %llu that ran as one fused dispatch",
              (unsigned long long)index + 1, (unsigned long long)stages);
  } else if (ok) {
    ok = tg_report_compare(report, &seen->expected, &seen->actual, verifier->desc.tolerance, error);
    blame(verifier, &(scene){again.before, seen->expected, seen->actual}, dispatch, stages - 1);
    tg_format(report->note, sizeof report->note,
              "this is the end of a fused dispatch that began in step %llu. The fault did not come back when "
              "that ran again, so it may have begun anywhere inside",
              (unsigned long long)dispatch->step + 1);
  }
  scene_free(&again);
  return ok;
}

static bool locate(tg_verifier *verifier, const tg_dispatched *dispatch, scene *s, tg_error *error) {
  tg_sim *reference = verifier->reference;
  if (!compare(verifier, s, error)) return false;
  if (!verifier->report.finding)
    return tg_fail(error, TG_ERROR_DEVICE,
                   "in step %llu the device's state was wrong when first read, and "
                   "right when read again",
                   (unsigned long long)dispatch->step + 1);
  bool earlier = false;
  if (!tg_history_rewind(&verifier->history, reference, verifier->anchor_step, error) ||
      !tg_run_stages(reference, verifier->stages_since_anchor, error) ||
      !tg_sim_nonfinite(reference, &earlier, error))
    return false;
  if (earlier) {
    tg_report_clear(&verifier->report);
    return tg_locate_nonfinite(verifier, error);
  }
  if (dispatch->rounds > 1 || dispatch->count > 1) return locate_fused(verifier, dispatch, s, error);
  if (!tg_state_read(&s->before, reference, error)) return false;
  blame(verifier, s, dispatch, 0);
  return tg_run_stages(reference, 1, error);
}

bool tg_locate_mismatch(tg_verifier *verifier, const tg_dispatched *dispatch, tg_error *error) {
  scene s = {0};
  const bool ok = can_search(verifier, error) && locate(verifier, dispatch, &s, error);
  scene_free(&s);
  return ok;
}
