# WebGL2 has no compute shaders.
if(EMSCRIPTEN)
  target_sources(twingrid_core PRIVATE absent.c)
else()
  target_sources(twingrid_core PRIVATE chain.c cost.c executor.c fused.c halo_exchange.c handover.c inspect.c
    journal.c launch.c pencil.c pipeline.c plain.c plan.c plan_prism.c prism.c program.c ranks.c retiming.c row_kernel.c
    shader_builder.c steady.c stencil_graph.c storage.c stream.c tile.c usage.c)
endif()
