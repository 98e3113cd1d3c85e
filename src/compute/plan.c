// The cost model counts a multiprocessor's clock cycles. Its constants come from tools/speed/tune.c on an
// H100; on another GPU they only make the choice less good.
#include "compute/plan.h"

#include <math.h>

tg_machine tg_machine_of(tg_device *device) {
  enum { SUBGROUP_SIZE = 0x9532, SUBGROUP_FEATURES = 0x9534, SHUFFLE_RELATIVE_BIT = 0x20, SM_COUNT = 0x933b };
  tg_machine machine = {.processors = 24};
  // Other drivers may vary the size of a subgroup from one shader to the next.
  if (!strstr(device->vendor, "NVIDIA")) return machine;
  if (tg_device_has(device, "GL_KHR_shader_subgroup")) {
    GLint features = 0;
    device->gl.GetIntegerv(SUBGROUP_FEATURES, &features);
    if (features & SHUFFLE_RELATIVE_BIT) device->gl.GetIntegerv(SUBGROUP_SIZE, &machine.subgroup);
  }
  device->gl.GetIntegerv(SM_COUNT, &machine.processors);
  device->gl.GetError();
  return machine;
}

tg_size tg_plan_groups(const tg_run *run, const tg_shape *shape, int rounds) {
  const tg_size span = tg_fused_span(shape), halo = tg_fused_halo(run, shape, rounds);
  const tg_size kept = {span.width - 2 * halo.width,
                        shape->method == TG_METHOD_STREAM ? shape->rows : span.height - 2 * halo.height};
  if (kept.width <= 0 || kept.height <= 0) return (tg_size){0};
  return (tg_size){tg_divide_up(run->size.width, kept.width), tg_divide_up(run->size.height, kept.height)};
}

static bool fits(const tg_compute *compute, const tg_run *run, const tg_shape *shape, tg_needs *needs) {
  const tg_limits *limits = &compute->device->limits;
  const int threads = shape->lanes * shape->tiers, across = tg_plan_groups(run, shape, shape->rounds).width;
  return threads <= limits->invocations && threads <= limits->group_size[0] && across > 0 &&
         across <= UINT16_MAX && shape->rounds <= run->round_limit &&
         (!shape->shuffles || shape->lanes == compute->machine.subgroup) &&
         (shape->method == TG_METHOD_STREAM ? tg_stream_needs : tg_tile_needs)(compute, run, shape, needs) &&
         needs->shared_bytes <= limits->shared_bytes;
}

bool tg_plan_choose(const tg_compute *compute, tg_plan *plan, int rounds, tg_error *error) {
  if (!compute->is_forced || compute->forced.method == TG_METHOD_PLAIN) return true;
  tg_shape shape = compute->forced;
  tg_needs needs;
  if (shape.rounds > rounds) shape.rounds = rounds;
  if (!fits(compute, &plan->run, &shape, &needs))
    return tg_fail(error, TG_ERROR_DEVICE, "the forced shape does not fit the run from '%s'",
                   plan->stages->name);
  (shape.method == TG_METHOD_STREAM ? &plan->stream : &plan->tile)->shape = shape;
  return true;
}
