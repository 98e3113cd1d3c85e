// Gray-Scott as one compiled, vectorised and threaded loop. tools/peers builds it for the machine at hand.
#include <stddef.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

static void wrap_edges(float *z, int n) {
  const ptrdiff_t pitch = n + 2;
  for (int i = 1; i <= n; i++) {
    z[i] = z[n * pitch + i];
    z[(n + 1) * pitch + i] = z[pitch + i];
    z[i * pitch] = z[i * pitch + n];
    z[i * pitch + n + 1] = z[i * pitch + 1];
  }
}

static void step(const float *restrict a, const float *restrict b, float *restrict new_a,
                 float *restrict new_b, int n) {
  const ptrdiff_t pitch = n + 2;
#pragma omp parallel for
  for (int y = 1; y <= n; y++) {
#ifdef __SSE__
    _mm_setcsr(_mm_getcsr() | 0x8040); // subnormals would slow it down
#endif
#pragma omp simd
    for (ptrdiff_t i = y * pitch + 1; i <= y * pitch + n; i++) {
      const float abb = a[i] * b[i] * b[i];
      const float spread_a = a[i - 1] + a[i + 1] + a[i - pitch] + a[i + pitch] - 4 * a[i];
      const float spread_b = b[i - 1] + b[i + 1] + b[i - pitch] + b[i + pitch] - 4 * b[i];
      new_a[i] = a[i] + (0.2097f * spread_a - abb + 0.026f * (1 - a[i]));
      new_b[i] = b[i] + (0.105f * spread_b + abb - (0.026f + 0.051f) * b[i]);
    }
  }
}

// `planes` holds a, b and room for two more, each n x n with a ring of ghost cells.
void gray_scott_steps(float *planes, int n, int steps) {
  const ptrdiff_t size = (ptrdiff_t)(n + 2) * (n + 2);
  for (int i = 0; i < steps; i++) {
    float *from = planes + i % 2 * 2 * size, *to = planes + (i + 1) % 2 * 2 * size;
    wrap_edges(from, n);
    wrap_edges(from + size, n);
    step(from, from + size, to, to + size, n);
  }
}
