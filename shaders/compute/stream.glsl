// The main function of a streaming shader. src/compute/stream.c explains streams, and writes the two
// functions declared here: one starts the prefetching, and the other loads a row and moves every level on by
// one.
layout(local_size_x = TG_LANES) in;

#define tg_band_rows tg_launch.w

void tg_prime();
void tg_compute_row(bvec2 tg_edges);

int tg_top, tg_rows; // the band that this group stores
int tg_front;        // the position of the row being loaded
int tg_front_row;    // the same, wrapped onto the grid

// The grid's row that lies `lag` behind the one being loaded.
int tg_row(int lag) {
  int row = tg_front_row - lag;
  return lag > 0 ? (row < 0 ? row + tg_size.y : row) : (row >= tg_size.y ? row - tg_size.y : row);
}

bool tg_in_band(int lag) { return !tg_off(tg_front - lag - tg_top, tg_rows); }

// Whether this thread stores the row. Both tests are cheap, so there is no need to branch between them.
bool tg_keeps(int lag) { return all(bvec2(tg_owns, tg_in_band(lag))); }

#if !TG_SHUFFLES
shared float tg_passed[TG_LANES];

float tg_from_lane(float value, int across) {
  barrier();
  tg_passed[gl_LocalInvocationIndex] = value;
  barrier();
  return tg_passed[clamp(int(gl_LocalInvocationIndex) + across, 0, TG_LANES - 1)];
}
#endif

void tg_advance(bvec2 edges) {
  tg_compute_row(edges);
  tg_front++;
  tg_front_row = tg_next(tg_front_row, tg_size.y);
}

// Written out, since a compiler may decline to unroll so large a loop.
void tg_advance_unrolled(bvec2 edges) {
  tg_advance(edges);
#if TG_UNROLL > 1
  tg_advance(edges);
#endif
#if TG_UNROLL > 2
  tg_advance(edges);
#endif
#if TG_UNROLL > 3
  tg_advance(edges);
#endif
#if TG_UNROLL > 4
  tg_advance(edges);
#endif
#if TG_UNROLL > 5
  tg_advance(edges);
#endif
}

void main() {
#if TG_SHUFFLES
  int left = tg_place_columns(int(gl_SubgroupInvocationID));
#else
  int left = tg_place_columns(int(gl_LocalInvocationIndex));
#endif
  bool at_side = left < TG_REACH.x || left + TG_LANES * TG_VECTOR + TG_REACH.x > tg_size.x;
  tg_top = tg_first_line + tg_group().y * tg_band_rows;
  tg_rows = clamp(tg_size.y - tg_top, 0, tg_band_rows);
  tg_front = tg_top - tg_halo.y;
  tg_front_row = tg_wrap_far(tg_front, tg_size.y);

  tg_prime();
  while (tg_front < tg_top + tg_rows + TG_LAG) {
// Away from the grid's edges, the constant `false` lets the compiler drop every test for them.
#if TG_EDGES
    if (tg_front < TG_LAG + TG_REACH.y || tg_front + TG_UNROLL + TG_REACH.y > tg_size.y)
      tg_advance_unrolled(bvec2(true, true));
    else if (at_side)
      tg_advance_unrolled(bvec2(true, false));
    else
#endif
      tg_advance_unrolled(bvec2(false, false));
  }
  if (tg_owns) tg_report();
}
