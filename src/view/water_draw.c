// The water view's passes: the sky once, the caustics when the state changes, and the picture.
#include "view/water.h"

enum { LEAST_CAUSTICS = 256, MOST_CAUSTICS = 1024 };
static const float CAUSTIC_MARGIN = 0.06f; // as in water.glsl

#define SHAPE_UNIFORMS(scene)                                                                                \
  TG_FLOAT_ARRAY("half_pool", (scene)->half_pool, 2), TG_FLOATS("depth", (scene)->depth),                    \
      TG_FLOATS("rim", (scene)->rim), TG_FLOATS("index", (scene)->index),                                    \
      TG_FLOAT_ARRAY("sun", (scene)->sun, 3), TG_FLOAT_ARRAY("sunbeam", (scene)->sunbeam, 3)

static const char *defines_for(const tg_device *device) {
  return device->half_targets ? "#define FILTERED 1" : "#define FILTERED 0";
}

static bool load(tg_device *device, tg_program *program, const char *vertex, const char *fragment,
                 tg_error *error) {
  return program->id ||
         tg_program_load(device, program, &(tg_program_desc){vertex, fragment, defines_for(device)}, error);
}

static bool bind_surface(tg_device *device, tg_water *water, tg_view_texture cells, tg_binding *surface,
                         tg_error *error) {
  *surface = (tg_binding){.name = "surface", .texture = cells.texture};
  if (!device->half_targets) return true;
  if (!load(device, &water->surface_program, NULL, "view/water_surface.frag", error) ||
      !tg_canvas_ensure(device, &water->surface, GL_RGBA16F, cells.width, cells.height, false, error))
    return false;
  surface->texture = water->surface.colour.id;
  surface->filter = TG_FILTER_LINEAR;
  return tg_draw(device,
                 &(tg_draw_desc){.program = &water->surface_program,
                                 .target = &water->surface.target,
                                 .textures = &(tg_binding){.name = "cells", .texture = cells.texture},
                                 .texture_count = 1},
                 error);
}

static bool cast_sunbeams(tg_device *device, tg_water *water, tg_binding surface, tg_error *error) {
  const tg_water_scene *scene = &water->scene;
  const tg_target *target = &water->sharp.target;
  const int columns = 1 + target->width / 3, rows = 1 + target->height / 3;
  const tg_uniform uniforms[] = {
      SHAPE_UNIFORMS(scene), TG_INTS("mesh", columns, rows),
      TG_FLOATS("texel", 2 * (scene->half_pool[0] + CAUSTIC_MARGIN) / (float)target->width,
                2 * (scene->half_pool[1] + CAUSTIC_MARGIN) / (float)target->height)};
  tg_clear(device, target, (tg_rect){0}, (const float[4]){0});
  return tg_draw(device,
                 &(tg_draw_desc){.program = &water->caustics_program,
                                 .target = target,
                                 .textures = &surface,
                                 .texture_count = 1,
                                 .uniforms = uniforms,
                                 .uniform_count = TG_COUNT(uniforms),
                                 .primitive = TG_TRIANGLE_STRIP,
                                 .vertex_count = 2 * (columns + 1),
                                 .instance_count = rows,
                                 .blend = TG_BLEND_ADD},
                 error);
}

static bool soften(tg_device *device, tg_water *water, tg_error *error) {
  const tg_water_scene *scene = &water->scene;
  const float width = (float)water->soft.target.width, height = (float)water->soft.target.height;
  const float spread = 1.3f + 5 * scene->roughness, fringe = 0.01f * scene->depth * (scene->index - 1);
  const tg_uniform uniforms[] = {TG_FLOATS("spread", spread / width, spread / height),
                                 TG_FLOATS("fringe", fringe * scene->sun[0], fringe * scene->sun[2])};
  const tg_binding sharp = {.name = "sharp", .texture = water->sharp.colour.id, .filter = TG_FILTER_LINEAR};
  return tg_draw(device,
                 &(tg_draw_desc){.program = &water->soften_program,
                                 .target = &water->soft.target,
                                 .textures = &sharp,
                                 .texture_count = 1,
                                 .uniforms = uniforms,
                                 .uniform_count = TG_COUNT(uniforms)},
                 error);
}

// The map follows the picture's size, so that a lower render scale saves here too.
static bool draw_caustics(tg_view *view, const tg_frame *frame, tg_binding surface, tg_error *error) {
  tg_device *device = view->device;
  tg_water *water = view->state;
  int side = LEAST_CAUSTICS;
  while (side < MOST_CAUSTICS && side < frame->height) side += LEAST_CAUSTICS;
  const int width = 16 + (int)((float)(side - 16) * water->scene.half_pool[0]);
  const int height = 16 + (int)((float)(side - 16) * water->scene.half_pool[1]);
  if (water->caustics_revision == view->sim->revision + 1 && water->soft.target.width == width &&
      water->soft.target.height == height)
    return true;
  const bool half = device->half_targets;
  if (!tg_canvas_ensure(device, &water->sharp, half ? GL_R16F : GL_R8, width, height, false, error) ||
      !tg_canvas_ensure(device, &water->soft, half ? GL_RGBA16F : GL_RGBA8, width, height, false, error) ||
      !cast_sunbeams(device, water, surface, error) || !soften(device, water, error))
    return false;
  water->caustics_revision = view->sim->revision + 1;
  return true;
}

