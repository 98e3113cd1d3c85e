// The host may have changed the rounding mode, flushed subnormals or enabled traps. Between these two calls
// the thread has the default mode; afterwards it has the host's again, status flags included.
#pragma once

#include <fenv.h>

static inline fenv_t tg_float_mode_enter(void) {
  fenv_t host;
  fegetenv(&host);
  fesetenv(FE_DFL_ENV);
  return host;
}

static inline void tg_float_mode_leave(const fenv_t *host) { fesetenv(host); }
