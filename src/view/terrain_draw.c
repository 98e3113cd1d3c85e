// The terrain view's passes. Two textures the size of the grid hold what need not be found for each pixel:
// the light, kept until the ground or the sun changes, and the water, made again after each step.
// The land is rasterised first and shaded afterwards: deferred shading.
#include "view/terrain.h"

#include <math.h>
#include <stdlib.h>

enum { LIGHT, WET, LAND, LAYERS, DROPLETS, PICTURE, PROGRAM_COUNT };
enum { MOST_QUADS = 1 << 21, MOST_QUADS_IN_SOFTWARE = 1 << 18, MOST_DROPLETS = 1 << 18 };
static const float QUAD_PIXELS = 2.5f; // a side, at the focus; smaller triangles add only time

static const tg_program_desc sources[PICTURE] = {
    [LIGHT] = {.fragment = "view/terrain_light.frag"},
    [WET] = {.fragment = "view/terrain_wet.frag"},
    [LAND] = {.vertex = "view/terrain_land.vert", .fragment = "view/terrain_land.frag"},
    [LAYERS] = {.vertex = "view/terrain_land.vert", .fragment = "view/terrain_layers.frag"},
    [DROPLETS] = {.vertex = "view/terrain_droplets.vert", .fragment = "view/terrain_droplets.frag"},
};

// An RGBA8 texture which can be drawn to.
typedef struct map {
  tg_texture texture;
  tg_target target;
} map;

typedef struct tg_terrain_renderer {
  tg_program programs[PROGRAM_COUNT];
  tg_texture ground, zero;
  map light, wet;
  tg_canvas seen; // the point of the land in each pixel, and its depth
  tg_canvas picture;
  tg_target with_depth; // the picture's colour, and that depth
  uint64_t ground_revision, wet_stamp;
  float lit_for[6]; // the scales and the sun that `light` shows
} renderer;

// What every pass of one picture shares.
typedef struct scene {
  tg_view *view;
  const tg_terrain *terrain;
  renderer *own;
  const tg_frame *frame;
  tg_terrain_shot shot;
  tg_view_texture water, flow, trails, droplets;
  float water_range[2];
  unsigned palette;
} scene;

static bool create_map(tg_device *device, map *made, tg_size size, tg_error *error) {
  const int levels = 1 + (int)log2f(fmaxf((float)size.width, (float)size.height));
  made->texture =
      (tg_texture){.format = GL_RGBA8, .width = size.width, .height = size.height, .levels = levels};
  return tg_texture_create(device, &made->texture, NULL, error) &&
         tg_target_create(device, &made->target, &made->texture, 1, NULL, error);
}

void tg_terrain_free_renderer(tg_view *view) {
  tg_terrain *terrain = view->state;
  renderer *own = terrain->renderer;
  if (own && view->device) {
    for (int i = 0; i < PROGRAM_COUNT; i++) tg_program_free(view->device, &own->programs[i]);
    tg_target_free(view->device, &own->light.target);
    tg_target_free(view->device, &own->wet.target);
    tg_target_free(view->device, &own->with_depth);
    tg_canvas_free(view->device, &own->picture);
    tg_canvas_free(view->device, &own->seen);
    tg_texture *textures[] = {&own->ground, &own->zero, &own->light.texture, &own->wet.texture};
    for (int i = 0; i < TG_COUNT(textures); i++) tg_texture_free(view->device, textures[i]);
  }
  free(own);
  terrain->renderer = NULL;
}

static renderer *create_renderer(tg_view *view, tg_error *error) {
  tg_terrain *terrain = view->state;
  tg_device *device = view->device;
  const tg_size size = terrain->ground.size;
  renderer *own = terrain->renderer = calloc(1, sizeof *own);
  if (!own) return tg_fail_memory(error), NULL;
  own->ground = (tg_texture){.format = GL_RG32F, .width = size.width, .height = size.height};
  own->zero = (tg_texture){.format = GL_RGBA32UI, .width = 1, .height = 1};
  bool ok = tg_texture_create(device, &own->ground, NULL, error) &&
            tg_texture_create(device, &own->zero, (const uint32_t[4]){0}, error) &&
            create_map(device, &own->light, size, error) && create_map(device, &own->wet, size, error);
  for (int i = 0; ok && i < PICTURE; i++) ok = tg_program_load(device, &own->programs[i], &sources[i], error);
  ok = ok && tg_program_load_texels(device, &own->programs[PICTURE], "view/terrain_picture.glsl", "", error);
  if (!ok) tg_terrain_free_renderer(view);
  return terrain->renderer;
}

// Zero everywhere, if the view leaves the setting out.
static bool get_optional(const scene *s, const char *name, tg_view_texture *texture, tg_error *error) {
  *texture = (tg_view_texture){.texture = s->own->zero.id, .width = 1, .height = 1};
  return !tg_view_setting_find(s->view, name) || tg_view_get_texture(s->view, name, texture, error);
}

