// The cost model: an estimate of how long one dispatch takes in a given shape.
//
// More rounds in a dispatch mean fewer launches and fewer trips to memory, but a wider halo, which is wasted
// arithmetic. So each estimate adds a launch to the time for arithmetic and the time for memory, which mostly
// overlap. Only the ranking matters: a wrong constant makes a run slower, and never changes its bits.
//
// The constants were fitted to timings of an H100, an H200 and llvmpipe. To fit one again, give twingrid-tune
// shapes that differ as its comment says; docs/performance.md shows how. A rate of R cell-steps a second
// means that a dispatch takes cells * rounds / R seconds. Multiply that by the clock rate for cycles.
#include "compute/cost.h"

#include "compute/halo_exchange.h"

#include <math.h>

static double cells_of(tg_size size) { return (double)tg_size_cells(size); }

/* ---- A software renderer, in nanoseconds ---- */

// One operation in one cell: the slope of a plain dispatch's time against the length of its rule.
static const double SOFT_OPERATION = 0.15;
// One access to a buffer or to shared memory, which is a loop over the SIMD lanes: the slope against the
// number of loads in the stencil.
static const double SOFT_ACCESS = 3.5;
// One thread's wait at a barrier: what a tile's round takes beyond its operations and accesses.
static const double SOFT_BARRIER = 8;
// A dispatch: the time of a plain one on a 1 x 1 grid.
static const double SOFT_LAUNCH = 40e3;
// Compiling one operation or access, spread over a run of 100 rounds: the slope of bench's `start_seconds`
// against each, with MESA_SHADER_CACHE_DISABLE=true.
static const double SOFT_COMPILE_OPERATION = 0.6e6 / 100, SOFT_COMPILE_ACCESS = 3e6 / 100;

enum { SOFT_LANES = 8 }; // threads that run as one SIMD vector

static double soft_tile(const tg_chain *chain, const tg_shape *shape, const tg_needs *needs, int rounds) {
  const int block = shape->columns * shape->rows;
  const int accesses = (chain->loaded_count + chain->stored_count) * shape->rows;
  const double round = SOFT_OPERATION * chain->operations * block + SOFT_ACCESS * needs->transfers +
                       SOFT_BARRIER * needs->barriers;
  const double thread = rounds * round + 2 * SOFT_ACCESS * accesses + 4 * SOFT_BARRIER;
  const double compiling = SOFT_COMPILE_OPERATION * chain->operations * block +
                           SOFT_COMPILE_ACCESS * (needs->transfers + accesses);
  // One more group's time stands for cores that wait for the last.
  const double groups = cells_of(tg_fused_groups(chain, shape, rounds)) + 1;
  const int threads = tg_round_up(shape->lanes * shape->thread_rows, SOFT_LANES);
  return SOFT_LAUNCH + groups * threads * thread + rounds * compiling;
}

/* ---- A GPU, in one processor's clock cycles ---- */

// Facts of one processor, from the maker's documents.
enum {
  WARP = 32,      // threads that run in lock step
  SCHEDULERS = 4, // each starts one instruction of one warp in a cycle
  REGISTERS = 65536,
  MOST_THREAD_REGISTERS = 255,
  RESIDENT_THREADS = 2048,
};

// Fitted sizes. Each is where the rate drops as the quantity grows.
enum {
  RESIDENT_SHARED_BYTES = 96 << 10, // that the groups on one processor can use between them
  CACHE_BYTES = 200 << 10,          // of the second level, for each processor: grow a plain dispatch's grid
  PRISM_INSTRUCTIONS = 4200,        // in a prism's loop, before it outgrows the instruction cache: add rounds
  STREAM_INSTRUCTIONS = 2100,       // the same for a stream, which slows sooner: unroll it
  QUEUE_INSTRUCTIONS = 200,         // of those, for a queue's own code
  TILE_INSTRUCTIONS = 2400,         // the same for a tile: add cells to each thread
};

// Operations in all of a shader's copies of a chain. NVIDIA's driver 580 compiled a stream of 6,120 into code
// that was five times slower and not exact, which twingrid-tune shows as another digest.
enum { MOST_INLINED = 5200 };

// Fitted times.
enum {
  // These two add up to a plain dispatch on a tiny grid. A tile pays the second for each wave of groups.
  LAUNCH_CYCLES = 7000,
  MEMORY_LATENCY = 1500,
  BARRIER_CYCLES = 120,    // a round of a light rule, in a small tile that spans its grid
  EXCHANGE_LATENCY = 1300, // a halo exchange: the slope of a persistent tile's time against its supersteps
};

// Bytes that one processor moves in a cycle. The first two come from a plain dispatch of a light rule, on
// grids that do and do not fit the cache. The third, from a tile of one round, is higher because processors
// load and store their tiles at different times.
static const double CACHE_RATE = 18, MEMORY_RATE = 10.5, TILE_RATE = 35;

