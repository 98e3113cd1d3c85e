// Between two legs, each group mails the blocks near its edge, and renews its halo from its neighbours' mail.
// See src/compute/mail.c, which writes the two functions declared here.
//
// Every word carries a stamp in its top bit, so it tells by itself whether it has arrived: no fence or flag is
// needed, and nothing rests on the order of stores. The signs that the stamps displace go in words of their own.
//
// Rounds of mail alternate between two halves of the buffer, and a half's stamp flips each time. That is enough,
// since a group reads from all who read from it, and so cannot get two rounds ahead of them.
#define TG_TOP 0x80000000u

layout(std430, binding = TG_MAIL) coherent volatile buffer tg_mail_block { uvec4 tg_mail[]; };

void tg_send(int at, uint stamp);
void tg_receive(int at, uint stamp);

int tg_slot; // of this thread's block, whichever group keeps it
bool tg_sends, tg_receives;

// Neighbours that never start would hang the device, so waiting ends after a second or so.
int tg_patience = 1 << 21;

void tg_give_up() {
  tg_scratch[TG_STALLED] = 1u;
  tg_patience = 0;
}

// Numbers the `halo` places at each end of `length_`, and gives -1 for the rest.
int tg_rank(int at, int length_, int halo) {
  return at < halo ? at : at >= length_ - halo ? at - length_ + 2 * halo : -1;
}

// All in blocks. The last group along an axis may keep less than the others.
void tg_find_slot() {
  const ivec2 block = ivec2(TG_VECTOR, TG_ROWS);
  ivec2 grid = tg_size / block, halo = tg_halo / block, kept = ivec2(TG_LANES, TG_TIERS) - 2 * halo;
  ivec2 at = ivec2(tg_x[0], tg_y[0]) / block, owner = at / kept, place = at - owner * kept;
  ivec2 owners = min(kept, grid - owner * kept), ours = min(kept, grid - tg_group() * kept);
  int row = tg_rank(place.y, owners.y, halo.y), column = tg_rank(place.x, owners.x, halo.x);
  int in_rows = 2 * halo.y * kept.x, in_columns = 2 * halo.x * kept.y;
  tg_slot = (owner.y * int(gl_NumWorkGroups.x) + owner.x) * (in_rows + in_columns) +
            (row >= 0 ? row * kept.x + place.x : in_rows + place.y * 2 * halo.x + column);

  ivec2 within = ivec2(tg_lane, tg_tier) - halo;
  bool is_ours = all(lessThan(uvec2(within), uvec2(ours)));
  tg_sends = is_ours && max(row, column) >= 0;
  tg_receives = !is_ours && all(lessThan(within, ours + halo));
}

// The buffer starts as zeros, so the first stamp is a one.
void tg_trade_mail(uint round_) {
  int at = tg_slot + int(round_ & 1u) * TG_SLOTS * TG_MAIL_VECTORS;
  uint stamp = ~round_ << 30 & TG_TOP;
  if (tg_sends) tg_send(at, stamp);
  barrier(); // or a waiting thread might hold up a sender in its own subgroup
  if (tg_receives) tg_receive(at, stamp);
#if !TG_POSTED_ROWS && !TG_POSTED_CELLS
  barrier(); // all must have read before any sends again, which posting otherwise sees to
#endif
}