// Leaves `texture` alone if the view leaves the setting out: every sampler needs something to be bound.
static bool optional_texture(tg_view *view, const char *name, tg_view_texture *texture, tg_error *error) {
  return !tg_view_setting_find(view, name) || tg_view_get_texture(view, name, texture, error);
}

static bool draw_picture(tg_view *view, const tg_frame *frame, tg_view_texture cells, tg_binding surface,
                         tg_error *error) {
  tg_water *water = view->state;
  const tg_water_scene *s = &water->scene;
  tg_view_texture body = cells, tilt = cells;
  if (!optional_texture(view, "body", &body, error) || !optional_texture(view, "tilt", &tilt, error))
    return false;
  const tg_eye e = tg_orbit_eye(&view->orbit, frame->aspect, 0.01f, 100);
  const float wide = e.tangent[0], tall = e.tangent[1];
  const tg_binding textures[] = {
      surface,
      {.name = "body_texture", .texture = body.texture},
      {.name = "tilt_texture", .texture = tilt.texture},
      {.name = "caustics", .texture = water->soft.colour.id, .filter = TG_FILTER_LINEAR},
      {.name = "sky", .texture = water->sky.texture, .filter = TG_FILTER_MIPMAP}};
  const tg_uniform uniforms[] = {SHAPE_UNIFORMS(s),
                                 TG_FLOAT_ARRAY("eye", e.position, 3),
                                 TG_FLOAT_ARRAY("forward", e.forward, 3),
                                 TG_FLOATS("right", wide * e.right[0], wide * e.right[1], wide * e.right[2]),
                                 TG_FLOATS("up", tall * e.up[0], tall * e.up[1], tall * e.up[2]),
                                 TG_FLOATS("pixels", (float)frame->width, (float)frame->height),
                                 TG_FLOATS("pixel_angle", 2 * tall / (float)frame->height),
                                 TG_FLOATS("sky_levels", TG_SKY_LEVELS - 3),
                                 TG_INTS("tilts", tilt.texture != cells.texture),
                                 TG_FLOAT_ARRAY("hull", s->hull, 2),
                                 TG_FLOAT_ARRAY("cabin", s->cabin, 2),
                                 TG_FLOATS("reflectance", s->reflectance),
                                 TG_FLOATS("roughness", s->roughness),
                                 TG_FLOAT_ARRAY("extinction", s->extinction, 3),
                                 TG_FLOAT_ARRAY("glow", s->glow, 3),
                                 TG_FLOAT_ARRAY("plain_sky", s->plain_sky, 4),
                                 TG_FLOAT_ARRAY("plain_tiles", s->plain_tiles, 4)};
  tg_draw_desc draw = {.program = &water->picture_program,
                       .target = frame->target,
                       .textures = textures,
                       .texture_count = TG_COUNT(textures),
                       .uniforms = uniforms,
                       .uniform_count = TG_COUNT(uniforms)};
  if (!TG_NATIVE_GL || view->device->version < 31) return tg_draw(view->device, &draw, error);
  draw.target = &water->picture.target; // a compute shader cannot write to a window
  return tg_canvas_ensure(view->device, &water->picture, GL_RGBA8, frame->width, frame->height, false,
                          error) &&
         tg_draw_texels(view->device, &draw, error) &&
         tg_view_present(view, water->picture.colour.id, false, frame->target, error);
}

bool tg_water_draw(tg_view *view, const tg_frame *frame, tg_error *error) {
  tg_device *device = view->device;
  tg_water *water = view->state;
  tg_view_texture cells;
  tg_binding surface;
  return tg_water_update(view, error) &&
         load(device, &water->caustics_program, "view/water_caustics.vert", "view/water_caustics.frag",
              error) &&
         load(device, &water->soften_program, NULL, "view/water_soften.frag", error) &&
         (water->picture_program.id ||
          tg_program_load_texels(device, &water->picture_program, "view/water_picture.glsl",
                                 defines_for(device), error)) &&
         tg_sky_draw(device, &water->sky, water->scene.sun, error) &&
         tg_view_get_texture(view, "surface", &cells, error) &&
         bind_surface(device, water, cells, &surface, error) && draw_caustics(view, frame, surface, error) &&
         draw_picture(view, frame, cells, surface, error);
}

void tg_water_free_renderer(tg_view *view) {
  tg_device *device = view->device;
  tg_water *water = view->state;
  if (!device) return;
  tg_program_free(device, &water->caustics_program);
  tg_program_free(device, &water->soften_program);
  tg_program_free(device, &water->picture_program);
  tg_program_free(device, &water->surface_program);
  tg_canvas_free(device, &water->surface);
  tg_canvas_free(device, &water->sharp);
  tg_canvas_free(device, &water->soft);
  tg_canvas_free(device, &water->picture);
  tg_sky_free(device, &water->sky);
}
