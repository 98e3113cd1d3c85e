add_executable(twingrid
  main.c help.c option_table.c options.c output.c progress.c
  job.c rasters.c drive.c results.c stats.c
  run.c check.c expected.c ledger_list.c ledger_write.c describe.c probe.c)
target_sources(twingrid PRIVATE bench.c compare.c side.c scan.c scan_chart.c)
target_sources(twingrid PRIVATE checkpoint.c series.c video.c encoder.c)
target_include_directories(twingrid SYSTEM PRIVATE "${STB_INCLUDE_DIR}")
set_target_properties(twingrid PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
target_link_libraries(twingrid PRIVATE twingrid_core twingrid_geo PkgConfig::CJSON)

file(GLOB tables CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/fixtures/expected/*")
add_custom_command(OUTPUT tables.c DEPENDS ${tables} VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/fixtures/expected" -DSYMBOL=app_embedded_tables
    -DOUTPUT=tables.c -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
file(GLOB own_sources *.c *.h)
add_custom_command(OUTPUT revision.c DEPENDS twingrid_core ${own_sources} VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -DOUTPUT=revision.c
    -P "${PROJECT_SOURCE_DIR}/cmake/revision.cmake")
target_sources(twingrid PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/tables.c" "${CMAKE_CURRENT_BINARY_DIR}/revision.c")

target_sources(twingrid PRIVATE no_viewer.c)
