// The text that goes to a driver, and that comes back from one.
#include "gl/desktop.h"
#include "gl/gl.h"
#include "support/devices.h"

#include <stdlib.h>
#include <string.h>

TEST(desktop_glsl_has_no_precision_and_keeps_its_line_numbers) {
  tg_device device = {.extensions = " "};
  char *text =
      tg_desktop_translate(&device,
                           "#version 300 es\nprecision highp sampler2D;\n#define lowp \\\nhighp\n"
                           "#if defined(GL_ES) && __VERSION__ > MY_GL_ES\nuniform lowp vec2 lowpass;",
                           NULL);
  assert_string_equal(text, "#version 330 core\n#define TG_GL_ES 1\n#line 1\n\n\n#define lowp highp\n\n"
                            "#if defined(TG_GL_ES) && 300 > MY_GL_ES\nuniform  vec2 lowpass;\n");
  free(text);
}

TEST(a_precision_statement_may_stand_anywhere_but_in_a_comment) {
  tg_device device = {.extensions = " "};
  char *text = tg_desktop_translate(&device,
                                    "#version 300 es\n  precision highp float;precision lowp\nint;/*\n"
                                    "precision */ int a; // precision\nint b;\n#define C \\\r\n1",
                                    NULL);
  assert_string_equal(strstr(text, "#line 1\n"),
                      "#line 1\n\n  \n/*\nprecision */ int a; // precision\nint b;\n#define C 1\n\n");
  free(text);
}

TEST(every_drivers_log_gives_its_line) {
  static const char *const logs[] = {"0:12(3): error: no such thing\n",
                                     "0(12) : error C1008: no such thing\n", "ERROR: 0:12: no such thing\n",
                                     "0:12(3): preprocessor error: no such thing"};
  for (int i = 0; i < TG_COUNT(logs); i++) {
    const char *log = logs[i];
    tg_log_line line;
    assert_true(tg_log_next(&log, &line));
    assert_int_equal(line.line, 12);
    assert_int_equal(line.length, strlen("no such thing"));
    assert_false(line.is_warning || tg_log_next(&log, &line));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(desktop_glsl_has_no_precision_and_keeps_its_line_numbers),
      cmocka_unit_test(a_precision_statement_may_stand_anywhere_but_in_a_comment),
      cmocka_unit_test(every_drivers_log_gives_its_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
