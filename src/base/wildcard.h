// Patterns for paths, the same on every system. `*` is any text, `#` is one digit, and a backslash makes the
// next character stand for itself.
#pragma once

#include "base/text.h"

// Adds text that stands for itself.
void tg_wildcard_quote(tg_text *pattern, const char *text, size_t size);

// Here `*` also matches separators.
bool tg_wildcard_matches(const char *pattern, const char *text);

// Calls `visit` with each existing path that fits, in no order, and gives false as soon as that does. As in a
// shell, `*` stays within one name, and does not match a leading dot.
bool tg_wildcard_list(const char *pattern, bool (*visit)(void *context, const char *path), void *context);
