// A view's life, and the way from a kind's picture to a framebuffer or to memory.
#include "base/base.h"
#include "view/private.h"

#include <math.h>
#include <stdlib.h>

#define MAX_SUPERSAMPLED_PIXELS (2560 * 1440)

#define RENDERER(constant, name, ...) &tg_##name##_view,
static const tg_view_renderer *const renderers[] = {TG_VIEW_KINDS(RENDERER)};

static bool start(tg_view *view, const tg_view_desc *desc, tg_error *error) {
  if (!tg_view_resolve(view, desc->name, error)) return false;
  view->renderer = renderers[view->decl->kind];
  view->private_->caches = calloc((size_t)view->decl->setting_count + 1, sizeof(tg_setting_cache));
  if (!view->private_->caches) return tg_fail_memory(error);
  if (!tg_view_look_start(view, desc, error)) return false;
  view->state = calloc(1, view->renderer->state_size + 1);
  if (!view->state) return tg_fail_memory(error);
  if (view->renderer->create && !view->renderer->create(view, error)) return false;
  tg_view_home(view);
  return tg_figure_follow(view, error);
}

static tg_view *create(const tg_view_desc *desc, const tg_view *outer, tg_error *error) {
  struct both {
    tg_view view;
    struct tg_view_private own;
  } *both = calloc(1, sizeof *both);
  if (!both) {
    tg_fail_memory(error);
    return NULL;
  }
  tg_view *view = &both->view;
  *view = (tg_view){.sim = desc->sim, .device = desc->sim->device, .scale = 1, .private_ = &both->own};
  both->own.inset = outer;
  if (start(view, desc, error)) return view;
  tg_view_destroy(view);
  return NULL;
}

tg_view *tg_view_create_inset(tg_view *outer, const char *name, tg_error *error) {
  const struct tg_view_private *own = outer->private_;
  const tg_view_desc desc = {.sim = outer->sim,
                             .name = name,
                             .low = own->range_given ? outer->look.low : 0,
                             .high = own->range_given ? outer->look.high : 0,
                             .lettering = own->lettering};
  tg_view *view = create(&desc, outer, error);
  if (view && own->palette_given) view->look.palette = outer->look.palette;
  return view;
}

tg_view *tg_view_create_sized(const tg_view_desc *desc, const tg_abi *abi, tg_error *error) {
  tg_view_desc wanted;
  if (!TG_GIVEN(desc, error) || !TG_STRUCT_IN(view_desc, &wanted, desc, abi, error)) return NULL;
  TG_DEFAULT_FLOAT_MODE;
  if (!wanted.sim) {
    tg_error_set(error, TG_ERROR_INPUT, "a view needs a simulation");
    return NULL;
  }
  return create(&wanted, NULL, error);
}

void tg_view_destroy(tg_view *view) {
  if (!view) return;
  struct tg_view_private *own = view->private_;
  tg_device *device = view->device;
  const bool entered = device && tg_device_enter(device, NULL);
  if (!entered) view->device = NULL; // its objects went with its context
  if (view->state && view->renderer->destroy) view->renderer->destroy(view);
  tg_view_free_caches(view);
  tg_sketch_free(&own->sketch);
  if (entered) {
    tg_texture_free(device, &own->palette);
    tg_texture_free(device, &own->sketch_texture);
    tg_canvas_free(device, &own->scene);
    tg_canvas_free(device, &own->picture);
    tg_canvas_free(device, &own->output);
    tg_program_free(device, &own->present);
    tg_device_leave(device);
  }
  if (own->owns_device) tg_device_destroy(device);
  free(view->state);
  free(view);
}

void tg_view_size(const tg_view *view, int *width, int *height) {
  tg_size size = {0};
  if (view && tg_view_is_figure(view))
    size = tg_figure_size(view);
  else if (view)
    size = view->renderer->size ? view->renderer->size(view) : tg_flat_size(1280, 720);
  if (width) *width = size.width;
  if (height) *height = size.height;
}

void tg_view_forget(tg_view *view) { view->private_->drawn = false; }

/* ---- Drawing ---- */

static bool begin_frame(tg_view *view, int width, int height, float elapsed, tg_frame *frame,
                        tg_error *error) {
  if (width < 1 || height < 1 || width > TG_MAX_SIDE || height > TG_MAX_SIDE ||
      (int64_t)width * height > TG_MAX_CELLS)
    return tg_fail(error, TG_ERROR_INPUT, "a picture cannot be %d x %d", width, height);
  *frame = (tg_frame){.width = width,
                      .height = height,
                      .aspect = (float)width / (float)height,
                      .elapsed = elapsed > 0 ? elapsed : 0,
                      .fresh = !view->private_->drawn};
  view->private_->drawn = true;
  view->private_->schedule_ran = false;
  return tg_view_look_follow(view, error) && tg_figure_follow(view, error);
}

bool tg_view_present(tg_view *view, GLuint texture, bool flip, const tg_target *target, tg_error *error) {
  return tg_view_present_as(view, texture, (tg_present){.flip = flip}, target, error);
}

