// --video: which steps become frames, and the cross-fade that makes a loop.
// Frame k, from 0, shows the state after warm_up + (k + 1) * stride steps. The first `fade` frames of a loop
// are held back, and the last `fade` dissolve into them, so the end leads into the start.
#include "app/drive.h"
#include "app/encoder.h"
#include "app/output.h"
#include "app/series.h"
#include "base/base.h"
#include "io/io.h"
#include "os/os.h"
#include "view/view.h"

#include <math.h>
#include <stdlib.h>

enum { TRAIL_SECONDS = 2, DEFAULT_SIDE = 512, FASTEST_GIF = 50 };

typedef struct video {
  app_encoder encoder;
  tg_view *view;
  uint64_t warm_up, stride, frames, fade; // `frames` counts those held back
  uint64_t last_offset;                   // drive->done minus the step counter, which a reset changes
  size_t frame_bytes;
  uint8_t *frame, *earlier;
  FILE *held;
} video;

static bool check_unused(const app_options *options, tg_error *error) {
  const char *given = options->fps.given               ? "--fps"
                      : options->frames.given          ? "--frames"
                      : options->steps_per_frame.given ? "--steps-per-frame"
                      : options->warm_up.given         ? "--warm-up"
                      : options->loop.given            ? "--loop"
                                                       : NULL;
  return !given || tg_fail(error, TG_ERROR_INPUT, "%s needs --video FILE", given);
}

static bool plan_time(video *v, app_drive *drive, tg_error *error) {
  const app_options *options = drive->options;
  app_job *job = drive->job;
  const bool gif = v->encoder.format == APP_VIDEO_GIF; // whose delays are hundredths of a second
  v->encoder.rate = options->fps.given ? (int)options->fps.value : gif ? 25 : 30;
  if (gif && v->encoder.rate > FASTEST_GIF)
    return tg_fail(error, TG_ERROR_INPUT, "a GIF plays at most %d frames a second", FASTEST_GIF);
  const double watched = fmin(fmax(round((double)job->model->speed / v->encoder.rate), 1), INT32_MAX);
  v->stride = options->steps_per_frame.given ? options->steps_per_frame.value : (uint64_t)watched;
  v->warm_up = options->warm_up.value;
  v->fade = options->loop.value;

  if (options->frames.given && options->steps.given)
    return tg_fail(error, TG_ERROR_INPUT, "--frames and --steps both set the length; give one");
  if (options->frames.given)
    job->steps = v->warm_up + (options->frames.value + v->fade) * v->stride;
  else if (!options->steps.given && !options->until && !options->replay)
    job->steps = v->warm_up + job->model->default_steps;
  const uint64_t filmed = job->steps > v->warm_up ? job->steps - v->warm_up : 0;
  if (!options->steps_per_frame.given && filmed && filmed < v->stride) v->stride = filmed;
  v->frames = filmed / v->stride;
  if (v->frames == 0)
    return tg_fail(error, TG_ERROR_INPUT, "%llu steps after the warm-up make no frame at %llu steps a frame",
                   (unsigned long long)filmed, (unsigned long long)v->stride);
  if (v->frames < 2 * v->fade)
    return tg_fail(
        error, TG_ERROR_INPUT, "--loop %llu needs a run of at least %llu frames, and this has %llu",
        (unsigned long long)v->fade, 2 * (unsigned long long)v->fade, (unsigned long long)v->frames);
  return true;
}

static bool plan_size(video *v, const app_options *options, tg_error *error) {
  app_size size = app_frame_size(options, v->view);
  const bool even = v->encoder.format == APP_VIDEO_MP4;
  if (!options->frame.width) {
    const int longest = size.width > size.height ? size.width : size.height;
    const int scale = longest < DEFAULT_SIDE ? DEFAULT_SIDE / longest : 1;
    size = (app_size){size.width * scale, size.height * scale};
    if (even) size = (app_size){size.width + size.width % 2, size.height + size.height % 2};
  }
  if (even && (size.width % 2 || size.height % 2))
    return tg_fail(error, TG_ERROR_INPUT, "an MP4 needs an even width and height, not --frame %dx%d",
                   size.width, size.height);
  v->encoder.size = size;
  v->frame_bytes = 4 * (size_t)size.width * (size_t)size.height;
  return tg_picture_check_size(size.width, size.height, error);
}

