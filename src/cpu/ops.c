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