// The share of the shorter of arithmetic and memory that does not hide behind the longer. Compare a shape in
// which they are equal with the two extremes.
static const double EXPOSED_SHARE = 0.25;

// Machine instructions, fitted to the slope of the time against the rule's length, against the number of
// transfers (make each thread's block smaller), and to what is left.
static const double PLAIN_ACCESS = 4, PLAIN_OVERHEAD = 20;
static const double TILE_OPERATION = 1.15, TILE_TRANSFER = 1.7, TILE_OVERHEAD = 8;
static const double STREAM_TRANSFER = 1.5, STREAM_OVERHEAD = 30, QUEUE_OVERHEAD = 60;
// For each move between a stream's registers: vary the unrolling.
static const double STREAM_MOVE = 1.2;

// The share of a scheduler's cycles in which it starts an instruction: vary the streams in a group. Each
// stream adds the first, and more for each column and for a second field, whose work is independent. That
// goes on up to the best, after which each adds little.
static const double STREAM_ISSUE = 0.11, COLUMN_ISSUE = 0.055, FIELDS_ISSUE = 0.11;
static const double BEST_ISSUE = 0.83, SPARE_ISSUE = 0.015;
// A stream's own rate for memory, and its EXPOSED_SHARE: run few rounds of a light rule.
static const double STREAM_RATE = 13, STREAM_EXPOSED = 0.1;
// Cycles to fetch an instruction for the first time in a dispatch, and for a queued stream to start a job.
// They are what is left of a superstep's time when its band is made shorter and shorter.
static const double COLD_INSTRUCTION = 13, QUEUE_LATENCY = 8000;
// Cycles for a prefetched row to arrive, which no turn can beat: run a very light rule with few streams.
static const double PREFETCH_LATENCY = 1500;
// Instructions for each register that a stream is short of, up to so many: add streams to a group.
static const double SPILT_REGISTER = 2;
enum { MOST_SPILT = 16 };
// A light rule's tiles run so much faster than their estimates, on grids where a stream might also do.
static const double LIGHT_STREAM_FACTOR = 1.25;
enum { STREAM_SPARE = 24 }; // registers for addresses and counters, and at most as many for temporaries

// For a heavy chain on a large grid, each of whose plain loads works out an address past the walls.
static const double HEAVY_PLAIN_ACCESS = 10;

// A prism's tests for walls cost more than their count: compare a rule with its edges wrapped.
static const double PRISM_EDGE_FACTOR = 1.5;
static const double PRISM_TRANSFER = 2;

// Cycles for which one warp's transfer holds the shared memory, and for one warp's word of a halo exchange.
static const double TRANSFER_CYCLES = 1.4, EXCHANGE_WORD_CYCLES = 2;

static double bytes_a_cycle(const tg_compute *compute, const tg_chain *chain) {
  const double bytes = 4 * cells_of(chain->size) * (chain->loaded_count + chain->stored_count);
  return bytes <= (double)CACHE_BYTES * compute->machine.processors ? CACHE_RATE : MEMORY_RATE;
}

static double overlapped(double a, double b) { return fmax(a, b) + EXPOSED_SHARE * fmin(a, b); }

// The cells, then about 24 for addresses and counters, and a temporary for every third operation. They are
// handed out in eights. The rate falls sharply where this guess lets a shape spill.
static int thread_registers(const tg_chain *chain, const tg_needs *needs) {
  return tg_round_up(needs->registers + 24 + (chain->operations < 96 ? chain->operations / 3 : 32), 8);
}

bool tg_is_large(const tg_compute *compute, const tg_chain *chain) {
  return !compute->device->software && cells_of(chain->size) > 48e3 * compute->machine.processors;
}

static bool is_heavy_and_large(const tg_compute *compute, const tg_chain *chain) {
  return tg_chain_is_heavy(chain) && tg_is_large(compute, chain);
}

double tg_cost_plain(const tg_compute *compute, const tg_chain *chain) {
  const double cells = cells_of(chain->size), share = cells / compute->machine.processors;
  const double access = is_heavy_and_large(compute, chain) ? HEAVY_PLAIN_ACCESS : PLAIN_ACCESS;
  double total = 0;
  for (int k = 0; k < chain->count; k++) {
    const tg_kernel *kernel = tg_stage_kernel(compute, &chain->stages[k]);
    const int operations = tg_kernel_operations(compute, kernel);
    const int accesses = tg_kernel_count_ops(kernel).all[TG_OP_LOAD] + kernel->output_count;
    const int arrays = tg_set_count(tg_access_reads(tg_kernel_access(kernel))) + kernel->output_count;
    if (compute->device->software)
      total += SOFT_LAUNCH + cells * (SOFT_OPERATION * operations + SOFT_ACCESS * accesses);
    else
      total += LAUNCH_CYCLES + MEMORY_LATENCY +
               share * overlapped(4 * arrays / bytes_a_cycle(compute, chain),
                                  (operations + access * accesses + PLAIN_OVERHEAD) / (WARP * SCHEDULERS));
  }
  return total;
}

