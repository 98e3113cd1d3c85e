#define gladLoadGLES2Context tg_glad_load
#define gladLoadGLES2ContextUserPtr tg_glad_load_with
#include "gl/device.h"

#include "base/base.h"
#include "gl/context.h"
#include "gl/desktop.h"
#include "gl/host.h"
#include "os/os.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT_LOST_WEBGL = 0x9242 };

static int smaller(int a, int b) { return a < b ? a : b; }

/* ---- Errors ---- */

static bool is_loss(GLenum code) { return code == GL_CONTEXT_LOST || code == CONTEXT_LOST_WEBGL; }

// Empties GL's queue of errors. A lost context is remembered whoever's call met it.
static void collect_errors(tg_device *device, bool ours) {
  GLenum code;
  for (int i = 0; i < 16 && (code = device->gl.GetError()) != GL_NO_ERROR; i++)
    if (is_loss(code) || (ours && !device->first_error)) device->first_error = code;
}

// Some drivers set no error after a reset, and go on giving results from memory that is no longer ours.
bool tg_device_is_lost(tg_device *device) {
  collect_errors(device, true);
  if (TG_NATIVE_GL && !device->reset && device->reset_status) device->reset = device->reset_status();
  return device->reset || is_loss(device->first_error);
}

static const char *cause_of(GLenum reset) {
  if (!TG_NATIVE_GL || !reset) return "";
  if (reset == GL_GUILTY_CONTEXT_RESET)
    return ": the driver reset the GPU because of this run, as it does when one pass takes seconds";
  return reset == GL_INNOCENT_CONTEXT_RESET ? ": the driver reset the GPU because of another program"
                                            : ": the driver reset the GPU";
}

bool tg_device_check(tg_device *device, const char *doing, tg_error *error) {
  if (tg_device_is_lost(device))
    return tg_fail(error, TG_ERROR_DEVICE, "the GL context was lost while %s%s", doing,
                   cause_of(device->reset));
  const GLenum code = device->first_error;
  if (!code) return true;
  device->first_error = GL_NO_ERROR;
  if (code == GL_OUT_OF_MEMORY)
    return tg_fail(error, TG_ERROR_DEVICE, "%s ran out of memory while %s", device->name, doing);
  return tg_fail(error, TG_ERROR_DEVICE, "GL error 0x%04x while %s", code, doing);
}

/* ---- Entering and leaving ---- */

bool tg_device_enter(tg_device *device, tg_error *error) {
  if (device->depth == 0) {
    if (TG_NATIVE_GL && device->context && !tg_context_enter(device->context, error)) return false;
    if (TG_NATIVE_GL && device->host) {
      collect_errors(device, false);
      tg_host_state_save(device);
    }
  }
  device->depth++;
  return true;
}

void tg_device_leave(tg_device *device) {
  if (--device->depth > 0) return;
  if (TG_NATIVE_GL && device->host) {
    tg_host_state_restore(device);
    collect_errors(device, true);
  }
  if (TG_NATIVE_GL && device->context) tg_context_leave(device->context);
}

/* ---- Learning about a context ---- */

static int integer(const tg_device *device, GLenum name) {
  GLint values[4] = {0};
  device->gl.GetIntegerv(name, values);
  return values[0];
}

static void copy_string(const tg_device *device, GLenum name, char *text, size_t size) {
  const char *value = (const char *)device->gl.GetString(name);
  if (value) tg_format(text, size, "%s", value);
}

bool tg_device_has(const tg_device *device, const char *name) {
  const size_t length = strlen(name);
  for (const char *at = device->extensions; (at = strstr(at, name)); at += length)
    if (at[-1] == ' ' && at[length] == ' ') return true;
  return false;
}

bool tg_device_check_room(tg_device *device, double bytes, tg_error *error) {
  enum { AVAILABLE_VIDEO_KIB = 0x9049 };
  double room = device->software ? 0.9 * tg_os_memory_bytes() : 0;
  // NVIDIA's driver answers this query of NVX_gpu_memory_info in ES too, where it does not list the
  // extension.
  if (strstr(device->vendor, "NVIDIA Corporation") && !device->software)
    room = 1024.0 * integer(device, AVAILABLE_VIDEO_KIB);
  return room <= 0 || bytes <= room ||
         tg_fail(error, TG_ERROR_DEVICE, "the grid does not fit: its fields need %.1f GiB, and %s has %.1f",
                 bytes / 0x1p30, device->name, room / 0x1p30);
}

