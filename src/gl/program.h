// Compiling shaders into programs, and listing their uniforms.
#pragma once

#include "gl/device.h"
#include "gl/log.h"

typedef struct tg_program_uniform {
  char name[128]; // an array's has no "[0]"
  GLenum type;
  int size, location;
} tg_program_uniform;

typedef struct tg_program {
  GLuint id;
  tg_program_uniform *uniforms; // the active ones outside blocks
  int uniform_count;
} tg_program;

// Files in shaders/, named like "view/field.frag". They have no #version and no precision lines: a prelude
// declares GLSL ES 3.00 with everything highp. A line `#include "view/colour.glsl"` brings in another file,
// once. With no `vertex`, one triangle covers the viewport and gives `in vec2 uv`, 0..1 from GL's origin.
typedef struct tg_program_desc {
  const char *vertex, *fragment;
  const char *defines; // text to follow the prelude in both, or NULL
} tg_program_desc;
bool tg_program_load(tg_device *device, tg_program *program, const tg_program_desc *desc, tg_error *error);

// For tg_draw_texels, from a file that defines `vec4 texel(ivec2)` and no `main`.
bool tg_program_load_texels(tg_device *device, tg_program *program, const char *name, const char *defines,
                            tg_error *error);

// From whole sources in GLSL ES, which start with #version. `vertex` may be NULL, as above. A failure's
// message holds the compiler's log.
bool tg_program_create(tg_device *device, tg_program *program, const char *vertex, const char *fragment,
                       tg_error *error);
bool tg_program_create_compute(tg_device *device, tg_program *program, const char *source, tg_error *error);
void tg_program_free(tg_device *device, tg_program *program);

// For a user's own shaders. It also gives the compiler's or linker's own words if it was they that refused.
typedef struct tg_shader_log {
  char text[4096];
} tg_shader_log;
bool tg_program_create_logged(tg_device *device, tg_program *program, const char *vertex,
                              const char *fragment, tg_shader_log *log, tg_error *error);

// NULL if the program has no such active uniform.
const tg_program_uniform *tg_program_find(const tg_program *program, const char *name);

// A uniform's type as GL_FLOAT, GL_INT or GL_UNSIGNED_INT and a number of them. Both are zero for a sampler.
typedef struct tg_uniform_shape {
  GLenum scalar;
  int components;
} tg_uniform_shape;
tg_uniform_shape tg_uniform_shape_of(GLenum type);
