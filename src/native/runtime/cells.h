// ---- Reading and writing cells ----
//
// A field has no ghost cells. Away from the edges, a neighbour is a plain load. Near one, the lanes that fall
// off the grid are replaced. A load may run up to SLACK values past either end of a field.

enum { SLACK = 96 };

typedef enum edge { WRAP, CLAMP, MIRROR } edge;
typedef lanes unaligned __attribute__((aligned(4), may_alias));

// The LANES cells from (x, y, z) rightwards.
typedef struct place {
  int width, height, depth;
  ptrdiff_t x, row; // `row` is the index of the row's first cell
  int y, z;
  int count;  // of lanes that are wanted, which may be more than there are
  int inside; // all are wanted, and no neighbour is off the grid
} place;

INLINE lanes load(const uint32_t *from) { return *(const unaligned *)from; }
INLINE lanes columns(place at) { return (uint32_t)at.x + (lanes){LANE_NUMBERS}; }
INLINE lanes wanted(place at) { return at.inside ? UINT(-1) : SLT(((lanes){LANE_NUMBERS}), UINT(at.count)); }

INLINE void store(uint32_t *to, place at, lanes value) {
  if (at.inside || __builtin_expect(at.count >= LANES, 1)) {
    *(unaligned *)to = value;
    return;
  }
#if LANES == 16
  __asm__ volatile("kmovw %2, %%k1\n\tvmovups %1, (%0)%{%%k1%}"
                   :
                   : "r"(to), "v"(value), "r"((1u << at.count) - 1)
                   : "k1", "memory");
#elif LANES == 8
  __asm__ volatile("vmaskmovps %1, %2, (%0)" : : "r"(to), "x"(value), "x"(wanted(at)) : "memory");
#else
  to[0] = value[0];
  if (at.count > 1) to[1] = value[1];
  if (at.count > 2) to[2] = value[2];
#endif
}

// The cell that any position along an axis stands for.
static __attribute__((noinline, const, unused)) int resolve_far(edge kind, int position, int size) {
  const int period = kind == WRAP ? size : 2 * size, phase = (position % period + period) % period;
  return kind == CLAMP ? (position < 0      ? 0
                          : position < size ? position
                                            : size - 1)
                       : (phase < size ? phase : period - 1 - phase);
}

INLINE int resolve(edge kind, int from, int offset, int size) {
  const int to = from + offset;
  if (offset < -size || offset > size) return resolve_far(kind, to, size);
  if (offset < 0) return to >= 0 ? to : kind == WRAP ? to + size : kind == CLAMP ? 0 : -1 - to;
  if (offset == 0 || to < size) return to;
  return kind == WRAP ? to - size : kind == CLAMP ? size - 1 : 2 * size - 1 - to;
}

// The index of the first cell of a neighbouring row.
INLINE ptrdiff_t row_at(place at, int dy, edge y_edge, int dz, edge z_edge) {
  if (at.inside) return at.row + (ptrdiff_t)(dz * at.height + dy) * at.width;
  return (ptrdiff_t)(resolve(z_edge, at.z, dz, at.depth) * at.height + resolve(y_edge, at.y, dy, at.height)) *
         at.width;
}

INLINE lanes off_row(place at, int dx) {
  return dx < 0 ? SLT(columns(at), UINT(-dx)) : SLT(UINT(at.width - 1 - dx), columns(at));
}

INLINE lanes BEYOND(place at, int dx, int dy, int dz) {
  if (at.inside) return UINT(0);
  const int no_row = (dy && (unsigned)(at.y + dy) >= (unsigned)at.height) |
                     (dz && (unsigned)(at.z + dz) >= (unsigned)at.depth);
  return UINT(-no_row) | (dx ? off_row(at, dx) : UINT(0));
}

// These three give the cells `dx` to the right in a row that is at least that wide.
INLINE lanes clamped(const uint32_t *row, place at, int dx) {
  const lanes plain = load(row + at.x + dx);
  return at.inside ? plain : SELECT(off_row(at, dx), UINT(row[dx < 0 ? 0 : at.width - 1]), plain);
}

INLINE lanes wrapped(const uint32_t *row, place at, int dx) {
  const ptrdiff_t x = at.x + dx, past = x - at.width;
  if (at.inside) return load(row + x);
  const lanes far = load(row + (dx < 0 ? at.width + (x < 0 ? x : 0) : past > -LANES ? past : -LANES));
  return SELECT(off_row(at, dx), far, load(row + x));
}

