// Desktop OpenGL standing in for OpenGL ES: 4.3 does all that we ask of ES 3.2, and 3.3 all of ES 3.0.
#pragma once

#include "gl/device.h"

// Sets device->version and device->desktop, or fails with what the context lacks.
bool tg_desktop_inspect(tg_device *device, tg_error *error);

// Whether the driver claims to compile this version of GLSL ES as it stands.
bool tg_desktop_reads_es(const tg_device *device, const char *source);

// A shader in GLSL ES 3 as desktop GLSL, with the same line numbers. The caller frees it.
char *tg_desktop_translate(const tg_device *device, const char *source, tg_error *error);
