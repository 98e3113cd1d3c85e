// The compute back end, as its files see it. Start here.
//
// A stencil does little arithmetic for each value that it loads, so a GPU that runs one step a dispatch
// spends its time waiting for memory. The cure is temporal blocking: load a part of the grid once, take it
// through several steps in registers, and store it once.
//
//   chain.c           finds the stages that can be fused
//   plan.c, cost.c    choose a shape (shape.h) for them, by estimating the time that each would take
//   tile.c, stream.c  write the fused shader for a shape; fused.c has what they share
//   stencil_graph.c   finds the work that a stream's cells share; retiming.c and row_kernel.c schedule it
//   prism.c           writes the fused shader for a volume, to the schedule of pipeline.c
//   launch.c          compiles and starts any of those
//   halo_exchange.c   lets tiles renew their halos without ending the dispatch; journal.c recovers if
//                     one of them is held back
//   plain.c           runs any one stage, unfused
//   pencil.c          runs one stage of a volume more quickly
//   steady.c          keeps the terms that no step changes; handover.c saves copying one field to another
//   shader_builder.c  collects a shader's text, buffers and uniforms; program.c binds them and launches it
//   storage.c         keeps the fields in buffers, as usage.c says that they are used
//   inspect.c         digests, the search for NaNs, and copies for views
//   ranks.c           trades halos with other processes, during a dispatch
//   executor.c        answers ir/backend.h
//
// A *round* is one pass through the fused stages: a step, or one turn of a `repeat`. A *group* is a
// workgroup. A *processor* is what runs a group: one of NVIDIA's multiprocessors, or its like.
#pragma once

#include "compute/compute.h"
#include "compute/journal.h"
#include "compute/program.h"
#include "compute/ranks.h"
#include "compute/shape.h"
#include "compute/steady.h"

// The scratch buffer holds flags and partial results. This is its layout, in words.
enum {
  TG_SCRATCH_WATCHED = 0,                                       // a stage wrote a NaN or an infinity
  TG_SCRATCH_SCANNED = 1,                                       // a scan met one
  TG_SCRATCH_STALLED = 2,                                       // a group gave up waiting for the others
  TG_SCRATCH_DIGESTS = 3,                                       // two words for each field
  TG_SCRATCH_PARTIALS = TG_SCRATCH_DIGESTS + 2 * TG_MAX_FIELDS, // of a reduction
};

// The hand-written shaders.
typedef enum tg_utility {
  TG_UTILITY_ZERO,
  TG_UTILITY_COUNT,
  TG_UTILITY_SCAN,
  TG_UTILITY_PACK_FLOAT,
  TG_UTILITY_PACK_UINT,
  TG_UTILITY_OCCUPANCY,
  TG_UTILITIES,
} tg_utility;

// How one stage runs alone.
typedef struct tg_plain {
  tg_compute_program program;
  tg_shape shape;   // a pencil, or TG_METHOD_PLAIN
  tg_kernel kernel; // the stage's, less any outputs that are handed over
  struct tg_handover *handovers;
  int handover_count;
  bool in_step;
} tg_plain;

struct tg_compute {
  tg_executor base;
  tg_arena arena;
  tg_device *device;
  tg_split_model split;
  const tg_model *model; // split.model
  const tg_size *sizes;
  bool watch;
  tg_glsl_style style;
  tg_machine machine;
  tg_usage usage;
  tg_storage storage;
  GLuint scratch;
  tg_program utilities[TG_UTILITIES];
  tg_steady steady;
  tg_plain *plain;       // by stage id
  struct tg_plan *plans; // a list, of every sequence of stages offered so far
  tg_journal journal;
  tg_trade trade;
  bool is_forced; // by tg_compute_force
  tg_shape forced;
};

static inline int tg_larger(int a, int b) { return a > b ? a : b; }
static inline int tg_smaller(int a, int b) { return a < b ? a : b; }
static inline int tg_divide_up(int a, int b) { return (a + b - 1) / b; }
static inline int tg_round_up(int a, int multiple) { return tg_divide_up(a, multiple) * multiple; }

// The name in shaders/compute/common.glsl.
static inline const char *tg_edge_function(tg_edge edge) {
  return edge == TG_EDGE_WRAP ? "tg_wrap" : edge == TG_EDGE_CLAMP ? "tg_clamp" : "tg_mirror";
}

// The kernel that stands for a stage of one piece.
static inline const tg_kernel *tg_stage_kernel(const tg_compute *compute, const tg_stage *stage) {
  return &compute->split.pieces[stage->id].stages->kernel;
}

/* ---- executor.c ---- */

// Later dispatches choose their shapes anew.
void tg_compute_forget_plans(tg_compute *compute);

// tg_storage_prepare_back, for a dispatch that is about to write the field.
bool tg_compute_prepare_write(tg_compute *compute, int field, tg_error *error);

/* ---- handover.c ---- */

// Finds the outputs of a stage that need not be written, and takes them out of its tg_plain's kernel.
bool tg_handovers_find(tg_compute *compute, const tg_stage *stage, tg_error *error);

// Before and after a dispatch of that kernel.
bool tg_handovers_prepare(tg_compute *compute, const tg_plain *plain, tg_error *error);
void tg_handovers_finish(tg_compute *compute, const tg_plain *plain);

/* ---- plain.c ---- */

// Runs one stage once.
bool tg_plain_dispatch(tg_compute *compute, const tg_stage *stage, const tg_uniforms *uniforms,
                       tg_error *error);

// The storage blocks that a stage needs to run alone.
int tg_plain_blocks(const tg_compute *compute, const tg_stage *stage);

// Words of scratch space that a stage needs beyond TG_SCRATCH_PARTIALS.
size_t tg_plain_scratch_words(const tg_compute *compute, const tg_stage *stage);

/* ---- inspect.c ---- */

// Measures the processors: how many of the largest workgroups run at once.
bool tg_compute_count_processors(tg_compute *compute, int *count, tg_error *error);

// Applies TG_UTILITY_ZERO, COUNT or SCAN to one of a field's arrays. A scan adds to digest number `slot`.
bool tg_compute_sweep(tg_compute *compute, tg_utility utility, int field, tg_buffer_place array, int slot,
                      tg_error *error);

bool tg_compute_read_scratch(tg_compute *compute, int first_word, int words, void *out, tg_error *error);
void tg_compute_zero_scratch(tg_compute *compute, int first_word, int words);

// These three are as in tg_executor_ops.
bool tg_compute_digest(tg_executor *self, const int *fields, int count, tg_digest *digests, tg_error *error);
bool tg_compute_nonfinite(tg_executor *self, bool *found, tg_error *error);
bool tg_compute_pack(tg_executor *self, const int *fields, int count, unsigned texture, bool as_uint,
                     tg_error *error);
