// Proves that a texture format can hold the state, instead of trusting the extension string.
#include "base/base.h"
#include "gl/draw.h"
#include "gl/probe_private.h"

enum { WIDTH = 3, HEIGHT = 5, VALUES = 4 * WIDTH * HEIGHT };

typedef enum stage { EXTENSION, ATTACH, COMPLETENESS, RENDER, READ_BACK, STAGES } stage;

typedef struct trial {
  tg_device *device;
  int channels;
  uint32_t known[VALUES];
  tg_texture source, texture;
  tg_target target;
  tg_program program;
  tg_error why;
} trial;

// The first values defeat half floats, clamping and 24-bit floats; the rest tell every place from every
// other.
static void fill_known(uint32_t *known) {
  static const float hard[] = {100000.0f, 1 + 0x1p-20f, -0x1.fffffep127f, 0x1p-126f, 1 - 0x1p-24f, -0.1f};
  for (int i = 0; i < VALUES; i++) known[i] = tg_bits(i < TG_COUNT(hard) ? hard[i] : (float)i / 7);
}

static bool holds_known(trial *t, const char *what) {
  uint32_t read[VALUES] = {0};
  if (!tg_target_read(t->device, &t->target, (tg_rect){0}, read, &t->why)) return false;
  for (int i = 0; i < VALUES; i++)
    if (i % 4 < t->channels && read[i] != t->known[i])
      return tg_fail(&t->why, TG_ERROR_DEVICE, "%s %s came back as %s", what,
                     tg_float_text(tg_from_bits(t->known[i])).text,
                     tg_float_text(tg_from_bits(read[i])).text);
  return true;
}

static bool render(trial *t) {
  const tg_program_desc shader = {.fragment = "probe/render.frag",
                                  .defines = !tg_format_is_integer(t->texture.format)
                                                 ? "#define TEXEL vec4\n#define FROM_BITS uintBitsToFloat"
                                                 : "#define TEXEL uvec4\n#define FROM_BITS"};
  if (!tg_program_load(t->device, &t->program, &shader, &t->why) ||
      !tg_texture_create(t->device, &t->source, t->known, &t->why))
    return false;
  const uint32_t zeros[VALUES] = {0};
  tg_texture_write(t->device, &t->texture, 0, HEIGHT, zeros);
  const tg_binding bits = {.name = "bits", .texture = t->source.id};
  const tg_draw_desc draw = {
      .program = &t->program, .target = &t->target, .textures = &bits, .texture_count = 1};
  return tg_draw(t->device, &draw, &t->why) && holds_known(t, "a rendered");
}

// Reading is tried first, on uploaded values, since rendering cannot be judged without it.
static stage first_failure(trial *t) {
  if (t->texture.format == GL_RGBA32F && !t->device->float_targets) {
    tg_error_set(&t->why, TG_ERROR_DEVICE, "EXT_color_buffer_float is missing");
    return EXTENSION;
  }
  if (!tg_texture_create(t->device, &t->texture, t->known, &t->why)) return ATTACH;
  if (!tg_target_create(t->device, &t->target, &t->texture, 1, NULL, &t->why)) return COMPLETENESS;
  if (!tg_device_check(t->device, "attaching a texture", &t->why)) return ATTACH;
  if (t->channels == 4 && !holds_known(t, "an uploaded")) return READ_BACK;
  return render(t) ? STAGES : RENDER;
}

// Gives the stage that failed, or STAGES.
static stage try_format(tg_device *device, GLenum format, int channels, tg_error *why) {
  trial t = {.device = device,
             .channels = channels,
             .source = {.format = GL_RGBA32UI, .width = WIDTH, .height = HEIGHT},
             .texture = {.format = tg_format_narrowed(format, channels), .width = WIDTH, .height = HEIGHT}};
  fill_known(t.known);
  const stage failed = first_failure(&t);
  if (why) *why = t.why;
  tg_program_free(device, &t.program);
  tg_target_free(device, &t.target);
  tg_texture_free(device, &t.texture);
  tg_texture_free(device, &t.source);
  return failed;
}

static int order_tried(stage s) { return s == RENDER ? READ_BACK : s == READ_BACK ? RENDER : s; }

