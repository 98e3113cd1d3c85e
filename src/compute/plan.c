// Chooses the shapes for a chain: it lists the likely ones, drops those that do not fit the device, and keeps
// the one that cost.c expects to be fastest.
//
// A stream runs a fixed number of rounds, so a plan with a stream also has a tile for what is left over.
// Asked for 21 rounds, a stream of 8 runs twice, and the tile then runs 5. If the grid has walls, the plan
// has a border too: more tiles, for the cells near them.
#include "compute/plan.h"

#include "compute/cost.h"

#include <math.h>

// A desktop resets a GPU whose dispatch takes too long. This many operations take about a second on a small
// integrated one.
static const double MOST_OPERATIONS = 1e11;

static const int round_counts[] = {1,  2,  3,  4,  6,  8,  10,  12,
                                   16, 20, 24, 32, 48, 64, 240, TG_MAX_FUSED_ROUNDS};

// Limits beyond which an H100 is slower, whatever the cost model says. To find one again, give twingrid-tune
// the best shape with that one number varied.
enum {
  LONGEST_STREAM = 8,      // rounds
  LONGEST_SUPERSTEP = 64,  // rounds
  MOST_HEAVY_CELLS = 3072, // in a tile of a heavy chain
  LONGEST_TURN = 1000,     // operations for one cell, in all the rounds of a stream
};

// A round of no more instructions than this is worth unrolling.
enum { SHORT_ROUND = 128 };

typedef struct search {
  const tg_compute *compute;
  const tg_chain *chain;
  int rounds;  // to be done in all
  bool border; // of a stream that runs them
  tg_shape best;
  double cost; // of all of them, in that shape
} search;

static bool threads_fit(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape,
                        tg_needs *needs) {
  const tg_limits *limits = &compute->device->limits;
  const int64_t threads = (int64_t)shape->lanes * shape->thread_rows;
  return threads <= limits->invocations && threads <= limits->group_size[0] &&
         (!shape->shuffles || shape->lanes == compute->machine.subgroup) &&
         (shape->method == TG_METHOD_STREAM  ? tg_stream_needs(compute, chain, shape, needs)
          : shape->method == TG_METHOD_PRISM ? tg_prism_needs(compute, chain, shape, needs)
                                             : tg_tile_needs(compute, chain, shape, needs)) &&
         needs->shared_bytes <= limits->shared_bytes;
}

static bool rounds_fit(const tg_chain *chain, const tg_shape *shape) {
  const int across = tg_fused_groups(chain, shape, shape->rounds).width;
  const double operations = (double)tg_size_cells(chain->size) * chain->operations * tg_most_rounds(shape);
  return across > 0 && across <= UINT16_MAX && tg_most_rounds(shape) <= chain->round_limit &&
         (tg_most_rounds(shape) == 1 || operations <= MOST_OPERATIONS);
}

// A queued stream has no border, and binds each array twice. A job looks two bands and two strips away.
static bool queue_fits(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape) {
  const tg_size margin = tg_fused_margin(chain, shape->rounds),
                halo = tg_fused_halo(chain, shape, shape->rounds);
  return compute->machine.measured && chain->loops && !margin.width && !margin.height &&
         shape->rows >= halo.height && shape->lanes * shape->columns >= 3 * halo.width &&
         2 * chain->fewest_blocks + 2 <= compute->storage.block_limit;
}

// A persistent tile needs a processor for every group, and storage blocks for the halos and the scratch
// buffer. Threads exchange their cells whole, so none may lie across the grid's edge.
static bool supersteps_fit(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape) {
  const tg_size groups = tg_fused_groups(chain, shape, shape->rounds);
  if (shape->method == TG_METHOD_STREAM) return queue_fits(compute, chain, shape);
  return compute->machine.measured && !chain->layered &&
         tg_size_cells(groups) <= (size_t)compute->machine.processors &&
         chain->fewest_blocks + 2 <= compute->storage.block_limit &&
         chain->size.width % shape->columns == 0 && chain->size.height % shape->rows == 0 &&
         tg_exchange_bytes(chain, shape) > 0;
}

bool tg_shape_fits(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape, tg_needs *needs) {
  const bool volume = tg_grid_axes(compute->model, chain->grid) == TG_AXES;
  return ((shape->method == TG_METHOD_PRISM) == volume ||
          (shape->method == TG_METHOD_TILE && chain->layered)) &&
         rounds_fit(chain, shape) && (shape->supersteps <= 1 || supersteps_fit(compute, chain, shape)) &&
         threads_fit(compute, chain, shape, needs);
}

static void consider(search *s, const tg_shape *shape, double cost) {
  if (cost >= s->cost) return;
  s->best = *shape;
  s->cost = cost;
}

