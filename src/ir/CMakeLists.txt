target_sources(twingrid_core PRIVATE access.c axes.c builder.c finish.c flatten.c flow.c flow_passes.c fusion.c
  guard.c hoist.c integers.c loops.c marks.c monotone.c placement.c raw_bits.c scopes.c variables.c
  kernel.c model.c offsets.c print.c rewrite.c run_stack.c split.c step_passes.c validate.c view_kinds.c)
