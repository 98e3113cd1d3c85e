// A simulation, as the layers above it see it: verify, io, view and play. They may read its settings here.
// Its fields live in a back end, which only the functions of this folder can reach.
#pragma once

#include "base/base.h"
#include "ir/ir.h"
#include "sim/baseline.h"
#include "sim/batch.h"
#include "sim/clock.h"
#include "sim/input.h"
#include "sim/records.h"

// Makes a back end whose fields are spread over several processes: see mpi/service.h. It sets sim->backend,
// and sim->device if it uses one.
typedef struct tg_splitter {
  tg_executor *(*open)(struct tg_splitter *self, tg_sim *sim, tg_backend backend, tg_error *error);
  // Memory that a scratch file backs, and that lasts as long as the splitter. NULL on failure.
  void *(*spill)(struct tg_splitter *self, size_t bytes, tg_error *error);
  uint64_t gather_limit; // the most cells of a field that one process may hold, or 0 for any number
} tg_splitter;

// Fails if `what`, as in "--image", would bring more cells to one process than that. `splitter` may be NULL.
bool tg_splitter_may_gather(const tg_splitter *splitter, uint64_t cells, const char *what, tg_error *error);

// The same, for the largest field of the state.
bool tg_sim_may_gather(const tg_sim *sim, const char *what, tg_error *error);

// A raster that stands in for a field's initial value.
typedef struct tg_loaded {
  int field;
  tg_raster raster;
} tg_loaded;

// Sees each map, reduction and scatter just before it runs. They then run one at a time.
typedef struct tg_observer {
  bool (*before)(void *context, const tg_stage *stage, const tg_uniforms *uniforms, tg_error *error);
  void *context;
} tg_observer;

// Hears, often, how a `repeat until stable` is getting on. `changes` counts cells, where the back end is
// visiting only those, and is otherwise 0. `pass` is NULL once the loop has ended.
typedef struct tg_progress {
  void (*show)(void *context, const char *pass, uint64_t rounds, uint64_t changes);
  void *context;
} tg_progress;

struct tg_sim {
  tg_arena arena;
  const tg_model *model;
  tg_backend backend;
  struct tg_runner *runner; // the back end and the place in the schedule; private to sim/
  tg_device *device;        // NULL on the CPU back end, unless the user gave one
  bool owns_device;
  const char *passed_over; // why `auto` did not take a faster back end, or NULL
  unsigned *textures;      // for each state field, what tg_sim_texture has made, or 0
  bool automatic;          // the back end was left to us
  int threads;
  bool reverse;
  tg_cpu_code cpu_code;
  bool (*interrupted)(void *context);
  void *context;
  const struct tg_sim_hooks *hooks; // or NULL
  tg_observer observer;             // or zeros
  tg_splitter *splitter;            // or NULL
  tg_progress progress;             // or zeros
  bool borrows_loads;
  const tg_shader *shaders;
  int shader_count;
  char *answer; // what tg_sim_trace or the like last gave, from malloc

  tg_size *sizes; // of each grid
  float *params;
  tg_loaded *loaded;
  int loaded_count;
  uint32_t seed;
  tg_clock clock;
  tg_records records;

  bool pristine;               // a reset would change nothing
  uint64_t revision;           // grows whenever the state or a parameter changes, for caches
  uint64_t rewrites;           // grows when a field is written or reset, rather than stepped
  uint64_t steps_per_dispatch; // the most that one dispatch has done

  tg_baseline baseline;
  tg_findings findings;
};

// Of the loads that could give a grid its cell size, place or mask, the lowest in rank does: the elevation,
// or else the first field. Their order must not matter, since a checkpoint does not keep it.
static inline int tg_loaded_rank(const tg_sim *sim, const tg_loaded *loaded) {
  return loaded->field + (sim->model->fields[loaded->field].use == TG_USE_ELEVATION ? 0 : TG_MAX_FIELDS);
}

// Lets a host that must stay responsive, such as a web page, see all work before it is done. Every member is
// required. Each finds the host's own data in sim->context.
typedef struct tg_sim_hooks {
  // May refuse a start. It is asked at creation, before the back end takes any memory, and at each reset.
  bool (*admit_start)(tg_sim *sim, tg_error *error);

  // Gives how many of `wanted` runs of a schedule may go ahead now, or 0 and an error. It is asked for steps,
  // strokes and tg_sim_run, and asked again for any runs that are left.
  uint64_t (*admit_runs)(tg_sim *sim, const tg_schedule *schedule, uint64_t wanted, tg_error *error);

  // After admit_start, may set *start to a like simulation at step 0 with this seed. Its state is then
  // copied, in place of running the initial values and the setup, and return_start is called.
  bool (*borrow_start)(tg_sim *sim, uint32_t seed, tg_sim **start, tg_error *error);
  void (*return_start)(tg_sim *sim);
} tg_sim_hooks;

