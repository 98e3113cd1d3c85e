#include "io/gdal.h"

#include "os/os.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_LIBRARY = 28, NEWEST_LIBRARY = 50 }; // libgdal.so.28 is GDAL 3.2, and each release adds one

// These override the environment's, so that a file loads the same everywhere.
static const char *const our_options[] = {
    "CPL_VSIL_CURL_ALLOWED_FILENAME=none", // no server, should anything ask for one
    "GDAL_GEOREF_SOURCES=INTERNAL",
    "GDAL_NUM_THREADS=1",
    "GDAL_PAM_ENABLED=NO", // no .aux.xml
    "GTIFF_FORCE_RGBA=NO",
    "GTIFF_HONOUR_NEGATIVE_SCALEY=YES", // south is at the top, as the GeoTIFF standard has it
    "GTIFF_IGNORE_READ_ERRORS=NO",
    "GTIFF_POINT_GEO_IGNORE=NO",
    NULL};

// GDAL leaves threads' data and exit handlers behind, so it is never unloaded.
static void *open_library(void) {
  char name[TG_OS_PATH];
  if (tg_os_variable("TWINGRID_GDAL", name)) return tg_library_open(name, TG_LIBRARY_KEEP);
  for (int version = NEWEST_LIBRARY; !TG_OS_WINDOWS && version >= OLDEST_LIBRARY; version--) {
    tg_format(name, sizeof name, "libgdal.so.%d", version);
    void *library = tg_library_open(name, TG_LIBRARY_KEEP);
    if (library) return library;
  }
  return tg_library_open(TG_OS_WINDOWS ? "gdal.dll" : "libgdal" TG_OS_LIBRARY_SUFFIX, TG_LIBRARY_KEEP);
}

static bool load(tg_gdal *gdal, tg_error *error) {
#define ENTRY(result, name, parameters) {#name, offsetof(tg_gdal, name)},
  static const struct {
    const char *name;
    size_t offset;
  } functions[] = {TG_GDAL_FUNCTIONS(ENTRY)};
  void *library = open_library(), *address = library;
  for (int i = 0; address && i < TG_COUNT(functions); i++) {
    address = tg_library_find(library, functions[i].name);
    memcpy((char *)gdal + functions[i].offset, &address, sizeof address);
  }
  if (!address)
    tg_error_set(error, TG_ERROR_INPUT,
                 "it needs GDAL 3.2 or later; install that (%s), or set TWINGRID_GDAL to its library (%s)",
                 TG_OS_WINDOWS ? "QGIS and conda have gdal.dll" : "Debian's package is libgdal-dev",
                 tg_library_error().text);
  tg_library_close(library);
  return address;
}

bool tg_gdal_begin(tg_gdal *gdal, tg_error *error) {
  if (!load(gdal, error)) return false;
  gdal->host.options = gdal->CPLGetThreadLocalConfigOptions();
  gdal->host.error_type = gdal->CPLGetLastErrorType();
  gdal->host.error_number = gdal->CPLGetLastErrorNo();
  tg_format(gdal->host.error_message, sizeof gdal->host.error_message, "%s", gdal->CPLGetLastErrorMsg());
  gdal->CPLSetThreadLocalConfigOptions(our_options);
  gdal->CPLPushErrorHandler(gdal->CPLQuietErrorHandler);
  gdal->CPLErrorSetState(0, 0, "");

  // Each does nothing if its driver is there already, but two threads must not both find that it is not.
  static atomic_flag gdal_registration = ATOMIC_FLAG_INIT;
  while (atomic_flag_test_and_set(&gdal_registration)) tg_os_sleep(1e-4);
  gdal->GDALRegister_GTiff();
  gdal->GDALRegister_SRTMHGT();
  atomic_flag_clear(&gdal_registration);

  tg_format(gdal->folder, sizeof gdal->folder, "/vsimem/twingrid-%p", (void *)gdal);
  gdal->VSIMkdir(gdal->folder, 0700);
  return true;
}

void tg_gdal_end(tg_gdal *gdal) {
  gdal->VSIRmdirRecursive(gdal->folder);
  gdal->CPLPopErrorHandler();
  gdal->CPLErrorSetState(gdal->host.error_type, gdal->host.error_number, gdal->host.error_message);
  gdal->CPLSetThreadLocalConfigOptions((const char *const *)gdal->host.options);
  gdal->CSLDestroy(gdal->host.options);
}

tg_gdal_path tg_gdal_path_of(const tg_gdal *gdal, const char *name) {
  tg_gdal_path path;
  tg_format(path.text, sizeof path.text, "%s/%s", gdal->folder, name);
  return path;
}

void tg_gdal_lend(tg_gdal *gdal, const char *name, const void *bytes, size_t size) {
  tg_gdal_file *file =
      gdal->VSIFileFromMemBuffer(tg_gdal_path_of(gdal, name).text, (unsigned char *)bytes, size, false);
  if (file) gdal->VSIFCloseL(file);
}

void *tg_gdal_open(tg_gdal *gdal, const char *name, const char *driver) {
  void *dataset = gdal->GDALOpenEx(tg_gdal_path_of(gdal, name).text, TG_GDAL_OF_RASTER | TG_GDAL_OF_INTERNAL,
                                   (const char *const[]){driver, NULL}, NULL, NULL);
  // A file may say where its overviews are kept, and GDAL would open that when asked for a mask.
  if (!dataset || !gdal->GDALGetMetadataItem(dataset, "OVERVIEW_FILE", "OVERVIEWS")) return dataset;
  gdal->GDALSetMetadataItem(dataset, "OVERVIEW_FILE", NULL, "OVERVIEWS");
  if (!gdal->GDALGetMetadataItem(dataset, "OVERVIEW_FILE", "OVERVIEWS")) return dataset;
  gdal->GDALReleaseDataset(dataset);
  return NULL;
}

bool tg_gdal_fail(const tg_gdal *gdal, const char *what, tg_error *error) {
  if (gdal->CPLGetLastErrorType() < TG_CE_Failure) return tg_fail(error, TG_ERROR_INPUT, "%s", what);
  const char *complaint = gdal->CPLGetLastErrorMsg();
  // Our name for the file would mean nothing to the user.
  for (const char *name; (name = strstr(complaint, gdal->folder));) {
    complaint = name + strcspn(name, " ,:");
    complaint += strspn(complaint, " ,:");
  }
  return tg_fail(error, gdal->CPLGetLastErrorNo() == TG_CPLE_OutOfMemory ? TG_ERROR_MEMORY : TG_ERROR_INPUT,
                 "%s (GDAL says: %.*s)", what, (int)strcspn(complaint, "\n"), complaint);
}
