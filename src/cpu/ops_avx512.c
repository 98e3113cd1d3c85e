#include "cpu/ops.h"

#if defined(__x86_64__)
#define TABLE tg_cpu_avx512
#define NAME "AVX-512"
#define LANES 16
#define TARGET __attribute__((target("avx512f,avx512dq")))
#define HARDWARE_FLUSH true
#include "cpu/ops_template.h"
#endif
