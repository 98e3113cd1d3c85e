// The kinds of view, and the settings that each takes. The compiler refuses any other; view/ draws them.
#pragma once

typedef struct tg_view_form {
  const char *name;
  const char *const *settings;
  int setting_count;
} tg_view_form;

// The first is the kind of a view that names none.
extern const tg_view_form tg_view_forms[];
extern const int tg_view_form_count;
