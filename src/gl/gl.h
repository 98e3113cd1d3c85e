// The device: a context of OpenGL ES, WebGL2 or desktop OpenGL, its objects, drawing, and the probe.
#pragma once

#include "gl/api.h"
#include "gl/device.h"
#include "gl/draw.h"
#include "gl/large_pages.h"
#include "gl/probe.h"
#include "gl/program.h"
#include "gl/texture.h"
