// Every node starts as early as it can. Then the set of nodes whose delay by a row saves most registers is
// delayed, until no set saves any. Delaying a node saves a row of it, forces the users that read it at once
// to follow, and costs a row of each operand whose oldest row it reads. The best set is a minimum cut.
#include "compute/retiming.h"

typedef struct use {
  int user, node, dy;
  int next_of_user, next_of_node; // or -1
  int following, lengthening;     // flow along its two arcs: from node to user, and from user to node's cost
} use;

typedef struct vertex {
  int first_as_user, first_as_node; // lists of uses
  int seen, cost_seen;              // by this search
  bool saving_spent, cost_met;
} vertex;

typedef struct retimer {
  tg_node *nodes;
  int count;
  tg_arena *arena;
  vertex *vertices;
  use *uses;
  int use_count, search;
} retimer;

#define EACH_USE(u, r, first, next)                                                                          \
  for (use *u = (first) < 0 ? NULL : &(r)->uses[first]; u; u = u->next < 0 ? NULL : &(r)->uses[u->next])
#define EACH_OPERAND(u, r, n) EACH_USE (u, r, (r)->vertices[n].first_as_user, next_of_user)
#define EACH_USER(u, r, n) EACH_USE (u, r, (r)->vertices[n].first_as_node, next_of_node)

// Looks through remade operands, to the nodes that they are made from.
static bool add_uses(retimer *r, int user, const tg_node *through, int dy) {
  for (const tg_tap *tap = through->operands; tap < through->operands + through->operand_count; tap++) {
    tg_node *operand = &r->nodes[tap->node];
    if (operand->role == TG_NODE_REMADE) {
      if (operand->on_held && !add_uses(r, user, operand, dy + tap->at[TG_Y])) return false;
      continue;
    }
    use *u = TG_PUSH(r->arena, r->uses, r->use_count);
    if (!u) return false;
    *u = (use){.user = user,
               .node = tap->node,
               .dy = dy + tap->at[TG_Y],
               .next_of_user = r->vertices[user].first_as_user,
               .next_of_node = r->vertices[tap->node].first_as_node};
    r->vertices[user].first_as_user = r->vertices[tap->node].first_as_node = r->use_count - 1;
    operand->live = true;
  }
  return true;
}

static int age_of(const retimer *r, const use *u) {
  return r->nodes[u->user].lag - u->dy - r->nodes[u->node].lag;
}

static bool find_cost(retimer *r, int n);

static bool meet_cost(retimer *r, int n) {
  vertex *v = &r->vertices[n];
  if (v->cost_seen == r->search) return false;
  v->cost_seen = r->search;
  if (!v->cost_met) return v->cost_met = true;
  EACH_USER (u, r, n)
    if (u->lengthening && find_cost(r, u->user)) return u->lengthening--, true;
  return false;
}

// An augmenting path, from delaying node n to a cost that no other saving has been set against.
static bool find_cost(retimer *r, int n) {
  if (r->vertices[n].seen == r->search) return false;
  r->vertices[n].seen = r->search;
  EACH_OPERAND (u, r, n)
    if (age_of(r, u) == r->nodes[u->node].depth && meet_cost(r, u->node)) return u->lengthening++, true;
  EACH_USER (u, r, n)
    if (age_of(r, u) == 0 && find_cost(r, u->user)) return u->following++, true;
  EACH_OPERAND (u, r, n)
    if (u->following && find_cost(r, u->node)) return u->following--, true;
  return false;
}

// Brings the depths up to date, and tells whether a delay then helped.
static bool delay_best_set(retimer *r) {
  for (int n = 0; n < r->count; n++) {
    r->nodes[n].depth = 0;
    r->vertices[n].cost_met = false;
    r->vertices[n].saving_spent = r->vertices[n].first_as_node < 0;
    EACH_USER (u, r, n) {
      r->nodes[n].depth = tg_larger(r->nodes[n].depth, age_of(r, u));
      u->following = u->lengthening = 0;
    }
  }
  r->search++;
  for (int n = r->count - 1; n >= 0; n--)
    if (!r->vertices[n].saving_spent && find_cost(r, n)) {
      r->vertices[n].saving_spent = true;
      r->search++;
    }
  r->search++;
  for (int n = 0; n < r->count; n++)
    if (!r->vertices[n].saving_spent) find_cost(r, n);
  bool delayed = false;
  for (int n = 0; n < r->count; n++) {
    r->nodes[n].lag += r->vertices[n].seen == r->search;
    delayed |= r->vertices[n].seen == r->search;
  }
  return delayed;
}

bool tg_retime(tg_stencil_graph *graph, tg_arena *arena) {
  retimer r = {graph->nodes, graph->count, arena, .vertices = TG_NEW(arena, vertex, graph->count)};
  if (!r.vertices) return false;
  for (int n = 0; n < r.count; n++) r.vertices[n].first_as_user = r.vertices[n].first_as_node = -1;
  for (int n = r.count - 1; n >= 0; n--) {
    r.nodes[n].live |= tg_node_is_result(&r.nodes[n]);
    if (r.nodes[n].live && !add_uses(&r, n, &r.nodes[n], 0)) return false;
  }
  for (int n = 0; n < r.count; n++)
    EACH_OPERAND (u, &r, n) r.nodes[n].lag = tg_larger(r.nodes[n].lag, r.nodes[u->node].lag + u->dy);
  while (delay_best_set(&r)) continue;
  for (int n = r.count - 1; n >= 0; n--) {
    tg_node *node = &r.nodes[n];
    node->first = tg_node_is_result(node) ? node->lag : INT32_MAX;
    EACH_USER (u, &r, n) node->first = tg_smaller(node->first, r.nodes[u->user].first - age_of(&r, u));
  }
  return true;
}
