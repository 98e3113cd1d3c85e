// GeoTIFF and SRTM files, through GDAL. It gives stored numbers and facts about them; map.c makes them
// metres.
#include "io/gdal.h"

#include "io/sidecars.h"
#include "io/tiff_tags.h"
#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MASKS = 3 }; // the file's own, an alpha band, and a .msk file

typedef struct reader {
  tg_gdal gdal;
  void *dataset, *band, *mask_dataset;
  void *masks[MOST_MASKS]; // bands that hold 0 where there is no data
  int mask_count;
  char *mask_bytes; // of the .msk file
} reader;

static bool item_is(reader *in, void *object, const char *domain, const char *name, const char *value) {
  const char *found = in->gdal.GDALGetMetadataItem(object, name, domain);
  return found && strcmp(found, value) == 0;
}

static bool open_tiff(reader *in, const void *bytes, size_t size, tg_error *error) {
  size_t length;
  const char *citations = tg_tiff_text(bytes, size, TG_TAG_GEO_TEXT, &length);
  if (tg_system_names_a_file(citations, length))
    return tg_fail(
        error, TG_ERROR_INPUT,
        "its coordinate system refers to another file; give it an EPSG code, with gdal_edit.py -a_srs");
  tg_gdal_lend(&in->gdal, "map.tif", bytes, size);
  in->dataset = tg_gdal_open(&in->gdal, "map.tif", "GTiff");
  return in->dataset || tg_gdal_fail(&in->gdal, "the TIFF is damaged or cut short", error);
}

// An SRTM tile is bare numbers, and only its name says where it lies.
static bool open_srtm(reader *in, const void *bytes, size_t size, const char *path, tg_error *error) {
  char name[16];
  tg_format(name, sizeof name, "%.7s.hgt", tg_os_file_name(path));
  tg_gdal_lend(&in->gdal, name, bytes, size);
  in->dataset = tg_gdal_open(&in->gdal, name, "SRTMHGT");
  return in->dataset ||
         tg_fail(error, TG_ERROR_INPUT,
                 "an SRTM tile is named for its corner, as N36W113.hgt is, and holds 1201 x 1201 "
                 "or 3601 x 3601 heights of two bytes; this has %zu bytes",
                 size);
}

static bool find_band(reader *in, tg_error *error) {
  tg_gdal *gdal = &in->gdal;
  if (!(in->band = gdal->GDALGetRasterBand(in->dataset, 1)))
    return tg_gdal_fail(gdal, "it has no band", error);
  const unsigned colour = gdal->GDALGetRasterColorInterpretation(in->band);
  if (colour > TG_GCI_GrayIndex && colour <= TG_GCI_YCbCr_CrBand &&
      !item_is(in, in->dataset, "IMAGE_STRUCTURE", "MINISWHITE", "YES"))
    return tg_fail(error, TG_ERROR_INPUT, "it holds a colour picture, not a band of numbers");
  return !gdal->GDALDataTypeIsComplex(gdal->GDALGetRasterDataType(in->band)) ||
         tg_fail(error, TG_ERROR_INPUT, "it holds complex numbers, and a field is real");
}

// We open a .msk file ourselves, as a TIFF. GDAL would let it be anything, a list of other files included.
static bool open_mask_file(reader *in, const char *path, const tg_map *map, tg_error *error) {
  tg_gdal *gdal = &in->gdal;
  size_t size;
  if (!(in->mask_bytes = tg_file_read(path, TG_MAX_DATA_BYTES, &size, error))) return false;
  tg_gdal_lend(gdal, "mask.tif", in->mask_bytes, size);
  void *mask = in->mask_dataset = tg_gdal_open(gdal, "mask.tif", "GTiff");
  if (!mask || gdal->GDALGetRasterXSize(mask) != map->width || gdal->GDALGetRasterYSize(mask) != map->height)
    return tg_fail(error, TG_ERROR_INPUT,
                   "its mask %.500s is not a TIFF of the same size; mend or remove that", path);
  in->masks[in->mask_count++] = gdal->GDALGetRasterBand(mask, 1);
  return true;
}

static bool find_masks(reader *in, const char *mask_path, const tg_map *map, tg_error *error) {
  tg_gdal *gdal = &in->gdal;
  if (!(gdal->GDALGetMaskFlags(in->band) & (TG_GMF_ALL_VALID | TG_GMF_NODATA)))
    in->masks[in->mask_count++] = gdal->GDALGetMaskBand(in->band);
  // GDAL's masks leave out an alpha band of floats or signed integers, though gdalwarp writes those.
  void *last = gdal->GDALGetRasterBand(in->dataset, gdal->GDALGetRasterCount(in->dataset));
  if (gdal->GDALGetRasterColorInterpretation(last) == TG_GCI_AlphaBand) in->masks[in->mask_count++] = last;
  return !*mask_path || open_mask_file(in, mask_path, map, error);
}

