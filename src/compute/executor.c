// The compute back end as sim/ sees it. The first time that some stages are offered, it makes a plan for them
// (plan.h). Each dispatch then runs the plan's stream if enough rounds are left, or else its tile, or else
// one stage unfused.
#include "compute/cost.h"
#include "compute/plan.h"
#include "gl/gl.h"

#include <stdlib.h>

void tg_compute_forget_plans(tg_compute *compute) {
  for (tg_plan *plan = compute->plans; plan; plan = plan->next) {
    tg_program_free(compute->device, &plan->stream.program.gl);
    tg_program_free(compute->device, &plan->border.program.gl);
    tg_program_free(compute->device, &plan->tile.program.gl);
    compute->device->gl.DeleteBuffers(1, &plan->stream.halos.buffer);
    compute->device->gl.DeleteBuffers(1, &plan->tile.halos.buffer);
  }
  compute->plans = NULL;
  for (int i = 0; compute->plain && i < compute->model->stage_count; i++)
    tg_program_free(compute->device, &compute->plain[i].program.gl);
}

bool tg_compute_prepare_write(tg_compute *compute, int field, tg_error *error) {
  tg_steady_note_write(&compute->steady, field);
  return tg_journal_save(compute, field, error) && tg_storage_prepare_back(&compute->storage, field, error);
}

static void destroy(tg_executor *self) {
  tg_compute *compute = (tg_compute *)self;
  tg_compute_forget_plans(compute);
  for (int i = 0; i < TG_UTILITIES; i++) tg_program_free(compute->device, &compute->utilities[i]);
  compute->device->gl.DeleteBuffers(1, &compute->scratch);
  compute->device->gl.DeleteBuffers(1, &compute->trade.buffer);
  tg_journal_free(compute);
  tg_storage_free(&compute->storage);
  tg_arena_free(&compute->arena);
  free(compute);
}

static bool clear(tg_executor *self, tg_error *error) {
  tg_compute *compute = (tg_compute *)self;
  tg_journal_close(&compute->journal);
  tg_storage_clear(&compute->storage);
  tg_compute_zero_scratch(compute, 0, TG_SCRATCH_DIGESTS);
  return tg_device_check(compute->device, "clearing the fields", error);
}

static tg_plan *find_plan(tg_compute *compute, const tg_work *work, tg_error *error) {
  const bool repeated = work->rounds > 1;
  for (tg_plan *plan = compute->plans; plan; plan = plan->next)
    if (plan->stages == work->stages && plan->count == work->count && plan->repeated == repeated) return plan;
  tg_plan *plan = TG_NEW(&compute->arena, tg_plan, 1);
  if (!plan) {
    tg_error_set(error, TG_ERROR_MEMORY, "out of memory");
    return NULL;
  }
  *plan =
      (tg_plan){.next = compute->plans, .stages = work->stages, .count = work->count, .repeated = repeated};

  // Work outside the step, such as an initial value, runs too seldom to repay a larger shader.
  if (repeated || compute->plain[work->stages->id].in_step) {
    // The next call may ask for any number of whole steps; other loops keep their length.
    const bool open_ended = repeated && work->rounds_are_steps && work->count == compute->model->step.count;
    const int rounds =
        open_ended || work->rounds > TG_MAX_FUSED_ROUNDS ? TG_MAX_FUSED_ROUNDS : (int)work->rounds;
    if (!tg_chain_find(&plan->chain, compute, work, error)) return NULL;
    if (plan->chain.count && !tg_plan_choose(compute, plan, plan->chain.loops ? rounds : 1, error))
      return NULL;
  }
  compute->plans = plan;
  return plan;
}

static uint64_t follow_plan(tg_compute *compute, const tg_work *work, tg_error *error) {
  tg_plan *plan = find_plan(compute, work, error);
  if (!plan ||
      (compute->plain[work->stages->id].in_step && !tg_steady_refresh(compute, &work->uniforms, error)))
    return 0;
  const uint64_t offered = plan->chain.loops ? work->rounds : 1;
  const tg_shape *stream = &plan->stream.shape, *tile = &plan->tile.shape;
  const tg_chain *chain = &plan->chain;
  const bool streams = stream->method != TG_METHOD_PLAIN && offered >= (uint64_t)stream->rounds;
  if (streams || tile->method != TG_METHOD_PLAIN) {
    const int most = tg_most_rounds(streams ? stream : tile);
    int rounds = offered < (uint64_t)most ? (int)offered : most;
    // An odd number of a stream's supersteps ends in the back arrays.
    if (streams) rounds = ((rounds / stream->rounds - 1) / 2 * 2 + 1) * stream->rounds;
    const bool ok = streams ? tg_stream_launch(compute, plan, *work, rounds, error)
                            : tg_fused_launch(compute, chain, &plan->tile, *work, rounds, error);
    return ok ? (uint64_t)rounds * (uint64_t)chain->count : 0;
  }
  const tg_schedule *pieces = &compute->split.pieces[work->stages->id];
  for (int i = 0; i < pieces->count; i++)
    if (!tg_plain_dispatch(compute, &pieces->stages[i], &work->uniforms, error)) return 0;
  return 1;
}

