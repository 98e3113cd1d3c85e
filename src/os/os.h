// All that twingrid asks of the operating system. posix_*.c and windows_*.c each implement it, and no other
// folder includes a system's own headers.
//
// Paths and arguments are UTF-8. A function that fails gives false or NULL, and sets errno. Files are binary,
// and other programs do not inherit them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <strings.h> // strcasecmp, which every C library that we build with has

enum { TG_OS_PATH = 4096 }; // bytes in a path, with its NUL

typedef struct tg_os_text {
  char text[320];
} tg_os_text;

// strerror, for any thread.
tg_os_text tg_os_reason(int code);

/* ---- Paths ---- */

#ifdef _WIN32
#define TG_OS_WINDOWS true
#define TG_OS_LIBRARY_SUFFIX ".dll"
#elif defined(__APPLE__)
#define TG_OS_WINDOWS false
#define TG_OS_LIBRARY_SUFFIX ".dylib"
#else
#define TG_OS_WINDOWS false
#define TG_OS_LIBRARY_SUFFIX ".so"
#endif

static inline bool tg_os_is_separator(char c) { return c == '/' || (TG_OS_WINDOWS && c == '\\'); }

// The length of a leading "C:".
static inline int tg_os_drive_length(const char *path) {
  return TG_OS_WINDOWS && (*path | 32) >= 'a' && (*path | 32) <= 'z' && path[1] == ':' ? 2 : 0;
}

// Whether it would be wrong to put a folder in front of this path.
static inline bool tg_os_is_rooted(const char *path) {
  return tg_os_is_separator(*path) || tg_os_drive_length(path);
}

// What follows the last separator.
static inline const char *tg_os_file_name(const char *path) {
  const char *name = path + tg_os_drive_length(path);
  for (; *path; path++)
    if (tg_os_is_separator(*path)) name = path + 1;
  return name;
}

// The absolute path with links, "." and ".." taken out, and '/' between its parts. The file need not exist.
bool tg_os_resolve(const char *path, char resolved[TG_OS_PATH]);

// Lowers its case where the system ignores that, so that one file has one resolved path.
void tg_os_fold_case(char path[TG_OS_PATH]);

// False if `path` is not a symbolic link. A target that is not rooted starts from the link's folder.
bool tg_os_read_link(const char *path, char target[TG_OS_PATH]);

// Whether it names a file that is open already, as /dev/stdout does. Such a file must not be replaced.
bool tg_os_is_descriptor(const char *path);

/* ---- Files ---- */

typedef enum tg_os_kind {
  TG_OS_ABSENT, // errno says why
  TG_OS_FILE,
  TG_OS_FOLDER,
  TG_OS_LINK,
  TG_OS_DEVICE, // a terminal, or /dev/null
  TG_OS_OTHER   // such as a pipe
} tg_os_kind;

typedef struct tg_os_status {
  tg_os_kind kind;
  int64_t size;
  int64_t seconds, nanoseconds; // when it was last written, since 1970
  uint64_t volume, number;      // together, these tell one file from another
} tg_os_status;

tg_os_status tg_os_stat(const char *path);
tg_os_status tg_os_stat_link(const char *path); // does not follow a link
tg_os_status tg_os_stat_open(FILE *file);
static inline bool tg_os_exists(const char *path) { return tg_os_stat(path).kind != TG_OS_ABSENT; }
static inline bool tg_os_is_file(const char *path) { return tg_os_stat(path).kind == TG_OS_FILE; }

bool tg_os_may_write(const char *path);
bool tg_os_is_terminal(FILE *file);

typedef enum tg_os_access {
  TG_OS_READ,
  TG_OS_LOG,   // read anywhere, and write at the end; the file is made if need be
  TG_OS_STREAM // write to a device, a pipe or a descriptor
} tg_os_access;

FILE *tg_os_open(const char *path, tg_os_access access);

// For writing. Fails with EEXIST if there is such a file. It takes the permissions of `like`, unless that is
// NULL.
FILE *tg_os_create(const char *path, const char *like);

// For writing at the same position. It stays with the file if that is renamed.
FILE *tg_os_duplicate(FILE *file);

// A file with no name, for writing and reading back. `folder` says where, on failure too.
FILE *tg_os_scratch(char folder[TG_OS_PATH]);
FILE *tg_os_scratch_in_memory(size_t bytes);

bool tg_os_seek(FILE *file, int64_t offset, int whence);
int64_t tg_os_tell(FILE *file);

// Flushes to the disk. Fails with EINVAL if there is none, as with a pipe.
bool tg_os_sync(FILE *file);

// Waits for other processes' locks, and holds one until this process closes any handle to the file.
bool tg_os_lock(FILE *file);

// Renames in one move, replacing any file at `to`, so as to outlast a power cut.
bool tg_os_replace(const char *from, const char *to);

bool tg_os_remove(const char *path);
bool tg_os_touch(const char *path); // marks it as written now

// A whole regular file, read-only.
void *tg_os_map(const char *path, size_t *size);

// Gives an empty file this size, and maps it for writing. The mapping outlasts `file`.
void *tg_os_map_new(FILE *file, size_t size);
void tg_os_unmap(void *bytes, size_t size);

