# Settings for the whole of a MinGW build. tools/port/windows makes one, and the libraries that it needs.
# Microsoft's own printf and strtod do not round correctly, and its longjmp unwinds frames that C has no use for.
add_compile_definitions(_WIN32_WINNT=0x0602 __USE_MINGW_ANSI_STDIO=1 __USE_MINGW_SETJMP_NON_SEH TG_BUILDING_LIBRARY)
# GCC spills AVX registers as if Windows aligned the stack to 32 bytes (its bug 54412).
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wa,-muse-unaligned-vector-move)
endif()
# The program and the DLL need only what Windows comes with. The stack is as large as on Linux.
add_link_options(-static -Wl,--stack,8388608)
set(CMAKE_FIND_LIBRARY_SUFFIXES .a) # not .dll.a
