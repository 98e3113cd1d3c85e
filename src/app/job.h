// A model with everything that the command line says about how it starts.
#pragma once

#include "app/options.h"
#include "app/progress.h"
#include "geo/geo.h"
#include "io/io.h"

typedef struct app_job {
  tg_model *model;
  tg_sim_desc desc; // ready for tg_sim_create; it points into this job
  uint64_t steps;   // to run
  tg_recording recording;
  const char *doubted; // the path of a loaded elevation that left something in doubt, or NULL
  tg_error doubts;

  app_progress loops;
  tg_arena arena;
  tg_setting *settings;
  tg_load *loads;
  tg_raster *rasters;
  tg_mapping *mappings; // for each raster that still lies in its file
  tg_shader *shaders;
} app_job;

// Compiles `model` (NULL takes the checkpoint's or the recording's), and reads the files to load. Opens no
// device. End with app_job_close, whether or not this succeeds.
bool app_job_open(app_job *job, const app_options *options, const char *model, tg_error *error);

// Loads the terrain of --place, if it is given. app_job_open does this, except for the viewer, whose window
// first sets the grid's size.
bool app_job_load_place(app_job *job, const app_options *options, tg_tile_progress *progress,
                        tg_error *error);

// Opens --device, or the best there is, as job->desc.device.
bool app_job_open_device(app_job *job, const app_options *options, tg_error *error);

// Creates the simulation. If `auto` ends up on the CPU, it says why on standard error.
tg_sim *app_job_start(app_job *job, const app_options *options, tg_sim_options sim_options, tg_error *error);

void app_job_close(app_job *job);

// A parameter's value, from a number or one of its choices.
bool app_parse_param(const tg_model *model, const char *name, const char *text, float *value,
                     tg_error *error);
