target_sources(twingrid_core PRIVATE builder.c kernel.c view_forms.c)
