// Where a video's frames go: through ffmpeg into an MP4 or a GIF, or into numbered PNG files.
#pragma once

#include "app/options.h"
#include "base/base.h"
#include "os/os.h"

typedef enum app_video_format { APP_VIDEO_MP4, APP_VIDEO_GIF, APP_VIDEO_PNG } app_video_format;

bool app_video_format_find(const char *path, app_video_format *format, tg_error *error);

// "h264", "gif" or "png".
const char *app_video_codec(app_video_format format);

// Fill in the members down to `next_frame`, and leave the rest zero.
typedef struct app_encoder {
  const app_options *options; // its `video` is the path
  app_video_format format;
  app_size size;
  int rate;            // frames a second
  uint64_t next_frame; // the number of the next PNG file

  tg_writer writer; // ffmpeg writes to its temporary file
  tg_process ffmpeg;
} app_encoder;

// Claims the PNG files of `count` frames to come, so that a clash with another file shows before the run.
bool app_encoder_claim(const app_encoder *encoder, uint64_t count, tg_error *error);

bool app_encoder_open(app_encoder *encoder, tg_error *error);
bool app_encoder_put(app_encoder *encoder, const uint8_t *rgba, tg_error *error);

// Waits for ffmpeg, and only if it succeeded puts the video in place.
bool app_encoder_commit(app_encoder *encoder, tg_error *error);

// Harmless after a commit, a failed open or none.
void app_encoder_discard(app_encoder *encoder);