// What tg_sim_desc does not offer to users.
typedef struct tg_sim_options {
  bool watch;      // tg_sim_nonfinite also sees a NaN that a later stage has overwritten
  bool deferred;   // leave every field at zero: the caller resets, or writes the state itself
  bool unrecorded; // take no samples for the records while stepping
  const tg_sim_hooks *hooks;
  const tg_abi *abi; // of the loads' rasters, if they come from outside the library
  tg_splitter *splitter;
  bool borrows_loads; // the loads' arrays outlast the simulation, so it keeps no copy
  tg_progress progress;
} tg_sim_options;

// Fails if a member is out of range, or a pointer that is needed is NULL.
bool tg_sim_desc_check(const tg_sim_desc *desc, tg_error *error);

tg_sim *tg_sim_create_with(const tg_sim_desc *desc, tg_sim_options options, tg_error *error);

// What would make a simulation again, with its present parameters but without the user's shaders.
typedef struct tg_sim_recipe {
  tg_sim_desc desc; // points into the arrays below, and to the simulation's rasters
  tg_sim_options options;
  tg_setting settings[TG_MAX_PARAMS];
  tg_load loads[TG_MAX_FIELDS];
} tg_sim_recipe;

void tg_sim_recipe_of(tg_sim_recipe *recipe, const tg_sim *sim);

// A deferred simulation with the same model, sizes, parameters, seed and loaded rasters as `sim`.
tg_sim *tg_sim_create_twin(const tg_sim *sim, tg_backend backend, tg_error *error);

// Copies the state, parameters, seed, step counter and clock between two simulations of one model and size.
bool tg_sim_copy(tg_sim *to, tg_sim *from, tg_error *error);

// Fails unless a grid of this size is within the limits.
bool tg_size_check(double width, double height, double depth, const char *what, tg_error *error);

// The same, with no limit on the number of cells, which binds only what one process holds.
bool tg_shape_check(double width, double height, double depth, const char *what, tg_error *error);

// Fills `sizes` from a model's formulas. The sides of `main` stand in for the first grid's: its width and
// height unless both are zero, and its depth unless that is.
bool tg_sizes_evaluate(const tg_model *model, const float *params, tg_size main, tg_size *sizes,
                       tg_error *error);

// Fails if the parameter is a cell size, and `value` is zero or less. The model's own value always passes,
// since it may stand for something else, as rain's cell height of 0 does for square cells.
bool tg_cell_size_check(const tg_param *param, float value, tg_error *error);

// Fails if these parameters would make the model's `spacing`, or a cell's width, zero or less.
bool tg_sim_check_spacing(const tg_sim *sim, const float *params, tg_error *error);

// Fails, and frees a volume, if the caller's tg_raster is too old to have a depth.
bool tg_raster_fits(tg_raster *ours, const tg_abi *abi, tg_error *error);

// Gives a raster that we filled to a caller whose tg_raster may be of another version. It leaves ours empty.
void tg_raster_hand_over(tg_raster *theirs, const tg_abi *abi, tg_raster *ours);

static inline tg_size tg_raster_size(const tg_raster *raster) {
  return (tg_size){{raster->width, raster->height, raster->depth ? raster->depth : 1}};
}

// What a reader of files needs to know of a field, but for its size.
static inline tg_raster_desc tg_raster_desc_for(const tg_model *model, int field) {
  const tg_field *f = &model->fields[field];
  return (tg_raster_desc){.elevation = f->use == TG_USE_ELEVATION,
                          .field = f->name,
                          .volume = tg_grid_axes(model, f->grid) == TG_AXES};
}

// A copy that owns its arrays, for tg_raster_free.
bool tg_raster_copy(tg_raster *to, const tg_raster *from, tg_error *error);

// Notes that the state or a parameter has changed.
static inline void tg_sim_touch(tg_sim *sim) {
  sim->revision++;
  sim->pristine = false;
}

// Makes the device current, if there is one. Calls nest. The functions here do it themselves; around
// many of them, it saves switching contexts for each.
bool tg_sim_enter(tg_sim *sim, tg_error *error);
void tg_sim_leave(tg_sim *sim);

// Only for a splitter, which runs each process's part of the work itself.
tg_executor *tg_sim_executor(tg_sim *sim);

// What kind of code has run on the CPU back end. NULL on any other.
const tg_cpu_usage *tg_sim_cpu_usage(const tg_sim *sim);

// Says at which step counter the run will end, so that the CPU back end compiles only what will repay it.
void tg_sim_expect(tg_sim *sim, uint64_t last_step);

tg_uniforms tg_sim_uniforms(const tg_sim *sim);

// The index of a state field, or -1 and an error with a suggestion.
int tg_sim_find_field(const tg_sim *sim, const char *name, tg_error *error);

static inline tg_size tg_sim_field_size(const tg_sim *sim, int field) {
  return sim->sizes[sim->model->fields[field].grid];
}

