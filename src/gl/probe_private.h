// The probe's two halves: whether textures can hold the state, and whether shaders compute it exactly.
#pragma once

#include "gl/gl.h"

// Appends a stage to the report.
TG_PRINTF(5)
void tg_probe_note(tg_probe_report *report, tg_shader_kind kind, const char *name, tg_probe_result result,
                   const char *format, ...);

// Adds the stages from "extension" to "read-back", and gives the format that works, or 0.
GLenum tg_probe_storage(tg_device *device, tg_probe_report *report);

// How many textures of `format`, up to limits.draw_buffers, make a complete framebuffer together.
int tg_probe_targets(tg_device *device, GLenum format);

// False, with the reason, unless the kin of `format` with one and two channels keep every bit too.
bool tg_probe_narrow(tg_device *device, GLenum format, tg_error *why);

// False, with the reason, unless whole numbers add exactly in a 32-bit float target.
bool tg_probe_blending(tg_device *device, tg_error *why);

// Adds the stages from "precision" to "sqrt", after `batches` batches of cases. True if `style` is exact.
bool tg_probe_arithmetic(tg_device *device, tg_shader_kind kind, int batches, tg_probe_report *report,
                         tg_glsl_style *style);

/* ---- The cases, and running them ---- */

enum { TG_PROBE_CASES = 2048, TG_PROBE_RESULTS = 24 };

// What a result tests.
typedef enum tg_probe_topic {
  TG_TOPIC_PRECISION,
  TG_TOPIC_FUSING,
  TG_TOPIC_UNDERFLOW,
  TG_TOPIC_NAN,
  TG_TOPIC_DIVISION,
  TG_TOPIC_SQRT,
  TG_TOPIC_MIN_MAX,
  TG_TOPIC_COUNT
} tg_probe_topic;

typedef struct tg_probe_check {
  const char *formula;
  tg_probe_topic topic;
} tg_probe_check;

// A kernel with TG_PROBE_RESULTS outputs, which loads its operands a, b and c as fields 0 to 2.
bool tg_probe_kernel(tg_arena *arena, tg_kernel *kernel, tg_probe_check *checks, tg_error *error);

// Fills TG_PROBE_CASES sets of operands. Batch 0 starts with the known hard cases.
void tg_probe_cases(int batch, uint32_t (*cases)[4]);
