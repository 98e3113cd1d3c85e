// The command line, parsed. To add an option, add a member here and a row to the table in option_table.c.
#pragma once

#include "base/base.h"
#include "ir/ir.h"

#include <stdio.h>

typedef enum app_command {
  APP_VIEWER = 1 << 0,
  APP_RUN = 1 << 1,
  APP_CHECK = 1 << 2, // --readback-compare
  APP_COMPARE = 1 << 3,
  APP_SCAN = 1 << 4,
  APP_BENCH = 1 << 5,
  APP_PROBE = 1 << 6,
  APP_LIST = 1 << 7,
  APP_EMIT = 1 << 8,
  APP_LEDGER = 1 << 9,
  APP_IMPORT = 1 << 13,
  APP_FAULTS = 1 << 14, // check
  APP_TRACE = 1 << 15,
} app_command;

typedef struct app_count {
  bool given;
  uint64_t value;
} app_count;

// Zero if not given.
typedef struct app_size {
  int width, height;
} app_size;

typedef struct app_pair {
  const char *name, *value;
} app_pair;

typedef struct app_pairs {
  app_pair items[256];
  int count;
} app_pairs;

typedef struct app_texts {
  const char *items[128];
  int count;
} app_texts;

// Whatever was not given is zero.
// The ranks of twingrid-mpi, for a command whose runs they share.
typedef struct app_team {
  int rank, ranks, node_rank;
  void (*summon)(void *context);          // the leader has the others run the command too
  bool (*agree)(tg_error *error);         // false if any has failed, and then all have the first error
  void (*pool)(void *bytes, size_t size); // gives every rank the exclusive or of all their bytes
  void *context;
} app_team;

typedef struct app_options {
  app_command command;
  const char *operands[2]; // MODEL, for most commands
  int operand_count;
  bool help, version, json;

  app_count steps, seed, threads, halo, gather_limit;
  const app_team *team;         // or NULL
  struct tg_splitter *splitter; // only in twingrid-mpi
  tg_size size;
  const char *preset, *device, *replay, *until;
  int backend;  // a tg_backend
  int cpu_code; // a tg_cpu_code
  bool reverse;
  app_pairs sets, loads;

  app_texts defines;
  const char *vertex;
  bool as_written;
  float relative;
  bool has_tolerance; // --tolerance or --relative was given, even as 0

  const char *place, *tiles, *tile_cache, *attribution, *heights;
  const char *height_unit, *map_unit, *no_data;
  int encoding; // a tg_encoding
  app_count max_zoom;
  float tile_timeout;

  app_pairs saves;
  bool figure;
  const char *image, *view, *colours, *range, *stats, *level;
  app_size frame;
  app_count stats_every, check_every, save_every;

  const char *checkpoint, *resume, *video;
  app_count checkpoint_every, fps, frames, steps_per_frame, warm_up, loop;

  app_pairs shaders;
  float tolerance;
  bool lock_step, y_up, drop_in, as_c;
  const char *difference_map, *expect, *ledger;

  const char *cell, *phone;

  const char *record;
  bool paused, full_screen, unattended, cross_check;
  app_count max_fps;
  float render_scale;

  app_pairs sweeps;
  const char *table, *field, *pass, *ir;
  const char *presets, *pictures;
  app_count samples;
  bool quick;
} app_options;

// The kind says what the member is.
typedef enum app_option_kind {
  APP_HEADING, // no option: it starts a section of the help
  APP_FLAG,    // bool
  APP_TEXT,    // const char *
  APP_COUNT,   // app_count, from `least` to `most`
  APP_NUMBER,  // float, finite and not negative
  APP_SIZE,    // app_size
  APP_GRID,    // tg_size, whose depth is 0 if not given
  APP_PAIRS,   // app_pairs; it may repeat
  APP_TEXTS,   // app_texts; it may repeat
  APP_CHOICE,  // int: an index into `argument`, whose words are separated by '|'
  APP_SWITCH,  // const char *: one of those words, or empty if none of them follows the option
} app_option_kind;

typedef struct app_option {
  const char *name, *argument;
  app_option_kind kind;
  size_t offset;
  int commands; // those that take it
  const char *help;
  uint64_t least, most; // `most` of 0 sets no limit
} app_option;

// Gives the exit status, unless it fails and leaves error->status set: then main reports that.
typedef int app_main(const app_options *options, tg_error *error);

typedef struct app_command_row {
  const char *name; // empty for the viewer
  app_command command;
  app_main *run;
  int least_operands, most_operands;
  const char *usage, *help, *example;
} app_command_row;

extern const app_option app_option_table[];
extern const app_command_row app_command_table[];
extern const int app_option_count, app_command_count;

const app_command_row *app_command_find(app_command command);

// The options point into argv, which this alters.
bool app_options_parse(int argc, char **argv, app_options *options, tg_error *error);

// The help for one command, or for the whole program if that is the viewer.
void app_print_help(app_command command, FILE *out);

// A whole finite number, rounded once. `what` names it in the message.
bool app_parse_float(const char *text, const char *what, float *value, tg_error *error);

// "LOW..HIGH".
bool app_parse_range(const char *text, const char *what, float *low, float *high, tg_error *error);
