// gl/context.h on Windows. WGL knows one device, the display's, and makes contexts only for windows. So each
// context has a window that is never shown. A window dies with the thread that made it, and must answer
// messages, so it has a thread of its own.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "gl/context.h"
#include "os/os.h"

#include <stdlib.h>

// Of WGL_ARB_create_context, and its extensions for profiles, ES and robustness.
enum {
  MAJOR_VERSION = 0x2091,
  MINOR_VERSION = 0x2092,
  PROFILE = 0x9126,
  CORE = 1,
  ES = 4,
  ON_RESET = 0x8256,
  LOSE_CONTEXT = 0x8252
};

#define WGL_FUNCTIONS(X)                                                                                     \
  X(CreateContext) X(DeleteContext) X(MakeCurrent) X(GetCurrentContext) X(GetCurrentDC) X(GetProcAddress)

struct tg_context {
#define MEMBER(name) __typeof__(&wgl##name) name;
  WGL_FUNCTIONS(MEMBER)
#undef MEMBER
  HGLRC(WINAPI *CreateContextAttribs)(HDC, HGLRC, const int *);
  void *library;
  tg_thread *owner; // of the window
  HANDLE window_made;
  HWND window;
  HDC surface, previous_surface;
  HGLRC context, previous;
};

static void *keep_window(void *context) {
  tg_context *wgl = context;
  // Registering fails harmlessly after the first time.
  const WNDCLASSW kind = {CS_OWNDC, DefWindowProcW, .hInstance = GetModuleHandleW(NULL),
                          .lpszClassName = L"twingrid"};
  RegisterClassW(&kind);
  HWND window =
      CreateWindowW(kind.lpszClassName, L"", WS_POPUP, 0, 0, 1, 1, NULL, NULL, kind.hInstance, NULL);
  wgl->window = window;
  wgl->surface = window ? GetDC(window) : NULL;
  SetEvent(wgl->window_made);
  // Only we may close it.
  for (MSG message; window && GetMessageW(&message, NULL, 0, 0) > 0 && message.message != WM_APP;)
    if (message.message != WM_CLOSE) DispatchMessageW(&message);
  if (window) DestroyWindow(window);
  return NULL;
}

static bool open_window(tg_context *wgl, tg_error *error) {
  wgl->window_made = CreateEventW(NULL, TRUE, FALSE, NULL);
  wgl->owner = wgl->window_made ? tg_thread_start(keep_window, wgl) : NULL;
  if (!wgl->owner) return tg_fail_memory(error);
  WaitForSingleObject(wgl->window_made, INFINITE);
  const PIXELFORMATDESCRIPTOR wanted = {sizeof wanted, 1, PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL,
                                        .cColorBits = 24};
  return (wgl->surface && SetPixelFormat(wgl->surface, ChoosePixelFormat(wgl->surface, &wanted), &wanted)) ||
         tg_fail(error, TG_ERROR_DEVICE,
                 "no OpenGL here: Windows has no display for it; the cpu back end needs none");
}

static bool open_library(tg_context *wgl, tg_error *error) {
  wgl->library = tg_library_open("opengl32.dll", TG_LIBRARY_KEEP);
  bool ok = wgl->library;
#define LOAD(name) ok = ok && (wgl->name = (__typeof__(wgl->name))tg_library_find(wgl->library, "wgl" #name));
  WGL_FUNCTIONS(LOAD)
#undef LOAD
  return ok || tg_fail(error, TG_ERROR_DEVICE, "no OpenGL here (%s); the cpu back end needs none",
                       tg_library_error().text);
}

static void close_context(tg_context *wgl) {
  if (wgl->context) wgl->DeleteContext(wgl->context);
  wgl->context = NULL;
}

// Only a context of the old kind can be asked for the function that makes the new kind.
static bool find_creator(tg_context *wgl, tg_error *error) {
  wgl->context = wgl->CreateContext(wgl->surface);
  if (wgl->context && tg_context_enter(wgl, NULL)) {
    wgl->CreateContextAttribs =
        (HGLRC(WINAPI *)(HDC, HGLRC, const int *))tg_context_function(wgl, "wglCreateContextAttribsARB");
    tg_context_leave(wgl);
  }
  close_context(wgl);
  return wgl->CreateContextAttribs ||
         tg_fail(error, TG_ERROR_DEVICE,
                 "no OpenGL 3 here: install the driver from the GPU's maker; the cpu back end needs none");
}

tg_context *tg_context_load(tg_error *error) {
  tg_context *wgl = calloc(1, sizeof *wgl);
  if (!wgl) return tg_fail_memory(error), NULL;
  if (open_library(wgl, error) && open_window(wgl, error) && find_creator(wgl, error)) return wgl;
  tg_context_free(wgl);
  return NULL;
}

void tg_context_free(tg_context *context) {
  if (!context) return;
  close_context(context);
  if (context->window) PostMessageW(context->window, WM_APP, 0, 0);
  tg_thread_join(context->owner);
  if (context->window_made) CloseHandle(context->window_made);
  tg_library_close(context->library);
  free(context);
}

int tg_context_device_count(const tg_context *context) { return (void)context, 1; }
bool tg_context_is_software(const tg_context *context, int device) {
  return (void)context, (void)device, false;
}

bool tg_context_open(tg_context *context, int device, tg_api api, tg_error *error) {
  (void)device;
  close_context(context);
  for (int robust = 1; robust >= 0 && !context->context; robust--) {
    const int wanted[] = {MAJOR_VERSION,
                          api.major,
                          MINOR_VERSION,
                          api.minor,
                          PROFILE,
                          api.desktop ? CORE : ES,
                          robust ? ON_RESET : 0,
                          LOSE_CONTEXT,
                          0};
    context->context = context->CreateContextAttribs(context->surface, NULL, wanted);
  }
  return context->context || tg_fail(error, TG_ERROR_DEVICE,
                                     "the driver offers no such context (WGL error 0x%lx)", GetLastError());
}

bool tg_context_enter(tg_context *context, tg_error *error) {
  context->previous = context->GetCurrentContext();
  context->previous_surface = context->GetCurrentDC();
  if (context->MakeCurrent(context->surface, context->context)) return true;
  tg_error_set(error, TG_ERROR_DEVICE, "cannot make the GL context current (WGL error 0x%lx)",
               GetLastError());
  tg_context_leave(context); // a failure also releases the host's
  return false;
}

void tg_context_leave(tg_context *context) {
  context->MakeCurrent(context->previous_surface, context->previous);
}

// The functions of OpenGL 1.1 are only in opengl32.dll. For those, drivers give a number from -1 to 3.
tg_gl_function tg_context_function(void *context, const char *name) {
  const tg_context *wgl = context;
  void *address = (void *)wgl->GetProcAddress(name);
  return (tg_gl_function)((uintptr_t)address + 1 > 4 ? address : tg_library_find(wgl->library, name));
}