// Draws with everything that the passes share, and `extra`.
static bool run_pass(const scene *s, int program, tg_draw_desc draw, const tg_uniform *extra, int extra_count,
                     tg_error *error) {
  const tg_terrain *terrain = s->terrain;
  const tg_eye *eye = &s->shot.eye;
  const tg_look *look = &s->view->look;
  const tg_binding textures[] = {
      {"ground", s->own->ground.id, TG_FILTER_NEAREST, TG_WRAP_CLAMP},
      {"water", s->water.texture, TG_FILTER_NEAREST, TG_WRAP_CLAMP},
      {"flow", s->flow.texture, TG_FILTER_NEAREST, TG_WRAP_CLAMP},
      {"trails", s->trails.texture, TG_FILTER_NEAREST, TG_WRAP_CLAMP},
      {"droplets", s->droplets.texture, TG_FILTER_NEAREST, TG_WRAP_CLAMP},
      {"seen", s->own->seen.colour.id, TG_FILTER_NEAREST, TG_WRAP_CLAMP},
      {"seen_depth", s->own->seen.depth.id, TG_FILTER_NEAREST, TG_WRAP_CLAMP},
      {"palette", s->palette, TG_FILTER_LINEAR, TG_WRAP_CLAMP},
      {"light", s->own->light.texture.id, TG_FILTER_MIPMAP, TG_WRAP_CLAMP},
      {"wet", s->own->wet.texture.id, TG_FILTER_MIPMAP, TG_WRAP_CLAMP},
  };
  enum { SHARED = 15, MOST_EXTRA = 4 };
  tg_uniform uniforms[SHARED + MOST_EXTRA] = {
      TG_FLOATS("grid_size", (float)terrain->ground.size.width, (float)terrain->ground.size.height),
      TG_FLOAT_ARRAY("cell_size", terrain->cell, 2),
      TG_FLOATS("rise", terrain->rise),
      TG_FLOATS("lift", s->shot.lift),
      TG_FLOATS("relief", terrain->ground.relief),
      TG_FLOATS("tint_range", look->low - terrain->ground.lowest, look->high - terrain->ground.lowest),
      TG_FLOAT_ARRAY("water_range", s->water_range, 2),
      TG_FLOAT_ARRAY("sun", terrain->sun, 3),
      TG_FLOAT_ARRAY("view_projection", eye->view_projection, 16),
      TG_FLOAT_ARRAY("eye", eye->position, 3),
      TG_FLOAT_ARRAY("eye_forward", eye->forward, 3),
      TG_FLOATS("eye_right", eye->right[0] * eye->tangent[0], eye->right[1] * eye->tangent[0],
                eye->right[2] * eye->tangent[0]),
      TG_FLOATS("eye_up", eye->up[0] * eye->tangent[1], eye->up[1] * eye->tangent[1],
                eye->up[2] * eye->tangent[1]),
      TG_FLOATS("depths", s->shot.near, s->shot.distance, s->shot.far),
      TG_FLOATS("picture_size", (float)s->frame->width, (float)s->frame->height),
  };
  for (int i = 0; i < extra_count; i++) uniforms[SHARED + i] = extra[i];
  draw.program = &s->own->programs[program];
  draw.textures = textures;
  draw.texture_count = TG_COUNT(textures);
  draw.uniforms = uniforms;
  draw.uniform_count = SHARED + extra_count;
  return (program == PICTURE ? tg_draw_texels : tg_draw)(s->view->device, &draw, error);
}

static bool fill_map(const scene *s, int program, const map *filled, tg_error *error) {
  if (!run_pass(s, program, (tg_draw_desc){.target = &filled->target}, NULL, 0, error)) return false;
  tg_texture_make_mipmaps(s->view->device, &filled->texture);
  return true;
}

static bool refresh_maps(const scene *s, tg_error *error) {
  const tg_terrain *terrain = s->terrain;
  renderer *own = s->own;
  const float lit_for[] = {terrain->cell[0], terrain->cell[1], terrain->rise,
                           terrain->sun[0],  terrain->sun[1],  terrain->sun[2]};
  bool relight = own->ground_revision != terrain->ground.revision;
  if (relight) tg_texture_write(s->view->device, &own->ground, 0, own->ground.height, terrain->ground.cells);
  for (int i = 0; i < TG_COUNT(lit_for); i++) relight |= lit_for[i] != own->lit_for[i];
  if (relight && !fill_map(s, LIGHT, &own->light, error)) return false;
  own->ground_revision = terrain->ground.revision;
  memcpy(own->lit_for, lit_for, sizeof lit_for);

  const uint64_t stamp = s->view->sim->revision + 1;
  if (own->wet_stamp != stamp && !fill_map(s, WET, &own->wet, error)) return false;
  own->wet_stamp = stamp;
  return true;
}

// Cells from one vertex to the next. Shading has every cell's detail whatever this is.
static int mesh_stride(const scene *s) {
  const tg_terrain_shot *shot = &s->shot;
  const float pixels =
      s->terrain->cell[0] * (float)s->frame->height / (2 * shot->eye.tangent[1] * shot->distance);
  const float cells =
      (float)(shot->last[0] - shot->first[0] + 1) * (float)(shot->last[1] - shot->first[1] + 1);
  const float most = s->view->device->software ? MOST_QUADS_IN_SOFTWARE : MOST_QUADS;
  if (shot->lift == 0) return TG_MAX_SIDE; // flat land needs one quad
  return (int)fminf(fmaxf(fmaxf(roundf(QUAD_PIXELS / pixels), ceilf(sqrtf(cells / most))), 1), TG_MAX_SIDE);
}

