// The files that the command line names, and what each is for.
#pragma once

#include "app/claims.h"
#include "app/options.h"

// Claims them all (see claims.h), before any is opened. A series is claimed later, once its numbers are
// known. Saving a field over the file that it was loaded from, or a checkpoint over the one resumed, is how a
// run goes on, and is allowed.
bool app_check_paths(const app_options *options, tg_error *error);

// Claims a data file that is to be read, and the files beside it that describe it. `field` may be NULL.
bool app_claim_data(const char *option, const char *path, const char *field, tg_error *error);

// Claims what a shader includes, and its vertex shader. They are known only once it has been read.
bool app_claim_parts(const tg_model *model, tg_error *error);

// Claims an output that may be one file of a series. It also fails if that is a tile in the folder of
// --tiles.
bool app_claim_output(const app_options *options, const char *path, app_claim claim, tg_error *error);
