// Questions about whole fields that are answered on the device, a block of cells to a fragment.
#include "fragment/loop.h"
#include "fragment/user.h"

#include <stdlib.h>

enum { ALL_CHANNELS = 15 };

static tg_size blocks_of(tg_size size) {
  return tg_flat_size((size.width + TG_SCAN_BLOCK - 1) / TG_SCAN_BLOCK,
                      (size.height + TG_SCAN_BLOCK - 1) / TG_SCAN_BLOCK);
}

// Makes a surface with `lanes` texels for each block of any grid.
static bool ensure_blocks(tg_fragment *self, tg_surface *surface, int lanes, tg_error *error) {
  tg_size most = tg_flat_size(1, 1);
  for (int grid = 0; grid < self->model->grid_count; grid++) {
    const tg_size blocks = blocks_of(tg_fragment_texels(self, grid));
    if (blocks.width > most.width) most.width = blocks.width;
    if (blocks.height > most.height) most.height = blocks.height;
  }
  most.width *= lanes;
  return tg_surface_ensure(self->device, surface, GL_RGBA32UI, most, error);
}

static tg_rect rect_of(const tg_fragment *self, int texture, int lanes) {
  const tg_size blocks = blocks_of(tg_fragment_texels(self, self->layout.textures[texture].grid));
  return (tg_rect){0, 0, lanes * blocks.width, blocks.height};
}

// `draw` gives the target, the viewport and at most one uniform.
static bool scan(tg_fragment *self, tg_fixed_program which, int texture, tg_draw_desc draw, tg_error *error) {
  const tg_surface *front = tg_fragment_front(self, texture, error);
  if (!front) return false;
  const tg_binding source = {.name = "source", .texture = front->texture.id};
  draw.program = tg_fragment_fixed_program(self, which, self->format, GL_RGBA32UI, error);
  tg_uniform uniforms[2] = {
      TG_INTS("cells", (int)tg_size_cells(self->sizes[self->layout.textures[texture].grid]))};
  if (draw.uniform_count++) uniforms[1] = *draw.uniforms;
  draw.uniforms = uniforms;
  draw.textures = &source;
  draw.texture_count = 1;
  return draw.program && tg_draw(self->device, &draw, error);
}

// Reads a rectangle, and sums its even texels and its odd ones, channel by channel.
static bool sum_texels(tg_fragment *self, const tg_target *target, tg_rect rect, tg_digest sums[4],
                       tg_error *error) {
  const size_t count = (size_t)rect.width * (size_t)rect.height;
  uint32_t(*texels)[4] = malloc(count * sizeof *texels);
  const bool ok = texels ? tg_target_read(self->device, target, rect, texels, error) : tg_fail_memory(error);
  for (size_t i = 0; ok && i < count; i++)
    for (int channel = 0; channel < 4; channel++) sums[channel].lane[i % 2] += texels[i][channel];
  free(texels);
  return ok;
}

bool tg_fragment_digest(tg_executor *executor, const int *fields, int count, tg_digest *digests,
                        tg_error *error) {
  tg_fragment *self = (tg_fragment *)executor;
  if (!tg_loop_unpack(self, error) || !ensure_blocks(self, &self->digests, 2, error)) return false;
  bool done[TG_MAX_FIELDS] = {false};
  for (int i = 0; i < count; i++) {
    const int texture = self->layout.places[fields[i]].texture;
    if (done[texture]) continue;
    done[texture] = true;
    const tg_uniform raw = TG_INTS("raw", tg_model_is_raw(self->model));
    const tg_draw_desc draw = {.target = &self->digests.target,
                               .viewport = rect_of(self, texture, 2),
                               .uniforms = &raw,
                               .uniform_count = 1};
    tg_digest sums[4] = {0};
    if (!scan(self, TG_FIXED_DIGEST, texture, draw, error) ||
        !sum_texels(self, draw.target, draw.viewport, sums, error))
      return false;
    for (int k = i; k < count; k++)
      if (self->layout.places[fields[k]].texture == texture)
        digests[k] = sums[self->layout.places[fields[k]].channel];
  }
  return true;
}

bool tg_fragment_mark(tg_fragment *self, int texture, unsigned channels, tg_error *error) {
  uint32_t exponents[4] = {0}, any = 0;
  for (int channel = 0; channel < self->layout.textures[texture].count; channel++)
    if (channels >> channel & 1) any = exponents[channel] = TG_EXPONENT_BITS;
  if (!any) return true;
  const tg_uniform uniform = {"exponents", GL_UNSIGNED_INT, exponents, 4};
  const tg_draw_desc draw = {.target = &self->marks.target,
                             .viewport = rect_of(self, texture, 1),
                             .uniforms = &uniform,
                             .uniform_count = 1};
  return ensure_blocks(self, &self->marks, 1, error) && scan(self, TG_FIXED_NONFINITE, texture, draw, error);
}

bool tg_fragment_watch(tg_fragment *self, const tg_stage *stage, tg_error *error) {
  // `hides_nan` is known from the model's rule, which a user's shader need not follow.
  const tg_user_pass *user = self->stages[stage->id].user;
  for (int i = 0; user && i < user->texture_count; i++)
    if (user->textures[i] >= 0 && !tg_fragment_mark(self, user->textures[i], ALL_CHANNELS, error))
      return false;
  const tg_field_set written = tg_kernel_access(&stage->kernel).writes;
  for (int index = 0; index < self->layout.state_texture_count; index++) {
    const tg_field_texture *texture = &self->layout.textures[index];
    unsigned channels = 0;
    for (int i = 0; i < texture->count; i++)
      if (tg_set_has(&written, texture->fields[i]) && self->model->fields[texture->fields[i]].hides_nan)
        channels |= 1u << i;
    if (!tg_fragment_mark(self, index, channels, error)) return false;
  }
  return true;
}

bool tg_fragment_nonfinite(tg_executor *executor, bool *found, tg_error *error) {
  tg_fragment *self = (tg_fragment *)executor;
  if (!tg_loop_unpack(self, error) || !ensure_blocks(self, &self->marks, 1, error)) return false;
  for (int texture = 0; texture < self->layout.state_texture_count; texture++) {
    const tg_ping_pong *pair = &self->pairs[texture];
    if (pair->surfaces[pair->front].texture.id && !tg_fragment_mark(self, texture, ALL_CHANNELS, error))
      return false;
  }
  const tg_target *marks = &self->marks.target;
  tg_digest sums[4] = {0};
  if (!sum_texels(self, marks, tg_target_rect(marks, (tg_rect){0}), sums, error)) return false;
  *found = sums->lane[0] || sums->lane[1];
  if (*found) tg_clear(self->device, marks, (tg_rect){0}, (const float[4]){0});
  return true;
}
