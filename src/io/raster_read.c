// Reading a raster from a path, with its sidecars.
#include "base/base.h"
#include "io/gdal.h"
#include "io/picture.h"
#include "io/stack.h"
#include "io/tiff_tags.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

// Without GDAL the grid itself can still be read.
static bool read_notes(const tg_sidecars *beside, bool is_picture, tg_map *map, tg_error *error) {
  const char *path = beside->paths[*beside->paths[TG_SIDECAR_PRJ] ? TG_SIDECAR_PRJ : TG_SIDECAR_NOTES];
  const bool may_be_placed = is_picture && *beside->paths[TG_SIDECAR_NOTES];
  if (!*path || !(may_be_placed || tg_georeference_is_placed(&map->place))) return true;
  tg_gdal gdal;
  tg_error why;
  if (!tg_gdal_begin(&gdal, &why)) {
    tg_map_warn(map, "%.200s is passed over, since %.700s", path, why.message);
    return true;
  }
  const bool ok = tg_gdal_take_sidecars(&gdal, beside, NULL, is_picture, map, error);
  tg_gdal_end(&gdal);
  return ok;
}

static bool read_contents(const char *bytes, size_t size, tg_map *map, tg_raster *raster, tg_error *error) {
  const tg_sidecars beside = tg_sidecars_of(map->name);
  if (tg_is_tiff(bytes, size)) return tg_tiff_decode(bytes, size, &beside, map, raster, error);
  if (tg_path_is_srtm(map->name)) return tg_gdal_decode(bytes, size, &beside, map, raster, error);
  if (tg_vtk_recognise(bytes, size))
    return tg_vtk_decode(bytes, size, map, raster, error) && tg_map_apply(map, raster, error);
  static const char virtual_raster[] = "<VRTDataset";
  if (size >= strlen(virtual_raster) && memcmp(bytes, virtual_raster, strlen(virtual_raster)) == 0)
    return tg_fail(error, TG_ERROR_INPUT,
                   "it is a VRT, which only points to other files; make it a GeoTIFF with gdal_translate");
  const char *world = beside.paths[TG_SIDECAR_WORLD];
  return tg_raster_decode_stored(bytes, size, map, raster, error) &&
         (!*world || !tg_is_picture(bytes, size) || tg_world_file_read(world, &map->place, error)) &&
         read_notes(&beside, tg_is_picture(bytes, size), map, error) && tg_map_apply(map, raster, error);
}

bool tg_raster_from_file(const void *bytes, size_t size, const char *path, const tg_raster_desc *desc,
                         tg_raster *raster, tg_error *error) {
  *raster = (tg_raster){0};
  const tg_raster_desc chosen = desc ? *desc : (tg_raster_desc){0};
  TG_DEFAULT_FLOAT_MODE;
  tg_map map;
  tg_map_start(&map, path, &chosen);
  if (tg_check_channel(bytes, size, &chosen, error) && read_contents(bytes, size, &map, raster, error))
    return true;
  tg_raster_free(raster);
  tg_error_prefix(error, "cannot read '%.1000s': ", path);
  return false;
}

bool tg_raster_read_one(const char *path, const tg_raster_desc *desc, tg_raster *raster, tg_error *error) {
  *raster = (tg_raster){0};
  size_t size;
  char *bytes = tg_file_read(path, TG_MAX_DATA_BYTES, &size, error);
  const bool ok = bytes && tg_raster_from_file(bytes, size, path, desc, raster, error);
  free(bytes);
  return ok;
}

const char *tg_path_channel(const char *path, char file[TG_PATH_BYTES]) {
  const char *colon = strrchr(path, ':');
  if (!colon || colon - path < tg_os_drive_length(path) || tg_os_exists(path)) return NULL;
  tg_format(file, TG_PATH_BYTES, "%.*s", (int)(colon - path), path);
  // After a file's name, any word is meant as a channel, and the decoder says what is wrong with it.
  const bool known = TG_FIND("channel", colon + 1, tg_channels, TG_CHANNELS, NULL) >= 0;
  return known || tg_os_is_file(file) ? colon + 1 : NULL;
}

bool tg_raster_read_file(const char *path, const tg_raster_desc *desc, tg_raster *raster, tg_error *error) {
  *raster = (tg_raster){0};
  tg_raster_desc chosen = desc ? *desc : (tg_raster_desc){0};
  char file[TG_PATH_BYTES];
  const char *channel = tg_path_channel(path, file);
  if (channel) path = file;
  if (channel) chosen.channel = channel;
  return (tg_path_is_stack(path) ? tg_stack_read : tg_raster_read_one)(path, &chosen, raster, error);
}