bool tg_view_present_as(tg_view *view, GLuint texture, tg_present how, const tg_target *target,
                        tg_error *error) {
  tg_program *program = &view->private_->present;
  if (!program->id &&
      !tg_program_load(view->device, program, &(tg_program_desc){.fragment = "view/present.frag"}, error))
    return false;
  const tg_draw_desc draw = {
      .program = program,
      .target = target,
      .textures = &(tg_binding){"picture", texture, TG_FILTER_LINEAR, TG_WRAP_CLAMP},
      .texture_count = 1,
      .uniforms = (const tg_uniform[]){TG_INTS("flip", how.flip), TG_INTS("opaque", !how.over)},
      .uniform_count = 2,
      .viewport = how.place,
      .blend = how.over ? TG_BLEND_PREMULTIPLIED : TG_BLEND_NONE};
  return tg_draw(view->device, &draw, error);
}

static int scaled(int side, float scale) { return (int)fmaxf(1, roundf((float)side * scale)); }

bool tg_view_draw_kind(tg_view *view, tg_frame frame, const tg_target *target, float scale, tg_error *error) {
  const int longest = frame.width > frame.height ? frame.width : frame.height;
  scale = fminf(fminf(scale, 2), (float)view->device->limits.texture_size / (float)longest);
  frame.width = scaled(frame.width, scale);
  frame.height = scaled(frame.height, scale);
  const bool direct =
      frame.width == target->width && frame.height == target->height && !view->renderer->needs_depth;
  tg_canvas *scene = &view->private_->scene;
  if (!direct && !tg_canvas_ensure(view->device, scene, GL_RGBA8, frame.width, frame.height,
                                   view->renderer->needs_depth, error))
    return false;
  frame.target = direct ? target : &scene->target;
  return view->renderer->draw(view, &frame, error) &&
         (direct || tg_view_present(view, scene->colour.id, false, target, error));
}

bool tg_view_draw(tg_view *view, unsigned framebuffer, int width, int height, float elapsed,
                  tg_error *error) {
  if (!TG_GIVEN(view, error)) return false;
  TG_DEFAULT_FLOAT_MODE;
  if (!view->sim->device)
    return tg_fail(error, TG_ERROR_INPUT,
                   "drawing into a framebuffer needs a simulation that was given a device");
  if (!tg_device_enter(view->device, error)) return false;
  const tg_target target = {.framebuffer = framebuffer, .width = width, .height = height};
  tg_frame frame;
  const bool ok = begin_frame(view, width, height, elapsed, &frame, error) &&
                  (tg_view_is_figure(view) ? tg_figure_draw(view, &frame, &target, error)
                                           : tg_view_draw_kind(view, frame, &target, view->scale, error));
  tg_device_leave(view->device);
  return ok;
}

static void flip_rows(uint8_t *rgba, int width, int height) {
  const size_t stride = 4 * (size_t)width;
  for (int y = 0; y < height / 2; y++) {
    uint8_t *top = rgba + y * stride, *bottom = rgba + (height - 1 - y) * stride;
    for (size_t i = 0; i < stride; i++) {
      const uint8_t byte = top[i];
      top[i] = bottom[i];
      bottom[i] = byte;
    }
  }
}

static bool render_on_device(tg_view *view, const tg_frame *frame, uint8_t *rgba, tg_error *error) {
  if (!view->device) {
    view->device = tg_device_create(NULL, error);
    if (!view->device) {
      tg_error_prefix(error, "a %s view needs OpenGL, though a single field does not: ",
                      tg_view_kinds[view->decl->kind].name);
      return false;
    }
    view->private_->owns_device = true;
  }
  if (!tg_device_enter(view->device, error)) return false;
  const bool supersample =
      view->renderer->supersample && frame->width * frame->height <= MAX_SUPERSAMPLED_PIXELS;
  tg_canvas *output = &view->private_->output;
  const bool ok =
      tg_canvas_ensure(view->device, output, GL_RGBA8, frame->width, frame->height, false, error) &&
      tg_view_draw_kind(view, *frame, &output->target, supersample ? 2 : 1, error) &&
      tg_target_read(view->device, &output->target, (tg_rect){0}, rgba, error) &&
      tg_device_check(view->device, "drawing a view", error);
  tg_device_leave(view->device);
  if (ok) flip_rows(rgba, frame->width, frame->height);
  return ok;
}

bool tg_view_render_kind(tg_view *view, const tg_frame *frame, uint8_t *rgba, tg_error *error) {
  return view->renderer->paint ? view->renderer->paint(view, frame, rgba, error)
                               : render_on_device(view, frame, rgba, error);
}

bool tg_view_render(tg_view *view, int width, int height, float elapsed, uint8_t *rgba, tg_error *error) {
  if (!TG_GIVEN(view, error) || !TG_GIVEN(rgba, error)) return false;
  TG_DEFAULT_FLOAT_MODE;
  tg_frame frame;
  if (!begin_frame(view, width, height, elapsed, &frame, error)) return false;
  return (tg_view_is_figure(view) ? tg_figure_render : tg_view_render_kind)(view, &frame, rgba, error);
}
