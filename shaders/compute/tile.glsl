// The main function of a tile shader. src/compute/tile.c explains tiles, and writes the three functions
// declared here. A thread's place in the tile is (tg_lane, tg_thread_row).
layout(local_size_x = TG_THREADS) in;

#define tg_all_rounds tg_launch.z
#define tg_earlier_exchanges uint(tg_launch.w)

void tg_load();
void tg_run_round(int tg_round, bvec2 tg_edges);
void tg_store(int rows);

// From halo_exchange.glsl, for a persistent tile.
void tg_find_slot();
void tg_exchange_halos(uint exchange);

int tg_lane, tg_thread_row;
int tg_y[TG_ROWS]; // this thread's rows on the grid
int tg_outside; // rows from this thread's block to the nearest that the tile keeps
int tg_half = 0; // of each slot of the shared memory, in use for this stage: 0 or TG_THREADS
int tg_rounds; // done by the end of this superstep

// In a volume whose layers do not read each other, a tile lies in one layer.
#if TG_LAYERED
int tg_layer;
#else
const int tg_layer = 0;
#endif
#define tg_row(i) (tg_layer * tg_sides.y + tg_y[i]) // in memory

// Neighbours wrap round the tile, so that one which spans an axis of the grid closes on itself.
int tg_lane_at(int across) { return int(uint(tg_lane + across + 8 * TG_LANES) % uint(TG_LANES)); }
int tg_row_at(int down) { return int(uint(tg_thread_row + down + 8 * TG_THREAD_ROWS) % uint(TG_THREAD_ROWS)) * TG_LANES; }

// The nearest are found once. Otherwise every round would wait for a remainder, just after its barrier.
ivec2 tg_near_lanes, tg_near_rows;

int tg_neighbour(int across, int down) {
  return (across == 0 ? tg_lane : across == -1 ? tg_near_lanes.x : across == 1 ? tg_near_lanes.y : tg_lane_at(across)) +
         (down == 0 ? tg_thread_row * TG_LANES : down == -1 ? tg_near_rows.x : down == 1 ? tg_near_rows.y : tg_row_at(down));
}

#if TG_SHARED_ROWS
shared tg_floats tg_rows[TG_HALVES * TG_SHARED_ROWS * TG_THREADS];
#define tg_shared_row(slot, across, down) \
  tg_rows[slot * TG_HALVES * TG_THREADS + tg_half + tg_neighbour(across, down)]
#endif
#if TG_SHARED_CELLS
shared float tg_cells[TG_HALVES * TG_SHARED_CELLS * TG_THREADS];
#define tg_shared_cell(slot, across, down) \
  tg_cells[slot * TG_HALVES * TG_THREADS + tg_half + tg_neighbour(across, down)]
#endif

// Slower threads may still be reading what was shared for the last stage.
void tg_begin_sharing() {
#if TG_HALVES == 2
  tg_half ^= TG_THREADS;
#else
  barrier();
#endif
}

// Whether this thread's cells can still affect what the tile keeps, from this round on. The halo is used up
// from the outside in, so a subgroup there can skip the later rounds.
bool tg_matters(int round_) {
#if TG_SHUFFLES
  return tg_outside <= (tg_rounds - round_) * TG_HALO_Y;
#else
  return true;
#endif
}

void tg_run_rounds(int done, bvec2 edges) {
#if TG_UNROLL > 1
  for (; done + 1 < tg_rounds; done += 2) {
    tg_run_round(done, edges);
    tg_run_round(done + 1, edges);
  }
  if (done < tg_rounds) tg_run_round(done, edges);
#else
  for (; done < tg_rounds; done++) tg_run_round(done, edges);
#endif
}

// A border's groups are numbered row by row, leaving out the hole that a stream fills.
ivec2 tg_tile() {
#ifdef TG_HOLE_START
  int i = tg_group().x - TG_HOLE_START.y * TG_TILES_ACROSS, beside = TG_TILES_ACROSS - TG_HOLE_SIZE.x;
  if (i >= beside * TG_HOLE_SIZE.y) i += TG_HOLE_SIZE.x * TG_HOLE_SIZE.y;
  else if (i >= 0) i += TG_HOLE_SIZE.x * (i / max(beside, 1) + int(i % max(beside, 1) >= TG_HOLE_START.x));
  i += TG_HOLE_START.y * TG_TILES_ACROSS;
  return ivec2(i % TG_TILES_ACROSS, i / TG_TILES_ACROSS);
#else
  return tg_group();
#endif
}

void main() {
#if TG_SHUFFLES
  tg_lane = int(gl_SubgroupInvocationID);
  tg_thread_row = int(gl_SubgroupID);
#else
  tg_lane = int(gl_LocalInvocationIndex % uint(TG_LANES));
  tg_thread_row = int(gl_LocalInvocationIndex / uint(TG_LANES));
#endif
  tg_near_lanes = ivec2(tg_lane_at(-1), tg_lane_at(1));
  tg_near_rows = ivec2(tg_row_at(-1), tg_row_at(1));
  int left = tg_place_columns(tg_lane, tg_tile().x, 0, tg_size.x);
  int kept = TG_THREAD_ROWS * TG_ROWS - 2 * tg_halo.y;
  int group = tg_tile().y;
#if TG_LAYERED
  int in_layer = (tg_sides.y + kept - 1) / kept;
  tg_layer = min(group / in_layer, tg_sides.z - 1);
  group -= tg_layer * in_layer;
#endif
  int within = tg_thread_row * TG_ROWS - tg_halo.y, top = group * kept + within;
  tg_outside = max(1 - TG_ROWS - within, within - kept + 1);
  tg_y[0] = tg_wrap_far(top, tg_sides.y);
  for (int i = 1; i < TG_ROWS; i++) tg_y[i] = tg_next(tg_y[i - 1], tg_sides.y);

  bool keeps = tg_owns && tg_outside <= 0 && top < tg_sides.y; // an exchange does not renew all that lies past the grid
  tg_load();
#ifdef TG_EXCHANGE
  tg_find_slot();
  for (int superstep = 0;; superstep++) {
    tg_rounds = min((superstep + 1) * TG_SUPERSTEP_ROUNDS, tg_all_rounds);
    tg_run_rounds(superstep * TG_SUPERSTEP_ROUNDS, bvec2(true));
    if (tg_rounds == tg_all_rounds) break;
    tg_exchange_halos(tg_earlier_exchanges + uint(superstep));
  }
#else
  tg_rounds = tg_all_rounds;
#ifdef TG_INTERIOR_MARGIN
  ivec2 corner = ivec2(left, group * kept - tg_halo.y);
  ivec2 span = ivec2(TG_LANES * TG_VECTOR, TG_THREAD_ROWS * TG_ROWS);
  if (all(greaterThanEqual(min(corner, tg_sides.xy - corner - span), TG_INTERIOR_MARGIN)))
    tg_run_rounds(0, bvec2(false));
  else
#endif
    tg_run_rounds(0, bvec2(true));
#endif
  if (keeps) tg_store(tg_sides.y - top);
  if (keeps) tg_report();
}
