// Reading whole files, and writing them so that a failure never damages the file already there.
// Every message names the path.
#pragma once

#include "base/error.h"

#include <stdio.h>

// All of a file or a pipe, followed by a NUL that *size does not count. Free it with free().
// NULL if it cannot be read, or holds more than `limit` bytes.
char *tg_file_read(const char *path, size_t limit, size_t *size, tg_error *error);

// A file being written. Bytes go to a temporary file beside the target, which takes its place on commit. The
// target keeps its permissions, and a symbolic link is followed. A device or a pipe is written directly.
typedef struct tg_writer {
  FILE *file;
  char *path;      // as the user gave it
  char *target;    // with links followed
  char *temporary; // NULL when writing directly
  int failure;     // the errno of the first write that failed
} tg_writer;

// After a success, end with either tg_writer_commit or tg_writer_discard.
bool tg_writer_open(tg_writer *writer, const char *path, tg_error *error);

// A failure sticks, and tg_writer_commit reports it.
void tg_writer_write(tg_writer *writer, const void *bytes, size_t size);
void tg_writer_text(tg_writer *writer, const char *text);

// Flushes to the disk, then replaces the target. On failure the target is as it was.
bool tg_writer_commit(tg_writer *writer, tg_error *error);

// Harmless after a commit or a failed open.
void tg_writer_discard(tg_writer *writer);

// Opens, writes and commits.
bool tg_file_write(const char *path, const void *bytes, size_t size, tg_error *error);

// Fails if tg_writer_open would, and changes nothing. Call it before a long run.
bool tg_file_check_writable(const char *path, tg_error *error);

// The same, for an output that is not written from start to end: it also refuses a device or a pipe.
bool tg_file_check_replaceable(const char *path, tg_error *error);

// A file with no name in $TMPDIR or /tmp, open for writing and reading back. NULL on failure.
FILE *tg_file_scratch(tg_error *error);

// Whether `path` ends in `extension`, in any letter case. Give it in lower case, with its dot.
bool tg_path_has_extension(const char *path, const char *extension);