static bool read_extensions(tg_device *device, tg_error *error) {
  tg_text text = {0};
  tg_text_append(&text, " ", 1);
  for (int i = 0, count = integer(device, GL_NUM_EXTENSIONS); i < count; i++) {
    const char *name = (const char *)device->gl.GetStringi(GL_EXTENSIONS, i);
    if (name) tg_text_printf(&text, "%s%s ", strncmp(name, "GL_", 3) != 0 ? "GL_" : "", name);
  }
  device->extensions = tg_text_take(&text, error);
  return device->extensions;
}

static bool read_version(tg_device *device, tg_error *error) {
  const bool es = !TG_NATIVE_GL || strncmp(device->version_text, "OpenGL ES", 9) == 0;
  if (device->gl.ES_VERSION_3_0) { // glad takes any version from 3.0 for that
    if (!read_extensions(device, error) || (!es && !tg_desktop_inspect(device, error))) return false;
    if (es) device->version = device->gl.ES_VERSION_3_2 ? 32 : device->gl.ES_VERSION_3_1 ? 31 : 30;
  }
  const int number = es ? device->version : device->desktop;
  tg_format(device->api, sizeof device->api, "OpenGL %s%d.%d", es ? "ES " : "", number / 10, number % 10);
  return device->version || tg_fail(error, TG_ERROR_DEVICE,
                                    "%s offers \"%s\", but OpenGL ES 3.0, WebGL2 or OpenGL 3.3 is needed",
                                    device->name, device->version_text);
}

static void find_reset_status(tg_device *device, GLADuserptrloadfunc load, void *loader) {
  const char *name = (device->desktop ? device->desktop >= 45 : device->version >= 32)
                         ? "glGetGraphicsResetStatus"
                     : tg_device_has(device, "GL_ARB_robustness") ? "glGetGraphicsResetStatusARB"
                     : tg_device_has(device, "GL_EXT_robustness") ? "glGetGraphicsResetStatusEXT"
                                                                  : NULL;
  if (name && integer(device, GL_RESET_NOTIFICATION_STRATEGY) == GL_LOSE_CONTEXT_ON_RESET)
    device->reset_status = (PFNGLGETGRAPHICSRESETSTATUSPROC)load(loader, name);
}

static void read_limits(tg_device *device) {
  tg_limits *limits = &device->limits;
  limits->texture_size = smaller(integer(device, GL_MAX_TEXTURE_SIZE), integer(device, GL_MAX_VIEWPORT_DIMS));
  limits->draw_buffers = smaller(integer(device, GL_MAX_DRAW_BUFFERS), TG_MAX_COLOURS);
  limits->texture_units = smaller(integer(device, GL_MAX_TEXTURE_IMAGE_UNITS), TG_MAX_UNITS);
  limits->lean_cells = 1 << 22;
  limits->samples = integer(device, GL_MAX_SAMPLES);
  limits->uniform_vectors = integer(device, GL_MAX_FRAGMENT_UNIFORM_VECTORS);
  if (!TG_NATIVE_GL || device->version < 31) return;
  limits->shared_bytes = integer(device, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE);
  limits->invocations = integer(device, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS);
  limits->storage_blocks =
      smaller(integer(device, GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS), TG_MAX_BUFFER_SLOTS);
  limits->compute_uniform_vectors = integer(device, GL_MAX_COMPUTE_UNIFORM_COMPONENTS) / 4;
  GLint64 bytes = 0;
  device->gl.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &bytes);
  limits->storage_bytes = bytes;
  for (int axis = 0; axis < 3; axis++) {
    device->gl.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis, &limits->group_size[axis]);
    device->gl.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis, &limits->group_count[axis]);
  }
}

static bool contains_ignoring_case(const char *text, const char *part) {
  for (; *text; text++) {
    size_t i = 0;
    while (part[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i])) i++;
    if (!part[i]) return true;
  }
  return false;
}

