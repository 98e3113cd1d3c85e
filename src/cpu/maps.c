// Runs consecutive maps as one batch.
//
// Each thread takes a band of rows and sweeps down it once, each map trailing the one before by enough rows
// that what it reads is ready, and what it overwrites is no longer needed. So rows are reused while still in
// the cache, and the two copies of each field are all the memory that it takes. Each map also keeps that far
// from both ends of the band. A second phase fills in the wedges that this leaves between bands:
//
//   map 0   bbbbbbbbbb|bbbbbbbbbb
//   map 1   wbbbbbbbbw|wbbbbbbbbw
//   map 2   wwbbbbbbww|wwbbbbbbww
//
// In a volume, each whole layer counts as one long row.
//
// Native code goes further in two ways. Wide rows are cut into *tiles*, each swept in turn, so that more maps
// fit the cache. The maps trail one another across the row too, and the last tile runs on round its end. And
// a batch of a small grid is run many times over, with only barriers between, to spare waking the threads.
//
// In a slab of twingrid-mpi, the bands keep clear of the halos, which may still be on their way. The rims at
// the two ends then take the place of the first band's wedge.
#include "cpu/private.h"

enum {
  CACHE_BYTES = 768 * 1024,         // what a sweep may keep in use
  MIN_DEPTH = 4,                    // maps that are worth batching even if they spill into the next cache
  SWEEP_CELLS = 4096,               // how far a sweep advances at a time
  POLL_CELLS = 1 << 15,             // and between two looks at the halos
  TILE_UNIT = 16,                   // cells: the widest vector, so that tiles keep rows aligned
  NATIVE_CACHE_BYTES = 1280 * 1024, // it has no temporaries, and waits longer for memory
  NARROWEST_TILE = 1024,            // cells; a narrower one would defeat the processor's prefetching
  REPEATED_ACTIONS = 40000000,      // for each thread in one dispatch: a millisecond or two
};

typedef struct batch {
  const tg_cpu_program *programs[TG_CPU_MAX_JOBS];
  int lag[TG_CPU_MAX_JOBS];   // in rows
  int shift[TG_CPU_MAX_JOBS]; // the same along a row, in cells
  int count;
  int axis; // that the rows follow one another along
  tg_size size;
  bool small; // the whole grid fits one thread's cache, so each map can simply follow the last
  tg_fusion fusion;
  bool native; // every map is
  int unit;    // the cells that tiles come in
  int tiles;
  const tg_work *work;
  int top, bottom; // the rows that the bands share
  tg_halos *halos; // or NULL
} batch;

static void add_map(batch *b, const tg_cpu_program *program) {
  const tg_kernel *kernel = &program->kernel;
  tg_fusion_add(&b->fusion, kernel);
  const int k = b->count++;
  b->programs[k] = program;
  b->native &= program->native != NULL;
  if (!k) return;
  const int *before = b->programs[k - 1]->kernel.reach, across = b->axis - 1;
  const int reach = tg_cpu_max(kernel->reach[across], before[across]);
  b->lag[k] = b->lag[k - 1] + tg_cpu_max(kernel->reach[b->axis], before[b->axis]);
  b->shift[k] = b->shift[k - 1] + (across == TG_X ? (reach + TILE_UNIT - 1) / TILE_UNIT : reach) * b->unit;
}

static bool collect(tg_cpu *cpu, const tg_work *work, batch *b, tg_error *error) {
  const int most = cpu->desc.reverse ? 1 : TG_CPU_MAX_JOBS;
  while (b->count < most && (uint64_t)(b->count / work->count) < work->rounds) {
    const tg_stage *stage = &work->stages[b->count % work->count];
    const bool alone = !tg_fusion_allows(&b->fusion, stage);
    if (alone && b->count) break;
    const tg_cpu_program *program = tg_cpu_prepare(cpu, stage, &work->uniforms, error);
    if (!program) return false;
    add_map(b, program);
    if (alone) break;
  }
  return true;
}

static uint64_t actions_of(const batch *b) {
  uint64_t actions = 0;
  for (int k = 0; k < b->count; k++) actions += (uint64_t)b->programs[k]->cost;
  return actions * (uint64_t)tg_cpu_cells(b->size);
}

static int threads_for(const tg_cpu *cpu, const batch *b) { return tg_cpu_threads_for(cpu, actions_of(b)); }

