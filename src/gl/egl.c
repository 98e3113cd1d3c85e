// Contexts through EGL, which needs no display.
#include "gl/context.h"
#include "os/os.h"

#define EGL_NO_X11
#include <glad/egl.h>

#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 16 };

#define EGL_FUNCTIONS(X)                                                                                     \
  X(PFNEGLGETPROCADDRESSPROC, GetProcAddress)                                                                \
  X(PFNEGLGETERRORPROC, GetError)                                                                            \
  X(PFNEGLGETDISPLAYPROC, GetDisplay)                                                                        \
  X(PFNEGLINITIALIZEPROC, Initialize)                                                                        \
  X(PFNEGLQUERYSTRINGPROC, QueryString)                                                                      \
  X(PFNEGLQUERYAPIPROC, QueryAPI)                                                                            \
  X(PFNEGLBINDAPIPROC, BindAPI)                                                                              \
  X(PFNEGLCHOOSECONFIGPROC, ChooseConfig)                                                                    \
  X(PFNEGLCREATECONTEXTPROC, CreateContext)                                                                  \
  X(PFNEGLDESTROYCONTEXTPROC, DestroyContext)                                                                \
  X(PFNEGLMAKECURRENTPROC, MakeCurrent)                                                                      \
  X(PFNEGLGETCURRENTCONTEXTPROC, GetCurrentContext)                                                          \
  X(PFNEGLGETCURRENTDISPLAYPROC, GetCurrentDisplay)                                                          \
  X(PFNEGLGETCURRENTSURFACEPROC, GetCurrentSurface)

// A host's GLX context, set aside because a thread cannot hold one of GLX and one of EGL together.
typedef struct glx_binding {
  void *library, *display, *context;
  unsigned long draw, read;
  int (*make_current)(void *display, unsigned long draw, unsigned long read, void *context);
} glx_binding;

struct tg_context {
#define MEMBER(type, name) type name;
  EGL_FUNCTIONS(MEMBER)
#undef MEMBER
  PFNEGLQUERYDEVICESTRINGEXTPROC QueryDeviceString;
  PFNEGLGETPLATFORMDISPLAYEXTPROC GetPlatformDisplay;
  void *library;
  EGLDeviceEXT devices[MAX_DEVICES];
  EGLint device_count; // 0 if EGL cannot list them; its default display then stands in
  EGLDisplay display;
  EGLContext handle;
  struct {
    EGLDisplay display;
    EGLContext context;
    EGLSurface draw, read;
    glx_binding glx;
  } previous;
};

