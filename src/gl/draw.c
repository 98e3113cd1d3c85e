#include "gl/draw.h"

#include "gl/host.h"

#include <string.h>

// Puts every switch and mask in its plain position.
static void bind_target(tg_device *device, const tg_target *target, unsigned keep_channels) {
  const GladGLES2Context *gl = &device->gl;
  const GLenum *switches;
  for (int i = tg_draw_switches(device, &switches) - 1; i >= 0; i--) gl->Disable(switches[i]);
  gl->BindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
  gl->ColorMask(!(keep_channels & 1), !(keep_channels & 2), !(keep_channels & 4), !(keep_channels & 8));
}

static void set_blend(const GladGLES2Context *gl, tg_blend blend) {
  if (blend == TG_BLEND_NONE) return;
  const bool over = blend == TG_BLEND_ALPHA || blend == TG_BLEND_PREMULTIPLIED;
  const GLenum target = over ? GL_ONE_MINUS_SRC_ALPHA : GL_ONE;
  gl->Enable(GL_BLEND);
  gl->BlendEquation(blend == TG_BLEND_MAX ? GL_MAX : GL_FUNC_ADD);
  if (blend == TG_BLEND_DIM) {
    gl->BlendColor(0, 0, 0, TG_DIMMING);
    gl->BlendFuncSeparate(GL_ZERO, GL_CONSTANT_ALPHA, GL_ZERO, GL_ZERO);
  } else {
    gl->BlendFuncSeparate(blend == TG_BLEND_ALPHA ? GL_SRC_ALPHA : GL_ONE, target, GL_ONE, target);
  }
}

static void set_rasteriser(tg_device *device, const tg_draw_desc *desc) {
  const GladGLES2Context *gl = &device->gl;
  const tg_rect viewport = tg_target_rect(desc->target, desc->viewport);
  gl->Viewport(viewport.x, viewport.y, viewport.width, viewport.height);
  gl->DepthRangef(0, 1);
  gl->FrontFace(GL_CCW);
  if (desc->depth != TG_DEPTH_NONE) {
    gl->Enable(GL_DEPTH_TEST);
    gl->DepthFunc(GL_LEQUAL);
    gl->DepthMask(desc->depth == TG_DEPTH_TEST_AND_WRITE);
  }
  if (desc->cull != TG_CULL_NONE) {
    gl->Enable(GL_CULL_FACE);
    gl->CullFace(desc->cull == TG_CULL_BACK ? GL_BACK : GL_FRONT);
  }
  if (desc->primitive == TG_LINES || desc->primitive == TG_LINE_STRIP) gl->LineWidth(1);
  if (!TG_NATIVE_GL || !device->desktop) return;
  // In ES these are always on.
  gl->Enable(TG_GL_CUBE_MAP_SEAMLESS);
  if (desc->primitive == TG_POINTS) gl->Enable(TG_GL_PROGRAM_POINT_SIZE);
  if (desc->primitive == TG_POINTS && device->compatibility) gl->Enable(TG_GL_POINT_SPRITE);
}

GLuint tg_sampler_create(tg_device *device, tg_filter filter, tg_wrap wrap_x, tg_wrap wrap_y) {
  static const GLint minify[] = {GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR};
  static const GLint wraps[] = {GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT};
  const GladGLES2Context *gl = &device->gl;
  GLuint sampler = 0;
  gl->GenSamplers(1, &sampler);
  gl->SamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, minify[filter]);
  gl->SamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, filter == TG_FILTER_NEAREST ? GL_NEAREST : GL_LINEAR);
  gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_S, wraps[wrap_x]);
  gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_T, wraps[wrap_y]);
  return sampler;
}

static bool is_attached(const tg_target *target, GLuint texture) {
  for (int i = 0; i < target->colour_count; i++)
    if (target->colours[i] == texture) return true;
  return target->depth == texture;
}

static bool bind_texture(tg_device *device, const tg_draw_desc *desc, const tg_program_uniform *uniform,
                         int unit, tg_error *error) {
  const GladGLES2Context *gl = &device->gl;
  const tg_binding *binding = NULL;
  for (int i = 0; i < desc->texture_count && !binding; i++)
    if (strcmp(desc->textures[i].name, uniform->name) == 0) binding = &desc->textures[i];
  if (!binding || !binding->texture)
    return tg_fail(error, TG_ERROR_INPUT, "a draw gives no texture for '%s'", uniform->name);
  if (is_attached(desc->target, binding->texture))
    return tg_fail(error, TG_ERROR_INPUT, "a draw would sample its own target, through '%s'", uniform->name);
  if (unit >= TG_MAX_UNITS)
    return tg_fail(error, TG_ERROR_DEVICE, "a draw samples more than %d textures", TG_MAX_UNITS);

  GLuint *shared = &device->samplers[binding->filter][binding->wrap];
  if (!*shared) *shared = tg_sampler_create(device, binding->filter, binding->wrap, binding->wrap);
  const bool layered =
      uniform->type == GL_SAMPLER_2D_ARRAY || uniform->type == GL_UNSIGNED_INT_SAMPLER_2D_ARRAY;
  gl->ActiveTexture(GL_TEXTURE0 + unit);
  gl->BindTexture(layered                            ? GL_TEXTURE_2D_ARRAY
                  : uniform->type == GL_SAMPLER_CUBE ? GL_TEXTURE_CUBE_MAP
                                                     : GL_TEXTURE_2D,
                  binding->texture);
  gl->BindSampler(unit, desc->samplers ? desc->samplers[binding - desc->textures] : *shared);
  gl->Uniform1i(uniform->location, unit);
  return true;
}

