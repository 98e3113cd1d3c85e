// Trading halos with other ranks, as ir/halos.h describes.
//
// The rows go through one buffer in the host's memory, which stays mapped. The GPU copies the slab's edges
// into it and goes on with the interior, while the host waits for that copy alone and sends them. Their
// neighbours' edges are received into the same buffer, and the GPU copies those in before it does the rims.
#include "compute/ranks.h"

#include "compute/private.h"

enum { MAP_PERSISTENT = 0x40, MAP_COHERENT = 0x80, CLIENT_STORAGE = 0x200 }; // of EXT_buffer_storage

static size_t floats_in(const tg_halo_rows *rows) { return (size_t)rows->count * (size_t)rows->pitch; }

static bool reserve(tg_compute *compute, size_t floats, tg_error *error) {
  const GladGLES2Context *gl = &compute->device->gl;
  tg_trade *trade = &compute->trade;
  if (floats <= trade->floats) return true;
  const GLbitfield access = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | MAP_PERSISTENT | MAP_COHERENT;
  const GLsizeiptr bytes = (GLsizeiptr)(floats * sizeof(float));
  gl->DeleteBuffers(1, &trade->buffer);
  gl->GenBuffers(1, &trade->buffer);
  gl->BindBuffer(GL_COPY_WRITE_BUFFER, trade->buffer);
  ((void(GLAD_API_PTR *)(GLenum, GLsizeiptr, const void *, GLbitfield))compute->device->buffer_storage)(
      GL_COPY_WRITE_BUFFER, bytes, NULL, access | CLIENT_STORAGE);
  trade->mapping = gl->MapBufferRange(GL_COPY_WRITE_BUFFER, 0, bytes, access);
  trade->floats = trade->mapping ? floats : 0;
  return tg_device_check(compute->device, "allocating a buffer for halos", error) &&
         (trade->mapping ||
          tg_fail(error, TG_ERROR_DEVICE, "%s failed to map a buffer for halos", compute->device->name));
}

static bool lay_out(tg_compute *compute, tg_halos *halos, tg_error *error) {
  size_t floats = 1;
  for (int i = 0; i < halos->count; i++) {
    const int field = halos->leaving[i].field;
    if (!tg_storage_prepare_front(&compute->storage, field, error)) return false;
    tg_steady_note_write(&compute->steady, field);
    halos->leaving[i].pitch = halos->arriving[i].pitch = tg_pitch(compute->storage.fields[field].size.width);
    halos->leaving[i].mapped = halos->arriving[i].mapped = true;
    floats += floats_in(&halos->leaving[i]) + floats_in(&halos->arriving[i]);
  }
  if (!reserve(compute, floats, error)) return false;
  float *next = compute->trade.mapping;
  for (int i = 0; i < halos->count; i++) {
    halos->leaving[i].values = next;
    halos->arriving[i].values = next + floats_in(&halos->leaving[i]);
    next = halos->arriving[i].values + floats_in(&halos->arriving[i]);
  }
  return true;
}

// Queues copies from the fields to the mapped buffer, or the other way.
static void copy(tg_compute *compute, const tg_halo_rows *list, int count, bool leaving) {
  const GladGLES2Context *gl = &compute->device->gl;
  gl->BindBuffer(leaving ? GL_COPY_WRITE_BUFFER : GL_COPY_READ_BUFFER, compute->trade.buffer);
  for (const tg_halo_rows *rows = list; rows < list + count; rows++) {
    if (!rows->count) continue;
    const tg_buffer_place front = compute->storage.fields[rows->field].front;
    const GLintptr field = (GLintptr)(front.offset + 4 * (size_t)rows->first * (size_t)rows->pitch),
                   mapped = 4 * (rows->values - compute->trade.mapping);
    gl->BindBuffer(leaving ? GL_COPY_READ_BUFFER : GL_COPY_WRITE_BUFFER,
                   compute->storage.pools[front.pool].buffer);
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, leaving ? field : mapped,
                          leaving ? mapped : field, (GLsizeiptr)(4 * floats_in(rows)));
  }
}

