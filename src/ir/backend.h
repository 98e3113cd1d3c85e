// What a back end does: hold the fields, and run maps, reductions and scatters over them.
// Control flow, names, inputs and the checking of arguments belong to sim/, above this.
#pragma once

#include "base/base.h"
#include "ir/halos.h"
#include "ir/model.h"

// Stages to run next, none of them a block. With `rounds` above 1, they are a whole loop's body, and nothing
// else happens between its rounds.
typedef struct tg_work {
  const tg_stage *stages;
  int count;
  uint64_t rounds;
  bool rounds_are_steps; // each round adds one to uniforms.step; otherwise to uniforms.iteration
  tg_uniforms uniforms;  // for the first round
} tg_work;

// The uniforms for a later round of the work.
static inline tg_uniforms tg_work_uniforms(const tg_work *work, int round) {
  tg_uniforms uniforms = work->uniforms;
  if (work->rounds_are_steps)
    uniforms.step += (uint64_t)round;
  else
    uniforms.iteration += (uint32_t)round;
  return uniforms;
}

// An order-free checksum of a field: the wrapping sums, over its cells, of tg_digest_term for lanes 0 and 1.
typedef struct tg_digest {
  uint32_t lane[2];
} tg_digest;

// One-to-one in the bits, so a single wrong cell always shows. `cell` is row * width + x. The bits are
// tg_canonical_bits of the value, unless the model is raw.
static inline uint32_t tg_digest_term(uint32_t bits, uint32_t cell, int lane) {
  uint32_t h = bits + cell * (lane ? 0x7feb352du : 0x9e3779b1u);
  h = (h ^ h >> 16) * (lane ? 0xc2b2ae35u : 0x85ebca6bu);
  return h ^ h >> 15;
}

// A `repeat until stable`, between two rounds. A round runs these maps `turns` times.
typedef struct tg_stable_loop {
  const tg_stage *stages;
  int count;
  uint64_t turns;
  uint64_t done, most; // rounds: so far, and that may be skipped
  tg_uniforms uniforms;
  // Called now and then, with the cells changed so far. If it fails, the state goes back to how it was.
  bool (*carry_on)(void *context, uint64_t changes, tg_error *error);
  void *context;
} tg_stable_loop;

// What the CPU back end has run, counted in the interpreter's actions on single cells.
typedef struct tg_cpu_usage {
  double interpreted, native;
  bool compiling;
  const char *why; // a stage that was worth compiling could not be; or NULL
} tg_cpu_usage;

typedef struct tg_executor tg_executor;

// The caller brackets calls on a GPU back end with tg_device_enter and tg_device_leave.
typedef struct tg_executor_ops {
  void (*destroy)(tg_executor *self);

  // Returns to how it was created: both copies of every field zero, and in their first roles.
  bool (*clear)(tg_executor *self, tg_error *error);

  // Does the start of `work` as one dispatch, and gives the number of stages done: fewer than work->count,
  // or a multiple of it. Gives 0 on failure. Afterwards every field that those stages write can be read,
  // except that a field outside the state need only be there for a later stage, block or view that reads it.
  uint64_t (*dispatch)(tg_executor *self, const tg_work *work, tg_error *error);

  // Optional: `dispatch`, while halos are exchanged. With NULL for `work` it only exchanges them, and
  // gives 1. A GPU must have tg_device.buffer_storage.
  uint64_t (*dispatch_trading)(tg_executor *self, const tg_work *work, tg_halos *halos, tg_error *error);

  // Copy `rows` whole rows, from row `y`. Written values are finite and never subnormal.
  bool (*read)(tg_executor *self, int field, int y, int rows, float *values, tg_error *error);
  bool (*write)(tg_executor *self, int field, int y, int rows, const float *values, tg_error *error);

  // Waits for the device, and reports any error that it has met.
  bool (*finish)(tg_executor *self, tg_error *error);

  // GPU only: takes back the last dispatch, which was of this one map with an `overrun` field. What it wrote
  // and does not read may then hold anything.
  bool (*undo)(tg_executor *self, const tg_stage *stage, tg_error *error);

  // Optional: the digests of `count` fields, without reading them back.
  bool (*digest)(tg_executor *self, const int *fields, int count, tg_digest *digests, tg_error *error);

  // Sets *found if the state holds a NaN or an infinity, or if a stage has written one to a field that
  // `hides_nan` since the last call, `clear` included. The second part applies only if created with `watch`.
  bool (*nonfinite)(tg_executor *self, bool *found, tg_error *error);

  // GPU only: copies up to four fields of one grid into the channels of an RGBA32F or RGBA32UI texture of
  // the size that tg_texture_size_for gives. Channels past `count` become zero.
  bool (*pack)(tg_executor *self, const int *fields, int count, unsigned texture, bool as_uint,
               tg_error *error);

  // Optional: gives the state that some of the loop's next rounds would, by a quicker way. *rounds is how
  // many, which is 0 if no way is quicker now.
  bool (*skip_rounds)(tg_executor *self, const tg_stable_loop *loop, uint64_t *rounds, tg_error *error);
} tg_executor_ops;

// The first member of each back end's own struct.
struct tg_executor {
  const tg_executor_ops *ops;
  const char *device_name;
  const tg_cpu_usage *usage; // NULL on a GPU
  uint64_t last_step;        // the step counter at which the run is expected to end, or 0. It is only a hint
};

// Everything here outlives the executor. Sizes are within base/limits.h. Fields start at zero.
typedef struct tg_executor_desc {
  const tg_model *model;
  const tg_size *sizes; // of each grid
  bool watch;           // see `nonfinite`
  tg_device *device;
  const tg_shader *shaders;
  int shader_count;
  int threads;
  bool reverse;
  tg_cpu_code cpu_code;
} tg_executor_desc;
