// What the compiler says about a bad model, how it reads files as people save them, and its limits.
#include "support/test.h"

#include "base/text.h"
#include "ir/model.h"

#include <stdlib.h>
#include <string.h>

#define HEAD "grid 8 x 8\nparam k = 1\nfield h = 0\nfield v = 0\n"
#define PASS(body) HEAD "pass p {\n" body "\n}\n" // the body is on line 6

static tg_model *compile(const char *source, tg_error *error) {
  return tg_model_compile(source, strlen(source), "m.tg", error);
}

TEST(an_error_quotes_its_line_with_a_caret) {
  tg_error error;
  assert_null(compile("grid 8 x 8\nfield depth = 0\nfield v = 0\npass p {\n  v' = v + laplacian(depht)\n}\n",
                      &error));
  assert_string_equal(error.message, "m.tg:5:22: error: no field named 'depht'; did you mean 'depth'?\n"
                                     "  v' = v + laplacian(depht)\n"
                                     "                     ^~~~~");
  assert_int_equal(error.length, 5);

  assert_null(compile("\xef\xbb\xbfgrid 8 x 8\r\n\tfield h = 1 \u2212 q\r\n", &error));
  assert_string_equal(error.message, "m.tg:2:16: error: no field, parameter or value named 'q'\n"
                                     "\tfield h = 1 \u2212 q\n"
                                     "\t              ^");
}

