# What the small engine leaves out. The linker sends each of these names to a stub that throws, and then drops
# whatever only they needed. web/src/engine/simulation.ts catches that, and hands the run to the full engine.
# Nothing that a model of the first release needs may be listed: web/tests/shaders.test.js checks the shipped ones.
set(left_out_functions
  tg_hosts_compile tg_mouse_move tg_mouse_release tg_kernel_keep_bits tg_kernel_settle_offsets # shaders
  tg_lower_solve tg_builtin_convolve tg_fold_terms
  tg_integrate_adaptive tg_integrate_implicit tg_integrate_rkl2
  tg_flow_add tg_place_instructions tg_kernel_unroll tg_kernel_guard tg_kernel_flatten tg_sim_run_guarded # loops
  tg_cpu_add_masks tg_cpu_classify_statement tg_cpu_emit_statement tg_cpu_plan_statements tg_cpu_resolve_jumps
  tg_glsl_table tg_layers_draw)

# Every kind of view but those of the first release.
file(READ "${PROJECT_SOURCE_DIR}/src/ir/view_kinds.h" kinds)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/ir/view_kinds.h")
string(REGEX MATCHALL "\n  X\\([A-Z_]+, [a-z_]+" left_out_views "${kinds}")
list(TRANSFORM left_out_views REPLACE ".*, (.*)" "tg_\\1_view")
list(FILTER left_out_views EXCLUDE REGEX "_(field|ribbons|terrain|water)_")

# A stub is the function's own declaration with a body, since WebAssembly checks signatures.
set(stubs "#include \"view/kind.h\"\n#include <emscripten.h>\n")
string(APPEND stubs "EM_JS(void, tg_hand_over, (void), { throw 'full'; })\n")
file(GLOB headers "${PROJECT_SOURCE_DIR}/src/*/*.h")
set(unmet ${left_out_functions})
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  foreach(name IN LISTS unmet)
    if(text MATCHES "\n([a-z][a-z_0-9 ]*[ *])${name}(\\([^;]*);")
      string(APPEND stubs "#include \"${header}\"\n"
        "${CMAKE_MATCH_1}__wrap_${name}${CMAKE_MATCH_2} { tg_hand_over(); __builtin_trap(); }\n")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
      list(REMOVE_ITEM unmet ${name})
    endif()
  endforeach()
endforeach()
if(unmet)
  message(FATAL_ERROR "No header declares ${unmet}")
endif()
string(APPEND stubs "static bool create(tg_view *view, tg_error *error) { tg_hand_over(); __builtin_trap(); }\n")
foreach(name IN LISTS left_out_views)
  string(APPEND stubs "const tg_view_renderer ${name} = {.create = create};\n")
endforeach()
file(CONFIGURE OUTPUT left_out.c CONTENT "${stubs}" @ONLY)
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/left_out.c" PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)

list(TRANSFORM left_out_functions PREPEND "-Wl,--wrap=")
target_sources(core PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/left_out.c")
target_link_options(core PRIVATE ${left_out_functions} -sMALLOC=emmalloc)

# Its own table of shaders takes the library's place: only those that it can use, without their comments.
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/shaders/*")
add_custom_command(OUTPUT core_shaders.c DEPENDS ${shaders} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/shaders" -DSYMBOL=tg_embedded_shaders -DBARE=ON
    "-DLEAVE_OUT=^(compute/|window/|hosts/|user/|exact/(choose|.*_fma)|.*[.]comp|view/(surface|volume|liquid|space))"
    -DOUTPUT=core_shaders.c
    -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
target_sources(core PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/core_shaders.c")

# So does its table of models, which has the text of the first release's, and only the names of the rest.
set(in_embed
  brusselator burgers cahn-hilliard cavity dendrite double-slit fitzhugh-nagumo flow ginzburg-landau
  gray-scott-picture gray-scott heat impulse ising kuramoto-sivashinsky life physarum pool rain sandpile
  schnakenberg schrodinger shallow-water smoke swift-hohenberg vortex-street)
list(JOIN in_embed "|" in_embed)
file(GLOB models CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/models/*")
add_custom_command(OUTPUT core_models.c DEPENDS ${models} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/models" -DSYMBOL=tg_embedded_models
    "-DTEXT_OF=^(${in_embed})[.]tg$" -DOUTPUT=core_models.c -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
target_sources(core PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/core_models.c")
