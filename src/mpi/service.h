// Rank 0 is the *leader*. It runs the ordinary program, and alone reads and writes files. Its simulations
// have a back end that sends each request to all ranks, itself included. The others only serve those
// requests.
#pragma once

#include "mpi/slab.h"
#include "mpi/spill.h"

enum { TG_MOST_SPLIT_SIMS = 8 }; // at one time: a run, its reference, and the verifier's copies

typedef struct tg_service {
  tg_splitter splitter; // for the leader's tg_sim_options

  // This rank's own options. Another rank may have others.
  tg_backend backend;
  const char *device_choice;
  int threads;

  // The leader's hold for all.
  tg_halo_choice halo;
  bool times_exchange;
  bool draws;
  const char *view; // that it draws, or NULL for the first

  int rank, ranks, node_rank;
  bool one_node;
  tg_device *device;
  tg_spills spills;
  tg_exchange_cost quickest; // of the run itself, once it has closed
  struct tg_served *served[TG_MOST_SPLIT_SIMS];
} tg_service;

// Collective. The caller has filled in the options. If any rank has an `error`, all get the first one.
void tg_service_start(tg_service *service, tg_error *error);

// The leader calls the others away from serving, to work of their own.
void tg_service_summon(tg_service *service);

// The others serve until they are summoned, which gives true, or dismissed. On the leader it dismisses them.
bool tg_service_wait(tg_service *service);