static uint64_t dispatch(tg_executor *self, const tg_work *work, tg_error *error) {
  tg_compute *compute = (tg_compute *)self;
  const uint64_t stages = follow_plan(compute, work, error);
  return stages && tg_journal_add(compute, work, stages, error) ? stages : 0;
}

static bool undo(tg_executor *self, const tg_stage *stage, tg_error *error) {
  tg_compute *compute = (tg_compute *)self;
  if (!tg_journal_check(compute, error)) return false;
  tg_journal_close(&compute->journal);
  for (int i = 0; i < stage->kernel.output_count; i++)
    tg_storage_flip(&compute->storage, stage->kernel.outputs[i].target);
  return true;
}

static bool read_rows(tg_executor *self, int field, int y, int rows, float *values, tg_error *error) {
  tg_compute *compute = (tg_compute *)self;
  return tg_journal_check(compute, error) &&
         tg_storage_read(&compute->storage, field, y, rows, values, error);
}

static bool write_rows(tg_executor *self, int field, int y, int rows, const float *values, tg_error *error) {
  tg_compute *compute = (tg_compute *)self;
  if (!tg_journal_check(compute, error)) return false;
  tg_journal_close(&compute->journal);
  tg_steady_note_write(&compute->steady, field);
  return tg_storage_write(&compute->storage, field, y, rows, values, error);
}

static bool finish(tg_executor *self, tg_error *error) {
  tg_device *device = ((tg_compute *)self)->device;
  if (!tg_journal_check((tg_compute *)self, error)) return false;
  device->gl.Finish();
  return tg_device_check(device, "running compute shaders", error);
}

static const tg_executor_ops ops = {.destroy = destroy,
                                    .clear = clear,
                                    .dispatch = dispatch,
                                    .dispatch_trading = tg_compute_dispatch_trading,
                                    .undo = undo,
                                    .read = read_rows,
                                    .write = write_rows,
                                    .finish = finish,
                                    .digest = tg_compute_digest,
                                    .nonfinite = tg_compute_nonfinite,
                                    .pack = tg_compute_pack};

// Refuses now what would otherwise fail in the middle of a run.
static bool check_blocks(const tg_compute *compute, const tg_stage *stage, tg_error *error) {
  const int blocks = tg_plain_blocks(compute, stage), limit = compute->storage.block_limit;
  if (blocks <= limit) return true;
  const tg_size size = compute->sizes[stage->grid];
  return tg_fail(error, TG_ERROR_DEVICE,
                 "'%s' does not fit at %s cells: its fields need %d storage blocks, and %s has %d",
                 stage->name, tg_size_spell(size).text, blocks, compute->device->name, limit);
}

static bool prepare_step(tg_compute *compute, const tg_schedule *schedule, tg_error *error) {
  for (const tg_stage *stage = schedule->stages; stage < schedule->stages + schedule->count; stage++) {
    if (tg_stage_is_block(stage)) {
      if (!prepare_step(compute, &stage->body, error)) return false;
      continue;
    }
    compute->plain[stage->id].in_step = true;
    if (!tg_handovers_find(compute, compute->usage.stages[stage->id], error)) return false;
  }
  return true;
}

static bool prepare_stages(tg_compute *compute, tg_error *error) {
  size_t partials = 0;
  for (int id = 0; id < compute->model->stage_count; id++) {
    const tg_stage *stage = compute->usage.stages[id];
    if (!stage) continue;
    compute->plain[id].kernel = stage->kernel;
    if (!check_blocks(compute, stage, error)) return false;
    const size_t words = tg_plain_scratch_words(compute, stage);
    if (words > partials) partials = words;
  }
  if (!tg_storage_allocate_state(&compute->storage, error)) return false;
  compute->scratch = tg_storage_make_buffer(compute->device, 4 * (TG_SCRATCH_PARTIALS + partials), NULL,
                                            "allocating scratch space", error);
  if (!compute->scratch) return false;
  tg_compute_zero_scratch(compute, 0, TG_SCRATCH_PARTIALS);
  return tg_device_check(compute->device, "allocating scratch space", error);
}

