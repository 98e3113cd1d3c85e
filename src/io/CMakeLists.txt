target_sources(twingrid_core PRIVATE elevation.c georeference.c resample.c tiles.c)
target_sources(twingrid_core PRIVATE csv.c csv_rows.c npy.c raster.c scan.c vtk.c)

# The web build has no files, and leaves pictures to the page.
if(NOT EMSCRIPTEN)
  find_package(PNG REQUIRED)
  find_package(ZLIB REQUIRED)
  find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
  target_sources(twingrid_core PRIVATE jpeg.c png_field.c png_read.c png_write.c raster_write.c)
  target_include_directories(twingrid_core SYSTEM PRIVATE "${STB_INCLUDE_DIR}")
  target_link_libraries(twingrid_core PUBLIC PNG::PNG ZLIB::ZLIB)
endif()
