#include "base/wildcard.h"

#include "os/os.h"

#include <string.h>

void tg_wildcard_quote(tg_text *pattern, const char *text, size_t size) {
  for (const char *at = text; at < text + size; at++) {
    if (strchr("*#\\", *at)) tg_text_append(pattern, "\\", 1);
    tg_text_append(pattern, at, 1);
  }
}

static int item_length(const char *pattern) { return *pattern == '\\' && pattern[1] ? 2 : 1; }
static char literal(const char *pattern) { return pattern[item_length(pattern) - 1]; }

// On a mismatch, the last `*` takes one more character. Earlier ones never need to.
static bool matches(const char *pattern, const char *end, const char *text) {
  const char *after_star = NULL, *retry = text;
  while (*text) {
    if (pattern < end && *pattern == '*')
      after_star = ++pattern, retry = text;
    else if (pattern < end && (*pattern == '#' ? *text >= '0' && *text <= '9' : *text == literal(pattern)))
      pattern += item_length(pattern), text++;
    else if (after_star)
      pattern = after_star, text = ++retry;
    else
      return false;
  }
  while (pattern < end && *pattern == '*') pattern++;
  return pattern == end;
}

bool tg_wildcard_matches(const char *pattern, const char *text) {
  return matches(pattern, pattern + strlen(pattern), text);
}

// A search of one folder for one name of the pattern.
typedef struct search {
  char *path; // TG_OS_PATH bytes, of which the first `folder` are settled
  size_t folder;
  const char *name, *rest;
  bool (*visit)(void *context, const char *path);
  void *context;
} search;

static bool go_on(search s);

static bool try_name(void *context, const char *name) {
  search s = *(const search *)context;
  const size_t length = strlen(name);
  if ((*name == '.' && *s.name != '.') || s.folder + length >= TG_OS_PATH || !matches(s.name, s.rest, name))
    return true;
  memcpy(s.path + s.folder, name, length + 1);
  s.folder += length;
  return go_on(s);
}

// Copies `rest` as far as its first name with a wildcard, and searches for that.
static bool go_on(search s) {
  size_t used = s.folder;
  for (s.name = s.rest; *s.rest && !strchr("*#", *s.rest); s.rest += item_length(s.rest)) {
    if (used + 1 >= TG_OS_PATH) return true;
    s.path[used++] = literal(s.rest);
    if (tg_os_is_separator(literal(s.rest))) s.folder = used, s.name = s.rest + item_length(s.rest);
  }
  s.path[*s.rest ? s.folder : used] = 0;
  if (!*s.rest) return !tg_os_stat_link(s.path).kind || s.visit(s.context, s.path);
  while (*s.rest && !tg_os_is_separator(literal(s.rest))) s.rest += item_length(s.rest);
  return tg_os_list(s.folder ? s.path : ".", try_name, &s);
}

bool tg_wildcard_list(const char *pattern, bool (*visit)(void *context, const char *path), void *context) {
  char path[TG_OS_PATH];
  return go_on((search){.path = path, .rest = pattern, .visit = visit, .context = context});
}
