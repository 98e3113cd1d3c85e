// What every folder needs: errors, memory, text, JSON, files, limits and colour maps.
#pragma once

#include "base/arena.h"
#include "base/arguments.h"
#include "base/bits.h"
#include "base/caret.h"
#include "base/clock.h"
#include "base/colours.h"
#include "base/decode.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/file.h"
#include "base/float_mode.h"
#include "base/json.h"
#include "base/json_read.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/wildcard.h"
