#include "mpi/service.h"

#include "gl/gl.h"

#include <stdlib.h>

typedef enum verb {
  OPEN,
  CLOSE,
  TIME,
  CLEAR,
  DISPATCH,
  READ,
  WRITE,
  FINISH,
  DIGEST,
  NONFINITE,
  SUMMON,
  DISMISS
} verb;

// Sent as bytes: every rank runs the same build.
typedef struct request {
  verb verb;
  int slot;
  union {
    struct {
      tg_size sizes[TG_MAX_GRIDS];
      tg_backend backend;
      bool own_backend; // each rank takes its own --backend
      tg_cpu_code cpu_code;
      tg_halo_choice halo;
      int view, name_size, source_size;
    } open;
    struct {
      int list, first;
      tg_work work;
      uint64_t last_step; // as in tg_executor
      float params[TG_MAX_PARAMS];
    } dispatch;
    struct {
      int field, row, rows;
    } cells;
  };
} request;

// What only the leader gives or gets.
typedef struct parcel {
  const tg_sim *sim;
  float *read;
  const float *written;
  uint64_t stages;
  tg_digest digest;
  bool nonfinite;
} parcel;

typedef struct tg_served {
  tg_executor executor; // the leader's
  tg_service *service;
  int slot;
  tg_model *model; // the others compile their own
  tg_size sizes[TG_MAX_GRIDS];
  tg_slab slab;
  char device_name[320];
} tg_served;

// With so little memory, no message could be received.
static void *must_allocate(size_t size) {
  void *memory = calloc(1, size);
  if (memory) return memory;
  fprintf(stderr, "twingrid: a rank is out of memory\n");
  MPI_Abort(MPI_COMM_WORLD, 2);
  abort();
}

// `auto` goes on without a device, and the simulation then says why.
static void open_device(tg_service *service, tg_backend backend, tg_error *error) {
  if (service->device || backend == TG_BACKEND_CPU) return;
  const char *choice = service->device_choice;
  if (backend == TG_BACKEND_AUTO && !choice) error = NULL;
  service->device = choice ? tg_device_create(&(tg_device_desc){.choice = choice}, error)
                           : tg_device_create_nth(service->node_rank, error);
  // Making a context current costs a GPU's driver more than a dispatch, and the others have only this one.
  if (service->rank && service->device && !tg_device_enter(service->device, error)) {
    tg_device_destroy(service->device);
    service->device = NULL;
  }
}

static void open_slab(tg_service *service, const request *r, const tg_sim *sim) {
  tg_served *served = service->served[r->slot] = must_allocate(sizeof *served);
  const int size = r->open.name_size + r->open.source_size;
  char *name = must_allocate((size_t)size), *source = name + r->open.name_size;
  if (sim) {
    memcpy(name, sim->model->name, (size_t)r->open.name_size);
    memcpy(source, sim->model->source, (size_t)r->open.source_size);
  }
  MPI_Bcast(name, size, MPI_CHAR, 0, MPI_COMM_WORLD);
  tg_error *error = &served->slab.error;
  if (!sim) served->model = tg_model_compile(source, (size_t)r->open.source_size - 1, name, error);
  free(name);
  const tg_backend backend = r->open.own_backend ? service->backend : r->open.backend;
  tg_device *given = sim ? sim->device : NULL;
  if (!given && !error->status) open_device(service, backend, error);
  memcpy(served->sizes, r->open.sizes, sizeof served->sizes);
  const tg_sim_desc desc = {.model = sim ? sim->model : served->model,
                            .backend = backend,
                            .device = given ? given : service->device,
                            .threads = service->threads,
                            .cpu_code = r->open.cpu_code,
                            .reverse = sim && sim->reverse};
  served->slab.view = r->open.view;
  served->slab.one_node = service->one_node;
  tg_slab_open(&served->slab, desc, served->sizes, r->open.halo);
}

static void close_slab(tg_service *service, int slot) {
  tg_served *served = service->served[slot];
  tg_slab_close(&served->slab);
  tg_model_destroy(served->model);
  free(served);
  service->served[slot] = NULL;
}

