// Keeps one option's output from destroying another's file.
#pragma once

#include "app/options.h"

// Fails if two outputs are one file, or if one is the model, a dump, a shader, the table or the recording.
// Saving over a --load, or a checkpoint over the one resumed, is how a run goes on, and is allowed.
bool app_check_paths(const app_options *options, tg_error *error);
