# Writes OUTPUT, which takes the place of glad's loader in a browser. Looking functions up by name would link
# all of WebGL's bindings, so this assigns only those that the sources in FOLDER call and that WebGL2 has.
file(GLOB_RECURSE sources "${FOLDER}/*.[ch]")
list(FILTER sources EXCLUDE REGEX "/src/(app/|compute/|gl/host[.]c)")
set(names "")
foreach(source IN LISTS sources)
  file(READ "${source}" text)
  string(REGEX MATCHALL "gl(->|\\.)[A-Z][A-Za-z0-9]*" calls "${text}")
  list(APPEND names ${calls})
endforeach()
list(TRANSFORM names REPLACE "^gl(->|\\.)" "")
list(REMOVE_DUPLICATES names)
list(FILTER names EXCLUDE REGEX "^(MapBufferRange|UnmapBuffer)$")

file(READ "${HEADER}" declared)
set(body "")
foreach(name IN LISTS names)
  if(declared MATCHES " gl${name} \\(")
    string(APPEND body "  extern __typeof__(*gl->${name}) gl${name};\n  gl->${name} = gl${name};\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT "#include <glad/gles2.h>
int gladLoadGLES2ContextUserPtr(GladGLES2Context *gl, GLADuserptrloadfunc load, void *loader) {
${body}  return gl->ES_VERSION_3_0 = 1;
}
")
