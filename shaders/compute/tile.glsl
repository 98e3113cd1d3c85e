// The frame of a tile shader; see src/compute/tile.c, which writes the three functions declared here.
layout(local_size_x = TG_THREADS) in;

#define tg_all_rounds tg_launch.z
#define tg_earlier_mail uint(tg_launch.w)

void tg_load();
void tg_run_round(int tg_round);
void tg_store(int rows);

// From mail.glsl, for a tile with legs.
void tg_find_slot();
void tg_trade_mail(uint round_);

int tg_lane, tg_tier;
int tg_y[TG_ROWS];
int tg_outside; // rows from this thread's block to the nearest that the tile keeps
int tg_half = 0;
int tg_rounds; // done by the end of this leg

// Neighbours wrap round the tile, so that one which spans an axis of the grid closes on itself.
int tg_neighbour(int across, int down) {
  int lane = across == 0 ? tg_lane : int(uint(tg_lane + across + 8 * TG_LANES) % uint(TG_LANES));
  int tier = down == 0 ? tg_tier : int(uint(tg_tier + down + 8 * TG_TIERS) % uint(TG_TIERS));
  return tier * TG_LANES + lane;
}

#if TG_POSTED_ROWS
shared tg_floats tg_rows[TG_HALVES * TG_POSTED_ROWS * TG_THREADS];
#define tg_posted_row(slot, across, down) \
  tg_rows[(tg_half * TG_POSTED_ROWS + slot) * TG_THREADS + tg_neighbour(across, down)]
#endif
#if TG_POSTED_CELLS
shared float tg_cells[TG_HALVES * TG_POSTED_CELLS * TG_THREADS];
#define tg_posted_cell(slot, across, down) \
  tg_cells[(tg_half * TG_POSTED_CELLS + slot) * TG_THREADS + tg_neighbour(across, down)]
#endif

// Slower threads may still be reading the last posts.
void tg_begin_posting() {
#if TG_HALVES == 2
  tg_half ^= 1;
#else
  barrier();
#endif
}

// The halo is used up as the rounds go by, and a subgroup that lies in the spent part can rest.
bool tg_matters(int round_) {
#if TG_SHUFFLES
  return tg_outside <= (tg_rounds - round_) * TG_HALO_Y;
#else
  return true;
#endif
}

void tg_run_rounds(int done) {
#if TG_UNROLL > 1
  for (; done + 1 < tg_rounds; done += 2) {
    tg_run_round(done);
    tg_run_round(done + 1);
  }
  if (done < tg_rounds) tg_run_round(done);
#else
  for (; done < tg_rounds; done++) tg_run_round(done);
#endif
}

void main() {
#if TG_SHUFFLES
  tg_lane = int(gl_SubgroupInvocationID);
  tg_tier = int(gl_SubgroupID);
#else
  tg_lane = int(gl_LocalInvocationIndex % uint(TG_LANES));
  tg_tier = int(gl_LocalInvocationIndex / uint(TG_LANES));
#endif
  tg_place_columns(tg_lane);
  int kept = TG_TIERS * TG_ROWS - 2 * tg_halo.y;
  int within = tg_tier * TG_ROWS - tg_halo.y, top = tg_group().y * kept + within;
  tg_outside = max(1 - TG_ROWS - within, within - kept + 1);
  tg_y[0] = tg_wrap_far(top, tg_size.y);
  for (int i = 1; i < TG_ROWS; i++) tg_y[i] = tg_next(tg_y[i - 1], tg_size.y);

  bool keeps = tg_owns && tg_outside <= 0 && top < tg_size.y; // mail renews little of what lies past the grid
  tg_load();
#ifdef TG_MAIL
  tg_find_slot();
  for (int leg = 0;; leg++) {
    tg_rounds = min((leg + 1) * TG_LEG_ROUNDS, tg_all_rounds);
    tg_run_rounds(leg * TG_LEG_ROUNDS);
    if (tg_rounds == tg_all_rounds) break;
    tg_trade_mail(tg_earlier_mail + uint(leg));
  }
#else
  tg_rounds = tg_all_rounds;
  tg_run_rounds(0);
#endif
  if (keeps) tg_store(tg_size.y - top);
  if (keeps) tg_report();
}
