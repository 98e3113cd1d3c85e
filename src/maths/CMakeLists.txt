target_sources(twingrid_core PRIVATE chance.c exponential.c trigonometry.c)
