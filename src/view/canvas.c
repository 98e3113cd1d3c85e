#include "view/kind.h"

void tg_canvas_free(tg_device *device, tg_canvas *canvas) {
  if (!canvas->colour.id) return;
  tg_target_free(device, &canvas->target);
  tg_texture_free(device, &canvas->colour);
  tg_texture_free(device, &canvas->depth);
  *canvas = (tg_canvas){0};
}

bool tg_canvas_ensure(tg_device *device, tg_canvas *canvas, GLenum format, int width, int height, bool depth,
                      tg_error *error) {
  const tg_texture *old = &canvas->colour;
  if (old->id && old->format == format && old->width == width && old->height == height &&
      (canvas->depth.id != 0) == depth)
    return true;
  tg_canvas_free(device, canvas);
  canvas->colour = (tg_texture){.format = format, .width = width, .height = height};
  canvas->depth = (tg_texture){.format = GL_DEPTH_COMPONENT24, .width = width, .height = height};
  if (!tg_texture_create(device, &canvas->colour, NULL, error) ||
      (depth && !tg_texture_create(device, &canvas->depth, NULL, error)) ||
      !tg_target_create(device, &canvas->target, &canvas->colour, 1, depth ? &canvas->depth : NULL, error)) {
    tg_canvas_free(device, canvas);
    return false;
  }
  tg_clear(device, &canvas->target, (tg_rect){0}, (const float[4]){0});
  return true;
}
