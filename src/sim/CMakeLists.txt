target_sources(twingrid_core PRIVATE create.c cursor.c fields.c input.c raster.c step.c summary.c texture.c)
