#include "os/windows_private.h"

#include <io.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMMAND = 32767, PIPE_BYTES = 1 << 20 };

// Windows passes one line, which the program's C library splits. In quotes, backslashes stand for themselves
// unless a quote follows them: then each is doubled.
static bool join(const char *const *arguments, wchar_t command[LONGEST_COMMAND]) {
  char line[LONGEST_COMMAND], *end = line;
  for (; *arguments; arguments++) {
    if (2 * strlen(*arguments) + 4 > (size_t)(line + sizeof line - end)) return tg_windows_fail_with(E2BIG);
    *end++ = '"';
    for (const char *at = *arguments; *at; *end++ = *at++) {
      const char after = at[strspn(at, "\\")];
      if (after == '"' || !after) *end++ = '\\';
    }
    *end++ = '"';
    *end++ = arguments[1] ? ' ' : 0;
  }
  return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, line, (int)(end - line), command,
                             LONGEST_COMMAND) ||
         tg_windows_fail();
}

// Never a batch file, since cmd.exe would read the arguments as commands.
static bool find_program(const char *name, wchar_t program[TG_WIDE_PATH]) {
  char file[TG_OS_PATH];
  const size_t length = strlen(name);
  snprintf(file, sizeof file, "%s%s", name,
           length > 4 && strcasecmp(name + length - 4, ".exe") == 0 ? "" : ".exe");
  return tg_os_file_name(file) == file ? tg_windows_search(file, NULL, program)
                                       : tg_windows_path(file, program);
}

static HANDLE open_output(const char *log) {
  if (log) return tg_windows_open(log, GENERIC_WRITE, CREATE_ALWAYS, 0, NULL);
  HANDLE self = GetCurrentProcess(), ours = GetStdHandle(STD_ERROR_HANDLE), copy;
  if (ours && ours != INVALID_HANDLE_VALUE &&
      DuplicateHandle(self, ours, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
    return copy;
  return tg_windows_open("NUL", GENERIC_WRITE, OPEN_EXISTING, 0, NULL); // a host with no console
}

static HANDLE open_input(tg_process *process, bool piped) {
  if (!piped) return tg_windows_open("NUL", GENERIC_READ, OPEN_EXISTING, 0, NULL);
  HANDLE theirs, ours;
  if (!CreatePipe(&theirs, &ours, NULL, PIPE_BYTES)) return tg_windows_fail(), NULL;
  process->input = tg_windows_stream(ours, 0, "wb");
  if (!process->input) CloseHandle(theirs);
  return process->input ? theirs : NULL;
}

// It inherits these two handles and no others. The job holds whatever it starts in turn.
static bool launch(tg_process *process, const wchar_t *program, wchar_t *command, HANDLE streams[2]) {
  for (int i = 0; i < 2; i++) SetHandleInformation(streams[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(NULL, 1, 0, &size);
  STARTUPINFOEXW start = {{sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = streams[0],
                           .hStdOutput = streams[1], .hStdError = streams[1]},
                          malloc(size)};
  if (!start.lpAttributeList) return tg_windows_fail_with(ENOMEM);
  const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED |
                      (GetConsoleCP() ? 0 : CREATE_NO_WINDOW);
  PROCESS_INFORMATION started = {0};
  const bool listed = InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
  const bool ok =
      (listed &&
       UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams,
                                 2 * sizeof *streams, NULL, NULL) &&
       CreateProcessW(program, command, NULL, NULL, TRUE, flags, NULL, NULL, &start.StartupInfo, &started)) ||
      tg_windows_fail();
  if (listed) DeleteProcThreadAttributeList(start.lpAttributeList);
  free(start.lpAttributeList);
  if (!ok) return false;
  HANDLE job = CreateJobObjectW(NULL, NULL);
  if (job) AssignProcessToJobObject(job, started.hProcess);
  ResumeThread(started.hThread);
  CloseHandle(started.hThread);
  process->handle = (intptr_t)started.hProcess;
  process->group = (intptr_t)job;
  return true;
}

bool tg_process_start(tg_process *process, const tg_process_desc *desc) {
  *process = (tg_process){.status = -1};
  wchar_t program[TG_WIDE_PATH], command[LONGEST_COMMAND];
  if (!find_program(desc->arguments[0], program) || !join(desc->arguments, command)) return false;
  HANDLE streams[2] = {open_input(process, desc->piped)};
  if (streams[0]) streams[1] = open_output(desc->log);
  const bool ok = streams[1] && launch(process, program, command, streams);
  const int code = errno;
  for (int i = 0; i < 2; i++)
    if (streams[i]) CloseHandle(streams[i]);
  if (!ok) tg_process_wait(process);
  return ok || tg_windows_fail_with(code);
}

static bool reap(tg_process *process, DWORD milliseconds) {
  HANDLE handle = (HANDLE)process->handle;
  if (!handle) return true;
  if (WaitForSingleObject(handle, milliseconds) == WAIT_TIMEOUT) return false;
  DWORD status; // a crash sets the top bit
  process->status = GetExitCodeProcess(handle, &status) && status <= INT32_MAX ? (int)status : -1;
  CloseHandle(handle);
  if (process->group) CloseHandle((HANDLE)process->group);
  process->handle = process->group = 0;
  return true;
}

bool tg_process_has_ended(tg_process *process) { return reap(process, 0); }

bool tg_process_wait(tg_process *process) {
  const bool sent = !process->input || fclose(process->input) == 0;
  process->input = NULL;
  reap(process, INFINITE);
  return sent && process->status == 0;
}

void tg_process_kill(tg_process *process) {
  if (!tg_process_has_ended(process)) {
    if (process->group) TerminateJobObject((HANDLE)process->group, UINT32_MAX);
    TerminateProcess((HANDLE)process->handle, UINT32_MAX);
  }
  tg_process_wait(process);
}
