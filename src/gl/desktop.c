// Every shader of ours is written in GLSL ES, which is nearly a subset of desktop GLSL:
//
//   #version 300 es                   #version 330 core
//   precision highp sampler2D;   ->
//   #if __VERSION__ >= 310            #if 300 >= 310
//   uniform highp sampler2D s;        uniform sampler2D s;
//
// Many desktop drivers also read GLSL ES, but not macOS's. Translating for all of them leaves one path.
#include "gl/desktop.h"

#include <stdlib.h>
#include <string.h>

static const char directive[] = "#version ";

bool tg_desktop_inspect(tg_device *device, tg_error *error) {
  // Each is part of the version beside it, and older drivers have long offered it as an extension.
  static const struct {
    const char *name;
    int since;
  } needs[] = {{"GL_ARB_ES2_compatibility", 41}, {"GL_ARB_texture_storage", 42}};
  enum { PROFILE_MASK = 0x9126, CORE_PROFILE = 1 };
  GLint major = 0, minor = 0, profile = 0;
  device->gl.GetIntegerv(GL_MAJOR_VERSION, &major);
  device->gl.GetIntegerv(GL_MINOR_VERSION, &minor);
  device->desktop = 10 * major + minor;
  if (device->desktop < 33) return true;
  for (int i = 0; i < TG_COUNT(needs); i++)
    if (device->desktop < needs[i].since && !tg_device_has(device, needs[i].name))
      return tg_fail(error, TG_ERROR_DEVICE, "%s offers \"%s\" without %s, which is needed", device->name,
                     device->version_text, needs[i].name);
  device->gl.GetIntegerv(PROFILE_MASK, &profile);
  device->compatibility = !(profile & CORE_PROFILE);
  device->version = device->desktop >= 43 ? 32 : 30;
  return true;
}

static int version_of(const char *source) { return (int)strtol(source + strlen(directive), NULL, 10); }

bool tg_desktop_reads_es(const tg_device *device, const char *source) {
  const int version = version_of(source);
  return version == 100 || tg_device_has(device, version == 300   ? "GL_ARB_ES3_compatibility"
                                                 : version == 310 ? "GL_ARB_ES3_1_compatibility"
                                                                  : "GL_ARB_ES3_2_compatibility");
}

static bool is_word(const char *at, size_t length, const char *word) {
  return length == strlen(word) && memcmp(at, word, length) == 0;
}

// What the next word lies in. Each of these may run over several lines.
typedef struct position {
  bool directive, block_comment, line_comment, precision_statement;
} position;

static size_t follow_comments(const char *text, position *in) {
  const bool outside = !in->block_comment && !in->line_comment;
  if (outside && strncmp(text, "//", 2) == 0) return in->line_comment = true, 2;
  if (outside && strncmp(text, "/*", 2) == 0) return in->block_comment = true, 2;
  if (in->block_comment && strncmp(text, "*/", 2) == 0) return in->block_comment = false, 2;
  return !outside;
}

// Precision means nothing on a desktop, and GLSL 3.30 does not allow it on samplers. A directive keeps its
// qualifiers, since it may be defining them. The predefined macros cannot be defined again, so they are
// replaced.
static void translate_line(tg_text *out, const char *line, const char *end, position *in, int version) {
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  for (size_t length; line < end; line += length) {
    if ((length = follow_comments(line, in))) {
      tg_text_append(out, line, length);
      continue;
    }
    length = strspn(line, letters);
    length += !length;
    in->directive |= *line == '#';
    if (!in->directive && (in->precision_statement || is_word(line, length, "precision")))
      in->precision_statement = *line != ';';
    else if (is_word(line, length, "__VERSION__"))
      tg_text_printf(out, "%d", version);
    else if (is_word(line, length, "GL_ES"))
      tg_text_printf(out, "TG_GL_ES");
    else if (in->directive || !(is_word(line, length, "highp") || is_word(line, length, "mediump") ||
                                is_word(line, length, "lowp")))
      tg_text_append(out, line, length);
  }
}

char *tg_desktop_translate(const tg_device *device, const char *source, tg_error *error) {
  const int version = version_of(source);
  if (version > 300 && device->version < 31) {
    tg_error_set(error, TG_ERROR_DEVICE, "a shader in GLSL ES 3.%d needs OpenGL 4.3, and %s offers %s",
                 version - 300, device->name, device->api);
    return NULL;
  }
  tg_text out = {0};
  tg_text_printf(&out, "%s%d core\n", directive, version > 300 ? 430 : 330);
  if (version == 300 && tg_device_has(device, "GL_ARB_shading_language_packing"))
    tg_text_printf(&out, "#extension GL_ARB_shading_language_packing : enable\n"); // packHalf2x16
  tg_text_printf(&out, "#define TG_GL_ES 1\n#line 1\n");
  // GLSL 3.30 cannot continue a line with a backslash, so such lines are joined, and blank ones follow.
  int joined = 0;
  position in = {0};
  for (const char *line = source + strcspn(source, "\n"), *end; *line; line = end + !!*end) {
    end = line + strcspn(line, "\n");
    const char *last = end - (end > line && end[-1] == '\r');
    const bool continues = last > line && last[-1] == '\\';
    translate_line(&out, line, last - continues, &in, version);
    if (!continues) in.line_comment = false, in.directive &= in.block_comment;
    for (joined++; !continues && joined; joined--) tg_text_append(&out, "\n", 1);
  }
  return tg_text_take(&out, error);
}