// Closes what a driver gave as a POSIX file descriptor.
void tg_os_close_descriptor(int descriptor);

/* ---- Folders ---- */

// Calls `visit` with each name but "." and "..", and gives false as soon as that does. A folder that cannot
// be read has no names.
bool tg_os_list(const char *folder, bool (*visit)(void *context, const char *name), void *context);

// Makes the folders that `path` lies in. A failure shows when the file is opened.
void tg_os_make_parents(const char *path);

bool tg_os_remove_folder(const char *path); // an empty one

// twingrid's folder `name` in this user's cache. It is not made. Fails if none of TG_OS_CACHE_VARIABLES is
// set.
bool tg_os_cache_folder(const char *name, char path[TG_OS_PATH]);
#define TG_OS_CACHE_VARIABLES (TG_OS_WINDOWS ? "XDG_CACHE_HOME nor LOCALAPPDATA" : "XDG_CACHE_HOME nor HOME")

// Makes a folder, if need be, that only this user can write to, so that code kept there can be trusted. Fails
// with EPERM if it is a link or another user's, or if others could write to it. On POSIX the folders above it
// are checked too.
bool tg_os_make_private_folder(const char *path);

/* ---- The machine ---- */

double tg_os_seconds(void); // on a clock that never goes back
void tg_os_sleep(double seconds);
int tg_os_cores(void);
double tg_os_memory_bytes(void); // 0 if that is not known
tg_os_text tg_os_name(void);     // such as "Linux 6.1.0 x86_64"
unsigned long tg_os_process_id(void);

// An environment variable that may hold a path. False if it is unset, empty or too long.
bool tg_os_variable(const char *name, char value[TG_OS_PATH]);

/* ---- Text ---- */

// Between these two, this thread prints and reads numbers with a decimal point.
typedef struct tg_os_locale {
  void *ours, *theirs;
} tg_os_locale;
tg_os_locale tg_os_locale_enter(void);
void tg_os_locale_leave(tg_os_locale saved);

// Writes at most three bytes of UTF-8 for every two, and gives their number, or -1. Half of a surrogate pair
// becomes U+FFFD.
ptrdiff_t tg_os_from_utf16(const char *bytes, size_t size, bool big_endian, char *out);

// Gives their number, or -1 if the text is not UTF-8 or has more than `most`.
int tg_os_wide_characters(const char *text, wchar_t *characters, int most);

/* ---- Threads ---- */

typedef struct tg_thread tg_thread;
tg_thread *tg_thread_start(void *(*run)(void *context), void *context);
void tg_thread_join(tg_thread *thread); // and frees it; NULL is allowed

// A mutex with a condition variable.
typedef struct tg_monitor tg_monitor;
tg_monitor *tg_monitor_create(void);
void tg_monitor_destroy(tg_monitor *monitor);
void tg_monitor_lock(tg_monitor *monitor);
void tg_monitor_unlock(tg_monitor *monitor);
void tg_monitor_wait(tg_monitor *monitor); // while locked; it may return for no reason
void tg_monitor_wake(tg_monitor *monitor); // every thread that waits

/* ---- Other programs ---- */

typedef struct tg_process_desc {
  const char *const *arguments; // ends with NULL. The first is looked for on the PATH. No shell reads them
  bool piped;                   // it reads what is written to `input`; otherwise it reads nothing
  const char *log;              // a file for all that it prints; NULL is our standard error
} tg_process_desc;

// Zero is a process that has ended.
typedef struct tg_process {
  intptr_t handle, group;
  FILE *input;
  int status; // once it has ended: its exit status, or -1 if it was killed, or the host program reaped it
} tg_process;

// It runs in a process group of its own, so Ctrl-C is ours to answer. ENOENT means no such program. After a
// success, end with tg_process_wait or tg_process_kill.
bool tg_process_start(tg_process *process, const tg_process_desc *desc);

bool tg_process_has_ended(tg_process *process); // does not wait

// Closes its input and waits. True if it took all of that, and exited with 0.
bool tg_process_wait(tg_process *process);

// Kills it and whatever it started, and waits. Harmless once it has ended.
void tg_process_kill(tg_process *process);

/* ---- This program. The library calls none of these. ---- */

// Call it first. On Windows it makes the arguments and the console UTF-8, and the standard streams binary.
// Elsewhere, it makes a limit on file size a failed write, not a signal.
void tg_os_begin_program(int *count, char ***arguments);

// The first Ctrl-C or SIGTERM calls `handler`, and a second kills the program.
void tg_os_catch_stop(void (*handler)(int signal_number));

// Writing to a program that has died is then a failed write.
void tg_os_survive_broken_pipes(void);

/* ---- Shared libraries ---- */

typedef enum tg_library_mode {
  TG_LIBRARY_KEEP,   // it stays mapped after closing, for one that leaves threads or exit handlers behind
  TG_LIBRARY_UNLOAD, // every symbol is bound at once, and closing unmaps it
  TG_LIBRARY_IF_LOADED
} tg_library_mode;

// `name` is a path, or a name for the system to find.
void *tg_library_open(const char *name, tg_library_mode mode);
void *tg_library_find(void *library, const char *symbol);
void tg_library_close(void *library); // NULL is allowed

// Why this thread's last call to open or find failed.
tg_os_text tg_library_error(void);
