// A jump in the parameters often kills a pattern that would grow from the initial state. So for a while after
// a preset or a key, the run restarts if the field on show goes flat.
#include "play/private.h"

#define WATCH_SECONDS 5 // of the model's time
#define LOOK_SECONDS 0.25

static bool measure_contrast(tg_player *player, int field, double *contrast, tg_error *error) {
  tg_statistics s;
  if (!tg_sim_statistics(player->sim, player->model->fields[field].name, &s, error)) return false;
  *contrast = s.maximum - s.minimum;
  return true;
}

bool tg_pattern_watch(tg_player *player, tg_error *error) {
  tg_pattern *p = &player->private_->pattern;
  const int field = tg_player_field_of(player, "value");
  double contrast;
  if (field < 0) return true;
  if (!measure_contrast(player, field, &contrast, error)) return false;
  // A second jump may come while the pattern is fading from the first.
  if (p->field == field && p->contrast > contrast) contrast = p->contrast;
  *p = (tg_pattern){field, contrast, player->history.steps, player->history.steps};
  return true;
}

bool tg_pattern_revive(tg_player *player, tg_error *error) {
  tg_pattern *p = &player->private_->pattern;
  const uint64_t now = player->history.steps;
  const double speed = player->model->speed;
  if (!(p->contrast > 0) || (double)(now - p->looked) < LOOK_SECONDS * speed) return true;
  p->looked = now;
  double contrast;
  if (!measure_contrast(player, p->field, &contrast, error)) return false;
  const bool died = contrast < 1e-3 * p->contrast;
  if ((double)(now - p->since) > WATCH_SECONDS * speed) p->contrast = 0;
  player->revivals += died;
  return !died || tg_player_reset(player, player->sim->seed, error);
}
