#include "cpu/ops.h"

#if defined(__x86_64__)
#define TABLE tg_cpu_sse2
#define NAME "SSE2"
#define LANES 4
#define TARGET __attribute__((target("sse2")))
#define HARDWARE_FLUSH true
#include "cpu/ops_template.h"
#endif
