// A checkpoint, a recording and a link each keep a model as one text. So what a shader needs besides its own
// file is appended to that text, where it leaves the line numbers alone:
//
//   void main() { ... }
//   //@twingrid define RADIUS=3
//   //@twingrid include lib/noise.glsl
//   float noise(vec2 p) { ... }
//
// Paths are relative to the shader's folder. Only tg_model_open reads files; any other text must bring its
// own.
#include "hosts/pipeline.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

#define MARK "\n//@twingrid "

enum { MOST_ATTACHMENTS = 250, MOST_PATH = 1024 };

static int folder_length(const char *path) { return (int)(tg_os_file_name(path) - path); }

static const tg_attachment *find(const tg_pipeline *p, const char *kind, const char *name) {
  for (int i = p->attachment_count - 1; i >= 0; i--)
    if (strcmp(p->attachments[i].kind, kind) == 0 && (!name || strcmp(p->attachments[i].name, name) == 0))
      return &p->attachments[i];
  return NULL;
}

// These fail without leaving, since the front end calls them.
static const tg_attachment *attach(tg_pipeline *p, const char *kind, const char *name, const char *text,
                                   size_t size, tg_error *error) {
  if (p->attachment_count == MOST_ATTACHMENTS)
    return tg_fail(error, TG_ERROR_INPUT, "the shader has more than the limit of %d files and definitions",
                   MOST_ATTACHMENTS),
           NULL;
  if (strpbrk(name, "\r\n"))
    return tg_fail(error, TG_ERROR_INPUT, "the %s '%.100s' must be on one line", kind, name), NULL;
  tg_attachment *added = TG_PUSH(&p->arena, p->attachments, p->attachment_count);
  if (added)
    *added = (tg_attachment){kind, tg_arena_copy(&p->arena, name, strlen(name)),
                             tg_arena_copy(&p->arena, text, size)};
  if (!added || !added->name || !added->text) return tg_fail_memory(error), NULL;
  if (strlen(added->text) == size && !strstr(added->text, MARK) &&
      strncmp(added->text, &MARK[1], strlen(MARK) - 1) != 0)
    return added;
  return tg_fail(error, TG_ERROR_INPUT,
                 "'%.500s' is not plain GLSL: it holds a NUL byte, or a line that starts with //@twingrid",
                 name),
         NULL;
}

static const tg_attachment *attach_file(tg_pipeline *p, const char *kind, const char *name, const char *path,
                                        tg_error *error) {
  size_t size;
  tg_decoded decoded = {0};
  char *bytes = tg_file_read(path, TG_MAX_SOURCE_BYTES, &size, error);
  const tg_attachment *added = bytes && tg_decode_text(bytes, size, false, &decoded, error)
                                   ? attach(p, kind, name, decoded.text, decoded.size, error)
                                   : NULL;
  free(decoded.owned);
  free(bytes);
  return added;
}

/* ---- In and out of one text ---- */

static char *copy(tg_pipeline *p, const char *text, size_t size) {
  return tg_pipeline_need(p, tg_arena_copy(&p->arena, text, size));
}

static const char *section_end(const char *at) {
  return strstr(at, MARK) ? strstr(at, MARK) : at + strlen(at);
}

static void read_sections(tg_pipeline *p, const char *at) {
  while (*at) {
    at += strlen(MARK);
    char *kind = copy(p, at, strcspn(at, "\r\n")), *name = strchr(kind, ' ');
    if (name) *name++ = '\0';
    if (!name || (strcmp(kind, "define") != 0 && strcmp(kind, "include") != 0 && strcmp(kind, "vertex") != 0))
      tg_pipeline_refuse(p,
                         "after //@twingrid, expected 'define NAME=VALUE', 'include FILE' or 'vertex FILE'");
    at += strcspn(at, "\n");
    const char *end = section_end(at), *start = at + (at < end);
    tg_pipeline_check(p, attach(p, kind, name, start, (size_t)(end - start), &p->error));
    at = end;
  }
}