static const struct {
  const char *source;
  int line, column;
  const char *says;
} mistakes[] = {
    {"", 1, 1, "no main grid"},
    {"version 2\nlattice hexagonal", 1, 9, "needs a later twingrid"},
    {"version 0", 1, 9, "first version is 1"},
    {"version 1\nversion 1", 2, 1, "already declared"},
    {"grid 8 x 8", 1, 1, "no fields"},
    {"grid 8 x 0\nfield h = 0", 1, 10, "whole number of cells"},
    {"grid 8.5 x 8\nfield h = 0", 1, 6, "whole number of cells"},
    {"grid 100000 x 100000\nfield h = 0", 1, 6, "limit of 1073741824 cells"},
    {"grid 8 x width\nfield h = 0", 1, 6, "grids before it"},
    {"grid 8 8", 1, 8, "'x' and a height"},
    {"grid 8 x 8, edges miror\nfield h = 0", 1, 19, "did you mean 'mirror'"},
    {HEAD "grid 4 x 4", 5, 1, "already declared, on line 1"},
    {HEAD "feild u = 0", 5, 1, "did you mean 'field'"},
    {HEAD "field k = 0", 5, 7, "already declared, on line 2"},
    {HEAD "field x = 0", 5, 7, "built in"},
    {HEAD "field a = b\nfield b = 0", 5, 11, "only earlier fields"},
    {HEAD "field a = a[1, 0]", 5, 11, "itself"},
    {HEAD "field a = h'", 5, 11, "only in the pass"},
    {HEAD "field a = 1e39", 5, 11, "too large"},
    {HEAD "field a = 2k", 5, 11, "write '*'"},
    {HEAD "field a = 1 // note", 5, 13, "'#'"},
    {HEAD "field \u03b1 = 1", 5, 7, "U+03B1"},
    {HEAD "field a = \xe9", 5, 11, "not UTF-8"},
    {HEAD "field a = 1 +", 5, 14, "the file ends"},
    {HEAD "h' = 1", 5, 1, "inside a pass"},
    {HEAD "title \"open", 5, 7, "no closing"},
    {HEAD "param q = k", 5, 11, "must be a constant"},
    {HEAD "param q = h", 5, 11, "cannot read a field"},
    {HEAD "param q = 1 / 0", 5, 11, "finite"},
    {HEAD "param q = 1 in 2 .. 0", 5, 16, "low to high"},
    {HEAD "param q = soild in [air, solid]", 5, 11, "did you mean 'solid'"},
    {HEAD "param a = on in [off, on]\nparam b = on in [on, no]\nfield f = on", 7, 11, "different numbers"},
    {HEAD "preset a { q = 1 }", 5, 12, "no parameter named 'q'"},
    {HEAD "preset a { k = 1, k = 2 }", 5, 19, "set twice"},
    {HEAD "preset a { k = 1 }\npreset a { k = 2 }", 6, 8, "already a preset"},
    {HEAD "fn f(a) = f(a)\nfield u = f(1)", 5, 11, "in terms of itself"},
    {HEAD "const a = b\nconst b = a\nfield u = a", 5, 11, "in terms of itself"},
    {HEAD "fn unused(a) = a + q", 5, 20, "named 'q'"},
    {HEAD "fn f(a) { let b = a }", 5, 4, "must end in 'return'"},
    {HEAD "fn f(a, b) = a\nfield u = f(1)", 6, 11, "takes 2 arguments, not 1"},
    {HEAD "fn f(a) = a + b\npass p { let b = 1; h' = f(b) }", 5, 15, "named 'b'"},
    {HEAD "pass p {\n h' = 1\n", 5, 8, "never closed"},
    {HEAD "pass p { h' = 1 }\npass p { v' = 1 }", 6, 6, "already a pass"},
    {PASS("h' = (1 + h\nv' = 1"), 6, 6, "never closed"},
    {PASS("h' = 1\n+ 2"), 7, 1, "cannot start with an operator"},
    {PASS("h' = 1; h' = 2"), 6, 9, "assigned twice"},
    {PASS("h' = v'"), 6, 6, "before this pass assigns it"},
    {PASS("h' = h' + 1"), 6, 6, "before this pass assigns it"},
    {PASS("v' = 1; h' = v'[1, 0]"), 6, 14, "takes no offsets"},
    {PASS("v' = 1; let n = 2 * v'; h' = laplacian(n)"), 6, 21, "takes no offsets"},
    {PASS("v' = 1; h' = sum(v')"), 6, 18, "takes no offsets"},
    {PASS("h'[1, 0] = 1"), 6, 3, "takes no offsets"},
    {PASS("h' = h[0.5, 0]"), 6, 8, "integer constant"},
    {PASS("h' = h[k, 0]"), 6, 8, "integer constant"},
    {PASS("h' = h[1]"), 6, 7, "two offsets"},
    {PASS("h' = h[33, 0]"), 6, 8, "limit of 32"},
    {PASS("h' = h[20, 0][20, 0]"), 6, 6, "limit of 32"},
    {PASS("h' = k[1, 0]"), 6, 6, "a parameter, not a field"},
    {PASS("h = 1"), 6, 1, "h' = ..."},
    {PASS("k' = 1"), 6, 1, "a parameter, not a field"},
    {PASS("let a = 1; let a = 2"), 6, 16, "already defined"},
    {PASS("h' = sqr(h)"), 6, 6, "did you mean 'sqrt'"},
    {PASS("h' = mix(1, 2)"), 6, 6, "mix(a, b, t)"},
    {PASS("h' = step(0, h)"), 6, 6, "a >= edge"},
    {PASS("h' = h % 2"), 6, 8, "mod(a, b)"},
    {PASS("h' = cell"), 6, 6, "expected a number, but this is a vec2"},
    {PASS("h' = (cell + vec3(1)).x"), 6, 12, "mixes a vec2 with a vec3"},
    {PASS("h' = cell.z"), 6, 11, "no part 'z'"},
    {PASS("h' = stroke"), 6, 6, "only in a brush"},
    {PASS("h' = dt"), 6, 6, "needs a time step"},
    {PASS("dh/dt = 1"), 6, 1, "'equations' block"},
    {PASS("deposit(h, 1)"), 6, 1, "deposit(field, position, amount)"},
    {HEAD "grid g 4 x 4\nfield a on g = 1 + h", 6, 20, "at() or sample()"},
    {HEAD "grid g 4 x 4\nfield a on g = 0\npass p { h' = 1; a' = 1 }", 7, 18, "a pass of its own"},
    {HEAD "field a on nowhere = 0", 5, 12, "no grid named"},
    {HEAD "repeat x { pass p { h' = 1 } }", 5, 8, "same in every cell"},
    {HEAD "repeat step { pass p { h' = 1 } }", 5, 8, "same in every step"},
    {HEAD "repeat 1e9 { pass p { h' = 1 } }", 5, 8, "limit"},
    {HEAD "repeat 2 { every 2 { pass p { h' = 1 } } }", 5, 12, "top level"},
    {HEAD "edges h: left dirichlet(1)", 5, 15, "give both a wall"},
    {HEAD "edges h: robin(1)", 5, 10, "robin(a, b, g)"},
    {HEAD "edges h: dirichlet(mean(h))\npass p { h' = h[1, 0] }", 5, 20, "1 x 1 grid"},
    {HEAD "timestep dt", 5, 10, "in terms of itself"},
    {HEAD "spacing 0", 5, 9, "above zero"},
    {HEAD "steps 2 ^ 25 + 1", 5, 7, "write the number of steps out"},
    {HEAD "timestep 1\nequations e by rk5 { dh/dt = 1 }", 6, 16, "did you mean 'rk4'"},
    {HEAD "timestep 1\nequations e { h' = 1 }", 6, 15, "du/dt"},
    {HEAD "param dt = 1\nequations { dh/dt = 1 }", 6, 1, "'timestep dt'"},
    {HEAD "dh/dt = 1", 5, 1, "equations { ... }"},
    {HEAD "dt = 0.1", 5, 1, "'timestep 0.01'"},
    {HEAD "D = 0.1", 5, 1, "'param', 'const' or 'field'"},
    {HEAD "field a = 1\n + 2", 6, 2, "cannot start with an operator"},
    {PASS("d2h/dt2 = h"), 6, 1, "a second field"},
    {PASS("h'' = h"), 6, 1, "a second field"},
    {PASS("dh/dt + h = 0"), 6, 7, "on its right"},
    {PASS("h' = h_xx"), 6, 6, "ddx(ddx(u))"},
    {PASS("h' = dh/dx"), 6, 6, "ddx(u)"},
    {PASS("h' = \u2207\u00b2h"), 6, 6, "laplacian(u)"},
    {PASS("h' = sin(t)"), 6, 10, "'time'"},
    {PASS("h' = sech(h)"), 6, 6, "1 / cosh(a)"},
    {PASS("h' = float(x)"), 6, 6, "a float already"},
    {PASS("h' = atan(y, x)"), 6, 6, "atan2(y, x)"},
    {PASS("h' = h / max(h)"), 6, 10, "maximum(e)"},
    {PASS("h' = log10(h)"), 6, 6, "log(base)"},
    {PASS("h' = h(1 - h)"), 6, 6, "write '*'"},
    {PASS("h' = 0.5f"), 6, 6, "no suffix"},
    {PASS("h' = h and v"), 6, 8, "'&&'"},
    {HEAD "invariant i: conserved h", 5, 24, "one number"},
    {HEAD "key AB { reseed }", 5, 5, "one letter or digit"},
    {HEAD "key A { preset none }", 5, 16, "no preset named"},
    {HEAD "view h as watr { }", 5, 11, "did you mean 'water'"},
    {HEAD "view h, colour magma", 5, 9, "a field view has no setting named 'colour'; did you mean 'colours'"},
    {HEAD "view h as water { surface = h; relief = 1 }", 5, 32, "a water view has no setting named 'relief'"},
    {HEAD "view h, colours magam", 5, 17, "did you mean 'magma'"},
    {HEAD "view h, colours [\"#00\", \"#fff\"]", 5, 17, "#00"},
    {HEAD "view h in 0 .. maximum(h)", 5, 11, "follows the data"},
};

