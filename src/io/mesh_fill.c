// Finds the cells inside a mesh.
//
// A ray runs along each line of cells. It adds one where it enters the surface and takes one away where it
// leaves, so a cell is inside where the count is not zero, even if parts of the mesh overlap:
//
//   crossings     +     +   -     -
//   count       0 1 1 1 2 2 1 1 1 0 0
//
// Real meshes have holes. A ray that passes through one ends on an odd count, and is ignored. So rays run
// along all three axes, and each cell goes with the majority of its sound rays.
//
// Corners are snapped to fractions of a cell, and the test of a ray against a triangle is in integers. A ray
// that meets an edge or a corner exactly thus hits just one of the triangles there, and on every machine the
// same one.
#include "io/mesh.h"

#include <math.h>
#include <stdlib.h>

enum { UNIT = 256 }; // snapped positions in a cell; the centre of cell i is at i * UNIT

typedef struct voxeliser {
  const tg_mesh *mesh;
  tg_size size;
  size_t stride[TG_AXES];
  double middle[TG_AXES], scale; // from the mesh's units to cells
  int along, u, v;               // the rays' axis, and the two across it
  int32_t *crossings;            // just before each cell
  int32_t *totals;               // of each ray, with the crossings after its last cell
  const float *mask;             // once it is known, rays only count:
  size_t met, missed;            // all crossings, and those between two empty cells
} voxeliser;

static bool fit(voxeliser *w, tg_error *error) {
  w->scale = INFINITY;
  for (int axis = 0; axis < TG_AXES; axis++) {
    float least = INFINITY, most = -INFINITY; // as doubles, this loop crashes GCC 12 for Arm
    for (size_t i = 0; i < w->mesh->count; i++) {
      least = fminf(least, w->mesh->corners[i][axis]);
      most = fmaxf(most, w->mesh->corners[i][axis]);
    }
    const double low = least, high = most;
    if (low == high) return tg_fail(error, TG_ERROR_INPUT, "the mesh is flat, so it has no inside");
    w->middle[axis] = (low + high) / 2;
    if (axis != TG_Z || w->size.depth > 1) w->scale = fmin(w->scale, w->size.along[axis] / (high - low));
    w->stride[axis] = axis ? w->stride[axis - 1] * (size_t)w->size.along[axis - 1] : 1;
  }
  return true;
}

// Only the depth of a section can lie far off the grid.
static int64_t snap(const voxeliser *w, const float corner[TG_AXES], int axis) {
  const double cells = (corner[axis] - w->middle[axis]) * w->scale + (w->size.along[axis] - 1) / 2.0;
  return (int64_t)floor(UNIT * fmin(fmax(cells, -TG_MAX_SIDE), TG_MAX_SIDE) + 0.5);
}

typedef struct triangle {
  int64_t along[3], u[3], v[3];
} triangle;

// Twice the signed area between the point and the edge that faces corner `k`.
static int64_t area(const triangle *t, int k, int64_t u, int64_t v) {
  const int a = (k + 1) % 3, b = (k + 2) % 3;
  return (t->u[b] - t->u[a]) * (v - t->v[a]) - (t->v[b] - t->v[a]) * (u - t->u[a]);
}

// The side of that edge that the point is on. One that lies on it counts as moved slightly along u, or else
// v.
static int side(const triangle *t, int k, int64_t twice_area) {
  const int a = (k + 1) % 3, b = (k + 2) % 3;
  const int64_t sign = twice_area ? twice_area : t->v[a] != t->v[b] ? t->v[a] - t->v[b] : t->u[b] - t->u[a];
  return (sign > 0) - (sign < 0);
}

static void check_crossing(voxeliser *w, const float *line, double next) {
  const int length = w->size.along[w->along], after = (int)fmin(next, length);
  const size_t stride = w->stride[w->along];
  w->met++;
  w->missed += !(after > 0 && line[(size_t)(after - 1) * stride] > 0) &&
               !(after < length && line[(size_t)after * stride] > 0);
}

static void cast_ray(voxeliser *w, const triangle *t, int u, int v) {
  double weighted = 0, whole = 0;
  int sides = 0;
  for (int k = 0; k < 3; k++) {
    const int64_t share = area(t, k, (int64_t)u * UNIT, (int64_t)v * UNIT);
    sides += side(t, k, share);
    weighted += (double)share * (double)t->along[k];
    whole += (double)share;
  }
  if (abs(sides) != 3) return;
  const double next = fmax(0, ceil(weighted / whole / UNIT));
  const size_t line = (size_t)u * w->stride[w->u] + (size_t)v * w->stride[w->v];
  if (w->mask) {
    check_crossing(w, w->mask + line, next);
    return;
  }
  w->totals[(size_t)v * (size_t)w->size.along[w->u] + (size_t)u] += sides / 3;
  if (next < w->size.along[w->along]) w->crossings[line + (size_t)next * w->stride[w->along]] += sides / 3;
}

