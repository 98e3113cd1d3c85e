// Compiles and launches a plan's fused shaders.
#include "compute/cost.h"
#include "compute/plan.h"

static bool build(tg_compute *compute, const tg_chain *chain, tg_fused_shader *fused, tg_error *error) {
  const tg_shape *shape = &fused->shape;
  const bool stream = shape->method == TG_METHOD_STREAM;
  if (shape->supersteps > 1 &&
      !tg_halo_buffer_prepare(compute->device, &fused->halos,
                              stream ? 4 + 4 * tg_size_cells(tg_fused_groups(chain, shape, shape->rounds))
                                     : tg_exchange_bytes(chain, shape),
                              error))
    return false;
  tg_shader_builder builder;
  if (!stream) {
    builder =
        tg_build_start(compute, &fused->program, chain->kernels, chain->count, chain->grid, shape->columns);
    (shape->method == TG_METHOD_PRISM ? tg_prism_write : tg_tile_write)(&builder, chain, shape);
  } else if (!tg_stream_write(&builder, compute, &fused->program, chain, shape)) {
    return tg_fail_memory(error);
  }
  if (tg_build_link(&builder, stream ? 1 : tg_most_rounds(shape), error)) return true;
  tg_error_prefix(error, "fusing from '%s': ", chain->stages->name);
  return false;
}

static bool begin(tg_compute *compute, const tg_chain *chain, tg_fused_shader *fused, const tg_work *work,
                  tg_error *error) {
  if ((!fused->program.gl.id && !build(compute, chain, fused, error)) ||
      !tg_compute_begin(compute, &fused->program, work, error))
    return false;
  if (fused->shape.supersteps > 1)
    compute->device->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, (GLuint)fused->program.scratch_binding + 1,
                                       fused->halos.buffer);
  return true;
}

static bool launch_tile(tg_compute *compute, const tg_chain *chain, tg_fused_shader *fused,
                        const tg_work *work, tg_error *error) {
  const tg_shape *shape = &fused->shape;
  const int rounds = (int)work->rounds, supersteps = tg_divide_up(rounds, shape->rounds),
            each = supersteps > 1 ? shape->rounds : rounds;
  tg_trade_complete(compute);
  if ((supersteps > 1 && !tg_journal_open(compute, error)) || !begin(compute, chain, fused, work, error))
    return false;
  const tg_size halo = tg_fused_halo(chain, shape, each), groups = tg_fused_groups(chain, shape, each);
  const tg_launch launch = {.tile = {halo.width, halo.height, rounds, (int)fused->halos.exchanges}};
  tg_compute_launch(compute, &fused->program, &launch, groups.width, tg_size_rows(groups));
  fused->halos.exchanges = (fused->halos.exchanges + (uint32_t)supersteps - 1) % 4;
  return true;
}

static bool launch_prism(tg_compute *compute, const tg_chain *chain, tg_fused_shader *fused,
                         const tg_work *work, tg_error *error) {
  const tg_shape *shape = &fused->shape;
  const int rounds = (int)work->rounds;
  const tg_size halo = tg_fused_halo(chain, shape, rounds), groups = tg_fused_groups(chain, shape, rounds);
  if (!begin(compute, chain, fused, work, error)) return false;
  tg_compute_launch_bands(compute, &fused->program,
                          &(tg_launch){.prism = {halo.width, halo.height, rounds, shape->layers}},
                          &(tg_bands){chain->grid, groups.width, groups.height, shape->layers,
                                      chain->size.height, halo.depth, 0, false});
  return true;
}

static bool launch_stream(tg_compute *compute, const tg_chain *chain, tg_fused_shader *fused, tg_work work,
                          bool followed, tg_error *error) {
  const tg_shape *shape = &fused->shape;
  const int supersteps = (int)work.rounds / shape->rounds;
  const tg_size halo = tg_fused_halo(chain, shape, shape->rounds),
                jobs = tg_fused_groups(chain, shape, shape->rounds);
  work.rounds = 1; // its kernels' counters look ahead
  if (shape->supersteps > 1) tg_trade_complete(compute);
  if (!begin(compute, chain, fused, &work, error)) return false;
  if (shape->supersteps <= 1) {
    tg_compute_launch_bands(
        compute, &fused->program, &(tg_launch){.stream = {.halo_x = halo.width, .band_rows = shape->rows}},
        &(tg_bands){chain->grid, jobs.width, 1, shape->rows, 1, halo.height, shape->thread_rows, followed});
    return true;
  }
  const int count = (int)tg_size_cells(jobs),
            groups = tg_smaller(tg_divide_up(count, shape->thread_rows), compute->machine.processors);
  const tg_launch launch = {
      .queue = {halo.width, supersteps, (GLint)fused->tickets, (GLint)fused->supersteps}};
  tg_compute_launch(compute, &fused->program, &launch, groups, 1);
  fused->tickets += (uint32_t)(count * supersteps + groups * shape->thread_rows); // each ends on one too many
  fused->supersteps += (uint32_t)supersteps;
  return true;
}

bool tg_fused_launch(tg_compute *compute, const tg_chain *chain, tg_fused_shader *fused, tg_work work,
                     int rounds, tg_error *error) {
  work.rounds = (uint64_t)rounds;
  if (!(fused->shape.method == TG_METHOD_PRISM ? launch_prism : launch_tile)(compute, chain, fused, &work,
                                                                             error))
    return false;
  tg_compute_end(compute, &fused->program);
  return true;
}

// Where a border and its stream overlap, they write the same bits, so they may run side by side. On a large
// grid the border comes second, and takes the processors that finish first. On a small one it may cover most
// of the grid, and would hide the stream's results from the tests.
bool tg_stream_launch(tg_compute *compute, tg_plan *plan, tg_work work, int rounds, tg_error *error) {
  const tg_chain *chain = &plan->chain;
  if (plan->stream.shape.method == TG_METHOD_PRISM)
    return tg_fused_launch(compute, chain, &plan->stream, work, rounds, error);
  const bool has_border = plan->border.shape.border, after = has_border && tg_is_large(compute, chain);
  work.rounds = (uint64_t)rounds;
  if ((has_border && !after && !launch_tile(compute, chain, &plan->border, &work, error)) ||
      !launch_stream(compute, chain, &plan->stream, work, after, error) ||
      (after && !launch_tile(compute, chain, &plan->border, &work, error)))
    return false;
  tg_compute_end(compute, &plan->stream.program);
  return true;
}