static void upload(const GladGLES2Context *gl, const tg_program_uniform *uniform, tg_uniform_shape shape,
                   int count, const void *values) {
  const int at = uniform->location, last = shape.components - 1;
  if (uniform->type == GL_FLOAT_MAT2)
    gl->UniformMatrix2fv(at, count, GL_FALSE, values);
  else if (uniform->type == GL_FLOAT_MAT3)
    gl->UniformMatrix3fv(at, count, GL_FALSE, values);
  else if (uniform->type == GL_FLOAT_MAT4)
    gl->UniformMatrix4fv(at, count, GL_FALSE, values);
  else if (shape.scalar == GL_FLOAT)
    (PFNGLUNIFORM1FVPROC[]){gl->Uniform1fv, gl->Uniform2fv, gl->Uniform3fv, gl->Uniform4fv}[last](at, count,
                                                                                                  values);
  else if (shape.scalar == GL_INT)
    (PFNGLUNIFORM1IVPROC[]){gl->Uniform1iv, gl->Uniform2iv, gl->Uniform3iv, gl->Uniform4iv}[last](at, count,
                                                                                                  values);
  else
    (PFNGLUNIFORM1UIVPROC[]){gl->Uniform1uiv, gl->Uniform2uiv, gl->Uniform3uiv,
                             gl->Uniform4uiv}[last](at, count, values);
}

static bool set_uniform(tg_device *device, const tg_draw_desc *desc, const tg_program_uniform *uniform,
                        tg_uniform_shape shape, tg_error *error) {
  for (int i = 0; i < desc->uniform_count; i++) {
    const tg_uniform *given = &desc->uniforms[i];
    if (strcmp(given->name, uniform->name) != 0) continue;
    if (given->scalar != shape.scalar || given->count < 1 || given->count % shape.components)
      return tg_fail(error, TG_ERROR_INPUT, "a draw gives the uniform '%s' the wrong type", uniform->name);
    const int count = given->count / shape.components;
    upload(&device->gl, uniform, shape, count < uniform->size ? count : uniform->size, given->values);
    return true;
  }
  // The fence's uniform keeps the zero that it was linked with.
  return strcmp(uniform->name, "tg_zero") == 0 ||
         tg_fail(error, TG_ERROR_INPUT, "a draw gives no value for the uniform '%s'", uniform->name);
}

static bool set_inputs(tg_device *device, const tg_draw_desc *desc, tg_error *error) {
  device->gl.UseProgram(desc->program->id);
  for (int i = 0, unit = 0; i < desc->program->uniform_count; i++) {
    const tg_program_uniform *uniform = &desc->program->uniforms[i];
    const tg_uniform_shape shape = tg_uniform_shape_of(uniform->type);
    if (uniform->type == GL_IMAGE_2D) continue;
    if (shape.components ? !set_uniform(device, desc, uniform, shape, error)
                         : !bind_texture(device, desc, uniform, unit++, error))
      return false;
  }
  return true;
}

bool tg_draw(tg_device *device, const tg_draw_desc *desc, tg_error *error) {
  static const GLenum modes[] = {GL_TRIANGLES, GL_TRIANGLE_STRIP, GL_LINES, GL_LINE_STRIP, GL_POINTS};
  const GladGLES2Context *gl = &device->gl;
  if (device->admit_draw && !device->admit_draw(device->admit_context, device, desc, error)) return false;
  if (!set_inputs(device, desc, error)) return false;
  bind_target(device, desc->target, desc->keep_channels);
  set_rasteriser(device, desc);
  set_blend(gl, desc->blend);
  if (!device->vertex_array) gl->GenVertexArrays(1, &device->vertex_array);
  gl->BindVertexArray(desc->vertex_array ? desc->vertex_array : device->vertex_array);

  const int vertices = desc->vertex_count ? desc->vertex_count : 3;
  if (desc->instance_count > 1)
    gl->DrawArraysInstanced(modes[desc->primitive], desc->first_vertex, vertices, desc->instance_count);
  else
    gl->DrawArrays(modes[desc->primitive], desc->first_vertex, vertices);
  return true;
}

bool tg_draw_texels(tg_device *device, const tg_draw_desc *desc, tg_error *error) {
  enum { GROUP = 8 }; // as in texels.glsl
  const GladGLES2Context *gl = &device->gl;
  const tg_target *target = desc->target;
  if (!TG_NATIVE_GL || device->version < 31) return tg_draw(device, desc, error);
  if (!set_inputs(device, desc, error)) return false;
  gl->BindImageTexture(0, target->colours[0], 0, GL_FALSE, 0, GL_WRITE_ONLY, target->formats[0]);
  gl->DispatchCompute((target->width + GROUP - 1) / GROUP, (target->height + GROUP - 1) / GROUP, 1);
  gl->MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
  return true;
}

void tg_clear(tg_device *device, const tg_target *target, tg_rect rect, const float colour[4]) {
  const GladGLES2Context *gl = &device->gl;
  bind_target(device, target, 0);
  if (rect.width || rect.height) {
    gl->Enable(GL_SCISSOR_TEST);
    gl->Scissor(rect.x, rect.y, rect.width, rect.height);
  }
  GLuint bits[4];
  memcpy(bits, colour, sizeof bits);
  const bool foreign = !target->colour_count && !target->depth; // a window's, or another that we did not make
  if (foreign) gl->ClearBufferfv(GL_COLOR, 0, colour);
  for (int i = 0; i < target->colour_count; i++) {
    if (tg_format_is_integer(target->formats[i]))
      gl->ClearBufferuiv(GL_COLOR, i, bits);
    else if (target->colours[i])
      gl->ClearBufferfv(GL_COLOR, i, colour);
  }
  if (foreign || target->depth) {
    gl->DepthMask(GL_TRUE);
    gl->ClearBufferfv(GL_DEPTH, 0, (const float[]){1});
  }
}
