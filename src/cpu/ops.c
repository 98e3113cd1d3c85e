#include "cpu/ops.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

const tg_cpu_ops *tg_cpu_ops_available(int index) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && index-- == 0)
    return &tg_cpu_avx512;
  if (__builtin_cpu_supports("avx2") && index-- == 0) return &tg_cpu_avx2;
  if (index-- == 0) return &tg_cpu_sse2;
#elif defined(__aarch64__)
  if (index-- == 0) return &tg_cpu_neon;
#endif
  return index == 0 ? &tg_cpu_portable : NULL;
}

#if defined(__x86_64__)

tg_cpu_mode tg_cpu_mode_enter(const tg_cpu_ops *ops) {
  enum { NEAREST_WITHOUT_TRAPS = 0x1f80, FLUSH_TO_ZERO = 0x8040 };
  const tg_cpu_mode host = _mm_getcsr();
  _mm_setcsr(NEAREST_WITHOUT_TRAPS | (ops->hardware_flush ? FLUSH_TO_ZERO : 0));
  return host;
}

void tg_cpu_mode_leave(tg_cpu_mode host) { _mm_setcsr(host); }

#elif defined(__aarch64__)

// The register FPCR holds the mode, and FPSR the flags.
tg_cpu_mode tg_cpu_mode_enter(const tg_cpu_ops *ops) {
  const uint64_t nearest_without_traps = 0, flush_to_zero = 1 << 24;
  tg_cpu_mode host;
  __asm__ volatile("mrs %0, fpcr\n mrs %1, fpsr" : "=r"(host.control), "=r"(host.status));
  const uint64_t ours = ops->hardware_flush ? flush_to_zero : nearest_without_traps;
  __asm__ volatile("msr fpcr, %0" : : "r"(ours) : "memory");
  return host;
}

void tg_cpu_mode_leave(tg_cpu_mode host) {
  __asm__ volatile("msr fpcr, %0\n msr fpsr, %1" : : "r"(host.control), "r"(host.status) : "memory");
}

#else

tg_cpu_mode tg_cpu_mode_enter(const tg_cpu_ops *ops) {
  (void)ops;
  tg_cpu_mode host;
  fegetenv(&host);
  fesetenv(FE_DFL_ENV);
  return host;
}

void tg_cpu_mode_leave(tg_cpu_mode host) { fesetenv(&host); }

#endif
