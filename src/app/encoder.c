#include "app/encoder.h"

#include "app/series.h"
#include "base/base.h"
#include "io/io.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// The encoder is always named. Left to choose, an ffmpeg without libx264 writes an MP4 that browsers refuse.
static const struct {
  const char *extension, *codec, *encoder;
} formats[] = {[APP_VIDEO_MP4] = {".mp4", "h264", "libx264"},
               [APP_VIDEO_GIF] = {".gif", "gif", "gif"},
               [APP_VIDEO_PNG] = {".png", "png", NULL}};

const char *app_video_codec(app_video_format format) { return formats[format].codec; }

bool app_video_format_find(const char *path, app_video_format *format, tg_error *error) {
  for (*format = APP_VIDEO_MP4; *format <= APP_VIDEO_PNG; ++*format)
    if (tg_path_has_extension(path, formats[*format].extension)) return true;
  return tg_fail(error, TG_ERROR_INPUT, "--video must end in .mp4, .gif or .png, and '%.1000s' does not",
                 path);
}

static bool start_ffmpeg(app_encoder *encoder, const char *output) {
  // Players expect 4:2:0, and guess the colour matrix unless they are told.
  static const char *const mp4[] = {"-vf",
                                    "scale=out_color_matrix=bt709,format=yuv420p",
                                    "-colorspace",
                                    "bt709",
                                    "-color_primaries",
                                    "bt709",
                                    "-color_trc",
                                    "iec61966-2-1",
                                    "-crf",
                                    "17",
                                    "-movflags",
                                    "+faststart",
                                    "-f",
                                    "mp4",
                                    NULL};
  static const char *const gif[] = {
      "-vf",   "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=4",
      "-loop", "0",
      "-f",    "gif",
      NULL};
  char size[32], rate[16];
  tg_format(size, sizeof size, "%dx%d", encoder->size.width, encoder->size.height);
  tg_format(rate, sizeof rate, "%d", encoder->rate);
  const char *arguments[40] = {
      "ffmpeg",        "-nostdin", "-loglevel",   "error", "-xerror",    "-y", "-f", "rawvideo",
      "-pixel_format", "rgb0",     "-video_size", size,    "-framerate", rate, "-i", "pipe:0"};
  const char **next = arguments;
  while (*next) next++;
  *next++ = "-c:v";
  *next++ = formats[encoder->format].encoder;
  for (const char *const *word = encoder->format == APP_VIDEO_MP4 ? mp4 : gif; *word; word++) *next++ = *word;
  *next = output;
  return tg_process_start(&encoder->ffmpeg, &(tg_process_desc){.arguments = arguments, .piped = true});
}

static bool open_ffmpeg(app_encoder *encoder, tg_error *error) {
  if (!tg_file_check_replaceable(encoder->options->video, error) ||
      !tg_writer_open(&encoder->writer, encoder->options->video, error))
    return false;
  tg_os_survive_broken_pipes();
  // The prefix keeps a name from being taken as an option or a URL.
  tg_text output = {0};
  tg_text_printf(&output, "file:%s", encoder->writer.temporary);
  const int code = output.failed ? ENOMEM : start_ffmpeg(encoder, output.data) ? 0 : errno;
  tg_text_free(&output);
  if (code == 0) return true;
  return tg_fail(
      error, TG_ERROR_INPUT,
      "MP4 and GIF need ffmpeg, which %s%s. Install it, or use --video NAME.png for numbered PNG frames",
      code == ENOENT ? "is not on the PATH" : "did not start: ",
      code == ENOENT ? "" : tg_os_reason(code).text);
}

static char *claim_frame(const app_encoder *encoder, uint64_t number, tg_error *error) {
  const app_claim claim = {.option = "--video", .series = encoder->options->video, .number = number};
  return app_series_claim(encoder->options, claim, error);
}

bool app_encoder_claim(const app_encoder *encoder, uint64_t count, tg_error *error) {
  for (uint64_t i = 0; encoder->format == APP_VIDEO_PNG && i < count; i++) {
    if (i == APP_CLAIMED_AHEAD) i = count - 1;
    char *path = claim_frame(encoder, encoder->next_frame + i, error);
    if (!path) return false;
    free(path);
  }
  return true;
}

bool app_encoder_open(app_encoder *encoder, tg_error *error) {
  if (encoder->format != APP_VIDEO_PNG) return open_ffmpeg(encoder, error);
  char *first = claim_frame(encoder, encoder->next_frame, error);
  const bool ok = first && tg_file_check_writable(first, error);
  free(first);
  return ok;
}

static bool fail_ffmpeg(const app_encoder *encoder, tg_error *error) {
  return tg_fail(error, TG_ERROR_INPUT,
                 "ffmpeg failed, so '%.1000s' was not written. That needs an ffmpeg with the %s encoder; "
                 "--video NAME.png needs none",
                 encoder->options->video, formats[encoder->format].encoder);
}

bool app_encoder_put(app_encoder *encoder, const uint8_t *rgba, tg_error *error) {
  const app_size size = encoder->size;
  if (encoder->format != APP_VIDEO_PNG)
    return fwrite(rgba, 4 * (size_t)size.width, (size_t)size.height, encoder->ffmpeg.input) ==
               (size_t)size.height ||
           fail_ffmpeg(encoder, error);
  char *path = claim_frame(encoder, encoder->next_frame++, error);
  const bool ok = path && tg_png_write(path, rgba, size.width, size.height, error);
  free(path);
  return ok;
}

bool app_encoder_commit(app_encoder *encoder, tg_error *error) {
  if (encoder->format == APP_VIDEO_PNG) return true;
  return tg_process_wait(&encoder->ffmpeg) ? tg_writer_commit(&encoder->writer, error)
                                           : fail_ffmpeg(encoder, error);
}

void app_encoder_discard(app_encoder *encoder) {
  tg_process_kill(&encoder->ffmpeg);
  tg_writer_discard(&encoder->writer);
}
