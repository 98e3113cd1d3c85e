// The main function of a prism. src/compute/prism.c explains prisms, and writes the two functions declared
// here: one starts the prefetching, and the other loads a layer and moves every level on by one.
layout(local_size_x = TG_THREADS) in;

#define tg_band_layers tg_launch.w

void tg_prime();
void tg_compute_layer(bvec3 tg_edges);

int tg_thread;
int tg_y[TG_ROWS];       // this thread's rows on the grid
int tg_within, tg_kept;  // the first of them among those that the group stores, and how many that is
int tg_first, tg_layers; // the band that this group stores
int tg_front;            // the position of the layer being loaded
int tg_front_layer;      // the same, wrapped onto the grid
int tg_half = 0;         // of the shared memory, in use for this layer

// The grid's layer that lies `lag` behind the one being loaded.
int tg_layer(int lag) {
  int layer = tg_front_layer - lag;
  return lag > 0 ? (layer < 0 ? layer + tg_sides.z : layer) : (layer >= tg_sides.z ? layer - tg_sides.z : layer);
}

// Whether this thread stores one of its rows in that layer.
bool tg_keeps(int row, int lag) {
  return all(bvec2(uint(tg_within + row) < uint(tg_kept), !tg_off(tg_front - lag - tg_first, tg_layers)));
}

// A thread at the tile's edge gets some other thread's cells, which only the halo sees.
#if TG_SHARED_ROWS
shared tg_floats tg_rows[TG_HALVES * TG_SHARED_ROWS * TG_THREADS];
#define tg_shared_row(slot, across, down) \
  tg_rows[(tg_half * TG_SHARED_ROWS + slot) * TG_THREADS + clamp(tg_thread + down * TG_LANES + across, 0, TG_THREADS - 1)]
#endif

// Slower threads may still be reading what was shared for the last layer.
void tg_begin_sharing() {
#if TG_HALVES == 2
  tg_half ^= 1;
#else
  barrier();
#endif
}

void tg_advance(bvec3 edges) {
  tg_compute_layer(edges);
  tg_front++;
  tg_front_layer = tg_next(tg_front_layer, tg_sides.z);
}

// Written out, since a compiler may decline to unroll so large a loop.
void tg_advance_unrolled(bvec3 edges) {
  tg_advance(edges);
#if TG_UNROLL > 1
  tg_advance(edges);
#endif
#if TG_UNROLL > 2
  tg_advance(edges);
#endif
}

void main() {
#if TG_SHUFFLES
  int lane = int(gl_SubgroupInvocationID), thread_row = int(gl_SubgroupID);
#else
  int lane = int(gl_LocalInvocationIndex % uint(TG_LANES)), thread_row = int(gl_LocalInvocationIndex / uint(TG_LANES));
#endif
  tg_thread = thread_row * TG_LANES + lane;
  tg_place_columns(lane, tg_group().x, 0, tg_size.x);

  // Rows of groups run on through the bands.
  int kept = TG_THREAD_ROWS * TG_ROWS - 2 * tg_halo.y, down = (tg_sides.y + kept - 1) / kept;
  int band = tg_group().y / down, top = (tg_group().y - band * down) * kept;
  tg_within = thread_row * TG_ROWS - tg_halo.y;
  tg_kept = tg_owns ? min(kept, tg_sides.y - top) : 0;
  tg_y[0] = tg_wrap_far(top + tg_within, tg_sides.y);
  for (int i = 1; i < TG_ROWS; i++) tg_y[i] = tg_next(tg_y[i - 1], tg_sides.y);
  tg_first = tg_first_line + band * tg_band_layers;
  tg_layers = clamp(tg_sides.z - tg_first, 0, tg_band_layers);
  tg_front = tg_first - TG_HALO_Z;
  tg_front_layer = tg_wrap_far(tg_front, tg_sides.z);

  tg_prime();
  while (tg_front < tg_first + tg_layers + TG_LAG) {
// Away from the front and back, the constant `false` lets the compiler drop every test for them.
#if TG_EDGES && TG_SHUFFLES
    if (tg_front >= TG_LAG + TG_REACH_Z && tg_front + TG_UNROLL + TG_REACH_Z <= tg_sides.z)
      tg_advance_unrolled(bvec3(true, true, false));
    else
      tg_advance(bvec3(true));
#else
    tg_advance_unrolled(bvec3(true));
#endif
  }
  tg_report();
}
