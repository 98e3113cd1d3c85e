// The GL state of a host program, kept while we work in its context.
#pragma once

#include "gl/device.h"

// Desktop OpenGL's switches that would change what we draw.
enum {
  TG_GL_POINT_SMOOTH = 0x0b10,
  TG_GL_POLYGON_SMOOTH = 0x0b41,
  TG_GL_POLYGON_STIPPLE = 0x0b42,
  TG_GL_ALPHA_TEST = 0x0bc0,
  TG_GL_COLOR_LOGIC_OP = 0x0bf2,
  TG_GL_CLIP_DISTANCE0 = 0x3000,
  TG_GL_PROGRAM_POINT_SIZE = 0x8642,
  TG_GL_DEPTH_CLAMP = 0x864f,
  TG_GL_CUBE_MAP_SEAMLESS = 0x884f,
  TG_GL_POINT_SPRITE = 0x8861,
  TG_GL_FRAMEBUFFER_SRGB = 0x8db9,
};

typedef struct tg_host_state tg_host_state;

// To be freed with free(). NULL if memory ran out.
tg_host_state *tg_host_state_create(const tg_device *device, const tg_device_desc *desc);

// Also puts to their defaults the pixel-store settings, the pixel buffers, and the modes that ES lacks.
void tg_host_state_save(tg_device *device);
void tg_host_state_restore(tg_device *device);

// Points `switches` at the capabilities that a draw starts by turning off, and gives their number.
int tg_draw_switches(const tg_device *device, const GLenum **switches);