// Casts only the rays near the triangle in each row, so that a long thin one costs its length.
static void cast_row(voxeliser *w, const triangle *t, int v) {
  double low = INFINITY, high = -INFINITY;
  for (int a = 0, b = 2; a < 3; b = a++) {
    if (t->v[a] == t->v[b]) continue;
    const double share = (double)((int64_t)v * UNIT - t->v[a]) / (double)(t->v[b] - t->v[a]);
    const double u = ((double)t->u[a] + share * (double)(t->u[b] - t->u[a])) / UNIT;
    if (share >= 0 && share <= 1) low = fmin(low, u), high = fmax(high, u);
  }
  if (low > high) return;
  const int last = (int)fmin(ceil(high), w->size.along[w->u] - 1);
  for (int u = (int)fmax(floor(low), 0); u <= last; u++) cast_ray(w, t, u, v);
}

static void cast_rays(voxeliser *w) {
  for (size_t i = 0; i < w->mesh->count; i += 3) {
    triangle t;
    double low = INFINITY, high = -INFINITY;
    for (int k = 0; k < 3; k++) {
      t.along[k] = snap(w, w->mesh->corners[i + (size_t)k], w->along);
      t.u[k] = snap(w, w->mesh->corners[i + (size_t)k], w->u);
      t.v[k] = snap(w, w->mesh->corners[i + (size_t)k], w->v);
      low = fmin(low, (double)t.v[k] / UNIT);
      high = fmax(high, (double)t.v[k] / UNIT);
    }
    const int last = (int)fmin(floor(high), w->size.along[w->v] - 1);
    for (int v = (int)fmax(ceil(low), 0); v <= last; v++) cast_row(w, &t, v);
  }
}

// Adds 1 to each cell that a sound ray finds inside, and takes 1 from the others. Gives the number of unsound
// rays.
static size_t vote(const voxeliser *w, float *votes) {
  size_t leaks = 0;
  const int32_t *total = w->totals;
  for (size_t v = 0; v < (size_t)w->size.along[w->v]; v++)
    for (size_t u = 0; u < (size_t)w->size.along[w->u]; u++, total++) {
      leaks += *total & 1;
      // An even total that is not zero comes from triangles that face the wrong way. Then only parity tells.
      const int32_t mask = *total ? 1 : -1;
      size_t cell = u * w->stride[w->u] + v * w->stride[w->v];
      for (int32_t i = 0, count = 0; !(*total & 1) && i < w->size.along[w->along];
           i++, cell += w->stride[w->along]) {
        count += w->crossings[cell];
        votes[cell] += count & mask ? 1 : -1;
      }
    }
  return leaks;
}

static void aim(voxeliser *w, int along) {
  w->along = along;
  w->u = along == TG_X ? TG_Y : TG_X;
  w->v = along == TG_Z ? TG_Y : TG_Z;
}

// Casts the rays again. Those along z would leave a section, and meet parts that it is not meant to hold.
static double share_lost(voxeliser *w, const float *mask) {
  w->mask = mask;
  for (int along = 0; along < (w->size.depth > 1 ? TG_AXES : TG_Z); along++) {
    aim(w, along);
    cast_rays(w);
  }
  return w->met ? (double)w->missed / (double)w->met : 0;
}

bool tg_mesh_fill(const tg_mesh *mesh, tg_size size, float *values, tg_mesh_flaws *flaws, tg_error *error) {
  voxeliser w = {.mesh = mesh, .size = size};
  const size_t cells = tg_size_cells(size);
  bool ok = fit(&w, error), encloses = false;
  *flaws = (tg_mesh_flaws){0};
  for (int along = 0; ok && along < TG_AXES; along++) {
    aim(&w, along);
    w.crossings = calloc(cells, sizeof *w.crossings);
    w.totals = calloc(cells / (size_t)size.along[w.along], sizeof *w.totals);
    ok = (w.crossings && w.totals) || tg_fail_memory(error);
    if (ok) cast_rays(&w);
    if (ok) flaws->leaks += vote(&w, values);
    free(w.crossings);
    free(w.totals);
  }
  for (size_t cell = 0; ok && cell < cells; cell++) {
    encloses |= values[cell] > 0;
    values[cell] = values[cell] > 0;
  }
  if (encloses) flaws->lost = share_lost(&w, values);
  return ok &&
         (encloses || tg_fail(error, TG_ERROR_INPUT, "no cell of a %s grid is inside the mesh: it is %s",
                              tg_size_spell(size).text, flaws->leaks ? "not closed" : "thinner than a cell"));
}
