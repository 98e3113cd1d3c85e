// The main function of a streaming shader. src/compute/stream.c explains streams, and writes the three
// functions declared here: they start the prefetching, fill the windows, and take some whole turns.
layout(local_size_x = TG_THREADS) in;

void tg_prime();
void tg_ramp();
void tg_turns();

bool tg_backwards; // a queued stream is reading the back arrays
int tg_top, tg_rows; // the band that this stream stores
int tg_front;        // the position of the row being loaded
int tg_front_row;    // the same, wrapped onto the grid

// The grid's row that lies `lag` behind the front.
int tg_row(int lag) {
  int row = tg_front_row - lag;
  return lag > 0 ? (row < 0 ? row + tg_size.y : row) : (row >= tg_size.y ? row - tg_size.y : row);
}

// The grid's column that lies so far from this thread's first.
int tg_column(int across) { return tg_wrap(tg_x[0] + across, tg_size.x); }

bool tg_in_band(int lag) { return !tg_off(tg_front - lag - tg_top, tg_rows); }

// Whether this thread stores the row. Both tests are cheap, so there is no need to branch between them.
bool tg_keeps(int lag) { return all(bvec2(tg_owns, tg_in_band(lag))); }

// Rows outside the band are halo and may hold anything, so a NaN that is seen there is forgotten.
void tg_watch_row(tg_floats row, int lag) {
  float before = tg_nonfinite_seen;
#if TG_VECTOR == 1
  tg_watch(row);
#else
  for (int i = 0; i < TG_VECTOR; i++) tg_watch(row[i]);
#endif
  tg_nonfinite_seen = tg_in_band(lag) ? tg_nonfinite_seen : before;
}

#if !TG_SHUFFLES
shared float tg_passed[TG_LANES];

float tg_from_lane(float value, int across) {
  barrier();
  tg_passed[gl_LocalInvocationIndex] = value;
  barrier();
  return tg_passed[clamp(int(gl_LocalInvocationIndex) + across, 0, TG_LANES - 1)];
}
#endif

void tg_move_front() {
  tg_front++;
  tg_front_row = tg_next(tg_front_row, tg_size.y);
}

void tg_run_band(int lane, int strip, int top, int rows) {
  tg_place_columns(lane, strip, TG_MARGIN.x, (tg_size.x - TG_MARGIN.x) & ~3);
  tg_top = max(top, TG_MARGIN.y);
  tg_rows = min(top + rows, tg_size.y - TG_MARGIN.y) - tg_top;
  if (tg_rows <= 0) return;
  tg_front = tg_top + TG_FIRST;
  tg_front_row = tg_wrap_far(tg_front, tg_size.y);
  tg_nonfinite_seen = 0.0;

  tg_prime();
  tg_ramp();
  while (tg_front < tg_top + tg_rows + TG_LAG) tg_turns();
  if (tg_owns) tg_report();
}

#if TG_SHUFFLES
#define tg_lane() int(gl_SubgroupInvocationID)
#define tg_stream() (tg_group().y * (TG_THREADS / TG_LANES) + int(gl_SubgroupID))
#else
#define tg_lane() int(gl_LocalInvocationIndex)
#define tg_stream() tg_group().y
#endif

#ifndef TG_BANDS
#define tg_band_rows tg_launch.w

void main() {
  tg_run_band(tg_lane(), tg_stream() % TG_STRIPS, tg_first_line + tg_stream() / TG_STRIPS * tg_band_rows, tg_band_rows);
}
#endif