// The tile is made just tall enough for there to be no more groups than processors.
static void try_persistent(search *s, tg_shape shape) {
  const tg_chain *chain = s->chain;
  const int kept = shape.lanes * shape.columns - 2 * tg_fused_halo(chain, &shape, shape.rounds).width;
  const int down = kept > 0 ? s->compute->machine.processors / tg_divide_up(chain->size.width, kept) : 0;
  if (!down) return;
  shape.thread_rows = tg_divide_up(chain->size.height, down * shape.rows) +
                      2 * tg_divide_up(shape.rounds * chain->halo[TG_Y], shape.rows);
  shape.unroll = shape.columns * shape.rows * chain->operations <= SHORT_ROUND ? 2 : 1;
  shape.supersteps = tg_divide_up(s->rounds, shape.rounds);
  while (shape.supersteps > 1 && !rounds_fit(chain, &shape)) shape.supersteps /= 2;
  tg_needs needs;
  if (shape.supersteps == 1 || !supersteps_fit(s->compute, chain, &shape) ||
      !threads_fit(s->compute, chain, &shape, &needs))
    return;
  const int rounds = tg_most_rounds(&shape) < s->rounds ? tg_most_rounds(&shape) : s->rounds;
  consider(s, &shape, tg_cost_tile(s->compute, chain, &shape, &needs, rounds) * s->rounds / rounds);
}

static void try_tile(search *s, tg_shape shape) {
  tg_needs needs;
  const int64_t cells = (int64_t)shape.lanes * shape.thread_rows * shape.columns * shape.rows;
  if (s->compute->machine.subgroup && tg_chain_is_heavy(s->chain) && cells > MOST_HEAVY_CELLS) return;
  shape.border = s->border;
  shape.rounds = s->border ? s->rounds : 1;
  if (!rounds_fit(s->chain, &shape) || !threads_fit(s->compute, s->chain, &shape, &needs)) return;
  if (s->border) {
    consider(s, &shape, tg_cost_tile(s->compute, s->chain, &shape, &needs, s->rounds));
    return;
  }
  // A software renderer fuses whenever it can, so that it runs and checks what a GPU would.
  const int first = s->compute->device->software ? 1 : 0;
  for (int i = first; i < TG_COUNT(round_counts) && shape.rounds <= s->rounds; i++) {
    shape.rounds = round_counts[i] < s->rounds ? round_counts[i] : s->rounds;
    if (!rounds_fit(s->chain, &shape)) return;
    const int whole = s->rounds / shape.rounds, left = s->rounds % shape.rounds;
    consider(s, &shape,
             whole * tg_cost_tile(s->compute, s->chain, &shape, &needs, shape.rounds) +
                 (left ? tg_cost_tile(s->compute, s->chain, &shape, &needs, left) : 0));
    if (shape.rounds == s->rounds) return;
  }
}

// The last choice along each axis spans the grid exactly, if it can.
static void try_tiles_of(search *s, int columns, int rows) {
  const tg_size size = s->chain->size;
  const int subgroup = s->compute->machine.subgroup;
  if (subgroup && columns > 2 && tg_chain_is_heavy(s->chain)) return;
  const int lanes[] = {subgroup ? subgroup : 16, 32, 128, size.width % columns ? 0 : size.width / columns};
  const int thread_rows[] = {
      4, 8, 10, 12, 16, 20, 24, 32, 64, 128, size.height % rows ? 0 : size.height / rows};
  for (int i = 0; i < TG_COUNT(lanes) && lanes[i]; i++) {
    tg_shape shape = {.method = TG_METHOD_TILE,
                      .lanes = lanes[i],
                      .columns = columns,
                      .rows = rows,
                      .shuffles = lanes[i] == subgroup && i < TG_COUNT(lanes) - 1,
                      .unroll = 1};
    for (int j = 0; j < TG_COUNT(thread_rows) && thread_rows[j]; j++) {
      shape.thread_rows = thread_rows[j];
      try_tile(s, shape);
    }
    for (int j = 0; s->compute->machine.measured && !s->border && round_counts[j] <= LONGEST_SUPERSTEP &&
                    round_counts[j] < s->rounds;
         j++) {
      shape.rounds = round_counts[j];
      try_persistent(s, shape);
    }
  }
}

static void try_tiles(search *s) {
  static const tg_size blocks[] = {{1, 1, 1}, {1, 2, 1}, {2, 1, 1}, {2, 2, 1}, {2, 4, 1},
                                   {4, 1, 1}, {4, 2, 1}, {4, 4, 1}, {4, 8, 1}};
  for (int i = 0; i < TG_COUNT(blocks); i++) try_tiles_of(s, blocks[i].width, blocks[i].height);
}

// The best tile, or TG_METHOD_PLAIN if none pays.
static search best_tile(const tg_compute *compute, const tg_chain *chain, int rounds) {
  search s = {compute, chain, rounds, .cost = rounds * tg_cost_plain(compute, chain)};
  if (rounds == 1 && (chain->count == 1 || compute->device->software)) return s;
  if (compute->device->software) s.cost = HUGE_VAL;
  try_tiles(&s);
  return s;
}