INLINE lanes mirrored(const uint32_t *row, place at, int dx) {
  const ptrdiff_t x = at.x + dx, past = x - at.width;
  if (at.inside) return load(row + x);
  const ptrdiff_t first = dx < 0 ? (x < 0 ? -1 - x : 0) : at.width - 1 - (past > -LANES ? past : -LANES);
  const lanes image = load(row + first - (LANES - 1));
#ifdef __clang__
  const lanes backwards = __builtin_shufflevector(image, image, LANES_BACKWARDS);
#else
  const lanes backwards = __builtin_shuffle(image, (lanes){LANES_BACKWARDS});
#endif
  return SELECT(off_row(at, dx), backwards, load(row + x));
}

// The same in a narrower row.
static __attribute__((noinline, unused)) lanes far_off(const uint32_t *row, ptrdiff_t x, edge kind,
                                                       int width) {
  lanes result = {0};
  for (int i = 0; i < LANES; i++) result[i] = row[resolve_far(kind, (int)x + i, width)];
  return result;
}

// Lanes that are not wanted may ask for any cell, so they are given the first.
INLINE lanes GATHER(const uint32_t *field, lanes x, lanes y, uint32_t width, uint32_t cells) {
  lanes cell = y * width + x, result = {0};
  cell &= ILT(cell, UINT(cells));
  if (!any(cell - cell[0] - (lanes){LANE_NUMBERS})) return load(field + cell[0]);
#if LANES == 16
  __asm__("kxnorw %%k1, %%k1, %%k1\n\tvpgatherdd (%1,%2,4), %0%{%%k1%}"
          : "+&v"(result)
          : "r"(field), "v"(cell)
          : "k1");
#elif LANES == 8
  lanes all = UINT(-1);
  __asm__("vpgatherdd %1, (%2,%3,4), %0" : "+&x"(result), "+&x"(all) : "r"(field), "x"(cell));
#else
  result = (lanes){field[cell[0]], field[cell[1]], field[cell[2]], field[cell[3]]};
#endif
  return result;
}

// An array of a kernel's own, with an index for each cell.
static __attribute__((unused)) lanes GET(const lanes *array, uint32_t length, lanes index) {
  lanes result = {0};
  for (int i = 0; i < LANES; i++) result[i] = array[index[i] < length ? index[i] : 0][i];
  return result;
}

static __attribute__((unused)) void SET(lanes *array, uint32_t length, lanes index, lanes value,
                                        lanes active) {
  for (int i = 0; i < LANES; i++)
    if (active[i] && index[i] < length) array[index[i]][i] = value[i];
}

// Adding one to the exponent carries into the sign bit only for an infinity or a NaN.
INLINE lanes nonfinite(place at, lanes value) {
  return ((value & EXPONENT) + 0x00800000) & SIGN & wanted(at);
}

// Calls `cells` for each place in an area of a W x H x D grid, unless it gives true. Places at least RX, RY
// and RZ from the edges get a copy of its code with no tests for edges, if FAST.
#define EACH_PLACE(cells, k, area, W, H, D, RX, RY, RZ, FAST)                                                \
  const tg_area a = *(area);                                                                                 \
  const ptrdiff_t last_inside = (a.right < W - RX ? a.right : W - RX) - LANES;                               \
  for (int row = a.top; row < a.bottom; row++) {                                                             \
    const int y = D > 1 ? row % H : row, z = D > 1 ? row / H : 0;                                            \
    const int has_inside = FAST && y >= RY && y < H - RY && z >= RZ && z < D - RZ;                           \
    const ptrdiff_t start = (ptrdiff_t)row * W;                                                              \
    for (ptrdiff_t x = a.left; x < a.right; x += LANES) {                                                    \
      if (has_inside && x >= RX)                                                                             \
        for (; x <= last_inside; x += LANES) cells(k, (place){W, H, D, x, start, y, z, LANES, 1}, a.origin); \
      if (x < a.right && cells(k, (place){W, H, D, x, start, y, z, (int)(a.right - x), 0}, a.origin))        \
        return TG_OVERRAN;                                                                                   \
    }                                                                                                        \
  }
