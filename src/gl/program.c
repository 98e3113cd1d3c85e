#include "gl/program.h"

#include "gl/angle.h"
#include "gl/desktop.h"

#include <stdlib.h>
#include <string.h>

// Fails with the log. Its first error's line is quoted, since no file holds the assembled source.
static bool fail_compile(const char *log, const char *source, tg_error *error) {
  tg_log_line first = {0};
  for (const char *at = log; tg_log_next(&at, &first) && (first.is_warning || !first.line);) {
  }
  int length = 0;
  const char *line = tg_shader_line(source, first.line, &length);
  return tg_fail(error, TG_ERROR_DEVICE, "a shader did not compile:\n%.1500s%s%.*s", log,
                 line ? "in the line: " : "", length, line ? line : "");
}

// llvmpipe ignores a branch inside 80 others, and runs both of its arms. We write braces round every arm.
static bool check_nesting(const tg_device *device, const char *source, tg_error *error) {
  enum { DEEPEST = 80 };
  if (!strstr(device->name, "llvmpipe")) return true;
  for (int depth = 0; *source; source++)
    if ((depth += (*source == '{') - (*source == '}')) > DEEPEST)
      return tg_fail(
          error, TG_ERROR_DEVICE,
          "branches and loops nest more than %d deep, and llvmpipe gets those wrong; use the CPU back end",
          DEEPEST);
  return true;
}

// A user's own shader is translated only if the driver cannot read it, since the driver's reading is what
// that user wants to see.
static bool attach(tg_device *device, GLuint program, GLenum kind, const char *source, bool users_own,
                   tg_shader_log *log, tg_error *error) {
  const GladGLES2Context *gl = &device->gl;
  if (!check_nesting(device, source, error)) return false;
  char *translated = NULL;
  if (TG_NATIVE_GL && device->desktop) {
    if (!(users_own && tg_desktop_reads_es(device, source)) &&
        !(translated = tg_desktop_translate(device, source, error)))
      return false;
  } else if (!users_own && tg_angle_needs_guard(device, source)) {
    if (!(translated = tg_angle_guard(device, source, error))) return false;
  }
  const GLuint shader = gl->CreateShader(kind);
  gl->ShaderSource(shader, 1, &(const char *){translated ? translated : source}, NULL);
  free(translated);
  gl->CompileShader(shader);
  GLint compiled = GL_FALSE;
  gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled)
    gl->AttachShader(program, shader);
  else
    gl->GetShaderInfoLog(shader, sizeof log->text, NULL, log->text);
  gl->DeleteShader(shader);
  if (compiled) return true;
  return tg_device_check(device, "compiling a shader", error) && fail_compile(log->text, source, error);
}

static bool list_uniforms(tg_device *device, tg_program *program, tg_error *error) {
  const GladGLES2Context *gl = &device->gl;
  GLint count = 0;
  gl->GetProgramiv(program->id, GL_ACTIVE_UNIFORMS, &count);
  program->uniforms = calloc((size_t)count + 1, sizeof *program->uniforms);
  if (!program->uniforms) return tg_fail_memory(error);
  for (int i = 0; i < count; i++) {
    tg_program_uniform *uniform = &program->uniforms[program->uniform_count];
    gl->GetActiveUniform(program->id, i, sizeof uniform->name, NULL, &uniform->size, &uniform->type,
                         uniform->name);
    uniform->location = gl->GetUniformLocation(program->id, uniform->name);
    const size_t length = strlen(uniform->name);
    if (length > 3 && strcmp(uniform->name + length - 3, "[0]") == 0) uniform->name[length - 3] = '\0';
    if (uniform->location >= 0) program->uniform_count++;
  }
  return true;
}

static bool link(tg_device *device, tg_program *program, tg_shader_log *log, tg_error *error) {
  const GladGLES2Context *gl = &device->gl;
  gl->LinkProgram(program->id);
  GLint linked = GL_FALSE;
  gl->GetProgramiv(program->id, GL_LINK_STATUS, &linked);
  if (linked) return list_uniforms(device, program, error);
  gl->GetProgramInfoLog(program->id, sizeof log->text, NULL, log->text);
  return tg_device_check(device, "linking a shader", error) &&
         tg_fail(error, TG_ERROR_DEVICE, "a shader did not link:\n%.1500s", log->text);
}

// A program's shaders must all have one version, so the vertex shader takes the fragment shader's.
static char *covering_triangle(const char *fragment, tg_error *error) {
  static const char directive[] = "#version ";
  const char *found = strstr(fragment, directive);
  tg_text text = {0};
  tg_shader_prelude(&text, found ? (int)strtol(found + sizeof directive - 1, NULL, 10) : 300, NULL);
  tg_shader_include(&text, "gl/cover.vert");
  return tg_text_take(&text, error);
}

