// ---- Running it ----

struct MODEL_sim {
  uint32_t *now[FIELDS + 1], *next[FIELDS + 1]; // a map reads one copy of a field, and writes the other
  uint32_t *scratch;                            // for what a fold or a scatter computes in each cell
  void *memory;
  float params[PARAMETERS + 1];
  uint32_t seed, rounds[BLOCKS + 1];
  uint64_t step;
  int started, stale; // `stale`: what depends only on the parameters and the seed must be worked out again
};

// The host may have changed the rounding mode. It gets its own back, flags and all.
static uint64_t set_float_mode(int ours, uint64_t theirs) {
  uint64_t old = 0;
#if defined(__SSE2__)
  old = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(ours ? 0x1f80 | (X86 ? 0x8040 : 0) : (unsigned)theirs);
#elif defined(__aarch64__)
  __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(old) : "r"(ours ? (uint64_t)0 : theirs) : "memory");
#else
  (void)ours, (void)theirs; // here the host must leave it at its default
#endif
  return old;
}

static size_t cells_of(int grid) {
  return grid < 0 ? 0
                  : (size_t)grids[grid].size[0] * (size_t)grids[grid].size[1] * (size_t)grids[grid].size[2];
}

static float as_float(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static uint32_t as_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Runs a kernel in every cell of a grid, or once if that is -1. Gives its flags.
static int compute(MODEL_sim *sim, const stage *s, int grid, uint32_t iteration, uint32_t *const *outputs) {
  const tg_native_call call = {.fields = (const uint32_t *const *)sim->now,
                               .outputs = outputs,
                               .params = sim->params,
                               .step = sim->step,
                               .seed = sim->seed,
                               .iteration = iteration};
  const int width = grid < 0 ? 1 : grids[grid].size[0], band = 8192 / width + 1;
  const int rows = grid < 0 ? 1 : grids[grid].size[1] * grids[grid].size[2];
  int flags = 0;
#ifdef _OPENMP
#pragma omp parallel for reduction(| : flags) if (rows > 2 * band)
#endif
  for (int top = 0; top < rows; top += band) {
    const uint64_t host = set_float_mode(1, 0);
    if (!flags) flags |= s->run(&call, &(tg_area){0, width, top, top + band < rows ? top + band : rows, 0});
    set_float_mode(0, host);
  }
  return flags;
}

static void swap_copies(MODEL_sim *sim, int field) {
  uint32_t *const old = sim->now[field];
  sim->now[field] = sim->next[field];
  sim->next[field] = old;
}

INLINE lanes combine(stage_kind kind, lanes a, lanes b) {
  return kind == SUM ? ADD(a, b) : kind == LEAST ? MIN(a, b) : MAX(a, b);
}

// Each 2 x 2 block becomes (top left + top right) + (bottom left + bottom right), until one value is left.
static __attribute__((noinline)) uint32_t fold(stage_kind kind, uint32_t *values, int width, int height) {
  const lanes nothing = UINT(kind == SUM ? 0 : 0x7fc00000);
  for (; width > 1 || height > 1; width = (width + 1) / 2, height = (height + 1) / 2) {
    uint32_t *to = values;
    for (int y = 0; y < height; y += 2)
      for (int x = 0; x < width; x += 2 * LANES) {
        const int count = width - x < 2 * LANES ? width - x : 2 * LANES;
        lanes corner[4] = {nothing, nothing, nothing, nothing};
        for (int row = 0; row < 2 && y + row < height; row++)
          for (int i = 0; i < count; i++) corner[2 * row + i % 2][i / 2] = values[(y + row) * width + x + i];
        const lanes half =
            combine(kind, combine(kind, corner[0], corner[1]), combine(kind, corner[2], corner[3]));
        for (int i = 0; i < (count + 1) / 2; i++) *to++ = half[i];
      }
  }
  return values[0];
}

static void scatter(MODEL_sim *sim, const stage *s, uint32_t *const *sent) {
  const int field = s->targets[2], grid = fields[field].grid;
  uint32_t *totals = memset(sim->next[field], 0, cells_of(grid) * sizeof *totals);
  for (size_t i = 0; i < cells_of(s->grid); i++)
    if (sent[2][i] << 1)
      totals[(int)as_float(sent[1][i]) * grids[grid].size[0] + (int)as_float(sent[0][i])] +=
          (uint32_t)as_float(sent[2][i]);
  for (size_t i = 0; i < cells_of(grid); i++)
    totals[i] = as_bits((float)(totals[i] < 1 << 24 ? totals[i] : 1 << 24));
  swap_copies(sim, field);
}

static const char *run_stage(MODEL_sim *sim, const stage *s, uint32_t iteration) {
  uint32_t *outputs[FIELDS + 3];
  for (int i = 0; i < s->outputs; i++)
    outputs[i] = s->kind == MAP ? sim->next[s->targets[i]] : sim->scratch + (size_t)i * cells_of(s->grid);
  if (compute(sim, s, s->grid, iteration, outputs) & TG_OVERRAN) return "a loop in a pass does not end";
  const int *size = grids[s->grid].size;
  const uint64_t host = set_float_mode(1, 0);
  if (s->kind == SCATTER) scatter(sim, s, outputs);
  for (int i = 0; i < s->outputs && s->kind != SCATTER; i++)
    if (s->kind == MAP)
      swap_copies(sim, s->targets[i]);
    else
      sim->now[s->targets[i]][0] = fold(s->kind, outputs[i], size[0], size[1] * size[2]);
  set_float_mode(0, host);
  return NULL;
}

static const char *run_stages(MODEL_sim *sim, const stage *stages, uint32_t iteration);

// The `until` field holds 0 to stop, n > 0 for n more rounds before the next look, or -k for failure k.
static const char *run_block(MODEL_sim *sim, const stage *s) {
  uint32_t bits = 0;
  compute(sim, s, -1, 0, &(uint32_t *){&bits});
  if (!(as_float(bits) >= (s->kind == EVERY) && as_float(bits) <= 1 << 20))
    return "the count of a 'repeat' or an 'every' is out of range";
  uint32_t rounds = (uint32_t)as_float(bits);
  if (s->kind == EVERY) rounds = (sim->step + (uint64_t)s->last) % rounds == 0;
  for (uint32_t done = 1, look = 1; done <= rounds; done++) {
    const char *failure = run_stages(sim, s->body, sim->rounds[s->counter]++);
    if (failure) return failure;
    if (s->until < 0 || done < look) continue;
    const float status = as_float(sim->now[s->until][0]);
    if (status == 0) break;
    int k = 0;
    while ((float)k < -status && s->failures[k + 1]) k++;
    if (status < 0 || done == rounds) return s->failures[k];
    look = !(status > 1) ? done + 1 : status < (float)(rounds - done) ? done + (uint32_t)status : rounds;
  }
  return NULL;
}

static const char *run_stages(MODEL_sim *sim, const stage *stages, uint32_t iteration) {
  const char *failure = NULL;
  for (const stage *s = stages; s && s->kind != END && !failure; s++)
    failure = s->body ? run_block(sim, s) : run_stage(sim, s, iteration);
  return failure;
}

// A failure leaves the state in the middle of a step.
static const char *run_schedule(MODEL_sim *sim, const stage *stages) {
  memset(sim->rounds, 0, sizeof sim->rounds);
  const char *failure = run_stages(sim, stages, 0);
  if (failure) sim->started = 0;
  return failure;
}

static size_t padded(size_t values) { return (values + SLACK + 15) / 16 * 16; }

MODEL_sim *MODEL_sim_create(void) {
  uint64_t values = 16 + SLACK + (uint64_t)SCRATCH_VALUES;
  for (int i = 0; i < FIELDS; i++) values += 2 * (uint64_t)padded(cells_of(fields[i].grid));
  MODEL_sim *sim = calloc(1, sizeof *sim);
  if (sim && values == (size_t)values) sim->memory = calloc((size_t)values, sizeof(uint32_t));
  if (!sim || !sim->memory) return free(sim), NULL;
  uint32_t *at = (uint32_t *)sim->memory + SLACK + (16 - (uintptr_t)sim->memory / 4 % 16);
  for (int i = 0; i < FIELDS; i++) {
    sim->now[i] = at, at += padded(cells_of(fields[i].grid));
    sim->next[i] = at, at += padded(cells_of(fields[i].grid));
  }
  sim->scratch = at;
  for (int i = 0; i < PARAMETERS; i++) sim->params[i] = parameters[i].value;
  return sim;
}

void MODEL_sim_destroy(MODEL_sim *sim) {
  if (sim) free(sim->memory);
  free(sim);
}

static void stretch_data(const field_row *field, uint32_t *to) {
  const int *size = grids[field->grid].size, *from = field->data_size;
  for (size_t cell = 0; cell < cells_of(field->grid); cell++) {
    uint64_t rest = cell, index = 0, stride = 1;
    for (int axis = 0; axis < 3; rest /= (uint64_t)size[axis], stride *= (uint64_t)from[axis], axis++)
      index += stride *
               ((2 * (rest % (uint64_t)size[axis]) + 1) * (uint64_t)from[axis] / (2 * (uint64_t)size[axis]));
    to[cell] = as_bits(field->data[index]);
  }
}

const char *MODEL_sim_init(MODEL_sim *sim, uint32_t seed) {
  for (int i = 0; i < FIELDS; i++) memset(sim->now[i], 0, cells_of(fields[i].grid) * sizeof(uint32_t));
  sim->seed = seed, sim->step = 0, sim->started = sim->stale = 1;
  const char *failure = run_schedule(sim, steady_terms);
  for (int i = 0; i < STATE_FIELDS && !failure; i++)
    if (fields[i].data)
      stretch_data(&fields[i], sim->now[i]);
    else
      failure = run_schedule(sim, fields[i].initial);
  return failure ? failure : run_schedule(sim, the_setup);
}

const char *MODEL_sim_step(MODEL_sim *sim, uint64_t steps) {
  if (!sim->started) return "the simulation has not begun, or has failed; call init";
  const char *failure = sim->stale ? run_schedule(sim, steady_terms) : NULL;
  if (sim->stale && !failure) failure = run_schedule(sim, the_tables);
  sim->stale = 0;
  for (; steps && !failure; steps--) sim->step += !(failure = run_schedule(sim, the_step));
  return failure;
}

const char *MODEL_sim_field_name(int index) {
  return index >= 0 && index < STATE_FIELDS ? fields[index].name : NULL;
}

const char *MODEL_sim_parameter_name(int index) {
  return index >= 0 && index < PARAMETERS ? parameters[index].name : NULL;
}

static int find_name(const char *(*name_at)(int), const char *name) {
  for (int i = 0; name && name_at(i); i++)
    if (strcmp(name_at(i), name) == 0) return i;
  return -1;
}

const float *MODEL_sim_parameter(const MODEL_sim *sim, const char *parameter) {
  const int i = find_name(MODEL_sim_parameter_name, parameter);
  return i < 0 ? NULL : &sim->params[i];
}

const char *MODEL_sim_set(MODEL_sim *sim, const char *parameter, float value) {
  const int i = find_name(MODEL_sim_parameter_name, parameter);
  if (i < 0) return "there is no parameter of that name";
  if ((as_bits(value) & EXPONENT) == EXPONENT) return "a parameter must be finite";
  if (!(as_bits(value) & EXPONENT)) value = 0;
  if (value == sim->params[i]) return NULL;
  if (parameters[i].kind == SIZES_A_GRID)
    return "a grid's size depends on that parameter; emit the file again with --set";
  if (parameters[i].kind == SETS_THE_TIME && sim->step)
    return "the model reads the time, and its step depends on that parameter; set it at step 0";
  sim->params[i] = value;
  sim->stale = 1;
  return NULL;
}

const float *MODEL_sim_field(const MODEL_sim *sim, const char *field, int size[3]) {
  const int i = find_name(MODEL_sim_field_name, field);
  if (i >= 0 && size) memcpy(size, grids[fields[i].grid].size, sizeof grids->size);
  return i < 0 ? NULL : (const float *)sim->now[i];
}

const char *MODEL_sim_write(MODEL_sim *sim, const char *field, const float *values, size_t count) {
  const int i = find_name(MODEL_sim_field_name, field);
  if (i < 0) return "there is no field of that name";
  if (count != cells_of(fields[i].grid)) return "the field has another number of cells";
  for (size_t k = 0; k < count && !fields[i].raw; k++)
    if ((as_bits(values[k]) & EXPONENT) == EXPONENT) return "a field's values must be finite";
  memmove(sim->now[i], values, count * sizeof *values);
  for (size_t k = 0; k < count && !fields[i].raw; k++)
    if (!(sim->now[i][k] & EXPONENT)) sim->now[i][k] = 0;
  if (fields[i].carry) memset(sim->now[fields[i].carry], 0, count * sizeof *values);
  return NULL;
}

uint64_t MODEL_sim_steps(const MODEL_sim *sim) { return sim->step; }

uint64_t MODEL_sim_hash(const MODEL_sim *sim) {
  uint64_t hash = 0xcbf29ce484222325u;
  for (int i = 0; i < STATE_FIELDS; i++)
    for (size_t k = 0; k < cells_of(fields[i].grid); k++) {
      uint32_t bits = sim->now[i][k];
      if (!fields[i].raw) bits = (bits & ~SIGN) > EXPONENT ? 0x7fc00000 : bits == SIGN ? 0 : bits;
      hash = (hash ^ bits) * 0x9e3779b97f4a7c15u;
      hash ^= hash >> 32;
    }
  return hash;
}

#ifdef TWINGRID_MAIN
#include <stdio.h>

int main(int count, char **words) {
  static const char usage[] = "the arguments are [STEPS [SEED [NAME=VALUE ...]]]";
  MODEL_sim *sim = MODEL_sim_create();
  const char *failure = sim ? NULL : "out of memory";
  unsigned long long numbers[2] = {DEFAULT_STEPS, 0};
  for (int i = 1; i < count && !failure; i++) {
    char *equals = strchr(words[i], '='), *end = NULL;
    if (i < 3 && *words[i] >= '0' && *words[i] <= '9') numbers[i - 1] = strtoull(words[i], &end, 10);
    if (i >= 3 && equals && equals[1])
      *equals = 0, failure = MODEL_sim_set(sim, words[i], strtof(equals + 1, &end));
    if (!end || *end || numbers[1] >> 32) failure = usage;
  }
  if (!failure) failure = MODEL_sim_init(sim, (uint32_t)numbers[1]);
  if (!failure) failure = MODEL_sim_step(sim, numbers[0]);
  if (failure)
    fprintf(stderr, "%s\n", failure);
  else
    printf("%016llx\n", (unsigned long long)MODEL_sim_hash(sim));
  MODEL_sim_destroy(sim);
  return failure != NULL;
}
#endif // TWINGRID_MAIN
#endif // TWINGRID_DECLARATIONS_ONLY
