target_sources(twingrid_core PRIVATE arena.c embedded.c error.c text.c)