static uint64_t dispatch_slab(tg_slab *slab, const request *r) {
  tg_work work = r->dispatch.work;
  work.stages = slab->window.lists[r->dispatch.list].own + r->dispatch.first;
  work.uniforms.params = r->dispatch.params;
  work.uniforms.sizes = slab->sim->sizes;
  tg_sim_executor(slab->sim)->last_step = r->dispatch.last_step;
  return tg_slab_dispatch(slab, &work);
}

// The leader's request replaces the others'. Then all carry it out, and give one answer.
static bool serve(tg_service *service, request *r, parcel *p, tg_error *error) {
  MPI_Bcast(r, sizeof *r, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (r->verb == OPEN) open_slab(service, r, p->sim);
  if (r->verb == CLOSE) close_slab(service, r->slot);
  if (r->verb == CLOSE || r->verb == SUMMON || r->verb == DISMISS) return true;
  tg_slab *slab = &service->served[r->slot]->slab;
  switch (r->verb) {
  case TIME: service->quickest = tg_slab_time_exchange(slab); break;
  case CLEAR: tg_slab_clear(slab); break;
  case DISPATCH: p->stages = dispatch_slab(slab, r); break;
  case READ: tg_slab_read(slab, r->cells.field, r->cells.row, r->cells.rows, p->read); break;
  case WRITE: tg_slab_write(slab, r->cells.field, r->cells.row, r->cells.rows, p->written); break;
  case FINISH: tg_sim_finish(slab->sim, &slab->error); break;
  case DIGEST: p->digest = tg_slab_digest(slab, r->cells.field); break;
  case NONFINITE: p->nonfinite = tg_slab_nonfinite(slab); break;
  default: break;
  }
  return tg_slab_agree(slab, error);
}

// ---- The leader's back end ----

static bool ask(tg_executor *self, request r, parcel *p, tg_error *error) {
  const tg_served *served = (tg_served *)self;
  r.slot = served->slot;
  return serve(served->service, &r, p, error);
}

static void destroy(tg_executor *self) {
  const tg_served *served = (tg_served *)self;
  if (served->service->times_exchange && !served->slot)
    ask(self, (request){.verb = TIME}, &(parcel){0}, NULL);
  ask(self, (request){.verb = CLOSE}, &(parcel){0}, NULL);
}

static bool clear(tg_executor *self, tg_error *error) {
  return ask(self, (request){.verb = CLEAR}, &(parcel){0}, error);
}

static bool finish(tg_executor *self, tg_error *error) {
  return ask(self, (request){.verb = FINISH}, &(parcel){0}, error);
}

static uint64_t dispatch(tg_executor *self, const tg_work *work, tg_error *error) {
  const tg_window_model *window = &((tg_served *)self)->slab.window;
  request r = {.verb = DISPATCH, .dispatch = {.work = *work, .last_step = self->last_step}};
  memcpy(r.dispatch.params, work->uniforms.params, (size_t)window->whole->param_count * sizeof(float));
  for (; r.dispatch.list < window->list_count; r.dispatch.list++) {
    const tg_stage_list *list = &window->lists[r.dispatch.list];
    const uintptr_t first = ((uintptr_t)work->stages - (uintptr_t)list->whole) / sizeof(tg_stage);
    if (first >= (uintptr_t)list->count) continue;
    parcel p = {0};
    r.dispatch.first = (int)first;
    return ask(self, r, &p, error) ? p.stages : 0;
  }
  return tg_fail(error, TG_ERROR_INPUT, "'%s' is not a stage of the model that the ranks hold",
                 work->stages->name);
}

static bool read_rows(tg_executor *self, int field, int row, int rows, float *values, tg_error *error) {
  return ask(self, (request){.verb = READ, .cells = {field, row, rows}}, &(parcel){.read = values}, error);
}

static bool write_rows(tg_executor *self, int field, int row, int rows, const float *values,
                       tg_error *error) {
  return ask(self, (request){.verb = WRITE, .cells = {field, row, rows}}, &(parcel){.written = values},
             error);
}

static bool digest(tg_executor *self, const int *fields, int count, tg_digest *digests, tg_error *error) {
  for (int i = 0; i < count; i++) {
    parcel p = {0};
    if (!ask(self, (request){.verb = DIGEST, .cells.field = fields[i]}, &p, error)) return false;
    digests[i] = p.digest;
  }
  return true;
}

static bool nonfinite(tg_executor *self, bool *found, tg_error *error) {
  parcel p = {0};
  const bool ok = ask(self, (request){.verb = NONFINITE}, &p, error);
  *found = p.nonfinite;
  return ok;
}

static const tg_executor_ops ops = {.destroy = destroy,
                                    .clear = clear,
                                    .dispatch = dispatch,
                                    .read = read_rows,
                                    .write = write_rows,
                                    .finish = finish,
                                    .digest = digest,
                                    .nonfinite = nonfinite};

static int drawn_view(const tg_service *service, const tg_model *model) {
  if (!service->draws) return -1;
  return service->view ? TG_FIND("view", service->view, model->views, model->view_count, NULL) : 0;
}

static void *spill(tg_splitter *splitter, size_t bytes, tg_error *error) {
  return tg_spill(&((tg_service *)splitter)->spills, bytes, error);
}

static tg_executor *open_split(tg_splitter *splitter, tg_sim *sim, tg_backend backend, tg_error *error) {
  tg_service *service = (tg_service *)splitter;
  request r = {.verb = OPEN,
               .open = {.backend = backend,
                        .own_backend = backend == service->backend,
                        .cpu_code = sim->cpu_code,
                        .halo = service->halo,
                        .view = drawn_view(service, sim->model),
                        .name_size = (int)strlen(sim->model->name) + 1,
                        .source_size = (int)strlen(sim->model->source) + 1}};
  memcpy(r.open.sizes, sim->sizes, (size_t)sim->model->grid_count * sizeof *sim->sizes);
  while (r.slot < TG_MOST_SPLIT_SIMS && service->served[r.slot]) r.slot++;
  if (sim->shader_count || r.slot == TG_MOST_SPLIT_SIMS) {
    tg_error_set(error, TG_ERROR_INPUT, "%s",
                 sim->shader_count ? "your own shader sees the whole grid, so --shader needs twingrid"
                                   : "the ranks hold too many simulations at once");
    return NULL;
  }
  const bool ok = serve(service, &r, &(parcel){.sim = sim}, error);
  tg_served *served = service->served[r.slot];
  served->service = service;
  served->slot = r.slot;
  served->executor = (tg_executor){.ops = &ops, .device_name = served->device_name};
  if (!ok) {
    destroy(&served->executor);
    return NULL;
  }
  const tg_sim *own = served->slab.sim;
  const tg_cut *cut = served->slab.window.cuts;
  tg_format(served->device_name, sizeof served->device_name, "%s, rank 0 of %d", tg_sim_device_name(own),
            service->ranks);
  if (!cut->split && service->ranks > 1 && !r.slot)
    fprintf(stderr, "twingrid: the grid has fewer %s than there are ranks, so each rank runs all of it\n",
            cut->axis == TG_Z ? "layers" : "rows");
  served->executor.usage = tg_sim_cpu_usage(own); // rank 0's
  sim->backend = own->backend;
  sim->passed_over = own->passed_over;
  if (own->backend != TG_BACKEND_CPU) sim->device = own->device;
  return &served->executor;
}

void tg_service_start(tg_service *service, tg_error *error) {
  MPI_Comm node;
  int neighbours;
  service->splitter.open = open_split;
  service->splitter.spill = spill;
  MPI_Comm_rank(MPI_COMM_WORLD, &service->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &service->ranks);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &service->node_rank);
  MPI_Comm_size(node, &neighbours);
  MPI_Comm_free(&node);
  if (service->ranks == 1) service->splitter.gather_limit = 0;
  service->one_node = neighbours == service->ranks;
  if (!service->threads && neighbours > 1) service->threads = 1;
  tg_ranks_agree(error);
}

void tg_service_summon(tg_service *service) {
  serve(service, &(request){.verb = SUMMON}, &(parcel){0}, NULL);
}

bool tg_service_wait(tg_service *service) {
  TG_DEFAULT_FLOAT_MODE;
  request r = {.verb = DISMISS};
  do serve(service, &r, &(parcel){0}, NULL);
  while (r.verb != DISMISS && r.verb != SUMMON);
  if (r.verb == SUMMON) return true;
  if (service->rank && service->device) tg_device_leave(service->device);
  tg_device_destroy(service->device);
  tg_spills_free(&service->spills);
  return false;
}
