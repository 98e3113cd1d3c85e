target_sources(twingrid_core PRIVATE builder.c kernel.c schedule.c view_forms.c)