static void read_abilities(tg_device *device) {
  static const char *const software[] = {"llvmpipe", "softpipe", "swiftshader", "software", "basic render"};
  for (int i = 0; i < TG_COUNT(software); i++)
    device->software |= contains_ignoring_case(device->name, software[i]);
  const bool core = device->desktop || device->version >= 32;
  device->float_targets = core || tg_device_has(device, "GL_EXT_color_buffer_float");
  device->half_targets = device->float_targets || tg_device_has(device, "GL_EXT_color_buffer_half_float");
  device->float_blend = device->desktop || tg_device_has(device, "GL_EXT_float_blend");
  device->float_linear = device->desktop || tg_device_has(device, "GL_OES_texture_float_linear");
}

// Loads the functions of the current context, and asks it what it is.
static bool inspect(tg_device *device, GLADuserptrloadfunc load, void *loader, tg_error *error) {
  errno = 0;
  const bool loaded = gladLoadGLES2ContextUserPtr(&device->gl, load, loader);
  if (!loaded && errno == ENOMEM) return tg_fail_memory(error);
  if (!loaded)
    return tg_fail(error, TG_ERROR_DEVICE, "no OpenGL context is current, or its functions cannot be loaded");
  copy_string(device, GL_RENDERER, device->name, sizeof device->name);
  copy_string(device, GL_VENDOR, device->vendor, sizeof device->vendor);
  copy_string(device, GL_VERSION, device->version_text, sizeof device->version_text);
  if (!read_version(device, error)) return false;
  if (TG_NATIVE_GL) find_reset_status(device, load, loader);
  // A browser hides the renderer's name unless asked this way.
  enum { UNMASKED_RENDERER = 0x9246 };
  if (tg_device_has(device, "GL_WEBGL_debug_renderer_info"))
    copy_string(device, UNMASKED_RENDERER, device->name, sizeof device->name);
  if (TG_NATIVE_GL && tg_device_has(device, "GL_EXT_memory_object_fd"))
    device->memory_objects =
        (tg_memory_objects){load(loader, "glGetUnsignedBytei_vEXT"), load(loader, "glCreateMemoryObjectsEXT"),
                            load(loader, "glImportMemoryFdEXT"), load(loader, "glBufferStorageMemEXT"),
                            load(loader, "glDeleteMemoryObjectsEXT")};
  if (tg_device_has(device, "GL_EXT_buffer_storage"))
    device->buffer_storage = load(loader, "glBufferStorageEXT");
  read_limits(device);
  read_abilities(device);
  collect_errors(device, false);
  return true;
}

/* ---- Opening ---- */

static tg_gl_function load_from_host(void *desc, const char *name) {
  return ((const tg_device_desc *)desc)->get_proc_address(name);
}

static bool join_host(tg_device *device, const tg_device_desc *desc, tg_error *error) {
  if (!inspect(device, load_from_host, (void *)desc, error)) return false;
  if (!TG_NATIVE_GL) return true; // the page's context is always ours alone
  return desc->exclusive || (device->host = tg_host_state_create(device, desc)) || tg_fail_memory(error);
}

// Opens device `index` with the first API that it offers, and forgets any that was open.
static bool open_index(tg_device *device, int index, tg_error *error) {
  free(device->extensions);
  *device = (tg_device){.context = device->context};
  tg_api_list apis;
  if (!tg_apis_wanted(&apis, error)) return false;
  bool opened = false;
  for (int i = 0; i < apis.count && !opened; i++)
    opened = tg_context_open(device->context, index, apis.items[i], error);
  if (!opened) tg_error_prefix(error, "%s is needed, but ", apis.names);
  if (!opened || !tg_context_enter(device->context, error)) return false;
  const bool ok = inspect(device, tg_context_function, device->context, error);
  tg_context_leave(device->context);
  return ok;
}

// The index of the GPU whose turn it is, going round them all, or 0 if there is none.
static int nth_gpu(const tg_device *device, int turn) {
  const int count = tg_context_device_count(device->context);
  int gpus = 0;
  for (int i = 0; i < count; i++) gpus += !tg_context_is_software(device->context, i);
  for (int i = 0, met = 0; gpus && i < count; i++)
    if (!tg_context_is_software(device->context, i) && met++ == turn % gpus) return i;
  return 0;
}

