// The one draw function. It sets all the GL state that a draw depends on, so nothing left over can matter.
// There are no vertex buffers: vertex shaders work from gl_VertexID, gl_InstanceID and textures.
#pragma once

#include "gl/program.h"
#include "gl/texture.h"

// Values for a uniform: every component of every element. Write these with the macros below.
typedef struct tg_uniform {
  const char *name;
  GLenum scalar; // GL_FLOAT, GL_INT (for bool too) or GL_UNSIGNED_INT
  const void *values;
  int count; // of scalars; matrices are column by column
} tg_uniform;

#define TG_UNIFORM_OF(name, scalar, type, ...)                                                               \
  { name, scalar, (const type[]){__VA_ARGS__}, (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type)) }
#define TG_FLOATS(name, ...) TG_UNIFORM_OF(name, GL_FLOAT, float, __VA_ARGS__)
#define TG_INTS(name, ...) TG_UNIFORM_OF(name, GL_INT, int32_t, __VA_ARGS__)
#define TG_UINTS(name, ...) TG_UNIFORM_OF(name, GL_UNSIGNED_INT, uint32_t, __VA_ARGS__)
#define TG_FLOAT_ARRAY(name, pointer, count)                                                                 \
  { name, GL_FLOAT, pointer, count }

// A 2-D texture for the sampler uniform `name`. Linear filtering of 32-bit floats needs device->float_linear.
typedef struct tg_binding {
  const char *name;
  GLuint texture;
  tg_filter filter;
  tg_wrap wrap;
} tg_binding;

// For a binding whose axes wrap differently. The caller deletes it.
GLuint tg_sampler_create(tg_device *device, tg_filter filter, tg_wrap wrap_x, tg_wrap wrap_y);

typedef enum tg_primitive {
  TG_TRIANGLES,
  TG_TRIANGLE_STRIP,
  TG_LINES,
  TG_LINE_STRIP,
  TG_POINTS
} tg_primitive;

typedef enum tg_blend {
  TG_BLEND_NONE,
  TG_BLEND_ADD,           // source + target
  TG_BLEND_ALPHA,         // source over target
  TG_BLEND_PREMULTIPLIED, // the same, for colours already multiplied by their alpha
  TG_BLEND_MAX,
  TG_BLEND_DIM, // target * TG_DIMMING, whatever the source: it counts the layers drawn
} tg_blend;

#define TG_DIMMING (1 - 0x1p-10f) // the least change that every half float shows

// Nearer or equal passes the test.
typedef enum tg_depth { TG_DEPTH_NONE, TG_DEPTH_TEST, TG_DEPTH_TEST_AND_WRITE } tg_depth;

// Front faces wind anticlockwise.
typedef enum tg_cull { TG_CULL_NONE, TG_CULL_BACK, TG_CULL_FRONT } tg_cull;

// Zero means the default throughout.
typedef struct tg_draw_desc {
  const tg_program *program;
  const tg_program *stand_in; // if `program` writes integers: the same triangles in floats, for TG_BLEND_DIM
  const tg_target *target;
  tg_rect viewport;
  // Between them these must give every active uniform. Names that the program lacks are passed over, since
  // a compiler may drop any uniform.
  const tg_binding *textures;
  int texture_count;
  const GLuint *samplers; // if given, one for each binding, in place of its filter and wrap
  const tg_uniform *uniforms;
  int uniform_count;
  GLuint vertex_array; // only for a user's vertex shader, whose attributes need buffers
  tg_primitive primitive;
  int first_vertex;
  int vertex_count;   // default 3
  int instance_count; // default 1
  tg_blend blend;
  tg_depth depth;
  tg_cull cull;
  unsigned keep_channels; // bits 0 to 3 protect r, g, b and a from being written
} tg_draw_desc;

// Refuses to sample a texture of its own target, and a uniform that is missing or of the wrong type. It does
// not call tg_device_check.
bool tg_draw(tg_device *device, const tg_draw_desc *desc, tg_error *error);

// Fills all of a target, with a program from tg_program_load_texels. The target is RGBA16F, unless the shader
// defines TEXEL_FORMAT. From ES 3.1 on, the program is a compute shader: cards that are made for computing,
// such as an H100, run fragment shaders on few of their cores.
bool tg_draw_texels(tg_device *device, const tg_draw_desc *desc, tg_error *error);

// Fills `rect` of every attachment with `colour`, and sets the depth there to 1. Integer attachments take
// the floats' bits.
void tg_clear(tg_device *device, const tg_target *target, tg_rect rect, const float colour[4]);
