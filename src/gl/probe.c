#include "gl/probe_private.h"

enum { THOROUGH_BATCHES = 32 };

const char *tg_probe_result_name(tg_probe_result result) {
  static const char *const names[] = {"pass", "fallback", "fail", "skipped"};
  return names[result];
}

void tg_probe_note(tg_probe_report *report, tg_shader_kind kind, const char *name, tg_probe_result result,
                   const char *format, ...) {
  if (report->count == TG_COUNT(report->stages)) return;
  tg_probe_stage *stage = &report->stages[report->count++];
  *stage = (tg_probe_stage){.kind = kind, .name = name, .result = result};
  va_list arguments;
  va_start(arguments, format);
  tg_vformat(stage->detail, sizeof stage->detail, format, arguments);
  va_end(arguments);
}

static void note_targets(tg_device *device, tg_probe_report *report) {
  const int count = report->state_format ? tg_probe_targets(device, report->state_format) : 0;
  if (!count)
    tg_probe_note(report, TG_SHADER_FRAGMENT, "targets", TG_PROBE_SKIPPED, "no texture can hold the state");
  else
    tg_probe_note(report, TG_SHADER_FRAGMENT, "targets",
                  count < device->limits.draw_buffers ? TG_PROBE_FALLBACK : TG_PROBE_PASS,
                  "one draw fills %d textures; a pass that writes more is split", count);
}

static void note_narrow(tg_device *device, tg_probe_report *report) {
  tg_error why;
  if (!report->state_format)
    tg_probe_note(report, TG_SHADER_FRAGMENT, "narrow", TG_PROBE_SKIPPED, "no texture can hold the state");
  else if (tg_probe_narrow(device, report->state_format, &why))
    tg_probe_note(report, TG_SHADER_FRAGMENT, "narrow", TG_PROBE_PASS,
                  "textures of one and two channels keep every bit");
  else
    tg_probe_note(report, TG_SHADER_FRAGMENT, "narrow", TG_PROBE_FALLBACK,
                  "%s; large grids keep four channels", why.message);
}

static void note_blending(tg_device *device, tg_probe_report *report) {
  tg_error why;
  if (tg_probe_blending(device, &why))
    tg_probe_note(report, TG_SHADER_FRAGMENT, "blending", TG_PROBE_PASS,
                  "whole numbers add exactly up to 2^24");
  else
    tg_probe_note(report, TG_SHADER_FRAGMENT, "blending", TG_PROBE_FALLBACK,
                  "%s; deposits are sorted instead", why.message);
}

bool tg_probe(tg_device *device, tg_probe_report *report, tg_error *error) {
  *report = (tg_probe_report){0};
  if (!tg_device_enter(device, error)) return false;
  report->state_format = tg_probe_storage(device, report);
  note_targets(device, report);
  note_narrow(device, report);
  note_blending(device, report);
  for (tg_shader_kind kind = 0; kind < TG_SHADER_KINDS; kind++) {
    tg_glsl_style style;
    report->exact[kind] = tg_probe_arithmetic(device, kind, THOROUGH_BATCHES, report, &style);
  }
  report->exact[TG_SHADER_FRAGMENT] &= report->state_format != 0;
  tg_device_leave(device);
  return true;
}

static bool fail_at_stage(const tg_device *device, const tg_probe_report *report, tg_error *error) {
  const tg_probe_stage *stage = report->stages;
  while (stage->result != TG_PROBE_FAIL && stage + 1 < report->stages + report->count) stage++;
  return tg_fail(error, TG_ERROR_DEVICE, "%s fails the probe's %s stage for %s shaders: %s", device->name,
                 stage->name, stage->kind == TG_SHADER_COMPUTE ? "compute" : "fragment", stage->detail);
}

bool tg_probe_format(tg_device *device, GLenum *format, tg_error *error) {
  if (!device->traits.state_format) {
    tg_probe_report report = {0};
    if (!tg_device_enter(device, error)) return false;
    device->traits.state_format = tg_probe_storage(device, &report);
    if (device->traits.state_format)
      device->limits.draw_buffers = tg_probe_targets(device, device->traits.state_format);
    tg_device_leave(device);
    if (!device->traits.state_format) return fail_at_stage(device, &report, error);
  }
  *format = device->traits.state_format;
  return true;
}

bool tg_probe_narrow_targets(tg_device *device) {
  GLenum format = 0;
  if (device->traits.narrow_targets == TG_UNMEASURED && tg_probe_format(device, &format, NULL) &&
      tg_device_enter(device, NULL)) {
    device->traits.narrow_targets = tg_probe_narrow(device, format, NULL) ? TG_WORKS : TG_BROKEN;
    tg_device_leave(device);
  }
  return device->traits.narrow_targets == TG_WORKS;
}

bool tg_probe_float_blend(tg_device *device) {
  if (device->traits.float_blend == TG_UNMEASURED && tg_device_enter(device, NULL)) {
    device->traits.float_blend = tg_probe_blending(device, NULL) ? TG_WORKS : TG_BROKEN;
    tg_device_leave(device);
  }
  return device->traits.float_blend == TG_WORKS;
}

bool tg_probe_style(tg_device *device, tg_shader_kind kind, tg_glsl_style *style, tg_error *error) {
  tg_traits *traits = &device->traits;
  if (kind == TG_SHADER_COMPUTE && device->version < 31)
    return tg_fail(error, TG_ERROR_DEVICE,
                   "compute shaders need OpenGL ES 3.1 or OpenGL 4.3, and %s offers \"%s\"", device->name,
                   device->version_text);
  if (!traits->has_style[kind]) {
    tg_probe_report report = {0};
    if (!tg_device_enter(device, error)) return false;
    traits->has_style[kind] = tg_probe_arithmetic(device, kind, 1, &report, &traits->style[kind]);
    tg_device_leave(device);
    if (!traits->has_style[kind]) return fail_at_stage(device, &report, error);
  }
  *style = traits->style[kind];
  return true;
}
