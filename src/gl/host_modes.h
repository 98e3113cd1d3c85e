// A host's settings that OpenGL ES lacks, such as wireframe or byte swapping, so that no draw of ours sets
// them.
#pragma once

#include "gl/device.h"

enum { TG_HOST_MODE_COUNT = 15 };

typedef struct tg_host_modes {
  // Each is NULL unless the context has it.
  void(GLAD_API_PTR *polygon_mode)(GLenum, GLenum);
  void(GLAD_API_PTR *clip_control)(GLenum, GLenum);
  void(GLAD_API_PTR *clamp_colour)(GLenum, GLenum);
  void(GLAD_API_PTR *pixel_transfer)(GLenum, GLfloat);
  GLfloat values[TG_HOST_MODE_COUNT][2];
} tg_host_modes;

void tg_host_modes_load(const tg_device *device, const tg_device_desc *desc, tg_host_modes *modes);

// Also puts them to their defaults.
void tg_host_modes_save(const tg_device *device, tg_host_modes *modes);
void tg_host_modes_restore(const tg_device *device, const tg_host_modes *modes);
