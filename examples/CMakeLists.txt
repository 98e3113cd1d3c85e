# A project of its own, to copy from. It uses an installed twingrid, or fetches one with
#   cmake -S . -B build -DTWINGRID_REPOSITORY=URL
cmake_minimum_required(VERSION 3.20)
project(twingrid_examples LANGUAGES C)

if(TWINGRID_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(twingrid GIT_REPOSITORY "${TWINGRID_REPOSITORY}" GIT_TAG HEAD)
  FetchContent_MakeAvailable(twingrid)
else()
  find_package(twingrid 0.1 REQUIRED)
endif()

add_executable(headless headless.c)
target_link_libraries(headless PRIVATE twingrid::twingrid)

add_executable(headless_static headless.c)
target_link_libraries(headless_static PRIVATE twingrid::static)

find_package(PkgConfig REQUIRED)
pkg_check_modules(WINDOW IMPORTED_TARGET glfw3 glesv2)
if(WINDOW_FOUND)
  add_executable(in_glfw in_glfw.c)
  target_link_libraries(in_glfw PRIVATE twingrid::twingrid PkgConfig::WINDOW)
endif()
