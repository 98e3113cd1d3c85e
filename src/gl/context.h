// A context of our own, with no window. One file makes them on each system: wgl.c on Windows, or egl.c.
// The driver's library is loaded at run time, so twingrid also runs where there is none.
#pragma once

#include "gl/api.h"

typedef struct tg_context tg_context;

// Loads the driver's library and lists its devices.
tg_context *tg_context_load(tg_error *error);
void tg_context_free(tg_context *context);

int tg_context_device_count(const tg_context *context);
bool tg_context_is_software(const tg_context *context, int device);

// Makes a context of that API or a later version on one device, in place of any made before. A desktop one
// has the core profile. If the driver can, it is one that reports resets.
bool tg_context_open(tg_context *context, int device, tg_api api, tg_error *error);

// Makes the context current; and gives the thread back whichever was current before.
bool tg_context_enter(tg_context *context, tg_error *error);
void tg_context_leave(tg_context *context);

tg_gl_function tg_context_function(void *context, const char *name);
