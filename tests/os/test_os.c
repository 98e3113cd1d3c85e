// src/os, with nothing but ISO C, so that it runs on every system. It starts itself as the other program.
#include "base/base.h"
#include "os/os.h"
#include "support/test.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *program;
static char root[TG_OS_PATH];

// The last few results stay valid.
static const char *in_root(const char *name) {
  static char paths[8][TG_OS_PATH];
  static int next;
  char *path = paths[next++ % TG_COUNT(paths)];
  tg_format(path, TG_OS_PATH, "%s/%s", root, name);
  return path;
}

static void put(const char *name, const char *text) {
  tg_error error;
  tg_os_make_parents(in_root(name));
  assert_ok(tg_file_write(in_root(name), text, strlen(text), &error), error);
}

static void assert_holds(const char *name, const char *text) {
  tg_error error;
  char *found = tg_file_read(in_root(name), 1 << 16, NULL, &error);
  assert_ok(found, error);
  assert_string_equal(found, text);
  free(found);
}

static bool remove_tree(void *folder, const char *name) {
  char path[TG_OS_PATH];
  tg_format(path, sizeof path, "%s/%s", (const char *)folder, name);
  if (tg_os_stat_link(path).kind != TG_OS_FOLDER) return tg_os_remove(path);
  return tg_os_list(path, remove_tree, path) && tg_os_remove_folder(path);
}

static int make_root(void **state __attribute__((unused))) {
  char folder[TG_OS_PATH];
  FILE *scratch = tg_os_scratch(folder);
  if (!scratch) return -1;
  fclose(scratch);
  tg_format(root, sizeof root, "%s/twingrid \u00e9t\u00e9 \u6c34 %lu", folder, tg_os_process_id());
  return !tg_os_make_private_folder(root);
}

static int remove_root(void **state __attribute__((unused))) {
  return !(tg_os_list(root, remove_tree, root) && tg_os_remove_folder(root));
}

TEST(a_file_keeps_every_byte_and_is_replaced_while_open) {
  put("bytes", "a\nb\r\n\x1a.");
  assert_int_equal(tg_os_stat(in_root("bytes")).size, 7);
  assert_holds("bytes", "a\nb\r\n\x1a.");
  tg_writer writer;
  tg_error error;
  assert_ok(tg_writer_open(&writer, in_root("bytes"), &error), error);
  tg_writer_text(&writer, "head");
  FILE *tail = tg_os_duplicate(writer.file);
  assert_ok(tg_writer_commit(&writer, &error), error);
  assert_true(fputs("tail", tail) >= 0 && tg_os_sync(tail));
  assert_holds("bytes", "headtail");
  fclose(tail);
  assert_null(tg_os_create(in_root("bytes"), NULL));
  assert_int_equal(errno, EEXIST);
}

TEST(failures_name_their_cause) {
  tg_error error;
  assert_fails(tg_file_read(in_root("none"), 9, NULL, &error), error, TG_ERROR_INPUT, "No such file");
  assert_fails(tg_file_read(root, 9, NULL, &error), error, TG_ERROR_INPUT, "Is a directory");
  assert_fails(tg_file_write(root, "", 0, &error), error, TG_ERROR_INPUT, "Is a directory");
  assert_fails(tg_file_write(in_root("none/a"), "", 0, &error), error, TG_ERROR_INPUT, "No such file");
  assert_null(tg_library_open("no-such-library", TG_LIBRARY_UNLOAD));
  assert_contains(tg_library_error().text, "no-such-library");
}

TEST(a_path_may_be_long) {
  char name[700] = "";
  for (int i = 0; i < 6; i++) tg_format(name + strlen(name), 102, "%0100d%s", i, i < 5 ? "/" : "");
  put(name, "deep");
  assert_holds(name, "deep");
}

TEST(one_file_has_one_resolved_path) {
  put("a/b", "");
  char plain[TG_OS_PATH], winding[TG_OS_PATH];
  assert_true(tg_os_resolve(in_root("a/new"), plain));
  assert_true(tg_os_resolve(in_root(TG_OS_WINDOWS ? "A\\..\\a\\.\\NEW" : "a/../a/.//new"), winding));
  tg_os_fold_case(plain), tg_os_fold_case(winding);
  assert_string_equal(plain, winding);
  assert_contains(plain, "\u00e9t\u00e9 \u6c34");
  assert_string_equal(tg_os_file_name("a/b\\c"), TG_OS_WINDOWS ? "c" : "b\\c");
  assert_true(tg_os_stat(in_root("a/b")).number == tg_os_stat(in_root("a/./b")).number);
  assert_true(tg_os_stat(in_root("a/b")).number != tg_os_stat(in_root("a")).number);
}

TEST(a_log_grows_at_its_end_and_a_map_shows_it) {
  put("log", "one");
  FILE *log = tg_os_open(in_root("log"), TG_OS_LOG);
  assert_true(tg_os_lock(log) && tg_os_seek(log, 0, SEEK_SET) && fputs("two", log) >= 0 && tg_os_sync(log));
  fclose(log);
  size_t size;
  void *bytes = tg_os_map(in_root("log"), &size);
  assert_int_equal(size, 6);
  assert_memory_equal(bytes, "onetwo", 6);
  tg_os_unmap(bytes, size);
}

