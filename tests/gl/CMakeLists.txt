foreach(test gl.fragment gl.probe gl.device)
  target_sources(${test} PRIVATE gl/devices.c)
endforeach()
target_sources(gl.fragment PRIVATE engine/random_model.c)

# Not a test: the baseline against which the fragment back end is timed.
add_executable(gl.plain_pass gl/plain_pass.c)
target_link_libraries(gl.plain_pass PRIVATE twingrid_core)
