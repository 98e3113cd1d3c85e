// What a view costs depends on the state: any line or triangle of it may come to cover the whole picture, and
// a draw cannot be stopped once it has begun. So a draw of many is first made in miniature, where even that
// is cheap, and its layers are counted.
#include "web/guard.h"

#include <math.h>
#include <stdlib.h>

enum { MINIATURE_SIDE = 128 };

// What a device takes a few seconds over.
typedef struct limits {
  double fragments, triangles, instances;
} limits;
static const limits SOFTWARE = {1e8, 1 << 20, 1 << 16}, HARDWARE = {2e9, 1 << 23, 1 << 19};

// The view's own shader chooses the colour, so a layer is counted by multiplying what is there. These suit
// half floats, which far more devices can blend than can blend whole ones.
static const float FULL = 0x1p15f, EMPTY = 0x1p-12f;

static bool draw_miniature(tg_guard *guard, tg_device *device, tg_draw_desc desc, tg_rect rect,
                           tg_error *error) {
  tg_canvas *canvas = &guard->miniature;
  if (!tg_canvas_ensure(device, canvas, GL_RGBA16F, MINIATURE_SIDE, MINIATURE_SIDE, false, error))
    return false;
  tg_clear(device, &canvas->target, rect, (const float[4]){FULL});
  if (desc.stand_in) desc.program = desc.stand_in;
  desc.target = &canvas->target;
  desc.viewport = rect;
  desc.blend = TG_BLEND_DIM;
  desc.keep_channels = 0;
  device->admit_draw = NULL;
  const bool ok = tg_draw(device, &desc, error);
  device->admit_draw = tg_overdraw_admit;
  return ok;
}

// Lowers *layers, which starts as the most that there can be, to their mean over the picture.
static bool count_layers(tg_guard *guard, tg_device *device, const tg_draw_desc *desc, int side,
                         double *layers, tg_error *error) {
  const tg_rect rect = {0, 0, side, side};
  float *texels = malloc(4 * sizeof *texels * (size_t)(side * side));
  if (!texels) return tg_fail_memory(error);
  const bool ok = draw_miniature(guard, device, *desc, rect, error) &&
                  tg_target_read(device, &guard->miniature.target, rect, texels, error);
  double sum = 0;
  for (int i = 0; ok && i < side * side; i++)
    sum += texels[4 * i] > EMPTY ? logf(texels[4 * i] / FULL) / logf(TG_DIMMING) : *layers;
  *layers = sum / (side * side);
  free(texels);
  return ok;
}

bool tg_overdraw_admit(void *guard, tg_device *device, const tg_draw_desc *desc, tg_error *error) {
  const limits *most = device->software ? &SOFTWARE : &HARDWARE;
  const double instances = fmax(desc->instance_count, 1);
  const double triangles =
      instances * (desc->primitive == TG_TRIANGLE_STRIP ? desc->vertex_count - 2 : desc->vertex_count / 3);
  if (desc->primitive == TG_POINTS || triangles <= 1) return true; // a pass, which cost.c has weighed
  if (!tg_cost_within(instances, most->instances, "its view draws too many lines", error) ||
      !tg_cost_within(triangles, most->triangles, "its view draws too many triangles", error))
    return false;
  const double pixels = (double)desc->target->width * desc->target->height;
  double layers = triangles;
  const int side = (int)fmin(sqrt(most->fragments / triangles), MINIATURE_SIDE);
  if (layers * pixels > most->fragments && device->half_targets &&
      !count_layers(guard, device, desc, side, &layers, error))
    return false;
  return tg_cost_within(layers * pixels, most->fragments, "its view draws too much over itself", error);
}
