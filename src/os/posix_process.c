#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

// These three give an errno, or 0.
static int redirect(posix_spawn_file_actions_t *files, int input, const char *log) {
  int code = input >= 0 ? posix_spawn_file_actions_adddup2(files, input, STDIN_FILENO)
                        : posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!code && log)
    code = posix_spawn_file_actions_addopen(files, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  return code ? code : posix_spawn_file_actions_adddup2(files, STDERR_FILENO, STDOUT_FILENO);
}

static int spawn(tg_process *process, const tg_process_desc *desc, int input) {
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  pid_t id = 0;
  if (posix_spawn_file_actions_init(&files) != 0) return ENOMEM;
  int code = posix_spawnattr_init(&attributes);
  if (!code) {
    code = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if (!code) code = redirect(&files, input, desc->log);
    if (!code)
      code =
          posix_spawnp(&id, desc->arguments[0], &files, &attributes, (char *const *)desc->arguments, environ);
    posix_spawnattr_destroy(&attributes);
  }
  posix_spawn_file_actions_destroy(&files);
  if (!code) process->handle = process->group = id;
  return code;
}

static int spawn_piped(tg_process *process, const tg_process_desc *desc) {
  int ends[2];
  if (pipe(ends) != 0) return errno;
  fcntl(ends[1], F_SETFD, FD_CLOEXEC); // or it would never see the end of its input
  FILE *input = fdopen(ends[1], "wb");
  const int code = input ? spawn(process, desc, ends[0]) : ENOMEM;
  close(ends[0]);
  if (!input)
    close(ends[1]);
  else if (code)
    fclose(input);
  else
    process->input = input;
  return code;
}

bool tg_process_start(tg_process *process, const tg_process_desc *desc) {
  *process = (tg_process){.status = -1};
  const int code = desc->piped ? spawn_piped(process, desc) : spawn(process, desc, -1);
  errno = code;
  return !code;
}

static bool reap(tg_process *process, int options) {
  if (!process->handle) return true;
  int status = 0;
  pid_t ended;
  while ((ended = waitpid((pid_t)process->handle, &status, options)) < 0 && errno == EINTR) continue;
  if (ended == 0) return false;
  process->status = ended > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  process->handle = process->group = 0;
  return true;
}

bool tg_process_has_ended(tg_process *process) { return reap(process, WNOHANG); }

bool tg_process_wait(tg_process *process) {
  const bool sent = !process->input || fclose(process->input) == 0;
  process->input = NULL;
  reap(process, 0);
  return sent && process->status == 0;
}

void tg_process_kill(tg_process *process) {
  if (!tg_process_has_ended(process)) kill(-(pid_t)process->group, SIGKILL);
  tg_process_wait(process);
}
