target_sources(twingrid_core PRIVATE camera.c canvas.c field.c kinds.c look.c paint.c plot.c settings.c view.c)