static bool names_band_unit(const void *bytes, size_t size) {
  static const char role[] = "role=\"unittype\"";
  size_t length;
  const char *metadata = tg_tiff_text(bytes, size, TG_TAG_GDAL_METADATA, &length);
  for (size_t i = 0; i + strlen(role) <= length; i++)
    if (memcmp(metadata + i, role, strlen(role)) == 0) return true;
  return false;
}

// Many surveys name a vertical datum that is defined in metres, and then give feet as the unit. GDAL believes
// the datum, so the unit's own key is looked up here.
static void read_height_unit(reader *in, const void *bytes, size_t size, tg_map *map) {
  map->system_height_metres = tg_length_of_code(tg_tiff_geo_key(bytes, size, TG_KEY_VERTICAL_UNITS));
  if (!map->system_height_metres || names_band_unit(bytes, size))
    tg_format(map->height_unit, sizeof map->height_unit, "%s", in->gdal.GDALGetRasterUnitType(in->band));
}

static bool read_facts(reader *in, const tg_sidecars *beside, tg_map *map, tg_error *error) {
  tg_gdal *gdal = &in->gdal;
  tg_georeference *place = &map->place;
  double transform[6];
  if (!gdal->GDALGetGeoTransform(in->dataset, transform)) {
    memcpy(place->transform, transform, sizeof transform);
    map->prefers_metres = true;
  } else if (*beside->paths[TG_SIDECAR_WORLD] &&
             !tg_world_file_read(beside->paths[TG_SIDECAR_WORLD], place, error)) {
    return false;
  }
  place->samples_points = item_is(in, in->dataset, NULL, "AREA_OR_POINT", "Point");
  int has_no_data = false;
  const double no_data = gdal->GDALGetRasterNoDataValue(in->band, &has_no_data);
  place->has_no_data = has_no_data != 0;
  place->no_data = has_no_data ? no_data : 0;
  map->scale = gdal->GDALGetRasterScale(in->band, NULL);
  map->offset = gdal->GDALGetRasterOffset(in->band, NULL);
  map->stores_floats = gdal->GDALGetRasterDataType(in->band) == TG_GDT_Float32;
  return tg_gdal_take_sidecars(gdal, beside, gdal->GDALGetSpatialRef(in->dataset), false, map, error);
}

static bool read_row(reader *in, void *band, int y, int width, double *row, tg_error *error) {
  return !in->gdal.GDALRasterIO(band, TG_GF_Read, 0, y, width, 1, row, width, 1, TG_GDT_Float64, 0, 0) ||
         tg_gdal_fail(&in->gdal, "its data is damaged or cut short", error);
}

static bool read_values(reader *in, tg_map *map, float *values, tg_error *error) {
  const int width = map->width;
  double *row = calloc(2 * (size_t)width, sizeof *row);
  if (!row) return tg_fail_memory(error);
  double *mask = row + width;
  // Before 3.7, GDAL gives signed bytes as unsigned ones, with this note.
  const bool signed_bytes = item_is(in, in->band, "IMAGE_STRUCTURE", "PIXELTYPE", "SIGNEDBYTE");
  bool ok = true;
  for (int y = 0; ok && y < map->height; y++) {
    ok = read_row(in, in->band, y, width, row, error);
    for (int x = 0; signed_bytes && x < width; x++) row[x] -= row[x] > 127 ? 256 : 0;
    for (int i = 0; ok && i < in->mask_count; i++) {
      ok = read_row(in, in->masks[i], y, width, mask, error);
      for (int x = 0; x < width; x++) row[x] = mask[x] != 0 ? row[x] : NAN;
    }
    for (int x = 0; x < width; x++) *values++ = tg_map_height(map, row[x]);
  }
  free(row);
  return ok;
}

static bool read_dataset(reader *in, const void *bytes, size_t size, const tg_sidecars *beside, tg_map *map,
                         tg_raster *raster, tg_error *error) {
  if (!(tg_is_tiff(bytes, size) ? open_tiff(in, bytes, size, error)
                                : open_srtm(in, bytes, size, map->name, error)) ||
      !find_band(in, error))
    return false;
  map->width = in->gdal.GDALGetRasterXSize(in->dataset);
  map->height = in->gdal.GDALGetRasterYSize(in->dataset);
  read_height_unit(in, bytes, size, map);
  return tg_raster_allocate(raster, map->width, map->height, error) && read_facts(in, beside, map, error) &&
         find_masks(in, beside->paths[TG_SIDECAR_MASK], map, error) && tg_map_settle(map, error) &&
         read_values(in, map, raster->values, error) && tg_map_finish(map, raster, error);
}

bool tg_gdal_decode(const void *bytes, size_t size, const tg_sidecars *beside, tg_map *map, tg_raster *raster,
                    tg_error *error) {
  reader in = {0};
  if (!tg_gdal_begin(&in.gdal, error)) return false;
  const bool ok = read_dataset(&in, bytes, size, beside, map, raster, error);
  if (in.dataset) in.gdal.GDALReleaseDataset(in.dataset);
  if (in.mask_dataset) in.gdal.GDALReleaseDataset(in.mask_dataset);
  tg_gdal_end(&in.gdal);
  free(in.mask_bytes);
  return ok;
}
