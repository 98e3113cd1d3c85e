// Stands for download.c and the GeoTIFF sources in a build with TWINGRID_GEO off.
#include "geo/download.h"
#include "geo/geo.h"

static bool left_out(const char *what, tg_error *error) {
  return tg_fail(error, TG_ERROR_INPUT,
                 "this twingrid was built without %s; install libtiff, libgeotiff and "
                 "libcurl, and configure it with -DTWINGRID_GEO=ON",
                 what);
}

bool tg_geotiff_check_available(tg_error *error) { return left_out("GeoTIFF", error); }

bool tg_geotiff_read(const char *path, tg_raster *raster, tg_error *error) {
  (void)path;
  *raster = (tg_raster){0};
  return tg_geotiff_check_available(error);
}

bool tg_geotiff_write(const char *path, const tg_raster *raster, const char *name, tg_error *error) {
  (void)path, (void)raster, (void)name;
  return tg_geotiff_check_available(error);
}

tg_download_result tg_download(tg_downloader *downloader, const char *url, tg_download_accept *accept,
                               void *context, tg_error *error) {
  (void)downloader, (void)url, (void)accept, (void)context;
  left_out("downloads", error);
  return TG_DOWNLOAD_FAILED;
}

void tg_downloader_free(tg_downloader *downloader) { (void)downloader; }
