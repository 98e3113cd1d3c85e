// The host may have changed the rounding mode, flushed subnormals or enabled traps. So each public function
// that computes with floats, or calls a driver, starts with TG_DEFAULT_FLOAT_MODE. The thread then has the
// default mode until that function returns, and afterwards the host's again, status flags included.
#pragma once

#include <fenv.h>

static inline fenv_t tg_float_mode_enter(void) {
  fenv_t host;
  fegetenv(&host);
  fesetenv(FE_DFL_ENV);
#if defined(__MINGW32__) && defined(__x86_64__) // MinGW resets only the x87 unit
  __builtin_ia32_ldmxcsr(0x1f80);
#endif
  return host;
}

static inline void tg_float_mode_leave(const fenv_t *host) { fesetenv(host); }

#define TG_DEFAULT_FLOAT_MODE                                                                                \
  __attribute__((cleanup(tg_float_mode_leave), unused)) const fenv_t host_float_mode = tg_float_mode_enter()
