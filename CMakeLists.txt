cmake_minimum_required(VERSION 3.20)
project(twingrid VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "A GPU grid simulator that matches its CPU reference bit for bit")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(TWINGRID_PROGRAM "Build the twingrid program" ${top_level})
option(TWINGRID_TESTS "Build the tests" ${top_level})
option(TWINGRID_INSTALL "Add rules for installing and packaging" ${top_level})
option(TWINGRID_WERROR "Treat warnings as errors" OFF)
option(TWINGRID_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT EMSCRIPTEN)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

# Contraction would fuse a multiply and an add, and so change the bits.
add_compile_options(-ffp-contract=off -fno-fast-math -fno-math-errno -Wall -Wextra -Wshadow)
# Inside a project that chose no build type, the CPU back end would otherwise be many times slower.
add_compile_options($<$<CONFIG:>:-O2>)
add_compile_definitions(_XOPEN_SOURCE=700)
if(TWINGRID_WERROR)
  add_compile_options(-Werror)
endif()
if(TWINGRID_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig)

# The library's code, with its internals in reach. Each folder of src/ adds its own sources.
add_library(twingrid_core STATIC)
target_include_directories(twingrid_core PUBLIC include src)
target_compile_definitions(twingrid_core PRIVATE TG_VERSION="${PROJECT_VERSION}")
target_link_libraries(twingrid_core PUBLIC m)

foreach(folder models shaders)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  set(output "${PROJECT_BINARY_DIR}/embedded_${folder}.c")
  add_custom_command(OUTPUT "${output}" DEPENDS ${files} cmake/embed.cmake VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/${folder}" -DSYMBOL=tg_embedded_${folder}
      "-DOUTPUT=${output}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
  target_sources(twingrid_core PRIVATE "${output}")
endforeach()

foreach(folder base ir maths lang cpu gl compute sim io verify view play)
  add_subdirectory(src/${folder})
endforeach()
if(TWINGRID_PROGRAM)
  add_subdirectory(src/geo)
  add_subdirectory(src/app)
endif()
if(NOT EMSCRIPTEN)
  include(cmake/library.cmake)
endif()
if(TWINGRID_INSTALL AND NOT EMSCRIPTEN)
  include(cmake/install.cmake)
endif()
if(TWINGRID_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
