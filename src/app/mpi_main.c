// twingrid-mpi: the same commands, with each grid split among MPI ranks.
#include "app/commands.h"
#include "mpi/mpi.h"
#include "os/os.h"

#include <signal.h>

enum { DEFAULT_HALO = 8, DEFAULT_GATHER_LIMIT = 1 << 26 };

static void summon(void *service) { tg_service_summon(service); }

static void pool(void *bytes, size_t size) {
  MPI_Allreduce(MPI_IN_PLACE, bytes, (int)size, MPI_BYTE, MPI_BXOR, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  tg_os_begin_program(&argc, &argv);
  app_options options = {0};
  tg_error error = {0};
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const bool parsed = app_options_parse(argc, argv, &options, &error);
  if (parsed && !options.help && !options.version &&
      !(options.command & (APP_RUN | APP_CHECK | APP_BENCH | APP_SCAN)))
    tg_error_set(&error, TG_ERROR_INPUT, "twingrid-mpi takes run, bench, scan and --readback-compare");
  tg_service service = {
      .splitter.gather_limit = options.gather_limit.given ? options.gather_limit.value : DEFAULT_GATHER_LIMIT,
      .backend = (tg_backend)options.backend,
      .device_choice = options.device,
      .threads = (int)options.threads.value,
      .halo = {options.halo.given ? (int)options.halo.value : DEFAULT_HALO, (int)options.halo.value},
      .times_exchange = options.command == APP_BENCH,
      .draws = options.image || options.video,
      .view = options.view};
  tg_service_start(&service, &error);
  const app_team team = {service.rank,   service.ranks, service.node_rank, summon,
                         tg_ranks_agree, pool,          &service};
  options.threads.value = (uint64_t)service.threads;
  if (options.command == APP_SCAN)
    options.team = &team;
  else
    options.splitter = &service.splitter;
  int status = APP_EXIT_OK;
  if (service.rank == 0) {
    status = app_program(&options, error);
    if (service.quickest.bytes)
      fprintf(stderr, "  an exchange of halos, with no work beside it, took %.3g ms, for %zu bytes\n",
              1e3 * service.quickest.seconds, service.quickest.bytes);
  } else if (!options.team) {
    // A queue signals every rank, and the leader needs the others until its checkpoint is written.
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
  }
  // A scan's messages are the same on every rank, and the leader gives them.
  while (tg_service_wait(&service))
    if (freopen("/dev/null", "w", stderr))
      app_scan(&options, &error);
    else
      MPI_Abort(MPI_COMM_WORLD, APP_EXIT_USAGE);
  MPI_Finalize();
  return status;
}