// Only NVIDIA's driver gets shuffles and persistent tiles. Other makers' may vary the size of a subgroup from
// one shader to the next, or suspend a workgroup for good while another waits for it.
static bool survey(tg_compute *compute, tg_error *error) {
  enum { GUESSED_PROCESSORS = 24 }; // a mid-range GPU
  enum { SUBGROUP_SIZE = 0x9532, SUBGROUP_FEATURES = 0x9534, SHUFFLE_RELATIVE_BIT = 0x20 };
  tg_device *device = compute->device;
  tg_machine *machine = &compute->machine;
  *machine = (tg_machine){.processors = GUESSED_PROCESSORS, .measured = strstr(device->vendor, "NVIDIA")};
  if (!machine->measured) return true;
  GLint features = 0;
  if (tg_device_has(device, "GL_KHR_shader_subgroup")) device->gl.GetIntegerv(SUBGROUP_FEATURES, &features);
  if (features & SHUFFLE_RELATIVE_BIT) device->gl.GetIntegerv(SUBGROUP_SIZE, &machine->subgroup);
  return tg_compute_count_processors(compute, &machine->processors, error);
}

static bool set_up(tg_compute *compute, const tg_executor_desc *desc, tg_error *error) {
  if (!tg_model_split(&compute->split, desc->model, compute->device->software, &compute->arena, error) ||
      !tg_steady_find(compute, error))
    return false;
  const tg_model *model = compute->model;
  compute->plain = TG_NEW(&compute->arena, tg_plain, model->stage_count + 1);
  if (!compute->plain || !tg_usage_find(&compute->usage, &compute->split, &compute->arena))
    return tg_fail_memory(error);
  tg_steady_add_usage(&compute->steady, &compute->usage);
  return tg_storage_init(&compute->storage, compute->device, model, compute->sizes, &compute->usage, error) &&
         prepare_stages(compute, error) && prepare_step(compute, &model->step, error) &&
         survey(compute, error);
}

tg_executor *tg_compute_create(const tg_executor_desc *desc, tg_error *error) {
  tg_device *device = desc->device;
  if (device->version < 31) {
    tg_error_set(error, TG_ERROR_DEVICE,
                 "the compute back end needs OpenGL ES 3.1 or OpenGL 4.3, and %s has %s", device->name,
                 device->version_text);
    return NULL;
  }
  tg_glsl_style style;
  if (!tg_probe_style(device, TG_SHADER_COMPUTE, &style, error)) return NULL;
  tg_compute *compute = calloc(1, sizeof *compute);
  if (!compute) {
    tg_error_set(error, TG_ERROR_MEMORY, "out of memory");
    return NULL;
  }
  compute->base = (tg_executor){.ops = &ops, .device_name = device->name};
  compute->device = device;
  compute->model = &compute->split.model;
  compute->sizes = desc->sizes;
  compute->watch = desc->watch;
  compute->style = style;

  if (set_up(compute, desc, error)) return &compute->base;
  destroy(&compute->base);
  return NULL;
}

void tg_compute_force(tg_executor *executor, const tg_shape *shape) {
  tg_compute *compute = (tg_compute *)executor;
  tg_compute_forget_plans(compute);
  compute->is_forced = shape;
  if (shape) compute->forced = *shape;
}

tg_shape tg_compute_shape(const tg_executor *executor) {
  const tg_compute *compute = (const tg_compute *)executor;
  for (const tg_plan *plan = compute->plans; plan; plan = plan->next) {
    if (plan->stream.shape.method != TG_METHOD_PLAIN) return plan->stream.shape;
    if (plan->tile.shape.method != TG_METHOD_PLAIN) return plan->tile.shape;
  }
  for (int id = 0; id < compute->model->stage_count; id++)
    if (compute->plain[id].program.gl.id && compute->plain[id].shape.method != TG_METHOD_PLAIN)
      return compute->plain[id].shape;
  return (tg_shape){.method = TG_METHOD_PLAIN};
}
