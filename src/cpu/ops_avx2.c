#include "cpu/ops.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define TABLE tg_cpu_avx2
#define NAME "AVX2"
#define LANES 8
#define TARGET __attribute__((target("avx2")))
#define HARDWARE_FLUSH true
#define ALL_ZERO(a) _mm256_testz_si256((__m256i)(a), (__m256i)(a))
#include "cpu/ops_template.h"
#endif
