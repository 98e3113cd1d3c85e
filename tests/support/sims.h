// Making simulations and checking their fields. Each function fails the test if the library fails.
#pragma once

#include "support/test.h"

// Compiles the source that printf would give.
TG_PRINTF(1) tg_model *test_model(const char *format, ...);

// A GPU back end runs on one device that the whole program shares, unless `desc` names another.
tg_sim *test_sim(tg_sim_desc desc);

// The shared device.
tg_device *test_shared_device(void);

// Restarts a CPU simulation on the inner loops that tg_cpu_ops_available(index) gives.
void test_use_cpu_ops(tg_sim *sim, int index);
void test_swap_cpu_ops(tg_sim *sim, int index); // the same, but every field is left at zero

void test_step(tg_sim *sim, uint64_t steps);
uint64_t test_hash(tg_sim *sim);
size_t test_cells(const tg_sim *sim, const char *field);
void test_write(tg_sim *sim, const char *field, const float *values);

// A whole field, to be freed with free().
float *test_read(tg_sim *sim, const char *field);

// Fails, naming the first such cell, if a field differs from `expected`. Zeros are equal, and so are NaNs.
void test_expect_field(tg_sim *sim, const char *field, const float *expected);

// In [0, 1).
float test_random_unit(uint64_t *state);
