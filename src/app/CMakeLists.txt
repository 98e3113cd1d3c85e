# What twingrid and twingrid-mpi share.
add_library(twingrid_commands OBJECT
  program.c help.c option_table.c options.c paths.c claims.c output.c progress.c
  job.c rasters.c drive.c results.c stats.c checkpoint.c series.c video.c encoder.c warnings.c
  run.c check.c expected.c ledger_entry.c ledger_list.c ledger_write.c describe.c import.c probe.c
  bench.c workload.c collection.c compare.c compare_outcome.c side.c scan.c scan_chart.c inspect.c as_written.c)
target_include_directories(twingrid_commands SYSTEM PUBLIC "${STB_INCLUDE_DIR}")
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
target_link_libraries(twingrid_commands PUBLIC twingrid_core twingrid_os_program twingrid_geo PkgConfig::CJSON)

file(GLOB tables CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/fixtures/expected/*")
add_custom_command(OUTPUT tables.c DEPENDS ${tables} VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/fixtures/expected" -DSYMBOL=app_embedded_tables
    -DOUTPUT=tables.c -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
file(GLOB own_sources *.c *.h)
add_custom_command(OUTPUT revision.c DEPENDS twingrid_core ${own_sources} VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -DOUTPUT=revision.c
    -P "${PROJECT_SOURCE_DIR}/cmake/revision.cmake")
target_sources(twingrid_commands PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/tables.c" "${CMAKE_CURRENT_BINARY_DIR}/revision.c")

add_executable(twingrid main.c)
target_link_libraries(twingrid PRIVATE twingrid_commands)
set_target_properties(twingrid PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

pkg_check_modules(MPI IMPORTED_TARGET mpi-c)
if(MPI_FOUND)
  add_subdirectory(../mpi mpi)
  add_executable(twingrid-mpi mpi_main.c no_viewer.c)
  target_link_libraries(twingrid-mpi PRIVATE twingrid_commands twingrid_mpi)
  set_target_properties(twingrid-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()

if(TWINGRID_VIEWER)
  pkg_check_modules(GLFW IMPORTED_TARGET glfw3>=3.3)
  pkg_check_modules(IMGUI IMPORTED_TARGET imgui>=1.86)
endif()
if(TWINGRID_VIEWER AND GLFW_FOUND AND IMGUI_FOUND)
  add_subdirectory(window)
else()
  if(TWINGRID_VIEWER)
    message(WARNING "GLFW or Dear ImGui was not found, so the window is left out")
  endif()
  target_sources(twingrid PRIVATE no_viewer.c)
endif()
