#include "gl/egl.h"

#define EGL_NO_X11
#include <glad/egl.h>

#include <dlfcn.h>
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

struct tg_egl {
#define MEMBER(type, name) type name;
  EGL_FUNCTIONS(MEMBER)
#undef MEMBER
  PFNEGLQUERYDEVICESTRINGEXTPROC QueryDeviceString;
  PFNEGLGETPLATFORMDISPLAYEXTPROC GetPlatformDisplay;
  void *library;
  EGLDeviceEXT devices[MAX_DEVICES];
  EGLint device_count; // 0 if EGL cannot list them; its default display then stands in
  EGLDisplay display;
  EGLContext context;
  struct {
    EGLDisplay display;
    EGLContext context;
    EGLSurface draw, read;
    glx_binding glx;
  } previous;
};

static bool open_library(tg_egl *egl, tg_error *error) {
  static const char *const names[] = {"libEGL.so.1", "libEGL.so", "libEGL.dylib"};
  // Drivers leave threads and exit handlers behind, so the library must stay mapped.
  for (int i = 0; i < TG_COUNT(names) && !egl->library; i++)
    egl->library = dlopen(names[i], RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  if (!egl->library)
    return tg_fail(error, TG_ERROR_DEVICE,
                   "no OpenGL ES here: cannot load libEGL.so.1 (on Debian or Ubuntu, install libegl1 and "
                   "libgl1-mesa-dri); the cpu back end needs none");
#define LOAD(type, name)                                                                                     \
  egl->name = (type)dlsym(egl->library, "egl" #name);                                                        \
  if (!egl->name) return tg_fail(error, TG_ERROR_DEVICE, "no OpenGL ES here: libEGL lacks egl" #name);
  EGL_FUNCTIONS(LOAD)
#undef LOAD
  return true;
}

static void list_devices(tg_egl *egl) {
  const char *extensions = egl->QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
  if (!extensions || !strstr(extensions, "EGL_EXT_platform_device")) return;
  const PFNEGLQUERYDEVICESEXTPROC query =
      (PFNEGLQUERYDEVICESEXTPROC)egl->GetProcAddress("eglQueryDevicesEXT");
  egl->QueryDeviceString = (PFNEGLQUERYDEVICESTRINGEXTPROC)egl->GetProcAddress("eglQueryDeviceStringEXT");
  egl->GetPlatformDisplay = (PFNEGLGETPLATFORMDISPLAYEXTPROC)egl->GetProcAddress("eglGetPlatformDisplayEXT");
  if (!query || !egl->QueryDeviceString || !egl->GetPlatformDisplay ||
      !query(MAX_DEVICES, egl->devices, &egl->device_count))
    egl->device_count = 0;
}

tg_egl *tg_egl_load(tg_error *error) {
  tg_egl *egl = calloc(1, sizeof *egl);
  if (!egl) return tg_fail_memory(error), NULL;
  if (!open_library(egl, error)) {
    tg_egl_free(egl);
    return NULL;
  }
  list_devices(egl);
  return egl;
}

// The display stays initialised: EGL gives every user of a device the same one, and keeps no count.
static void close_context(tg_egl *egl) {
  if (egl->context) egl->DestroyContext(egl->display, egl->context);
  egl->context = EGL_NO_CONTEXT;
}

void tg_egl_free(tg_egl *egl) {
  if (!egl) return;
  close_context(egl);
  if (egl->library) dlclose(egl->library);
  free(egl);
}

int tg_egl_device_count(const tg_egl *egl) { return egl->device_count ? egl->device_count : 1; }

bool tg_egl_is_software(const tg_egl *egl, int device) {
  const char *extensions =
      egl->device_count ? egl->QueryDeviceString(egl->devices[device], EGL_EXTENSIONS) : NULL;
  return extensions && strstr(extensions, "EGL_MESA_device_software");
}

bool tg_egl_open(tg_egl *egl, int device, tg_error *error) {
  close_context(egl);
  egl->display = egl->device_count
                     ? egl->GetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, egl->devices[device], NULL)
                     : egl->GetDisplay(EGL_DEFAULT_DISPLAY);
  if (!egl->display || !egl->Initialize(egl->display, NULL, NULL))
    return tg_fail(error, TG_ERROR_DEVICE, "EGL found no working driver (error 0x%x)", egl->GetError());

  static const EGLint wanted[] = {EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_NONE};
  static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
  EGLConfig config = NULL;
  EGLint count = 0;
  if (!egl->ChooseConfig(egl->display, wanted, &config, 1, &count) || !count) config = NULL;
  const EGLenum api = egl->QueryAPI();
  egl->BindAPI(EGL_OPENGL_ES_API);
  egl->context = egl->CreateContext(egl->display, config, EGL_NO_CONTEXT, version);
  const EGLint code = egl->GetError();
  egl->BindAPI(api);
  return egl->context ||
         tg_fail(error, TG_ERROR_DEVICE, "the driver offers no OpenGL ES 3 context (EGL error 0x%x)", code);
}

// Releases the thread's GLX context, if it has one.
static bool suspend_glx(glx_binding *glx) {
  glx->library = dlopen("libGLX.so.0", RTLD_LAZY | RTLD_NOLOAD);
  if (!glx->library) return false;
  void *(*context)(void) = (void *(*)(void))dlsym(glx->library, "glXGetCurrentContext");
  void *(*display)(void) = (void *(*)(void))dlsym(glx->library, "glXGetCurrentDisplay");
  unsigned long (*draw)(void) = (unsigned long (*)(void))dlsym(glx->library, "glXGetCurrentDrawable");
  unsigned long (*read)(void) = (unsigned long (*)(void))dlsym(glx->library, "glXGetCurrentReadDrawable");
  glx->make_current =
      (int (*)(void *, unsigned long, unsigned long, void *))dlsym(glx->library, "glXMakeContextCurrent");
  if (!context || !display || !draw || !read || !glx->make_current || !context()) return false;
  glx->context = context();
  glx->display = display();
  glx->draw = draw();
  glx->read = read();
  return glx->make_current(glx->display, 0, 0, NULL);
}

static void resume_glx(glx_binding *glx) {
  if (glx->context) glx->make_current(glx->display, glx->draw, glx->read, glx->context);
  if (glx->library) dlclose(glx->library);
  *glx = (glx_binding){0};
}

static bool make_current(tg_egl *egl) {
  return egl->MakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, egl->context);
}

bool tg_egl_enter(tg_egl *egl, tg_error *error) {
  egl->previous.context = egl->GetCurrentContext();
  egl->previous.display = egl->GetCurrentDisplay();
  egl->previous.draw = egl->GetCurrentSurface(EGL_DRAW);
  egl->previous.read = egl->GetCurrentSurface(EGL_READ);
  if (make_current(egl) || (suspend_glx(&egl->previous.glx) && make_current(egl))) return true;
  const EGLint code = egl->GetError();
  resume_glx(&egl->previous.glx);
  return tg_fail(error, TG_ERROR_DEVICE, "cannot make the GL context current (EGL error 0x%x)", code);
}

void tg_egl_leave(tg_egl *egl) {
  if (egl->previous.context)
    egl->MakeCurrent(egl->previous.display, egl->previous.draw, egl->previous.read, egl->previous.context);
  else
    egl->MakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  resume_glx(&egl->previous.glx);
}

tg_gl_function tg_egl_function(void *egl, const char *name) { return ((tg_egl *)egl)->GetProcAddress(name); }
