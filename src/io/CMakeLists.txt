target_sources(twingrid_core PRIVATE georeference.c)
