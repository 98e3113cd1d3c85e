//
// It needs only the C library, and GCC or Clang. It gives the bits that twingrid does, with any flags but
// -ffast-math. -O2 -march=native makes it quick, and -fopenmp shares it among threads.
//
//   To try it:        cc -O2 -DTWINGRID_MAIN FILE.c && ./a.out [STEPS [SEED [NAME=VALUE ...]]]
//   For its header:   #define TWINGRID_DECLARATIONS_ONLY, and include it
//
// It holds the model's initial values, setup and step, and not its views, brushes, invariants or records.

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct MODEL_sim MODEL_sim;

// NULL if memory ran out. Set any parameters, and then call init.
MODEL_sim *MODEL_sim_create(void);
void MODEL_sim_destroy(MODEL_sim *sim);

// These four give NULL, or else a message that says what went wrong.
const char *MODEL_sim_init(MODEL_sim *sim, uint32_t seed); // goes to step 0
const char *MODEL_sim_step(MODEL_sim *sim, uint64_t steps);
const char *MODEL_sim_set(MODEL_sim *sim, const char *parameter, float value);
const char *MODEL_sim_write(MODEL_sim *sim, const char *field, const float *values, size_t count);

// A field's cells, row by row from the top, until the next step. `size` may be NULL, or else gets the width,
// height and depth. NULL if there is no such field. A vector's parts are "u.x", "u.y" and so on.
const float *MODEL_sim_field(const MODEL_sim *sim, const char *field, int size[3]);

// NULL if there is no such parameter.
const float *MODEL_sim_parameter(const MODEL_sim *sim, const char *parameter);

// The names in turn, from 0, and then NULL.
const char *MODEL_sim_field_name(int index);
const char *MODEL_sim_parameter_name(int index);

uint64_t MODEL_sim_steps(const MODEL_sim *sim);
uint64_t MODEL_sim_hash(const MODEL_sim *sim); // as `twingrid run` prints it, with %016llx

#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && !defined(TWINGRID_DECLARATIONS_ONLY)
#error "compile this file as C, with cc -c; in C++, #define TWINGRID_DECLARATIONS_ONLY before including it"
#elif !defined(TWINGRID_DECLARATIONS_ONLY)

#include <stdlib.h>
#include <string.h>
