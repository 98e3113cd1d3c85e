if(WIN32) # these tests need POSIX and EGL
  return()
endif()

target_link_options(library.allocation PRIVATE
  "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=strdup")

pkg_check_modules(HOST_GL REQUIRED IMPORTED_TARGET egl glesv2)
set(locales "${CMAKE_CURRENT_BINARY_DIR}/locales")
file(MAKE_DIRECTORY "${locales}")
# Where the locale's source is missing, it is the test that should fail and say so, not the build.
add_custom_command(TARGET library.host POST_BUILD VERBATIM
  COMMAND sh -c "[ -d \"$0\" ] || localedef -i tr_TR -f ISO-8859-9 \"$0\" || true" "${locales}/tr_TR")
target_compile_definitions(library.host PRIVATE TG_LOCALE_DIR="${locales}")
target_link_libraries(library.host PRIVATE PkgConfig::HOST_GL)

# A sanitized library cannot be linked into a plain program, nor start under a cap on memory.
if(TWINGRID_SANITIZE)
  set_tests_properties(library.install library.limits PROPERTIES DISABLED ON)
endif()
