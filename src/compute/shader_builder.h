// Builds a generated compute shader.
//
// GLSL wants buffers and uniforms declared first, but only writing the code shows which are needed. So the
// builder notes each one that the code asks for, and tg_build_link puts their declarations in front. A failed
// allocation is remembered, and reported there too.
//
// The code sees shaders/compute/common.glsl. If it reads buffer N it sees tg_bufferN(i), which is element
// i, and tg_wordN(i), which is word i. Otherwise it sees tg_writeN(i, value), which sets or adds to element
// i.
#pragma once

#include "compute/private.h"

typedef struct tg_shader_builder {
  tg_compute *compute;
  tg_compute_program *program;
  tg_glsl glsl;
  tg_text code;
  int grid;
  int hoist; // as in tg_glsl_desc
  bool uses_scratch, watches, shuffles;
  bool is_queued;       // its groups read what others wrote
  bool exchanges_halos; // it also binds a tg_halo_buffer, after the scratch buffer
} tg_shader_builder;

// `kernels` must outlive the program. The buffers' elements are `vector` words.
tg_shader_builder tg_build_start(tg_compute *compute, tg_compute_program *program, const tg_kernel *kernels,
                                 int kernel_count, int grid, int vector);

// The number of the buffer, which is added if it is new.
int tg_build_buffer(tg_shader_builder *builder, int field, tg_buffer_use use);

// Appends an expression for a GATHER, or for a value that is the same in every cell. One that varies by
// round needs an int `tg_round` in scope.
void tg_build_leaf(tg_shader_builder *builder, tg_text *out, int kernel, tg_value value, const char *a,
                   const char *b);

// Appends the statements of a kernel, with the builder's hoisting, and with branches round what is seldom
// needed.
void tg_build_kernel(tg_shader_builder *builder, const tg_kernel *kernel, tg_glsl_leaf *leaf,
                     tg_glsl_store *store, void *context);

// Appends a statement that notes a NaN or an infinity in `name`, if writes to this field are watched.
void tg_build_watch(tg_shader_builder *builder, tg_text *out, int field, const char *name);

// Compiles the shader, with room for the values of up to `rounds` rounds, and frees the text.
bool tg_build_link(tg_shader_builder *builder, int rounds, tg_error *error);

// The most rounds of these kernels whose values fit among a shader's uniforms.
int tg_uniform_round_limit(const tg_compute *compute, const tg_kernel *kernels, int kernel_count);
