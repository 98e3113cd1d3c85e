target_sources(twingrid_core PRIVATE arena.c arguments.c caret.c clock.c colours.c decode.c embedded.c error.c file.c json.c
  json_read.c text.c wildcard.c)
