// Exchanging halos. ir/halos.h says how a back end does its work meanwhile.
//
// Each field has a run of rows for each side of the slab: side 0 is before the rank's own planes, and side 1
// after them. Where MPI can reach the back end's memory, messages go straight from it and into it. Otherwise
// they pass through `outbox` and `inbox`.
#include "gl/gl.h"
#include "mpi/slab.h"

typedef struct exchange {
  tg_halos halos;
  tg_slab *slab;
  tg_halo_rows leaving[2 * TG_MAX_FIELDS], arriving[2 * TG_MAX_FIELDS];
  int requests;
  bool started;
} exchange;

static int least(int a, int b) { return a < b ? a : b; }

static tg_planes halo_of(const tg_cut *cut, int rank, int side) {
  const tg_planes owned = tg_cut_owned(cut, rank), window = tg_cut_window(cut, rank);
  const int end = owned.first + owned.count;
  return side ? (tg_planes){end, window.first + window.count - end}
              : (tg_planes){window.first, owned.first - window.first};
}

// The rank's own planes that others keep as their halo of this side.
static tg_planes edge_for(const tg_cut *cut, int rank, int side) {
  const tg_planes owned = tg_cut_owned(cut, rank);
  const int end = owned.first + owned.count, count = least(cut->halo, owned.count);
  if (!cut->circular && (side ? owned.first == 0 : end == cut->planes)) return (tg_planes){owned.first, 0};
  return (tg_planes){side ? owned.first : end - count, count};
}

static tg_halo_rows rows_of(const tg_slab *s, int field, tg_planes planes) {
  const tg_cut *cut = tg_slab_cut(s, field);
  const int first = planes.first - tg_cut_window(cut, s->rank).first;
  return (tg_halo_rows){
      .field = field, .first = first * cut->plane_rows, .count = planes.count * cut->plane_rows};
}

// Floats that a run takes up in a box.
static size_t room_for(const tg_cut *cut) { return (size_t)cut->halo * tg_cut_plane_cells(cut); }

// Within a node, the receiver itself copies a message in, so a mapping will do.
static bool arrives_directly(const tg_slab *s, const tg_halo_rows *rows) {
  return rows->values && rows->pitch == tg_slab_cut(s, rows->field)->width && (!rows->mapped || s->one_node);
}

static void copy_rows(float *to, int to_pitch, const float *from, int from_pitch, int width, int rows) {
  const bool joined = to_pitch == width && from_pitch == width;
  for (int row = 0; row < (joined ? 1 : rows); row++)
    memcpy(to + (size_t)row * (size_t)to_pitch, from + (size_t)row * (size_t)from_pitch,
           sizeof *to * (size_t)width * (size_t)(joined ? rows : 1));
}

// Posts the receives into `taken`, or the sends from `given`, that fill one rank's halo. A thin slab fills
// only part of its neighbour's, and the rest comes from further off. Both ends post their messages in this
// one order, which is how MPI pairs them.
static void post(exchange *e, const tg_cut *cut, int rank, int side, const float *given, float *taken) {
  tg_slab *s = e->slab;
  const tg_planes halo = halo_of(cut, rank, side);
  const size_t cells = tg_cut_plane_cells(cut);
  for (int done = 0, planes; done < halo.count; done += planes) {
    const int plane = tg_edge_resolve(TG_EDGE_WRAP, halo.first + done, cut->planes);
    const int owner = tg_cut_owner(cut, plane);
    const tg_planes owned = tg_cut_owned(cut, owner);
    planes = least(halo.count - done, owned.first + owned.count - plane);
    if (taken)
      MPI_Irecv(taken + (size_t)done * cells, planes * (int)cells, MPI_FLOAT, owner, 1, MPI_COMM_WORLD,
                &s->requests[e->requests++]);
    else if (owner == s->rank)
      MPI_Isend(given + (size_t)(plane - edge_for(cut, owner, side).first) * cells, planes * (int)cells,
                MPI_FLOAT, rank, 1, MPI_COMM_WORLD, &s->requests[e->requests++]);
  }
}

static void poll(tg_halos *halos) {
  const exchange *e = (exchange *)halos;
  MPI_Testall(e->requests, e->slab->requests, &(int){0}, MPI_STATUSES_IGNORE);
}

