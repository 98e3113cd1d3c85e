#include "os/os.h"

#include <signal.h>

void tg_os_begin_program(int *count, char ***arguments) {
  (void)count, (void)arguments;
  signal(SIGXFSZ, SIG_IGN);
  signal(SIGCHLD, SIG_DFL); // a parent that ignores it would hide how our own children end
}

void tg_os_catch_stop(void (*handler)(int signal_number)) {
  const struct sigaction action = {.sa_handler = handler, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

void tg_os_survive_broken_pipes(void) { signal(SIGPIPE, SIG_IGN); }
