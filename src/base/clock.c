#include "base/clock.h"

#include "os/os.h"

double tg_seconds(void) { return tg_os_seconds(); }
