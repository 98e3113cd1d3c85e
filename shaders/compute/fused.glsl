// What tiles, streams and prisms share. Threads lie on a torus: a position off the grid holds the cell it wraps to.

#define tg_halo tg_launch.xy

int tg_x[TG_VECTOR]; // this thread's columns
bool tg_unaligned;      // they are not one whole vector in memory
bool tg_owns;        // they are on the grid, and outside the halo

bool tg_off(int at, int size) { return uint(at) >= uint(size); }
int tg_next(int at, int size) { return at + 1 == size ? 0 : at + 1; }
int tg_element(int y) { return int(uint(y) * (uint(tg_pitch) / uint(TG_VECTOR)) + uint(tg_x[0]) / uint(TG_VECTOR)); }

// The groups share the columns from `first` up to `end`. Gives the position of this one's first column.
int tg_place_columns(int lane, int group, int first, int end) {
  int kept = TG_LANES * TG_VECTOR - 2 * tg_halo.x;
  int left = first + group * kept - tg_halo.x, at = left + lane * TG_VECTOR;
  tg_x[0] = tg_wrap_far(at, tg_size.x);
  for (int i = 1; i < TG_VECTOR; i++) tg_x[i] = TG_ALIGNED != 0 ? tg_x[0] + i : tg_next(tg_x[i - 1], tg_size.x);
  tg_unaligned = at < 0 || at + TG_VECTOR > tg_size.x;
  tg_owns = !tg_off(lane * TG_VECTOR - tg_halo.x, kept) && at < end;
  return left;
}

#if TG_SHUFFLES
// A lane past either end gives any value, which only the halo sees.
#define tg_from_lane(value, across) \
  (across < 0 ? subgroupShuffleUp(value, uint(abs(across))) : subgroupShuffleDown(value, uint(abs(across))))
#endif