static bool count_path(void *count, const char *path) { return ++*(int *)count && tg_os_exists(path); }

static int count_fits(const char *pattern) {
  tg_text whole = {0};
  tg_wildcard_quote(&whole, root, strlen(root));
  tg_text_printf(&whole, "/%s", pattern);
  int count = 0;
  assert_true(tg_wildcard_list(whole.data, count_path, &count));
  tg_text_free(&whole);
  return count;
}

TEST(wildcards_find_files) {
  static const char *const names[] = {"w1/a1.png",  "w1/a22.png", "w1/ab.png",
                                      "w1/.a3.png", "w2/a1.png",  "w#/x"};
  for (int i = 0; i < TG_COUNT(names); i++) put(names[i], "");
  assert_int_equal(count_fits("w1/a#*.png"), 2);
  assert_int_equal(count_fits("w1/*"), 3);
  assert_int_equal(count_fits("w#/a1.png"), 2);
  assert_int_equal(count_fits("w*/*1.png"), 2);
  assert_int_equal(count_fits("w\\#/*"), 1);
  assert_int_equal(count_fits("w3/*"), 0);
  assert_true(tg_wildcard_matches("t/#*/#*.png", "t/12/3/4.png"));
  assert_false(tg_wildcard_matches("t/#*.png", "t/1.png.bak"));
}

TEST(a_program_gets_its_arguments_and_input_unchanged) {
  const char *arguments[] = {program, "echo", "", "a b", "\"q\"", "\\\"", "end \\", "$HOME %PATH% * \u6c34",
                             NULL};
  tg_process process;
  assert_true(
      tg_process_start(&process, &(tg_process_desc){arguments, .piped = true, .log = in_root("out")}));
  assert_false(tg_process_has_ended(&process));
  fputs("x\ny\r\n\x1a.", process.input);
  assert_false(tg_process_wait(&process));
  assert_int_equal(process.status, 3);
  assert_holds("out", "[][a b][\"q\"][\\\"][end \\][$HOME %PATH% * \u6c34]x\ny\r\n\x1a.");
}

TEST(a_program_can_be_killed_or_missing) {
  tg_process process;
  assert_true(
      tg_process_start(&process, &(tg_process_desc){.arguments = (const char *[]){program, "sleep", NULL}}));
  tg_process_kill(&process);
  assert_true(tg_process_has_ended(&process));
  assert_int_equal(process.status, -1);
  assert_false(
      tg_process_start(&process, &(tg_process_desc){.arguments = (const char *[]){"no-such-program", NULL}}));
  assert_int_equal(errno, ENOENT);
}

TEST(a_folder_that_others_can_write_to_is_not_private) {
  assert_true(tg_os_make_private_folder(in_root("open/inner")));
  put("plain", "");
  assert_false(tg_os_make_private_folder(in_root("plain")));
  if (TG_OS_WINDOWS) return; // it has no chmod
  tg_process process;
  const char *arguments[] = {"chmod", "777", in_root("open"), NULL};
  assert_true(tg_process_start(&process, &(tg_process_desc){.arguments = arguments}) &&
              tg_process_wait(&process));
  assert_false(tg_os_make_private_folder(in_root("open")));
  assert_false(tg_os_make_private_folder(in_root("open/inner")));
  assert_int_equal(errno, EPERM);
}

static float one_and_a_bit(void) {
  volatile float one = 1, sum = one + 0x1p-30f;
  return sum;
}

TEST(a_hosts_rounding_mode_is_set_aside_and_given_back) {
  fesetround(FE_UPWARD);
  float inside;
  {
    TG_DEFAULT_FLOAT_MODE;
    inside = one_and_a_bit();
  }
  const float after = one_and_a_bit();
  fesetround(FE_TONEAREST);
  assert_true(inside == 1 && after > 1);
}

static int echo(char **arguments) {
  while (*arguments) printf("[%s]", *arguments++);
  for (int c; (c = getchar()) != EOF;) putchar(c);
  return 3;
}

int main(int argc, char **argv) {
  tg_os_begin_program(&argc, &argv);
  if (argc > 1 && strcmp(argv[1], "echo") == 0) return echo(argv + 2);
  if (argc > 1) return tg_os_sleep(60), 0;
  program = argv[0];
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_file_keeps_every_byte_and_is_replaced_while_open),
      cmocka_unit_test(failures_name_their_cause),
      cmocka_unit_test(a_path_may_be_long),
      cmocka_unit_test(one_file_has_one_resolved_path),
      cmocka_unit_test(a_log_grows_at_its_end_and_a_map_shows_it),
      cmocka_unit_test(wildcards_find_files),
      cmocka_unit_test(a_program_gets_its_arguments_and_input_unchanged),
      cmocka_unit_test(a_program_can_be_killed_or_missing),
      cmocka_unit_test(a_folder_that_others_can_write_to_is_not_private),
      cmocka_unit_test(a_hosts_rounding_mode_is_set_aside_and_given_back),
  };
  return cmocka_run_group_tests(tests, make_root, remove_root);
}