GLenum tg_probe_storage(tg_device *device, tg_probe_report *report) {
  static const char *const names[] = {"extension", "attach", "completeness", "render", "read-back"};
  static const char *const proofs[] = {
      NULL, "a texture attaches to a framebuffer", "the framebuffer is complete",
      "a draw keeps every bit of 100000 and 1 + 2^-20", "3 x 5 texels come back whole and in order"};
  tg_error why_float, why_uint;
  const stage as_float = try_format(device, GL_RGBA32F, 4, &why_float);
  const stage as_uint = as_float == STAGES ? STAGES : try_format(device, GL_RGBA32UI, 4, &why_uint);
  for (stage s = 0; s < STAGES; s++) {
    const tg_shader_kind kind = TG_SHADER_FRAGMENT;
    if (s == as_uint)
      tg_probe_note(report, kind, names[s], TG_PROBE_FAIL,
                    "%s (RGBA32UI, tried because RGBA32F failed at %s)", why_uint.message, names[as_float]);
    else if (s == as_float)
      tg_probe_note(report, kind, names[s], TG_PROBE_FALLBACK,
                    "%s; RGBA32UI holds the bits instead of RGBA32F", why_float.message);
    else if (order_tried(s) > order_tried(as_uint))
      tg_probe_note(report, kind, names[s], TG_PROBE_SKIPPED, "the %s stage failed", names[as_uint]);
    else if (s == EXTENSION)
      tg_probe_note(report, kind, names[s], TG_PROBE_PASS, "EXT_color_buffer_float is %s",
                    tg_device_has(device, "GL_EXT_color_buffer_float") ? "present" : "part of this version");
    else
      tg_probe_note(report, kind, names[s], TG_PROBE_PASS, "%s: %s",
                    order_tried(s) < order_tried(as_float) ? "RGBA32F" : "RGBA32UI", proofs[s]);
  }
  return as_float == STAGES ? GL_RGBA32F : as_uint == STAGES ? GL_RGBA32UI : 0;
}

// An iPhone claims eight draw buffers, but a pixel of its framebuffer has room for only 512 bits.
int tg_probe_targets(tg_device *device, GLenum format) {
  tg_texture textures[TG_MAX_COLOURS];
  int made = 0;
  for (; made < device->limits.draw_buffers; made++) {
    textures[made] = (tg_texture){.format = format, .width = 1, .height = 1};
    if (!tg_texture_create(device, &textures[made], NULL, NULL)) break;
  }
  int count = made;
  tg_target target = {0};
  while (count > 1 && !tg_target_create(device, &target, textures, count, NULL, NULL)) count--;
  tg_target_free(device, &target);
  while (made) tg_texture_free(device, &textures[--made]);
  return count ? count : 1;
}

bool tg_probe_narrow(tg_device *device, GLenum format, tg_error *why) {
  return try_format(device, format, 1, why) == STAGES && try_format(device, format, 2, why) == STAGES;
}

static bool add_three_times(tg_device *device, const tg_program *program, const tg_target *target,
                            tg_error *why) {
  const float start = 0x1p24f - 766;
  float sum[4] = {0};
  tg_clear(device, target, (tg_rect){0}, (const float[4]){start});
  const tg_uniform amount = TG_FLOATS("amount", 255);
  const tg_draw_desc draw = {.program = program,
                             .target = target,
                             .uniforms = &amount,
                             .uniform_count = 1,
                             .instance_count = 3,
                             .blend = TG_BLEND_ADD};
  if (!tg_draw(device, &draw, why) || !tg_target_read(device, target, (tg_rect){0}, sum, why)) return false;
  return sum[0] == start + 3 * 255 ||
         tg_fail(why, TG_ERROR_DEVICE, "a blended sum of 16777215 came out as %s",
                 tg_float_text(sum[0]).text);
}

bool tg_probe_blending(tg_device *device, tg_error *why) {
  if (!device->float_targets || !device->float_blend)
    return tg_fail(why, TG_ERROR_DEVICE, "%s is missing",
                   device->float_blend ? "EXT_color_buffer_float" : "EXT_float_blend");
  tg_texture texture = {.format = GL_R32F, .width = 1, .height = 1};
  tg_target target = {0};
  tg_program program = {0};
  const bool ok =
      tg_texture_create(device, &texture, NULL, why) &&
      tg_target_create(device, &target, &texture, 1, NULL, why) &&
      tg_program_load(device, &program, &(tg_program_desc){.fragment = "probe/blend.frag"}, why) &&
      add_three_times(device, &program, &target, why);
  tg_program_free(device, &program);
  tg_target_free(device, &target);
  tg_texture_free(device, &texture);
  return ok;
}