// Whether a sweep fits the cache, once its rows are cut into as few tiles as that takes.
static bool fit_tiles(batch *b, int64_t row_bytes) {
  const int64_t bytes = (b->lag[b->count - 1] + 2) * row_bytes,
                cache = b->native ? NATIVE_CACHE_BYTES : CACHE_BYTES;
  const int needed = (int)((bytes + cache - 1) / cache), shift = b->shift[b->count - 1];
  const int narrowest = tg_cpu_max(tg_cpu_max(NARROWEST_TILE, shift), b->unit);
  const int most = TG_CPU_HAS_NATIVE && b->native ? tg_cpu_max(b->size.width / narrowest, 1) : 1;
  b->tiles = tg_cpu_min(needed, most);
  return needed <= most;
}

// Shortens the batch until its wedges fit the bands and its sweep fits the cache.
static void trim(const tg_cpu *cpu, const tg_work *work, batch *b) {
  const tg_access *access = &b->fusion.access;
  const int copies = tg_set_count(tg_set_union(access->loads, access->writes)) + tg_set_count(access->writes);
  const int64_t row_bytes = (int64_t)copies * b->size.width * (int)sizeof(float);
  b->small = !b->halos && row_bytes * b->size.height <= CACHE_BYTES && threads_for(cpu, b) == 1;

  for (; b->count > 1; b->count--) {
    if (b->count > work->count && b->count % work->count) continue;
    if (b->native && b->count > 2 * work->count && b->count % (2 * work->count)) continue; // see count_runs
    if (b->small) break;
    const int lag = b->lag[b->count - 1], band = (b->bottom - b->top) / threads_for(cpu, b);
    if (band >= tg_cpu_max(2 * lag, 1) && (fit_tiles(b, row_bytes) || b->count <= MIN_DEPTH)) break;
  }
}

// After an even number of rounds, each field's copies are back in their first roles, so the same jobs serve
// again. Only native code can be told later counters without new jobs.
static int count_runs(const tg_cpu *cpu, const batch *b) {
  if (!b->native || b->count % (2 * b->work->count)) return 1;
  const uint64_t wanted = b->work->rounds / (uint64_t)(b->count / b->work->count);
  const uint64_t allowed = 1 + REPEATED_ACTIONS / (actions_of(b) / (uint64_t)threads_for(cpu, b) + 1000);
  return (int)(wanted < allowed ? wanted : allowed);
}

// One thread's place in a batch.
typedef struct pass {
  tg_cpu *cpu;
  const batch *batch;
  tg_cpu_worker *worker;
  int earlier_rounds; // in earlier runs of the batch
  int tile;
} pass;

static void run_native(const pass *p, const tg_cpu_job *job, tg_area area) {
  const batch *b = p->batch;
  tg_native_call call = job->call;
  call.outputs = job->targets;
  if (b->work->rounds_are_steps)
    call.step += (uint64_t)p->earlier_rounds;
  else
    call.iteration += (uint32_t)p->earlier_rounds;
  if (area.left >= area.right) return;
  if (b->axis == TG_Y && job->program->native(&call, &area) & TG_WROTE_NONFINITE)
    p->worker->saw_nonfinite = true;
  for (int z = area.top; b->axis == TG_Z && z < area.bottom; z++)
    tg_cpu_native_run(p->worker, job, call, z * b->size.width + area.left, z * b->size.width + area.right, 0);
}

static void run_rows(const pass *p, int k, int begin, int end) {
  const batch *b = p->batch;
  const tg_cpu_job *job = &p->cpu->jobs[k];
  const int width = b->size.width, units = width / b->unit, shift = b->tiles > 1 ? b->shift[k] : 0;
  if (begin >= end) return;
  if (!TG_CPU_HAS_NATIVE || !b->native) {
    tg_cpu_run(p->cpu, p->worker, job, begin * width, end * width, job->targets, 0);
    return;
  }
  const bool last = p->tile == b->tiles - 1;
  const int left = tg_cpu_max(tg_cpu_share(units, p->tile, b->tiles) * b->unit - shift, shift);
  const int right = last ? width : tg_cpu_share(units, p->tile + 1, b->tiles) * b->unit - shift;
  run_native(p, job, (tg_area){left, right, begin, end, 0});
  if (last && shift) run_native(p, job, (tg_area){0, shift, begin, end, 0});
}