// The rounds of `together` tiles that share a processor. With shuffles, each row of threads is one warp, and
// it skips the rounds in which its part of the halo is already spoilt.
static double superstep_cycles(const tg_chain *chain, const tg_shape *shape, const tg_needs *needs,
                               int rounds, double together) {
  const int warps = tg_divide_up(shape->lanes * shape->thread_rows, WARP);
  const int halo = shape->shuffles ? tg_fused_halo(chain, shape, rounds).height / shape->rows : 0;
  const double instructions = TILE_OPERATION * shape->columns * shape->rows * chain->operations +
                              TILE_TRANSFER * needs->transfers + TILE_OVERHEAD;
  const int different = halo ? rounds : 1;
  double total = 0;
  for (int round = 0; round < different; round++) {
    const int needed = tg_divide_up((round + (chain->count > 1)) * chain->halo[TG_Y], shape->rows);
    const double working = together * (warps - (halo ? 2 * (halo - needed) : 0));
    // The busiest scheduler sets the pace, though it also has more warps to hide their waits with.
    const double turns = (ceil(working / SCHEDULERS) + working / SCHEDULERS) / 2;
    total += overlapped(instructions * turns, TRANSFER_CYCLES * needs->transfers * working);
  }
  return rounds * (total / different + BARRIER_CYCLES * needs->barriers);
}

// The occupancy: how many groups fit on one processor at a time.
static double resident_groups(const tg_needs *needs, int block, int threads, int registers) {
  // For a large block, the compiler takes more registers than it must, if the group leaves it room.
  const int taken = block > 16 ? registers * 13 / 10 : registers;
  return fmax(1, floor(fmin(fmin((double)REGISTERS / (taken * threads), (double)RESIDENT_THREADS / threads),
                            RESIDENT_SHARED_BYTES / (needs->shared_bytes + 1.0))));
}

double tg_cost_tile(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape,
                    const tg_needs *needs, int rounds) {
  const int block = shape->columns * shape->rows;
  if (block > 1 && block * chain->operations > TILE_INSTRUCTIONS) return HUGE_VAL;
  if (compute->device->software)
    return shape->supersteps > 1 ? HUGE_VAL : soft_tile(chain, shape, needs, rounds);
  const int threads = tg_round_up(shape->lanes * shape->thread_rows, WARP);
  const int registers = thread_registers(chain, needs);
  if (registers > MOST_THREAD_REGISTERS || registers * threads > REGISTERS) return HUGE_VAL;

  // One processor's groups run in waves of `together`. Each wave loads its tiles, computes, and stores.
  const int supersteps = tg_divide_up(rounds, shape->rounds), each = supersteps > 1 ? shape->rounds : rounds;
  const tg_size span = tg_fused_span(shape), halo = tg_fused_halo(chain, shape, each);
  const double groups = ceil(cells_of(tg_fused_groups(chain, shape, each)) / compute->machine.processors);
  const double together = fmin(groups, resident_groups(needs, block, threads, registers));
  const double computing = superstep_cycles(chain, shape, needs, each, together) * rounds / each;
  const double kept = (double)(span.width - 2 * halo.width) * (span.height - 2 * halo.height);
  const double words = cells_of(span) * chain->loaded_count + kept * chain->stored_count;
  const double moving = MEMORY_LATENCY + together * 4 * words / TILE_RATE;

  const double memory =
      groups * 4 * kept * (chain->loaded_count + chain->stored_count) / bytes_a_cycle(compute, chain);
  const double exchange =
      EXCHANGE_LATENCY + EXCHANGE_WORD_CYCLES * tg_exchange_words(chain, shape) * threads / WARP;
  // Small groups with a wide halo hide their loading behind one another's arithmetic.
  const bool hidden = together > 1 && threads <= 8 * WARP && chain->halo[TG_Y] > 1 && chain->has_edges &&
                      block >= 8 && is_heavy_and_large(compute, chain);
  const double wave = hidden ? overlapped(computing, moving) : computing + moving;
  return LAUNCH_CYCLES + overlapped(wave * groups / together, memory) + (supersteps - 1) * exchange;
}