// As the public structs give it: 0 for a flat grid.
static inline int tg_sim_grid_depth(const tg_sim *sim, int grid) {
  return tg_grid_axes(sim->model, grid) == TG_AXES ? sim->sizes[grid].depth : 0;
}

static inline size_t tg_sim_field_cells(const tg_sim *sim, int field) {
  return tg_size_cells(tg_sim_field_size(sim, field));
}

// tg_raster_desc_for, with the field's present size.
static inline tg_raster_desc tg_sim_raster_desc(const tg_sim *sim, int field) {
  tg_raster_desc desc = tg_raster_desc_for(sim->model, field);
  desc.width = tg_sim_field_size(sim, field).width;
  desc.height = tg_sim_field_size(sim, field).height;
  desc.depth = tg_sim_grid_depth(sim, sim->model->fields[field].grid);
  return desc;
}

// Rows of any field, hidden ones included. Writing flushes subnormals and refuses what is not finite,
// unless the field is raw.
bool tg_sim_read_rows(tg_sim *sim, int field, int y, int rows, float *values, tg_error *error);
bool tg_sim_write_rows(tg_sim *sim, int field, int y, int rows, const float *values, tg_error *error);

// A whole field in memory from malloc, or NULL.
float *tg_sim_read_field(tg_sim *sim, int field, tg_error *error);

// Passes a field to `visit` a few rows at a time, so that a large grid needs no copy. Stops if it fails.
typedef bool tg_visit_rows(void *context, const float *values, size_t first_cell, size_t count,
                           tg_error *error);
bool tg_sim_visit(tg_sim *sim, int field, tg_visit_rows *visit, void *context, tg_error *error);

// The state hash is this over each field in turn, from TG_HASH_START.
#define TG_HASH_START 0xcbf29ce484222325u
uint64_t tg_hash_values(uint64_t hash, const float *values, size_t count);

// Sets every field to zero.
bool tg_sim_clear(tg_sim *sim, tg_error *error);

// Sets *found if the state holds a NaN or an infinity, unless it is raw. See also tg_sim_options.watch.
bool tg_sim_nonfinite(tg_sim *sim, bool *found, tg_error *error);

// The checksums of `count` fields, made where the fields are. Not every back end can.
bool tg_sim_can_digest(const tg_sim *sim);
bool tg_sim_digest(tg_sim *sim, const int *fields, int count, tg_digest *digests, tg_error *error);

// Copies up to four fields of one grid into the channels of a texture, without leaving the GPU. Its size is
// as tg_texture_size_for says. It is RGBA32UI if `as_uint`, and else RGBA32F. The CPU back end cannot.
bool tg_sim_can_pack(const tg_sim *sim);
bool tg_sim_pack(tg_sim *sim, const int *fields, int count, unsigned texture, bool as_uint, tg_error *error);

// False while a step is partly done, after an interruption or a tg_sim_dispatch.
bool tg_sim_between_steps(const tg_sim *sim);

// Whether two simulations of one model stand before the same stage of the same step.
bool tg_sim_same_place(const tg_sim *a, const tg_sim *b);

// Sets the step counter, as when resuming, and drops any part of a step. It zeroes sim->clock.
void tg_sim_set_steps(tg_sim *sim, uint64_t steps);

// Runs a schedule other than the step, such as a view's or an invariant's, at the present step.
bool tg_sim_run(tg_sim *sim, const tg_schedule *schedule, tg_error *error);

// As tg_sim_run, for a pointer's stroke.
bool tg_sim_run_stroke(tg_sim *sim, const tg_schedule *schedule, const float stroke[TG_STROKE],
                       tg_error *error);

// For an observer: runs a stage of its own, which it does not see.
bool tg_sim_run_stage(tg_sim *sim, const tg_stage *stage, const tg_uniforms *uniforms, tg_error *error);

// What one dispatch did.
typedef struct tg_dispatched {
  const tg_stage *stages; // the stages that ran, in each round
  int count;
  uint64_t rounds; // 0 if there was nothing left to do
  uint64_t step;   // the step counter at the start
  uint32_t iteration;
  bool rounds_are_steps;
} tg_dispatched;

// Makes one dispatch of at most `stage_limit` stages, going no further than step counter `until`.
// tg_sim_step is a loop around this, and the verifier drives two simulations through it side by side.
bool tg_sim_dispatch(tg_sim *sim, uint64_t until, uint64_t stage_limit, tg_dispatched *done, tg_error *error);

// tg_sim_reset in slices. The first function gives the fields their initial values. Each call of the second
// then makes one short dispatch of the model's setup, until done->rounds is 0. Neither asks the hooks.
bool tg_sim_begin_reset(tg_sim *sim, uint32_t seed, tg_error *error);
bool tg_sim_dispatch_setup(tg_sim *sim, tg_dispatched *done, tg_error *error);
