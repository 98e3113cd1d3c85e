// What lets a `repeat until stable` visit its cells in a better order, and still end with the same bits.
//
// The *moving* fields are those that the loop's map writes. The map is *monotone* if raising any of their
// cells never lowers a result. Rounding keeps order, so sums, minima, maxima, and products with a factor that
// does not move and is not negative are all monotone, as long as no NaN can arise.
//
// Let F be such a map, and let a turn from the state u lower some cells and raise none. Update any cells by
// F, in any order, until none changes, and call that state v. Then u >= F(u) >= F(F(u)) ... >= v, since F(v)
// = v. And by induction, t whole turns give a state no higher than t batches of those updates did. So whole
// turns reach exactly v, in no more turns than there were batches. The same holds with higher and lower
// exchanged.
#pragma once

#include "ir/access.h"

// Ends that are not finite mean that nothing is known.
typedef struct tg_range {
  float low, high;
} tg_range;

typedef enum tg_monotony {
  TG_NOT_MONOTONE, // as far as can be shown
  TG_MONOTONE_SUMS,
  TG_MONOTONE_PATHS, // it never adds two moving values: each result follows from one of them, as a shortest
                     // path does
} tg_monotony;

// `ranges` bounds each field that the kernel reads. False if memory ran out.
bool tg_kernel_monotony(const tg_kernel *kernel, const tg_uniforms *uniforms, const tg_range *ranges,
                        tg_monotony *monotony);

// The distinct offsets at which kernels load some fields.
enum { TG_MAX_OFFSETS = 128 };
typedef struct tg_offsets {
  int offsets[TG_MAX_OFFSETS][TG_AXES];
  int count;
} tg_offsets;

// Adds to `stencil`. False if it is full.
bool tg_offsets_add(tg_offsets *stencil, const int offset[TG_AXES]);
bool tg_offsets_add_loads(tg_offsets *stencil, const tg_kernel *kernel, const tg_field_set *fields);

// For a monotone map, a kernel whose one output has bit i set if the cell uses its neighbour at offset i of
// the stencil, which has at most 32. One that is off the grid, selected away, or multiplied by zero is not
// used.
bool tg_kernel_used_neighbours(const tg_kernel *kernel, const tg_offsets *stencil, tg_arena *arena,
                               tg_kernel *result, tg_error *error);