static bool draw_land(const scene *s, tg_error *error) {
  const tg_terrain_shot *shot = &s->shot;
  if (shot->first[0] > shot->last[0] || shot->first[1] > shot->last[1]) return true;
  // The mesh starts on a multiple of the stride, so that it does not swim as the footprint moves.
  const int stride = mesh_stride(s);
  int first[2], quads[2];
  for (int axis = 0; axis < 2; axis++) {
    first[axis] = shot->first[axis] / stride;
    quads[axis] = shot->last[axis] / stride + 1 - first[axis];
  }
  tg_uniform mesh[] = {TG_INTS("first_quad", first[0], first[1]), TG_INTS("stride", stride),
                       TG_INTS("walls", 0)};
  tg_draw_desc draw = {.stand_in = &s->own->programs[LAYERS],
                       .target = &s->own->seen.target,
                       .primitive = TG_TRIANGLE_STRIP,
                       .vertex_count = 2 * quads[0] + 2,
                       .instance_count = quads[1],
                       .depth = TG_DEPTH_TEST_AND_WRITE,
                       .cull = TG_CULL_BACK};
  if (!run_pass(s, LAND, draw, mesh, TG_COUNT(mesh), error)) return false;
  if (shot->lift == 0) return true;

  const tg_size size = s->terrain->ground.size;
  mesh[2] = (tg_uniform)TG_INTS("walls", 1);
  draw.vertex_count = 2 * ((size.width > size.height ? size.width : size.height) / stride + 2);
  draw.instance_count = 4;
  draw.cull = TG_CULL_NONE;
  return run_pass(s, LAND, draw, mesh, TG_COUNT(mesh), error);
}

static bool draw_droplets(const scene *s, tg_error *error) {
  if (!s->droplets.components) return true;
  if (s->droplets.components != 4)
    return tg_fail(error, TG_ERROR_INPUT,
                   "view '%s': 'droplets' takes a vec4: a droplet's position, then its tail's",
                   s->view->decl->name);
  const int64_t all = (int64_t)s->droplets.width * s->droplets.height;
  const int count = all < MOST_DROPLETS ? (int)all : MOST_DROPLETS;
  const tg_draw_desc draw = {.target = &s->own->with_depth,
                             .vertex_count = 3 * count,
                             .depth = TG_DEPTH_TEST,
                             .blend = TG_BLEND_PREMULTIPLIED};
  return run_pass(s, DROPLETS, draw, &(tg_uniform)TG_FLOATS("count", (float)count), 1, error);
}

static bool fit_frame(tg_device *device, renderer *own, const tg_frame *frame, tg_error *error) {
  const tg_target *target = &own->with_depth;
  if (target->framebuffer && target->width == frame->width && target->height == frame->height) return true;
  tg_target_free(device, &own->with_depth);
  return tg_canvas_ensure(device, &own->seen, GL_RGBA32UI, frame->width, frame->height, true, error) &&
         tg_canvas_ensure(device, &own->picture, GL_RGBA8, frame->width, frame->height, false, error) &&
         tg_target_create(device, &own->with_depth, &own->picture.colour, 1, &own->seen.depth, error);
}

bool tg_terrain_draw(tg_view *view, const tg_frame *frame, tg_error *error) {
  const tg_terrain *terrain = view->state;
  if (!tg_terrain_update(view, error)) return false;
  renderer *own = terrain->renderer ? terrain->renderer : create_renderer(view, error);
  if (!own) return false;
  if (view->look.automatic) {
    view->look.low = terrain->ground.lowest;
    view->look.high = terrain->ground.lowest + terrain->ground.relief;
  }
  scene s = {.view = view, .terrain = terrain, .own = own, .frame = frame, .water_range = {0.01f, 1}};
  s.shot = tg_terrain_shoot(view, frame->aspect);
  if (!get_optional(&s, "water", &s.water, error) || !get_optional(&s, "flow", &s.flow, error) ||
      !get_optional(&s, "trails", &s.trails, error) || !get_optional(&s, "droplets", &s.droplets, error) ||
      !tg_view_numbers(view, "water_range", s.water_range, 2, error) ||
      !tg_view_get_palette(view, &s.palette, error) || !refresh_maps(&s, error) ||
      !fit_frame(view->device, own, frame, error))
    return false;
  tg_clear(view->device, &own->with_depth, (tg_rect){0}, (const float[4]){0}); // quicker than clearing `seen`
  return draw_land(&s, error) &&
         run_pass(&s, PICTURE, (tg_draw_desc){.target = &own->picture.target}, NULL, 0, error) &&
         draw_droplets(&s, error) &&
         tg_view_present(view, own->picture.colour.id, false, frame->target, error);
}