TEST(each_mistake_is_named_and_placed) {
  int wrong = 0;
  for (int i = 0; i < TG_COUNT(mistakes); i++) {
    tg_error error = {0};
    tg_model *model = compile(mistakes[i].source, &error);
    if (model || error.status != TG_ERROR_INPUT || error.line != mistakes[i].line ||
        error.column != mistakes[i].column || !strstr(error.message, mistakes[i].says)) {
      print_error("expected \"%s\" at %d:%d, but got:\n%s\n", mistakes[i].says, mistakes[i].line,
                  mistakes[i].column, error.message);
      wrong++;
    }
    tg_model_destroy(model);
  }
  assert_int_equal(wrong, 0);
}

TEST(files_that_are_not_text_are_named) {
  tg_error error;
  assert_fails(tg_model_compile("\x89PNG\r\n\x1a\n\0\0", 10, "m", &error), error, TG_ERROR_INPUT, "not text");
  assert_fails(tg_model_compile("\xff\xfe\0\0g\0\0\0", 8, "m", &error), error, TG_ERROR_INPUT, "UTF-32");
  assert_fails(tg_model_compile("\xff\xfeg\0r", 5, "m", &error), error, TG_ERROR_INPUT, "UTF-16");
  assert_fails(compile("{\\rtf1 grid", &error), error, TG_ERROR_INPUT, "plain text");
  assert_fails(tg_model_open("gray-scot", &error), error, TG_ERROR_INPUT, "did you mean 'gray-scott'");
  assert_fails(tg_model_open("absent.tg", &error), error, TG_ERROR_INPUT, "absent.tg");
}