static int band_top(const batch *b, int part, int parts) {
  return b->top + tg_cpu_share(b->bottom - b->top, part, parts);
}

static void sweep_band(const pass *p, int top, int bottom) {
  const batch *b = p->batch;
  const int width = b->size.width / b->tiles, rows = (SWEEP_CELLS / (b->native ? 2 : 1) + width - 1) / width;
  for (int y = top, sweeps = 0; y < bottom; y += rows, sweeps++) {
    if (p->worker == p->cpu->workers && b->halos && b->halos->count &&
        sweeps % (POLL_CELLS / (rows * width) + 1) == 0)
      b->halos->poll(b->halos);
    for (int k = 0; k < b->count; k++)
      run_rows(p, k, tg_cpu_max(y - b->lag[k], top + b->lag[k]), tg_cpu_min(y + rows, bottom) - b->lag[k]);
  }
}

// The wedge at the top of a band. The first band's joins the grid's bottom, as on a torus.
static void fill_wedge(const pass *p, int top) {
  const batch *b = p->batch;
  const int above = top ? top : b->size.height;
  for (int k = 0; k < b->count; k++) {
    run_rows(p, k, above - b->lag[k], above);
    run_rows(p, k, top, top + b->lag[k]);
  }
}

static int phases_of(const batch *b) { return !b->small && b->lag[b->count - 1] > 0 ? 2 : 1; }

static void run_phase(tg_cpu *cpu, void *context, int part, int parts, int phase) {
  const batch *b = context;
  pass p = {cpu, b, &cpu->workers[part], phase / phases_of(b) * (b->count / b->work->count), 0};
  const bool wedge = phase % phases_of(b);
  for (int k = 0; b->small && k < b->count; k++) run_rows(&p, k, 0, b->size.height);
  for (; !b->small && p.tile < b->tiles; p.tile++)
    if (!wedge)
      sweep_band(&p, band_top(b, part, parts), band_top(b, part + 1, parts));
    else if (part || !b->halos)
      fill_wedge(&p, band_top(b, part, parts));
}

// Rims are few rows, so threads share them by cells. One thread alone takes them a tile at a time.
static void run_rim(const pass *p, int part, int parts, int k, int begin, int end) {
  const tg_cpu_job *job = &p->cpu->jobs[k];
  const int width = p->batch->size.width, first = begin * width, cells = tg_cpu_max(end - begin, 0) * width;
  const int from = first + tg_cpu_share(cells, part, parts),
            to = first + tg_cpu_share(cells, part + 1, parts);
  if (parts == 1)
    run_rows(p, k, begin, end);
  else if (from < to)
    tg_cpu_run(p->cpu, p->worker, job, from, to, job->targets, 0);
}

// With no interior, the first rim is the whole slab.
static void run_map_on_rim(const pass *p, int part, int parts, int k, int side) {
  const batch *b = p->batch;
  const int begin = tg_cpu_max(b->halos->planes[0] - b->halos->wanted[k], 0);
  const int end = b->size.height - tg_cpu_max(b->halos->planes[1] - b->halos->wanted[k], 0);
  if (!side)
    run_rim(p, part, parts, k, begin, b->top < b->bottom ? b->top + b->lag[k] : end);
  else if (b->top < b->bottom)
    run_rim(p, part, parts, k, b->bottom - b->lag[k], end);
}

static void share_rims(tg_cpu *cpu, void *context, int part, int parts, int k) {
  const pass p = {cpu, context, &cpu->workers[part], 0, 0};
  for (int side = 0; side < 2; side++) run_map_on_rim(&p, part, parts, k, side);
}

static void tile_rims(tg_cpu *cpu, void *context, int part, int parts) {
  const batch *b = context;
  for (int side = 0; side < 2; side++)
    for (pass p = {cpu, b, cpu->workers, 0, 0}; p.tile < b->tiles; p.tile++)
      for (int k = 0; k < b->count; k++) run_map_on_rim(&p, part, parts, k, side);
}

static void run_slab(tg_cpu *cpu, batch *b, int threads) {
  if (b->top < b->bottom) tg_cpu_phases(cpu, threads, phases_of(b), run_phase, b);
  if (b->halos->count) b->halos->finish(b->halos);
  if (threads == 1)
    tg_cpu_parallel(cpu, 1, tile_rims, b);
  else
    tg_cpu_phases(cpu, threads, b->count, share_rims, b);
}

