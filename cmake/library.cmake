# The library as other programs see it: twingrid::twingrid is shared, and twingrid::static is not.
# Both are twingrid_core's code, with only the public header in reach.

# A shared library needs a source of its own. This one also proves that the header stands alone.
file(CONFIGURE OUTPUT twingrid_shared.c CONTENT "#include <twingrid.h>\n")
add_library(twingrid_shared SHARED "${PROJECT_BINARY_DIR}/twingrid_shared.c")
target_include_directories(twingrid_shared PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
if(APPLE)
  target_link_libraries(twingrid_shared PRIVATE -Wl,-all_load twingrid_core)
else()
  target_link_libraries(twingrid_shared PRIVATE -Wl,--whole-archive twingrid_core -Wl,--no-whole-archive)
endif()
set_target_properties(twingrid_shared PROPERTIES
  OUTPUT_NAME twingrid EXPORT_NAME twingrid VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(WIN32)
  set_target_properties(twingrid_shared PROPERTIES PREFIX "")
endif()
add_library(twingrid::twingrid ALIAS twingrid_shared)

set_target_properties(twingrid_core PROPERTIES OUTPUT_NAME twingrid)
add_library(twingrid_static INTERFACE)
target_include_directories(twingrid_static INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(twingrid_static INTERFACE $<LINK_ONLY:twingrid_core>)
add_library(twingrid::static ALIAS twingrid_static)
