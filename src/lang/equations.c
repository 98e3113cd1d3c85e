// Time derivatives, integrated by an explicit Runge-Kutta method. Each of its stages is an ordinary map: it
// evaluates the derivatives k on the last stage's trial values, and writes the next ones to hidden fields.
#include "lang/builtins.h"
#include "lang/edges.h"
#include "lang/graph.h"

typedef struct method {
  const char *name;
  int stages;
  float fraction[4]; // stage s works at time + fraction[s] dt, on u + fraction[s] dt k[s - 1]
  float weight[4];   // the step gives u + dt / divisor * (the sum of weight[s] k[s])
  float divisor;
} method;

static const method methods[] = {
    {"euler", 1, {0}, {1}, 1},
    {"midpoint", 2, {0, 0.5f}, {0, 1}, 1},
    {"rk4", 4, {0, 0.5f, 0.5f, 1}, {1, 2, 2, 1}, 6},
};

// The hidden fields of one unknown. Field 0 is always state, so 0 means none yet.
typedef struct unknown {
  int trial, total;
} unknown;

static void eval_derivatives(tg_compiler *c, const tg_declaration *d) {
  for (const tg_node *statement = d->body; statement; statement = statement->next) {
    if (statement->kind == TG_NODE_LET) {
      tg_check_declarable(c, statement->token);
      tg_eval_let(c, statement);
    } else if (statement->kind == TG_NODE_RATE) {
      tg_eval_assignment(c, statement, &(int){0});
    } else {
      tg_refuse_statement(c, statement, "equations hold 'let' lines and derivatives, as in du/dt = ...");
    }
  }
}

// Gives the outputs of one stage for one unknown, and their number.
static int advance(tg_compiler *c, const method *m, int stage, int field, tg_value k, unknown *u,
                   tg_output *outputs) {
  const tg_value dt = tg_timestep(c, tg_subject_span(c)), start = tg_read_field(c, field);
  tg_value total = m->weight[stage] ? scaled(c, m->weight[stage], k) : TG_NONE;
  if (u->total) total = plus(c, tg_read_field(c, u->total), total);
  if (stage == m->stages - 1) {
    const tg_value change = times(c, over(c, dt, number(c, m->divisor)), total);
    outputs[0] = (tg_output){field, tg_edges_assign(c, field, plus(c, start, change))};
    return 1;
  }
  if (!u->trial) u->trial = tg_hidden_field(c, c->grid, field);
  const tg_value change = times(c, scaled(c, m->fraction[stage + 1], dt), k);
  outputs[0] = (tg_output){u->trial, tg_edges_assign(c, field, plus(c, start, change))};
  if (total == TG_NONE) return 1;
  if (!u->total) u->total = tg_hidden_field(c, c->grid, field);
  outputs[1] = (tg_output){u->total, total};
  return 2;
}

static void lower_stage(tg_compiler *c, const tg_declaration *d, const method *m, int stage,
                        unknown *unknowns) {
  tg_lower_restart(c);
  c->step_fraction = m->fraction[stage];
  eval_derivatives(c, d);
  tg_output outputs[TG_MAX_FIELDS];
  int count = 0;
  const tg_value inside = tg_mask(c, c->grid);
  for (int field = 0; field < c->model->state_count; field++) {
    if (c->notes[field].assigned == TG_NONE) continue;
    const tg_value k = choose(c, inside, c->notes[field].assigned, number(c, 0));
    count += advance(c, m, stage, field, k, &unknowns[field], outputs + count);
  }
  tg_lower_map(c, c->grid, outputs, count);
  for (int field = 0; field < c->model->state_count; field++)
    c->notes[field].stand_in = unknowns[field].trial && stage < m->stages - 1 ? unknowns[field].trial : field;
}

void tg_lower_equations(tg_compiler *c, const tg_declaration *d, tg_schedule *schedule) {
  const method *m = &methods[d->use ? TG_CHOOSE(c, d->use, "method", methods, TG_COUNT(methods)) : 0];
  tg_lower_begin(c, d, schedule, tg_pass_grid(c, d));
  unknown unknowns[TG_MAX_FIELDS] = {{0}};
  const uint32_t first_site = c->sites;
  for (int stage = 0; stage < m->stages; stage++) {
    c->sites = first_site; // noise is drawn once a step, not once a stage
    lower_stage(c, d, m, stage, unknowns);
  }
  c->step_fraction = 0;
  tg_lower_end(c);
}
