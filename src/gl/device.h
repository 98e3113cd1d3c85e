// An OpenGL ES 3, WebGL2 or desktop OpenGL context, and the objects that live in it.
// Every function of gl/, and every direct call through device->gl, belongs between tg_device_enter and
// tg_device_leave. Objects start from {0}, and freeing one that was never made does nothing.
#pragma once

#include "glsl/glsl.h"

#include <glad/gles2.h>

enum {
  TG_MAX_COLOURS = 8,       // attachments of one target
  TG_MAX_UNITS = 16,        // textures in one draw
  TG_MAX_BUFFER_SLOTS = 16, // storage buffer bindings that may be used; a host's are restored
  TG_MAX_UNIFORM_SLOTS = 2, // the same for uniform buffers
  TG_MAX_IMAGE_SLOTS = 4,   // the same for image units
};

typedef enum tg_filter { TG_FILTER_NEAREST, TG_FILTER_LINEAR, TG_FILTER_MIPMAP, TG_FILTER_COUNT } tg_filter;
typedef enum tg_wrap { TG_WRAP_CLAMP, TG_WRAP_REPEAT, TG_WRAP_MIRROR, TG_WRAP_COUNT } tg_wrap;
typedef enum tg_shader_kind { TG_SHADER_FRAGMENT, TG_SHADER_COMPUTE, TG_SHADER_KINDS } tg_shader_kind;

// The compute limits are zero before ES 3.1.
typedef struct tg_limits {
  int texture_size; // the longest side that can be both sampled and drawn to
  int draw_buffers; // as claimed, until tg_probe_format has found how many can hold the state
  int texture_units, samples;
  int uniform_vectors; // in a fragment shader
  int lean_cells;      // a grid of so many is large for this device, so memory matters more than speed
  int shared_bytes, invocations, group_size[3], group_count[3], storage_blocks, compute_uniform_vectors;
  int64_t storage_bytes;
} tg_limits;

// What gl/probe.h has measured so far.
typedef struct tg_traits {
  GLenum state_format; // GL_RGBA32F, or GL_RGBA32UI where float targets are missing or broken; 0 if unknown
  enum { TG_UNMEASURED, TG_WORKS, TG_BROKEN } float_blend, narrow_targets;
  bool has_style[TG_SHADER_KINDS];
  tg_glsl_style style[TG_SHADER_KINDS];
} tg_traits;

// The functions of EXT_memory_object_fd, if the device has it. See large_pages.h.
typedef struct tg_memory_objects {
  GLADapiproc get_bytes, create, import, store, destroy;
} tg_memory_objects;

// A browser has only WebGL2, in a context that comes from its page.
#ifdef __EMSCRIPTEN__
#define TG_NATIVE_GL 0
#else
#define TG_NATIVE_GL 1
#endif

struct tg_draw_desc;

struct tg_device {
  GladGLES2Context gl; // call as device->gl.Clear(...)
  char name[256], vendor[128], version_text[128];
  char api[24];  // "OpenGL ES 3.2" or "OpenGL 4.5"
  int version;   // of OpenGL ES, or that which it stands in for: 30, 31 or 32
  bool software; // it runs on the CPU
  int desktop;   // the version of desktop OpenGL, such as 43; 0 for ES
  tg_limits limits;
  bool float_targets, half_targets, float_blend, float_linear; // as the extensions claim
  tg_traits traits;
  GLADapiproc buffer_storage; // of EXT_buffer_storage, or NULL

  // Optional: tg_draw first asks this, and fails if it does.
  bool (*admit_draw)(void *context, tg_device *device, const struct tg_draw_desc *desc, tg_error *error);
  void *admit_context;

  // The rest is private to gl/.
  char *extensions;
  tg_memory_objects memory_objects;
  bool compatibility;                           // the desktop profile that keeps the switches of OpenGL 1
  PFNGLGETGRAPHICSRESETSTATUSPROC reset_status; // NULL unless the context reports resets
  GLenum reset;                                 // whose fault it was, once there has been one
  struct tg_context *context;                   // NULL in a host's context
  struct tg_host_state *host;                   // NULL unless there is a host's state to keep
  int depth;                                    // of tg_device_enter
  GLenum first_error;                           // not yet reported
  unsigned uncached_count;                      // see angle.c
  GLuint vertex_array, samplers[TG_FILTER_COUNT][TG_WRAP_COUNT];
};

// Makes our own context current, or saves the host's GL state. Calls nest, and inner ones cost nothing.
// Inside, the pixel-store settings are the defaults and no pixel buffer is bound: leave them so.
bool tg_device_enter(tg_device *device, tg_error *error);

// Gives back the context that was current before, or the host's state.
void tg_device_leave(tg_device *device);

// `name` is in full, as in "GL_EXT_float_blend".
bool tg_device_has(const tg_device *device, const char *name);

// Fails if GL has met an error since the last check; `doing` completes "while ...". It can stall a browser,
// so call it after creating or reading things, not after each draw.
bool tg_device_check(tg_device *device, const char *doing, tg_error *error);

// Asks whether the context is lost, as after a reset of the GPU. It never comes back.
bool tg_device_is_lost(tg_device *device);

// Fails if the device is known not to have so much memory free. A driver may promise more than it has, and
// then crawl or end the process.
bool tg_device_check_room(tg_device *device, double bytes, tg_error *error);

// As tg_device_create with no choice, for processes that share a machine: each `turn` takes the next GPU.
tg_device *tg_device_create_nth(int turn, tg_error *error);

// The name of each device, in the order that tg_device_desc.choice counts them. Needs no device.
typedef struct tg_device_list {
  char names[16][256];
  int count;
} tg_device_list;
bool tg_device_list_all(tg_device_list *list, tg_error *error);
