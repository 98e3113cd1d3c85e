#include "gl/host_modes.h"

enum { FILL = 0x1b02, FIXED_ONLY = 0x891d, LOWER_LEFT = 0x8ca1, MINUS_ONE_TO_ONE = 0x935e };
enum { CLIP_DEPTH_MODE = 0x935d };

typedef enum setter { STORE, POLYGON, CLIP, CLAMP, OLD_CLAMP, TRANSFER } setter;

// POLYGON has a second value for back faces, and CLIP one for depths. A float holds any enum exactly.
static const struct {
  setter by;
  GLenum name;
  GLfloat standard[2];
} all[TG_HOST_MODE_COUNT] = {
    {STORE, 0x0d00, {0}},                           // PACK_SWAP_BYTES
    {STORE, 0x0cf0, {0}},                           // UNPACK_SWAP_BYTES
    {POLYGON, 0x0b40, {FILL, FILL}},                // POLYGON_MODE
    {CLIP, 0x935c, {LOWER_LEFT, MINUS_ONE_TO_ONE}}, // CLIP_ORIGIN
    {CLAMP, 0x891c, {FIXED_ONLY}},                  // CLAMP_READ_COLOR
    {OLD_CLAMP, 0x891b, {FIXED_ONLY}},              // CLAMP_FRAGMENT_COLOR
    {TRANSFER, 0x0d10, {0}},                        // MAP_COLOR
    {TRANSFER, 0x0d14, {1}},                        // RED_SCALE
    {TRANSFER, 0x0d15, {0}},                        // RED_BIAS
    {TRANSFER, 0x0d18, {1}},                        // GREEN_SCALE
    {TRANSFER, 0x0d19, {0}},                        // GREEN_BIAS
    {TRANSFER, 0x0d1a, {1}},                        // BLUE_SCALE
    {TRANSFER, 0x0d1b, {0}},                        // BLUE_BIAS
    {TRANSFER, 0x0d1c, {1}},                        // ALPHA_SCALE
    {TRANSFER, 0x0d1d, {0}},                        // ALPHA_BIAS
};

void tg_host_modes_load(const tg_device *device, const tg_device_desc *desc, tg_host_modes *modes) {
  typedef void(GLAD_API_PTR * of_enums)(GLenum, GLenum);
  if (device->desktop >= 45 || tg_device_has(device, "GL_ARB_clip_control"))
    modes->clip_control = (of_enums)desc->get_proc_address("glClipControl");
  else if (tg_device_has(device, "GL_EXT_clip_control"))
    modes->clip_control = (of_enums)desc->get_proc_address("glClipControlEXT");
  if (!device->desktop) return;
  modes->polygon_mode = (of_enums)desc->get_proc_address("glPolygonMode");
  modes->clamp_colour = (of_enums)desc->get_proc_address("glClampColor");
  if (device->compatibility)
    modes->pixel_transfer = (void(GLAD_API_PTR *)(GLenum, GLfloat))desc->get_proc_address("glPixelTransferf");
}

static bool has(const tg_device *device, const tg_host_modes *modes, setter by) {
  switch (by) {
  case STORE: return device->desktop;
  case POLYGON: return modes->polygon_mode;
  case CLIP: return modes->clip_control;
  case CLAMP: return modes->clamp_colour;
  case OLD_CLAMP: return modes->clamp_colour && device->compatibility;
  default: return modes->pixel_transfer;
  }
}

// Does nothing where the host has the default, as most do.
static void set(const tg_device *device, const tg_host_modes *modes, int i, const GLfloat to[2]) {
  if (modes->values[i][0] == all[i].standard[0] && modes->values[i][1] == all[i].standard[1]) return;
  switch (all[i].by) {
  case STORE: device->gl.PixelStorei(all[i].name, (GLint)to[0]); break;
  case CLIP: modes->clip_control((GLenum)to[0], (GLenum)to[1]); break;
  case CLAMP:
  case OLD_CLAMP: modes->clamp_colour(all[i].name, (GLenum)to[0]); break;
  case TRANSFER: modes->pixel_transfer(all[i].name, to[0]); break;
  case POLYGON:
    modes->polygon_mode(GL_FRONT_AND_BACK, (GLenum)to[0]);
    if (device->compatibility) modes->polygon_mode(GL_BACK, (GLenum)to[1]);
  }
}

void tg_host_modes_save(const tg_device *device, tg_host_modes *modes) {
  for (int i = 0; i < TG_HOST_MODE_COUNT; i++) {
    GLfloat *values = modes->values[i];
    values[0] = all[i].standard[0], values[1] = all[i].standard[1];
    if (!has(device, modes, all[i].by)) continue;
    device->gl.GetFloatv(all[i].name, values);
    if (all[i].by == CLIP) device->gl.GetFloatv(CLIP_DEPTH_MODE, &values[1]);
    set(device, modes, i, all[i].standard);
  }
}

void tg_host_modes_restore(const tg_device *device, const tg_host_modes *modes) {
  for (int i = 0; i < TG_HOST_MODE_COUNT; i++) set(device, modes, i, modes->values[i]);
}
