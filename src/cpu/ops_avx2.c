#include "cpu/ops.h"

#if defined(__x86_64__)
#define TABLE tg_cpu_avx2
#define NAME "AVX2"
#define LANES 8
#define TARGET __attribute__((target("avx2")))
#define HARDWARE_FLUSH true
#include "cpu/ops_template.h"
#endif
