target_sources(twingrid_core PRIVATE branches.c folding.c names.c operation.c source.c tables.c uniforms.c writer.c)
