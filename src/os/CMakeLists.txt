if(WIN32)
  set(system windows)
else()
  set(system posix)
endif()
target_sources(twingrid_core PRIVATE ${system}_files.c ${system}_paths.c ${system}_system.c)
if(EMSCRIPTEN)
  return()
endif()

find_package(Threads REQUIRED)
target_sources(twingrid_core PRIVATE ${system}_process.c threads.c)
target_link_libraries(twingrid_core PUBLIC ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
if(APPLE) # elsewhere, iconv is part of the C library
  target_link_libraries(twingrid_core PUBLIC iconv)
endif()

# Signals and the console belong to a program, so the library leaves these out.
add_library(twingrid_os_program STATIC EXCLUDE_FROM_ALL ${system}_program.c)
target_link_libraries(twingrid_os_program PUBLIC twingrid_core)
