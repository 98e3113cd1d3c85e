#include "base/json_read.h"

#include "base/caret.h"
#include "base/text.h"
#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NESTING = 64 };

typedef struct reader {
  const char *name, *text, *at;
  tg_arena *arena;
  tg_error *error;
} reader;

static bool refuse(const reader *in, const char *reason) {
  const int at = (int)(in->at - in->text);
  if (in->error)
    tg_point_at(in->error, in->name, in->text, (tg_span){at, at + !!*in->at}, "error",
                *in->at ? reason : "the JSON is cut short");
  return false;
}

static bool accept(reader *in, char c) {
  in->at += strspn(in->at, " \t\r\n");
  return c && *in->at == c && in->at++;
}

// Four hexadecimal digits, or -1.
static long unit_at(const char *at) {
  char digits[5] = "";
  strncat(digits, at, 4);
  return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool read_escape(reader *in, char **end) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = strchr(letters, *in->at);
  if (letter) return in->at++, *(*end)++ = meanings[letter - letters], true;
  long code = *in->at == 'u' ? unit_at(in->at + 1) : -1;
  if (code < 0) return refuse(in, "JSON has no such escape");
  in->at += 5;
  const long low = code >> 10 == 0x36 && strncmp(in->at, "\\u", 2) == 0 ? unit_at(in->at + 2) : 0;
  if (low > 0 && low >> 10 == 0x37) {
    code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    in->at += 6;
  }
  if (code == 0 || code >> 11 == 0x1b) code = 0xfffd;
  const int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *(*end)++ = (char)(extra ? 0xff80 >> extra | code >> 6 * extra : code);
  for (int i = extra - 1; i >= 0; i--) *(*end)++ = (char)(0x80 | (code >> 6 * i & 0x3f));
  return true;
}

// After its opening quote.
static bool read_string(reader *in, const char **string) {
  const char *close = in->at;
  while (*close && *close != '"') close += 1 + (*close == '\\' && close[1]);
  if (!*close) return in->at = close, refuse(in, "");
  char *end = TG_NEW(in->arena, char, close - in->at + 1);
  if (!(*string = end)) return tg_fail_memory(in->error);
  while (in->at < close)
    if (*in->at++ != '\\')
      *end++ = in->at[-1];
    else if (!read_escape(in, &end))
      return false;
  in->at++;
  return true;
}

static bool read_word(reader *in, tg_json_node *value) {
  const size_t length = strspn(in->at, "0123456789+-.Eaeflnrstu");
  const char *word = tg_arena_copy(in->arena, in->at, length), *end;
  if (!word) return tg_fail_memory(in->error);
  if (strcmp(word, "null") != 0) {
    value->kind = TG_JSON_NUMBER;
    value->text = strcmp(word, "true") == 0 ? "1" : strcmp(word, "false") == 0 ? "0" : word;
    if (!isfinite(tg_parse_double(value->text, &end)) || *end || !length)
      return refuse(in, "expected a JSON value");
  }
  in->at += length;
  return true;
}

static bool read_value(reader *in, tg_json_node *value, int depth) {
  accept(in, 0);
  value->offset = (int)(in->at - in->text);
  if (accept(in, '"')) return value->kind = TG_JSON_STRING, read_string(in, &value->text);
  const bool object = accept(in, '{');
  if (!object && !accept(in, '[')) return read_word(in, value);
  if (depth == MOST_NESTING) return refuse(in, "the JSON is nested deeper than the limit of 64");
  value->kind = object ? TG_JSON_OBJECT : TG_JSON_ARRAY;
  const char close = object ? '}' : ']';
  for (tg_json_node **tail = &value->first; !accept(in, close); tail = &(*tail)->next) {
    if (!(*tail = TG_NEW(in->arena, tg_json_node, 1))) return tg_fail_memory(in->error);
    if (object && !accept(in, '"')) return refuse(in, "expected a name in double quotes");
    if (object && !read_string(in, &(*tail)->key)) return false;
    if (object && !accept(in, ':')) return refuse(in, "expected ':'");
    if (!read_value(in, *tail, depth + 1)) return false;
    if (!accept(in, ',') && *in->at != close)
      return refuse(in, object ? "expected ',' or '}'" : "expected ',' or ']'");
  }
  return true;
}

const tg_json_node *tg_json_read(const char *name, const char *text, int *at, tg_arena *arena,
                                 tg_error *error) {
  reader in = {name, text, text + *at, arena, error};
  tg_json_node *value = TG_NEW(arena, tg_json_node, 1);
  if (!(value ? read_value(&in, value, 0) : tg_fail_memory(error))) return NULL;
  accept(&in, 0);
  *at = (int)(in.at - text);
  return value;
}

const tg_json_node *tg_json_get(const tg_json_node *object, const char *key) {
  const tg_json_node *member = object && object->kind == TG_JSON_OBJECT ? object->first : NULL;
  while (member && strcasecmp(member->key, key) != 0) member = member->next;
  return member;
}

const tg_json_node *tg_json_items(const tg_json_node *array) {
  return array && array->kind == TG_JSON_ARRAY ? array->first : NULL;
}

const char *tg_json_text(const tg_json_node *object, const char *key, const char *otherwise) {
  const tg_json_node *member = tg_json_get(object, key);
  return member && member->text ? member->text : otherwise;
}

float tg_json_number(const tg_json_node *value, float otherwise) {
  if (!value || !value->text) return otherwise;
  if (strcasecmp(value->text, "true") == 0 || strcasecmp(value->text, "false") == 0)
    return strlen(value->text) == 4;
  const char *end;
  const float number = tg_parse_float(value->text, &end);
  return end > value->text && !*end && isfinite(number) ? number : otherwise;
}
