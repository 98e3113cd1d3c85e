// Gray-Scott and shallow water as compiled, vectorised and threaded loops that sweep the grid once for each
// step or stage. tools/peers builds them for the machine at hand.
//
// A plane is n x n with a ring of ghost cells. The thread that writes a row also writes its ghosts.
#include <stddef.h>
#include <string.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

static void flush_subnormals(void) { // they would slow it down
#ifdef __SSE__
  _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
}

// ---- Gray-Scott ----

static void wrap_row(float *z, int n, int y) {
  const ptrdiff_t pitch = n + 2;
  float *row = z + y * pitch;
  row[0] = row[n], row[n + 1] = row[1];
  if (y == 1) memcpy(z + (n + 1) * pitch, row, (size_t)pitch * sizeof *z);
  if (y == n) memcpy(z, row, (size_t)pitch * sizeof *z);
}

static void react_row(const float *restrict a, const float *restrict b, float *restrict new_a,
                      float *restrict new_b, int n, int y) {
  const ptrdiff_t pitch = n + 2;
#pragma omp simd
  for (ptrdiff_t i = y * pitch + 1; i <= y * pitch + n; i++) {
    const float abb = a[i] * b[i] * b[i];
    const float spread_a = a[i - 1] + a[i + 1] + a[i - pitch] + a[i + pitch] - 4 * a[i];
    const float spread_b = b[i - 1] + b[i + 1] + b[i - pitch] + b[i + pitch] - 4 * b[i];
    new_a[i] = a[i] + (0.2097f * spread_a - abb + 0.026f * (1 - a[i]));
    new_b[i] = b[i] + (0.105f * spread_b + abb - (0.026f + 0.051f) * b[i]);
  }
  wrap_row(new_a, n, y);
  wrap_row(new_b, n, y);
}

// `planes` holds a, b and room for two more.
void gray_scott_steps(float *planes, int n, int steps) {
  const ptrdiff_t size = (ptrdiff_t)(n + 2) * (n + 2);
  for (int y = 1; y <= n; y++) wrap_row(planes, n, y), wrap_row(planes + size, n, y);
#pragma omp parallel
  for (int i = 0; i < steps; i++) {
    float *from = planes + i % 2 * 2 * size, *to = planes + (i + 1) % 2 * 2 * size;
    flush_subnormals();
#pragma omp for schedule(static)
    for (int y = 1; y <= n; y++) react_row(from, from + size, to, to + size, n, y);
  }
}

// ---- Shallow water, by fourth-order Runge-Kutta ----

// `across` and `down` are -1 for a velocity that the walls on that axis hold at zero, and otherwise 1.
static void mirror_row(float *z, int n, int y, float across, float down) {
  const ptrdiff_t pitch = n + 2;
  float *row = z + y * pitch;
  row[0] = across * row[1], row[n + 1] = across * row[n];
  for (int x = 1; y == 1 && x <= n; x++) row[x - pitch] = down * row[x];
  for (int x = 1; y == n && x <= n; x++) row[x + pitch] = down * row[x];
}

static void mirror_state(float *state, int n, int y) {
  const ptrdiff_t size = (ptrdiff_t)(n + 2) * (n + 2);
  mirror_row(state, n, y, 1, 1);
  mirror_row(state + size, n, y, -1, 1);
  mirror_row(state + 2 * size, n, y, 1, -1);
}

typedef struct taps {
  float here, west, east, north, south;
} taps;

// Land takes the cell's own value.
static inline taps around(const float *z, const float *land, ptrdiff_t i, ptrdiff_t pitch) {
  const float here = z[i], west = z[i - 1], east = z[i + 1], north = z[i - pitch], south = z[i + pitch];
  return (taps){here, land[i - 1] > 0 ? here : west, land[i + 1] > 0 ? here : east,
                land[i - pitch] > 0 ? here : north, land[i + pitch] > 0 ? here : south};
}

static inline float viscous(taps z) { return 0.1f * (z.west + z.east + z.north + z.south - 4 * z.here); }

static inline float upwind(float speed, float before, float here, float after) {
  return speed * (speed > 0 ? here - before : after - here);
}

// Takes the slopes at `in`. The last stage writes the state, and the others `out` and the running total.
static inline __attribute__((always_inline)) void flow_row(const float *land, const float *in, float *state,
                                                           float *total, float *out, int n, int y,
                                                           int stage) {
  const ptrdiff_t pitch = n + 2, size = pitch * pitch;
  const float dt = 0.15f, reach = stage == 2 ? dt : dt / 2, weight = stage % 3 ? dt / 3 : dt / 6;
  const float has_north = y > 1, has_south = y < n; // what flows in from a wall has the wall's own value
#pragma GCC ivdep
  for (int x = 1; x <= n; x++) {
    const ptrdiff_t i = y * pitch + x;
    const taps h = around(in, land, i, pitch), u = around(in + size, land, i, pitch),
               v = around(in + 2 * size, land, i, pitch);
    const float hu = h.here * u.here, hv = h.here * v.here;
    const float across =
        (land[i + 1] > 0 ? -hu : h.east * u.east) - (land[i - 1] > 0 ? -hu : h.west * u.west);
    const float down =
        (land[i + pitch] > 0 ? -hv : h.south * v.south) - (land[i - pitch] > 0 ? -hv : h.north * v.north);
    const float slopes[3] = {-0.5f * (across + down),
                             viscous(u) - upwind(u.here, x > 1 ? u.west : 0, u.here, x < n ? u.east : 0) -
                                 upwind(v.here, u.north, u.here, u.south) - 0.5f * 9.81f * (h.east - h.west),
                             viscous(v) - upwind(u.here, v.west, v.here, v.east) -
                                 upwind(v.here, has_north * v.north, v.here, has_south * v.south) -
                                 0.5f * 9.81f * (h.south - h.north)};
    const float wet = 1 - land[i];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
      const ptrdiff_t at = k * size + i;
      const float slope = wet * slopes[k], start = state[at];
      (stage == 3 ? state : total)[at] = (stage ? total[at] : start) + weight * slope;
      if (stage < 3) out[at] = start + reach * slope;
    }
  }
  mirror_state(stage == 3 ? state : out, n, y);
}

// `planes` holds h, u.x, u.y, and then land as 1 or 0 with its ghosts, and room for nine more.
void shallow_water_steps(float *planes, int n, int steps) {
  const ptrdiff_t size = (ptrdiff_t)(n + 2) * (n + 2);
  float *land = planes + 3 * size, *total = land + size, *one = total + 3 * size, *two = one + 3 * size;
  for (int y = 1; y <= n; y++) mirror_state(planes, n, y);
#pragma omp parallel
  for (int i = 0; i < steps; i++) {
    flush_subnormals();
#pragma omp for schedule(static)
    for (int y = 1; y <= n; y++) flow_row(land, planes, planes, total, one, n, y, 0);
#pragma omp for schedule(static)
    for (int y = 1; y <= n; y++) flow_row(land, one, planes, total, two, n, y, 1);
#pragma omp for schedule(static)
    for (int y = 1; y <= n; y++) flow_row(land, two, planes, total, one, n, y, 2);
#pragma omp for schedule(static)
    for (int y = 1; y <= n; y++) flow_row(land, one, planes, total, NULL, n, y, 3);
  }
}
