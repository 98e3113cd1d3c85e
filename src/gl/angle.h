// ANGLE turns GLSL ES into Metal or Direct3D, for most browsers. It must be talked out of fast math.
#pragma once

#include "gl/device.h"

// Whether this shader does exact arithmetic on a device that may be ANGLE.
bool tg_angle_needs_guard(const tg_device *device, const char *source);

// The same shader, with the same line numbers, in a form that ANGLE compiles strictly. The caller frees it.
char *tg_angle_guard(tg_device *device, const char *source, tg_error *error);
