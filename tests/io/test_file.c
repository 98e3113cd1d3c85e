// Outputs that never damage a file.
#include "base/file.h"
#include "support/test.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[32];
static tg_error error;

static int count_files(bool removing) {
  DIR *list = opendir(".");
  int count = 0;
  for (const struct dirent *entry = readdir(list); entry; entry = readdir(list))
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
      count += !removing || remove(entry->d_name);
  closedir(list);
  return count;
}

static int set_up(void **state) {
  (void)state;
  snprintf(folder, sizeof folder, "/tmp/twingrid-XXXXXX");
  return !mkdtemp(folder) || chdir(folder) != 0 || !tg_file_write("kept", "old", 3, NULL);
}

static int tear_down(void **state) {
  (void)state;
  return count_files(true) || rmdir(folder);
}

static void expect_contents(const char *path, const char *expected) {
  char *text = tg_file_read(path, 100, NULL, &error);
  assert_ok(text, error);
  assert_string_equal(text, expected);
  free(text);
}

static int mode_of(const char *path) {
  struct stat status;
  assert_int_equal(lstat(path, &status), 0);
  return (int)status.st_mode;
}

TEST(the_old_file_stands_until_the_commit) {
  tg_writer writer;
  assert_ok(tg_writer_open(&writer, "kept", &error), error);
  tg_writer_text(&writer, "new");
  fflush(writer.file);
  expect_contents("kept", "old");
  assert_ok(tg_writer_commit(&writer, &error), error);
  expect_contents("kept", "new");
  assert_int_equal(count_files(false), 1);
}

TEST(a_kill_leaves_the_old_file) {
  const pid_t child = fork();
  if (child == 0) {
    tg_writer writer;
    if (tg_writer_open(&writer, "kept", NULL)) tg_writer_text(&writer, "ne");
    fflush(writer.file);
    raise(SIGKILL);
  }
  int status;
  assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
  expect_contents("kept", "old");
}

TEST(a_full_disk_leaves_the_old_file_and_no_litter) {
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, limit.rlim_max});
  const bool written = tg_file_write("kept", "too long", 8, &error);
  setrlimit(RLIMIT_FSIZE, &limit);
  assert_fails(written, error, TG_ERROR_INPUT, "cannot write 'kept': File too large");
  expect_contents("kept", "old");
  assert_int_equal(count_files(false), 1);
}

TEST(permissions_are_kept_and_a_new_file_follows_the_umask) {
  chmod("kept", 0604);
  umask(027);
  assert_ok(tg_file_write("kept", "", 0, &error) && tg_file_write("fresh", "", 0, &error), error);
  assert_int_equal(mode_of("kept") & 0777, 0604);
  assert_int_equal(mode_of("fresh") & 0777, 0640);
}

TEST(links_are_followed) {
  assert_true(!symlink("kept", "link") && !symlink("absent", "dangling") && !symlink("loop", "loop"));
  assert_ok(tg_file_write("link", "new", 3, &error) && tg_file_write("dangling", "made", 4, &error), error);
  assert_true(S_ISLNK(mode_of("link")) && S_ISLNK(mode_of("dangling")));
  expect_contents("kept", "new");
  expect_contents("absent", "made");
  assert_fails(tg_file_write("loop", "", 0, &error), error, TG_ERROR_INPUT, "symbolic links");
}

TEST(an_open_descriptor_is_written_in_place) {
  const int file = open("kept", O_WRONLY | O_APPEND);
  char path[32];
  snprintf(path, sizeof path, "/dev/fd/%d", file);
  assert_ok(tg_file_write(path, "er", 2, &error), error);
  assert_int_equal(write(file, "!", 1), 1);
  close(file);
  expect_contents("kept", "older!");
}

TEST(a_pipe_is_written_and_read) {
  int ends[2];
  char path[32];
  assert_int_equal(pipe(ends), 0);
  snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
  assert_ok(tg_file_write(path, "piped", 5, &error), error);
  close(ends[1]);
  snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
  expect_contents(path, "piped");
  close(ends[0]);
}

TEST(a_device_reports_its_failure) {
  assert_fails(tg_file_write("/dev/full", "x", 1, &error), error, TG_ERROR_INPUT, "No space left");
  assert_true(S_ISCHR(mode_of("/dev/full")));
}

TEST(checking_a_path_changes_nothing) {
  assert_ok(tg_file_check_writable("kept", &error) && tg_file_check_writable("fresh", &error), error);
  assert_fails(tg_file_check_writable("absent/file", &error), error, TG_ERROR_INPUT,
               "'absent/file': No such file");
  assert_fails(tg_file_check_writable(".", &error), error, TG_ERROR_INPUT, "Is a directory");
  assert_fails(tg_file_check_writable("", &error), error, TG_ERROR_INPUT, "No such file");
  expect_contents("kept", "old");
  assert_int_equal(count_files(false), 1);
}

TEST(reading_stops_at_the_limit) {
  size_t size;
  free(tg_file_read("kept", 3, &size, &error));
  assert_int_equal(size, 3);
  assert_fails(tg_file_read("kept", 2, NULL, &error), error, TG_ERROR_INPUT, "limit of 2 bytes");
  assert_fails(tg_file_read("/dev/zero", 100000, NULL, &error), error, TG_ERROR_INPUT,
               "limit of 100000 bytes");
  assert_fails(tg_file_read(".", 100000, NULL, &error), error, TG_ERROR_INPUT, "Is a directory");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(the_old_file_stands_until_the_commit, set_up, tear_down),
      cmocka_unit_test_setup_teardown(a_kill_leaves_the_old_file, set_up, tear_down),
      cmocka_unit_test_setup_teardown(a_full_disk_leaves_the_old_file_and_no_litter, set_up, tear_down),
      cmocka_unit_test_setup_teardown(permissions_are_kept_and_a_new_file_follows_the_umask, set_up,
                                      tear_down),
      cmocka_unit_test_setup_teardown(links_are_followed, set_up, tear_down),
      cmocka_unit_test_setup_teardown(an_open_descriptor_is_written_in_place, set_up, tear_down),
      cmocka_unit_test_setup_teardown(a_pipe_is_written_and_read, set_up, tear_down),
      cmocka_unit_test_setup_teardown(a_device_reports_its_failure, set_up, tear_down),
      cmocka_unit_test_setup_teardown(checking_a_path_changes_nothing, set_up, tear_down),
      cmocka_unit_test_setup_teardown(reading_stops_at_the_limit, set_up, tear_down),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
