# Built with the tests so that it keeps up with the back end; docs/performance.md says how to use it.
add_executable(twingrid-tune "${PROJECT_SOURCE_DIR}/tools/speed/tune.c")
target_link_libraries(twingrid-tune PRIVATE twingrid_core)
set_target_properties(twingrid-tune PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# One of the peers that tools/peers times.
add_library(twingrid-plain-pass MODULE "${PROJECT_SOURCE_DIR}/tools/speed/plain_pass.c")
target_link_libraries(twingrid-plain-pass PRIVATE twingrid_core)
set_target_properties(twingrid-plain-pass PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
