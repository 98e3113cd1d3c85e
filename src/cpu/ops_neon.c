// Arm's flush-to-zero looks at a result before it is rounded, and ours, like x86's, afterwards. So the two
// differ for results in [2^-126 (1 - 2^-25), 2^-126), which Arm makes zero and we round up. Only a product
// can lie there: a small sum is exact, and a quotient of 24-bit numbers is never so close below a power of 2.
#include "cpu/ops.h"

#if defined(__aarch64__)
#include <arm_neon.h>

// Where twice the product is no more than 2^-125, half of that is the answer: 2^-126, or else flushed.
static inline float32x4_t multiply(float32x4_t a, float32x4_t b) {
  const float32x4_t twice = (a + a) * b;
  return vbslq_f32(vcaleq_f32(twice, vdupq_n_f32(0x1p-125f)), twice * 0.5f, a * b);
}

#define TABLE tg_cpu_neon
#define NAME "NEON"
#define LANES 4
#define TARGET
#define HARDWARE_FLUSH true
#define MULTIPLY(a, b) multiply((float32x4_t)(a), (float32x4_t)(b))
#define ALL_ZERO(a) (vmaxvq_u32((uint32x4_t)(a)) == 0)
#include "cpu/ops_template.h"
#endif
