// For any processor. WebAssembly has no flush mode, so these loops flush for themselves.
#define TABLE tg_cpu_portable
#define NAME "portable SIMD"
#define LANES 4
#define TARGET
#define HARDWARE_FLUSH false
#include "cpu/ops_template.h"
