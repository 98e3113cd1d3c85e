// What several commands print or write alike.
#pragma once

#include "app/options.h"
#include "verify/verify.h"

// What a command has to say, for a person and for a program. It writes both, and --json chooses which is
// printed.
typedef struct app_outcome {
  tg_text text;
  tg_json json;
} app_outcome;

void app_outcome_free(app_outcome *outcome);

// Members that several commands' JSON has. `sim` may be NULL, and a measure is a time or a rate.
void app_json_backend(tg_json *json, const tg_sim *sim);
void app_json_size(tg_json *json, const tg_sim *sim);
void app_json_hash(tg_json *json, uint64_t hash);
void app_json_error(tg_json *json, int status, const tg_error *error);
void app_json_measure(tg_json *json, const char *key, double value);

// "MODEL, SIZE, NAME back end on DEVICE", and a newline.
void app_put_heading(tg_text *out, const tg_sim *sim);

// Says whether the CPU back end ran native code or the interpreter. Nothing, for any other back end.
void app_put_cpu_code(app_outcome *out, const tg_sim *sim, double native_share);

// Whether a state field is one number that the model wants people to see.
bool app_is_readout(const tg_sim *sim, int field);

// Adds those numbers, if there are any: as "readouts", and as an indented line.
bool app_put_readouts(app_outcome *out, tg_sim *sim, tg_error *error);

// Each prints on standard output, and frees what it was given. JSON takes one line.
bool app_print(tg_text *text, tg_error *error);
bool app_print_json(tg_json *json, tg_error *error);
bool app_print_outcome(const app_options *options, app_outcome *outcome, tg_error *error);

// From now on app_print uses standard error, since a result is going to standard output.
void app_print_aside(void);

// Prints the compiler's warnings on standard error.
void app_print_warnings(const tg_model *model);

// The same, but for those that the settings and loads of `desc` have answered.
void app_print_open_warnings(const tg_sim_desc *desc);

// tg_model_open, with --define and --vertex. It claims the files that a shader needs.
tg_model *app_model_open(const app_options *options, const char *path_or_name, tg_error *error);

// Fails unless `path` is NULL, or ends in .png and can be written. `option` names it in the message.
bool app_check_png_path(const char *option, const char *path, tg_error *error);

// Fails if `path` is named like a file of another format. Any other name will do, as /dev/stdout must.
bool app_check_csv_name(const char *option, const char *path, tg_error *error);

// Writes one state field, with the georeference of any raster loaded on its grid.
bool app_save_field(const app_options *options, tg_sim *sim, const char *name, const char *path,
                    tg_error *error);

// The view that --view, --colours and --range ask for.
bool app_view_desc(const app_options *options, tg_view_desc *desc, tg_error *error);
tg_view *app_view_create(const app_options *options, tg_sim *sim, tg_error *error);

// --frame, or else the view's own size.
app_size app_frame_size(const app_options *options, const tg_view *view);

// Writes --difference-map, if it is asked for and the report has one.
bool app_write_map(const app_options *options, const tg_report *report, tg_error *error);
