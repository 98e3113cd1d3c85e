foreach(test gl.fragment gl.probe gl.device)
  target_sources(${test} PRIVATE gl/devices.c)
endforeach()
target_sources(gl.fragment PRIVATE engine/random_model.c)