// It costs nothing if a stream of so many rounds needs none, and HUGE_VAL if no tile fits.
static search best_border(const tg_compute *compute, const tg_chain *chain, int rounds) {
  const tg_size margin = tg_fused_margin(chain, rounds);
  search s = {compute, chain, rounds, .border = true, .cost = margin.width || margin.height ? HUGE_VAL : 0};
  if (s.cost > 0) try_tiles(&s);
  return s;
}

// The bands are made just short enough for each processor to get one group, of each size in turn.
static void try_stream(search *s, tg_shape shape, double border_cost, double leftover_cost) {
  static const int group_sizes[] = {4, 8, 12, 16, 20, 24, 32};
  const tg_compute *compute = s->compute;
  const tg_chain *chain = s->chain;
  tg_needs needs;
  while (shape.supersteps > 1 && !rounds_fit(chain, &shape)) shape.supersteps--;
  if (shape.supersteps == 1 || !rounds_fit(chain, &shape) || !threads_fit(compute, chain, &shape, &needs))
    return;
  const int strips = tg_fused_groups(chain, &shape, shape.rounds).width, rounds = tg_most_rounds(&shape);
  const int streamed = s->rounds / shape.rounds * shape.rounds;
  for (int i = 0;
       i < TG_COUNT(group_sizes) && group_sizes[i] * shape.lanes <= compute->device->limits.invocations;
       i++) {
    shape.thread_rows = group_sizes[i];
    shape.rows = tg_divide_up(chain->size.height,
                              tg_larger(shape.thread_rows * compute->machine.processors / strips, 1));
    if (shape.supersteps > 1 && !queue_fits(compute, chain, &shape)) continue;
    for (shape.unroll = 1; shape.unroll <= TG_MOST_UNROLLED; shape.unroll++)
      consider(s, &shape,
               (tg_cost_stream(compute, chain, &shape, &needs, rounds) + border_cost) * streamed / rounds +
                   leftover_cost);
  }
}

static void try_streams(search *s) {
  for (int i = 0; round_counts[i] <= LONGEST_STREAM && round_counts[i] <= s->rounds; i++) {
    const int rounds = round_counts[i], left = s->rounds % rounds;
    if (rounds > 1 && rounds * s->chain->operations > LONGEST_TURN) return;
    const double border = best_border(s->compute, s->chain, rounds).cost;
    const double leftover = left ? best_tile(s->compute, s->chain, left).cost : 0;
    for (int columns = 2; columns <= 4 && border < HUGE_VAL; columns += 2) {
      tg_shape shape = {.method = TG_METHOD_STREAM,
                        .rounds = rounds,
                        .lanes = s->compute->machine.subgroup,
                        .thread_rows = 1,
                        .columns = columns,
                        .rows = 1,
                        .shuffles = true,
                        .ahead = 1};
      try_stream(s, shape, border, leftover);
      // Ramps pay only in a queue, where their instructions are fetched once. Ranks need the bands in order.
      shape.supersteps = s->rounds / rounds;
      for (shape.ramps = 2;
           shape.ramps <= 4 && shape.supersteps >= 3 && border == 0 && !s->compute->trade.buffer;
           shape.ramps += 2)
        try_stream(s, shape, border, leftover);
    }
  }
}

static bool take_forced(const tg_compute *compute, tg_plan *plan, int rounds, tg_error *error) {
  tg_shape shape = compute->forced;
  tg_needs needs;
  if (shape.method == TG_METHOD_PLAIN || shape.method == TG_METHOD_PENCIL) return true;
  if (shape.rounds > rounds) shape.rounds = rounds;
  const search border =
      shape.method == TG_METHOD_STREAM ? best_border(compute, &plan->chain, shape.rounds) : (search){0};
  plan->border.shape = border.best;
  if (border.cost == HUGE_VAL || !tg_shape_fits(compute, &plan->chain, &shape, &needs))
    return tg_fail(error, TG_ERROR_DEVICE, "the forced shape does not fit the stages from '%s'",
                   plan->stages->name);
  (shape.method == TG_METHOD_TILE ? &plan->tile : &plan->stream)->shape = shape;
  return true;
}

bool tg_plan_choose(const tg_compute *compute, tg_plan *plan, int rounds, tg_error *error) {
  if (compute->is_forced) return take_forced(compute, plan, rounds, error);
  if (tg_grid_axes(compute->model, plan->chain.grid) == TG_AXES && !plan->chain.layered) {
    plan->stream.shape = tg_best_prism(compute, &plan->chain, rounds);
    if (plan->stream.shape.rounds > 1) plan->tile.shape = tg_best_prism(compute, &plan->chain, 1);
    return true;
  }
  search s = best_tile(compute, &plan->chain, rounds);
  if (compute->machine.subgroup && !plan->chain.layered && (rounds > 1 || plan->chain.count > 1))
    try_streams(&s);
  if (s.best.method != TG_METHOD_STREAM) {
    plan->tile.shape = s.best;
    return true;
  }
  plan->stream.shape = s.best;
  plan->border.shape = best_border(compute, &plan->chain, s.best.rounds).best;
  if (s.best.rounds > 1) plan->tile.shape = best_tile(compute, &plan->chain, s.best.rounds - 1).best;
  return true;
}