static void start(tg_halos *halos) {
  exchange *e = (exchange *)halos;
  tg_slab *s = e->slab;
  e->started = true;
  size_t at = 0;
  for (int i = 0; i < halos->count; i++) {
    const tg_halo_rows *in = &e->arriving[i], *out = &e->leaving[i];
    const tg_cut *cut = tg_slab_cut(s, in->field);
    post(e, cut, s->rank, i % 2, NULL, arrives_directly(s, in) ? in->values : s->inbox + at);
    const bool direct = out->values && !out->mapped && out->pitch == cut->width;
    if (!out->values)
      tg_slab_get(s, out->field, out->first, out->count, s->outbox + at);
    else if (!direct)
      copy_rows(s->outbox + at, cut->width, out->values, out->pitch, cut->width, out->count);
    for (int rank = 0; rank < s->ranks; rank++)
      post(e, cut, rank, i % 2, direct ? out->values : s->outbox + at, NULL);
    at += room_for(cut);
  }
}

static void finish(tg_halos *halos) {
  const exchange *e = (exchange *)halos;
  tg_slab *s = e->slab;
  MPI_Waitall(e->requests, s->requests, MPI_STATUSES_IGNORE);
  size_t at = 0;
  for (const tg_halo_rows *in = e->arriving; in < e->arriving + halos->count; in++) {
    const tg_cut *cut = tg_slab_cut(s, in->field);
    if (!in->values)
      tg_slab_put(s, in->field, in->first, in->count, s->inbox + at);
    else if (!arrives_directly(s, in))
      copy_rows(in->values, in->pitch, s->inbox + at, cut->width, cut->width, in->count);
    at += room_for(cut);
  }
}

static void describe(exchange *e, tg_slab *s, const tg_field_set *fields) {
  e->halos = (tg_halos){e->leaving, e->arriving, .start = start, .poll = poll, .finish = finish};
  e->slab = s;
  e->requests = 0;
  e->started = false;
  TG_EACH_FIELD (field, fields)
    for (int side = 0; side < 2; side++) {
      const tg_cut *cut = tg_slab_cut(s, field);
      e->leaving[e->halos.count] = rows_of(s, field, edge_for(cut, s->rank, side));
      e->arriving[e->halos.count++] = rows_of(s, field, halo_of(cut, s->rank, side));
    }
}

static bool can_trade(const tg_slab *s) {
  return tg_sim_executor(s->sim)->ops->dispatch_trading &&
         (s->sim->backend == TG_BACKEND_CPU || s->sim->device->buffer_storage);
}

// For a back end that cannot trade, and for one that has failed: the others are still waiting for this rank.
static void exchange_by_copying(tg_slab *s, const tg_field_set *fields) {
  exchange e;
  describe(&e, s, fields);
  start(&e.halos);
  finish(&e.halos);
}

uint64_t tg_slab_trade(tg_slab *s, const tg_field_set *fields, const tg_work *work, const int *wanted) {
  tg_executor *executor = tg_sim_executor(s->sim);
  if (s->error.status || !can_trade(s)) {
    exchange_by_copying(s, fields);
    return work && !s->error.status ? executor->ops->dispatch(executor, work, &s->error) : 0;
  }
  exchange e;
  describe(&e, s, fields);
  if (work) {
    for (int side = 0; side < 2; side++)
      e.halos.planes[side] = halo_of(&s->window.cuts[work->stages->grid], s->rank, side).count;
    memcpy(e.halos.wanted, wanted, sizeof e.halos.wanted);
  }
  const uint64_t stages = executor->ops->dispatch_trading(executor, work, &e.halos, &s->error);
  if (!e.started && e.halos.count) exchange_by_copying(s, fields);
  return stages;
}

void tg_slab_exchange(tg_slab *s, const tg_field_set *fields) {
  if (!tg_set_count(*fields)) return;
  const bool entered = !s->error.status && tg_sim_enter(s->sim, &s->error);
  tg_slab_trade(s, fields, NULL, NULL);
  if (entered) tg_sim_leave(s->sim);
  TG_EACH_FIELD (field, fields) s->valid[field] = tg_slab_cut(s, field)->halo;
}

tg_exchange_cost tg_slab_time_exchange(tg_slab *s) {
  enum { TRIES = 10 };
  tg_exchange_cost cost = {0};
  TG_EACH_FIELD (field, &s->traded)
    for (int side = 0; side < 2; side++) {
      const tg_cut *cut = tg_slab_cut(s, field);
      cost.bytes += (size_t)halo_of(cut, s->rank, side).count * tg_cut_plane_cells(cut) * sizeof(float);
    }
  if (!tg_set_count(s->traded)) return cost;
  const bool entered = tg_sim_enter(s->sim, &s->error);
  for (int i = 0; i < TRIES; i++) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double started = MPI_Wtime();
    tg_slab_exchange(s, &s->traded);
    if (!s->error.status) tg_sim_finish(s->sim, &s->error);
    if (!i || MPI_Wtime() - started < cost.seconds) cost.seconds = MPI_Wtime() - started;
  }
  if (entered) tg_sim_leave(s->sim);
  return tg_slab_agree(s, NULL) ? cost : (tg_exchange_cost){0};
}