// The one given, or else a .vert or a .vs with the shader's own name.
static void find_vertex_shader(tg_pipeline *p) {
  const char *name = p->model->name, *path = p->options.vertex,
             *dot = strrchr(name + folder_length(name), '.');
  const bool looks = p->options.reads_files && !find(p, "vertex", NULL) && dot &&
                     tg_host_of(p->text, strlen(p->text), name) != TG_HOST_SHADERTOY;
  for (int i = 0; looks && !path && i < 2; i++) {
    const char *beside = tg_pipeline_format(p, "%.*s%s", (int)(dot - name), name, i ? ".vs" : ".vert");
    if (tg_os_is_file(beside)) path = beside;
  }
  if (!path) return;
  const int folder = folder_length(name);
  const char *own = strncmp(path, name, (size_t)folder) == 0 ? path + folder : path + folder_length(path);
  char *kept = copy(p, own, strlen(own));
  for (char *c = kept; *c; c++)
    if (tg_os_is_separator(*c)) *c = '/';
  tg_pipeline_check(p, attach_file(p, "vertex", kept, path, &p->error));
}

void tg_attachments_read(tg_pipeline *p, const char *source) {
  p->text = copy(p, source, (size_t)(section_end(source) - source));
  read_sections(p, section_end(source));
  for (int i = 0; i < p->options.define_count; i++)
    tg_pipeline_check(p, attach(p, "define", p->options.defines[i], "", 0, &p->error));
  find_vertex_shader(p);
}

const char *tg_attachments_join(tg_pipeline *p) {
  tg_text all = {0};
  tg_text_printf(&all, "%s", p->text);
  for (int i = 0; i < p->attachment_count; i++) {
    const tg_attachment *a = &p->attachments[i];
    tg_text_printf(&all, MARK "%s %s%s%s", a->kind, a->name, *a->text ? "\n" : "", a->text);
  }
  const size_t size = all.size;
  char *kept = all.failed ? NULL : tg_arena_copy(&p->model->arena, all.data, size);
  tg_text_free(&all);
  if (size > TG_MAX_SOURCE_BYTES)
    tg_pipeline_refuse(p, "with the files that it needs, it is over the limit of %d bytes",
                       TG_MAX_SOURCE_BYTES);
  return tg_pipeline_need(p, kept);
}

/* ---- For the front end ---- */

static tg_sl_text text_of(tg_pipeline *p, const tg_attachment *a) {
  const int folder = tg_os_is_rooted(a->name) ? 0 : folder_length(p->model->name);
  char *name = TG_NEW(&p->arena, char, (size_t)folder + strlen(a->name) + 1);
  if (name)
    memcpy((char *)memcpy(name, p->model->name, (size_t)folder) + folder, a->name, strlen(a->name) + 1);
  return (tg_sl_text){name ? name : a->name, a->text, false};
}

tg_sl_text tg_attached_vertex(tg_pipeline *p) {
  const tg_attachment *vertex = find(p, "vertex", NULL);
  return vertex ? text_of(p, vertex) : (tg_sl_text){0};
}

// Adds a path to a folder, taking out "." and "..", so that a file has one name however it is reached. A
// backslash is a slash on every system, so that a shader or a checkpoint from Windows opens on any.
static void follow(char *folder, const char *path) {
  for (size_t length; *path; path += length + !!path[length]) {
    length = strcspn(path, "/\\");
    char *end = folder + strlen(folder), *last = end - (end > folder);
    while (last > folder && last[-1] != '/') last--;
    if (length == 2 && strncmp(path, "..", 2) == 0 && *last && strcmp(last, "../") != 0)
      *last = '\0';
    else if (length > (*path == '.'))
      strcat(strncat(end, path, length), path[length] ? "/" : "");
  }
}

bool tg_attached_include(void *context, const char *from, const char *path, tg_sl_text *found,
                         tg_error *error) {
  tg_pipeline *p = context;
  const char *own = p->model->name;
  const int root = folder_length(own);
  if (tg_os_is_rooted(path) || *path == '\\' || strlen(from) + strlen(path) >= MOST_PATH)
    return tg_fail(error, TG_ERROR_INPUT, "an #include takes a relative path, of under %d characters",
                   MOST_PATH);
  char name[MOST_PATH] = "", full[2 * MOST_PATH];
  if (folder_length(from) > root)
    tg_format(name, sizeof name, "%.*s", folder_length(from) - root, from + root);
  follow(name, path);
  tg_format(full, sizeof full, "%.*s%s", root, own, name);
  const tg_attachment *a = find(p, "include", name);
  if (!a && !p->options.reads_files)
    return tg_fail(error, TG_ERROR_INPUT,
                   "'%s' is not part of this text; add it at the end, after a line '//@twingrid include %s'",
                   name, name);
  if (!a && !tg_os_is_file(full)) return tg_fail(error, TG_ERROR_INPUT, "there is no file '%s'", full);
  if (!a) a = attach_file(p, "include", name, full, error);
  if (a) *found = text_of(p, a);
  return a;
}
