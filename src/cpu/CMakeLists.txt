target_sources(twingrid_core PRIVATE
  executor.c maps.c masks.c ops.c ops_avx2.c ops_avx512.c ops_portable.c ops_sse2.c program.c reduce.c statements.c strip.c)
target_sources(twingrid_core PRIVATE ops_neon.c)

if(EMSCRIPTEN)
  target_compile_options(twingrid_core PRIVATE -msimd128)
  set_source_files_properties(ops_portable.c ops_sse2.c reduce.c strip.c TARGET_DIRECTORY twingrid_core
    PROPERTIES COMPILE_OPTIONS -Os)
else()
  target_sources(twingrid_core PRIVATE native.c ordered.c sparse.c stable.c)
  find_package(OpenMP COMPONENTS C)
  if(OpenMP_C_FOUND)
    target_link_libraries(twingrid_core PRIVATE OpenMP::OpenMP_C)
  else()
    message(STATUS "OpenMP was not found, so the CPU back end will use one thread")
  endif()
endif()
