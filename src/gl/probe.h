// Proves, by running it, that a device can hold the state and follow the arithmetic contract.
// These functions enter the device themselves.
#pragma once

#include "gl/device.h"

typedef enum tg_probe_result {
  TG_PROBE_PASS,
  TG_PROBE_FALLBACK, // the direct way failed, and an exact one stands in; `detail` says which
  TG_PROBE_FAIL,
  TG_PROBE_SKIPPED, // the device lacks compute shaders, or an earlier stage failed
} tg_probe_result;

typedef struct tg_probe_stage {
  tg_shader_kind kind;
  // Fragment only: extension, attach, completeness, render, read-back, targets, narrow, blending.
  // Compute only: dispatch. Both: precision, fusing, underflow, nan, division, sqrt.
  const char *name;
  tg_probe_result result;
  char detail[240];
} tg_probe_stage;

typedef struct tg_probe_report {
  tg_probe_stage stages[24];
  int count;
  bool exact[TG_SHADER_KINDS]; // that back end can run here
  GLenum state_format;         // of the fragment back end: GL_RGBA32F, GL_RGBA32UI, or 0 if neither works
} tg_probe_report;

// "pass", "fallback", "fail" or "skipped".
const char *tg_probe_result_name(tg_probe_result result);

// Runs every stage afresh, on many more inputs than the calls below. A stage that fails is in the report;
// the call itself fails only if the device cannot be entered.
bool tg_probe(tg_device *device, tg_probe_report *report, tg_error *error);

// The rest measure once for each device. A failure is TG_ERROR_DEVICE, and names the stage.

// The format in which textures can hold the state: GL_RGBA32F, or else GL_RGBA32UI. It also lowers
// limits.draw_buffers to the number of them that one draw can really fill.
bool tg_probe_format(tg_device *device, GLenum *format, tg_error *error);

// Whether textures of one and two channels can hold it too.
bool tg_probe_narrow_targets(tg_device *device);

// Whether additive blending into 32-bit floats is there, and exact for whole numbers.
bool tg_probe_float_blend(tg_device *device);

// The fastest spelling of the arithmetic that is exact in this kind of shader.
bool tg_probe_style(tg_device *device, tg_shader_kind kind, tg_glsl_style *style, tg_error *error);
