if(EMSCRIPTEN) # a browser has no compiler to call
  return()
endif()
file(GLOB files CONFIGURE_DEPENDS runtime/*)
set(output "${PROJECT_BINARY_DIR}/embedded_runtime.c")
add_custom_command(OUTPUT "${output}" DEPENDS ${files} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/runtime" -DSYMBOL=tg_embedded_runtime
    "-DOUTPUT=${output}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
# The command belongs to this folder, and the library to the top one.
add_custom_target(twingrid_runtime_text DEPENDS "${output}")
add_dependencies(twingrid_core twingrid_runtime_text)
set_source_files_properties("${output}" TARGET_DIRECTORY twingrid_core PROPERTIES GENERATED ON)
target_sources(twingrid_core PRIVATE "${output}" cache.c kernel.c program.c source.c toolchain.c)
