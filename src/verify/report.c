// A report as text and as JSON.
#include "verify/report.h"

static const char *side(const tg_report *report, int which) {
  return report->sides[which] ? report->sides[which] : which ? "gpu" : "cpu";
}

static bool both_finite(const tg_report *report) {
  return isfinite(report->expected) && isfinite(report->actual);
}

static void put_patch(const tg_patch *patch, tg_text *out) {
  int width = 1;
  for (int row = 0; row <= 2 * patch->radius_y; row++)
    for (int column = 0; column <= 2 * patch->radius_x; column++) {
      const int length = (int)strlen(tg_float_text(patch->values[row][column]).text);
      if (length > width) width = length;
    }
  for (int row = 0; row <= 2 * patch->radius_y; row++) {
    tg_text_printf(out, "\n    %-10s", row == patch->radius_y ? patch->field : "");
    for (int column = 0; column <= 2 * patch->radius_x; column++) {
      const bool centre = row == patch->radius_y && column == patch->radius_x;
      const tg_number_text value = tg_float_text(patch->values[row][column]);
      tg_text_printf(out, " %c%*s%s", centre ? '[' : ' ', width,
                     patch->beyond[row][column] ? "." : value.text,
                     centre                         ? "]"
                     : column < 2 * patch->radius_x ? " "
                                                    : "");
    }
  }
}

static void put_place(const tg_report *report, tg_text *out) {
  if (report->finding == TG_FOUND_INVARIANT)
    tg_text_printf(out, "invariant '%s' is broken", report->field);
  else
    tg_text_printf(out, report->finding == TG_FOUND_MISMATCH ? "first mismatch" : "the state is not finite");
  tg_text_printf(out, " at step %llu", (unsigned long long)report->step);
  if (*report->pass) tg_text_printf(out, ", pass '%s'", report->pass);
  if (report->iteration) tg_text_printf(out, " (iteration %u)", report->iteration);
  if (report->finding != TG_FOUND_INVARIANT) tg_text_printf(out, ", field '%s'", report->field);
  if (report->x >= 0) tg_text_printf(out, ", cell x %d, y %d", report->x, report->y);
}

static void put_value(const char *label, int label_width, float value, tg_text *out) {
  tg_text_printf(out, "\n  %-*s  %-15s 0x%08x", label_width, label, tg_float_text(value).text,
                 tg_bits(value));
}

static void put_values(const tg_report *report, tg_text *out) {
  if (report->one_sided) {
    put_value("value", 0, report->actual, out);
  } else {
    const size_t a = strlen(side(report, 0)), b = strlen(side(report, 1));
    put_value(side(report, 0), (int)(a > b ? a : b), report->expected, out);
    put_value(side(report, 1), (int)(a > b ? a : b), report->actual, out);
  }
  if (both_finite(report))
    tg_text_printf(out, "  (%llu ULP apart)", (unsigned long long)tg_ulps(report->expected, report->actual));
  tg_text_printf(out, "\n  cells that %s: %zu of %zu in '%s', %zu in all fields",
                 report->finding == TG_FOUND_MISMATCH ? "differ" : "are not finite", report->cells_differing,
                 report->cells, report->field, report->values_differing);
}

void tg_report_text(const tg_report *report, tg_text *out) {
  if (!report->finding) return;
  put_place(report, out);
  if (report->finding != TG_FOUND_INVARIANT) put_values(report, out);
  if (*report->note) tg_text_printf(out, "\n  %s", report->note);
  for (int i = 0; i < report->hint_count; i++) tg_text_printf(out, "\n  hint: %s.", report->hints[i].text);
  if (report->patch_count) tg_text_printf(out, "\n  the neighbourhood that went in:");
  for (int i = 0; i < report->patch_count; i++) put_patch(&report->patches[i], out);
}

bool tg_report_verdict(const tg_report *report, tg_error *error) {
  if (!report->finding) return true;
  tg_text text = {0};
  tg_report_text(report, &text);
  tg_fail(error, TG_ERROR_STATE, "%s", text.data ? text.data : "the check failed");
  tg_text_free(&text);
  return false;
}

static void json_text(const char *key, const char *value, tg_text *out) {
  tg_text_printf(out, ",\"%s\":%s", key, *value ? "" : "null");
  if (*value) tg_text_json_string(out, value);
}

static void json_value(const char *key, float value, tg_text *out) {
  tg_text_printf(out, ",\"%s\":", key);
  tg_text_json_float(out, value);
  tg_text_printf(out, ",\"%s_bits\":\"0x%08x\"", key, tg_bits(value));
}

static void json_patch(const tg_patch *patch, tg_text *out) {
  tg_text_json_string(out, patch->field);
  for (int row = 0; row <= 2 * patch->radius_y; row++) {
    tg_text_printf(out, row ? "],[" : ":[[");
    for (int column = 0; column <= 2 * patch->radius_x; column++) {
      tg_text_printf(out, "%s%s", column ? "," : "", patch->beyond[row][column] ? "null" : "");
      if (!patch->beyond[row][column]) tg_text_json_float(out, patch->values[row][column]);
    }
  }
  tg_text_printf(out, "]]");
}

static void json_cell(const tg_report *report, tg_text *out) {
  json_text("pass", report->pass, out);
  json_text("field", report->field, out);
  tg_text_printf(out, ",\"iteration\":%u", report->iteration);
  if (report->one_sided) {
    json_value("value", report->actual, out);
  } else {
    json_value("cpu", report->expected, out);
    json_value("gpu", report->actual, out);
  }
  if (both_finite(report))
    tg_text_printf(out, ",\"ulps\":%llu", (unsigned long long)tg_ulps(report->expected, report->actual));
  tg_text_printf(out, ",\"cells_differing\":%zu,\"cells\":%zu,\"values_differing\":%zu,\"neighbourhood\":{",
                 report->cells_differing, report->cells, report->values_differing);
  for (int i = 0; i < report->patch_count; i++) {
    tg_text_printf(out, "%s", i ? "," : "");
    json_patch(&report->patches[i], out);
  }
  tg_text_printf(out, "},\"hints\":[");
  for (int i = 0; i < report->hint_count; i++) {
    tg_text_printf(out, "%s{\"kind\":\"%s\"", i ? "," : "", report->hints[i].kind);
    json_text("text", report->hints[i].text, out);
    tg_text_printf(out, "}");
  }
  tg_text_printf(out, "]");
}

void tg_report_json(const tg_report *report, tg_text *out) {
  static const char *const kinds[] = {"", "mismatch", "nonfinite", "invariant"};
  tg_text_printf(out, "\"verdict\":\"%s\"", report->finding ? "fail" : "pass");
  if (!report->one_sided) tg_text_printf(out, ",\"largest_difference\":%.9g", report->largest_difference);
  if (!report->finding) return;
  tg_text_printf(out, ",\"first_mismatch\":{\"kind\":\"%s\",\"step\":%llu", kinds[report->finding],
                 (unsigned long long)report->step);
  if (report->x >= 0) tg_text_printf(out, ",\"x\":%d,\"y\":%d", report->x, report->y);
  if (report->finding == TG_FOUND_INVARIANT)
    json_text("invariant", report->field, out);
  else
    json_cell(report, out);
  if (*report->note) json_text("note", report->note, out);
  tg_text_printf(out, "}");
}
