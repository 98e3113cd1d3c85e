target_sources(twingrid_core PRIVATE baseline.c create.c cursor.c fields.c input.c on_device.c overrun.c raster.c sizes.c start.c
  step.c summary.c texture.c)
target_sources(twingrid_core PRIVATE batch.c clock.c records.c worker.c)
target_sources(twingrid_core PRIVATE stable.c tables.c)
