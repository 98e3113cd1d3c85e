#include "gl/host.h"

#include "gl/host_modes.h"

#include <stdlib.h>

enum { DESKTOP_SWITCHES = 14, COMPATIBILITY_SWITCHES = 4 };

// clang-format off
static const GLenum all_switches[] = {
    GL_BLEND, GL_CULL_FACE, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_SCISSOR_TEST, GL_DITHER, GL_POLYGON_OFFSET_FILL,
    GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_COVERAGE, GL_RASTERIZER_DISCARD,
    // Desktop only:
    TG_GL_COLOR_LOGIC_OP, TG_GL_FRAMEBUFFER_SRGB, TG_GL_PROGRAM_POINT_SIZE, TG_GL_POLYGON_SMOOTH,
    TG_GL_DEPTH_CLAMP, TG_GL_CUBE_MAP_SEAMLESS,
    TG_GL_CLIP_DISTANCE0, TG_GL_CLIP_DISTANCE0 + 1, TG_GL_CLIP_DISTANCE0 + 2, TG_GL_CLIP_DISTANCE0 + 3,
    TG_GL_CLIP_DISTANCE0 + 4, TG_GL_CLIP_DISTANCE0 + 5, TG_GL_CLIP_DISTANCE0 + 6, TG_GL_CLIP_DISTANCE0 + 7,
    // Only in its compatibility profile:
    TG_GL_ALPHA_TEST, TG_GL_POINT_SMOOTH, TG_GL_POINT_SPRITE, TG_GL_POLYGON_STIPPLE};

static const struct { GLenum name; GLint standard; } pixel_store[] = {
    {GL_PACK_ALIGNMENT, 4}, {GL_PACK_ROW_LENGTH, 0}, {GL_PACK_SKIP_ROWS, 0}, {GL_PACK_SKIP_PIXELS, 0},
    {GL_UNPACK_ALIGNMENT, 4}, {GL_UNPACK_ROW_LENGTH, 0}, {GL_UNPACK_SKIP_ROWS, 0}, {GL_UNPACK_SKIP_PIXELS, 0},
    {GL_UNPACK_IMAGE_HEIGHT, 0}, {GL_UNPACK_SKIP_IMAGES, 0}};

static const struct { GLenum target, binding; int version; } buffers[] = {
    {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING, 30},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING, 30},
    {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, 30},
    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING, 30},
    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING, 30},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, 30},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, 31},
    {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING, 31}};

static const GLenum blend_names[] = {GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA, GL_BLEND_DST_ALPHA,
                                     GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};

static const GLenum image_names[] = {GL_IMAGE_BINDING_NAME, GL_IMAGE_BINDING_LEVEL, GL_IMAGE_BINDING_LAYERED,
                                     GL_IMAGE_BINDING_LAYER, GL_IMAGE_BINDING_ACCESS, GL_IMAGE_BINDING_FORMAT};
// clang-format on

typedef struct buffer_slot {
  GLint buffer;
  GLint64 start, size;
} buffer_slot;

typedef struct blend_state {
  GLboolean enabled, mask[4];
  GLint values[TG_COUNT(blend_names)];
} blend_state;

struct tg_host_state {
  GLboolean switches[TG_COUNT(all_switches)], depth_mask;
  GLint pixel_store[TG_COUNT(pixel_store)], buffers[TG_COUNT(buffers)];
  GLint program, vertex_array, draw_framebuffer, read_framebuffer, renderbuffer, active_texture;
  GLint viewport[4], scissor[4], depth_function, cull_face, front_face;
  GLfloat depth_range[2], line_width;
  tg_host_modes modes;
  blend_state blend[TG_MAX_COLOURS]; // of each draw buffer
  int blend_count;
  struct {
    GLint texture, array, cube, sampler;
  } units[TG_MAX_UNITS];
  buffer_slot uniform_slots[TG_MAX_UNIFORM_SLOTS], storage_slots[TG_MAX_BUFFER_SLOTS];
  GLint storage_slot_count, images[TG_MAX_IMAGE_SLOTS][TG_COUNT(image_names)];
};

tg_host_state *tg_host_state_create(const tg_device *device, const tg_device_desc *desc) {
  tg_host_state *state = calloc(1, sizeof *state);
  if (TG_NATIVE_GL && state) tg_host_modes_load(device, desc, &state->modes);
  return state;
}

int tg_draw_switches(const tg_device *device, const GLenum **switches) {
  *switches = all_switches;
  return TG_COUNT(all_switches) - (device->desktop ? 0 : DESKTOP_SWITCHES) -
         (device->compatibility ? 0 : COMPATIBILITY_SWITCHES);
}

// Each draw buffer has its own switch and mask from ES 3.2 and OpenGL 3.0 on, but its own function only from
// ES 3.2 and OpenGL 4.0 on.
static bool has_functions_apart(const tg_device *device) {
  return device->version >= 32 || device->desktop >= 40;
}