// `head`, `middle` with each number below `count` and the next, `tail`, then `closing` as many times.
static tg_model *compile_repeated(const char *head, const char *middle, int count, const char *tail,
                                  const char *closing, tg_error *error) {
  tg_text text = {0};
  tg_text_printf(&text, "%s", head);
  for (int i = 0; i < count; i++) tg_text_printf(&text, middle, i + 1, i, i);
  tg_text_printf(&text, "%s", tail);
  for (int i = 0; i < count; i++) tg_text_printf(&text, "%s", closing);
  tg_model *model = tg_model_compile(text.data, text.size, "m.tg", error);
  tg_text_free(&text);
  return model;
}

TEST(each_limit_allows_much_and_refuses_more) {
  static const struct {
    const char *head, *middle, *tail, *closing;
    int allowed, refused;
    const char *says;
  } limits[] = {
      {HEAD, "# a comment of thirty-two bytes\n", "", "", 30000, 40000, "bytes"},
      {HEAD "field u = ", "(", "1", ")", 190, 100000, "nested deeper"},
      {HEAD "field u = ", "-", "1", "", 190, 100000, "nested deeper"},
      {HEAD "field u = ", "x ? 1 : ", "1", "", 190, 100000, "nested deeper"},
      {HEAD "field u = ", "2 ^ ", "1", "", 190, 100000, "nested deeper"},
      {HEAD "field u = h", "[0, 0]", "", "", 190, 100000, "nested deeper"},
      {HEAD "const u = h", "[0, 0]", "", "", 190, 100000, "nested deeper"},
      {HEAD "field u = h", " + h", "", "", 40000, 110000, "operations a cell"},
      {HEAD, "field f%d = 0\n", "", "", 254, 255, "256 fields"},
      {HEAD, "param p%d = 0\n", "", "", 127, 128, "limit of 128"},
      {HEAD "param q = 0 in [c0", ", c%d", "]", "", 255, 256, "limit of 256"},
      {HEAD, "grid g%d 2 x 2\n", "", "", 15, 16, "limit of 16"},
      {HEAD, "pass p%d { h' = h + 1 }\n", "", "", 256, 257, "limit of 256"},
      {HEAD, "repeat 2 { ", "pass p { h' = 1 }", " }", 4, 5, "limit of 4"},
      {HEAD "pass p { h' = 0", " + sum(h + %d)", " }", "", 250, 260, "limit of 256"},
  };
  for (int i = 0; i < TG_COUNT(limits); i++) {
    tg_error error;
    tg_model *model = compile_repeated(limits[i].head, limits[i].middle, limits[i].allowed, limits[i].tail,
                                       limits[i].closing, &error);
    assert_ok(model, error);
    tg_model_destroy(model);
    assert_fails(compile_repeated(limits[i].head, limits[i].middle, limits[i].refused, limits[i].tail,
                                  limits[i].closing, &error),
                 error, TG_ERROR_INPUT, limits[i].says);
  }
}

TEST(exponential_inlining_is_refused) {
  tg_error error;
  // Sharing keeps the first of these to 60 instructions, so only counting the work stops it.
  assert_fails(compile_repeated(HEAD "fn f0(a) = a\n", "fn f%d(a) = f%d(a) + f%d(a)\n", 60,
                                "field u = f60(x)", "", &error),
               error, TG_ERROR_INPUT, "operations in all");
  assert_fails(compile_repeated(HEAD "fn f0(a) = a * a + 1\n", "fn f%d(a) = f%d(f%d(a))\n", 60,
                                "field u = f60(x)", "", &error),
               error, TG_ERROR_INPUT, "operations a cell");
  assert_fails(
      compile_repeated(HEAD "fn f0(a) = a\n", "fn f%d(a) = f%d(a)\n", 5000, "field u = f5000(x)", "", &error),
      error, TG_ERROR_INPUT, "nested deeper");
}

// A model cut off anywhere, as while it is being typed, compiles or gets an error with a place.
TEST(every_prefix_of_a_model_is_handled) {
  tg_error error;
  tg_model *whole = tg_model_open("shallow-water", &error);
  assert_ok(whole, error);
  for (size_t size = 0; whole->source[size]; size++) {
    tg_model *model = tg_model_compile(whole->source, size, "m.tg", &error);
    assert_true(model || (error.status == TG_ERROR_INPUT && error.line > 0));
    tg_model_destroy(model);
  }
  tg_model_destroy(whole);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_error_quotes_its_line_with_a_caret),
      cmocka_unit_test(each_mistake_is_named_and_placed),
      cmocka_unit_test(files_that_are_not_text_are_named),
      cmocka_unit_test(each_limit_allows_much_and_refuses_more),
      cmocka_unit_test(exponential_inlining_is_refused),
      cmocka_unit_test(every_prefix_of_a_model_is_handled),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
