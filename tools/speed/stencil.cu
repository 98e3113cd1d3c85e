// A one-step CUDA kernel for a five-point rule on two fields. tools/speed/runners.py defines the rule, the
// side N, and the cells of one thread, COLUMNS x ROWS; it tries several shapes and keeps the fastest.

struct __align__(4 * COLUMNS) Cells {
  float at[COLUMNS];
};

#if defined(GRAY_SCOTT)
__device__ int resolve(int i) { return i < 0 ? N - 1 : i == N ? 0 : i; }
#else
__device__ int resolve(int i) { return min(max(i, 0), N - 1); }
#endif

__device__ float2 rule(float a, float b, float around_a, float around_b, bool rim) {
#if defined(GRAY_SCOTT)
  const float abb = a * b * b;
  return {a + (0.2097f * (around_a - 4 * a) - abb + 0.026f * (1 - a)),
          b + (0.105f * (around_b - 4 * b) + abb - 0.077f * b)};
#elif defined(WAVE)
  const float v = b + 0.25f * (around_a - 4 * a);
  return rim ? float2{0, 0} : float2{a + v, v};
#elif defined(FITZHUGH_NAGUMO)
  return {a + 0.2f * (around_a - 4 * a + a * (1 - a) * (a - 0.1f) - b), b + 0.002f * (0.5f * a - b)};
#endif
}

// A thread's block of one field, with a ring of neighbours. The compiler drops what a rule does not use.
struct Block {
  Cells rows[ROWS + 2];
  float left[ROWS], right[ROWS];

  __device__ Block(const float *__restrict__ field, int x, int y) {
#pragma unroll
    for (int j = 0; j < ROWS + 2; j++) rows[j] = *(const Cells *)&field[resolve(y + j - 1) * N + x];
#pragma unroll
    for (int j = 0; j < ROWS; j++) {
      left[j] = field[(y + j) * N + resolve(x - 1)];
      right[j] = field[(y + j) * N + resolve(x + COLUMNS)];
    }
  }

  __device__ float around(int i, int j) const {
    const Cells &row = rows[j + 1];
    return (i > 0 ? row.at[max(i - 1, 0)] : left[j]) +
           (i < COLUMNS - 1 ? row.at[min(i + 1, COLUMNS - 1)] : right[j]) + rows[j].at[i] + rows[j + 2].at[i];
  }
};

extern "C" __global__ void step(const float *__restrict__ from, float *__restrict__ to) {
  const int x = (blockIdx.x * blockDim.x + threadIdx.x) * COLUMNS;
  const int y = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
  const Block a(from, x, y), b(from + N * N, x, y);
#pragma unroll
  for (int j = 0; j < ROWS; j++) {
    Cells new_a, new_b;
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
      const bool rim = x + i == 0 || x + i == N - 1 || y + j == 0 || y + j == N - 1;
      const float2 next = rule(a.rows[j + 1].at[i], b.rows[j + 1].at[i], a.around(i, j), b.around(i, j), rim);
      new_a.at[i] = next.x;
      new_b.at[i] = next.y;
    }
    *(Cells *)&to[(y + j) * N + x] = new_a;
    *(Cells *)&to[N * N + (y + j) * N + x] = new_b;
  }
}