static void save_blending(const tg_device *device, tg_host_state *state) {
  blend_state *blend = state->blend;
  const GladGLES2Context *gl = &device->gl;
  gl->GetBooleanv(GL_COLOR_WRITEMASK, blend->mask);
  for (int i = 0; i < TG_COUNT(blend_names); i++) gl->GetIntegerv(blend_names[i], &blend->values[i]);
  if (device->version >= 32 || device->desktop) gl->GetIntegerv(GL_MAX_DRAW_BUFFERS, &state->blend_count);
  if (state->blend_count > TG_MAX_COLOURS) state->blend_count = TG_MAX_COLOURS;
  for (int target = 1; target < state->blend_count; target++) {
    blend[target].enabled = gl->IsEnabledi(GL_BLEND, target);
    gl->GetBooleani_v(GL_COLOR_WRITEMASK, target, blend[target].mask);
    for (int i = 0; has_functions_apart(device) && i < TG_COUNT(blend_names); i++)
      gl->GetIntegeri_v(blend_names[i], target, &blend[target].values[i]);
  }
}

static void restore_blending(const tg_device *device, const tg_host_state *state) {
  const blend_state *blend = state->blend;
  const GladGLES2Context *gl = &device->gl;
  gl->ColorMask(blend->mask[0], blend->mask[1], blend->mask[2], blend->mask[3]);
  gl->BlendFuncSeparate(blend->values[0], blend->values[1], blend->values[2], blend->values[3]);
  gl->BlendEquationSeparate(blend->values[4], blend->values[5]);
  for (int target = 1; target < state->blend_count; target++) {
    const blend_state *b = &blend[target];
    (b->enabled ? gl->Enablei : gl->Disablei)(GL_BLEND, target);
    gl->ColorMaski(target, b->mask[0], b->mask[1], b->mask[2], b->mask[3]);
    if (!has_functions_apart(device)) continue;
    gl->BlendFuncSeparatei(target, b->values[0], b->values[1], b->values[2], b->values[3]);
    gl->BlendEquationSeparatei(target, b->values[4], b->values[5]);
  }
}

static void save_slots(const GladGLES2Context *gl, buffer_slot *slots, int count, GLenum binding,
                       GLenum start, GLenum size) {
  for (int i = 0; i < count; i++) {
    gl->GetIntegeri_v(binding, i, &slots[i].buffer);
    gl->GetInteger64i_v(start, i, &slots[i].start);
    gl->GetInteger64i_v(size, i, &slots[i].size);
  }
}

static void restore_slots(const GladGLES2Context *gl, const buffer_slot *slots, int count, GLenum target) {
  for (int i = 0; i < count; i++) {
    if (slots[i].buffer && slots[i].size)
      gl->BindBufferRange(target, i, slots[i].buffer, (GLintptr)slots[i].start, (GLsizeiptr)slots[i].size);
    else
      gl->BindBufferBase(target, i, slots[i].buffer);
  }
}

static void save_bindings(const tg_device *device, tg_host_state *state) {
  const GladGLES2Context *gl = &device->gl;
  gl->GetIntegerv(GL_CURRENT_PROGRAM, &state->program);
  gl->GetIntegerv(GL_VERTEX_ARRAY_BINDING, &state->vertex_array);
  gl->GetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &state->draw_framebuffer);
  gl->GetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &state->read_framebuffer);
  gl->GetIntegerv(GL_RENDERBUFFER_BINDING, &state->renderbuffer);
  gl->GetIntegerv(GL_ACTIVE_TEXTURE, &state->active_texture);
  for (int i = TG_MAX_UNITS - 1; i >= 0; i--) {
    gl->ActiveTexture(GL_TEXTURE0 + i);
    gl->GetIntegerv(GL_TEXTURE_BINDING_2D, &state->units[i].texture);
    gl->GetIntegerv(GL_TEXTURE_BINDING_2D_ARRAY, &state->units[i].array);
    gl->GetIntegerv(GL_TEXTURE_BINDING_CUBE_MAP, &state->units[i].cube);
    gl->GetIntegerv(GL_SAMPLER_BINDING, &state->units[i].sampler);
  }
  for (int i = 0; i < TG_COUNT(buffers); i++)
    if (device->version >= buffers[i].version) gl->GetIntegerv(buffers[i].binding, &state->buffers[i]);
  save_slots(gl, state->uniform_slots, TG_MAX_UNIFORM_SLOTS, GL_UNIFORM_BUFFER_BINDING,
             GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE);
  if (device->version < 31) return;

  gl->GetIntegerv(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS, &state->storage_slot_count);
  if (state->storage_slot_count > TG_MAX_BUFFER_SLOTS) state->storage_slot_count = TG_MAX_BUFFER_SLOTS;
  save_slots(gl, state->storage_slots, state->storage_slot_count, GL_SHADER_STORAGE_BUFFER_BINDING,
             GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE);
  for (int unit = 0; unit < TG_MAX_IMAGE_SLOTS; unit++)
    for (int i = 0; i < TG_COUNT(image_names); i++)
      gl->GetIntegeri_v(image_names[i], unit, &state->images[unit][i]);
}

