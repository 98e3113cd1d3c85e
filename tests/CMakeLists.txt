# Each AREA/test_NAME.c is a cmocka program and each AREA/test_NAME.py a pytest file; CTest calls it AREA.NAME.
# An area with further needs has a CMakeLists.txt of its own.
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(WARNING "cmocka was not found, so the tests are not built; tools/test installs it")
  return()
endif()
# The system's Python has the packages that tools/setup installs; another may shadow it on PATH.
find_program(TWINGRID_PYTHON python3 HINTS /usr/bin)

file(GLOB support CONFIGURE_DEPENDS support/*.c engine/random_*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC TG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC twingrid_core twingrid_os_program PkgConfig::CMOCKA)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */test_*.c */test_*.py)
foreach(test IN LISTS tests)
  string(REGEX REPLACE "^(.*)/test_(.*)\\.[a-z]+$" "\\1.\\2" name "${test}")
  if(test MATCHES "\\.c$")
    add_executable(${name} ${test})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
  else()
    add_test(NAME ${name} COMMAND "${TWINGRID_PYTHON}" -B -m pytest -q -rs -p no:cacheprovider
      "${CMAKE_CURRENT_SOURCE_DIR}/${test}")
  endif()
  # Only tests of native code compile any, and they keep out of the user's cache.
  # LeakSanitizer now and then crashes on the thread-local storage of a driver, unless it leaves that to libc.
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "TWINGRID_BUILD=${PROJECT_BINARY_DIR};OMP_WAIT_POLICY=passive;TWINGRID_CPU_CODE=interpreter;TWINGRID_NATIVE_CACHE=${PROJECT_BINARY_DIR}/native-cache;ASAN_OPTIONS=intercept_tls_get_addr=0;LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.txt")
endforeach()

file(GLOB areas CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
foreach(area IN LISTS areas)
  include(${area})
endforeach()