static bool open_best(tg_device *device, int turn, tg_error *error) {
  const int count = tg_context_device_count(device->context), first = nth_gpu(device, turn);
  for (int software = 0; software < 2; software++)
    for (int tried = 0; tried < count; tried++) {
      const int i = (first + tried) % count;
      if (tg_context_is_software(device->context, i) != software) continue;
      if (open_index(device, i, error)) return true;
      if (error && error->status == TG_ERROR_MEMORY) return false;
    }
  tg_error_prefix(error, "no OpenGL device here, so only the cpu back end can run: ");
  return false;
}

static bool open_choice(tg_device *device, const char *choice, tg_error *error) {
  const int count = tg_context_device_count(device->context);
  char *end;
  const long index = strtol(choice, &end, 10);
  const bool by_index = !*end && index >= 0 && index < count;
  if (by_index) return open_index(device, (int)index, error);

  // A short number is an index that is too large; a longer one, such as 4090, may be part of a name.
  const bool by_name = *end || strlen(choice) > 2;
  char names[1024] = "";
  for (int i = 0; i < count; i++) {
    const bool opened = open_index(device, i, NULL);
    if (opened && by_name && contains_ignoring_case(device->name, choice)) return true;
    const size_t used = strlen(names);
    tg_format(names + used, sizeof names - used, "\n  %d: %s", i,
              opened ? device->name : "(cannot be opened)");
  }
  return tg_fail(error, TG_ERROR_DEVICE, "no device matches '%s'; the devices are:%s", choice, names);
}

static bool open_own(tg_device *device, const char *choice, int turn, tg_error *error) {
  if (!TG_NATIVE_GL)
    return tg_fail(error, TG_ERROR_DEVICE, "in a browser, a device needs the page's WebGL2 context");
  if (!tg_apis_wanted(&(tg_api_list){0}, error) || !(device->context = tg_context_load(error))) return false;
  return choice && *choice ? open_choice(device, choice, error) : open_best(device, turn, error);
}

static void free_device(tg_device *device) {
  if (TG_NATIVE_GL) tg_context_free(device->context);
  free(device->host);
  free(device->extensions);
  free(device);
}

static tg_device *create(tg_device_desc wanted, int turn, tg_error *error) {
  TG_DEFAULT_FLOAT_MODE;
  tg_device *device = calloc(1, sizeof *device);
  if (!device) return tg_fail_memory(error), NULL;
  tg_error why = {0}; // an API or a device may fail before another works
  const bool opened = wanted.get_proc_address ? join_host(device, &wanted, &why)
                                              : open_own(device, wanted.choice, turn, &why);
  if (opened) return device;
  if (error) *error = why;
  free_device(device);
  return NULL;
}

tg_device *tg_device_create_sized(const tg_device_desc *desc, const tg_abi *abi, tg_error *error) {
  tg_device_desc wanted;
  return TG_STRUCT_IN(device_desc, &wanted, desc, abi, error) ? create(wanted, 0, error) : NULL;
}

tg_device *tg_device_create_nth(int turn, tg_error *error) {
  return create((tg_device_desc){0}, turn, error);
}

void tg_device_destroy(tg_device *device) {
  if (!device) return;
  if (tg_device_enter(device, NULL)) {
    device->gl.DeleteVertexArrays(1, &device->vertex_array);
    for (int filter = 0; filter < TG_FILTER_COUNT; filter++)
      device->gl.DeleteSamplers(TG_WRAP_COUNT, device->samplers[filter]);
    device->depth = 1;
    tg_device_leave(device);
  }
  free_device(device);
}

const char *tg_device_name(const tg_device *device) { return device ? device->name : NULL; }

bool tg_device_list_all(tg_device_list *list, tg_error *error) {
  list->count = 0;
  if (!TG_NATIVE_GL) return true;
  tg_device device = {.context = tg_context_load(error)};
  if (!device.context) return false;
  list->count = smaller(tg_context_device_count(device.context), TG_COUNT(list->names));
  for (int i = 0; i < list->count; i++) {
    tg_error why;
    if (open_index(&device, i, &why))
      tg_format(list->names[i], sizeof list->names[i], "%s", device.name);
    else
      tg_format(list->names[i], sizeof list->names[i], "(cannot be opened: %s)", why.message);
  }
  free(device.extensions);
  tg_context_free(device.context);
  return true;
}
