#include "app/window/painter.h"

#include "os/os.h"

#include <math.h>

#define FONTS "/usr/share/fonts/"
#define WINDOWS_FONTS "C:/Windows/Fonts/"
#define MAC_FONTS "/System/Library/Fonts/Supplemental/"

// Best first. `size` evens out how large each looks.
static const struct family {
  const char *regular, *strong;
  float size;
} families[] = {
#ifdef _WIN32
    {WINDOWS_FONTS "segoeui.ttf", WINDOWS_FONTS "seguisb.ttf", 18},
#endif
    {FONTS "truetype/roboto/unhinted/RobotoTTF/Roboto-Regular.ttf",
     FONTS "truetype/roboto/unhinted/RobotoTTF/Roboto-Medium.ttf", 16},
    {FONTS "TTF/Roboto-Regular.ttf", FONTS "TTF/Roboto-Medium.ttf", 16},
    {FONTS "truetype/noto/NotoSans-Regular.ttf", FONTS "truetype/noto/NotoSans-Bold.ttf", 18},
    {FONTS "noto/NotoSans-Regular.ttf", FONTS "noto/NotoSans-Bold.ttf", 18},
    {FONTS "google-noto/NotoSans-Regular.ttf", FONTS "google-noto/NotoSans-Bold.ttf", 18},
    {FONTS "truetype/liberation/LiberationSans-Regular.ttf",
     FONTS "truetype/liberation/LiberationSans-Bold.ttf", 15},
    {FONTS "liberation-sans/LiberationSans-Regular.ttf", FONTS "liberation-sans/LiberationSans-Bold.ttf", 15},
    {FONTS "truetype/dejavu/DejaVuSans.ttf", FONTS "truetype/dejavu/DejaVuSans-Bold.ttf", 14},
    {FONTS "TTF/DejaVuSans.ttf", FONTS "TTF/DejaVuSans-Bold.ttf", 14},
    {MAC_FONTS "Arial.ttf", MAC_FONTS "Arial Bold.ttf", 15},
    {NULL, NULL, 13}};

static const char *const monospaced[] = {FONTS "truetype/dejavu/DejaVuSansMono.ttf",
                                         FONTS "TTF/DejaVuSansMono.ttf",
                                         FONTS "dejavu-sans-mono-fonts/DejaVuSansMono.ttf",
                                         FONTS "truetype/liberation/LiberationMono-Regular.ttf",
                                         MAC_FONTS "Andale Mono.ttf",
                                         WINDOWS_FONTS "consola.ttf",
                                         NULL};

static bool missing(const char *path) {
  FILE *file = path ? tg_os_open(path, TG_OS_READ) : NULL;
  if (file) fclose(file);
  return path && !file;
}

static ui_atlas load_fonts(float pixels_a_point) {
  const struct family *family = families;
  while (missing(family->regular) || missing(family->strong)) family++;
  const char *const *mono = monospaced;
  while (missing(*mono)) mono++;
  const char *const paths[UI_FONTS] = {family->regular, family->regular, family->strong, family->strong,
                                       *mono};
  const float size = family->size, sizes[UI_FONTS] = {size, size - 1.5f, size, 1.6f * size, 14};
  return ui_load_fonts(paths, sizes, pixels_a_point);
}

bool ui_painter_prepare(ui_painter *painter, tg_device *device, float pixels_a_point, tg_error *error) {
  const tg_program_desc shaders = {.vertex = "window/interface.vert", .fragment = "window/interface.frag"};
  if (!painter->program.id && !tg_program_load(device, &painter->program, &shaders, error)) return false;
  if (painter->pixels_a_point == pixels_a_point) return true;
  const ui_atlas atlas = load_fonts(pixels_a_point);
  tg_texture_free(device, &painter->atlas);
  painter->atlas = (tg_texture){.format = GL_RGBA8, .width = atlas.width, .height = atlas.height};
  if (!tg_texture_create(device, &painter->atlas, atlas.rgba, error)) return false;
  ui_set_atlas_texture(painter->atlas.id);
  painter->pixels_a_point = pixels_a_point;
  return true;
}

// The viewport does the clipping.
static bool draw_batch(const ui_painter *painter, tg_device *device, const ui_batch *batch,
                       const tg_target *target, tg_error *error) {
  const float scale = painter->pixels_a_point;
  const float left = fmaxf(roundf(batch->clip.x * scale), 0), top = fmaxf(roundf(batch->clip.y * scale), 0);
  const float right = fminf(roundf((batch->clip.x + batch->clip.width) * scale), (float)target->width);
  const float bottom = fminf(roundf((batch->clip.y + batch->clip.height) * scale), (float)target->height);
  if (right <= left || bottom <= top || !batch->count) return true;
  const tg_binding textures[] = {{.name = "vertices", .texture = painter->vertices.id},
                                 {.name = "picture", .texture = batch->texture, .filter = TG_FILTER_LINEAR}};
  const tg_uniform clip =
      TG_FLOATS("clip", left / scale, top / scale, (right - left) / scale, (bottom - top) / scale);
  const tg_draw_desc draw = {
      .program = &painter->program,
      .target = target,
      .viewport = {(int)left, target->height - (int)bottom, (int)(right - left), (int)(bottom - top)},
      .textures = textures,
      .texture_count = TG_COUNT(textures),
      .uniforms = &clip,
      .uniform_count = 1,
      .first_vertex = batch->first,
      .vertex_count = batch->count,
      .blend = TG_BLEND_PREMULTIPLIED};
  return tg_draw(device, &draw, error);
}

bool ui_painter_draw(ui_painter *painter, tg_device *device, const ui_mesh *mesh, const tg_target *target,
                     tg_error *error) {
  if (painter->vertices.height < mesh->rows) {
    tg_texture_free(device, &painter->vertices);
    painter->vertices = (tg_texture){.format = GL_RGBA32UI, .width = UI_MESH_ROW, .height = 2 * mesh->rows};
    if (!tg_texture_create(device, &painter->vertices, NULL, error)) return false;
  }
  tg_texture_write(device, &painter->vertices, 0, mesh->rows, mesh->vertices);
  for (int i = 0; i < mesh->batch_count; i++)
    if (!draw_batch(painter, device, &mesh->batches[i], target, error)) return false;
  return true;
}

void ui_painter_free(ui_painter *painter, tg_device *device) {
  tg_program_free(device, &painter->program);
  tg_texture_free(device, &painter->atlas);
  tg_texture_free(device, &painter->vertices);
}
