target_sources(twingrid_core PRIVATE land.c pace.c player.c pointer.c rebuild.c)