// A map on its own is shared out by cells, so that even a single row uses every thread.
static void run_share(tg_cpu *cpu, void *context, int part, int parts) {
  const int cells = tg_cpu_cells(((const batch *)context)->size);
  const int blocks = (cells + TG_CPU_BLOCK - 1) / TG_CPU_BLOCK;
  const int share = cpu->desc.reverse ? parts - 1 - part : part;
  const int begin = tg_cpu_share(blocks, share, parts) * TG_CPU_BLOCK;
  const int end = tg_cpu_min(tg_cpu_share(blocks, share + 1, parts) * TG_CPU_BLOCK, cells);
  if (begin < end) tg_cpu_run(cpu, &cpu->workers[part], cpu->jobs, begin, end, cpu->jobs->targets, 0);
}

static void swap_outputs(tg_cpu *cpu, const tg_kernel *kernel) {
  for (int i = 0; i < kernel->output_count; i++) tg_cpu_swap(&cpu->fields[kernel->outputs[i].target]);
}

static bool make_jobs(tg_cpu *cpu, const tg_work *work, const batch *b, tg_error *error) {
  for (int k = 0; k < b->count; k++) {
    const tg_kernel *kernel = &b->programs[k]->kernel;
    const tg_uniforms uniforms = tg_work_uniforms(work, k / work->count);
    if (!tg_cpu_job_init(cpu, &cpu->jobs[k], b->programs[k], &uniforms, error)) {
      while (k-- > 0) swap_outputs(cpu, &b->programs[k]->kernel);
      return false;
    }
    for (int i = 0; i < kernel->output_count; i++)
      cpu->jobs[k].targets[i] = cpu->fields[kernel->outputs[i].target].next;
    swap_outputs(cpu, kernel);
  }
  return true;
}

// The first map must read no halo. The second may write over the copy whose edges are still being sent.
static void find_interior(const tg_cpu *cpu, batch *b) {
  const tg_halos *halos = b->halos;
  const int reach = b->work->stages->kernel.reach[b->axis];
  b->top = halos->planes[0] + reach;
  b->bottom = b->size.height - halos->planes[1] - reach;
  for (int i = 0; i < halos->count && b->count > 1; i++) {
    const tg_halo_rows *edge = &halos->leaving[i];
    if (!edge->count || cpu->desc.model->fields[edge->field].grid != b->fusion.grid) continue;
    const int rows = b->size.width / edge->pitch; // in a plane
    if (i % 2)
      b->top = tg_cpu_max(b->top, (edge->first + edge->count) / rows - b->lag[1]);
    else
      b->bottom = tg_cpu_min(b->bottom, edge->first / rows + b->lag[1]);
  }
}

uint64_t tg_cpu_maps(tg_cpu *cpu, const tg_work *work, tg_halos *halos, tg_error *error) {
  const int grid = work->stages[0].grid;
  const tg_size size = cpu->desc.sizes[grid];
  const bool layered = size.depth > 1;
  batch b = {.axis = layered ? TG_Z : TG_Y,
             .size = layered ? tg_flat_size(size.width * size.height, size.depth) : size,
             .fusion = {.grid = grid, .in_place = true},
             .native = TG_CPU_HAS_NATIVE,
             .unit = layered ? size.width : TILE_UNIT,
             .tiles = 1,
             .work = work};
  if (!collect(cpu, work, &b, error)) return 0;
  b.bottom = b.size.height;
  if (halos && halos->planes[0] + halos->planes[1]) {
    b.halos = halos;
    find_interior(cpu, &b);
  }
  trim(cpu, work, &b);
  if (b.count == 0 || !make_jobs(cpu, work, &b, error)) return 0;
  const int threads = threads_for(cpu, &b);
  if (b.halos) {
    run_slab(cpu, &b, threads);
    return (uint64_t)b.count;
  }
  if (halos && halos->count) halos->finish(halos);
  const int runs = TG_CPU_HAS_NATIVE && !halos ? count_runs(cpu, &b) : 1;
  if (b.count == 1)
    tg_cpu_parallel(cpu, threads, run_share, &b);
  else
    tg_cpu_phases(cpu, threads, runs * phases_of(&b), run_phase, &b);
  return (uint64_t)b.count * (uint64_t)runs;
}
