find_program(TWINGRID_GLAD glad HINTS /usr/bin REQUIRED)
set(glad "${PROJECT_BINARY_DIR}/glad")
# Generated while configuring, so that every source can include it whatever the build order.
if(NOT EXISTS "${glad}/src/gles2.c")
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND "${TWINGRID_GLAD}" --quiet --reproducible --api gles2=3.2,egl=1.5 --out-path "${glad}"
      --extensions EGL_EXT_device_enumeration,EGL_EXT_device_query,EGL_EXT_platform_base,EGL_EXT_platform_device
      c --mx)
endif()

# glad's EGL loader keeps global state, so only its header is used. The renaming keeps our copy of the GL
# loader apart from a host program's.
set(loader "${glad}/src/gles2.c")
if(EMSCRIPTEN)
  set(loader "${glad}/src/web.c")
  file(GLOB_RECURSE callers "${PROJECT_SOURCE_DIR}/src/*.[ch]")
  find_file(TWINGRID_GL3 GLES3/gl3.h REQUIRED)
  add_custom_command(OUTPUT "${loader}" DEPENDS ${callers} "${PROJECT_SOURCE_DIR}/cmake/web_gl.cmake" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/src" "-DHEADER=${TWINGRID_GL3}" "-DOUTPUT=${loader}"
      -P "${PROJECT_SOURCE_DIR}/cmake/web_gl.cmake")
endif()
add_library(twingrid_glad OBJECT "${loader}")
target_include_directories(twingrid_glad SYSTEM PRIVATE "${glad}/include")
target_compile_options(twingrid_glad PRIVATE -w)
target_compile_definitions(twingrid_glad PRIVATE
  gladLoadGLES2Context=tg_glad_load gladLoadGLES2ContextUserPtr=tg_glad_load_with)

target_include_directories(twingrid_core SYSTEM PUBLIC "${glad}/include")
target_link_libraries(twingrid_core PUBLIC ${CMAKE_DL_LIBS})
target_sources(twingrid_core PRIVATE $<TARGET_OBJECTS:twingrid_glad>
  angle.c device.c draw.c host.c log.c probe.c probe_arithmetic.c probe_cases.c probe_storage.c program.c texture.c)
if(NOT EMSCRIPTEN)
  target_sources(twingrid_core PRIVATE api.c desktop.c host_modes.c large_pages.c)
endif()
if(WIN32)
  target_sources(twingrid_core PRIVATE wgl.c)
elseif(NOT EMSCRIPTEN)
  target_sources(twingrid_core PRIVATE egl.c)
endif()
