#include "base/text.h"

#include "os/os.h"

#include <ctype.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The C library converts numbers by the thread's locale and rounding mode, and both are the host's.
typedef struct conventions {
  tg_os_locale locale;
  int rounding;
} conventions;

static conventions enter_c_conventions(void) {
  conventions saved = {.locale = tg_os_locale_enter(), .rounding = fegetround()};
  if (saved.rounding != FE_TONEAREST) fesetround(FE_TONEAREST);
  return saved;
}

static void leave_c_conventions(conventions saved) {
  if (saved.rounding != FE_TONEAREST) fesetround(saved.rounding);
  tg_os_locale_leave(saved.locale);
}

int tg_vformat(char *buffer, size_t size, const char *format, va_list arguments) {
  const conventions saved = enter_c_conventions();
  const int length = vsnprintf(buffer, size, format, arguments);
  leave_c_conventions(saved);
  return length;
}

int tg_format(char *buffer, size_t size, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = tg_vformat(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

float tg_parse_float(const char *string, const char **end) {
  const conventions saved = enter_c_conventions();
  char *stop;
  float value = strtof(string, &stop);
  // Subnormal spacing would round [2^-126 (1 - 2^-24), 2^-126 (1 - 2^-25)) up; 24-bit rounding does not.
  if (fabsf(value) == FLT_MIN && fabs(strtod(string, NULL)) < 0x1.ffffffp-127) value = 0;
  leave_c_conventions(saved);
  if (end) *end = stop;
  return fabsf(value) < FLT_MIN ? 0 : value;
}

double tg_parse_double(const char *string, const char **end) {
  const conventions saved = enter_c_conventions();
  char *stop;
  const double value = strtod(string, &stop);
  leave_c_conventions(saved);
  if (end) *end = stop;
  return value;
}

tg_number_text tg_float_text(float value) {
  tg_number_text result = {"nan"};
  if (isnan(value)) return result;
  if (value == 0) value = 0; // drops the sign
  if (fabsf(value) < 1e7f && value == floorf(value)) {
    tg_format(result.text, sizeof result.text, "%.0f", (double)value);
    return result;
  }
  for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) { // %g drops trailing zeros
    tg_format(result.text, sizeof result.text, "%.*g", digits, (double)value);
    if (tg_parse_float(result.text, NULL) == value) break;
  }
  return result;
}

tg_number_text tg_double_text(double value) {
  tg_number_text result = {"nan"};
  if (value == 0) value = 0; // drops the sign
  for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG && !isnan(value); digits++) {
    tg_format(result.text, sizeof result.text, "%.*g", digits, value);
    if (tg_parse_double(result.text, NULL) == value) break;
  }
  return result;
}

static bool reserve(tg_text *text, size_t more) {
  if (text->failed) return false;
  if (text->capacity - text->size > more) return true;
  const size_t capacity = 2 * (text->size + more) + 64;
  char *data = realloc(text->data, capacity);
  text->failed = !data;
  if (!data) return false;
  text->data = data;
  text->capacity = capacity;
  return true;
}

void tg_text_append(tg_text *text, const char *bytes, size_t size) {
  if (!reserve(text, size)) return;
  if (size) memcpy(text->data + text->size, bytes, size);
  text->size += size;
  text->data[text->size] = 0;
}

void tg_text_vprintf(tg_text *text, const char *format, va_list arguments) {
  va_list measuring;
  va_copy(measuring, arguments);
  const int length = tg_vformat(NULL, 0, format, measuring);
  va_end(measuring);
  if (length >= 0 && reserve(text, (size_t)length))
    text->size += (size_t)tg_vformat(text->data + text->size, (size_t)length + 1, format, arguments);
}

void tg_text_printf(tg_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tg_text_vprintf(text, format, arguments);
  va_end(arguments);
}

char *tg_text_take(tg_text *text, tg_error *error) {
  tg_text_append(text, "", 0);
  if (text->failed) {
    tg_text_free(text);
    tg_fail_memory(error);
    return NULL;
  }
  char *data = text->data;
  *text = (tg_text){0};
  return data;
}

void tg_text_free(tg_text *text) {
  free(text->data);
  *text = (tg_text){0};
}

enum { LONGEST_SUGGESTED = 48 };

static int smaller(int a, int b) { return a < b ? a : b; }

static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

// Insertions, deletions, substitutions and swaps of neighbours, ignoring case.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
  unsigned char cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1] = {{0}};
  for (int i = 0; i <= a_length; i++)
    for (int j = 0; j <= b_length; j++) {
      int best = i + j;
      if (i && j)
        best = smaller(cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]),
                       smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        best = smaller(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = (unsigned char)best;
    }
  return cost[a_length][b_length];
}

void tg_suggest(tg_suggestion *suggestion, const char *candidate) {
  const size_t wanted = strlen(suggestion->wanted), offered = strlen(candidate);
  if (wanted > LONGEST_SUGGESTED || offered > LONGEST_SUGGESTED) return;
  const int distance = edit_distance(suggestion->wanted, (int)wanted, candidate, (int)offered);
  if (distance > (int)(wanted + 1) / 3 || (suggestion->best && distance >= suggestion->distance)) return;
  suggestion->best = candidate;
  suggestion->distance = distance;
}

static const char *name_at(const void *items, int index, size_t stride) {
  return *(const char *const *)((const char *)items + (size_t)index * stride);
}

int tg_find_name(const char *kind, const char *name, const void *items, int count, size_t stride,
                 tg_error *error) {
  if (!name) name = "";
  for (int i = 0; i < count; i++)
    if (strcmp(name_at(items, i, stride), name) == 0) return i;
  if (!error) return -1;

  tg_suggestion suggestion = {.wanted = name};
  tg_text names = {0};
  for (int i = 0; i < count; i++) {
    tg_suggest(&suggestion, name_at(items, i, stride));
    tg_text_printf(&names, "%s%s", i ? ", " : "choose from ", name_at(items, i, stride));
  }
  if (suggestion.best)
    tg_fail(error, TG_ERROR_INPUT, "no %s named '%.200s'; did you mean '%s'?", kind, name, suggestion.best);
  else
    tg_fail(error, TG_ERROR_INPUT, "no %s named '%.200s'; %s", kind, name,
            names.data ? names.data : "there are none");
  tg_text_free(&names);
  return -1;
}