// The host may still hold the name of a texture, such as a field's, that we have since deleted. Binding that
// name would make a new object.
static GLuint live_texture(const GladGLES2Context *gl, GLint name) {
  return name && gl->IsTexture(name) ? name : 0;
}

static void restore_bindings(const tg_device *device, const tg_host_state *state) {
  const GladGLES2Context *gl = &device->gl;
  gl->UseProgram(state->program && gl->IsProgram(state->program) ? state->program : 0);
  gl->BindVertexArray(state->vertex_array);
  gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, state->draw_framebuffer);
  gl->BindFramebuffer(GL_READ_FRAMEBUFFER, state->read_framebuffer);
  gl->BindRenderbuffer(GL_RENDERBUFFER, state->renderbuffer);
  for (int i = 0; i < TG_MAX_UNITS; i++) {
    gl->ActiveTexture(GL_TEXTURE0 + i);
    gl->BindTexture(GL_TEXTURE_2D, live_texture(gl, state->units[i].texture));
    gl->BindTexture(GL_TEXTURE_2D_ARRAY, state->units[i].array);
    gl->BindTexture(GL_TEXTURE_CUBE_MAP, state->units[i].cube);
    gl->BindSampler(i, state->units[i].sampler);
  }
  gl->ActiveTexture(state->active_texture);
  restore_slots(gl, state->uniform_slots, TG_MAX_UNIFORM_SLOTS, GL_UNIFORM_BUFFER);
  restore_slots(gl, state->storage_slots, state->storage_slot_count, GL_SHADER_STORAGE_BUFFER);
  for (int unit = 0; device->version >= 31 && unit < TG_MAX_IMAGE_SLOTS; unit++) {
    const GLint *image = state->images[unit];
    if (image[0])
      gl->BindImageTexture(unit, image[0], image[1], image[2], image[3], image[4], image[5]);
    else
      gl->BindImageTexture(unit, 0, 0, GL_FALSE, 0, GL_READ_ONLY, GL_R32UI);
  }
  // Last, because binding a slot also binds its general target.
  for (int i = 0; i < TG_COUNT(buffers); i++)
    if (device->version >= buffers[i].version) gl->BindBuffer(buffers[i].target, state->buffers[i]);
}

void tg_host_state_save(tg_device *device) {
  const GladGLES2Context *gl = &device->gl;
  tg_host_state *state = device->host;
  const GLenum *switches;
  for (int i = tg_draw_switches(device, &switches) - 1; i >= 0; i--)
    state->switches[i] = gl->IsEnabled(switches[i]);
  save_blending(device, state);
  save_bindings(device, state);
  gl->GetIntegerv(GL_VIEWPORT, state->viewport);
  gl->GetIntegerv(GL_SCISSOR_BOX, state->scissor);
  gl->GetIntegerv(GL_DEPTH_FUNC, &state->depth_function);
  gl->GetBooleanv(GL_DEPTH_WRITEMASK, &state->depth_mask);
  gl->GetFloatv(GL_DEPTH_RANGE, state->depth_range);
  gl->GetIntegerv(GL_CULL_FACE_MODE, &state->cull_face);
  gl->GetIntegerv(GL_FRONT_FACE, &state->front_face);
  gl->GetFloatv(GL_LINE_WIDTH, &state->line_width);
  for (int i = 0; i < TG_COUNT(pixel_store); i++) {
    gl->GetIntegerv(pixel_store[i].name, &state->pixel_store[i]);
    gl->PixelStorei(pixel_store[i].name, pixel_store[i].standard);
  }
  if (TG_NATIVE_GL) tg_host_modes_save(device, &state->modes);
  gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

void tg_host_state_restore(tg_device *device) {
  const GladGLES2Context *gl = &device->gl;
  const tg_host_state *state = device->host;
  const GLenum *switches;
  for (int i = tg_draw_switches(device, &switches) - 1; i >= 0; i--)
    (state->switches[i] ? gl->Enable : gl->Disable)(switches[i]);
  restore_blending(device, state);
  restore_bindings(device, state);
  gl->Viewport(state->viewport[0], state->viewport[1], state->viewport[2], state->viewport[3]);
  gl->Scissor(state->scissor[0], state->scissor[1], state->scissor[2], state->scissor[3]);
  gl->DepthFunc(state->depth_function);
  gl->DepthMask(state->depth_mask);
  gl->DepthRangef(state->depth_range[0], state->depth_range[1]);
  gl->CullFace(state->cull_face);
  gl->FrontFace(state->front_face);
  gl->LineWidth(state->line_width);
  for (int i = 0; i < TG_COUNT(pixel_store); i++) gl->PixelStorei(pixel_store[i].name, state->pixel_store[i]);
  if (TG_NATIVE_GL) tg_host_modes_restore(device, &state->modes);
}