static bool begin(tg_compute *compute, tg_halos *halos, tg_error *error) {
  const GladGLES2Context *gl = &compute->device->gl;
  if (!tg_journal_check(compute, error)) return false;
  tg_journal_close(&compute->journal);
  if (!lay_out(compute, halos, error)) return false;
  gl->MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  copy(compute, halos->leaving, halos->count, true);
  compute->trade.copied = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
  compute->trade.halos = halos;
  gl->Flush();
  return true;
}

void tg_trade_complete(tg_compute *compute) {
  const GladGLES2Context *gl = &compute->device->gl;
  tg_trade *trade = &compute->trade;
  tg_halos *halos = trade->halos;
  if (!halos) return;
  trade->halos = NULL;
  gl->Flush();
  GLenum waited;
  do waited = gl->ClientWaitSync(trade->copied, 0, 1000000000);
  while (waited == GL_TIMEOUT_EXPIRED);
  gl->DeleteSync(trade->copied);
  if (waited == GL_WAIT_FAILED) return; // that is a GL error, which the dispatch then reports
  halos->start(halos);
  halos->finish(halos);
  copy(compute, halos->arriving, halos->count, false);
}

uint64_t tg_compute_dispatch_trading(tg_executor *self, const tg_work *work, tg_halos *halos,
                                     tg_error *error) {
  tg_compute *compute = (tg_compute *)self;
  if (!halos->count) return self->ops->dispatch(self, work, error);
  if (!begin(compute, halos, error)) return 0;
  const uint64_t stages = work ? self->ops->dispatch(self, work, error) : 1;
  tg_trade_complete(compute);
  return stages && tg_device_check(compute->device, "exchanging halos", error) ? stages : 0;
}

static void launch_some(tg_compute *compute, const tg_compute_program *program, const tg_launch *launch,
                        const tg_bands *bands, int count) {
  if (bands->packed)
    tg_compute_launch_beside(compute, program, launch, 1, tg_divide_up(bands->across * count, bands->packed));
  else
    tg_compute_launch_beside(compute, program, launch, bands->across, bands->down * count);
}

// The last band may run past `end`. That does no harm, since the rims are launched after the interior.
static void launch_lines(tg_compute *compute, const tg_compute_program *program, const tg_launch *launch,
                         const tg_bands *bands, int first, int end) {
  if (first >= end) return;
  const int count = tg_divide_up(end - first, bands->lines);
  tg_launch evened = launch ? *launch : (tg_launch){0};
  evened.prism.band_layers = tg_divide_up(end - first, count); // and a stream's band_rows
  compute->device->gl.Uniform1i(program->first_line_location, first);
  launch_some(compute, program, launch ? &evened : NULL, bands, count);
  tg_compute_barrier(compute);
}

void tg_compute_launch_bands(tg_compute *compute, const tg_compute_program *program, const tg_launch *launch,
                             const tg_bands *bands) {
  const tg_halos *halos = compute->trade.halos;
  const tg_size size = compute->sizes[bands->grid];
  const int lines = tg_size_rows(size) / bands->line_rows;
  int first = 0, end = lines;
  for (int i = 0; halos && i < halos->count; i++) {
    const tg_halo_rows *rows = &halos->arriving[i];
    if (!rows->count || compute->model->fields[rows->field].grid != bands->grid) continue;
    if (i % 2)
      end = rows->first / bands->line_rows - bands->reach;
    else
      first = rows->count / bands->line_rows + bands->reach;
  }
  if (first >= end || end - first == lines) {
    tg_trade_complete(compute);
    launch_some(compute, program, launch, bands, tg_divide_up(lines, bands->lines));
    if (!bands->followed) tg_compute_barrier(compute);
    return;
  }
  launch_lines(compute, program, launch, bands, first, end);
  tg_trade_complete(compute);
  launch_lines(compute, program, launch, bands, 0, first);
  launch_lines(compute, program, launch, bands, end, lines);
  compute->device->gl.Uniform1i(program->first_line_location, 0);
}
