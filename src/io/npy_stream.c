// .npy files of any size, with no copy of the whole in memory.
#include "io/formats.h"
#include "os/os.h"

bool tg_npy_map(const char *path, bool volume, tg_raster *raster, tg_mapping *mapping) {
  size_t size;
  void *bytes = tg_os_map(path, &size);
  if (!bytes) return false;
  *mapping = (tg_mapping){bytes, size};
  if (tg_npy_view(bytes, mapping->size, volume, raster)) return true;
  tg_npy_unmap(mapping);
  return false;
}

void tg_npy_unmap(tg_mapping *mapping) {
  tg_os_unmap(mapping->bytes, mapping->size);
  *mapping = (tg_mapping){0};
}

static bool put_band(void *writer, const float *values, size_t first_cell, size_t count, tg_error *error) {
  (void)first_cell, (void)error;
  tg_writer_write(writer, values, count * sizeof *values);
  return true;
}

bool tg_npy_save(tg_sim *sim, int field, const char *path, tg_error *error) {
  const tg_size size = tg_sim_field_size(sim, field);
  char header[TG_NPY_HEADER_BYTES];
  tg_writer writer;
  if (!tg_writer_open(&writer, path, error)) return false;
  tg_npy_header(header, size.width, size.height, tg_sim_grid_depth(sim, sim->model->fields[field].grid));
  tg_writer_write(&writer, header, sizeof header);
  const bool ok = tg_sim_visit(sim, field, put_band, &writer, error) && tg_writer_commit(&writer, error);
  tg_writer_discard(&writer);
  return ok;
}
