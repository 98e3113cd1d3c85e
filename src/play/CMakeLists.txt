target_sources(twingrid_core PRIVATE land.c pace.c pattern.c player.c pointer.c rebuild.c)
