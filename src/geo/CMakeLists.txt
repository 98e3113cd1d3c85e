# GeoTIFF and tile servers. The program links this, and twingrid_core does not.
option(TWINGRID_GEO "Read and write GeoTIFF, and download tiles" ON)

add_library(twingrid_geo STATIC tile_cache.c tile_source.c)
target_compile_definitions(twingrid_geo PRIVATE TG_VERSION="${PROJECT_VERSION}")
target_link_libraries(twingrid_geo PUBLIC twingrid_core)

if(TWINGRID_GEO)
  pkg_check_modules(GEO IMPORTED_TARGET libtiff-4 libcurl)
  find_path(GEOTIFF_INCLUDE_DIR xtiffio.h PATH_SUFFIXES geotiff libgeotiff)
  find_library(GEOTIFF_LIBRARY geotiff)
endif()

if(TWINGRID_GEO AND GEO_FOUND AND GEOTIFF_INCLUDE_DIR AND GEOTIFF_LIBRARY)
  find_package(Threads REQUIRED)
  target_sources(twingrid_geo PRIVATE download.c geotiff_read.c geotiff_write.c tiff.c)
  target_include_directories(twingrid_geo SYSTEM PRIVATE "${GEOTIFF_INCLUDE_DIR}")
  target_link_libraries(twingrid_geo PRIVATE "${GEOTIFF_LIBRARY}" PkgConfig::GEO Threads::Threads)
else()
  if(TWINGRID_GEO)
    message(WARNING "libtiff, libgeotiff or libcurl was not found, so GeoTIFF and tile downloads are left out")
  endif()
  target_sources(twingrid_geo PRIVATE left_out.c)
endif()
