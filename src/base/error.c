#include "base/error.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

void tg_error_set(tg_error *error, tg_status status, const char *format, ...) {
  if (!error) return;
  tg_error result = {.status = status}; // an argument may be the old message
  va_list arguments;
  va_start(arguments, format);
  tg_vformat(result.message, sizeof result.message, format, arguments);
  va_end(arguments);
  *error = result;
}

void tg_error_prefix(tg_error *error, const char *format, ...) {
  if (!error) return;
  char joined[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  tg_vformat(joined, sizeof joined, format, arguments);
  va_end(arguments);
  const size_t used = strlen(joined);
  tg_format(joined + used, sizeof joined - used, "%s", error->message);
  memcpy(error->message, joined, sizeof joined);
}
