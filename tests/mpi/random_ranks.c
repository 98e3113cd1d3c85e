// Random models give one process's hash on any number of ranks.
//
//   mpirun -n 3 mpi.random_ranks COUNT FIRST_SEED [cpu|fragment|compute]
//
// Each rank may name another back end. tests/engine/random_model.h says what the seeds give.
#include "engine/random_model.h"
#include "mpi/mpi.h"

#include <stdlib.h>

enum { DEEPEST_HALO = 64 }; // more than a random model's grid

typedef struct tally {
  int agreed, refused, differed;
} tally;

static bool hash_after(const tg_sim_desc *desc, tg_splitter *splitter, int steps, uint64_t *hash,
                       tg_error *error) {
  tg_sim *sim = tg_sim_create_with(desc, (tg_sim_options){.splitter = splitter}, error);
  const bool ok = sim && tg_sim_step(sim, (uint64_t)steps, error) && tg_sim_hash(sim, hash, error);
  tg_sim_destroy(sim);
  return ok;
}

// A model may deposit, or read further than the halo reaches. Anything else is a fault.
static bool is_fair(const tg_error *error) {
  return strstr(error->message, "deposits") || strstr(error->message, "--halo");
}

static void try_seed(tg_service *service, uint64_t seed, tally *total) {
  const random_model generated = random_model_make(seed);
  tg_error error = {0};
  tg_model *model = tg_model_compile(generated.source, strlen(generated.source), "random", &error);
  tg_sim_desc desc = {.model = model, .seed = (uint32_t)seed, .backend = TG_BACKEND_CPU, .threads = 1};
  uint64_t alone = 0, together = 0;
  const bool ran = model && hash_after(&desc, NULL, generated.steps, &alone, &error);
  desc.backend = service->backend;
  service->halo = (tg_halo_choice){seed % 4 ? DEEPEST_HALO : 2, (int)(seed % 7)};
  if (ran && hash_after(&desc, &service->splitter, generated.steps, &together, &error) && alone == together) {
    total->agreed++;
  } else if (ran && is_fair(&error)) {
    total->refused++;
  } else {
    printf("seed %llu: %s\n", (unsigned long long)seed, error.status ? error.message : "the hashes differ");
    total->differed++;
  }
  tg_model_destroy(model);
  free(generated.source);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (argc < 3) MPI_Abort(MPI_COMM_WORLD, 2);
  tg_service service = {.backend = TG_BACKEND_CPU, .threads = 1};
  while (argc > 3 && service.backend < TG_BACKEND_COMPUTE &&
         strcmp(argv[3], tg_backend_name(service.backend)) != 0)
    service.backend++;
  tg_service_start(&service, &(tg_error){0});
  tally total = {0};
  const uint64_t count = strtoull(argv[1], NULL, 10), first = strtoull(argv[2], NULL, 10);
  for (uint64_t seed = first; !service.rank && seed < first + count; seed++) try_seed(&service, seed, &total);
  if (!service.rank)
    printf("%d agreed, %d refused, %d differed\n", total.agreed, total.refused, total.differed);
  tg_service_wait(&service);
  MPI_Finalize();
  return total.differed > 0;
}
