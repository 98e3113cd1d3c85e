add_library(twingrid_mpi STATIC cut.c dispatch.c exchange.c fold.c service.c slab.c spill.c
  transfer.c window_kernel.c window_model.c)
target_link_libraries(twingrid_mpi PUBLIC twingrid_core PkgConfig::MPI)
