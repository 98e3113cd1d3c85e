// A generated compute shader, with what it needs at each dispatch: its arrays and its uniform values.
#pragma once

#include "compute/storage.h"
#include "ir/ir.h"

typedef struct tg_compute tg_compute;

// The last two are for the odd supersteps of a queued stream.
typedef enum tg_buffer_use {
  TG_BUFFER_READ,
  TG_BUFFER_WRITE,
  TG_BUFFER_ATOMIC,
  TG_BUFFER_READ_BACK,
  TG_BUFFER_WRITE_FRONT
} tg_buffer_use;

// One of the shader's buffer arguments. It reads a field's front array and writes the back one.
typedef struct tg_field_buffer {
  int field;
  tg_buffer_use use;
  int binding;
  bool pooled; // the whole pool is bound, and the array's offset is a uniform
} tg_field_buffer;

// A value that is the same in every cell, and so is worked out on the CPU.
typedef struct tg_hoisted {
  int kernel;
  tg_value value;
} tg_hoisted;

// An array of uvec4, holding `count` values once, or once for each round.
typedef struct tg_value_table {
  tg_hoisted *values;
  int count, location;
  uint32_t *words;
} tg_value_table;

typedef struct tg_compute_program {
  tg_program gl; // its id is 0 until it is built
  const tg_kernel *kernels;
  int kernel_count;
  tg_field_buffer *buffers;
  int buffer_count;
  int vector;                        // words in an element of a buffer
  int scratch_binding;               // or -1
  tg_value_table per_run, per_round; // by whether a value depends on the step or the repeat index
  int round_limit;                   // the most rounds that per_round has room for
  uint32_t *bits;                    // room to evaluate any of the kernels
  int launch_location, first_line_location, offsets_location;
} tg_compute_program;

// Gives each buffer a binding, and returns the number of storage blocks used. If there are more than `limit`
// buffers, those in one pool share a block. The result may still exceed the limit.
int tg_buffers_assign(const tg_storage *storage, tg_field_buffer *buffers, int count, int limit);

// The blocks that tg_buffers_assign would use for a shader that reads and writes these fields.
int tg_buffers_count_blocks(const tg_storage *storage, tg_field_set reads, tg_field_set writes, int limit);

// Makes the program current, with its arrays and the values of work->rounds rounds.
bool tg_compute_begin(tg_compute *compute, tg_compute_program *program, const tg_work *work, tg_error *error);

// What changes from one launch to the next. The shader sees it as `ivec4 tg_launch`, and names the parts.
typedef union tg_launch {
  GLint words[4];
  struct {
    GLint halo_x, halo_y, rounds, earlier_exchanges;
  } tile;
  struct {
    GLint halo_x, unused[2], band_rows;
  } stream;
  struct {
    GLint halo_x, supersteps, first_ticket, earlier_supersteps;
  } queue;
  struct {
    GLint halo_x, halo_y, rounds, band_layers;
  } prism;
  struct {
    GLint width, height, from, to;
  } reduction;
} tg_launch;

// Starts `across` x `down` workgroups. `launch` may be NULL.
void tg_compute_launch(tg_compute *compute, const tg_compute_program *program, const tg_launch *launch,
                       int across, int down);

// The same, but the next launch may start before this one ends. It must not read what this one writes.
void tg_compute_launch_beside(tg_compute *compute, const tg_compute_program *program, const tg_launch *launch,
                              int across, int down);

// Makes later launches wait for the earlier ones.
void tg_compute_barrier(tg_compute *compute);

// Makes what the program wrote the fields' values.
void tg_compute_end(tg_compute *compute, const tg_compute_program *program);
