# WebGL2 has no compute shaders.
if(EMSCRIPTEN)
  target_sources(twingrid_core PRIVATE absent.c)
else()
  target_sources(twingrid_core PRIVATE compute.c cost.c draft.c fused.c guards.c inspect.c mail.c plain.c plan.c
    program.c run.c storage.c stream.c tile.c usage.c)
endif()
