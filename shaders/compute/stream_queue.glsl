// A *queued* stream runs many supersteps in one dispatch. On a grid of a few million cells, launching a shader
// and fetching its instructions would otherwise take a quarter of the time.
//
// A *job* is one band of one strip in one superstep. Even supersteps go from the front arrays to the back
// ones, and odd ones the other way. Streams take the jobs in order from a counter. Each first waits for the
// jobs around its own in the superstep before: it reads what they wrote, and writes over what they read. Those
// were taken earlier, by streams that are running, so the wait ends however few the GPU runs at a time.
#define tg_supersteps tg_launch.y
#define tg_first_ticket uint(tg_launch.z)
#define tg_earlier_supersteps uint(tg_launch.w)

// Both run on from one dispatch to the next, and may wrap.
layout(std430, binding = TG_EXCHANGE) coherent volatile buffer tg_queue_block {
  uint tg_tickets;
  uint tg_done[]; // supersteps, for each band of each strip
};

#if TG_SHUFFLES
#define tg_meet() subgroupBarrier()
uint tg_from_first_lane(uint value, int lane) { return subgroupShuffleUp(value, uint(lane)); }
#else
#define tg_meet() barrier()
shared uint tg_ticket;
uint tg_from_first_lane(uint value, int lane) {
  if (lane == 0) tg_ticket = value;
  barrier();
  return tg_ticket;
}
#endif

// A lane for each of 5 x 5 jobs. The last band or strip may be thinner than the halo, but no other is.
void tg_await_neighbours(int strip, int band, int lane, uint wanted) {
  int across = (strip + lane % 5 + 2 * TG_STRIPS - 2) % TG_STRIPS;
  int down = (band + lane / 5 % 5 + 2 * TG_BANDS - 2) % TG_BANDS;
  while (int(tg_done[down * TG_STRIPS + across] - wanted) < 0) continue;
  memoryBarrierBuffer();
  tg_meet();
}

void main() {
  int lane = tg_lane();
  for (;;) {
    uint ticket = 0u;
    if (lane == 0) ticket = atomicAdd(tg_tickets, 1u);
    int job = int(tg_from_first_lane(ticket, lane) - tg_first_ticket), superstep = job / (TG_STRIPS * TG_BANDS);
    if (superstep >= tg_supersteps) return;
    // Each superstep starts two bands further down, where the one before finished first.
    int strip = job % TG_STRIPS, band = (job / TG_STRIPS + 2 * superstep) % TG_BANDS;
    tg_await_neighbours(strip, band, lane, tg_earlier_supersteps + uint(superstep));
    tg_backwards = superstep % 2 != 0;
    tg_run_band(lane, strip, band * TG_BAND_ROWS, TG_BAND_ROWS);
    memoryBarrierBuffer();
    tg_meet();
    tg_done[band * TG_STRIPS + strip] = tg_earlier_supersteps + uint(superstep) + 1u;
  }
}