// A run that goes on in its own checkpoint also goes on with its PNG frames, if it has any, instead of
// writing over them from 0.
static bool number_frames(video *v, const app_drive *drive, tg_error *error) {
  const app_options *options = drive->options;
  if (v->encoder.format != APP_VIDEO_PNG || !options->resume || !options->checkpoint ||
      !app_same_file(options->resume, options->checkpoint))
    return true;
  char *first = app_series_path(options->video, 0, error);
  if (!first) return false;
  if (tg_os_exists(first)) v->encoder.next_frame = drive->first_step / v->stride;
  free(first);
  return true;
}

static bool fail_holding(tg_error *error) {
  return tg_fail(error, TG_ERROR_INPUT, "cannot keep the loop's first frames in a temporary file");
}

static bool begin_video(void *state, app_drive *drive, tg_error *error) {
  video *v = state;
  const app_options *options = drive->options;
  if (!options->video) return check_unused(options, error);
  v->encoder.options = options;
  if (!app_video_format_find(options->video, &v->encoder.format, error) || !plan_time(v, drive, error))
    return false;
  if (!number_frames(v, drive, error) || !app_encoder_claim(&v->encoder, v->frames - v->fade, error))
    return false;
  if (!drive->last) return tg_file_check_writable(options->video, error);
  v->view = app_view_create(options, drive->sim, error);
  if (!v->view || !plan_size(v, options, error)) return false;
  v->last_offset = drive->done - tg_sim_steps(drive->sim);
  v->frame = malloc(v->frame_bytes);
  v->earlier = v->fade ? malloc(v->frame_bytes) : NULL;
  if (!v->frame || (v->fade && !v->earlier)) return tg_fail_memory(error);
  v->held = v->fade ? tg_file_scratch(error) : NULL;
  return (v->held || !v->fade) && app_encoder_open(&v->encoder, error);
}

static bool dissolve(video *v, uint64_t index, tg_error *error) {
  if (index == 0 && fseek(v->held, 0, SEEK_SET) != 0) return fail_holding(error);
  if (fread(v->earlier, v->frame_bytes, 1, v->held) != 1) return fail_holding(error);
  const float weight = (float)(index + 1) / (float)(v->fade + 1);
  for (size_t i = 0; i < v->frame_bytes; i++)
    v->frame[i] = (uint8_t)lrintf((float)v->frame[i] + weight * (float)(v->earlier[i] - v->frame[i]));
  return true;
}

static bool keep_frame(video *v, uint64_t index, tg_error *error) {
  if (index < v->fade) return fwrite(v->frame, v->frame_bytes, 1, v->held) == 1 || fail_holding(error);
  const uint64_t fade_start = v->frames - v->fade;
  return (index < fade_start || dissolve(v, index - fade_start, error)) &&
         app_encoder_put(&v->encoder, v->frame, error);
}

static bool visit_video(void *state, app_drive *drive, uint64_t *next, tg_error *error) {
  video *v = state;
  if (!v->view) return true;
  // A scene is also drawn through the end of the warm-up, so that its first frame already has trails.
  const uint64_t wanted = v->view->shows == TG_SHOWS_SCENE ? (uint64_t)(TRAIL_SECONDS * v->encoder.rate) : 0;
  const uint64_t unseen = wanted < v->warm_up / v->stride ? wanted : v->warm_up / v->stride;
  const uint64_t origin = v->warm_up - unseen * v->stride;
  const uint64_t drawn = drive->done > origin ? (drive->done - origin) / v->stride : 0;
  *next = origin + (drawn + 1) * v->stride;
  if (drawn == 0 || drive->done != origin + drawn * v->stride) return true;

  const uint64_t offset = drive->done - tg_sim_steps(drive->sim);
  if (offset != v->last_offset) tg_view_forget(v->view);
  v->last_offset = offset;
  const app_size size = v->encoder.size;
  return tg_view_render(v->view, size.width, size.height, 1.0f / (float)v->encoder.rate, v->frame, error) &&
         (drawn <= unseen || keep_frame(v, drawn - unseen - 1, error));
}

static bool end_video(void *state, app_drive *drive, tg_status outcome, tg_error *error) {
  (void)drive;
  video *v = state;
  const bool ok = !v->view || outcome != TG_OK || app_encoder_commit(&v->encoder, error);
  app_encoder_discard(&v->encoder);
  tg_view_destroy(v->view);
  if (v->held) fclose(v->held);
  free(v->earlier);
  free(v->frame);
  return ok;
}

const app_task app_video_task = {sizeof(video), begin_video, visit_video, end_video};
