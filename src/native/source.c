// The pieces that C files are made of, and the file for one stage.
#include "native/private.h"

extern const tg_embedded tg_embedded_runtime[];

tg_c_name tg_c_name_of(const char *name) {
  tg_c_name result = {{0}};
  size_t length = 0;
  for (; name && *name && length + 2 < sizeof result.text; name++) {
    const char lower = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    const bool letter = lower >= 'a' && lower <= 'z', digit = lower >= '0' && lower <= '9';
    if (!length && digit) result.text[length++] = 'v';
    if (letter || digit)
      result.text[length++] = lower;
    else if (length && result.text[length - 1] != '_')
      result.text[length++] = '_';
  }
  if (length && result.text[length - 1] == '_') result.text[length - 1] = 0;
  if (!length) result.text[0] = 'v';
  return result;
}

tg_number_text tg_c_float(float value) {
  const tg_number_text digits = tg_float_text(value);
  tg_number_text result;
  tg_format(result.text, sizeof result.text, "%s%sf", digits.text, strpbrk(digits.text, ".e") ? "" : ".0");
  return result;
}

void tg_c_paste(tg_text *out, const char *file) {
  static const char pragma[] = "#pragma once\n";
  const char *text = tg_embedded_find(tg_embedded_runtime, file)->text, *cut = strstr(text, pragma);
  if (cut) tg_text_append(out, text, (size_t)(cut - text));
  tg_text_printf(out, "%s\n", cut ? cut + strlen(pragma) : text);
}

char *tg_native_source(const tg_model *model, const tg_size *sizes, const tg_stage *stage, bool watch,
                       tg_error *error) {
  tg_text out = {0};
  tg_c_paste(&out, "call.h");
  tg_c_paste(&out, "lanes.h");
  tg_c_paste(&out, "cells.h");
  const bool ok = tg_c_write_stage(&out, "stage", model, sizes, stage, watch, error);
  tg_text_printf(&out, "tg_compiled *const twingrid_stage = stage;\n");
  if (!ok) tg_text_free(&out);
  return ok ? tg_text_take(&out, error) : NULL;
}

// Roughly in cycles.
static int cost_of(tg_op op) {
  return op == TG_OP_DIV || op == TG_OP_SQRT ? 12 : op == TG_OP_IDIV || op == TG_OP_IREM ? 40 : 1;
}

bool tg_native_hoist(tg_hoisting *hoisted, const tg_model *model, const tg_size *sizes, tg_arena *arena,
                     tg_error *error) {
  tg_hoist_desc desc = {.sizes = sizes};
  for (int op = 0; op < TG_OP_COUNT; op++) desc.costs[op] = cost_of((tg_op)op);
  return tg_model_hoist(hoisted, model, &desc, arena, error);
}
