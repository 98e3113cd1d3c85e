// The host may have changed the rounding mode, flushed subnormals or enabled traps. So each public function
// that computes with floats, or calls a driver, starts with TG_DEFAULT_FLOAT_MODE. The thread then has the
// default mode until that function returns, and afterwards the host's again, status flags included.
#pragma once

#include <fenv.h>

#if defined(__MINGW32__) && defined(__x86_64__)
#include <xmmintrin.h>

// MinGW's fesetenv sets only the x87 unit, and floats use the other.
typedef struct tg_float_mode {
  fenv_t x87;
  unsigned sse;
} tg_float_mode;

static inline tg_float_mode tg_float_mode_enter(void) {
  tg_float_mode host = {.sse = _mm_getcsr()};
  fegetenv(&host.x87);
  fesetenv(FE_DFL_ENV);
  _mm_setcsr(_MM_MASK_MASK);
  return host;
}

static inline void tg_float_mode_leave(const tg_float_mode *host) {
  fesetenv(&host->x87);
  _mm_setcsr(host->sse);
}
#else
typedef fenv_t tg_float_mode;

static inline tg_float_mode tg_float_mode_enter(void) {
  tg_float_mode host;
  fegetenv(&host);
  fesetenv(FE_DFL_ENV);
  return host;
}

static inline void tg_float_mode_leave(const tg_float_mode *host) { fesetenv(host); }
#endif

#define TG_DEFAULT_FLOAT_MODE                                                                                \
  __attribute__((cleanup(tg_float_mode_leave), unused)) const tg_float_mode host_float_mode =                \
      tg_float_mode_enter()