static bool open_library(tg_context *context, tg_error *error) {
  static const char *const names[] = {"libEGL.so.1", "libEGL.so", "libEGL.dylib"};
  // Drivers leave threads and exit handlers behind, so the library must stay mapped.
  for (int i = 0; i < TG_COUNT(names) && !context->library; i++)
    context->library = tg_library_open(names[i], TG_LIBRARY_KEEP);
  if (!context->library)
    return tg_fail(error, TG_ERROR_DEVICE,
                   "no OpenGL here: cannot load libEGL.so.1 (on Debian or Ubuntu, install libegl1 and "
                   "libgl1-mesa-dri); the cpu back end needs none");
#define LOAD(type, name)                                                                                     \
  context->name = (type)tg_library_find(context->library, "egl" #name);                                      \
  if (!context->name) return tg_fail(error, TG_ERROR_DEVICE, "no OpenGL here: libEGL lacks egl" #name);
  EGL_FUNCTIONS(LOAD)
#undef LOAD
  return true;
}

static void list_devices(tg_context *context) {
  const char *extensions = context->QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
  if (!extensions || !strstr(extensions, "EGL_EXT_platform_device")) return;
  const PFNEGLQUERYDEVICESEXTPROC query =
      (PFNEGLQUERYDEVICESEXTPROC)context->GetProcAddress("eglQueryDevicesEXT");
  context->QueryDeviceString =
      (PFNEGLQUERYDEVICESTRINGEXTPROC)context->GetProcAddress("eglQueryDeviceStringEXT");
  context->GetPlatformDisplay =
      (PFNEGLGETPLATFORMDISPLAYEXTPROC)context->GetProcAddress("eglGetPlatformDisplayEXT");
  if (!query || !context->QueryDeviceString || !context->GetPlatformDisplay ||
      !query(MAX_DEVICES, context->devices, &context->device_count))
    context->device_count = 0;
}

tg_context *tg_context_load(tg_error *error) {
  tg_context *context = calloc(1, sizeof *context);
  if (!context) return tg_fail_memory(error), NULL;
  if (!open_library(context, error)) {
    tg_context_free(context);
    return NULL;
  }
  list_devices(context);
  return context;
}

// The display stays initialised: EGL gives every user of a device the same one, and keeps no count.
static void close_context(tg_context *context) {
  if (context->handle) context->DestroyContext(context->display, context->handle);
  context->handle = EGL_NO_CONTEXT;
}

void tg_context_free(tg_context *context) {
  if (!context) return;
  close_context(context);
  tg_library_close(context->library);
  free(context);
}

int tg_context_device_count(const tg_context *context) {
  return context->device_count ? context->device_count : 1;
}

bool tg_context_is_software(const tg_context *context, int device) {
  const char *extensions =
      context->device_count ? context->QueryDeviceString(context->devices[device], EGL_EXTENSIONS) : NULL;
  return extensions && strstr(extensions, "EGL_MESA_device_software");
}

// Robust buffer access is not asked for: we never read out of bounds, and checking would cost time.
static void create_context(tg_context *context, EGLConfig config, tg_api api) {
  enum { RESET_NOTIFICATION_STRATEGY_EXT = 0x3138 }; // what ES goes by before EGL 1.5
  static const EGLint ways[] = {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                RESET_NOTIFICATION_STRATEGY_EXT, EGL_NONE};
  for (int i = 0; i < TG_COUNT(ways) && !context->handle; i++) {
    // The core profile is the default.
    const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION, api.major, EGL_CONTEXT_MINOR_VERSION, api.minor, ways[i],
        EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
    context->handle = context->CreateContext(context->display, config, EGL_NO_CONTEXT, attributes);
  }
}

bool tg_context_open(tg_context *context, int device, tg_api api, tg_error *error) {
  close_context(context);
  context->display = context->device_count ? context->GetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT,
                                                                         context->devices[device], NULL)
                                           : context->GetDisplay(EGL_DEFAULT_DISPLAY);
  if (!context->display || !context->Initialize(context->display, NULL, NULL))
    return tg_fail(error, TG_ERROR_DEVICE, "EGL found no working driver (error 0x%x)", context->GetError());

  const EGLint wanted[] = {EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE,
                           api.desktop ? EGL_OPENGL_BIT : EGL_OPENGL_ES3_BIT, EGL_NONE};
  EGLConfig config = NULL;
  EGLint count = 0;
  if (!context->ChooseConfig(context->display, wanted, &config, 1, &count) || !count) config = NULL;
  const EGLenum bound = context->QueryAPI();
  if (context->BindAPI(api.desktop ? EGL_OPENGL_API : EGL_OPENGL_ES_API))
    create_context(context, config, api);
  const EGLint code = context->GetError();
  context->BindAPI(bound);
  return context->handle ||
         tg_fail(error, TG_ERROR_DEVICE, "the driver offers no such context (EGL error 0x%x)", code);
}

// Releases the thread's GLX context, if it has one.
static bool suspend_glx(glx_binding *glx) {
  glx->library = tg_library_open("libGLX.so.0", TG_LIBRARY_IF_LOADED);
  if (!glx->library) return false;
  void *(*context)(void) = (void *(*)(void))tg_library_find(glx->library, "glXGetCurrentContext");
  void *(*display)(void) = (void *(*)(void))tg_library_find(glx->library, "glXGetCurrentDisplay");
  unsigned long (*draw)(void) =
      (unsigned long (*)(void))tg_library_find(glx->library, "glXGetCurrentDrawable");
  unsigned long (*read)(void) =
      (unsigned long (*)(void))tg_library_find(glx->library, "glXGetCurrentReadDrawable");
  glx->make_current = (int (*)(void *, unsigned long, unsigned long, void *))tg_library_find(
      glx->library, "glXMakeContextCurrent");
  if (!context || !display || !draw || !read || !glx->make_current || !context()) return false;
  glx->context = context();
  glx->display = display();
  glx->draw = draw();
  glx->read = read();
  return glx->make_current(glx->display, 0, 0, NULL);
}

static void resume_glx(glx_binding *glx) {
  if (glx->context) glx->make_current(glx->display, glx->draw, glx->read, glx->context);
  tg_library_close(glx->library);
  *glx = (glx_binding){0};
}

static bool make_current(tg_context *context) {
  return context->MakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->handle);
}

bool tg_context_enter(tg_context *context, tg_error *error) {
  context->previous.context = context->GetCurrentContext();
  context->previous.display = context->GetCurrentDisplay();
  context->previous.draw = context->GetCurrentSurface(EGL_DRAW);
  context->previous.read = context->GetCurrentSurface(EGL_READ);
  if (make_current(context) || (suspend_glx(&context->previous.glx) && make_current(context))) return true;
  const EGLint code = context->GetError();
  resume_glx(&context->previous.glx);
  return tg_fail(error, TG_ERROR_DEVICE, "cannot make the GL context current (EGL error 0x%x)", code);
}

void tg_context_leave(tg_context *context) {
  if (context->previous.context)
    context->MakeCurrent(context->previous.display, context->previous.draw, context->previous.read,
                         context->previous.context);
  else
    context->MakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  resume_glx(&context->previous.glx);
}

tg_gl_function tg_context_function(void *context, const char *name) {
  return ((tg_context *)context)->GetProcAddress(name);
}
