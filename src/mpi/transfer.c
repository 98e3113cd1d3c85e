// Moving bands of rows to and from rank 0, and summaries of whole fields.
#include "mpi/slab.h"

static int least(int a, int b) { return a < b ? a : b; }

// Rows from `row` on that one rank owns and that fit in a band.
typedef struct piece {
  int owner, rows, floats;
  int local; // the first of them, in this rank's window
} piece;

static piece next_piece(const tg_slab *s, const tg_cut *cut, int row, int end) {
  const int owner = cut->split ? tg_cut_owner(cut, row / cut->plane_rows) : 0;
  const tg_planes owned = tg_cut_owned(cut, owner);
  const int rows =
      least(least(end, (owned.first + owned.count) * cut->plane_rows) - row, TG_MAX_SIDE / cut->width);
  return (piece){owner, rows, rows * cut->width, row - tg_cut_window(cut, s->rank).first * cut->plane_rows};
}

void tg_slab_read(tg_slab *s, int field, int row, int rows, float *values) {
  const tg_cut *cut = tg_slab_cut(s, field);
  for (int done = 0; done < rows;) {
    const piece p = next_piece(s, cut, row + done, row + rows);
    float *to = s->rank ? s->band : values + (size_t)done * (size_t)cut->width;
    if (p.owner == s->rank) tg_slab_get(s, field, p.local, p.rows, to);
    if (p.owner && p.owner == s->rank) MPI_Send(to, p.floats, MPI_FLOAT, 0, 0, MPI_COMM_WORLD);
    if (p.owner && !s->rank) MPI_Recv(to, p.floats, MPI_FLOAT, p.owner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    done += p.rows;
  }
}

void tg_slab_write(tg_slab *s, int field, int row, int rows, const float *values) {
  const tg_cut *cut = tg_slab_cut(s, field);
  for (int done = 0; done < rows;) {
    const piece p = next_piece(s, cut, row + done, row + rows);
    if (!s->rank)
      memcpy(s->band, values + (size_t)done * (size_t)cut->width, (size_t)p.floats * sizeof(float));
    if (!cut->split) MPI_Bcast(s->band, p.floats, MPI_FLOAT, 0, MPI_COMM_WORLD);
    if (p.owner && !s->rank) MPI_Send(s->band, p.floats, MPI_FLOAT, p.owner, 0, MPI_COMM_WORLD);
    if (p.owner && p.owner == s->rank)
      MPI_Recv(s->band, p.floats, MPI_FLOAT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!cut->split || p.owner == s->rank) tg_slab_put(s, field, p.local, p.rows, s->band);
    done += p.rows;
  }
  s->valid[field] = 0;
}

// ---- Summaries ----

typedef struct digesting {
  tg_digest digest;
  bool raw;
} digesting;

static void add_to_digest(void *context, const float *values, int row, int width) {
  digesting *d = context;
  for (int lane = 0; lane < 2; lane++)
    for (uint32_t x = 0; x < (uint32_t)width; x++) {
      const uint32_t bits = d->raw ? tg_bits(values[x]) : tg_canonical_bits(tg_bits(values[x]));
      d->digest.lane[lane] += tg_digest_term(bits, (uint32_t)row * (uint32_t)width + x, lane);
    }
}

tg_digest tg_slab_digest(tg_slab *s, int field) {
  digesting d = {.raw = tg_model_is_raw(s->window.whole)};
  if (tg_slab_cut(s, field)->split || !s->rank) tg_slab_visit(s, field, add_to_digest, &d);
  MPI_Allreduce(MPI_IN_PLACE, d.digest.lane, 2, MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
  return d.digest;
}

static void note_nonfinite(void *found, const float *values, int row, int width) {
  (void)row;
  for (int x = 0; x < width; x++) *(int *)found |= !tg_bits_finite(tg_bits(values[x]));
}

// The stale part of a halo may hold anything, so the back end's answer is only a suspicion.
bool tg_slab_nonfinite(tg_slab *s) {
  bool suspected = false;
  int found = 0;
  if (!s->error.status) tg_sim_nonfinite(s->sim, &suspected, &s->error);
  for (int field = 0; suspected && field < s->window.model.state_count; field++)
    tg_slab_visit(s, field, note_nonfinite, &found);
  MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return found;
}