// The cycles that all of one processor's streams take for a turn each, or HUGE_VAL. They hold so many
// registers that few fit there, and each then issues only now and then.
static double turn_cycles(const tg_chain *chain, const tg_shape *shape, const tg_needs *needs, double turn) {
  const int room = tg_smaller(MOST_THREAD_REGISTERS, REGISTERS / (WARP * shape->thread_rows) / 8 * 8);
  const int spilt = needs->registers + STREAM_SPARE + tg_smaller(needs->registers / 3, STREAM_SPARE) - room;
  if (spilt > MOST_SPILT) return HUGE_VAL;
  const double each = (double)shape->thread_rows / SCHEDULERS;
  const double alone = STREAM_ISSUE + COLUMN_ISSUE * shape->columns +
                       (chain->stored_count > 1 && !tg_chain_is_heavy(chain) ? FIELDS_ISSUE : 0);
  const double issuing = fmin(each * alone, BEST_ISSUE + SPARE_ISSUE * each);
  return fmax(each * (turn + SPILT_REGISTER * tg_larger(spilt, 0)) / issuing, PREFETCH_LATENCY);
}

double tg_cost_stream(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape,
                      const tg_needs *needs, int rounds) {
  const bool queued = shape->supersteps > 1;
  const double turn = needs->operations + STREAM_TRANSFER * needs->transfers +
                      (queued ? QUEUE_OVERHEAD : STREAM_OVERHEAD) + STREAM_MOVE * needs->moves[shape->unroll];
  if (turn * shape->unroll + (queued ? QUEUE_INSTRUCTIONS : 0) > STREAM_INSTRUCTIONS ||
      needs->operations * shape->unroll + needs->ramp_operations > MOST_INLINED)
    return HUGE_VAL;
  const tg_size halo = tg_fused_halo(chain, shape, shape->rounds);
  const double streams = cells_of(tg_fused_groups(chain, shape, shape->rounds)) / compute->machine.processors;
  const double computing = ceil(streams / shape->thread_rows) * (shape->rows + needs->lag) *
                           turn_cycles(chain, shape, needs, turn);
  const double span = shape->lanes * shape->columns;
  const double words = (shape->rows + 2 * halo.height) * span * chain->loaded_count +
                       shape->rows * (span - 2 * halo.width) * chain->stored_count;
  const double moving = streams * 4 * words / STREAM_RATE;
  const double superstep =
      fmax(computing, moving) + STREAM_EXPOSED * fmin(computing, moving) + (queued ? QUEUE_LATENCY : 0);
  const double fetching = COLD_INSTRUCTION * (turn * shape->unroll + needs->ramp_operations);
  return (tg_chain_is_heavy(chain) ? 1 : LIGHT_STREAM_FACTOR) *
         (LAUNCH_CYCLES + MEMORY_LATENCY + fetching + superstep * rounds / shape->rounds);
}

double tg_cost_prism(const tg_compute *compute, const tg_chain *chain, const tg_shape *shape,
                     const tg_needs *needs) {
  const int block = shape->columns * shape->rows, fields = chain->loaded_count + chain->stored_count;
  const int threads = tg_round_up(shape->lanes * shape->thread_rows, WARP);
  // Beside its windows, a thread holds a level's inputs and outputs, and a heavy rule's temporaries.
  const int registers = tg_round_up(needs->registers + tg_larger(32, 2 * block * chain->stored_count) +
                                        (tg_chain_is_heavy(chain) ? block * chain->operations / 8 : 0),
                                    8);
  const int copies = (shape->unroll + chain->has_edges) * shape->rounds * block;
  const double layer = shape->rounds * (block * chain->operations + PRISM_TRANSFER * needs->transfers) +
                       PLAIN_ACCESS * shape->rows * fields + STREAM_OVERHEAD;
  if (registers > MOST_THREAD_REGISTERS || registers * threads > REGISTERS ||
      layer * shape->unroll > PRISM_INSTRUCTIONS || copies * chain->operations > MOST_INLINED)
    return HUGE_VAL;
  const tg_size span = tg_fused_span(shape), halo = tg_fused_halo(chain, shape, shape->rounds);
  const double groups = cells_of(tg_fused_groups(chain, shape, shape->rounds)) / compute->machine.processors;
  const double together = fmin(ceil(groups), resident_groups(needs, block, threads, registers));
  const double computing =
      layer * (chain->has_edges ? PRISM_EDGE_FACTOR : 1) * ceil(together * threads / WARP / SCHEDULERS) +
      BARRIER_CYCLES * needs->barriers;
  const double kept = (double)(span.width - 2 * halo.width) * (span.height - 2 * halo.height);
  const double words = cells_of(span) * chain->loaded_count + kept * chain->stored_count;
  const double moving = fmax(together * 4 * words / bytes_a_cycle(compute, chain), MEMORY_LATENCY / 2.0);
  const double layers = shape->layers + halo.depth + needs->lag;
  return LAUNCH_CYCLES + ceil(groups / together) * (MEMORY_LATENCY + layers * overlapped(computing, moving));
}
