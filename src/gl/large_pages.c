#include "gl/large_pages.h"

#include "os/os.h"

#include <string.h>

enum { PAGE_BYTES = 2 << 20, UUID_BYTES = 16 };
enum { DEVICE_UUID = 0x9597, HANDLE_TYPE_OPAQUE_FD = 0x9586 }; // of EXT_memory_object
enum { PINNED = 1, POSIX_FILE_DESCRIPTOR = 1, ON_DEVICE = 1 }; // of cuda.h

// CUmemAllocationProp
typedef struct allocation {
  int type, handle_types, location_type, device;
  void *for_windows;
  unsigned char flags[8];
} allocation;

// Each gives 0 on success.
typedef struct cuda {
  int (*init)(unsigned flags);
  int (*count_devices)(int *count);
  int (*get_uuid)(void *uuid, int device);
  int (*create)(unsigned long long *handle, size_t bytes, const allocation *what, unsigned long long flags);
  int (*export)(void *file, unsigned long long handle, int type, unsigned long long flags);
  int (*release)(unsigned long long handle);
} cuda;

static bool find(void *library, const char *name, void *function) {
  void *found = tg_library_find(library, name);
  memcpy(function, &found, sizeof found);
  return found;
}

// The library stays loaded, since it cannot be unloaded once it has started.
static bool load(cuda *api) {
  void *library = tg_library_open("libcuda.so.1", TG_LIBRARY_KEEP);
  return library && find(library, "cuInit", &api->init) &&
         find(library, "cuDeviceGetCount", &api->count_devices) &&
         find(library, "cuDeviceGetUuid", &api->get_uuid) && find(library, "cuMemCreate", &api->create) &&
         find(library, "cuMemExportToShareableHandle", &api->export) &&
         find(library, "cuMemRelease", &api->release) && api->init(0) == 0;
}

// CUDA's number for the same card, or -1.
static int same_card(const tg_device *device, const cuda *api) {
  GLubyte ours[UUID_BYTES] = {0}, theirs[UUID_BYTES];
  ((void(GLAD_API_PTR *)(GLenum, GLuint, GLubyte *))device->memory_objects.get_bytes)(DEVICE_UUID, 0, ours);
  int count = 0;
  if (api->count_devices(&count) != 0) return -1;
  for (int card = 0; card < count; card++)
    if (api->get_uuid(theirs, card) == 0 && memcmp(ours, theirs, UUID_BYTES) == 0) return card;
  return -1;
}

// A successful import takes the file over, and the buffer then keeps the memory.
static GLuint import(tg_device *device, int file, size_t whole, size_t bytes) {
  const GladGLES2Context *gl = &device->gl;
  const tg_memory_objects *ext = &device->memory_objects;
  GLuint memory = 0, buffer = 0;
  ((void(GLAD_API_PTR *)(GLsizei, GLuint *))ext->create)(1, &memory);
  ((void(GLAD_API_PTR *)(GLuint, GLuint64, GLenum, GLint))ext->import)(memory, whole, HANDLE_TYPE_OPAQUE_FD,
                                                                       file);
  if (gl->GetError() == GL_NO_ERROR) {
    gl->GenBuffers(1, &buffer);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    ((void(GLAD_API_PTR *)(GLenum, GLsizeiptr, GLuint, GLuint64))ext->store)(GL_COPY_WRITE_BUFFER,
                                                                             (GLsizeiptr)bytes, memory, 0);
  } else {
    tg_os_close_descriptor(file);
  }
  ((void(GLAD_API_PTR *)(GLsizei, const GLuint *))ext->destroy)(1, &memory);
  if (gl->GetError() == GL_NO_ERROR) return buffer;
  gl->DeleteBuffers(1, &buffer);
  return 0;
}

GLuint tg_buffer_in_large_pages(tg_device *device, size_t bytes) {
  cuda api;
  if (device->software || !strstr(device->vendor, "NVIDIA") ||
      !tg_device_has(device, "GL_EXT_memory_object_fd") || !load(&api))
    return 0;
  const allocation what = {PINNED, POSIX_FILE_DESCRIPTOR, ON_DEVICE, .device = same_card(device, &api)};
  const size_t whole = (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
  unsigned long long handle;
  if (what.device < 0 || api.create(&handle, whole, &what, 0) != 0) return 0;
  int file;
  const GLuint buffer =
      api.export(&file, handle, POSIX_FILE_DESCRIPTOR, 0) == 0 ? import(device, file, whole, bytes) : 0;
  api.release(handle);
  return buffer;
}
