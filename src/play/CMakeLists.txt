target_sources(twingrid_core PRIVATE pace.c player.c pointer.c rebuild.c)