static bool create(tg_device *device, tg_program *program, const char *vertex, const char *fragment,
                   bool users_own, tg_shader_log *log, tg_error *error) {
  *program = (tg_program){0};
  log->text[0] = '\0';
  char *cover = vertex ? NULL : covering_triangle(fragment, error);
  if (!vertex && !cover) return false;
  program->id = device->gl.CreateProgram();
  const bool ok =
      attach(device, program->id, GL_FRAGMENT_SHADER, fragment, users_own, log, error) &&
      attach(device, program->id, GL_VERTEX_SHADER, vertex ? vertex : cover, users_own, log, error) &&
      link(device, program, log, error);
  free(cover);
  if (!ok) tg_program_free(device, program);
  return ok;
}

bool tg_program_create(tg_device *device, tg_program *program, const char *vertex, const char *fragment,
                       tg_error *error) {
  tg_shader_log log;
  return create(device, program, vertex, fragment, false, &log, error);
}

bool tg_program_create_logged(tg_device *device, tg_program *program, const char *vertex,
                              const char *fragment, tg_shader_log *log, tg_error *error) {
  return create(device, program, vertex, fragment, true, log, error);
}

bool tg_program_create_compute(tg_device *device, tg_program *program, const char *source, tg_error *error) {
  tg_shader_log log = {""};
  *program = (tg_program){.id = device->gl.CreateProgram()};
  if (attach(device, program->id, GL_COMPUTE_SHADER, source, false, &log, error) &&
      link(device, program, &log, error))
    return true;
  tg_program_free(device, program);
  return false;
}

static char *load_source(const char *name, const char *defines, tg_error *error) {
  tg_text text = {0};
  tg_shader_prelude(&text, 300, NULL);
  if (defines) tg_text_printf(&text, "%s\n", defines);
  tg_shader_include(&text, name);
  return tg_text_take(&text, error);
}

bool tg_program_load(tg_device *device, tg_program *program, const tg_program_desc *desc, tg_error *error) {
  *program = (tg_program){0};
  char *vertex =
      load_source(desc->vertex ? desc->vertex : "gl/cover.vert", desc->vertex ? desc->defines : NULL, error);
  char *fragment = load_source(desc->fragment, desc->defines, error);
  const bool ok = vertex && fragment && tg_program_create(device, program, vertex, fragment, error);
  if (!ok) tg_error_prefix(error, "%s: ", desc->fragment);
  free(vertex);
  free(fragment);
  return ok;
}

void tg_program_free(tg_device *device, tg_program *program) {
  if (program->id) device->gl.DeleteProgram(program->id);
  free(program->uniforms);
  *program = (tg_program){0};
}

const tg_program_uniform *tg_program_find(const tg_program *program, const char *name) {
  for (int i = 0; i < program->uniform_count; i++)
    if (strcmp(program->uniforms[i].name, name) == 0) return &program->uniforms[i];
  return NULL;
}

tg_uniform_shape tg_uniform_shape_of(GLenum type) {
  static const struct {
    GLenum scalar, types[4];
  } vectors[] = {
      {GL_FLOAT, {GL_FLOAT, GL_FLOAT_VEC2, GL_FLOAT_VEC3, GL_FLOAT_VEC4}},
      {GL_UNSIGNED_INT, {GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2, GL_UNSIGNED_INT_VEC3, GL_UNSIGNED_INT_VEC4}},
      {GL_INT, {GL_INT, GL_INT_VEC2, GL_INT_VEC3, GL_INT_VEC4}},
      {GL_INT, {GL_BOOL, GL_BOOL_VEC2, GL_BOOL_VEC3, GL_BOOL_VEC4}},
  };
  for (int row = 0; row < TG_COUNT(vectors); row++)
    for (int i = 0; i < 4; i++)
      if (vectors[row].types[i] == type) return (tg_uniform_shape){vectors[row].scalar, i + 1};
  switch (type) {
  case GL_FLOAT_MAT2: return (tg_uniform_shape){GL_FLOAT, 4};
  case GL_FLOAT_MAT3: return (tg_uniform_shape){GL_FLOAT, 9};
  case GL_FLOAT_MAT4: return (tg_uniform_shape){GL_FLOAT, 16};
  default: return (tg_uniform_shape){0};
  }
}

bool tg_program_load_texels(tg_device *device, tg_program *program, const char *name, const char *defines,
                            tg_error *error) {
  const bool compute = TG_NATIVE_GL && device->version >= 31;
  tg_text text = {0};
  tg_shader_prelude(&text, compute ? 310 : 300, NULL);
  tg_text_printf(&text, "%s\n", defines);
  tg_shader_include(&text, name);
  tg_shader_include(&text, "gl/texels.glsl");
  char *source = tg_text_take(&text, error);
  const bool ok = source && (compute ? tg_program_create_compute(device, program, source, error)
                                     : tg_program_create(device, program, NULL, source, error));
  free(source);
  return ok;
}
