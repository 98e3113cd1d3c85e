// Random programs with branches, loops, early exits, arrays, integers and bit casts, over raw fields. Each
// is run by a plain tree walker here, and by every back end from the IR. `engine.random_programs COUNT FIRST`
// runs more of them.
#include "cpu/ops.h"
#include "sim/sim.h"
#include "support/sims.h"

#include <stdlib.h>

enum {
  WIDTH = 19,
  HEIGHT = 9,
  CELLS = WIDTH * HEIGHT,
  FIELDS = 3,
  VARIABLES = 8,
  MOST_NODES = 4000,
  NO_EXIT = -1
};

// Variables 0 to 3 are floats, and 4 to 7 are ints.
static const int lengths[VARIABLES] = {1, 1, 1, 5, 1, 1, 1, 70};
static tg_type type_of(int variable) { return variable < VARIABLES / 2 ? TG_FLOAT : TG_UINT; }

typedef struct node {
  enum { CONSTANT, COLUMN, LOAD, GATHER, READ, APPLY, DIVIDE, UNSIGNED, WRITE, IF, LOOP, BLOCK, LEAVE } kind;
  tg_type type;
  tg_op op;
  uint32_t number; // bits, a field, a variable, a label or a count
  const struct node *part[3], *next;
} node;

typedef struct program {
  uint64_t seed;
  node nodes[MOST_NODES];
  int count;
} program;

static const uint32_t awkward[] = {0,          0x80000000, 1,          0x807fffff, 0x7fc00000, 0xffc12345,
                                   0x7f800001, 0x7f800000, 0x3f800000, 0x4f000000, 0xcf000001, 0xffffffff};

static uint32_t below(program *p, int limit) { return test_random(&p->seed) % (uint32_t)limit; }

static node *make(program *p, node value) {
  assert_true(p->count < MOST_NODES);
  p->nodes[p->count] = value;
  return &p->nodes[p->count++];
}

static const node *expression(program *p, tg_type type, int depth);

static const node *leaf(program *p, tg_type type, int depth) {
  node *self = make(p, (node){.kind = READ, .type = type, .number = below(p, 4) + (type == TG_UINT ? 4 : 0)});
  const uint32_t choice = below(p, 8);
  if (choice < 2) {
    self->kind = CONSTANT;
    self->number = below(p, 9) - 2;
    if (type == TG_FLOAT) self->number = tg_bits((float)(int32_t)self->number / 2);
  } else if (choice < 4) {
    self->kind = type == TG_UINT ? COLUMN : choice == 2 && depth > 0 ? GATHER : LOAD;
    self->number = below(p, FIELDS);
  }
  if (self->kind == GATHER || (self->kind == READ && lengths[self->number] > 1))
    self->part[0] = depth < -1 ? make(p, (node){.kind = COLUMN}) : expression(p, TG_UINT, depth - 1);
  return self;
}

static const node *expression(program *p, tg_type type, int depth) {
  if (type != TG_BOOL && (depth <= 0 || below(p, 4) == 0)) return leaf(p, type, depth);
  node *self = make(p, (node){.kind = APPLY, .type = type});
  do {
    self->op = (tg_op)below(p, TG_OP_COUNT);
  } while (tg_op_is(self->op, TG_INPUT | TG_HIGH | TG_STATEMENT) || self->op == TG_OP_FROM_INT ||
           (tg_op_table[self->op].type != type && self->op != TG_OP_SELECT) ||
           (depth <= 0 && strchr(tg_op_table[self->op].operand_types, 'b')));
  if (self->op == TG_OP_IDIV || self->op == TG_OP_IREM) self->kind = DIVIDE;
  self->number = below(p, 2);
  if ((self->op == TG_OP_TO_SIGNED || self->op == TG_OP_FROM_SIGNED) && self->number) self->kind = UNSIGNED;
  for (int k = 0; k < tg_op_operands(self->op); k++) {
    const char letter = tg_op_table[self->op].operand_types[k];
    self->part[k] = expression(p,
                               letter == 'f'   ? TG_FLOAT
                               : letter == 'u' ? TG_UINT
                               : letter == 'b' ? TG_BOOL
                                               : type,
                               depth - 1);
  }
  return self;
}

// A LOOP runs `number` times, or else up to a count that its part 1 gives.
static const node *statements(program *p, int depth, int labels) {
  node *self = make(p, (node){.kind = WRITE, .number = below(p, VARIABLES)});
  const uint32_t choice = depth > 0 && p->count < MOST_NODES / 10 ? below(p, 10) : 9;
  if (choice < 3) {
    self->kind = IF;
    self->part[0] = expression(p, TG_BOOL, 1);
    self->part[1] = statements(p, depth - 1, labels);
    if (below(p, 2)) self->part[2] = statements(p, depth - 1, labels);
  } else if (choice < 6) {
    self->kind = choice == 3 ? BLOCK : LOOP;
    self->number = below(p, 3) ? below(p, 5) : 14;
    self->part[0] = statements(p, depth - 1, labels + 1);
    if (choice == 5) self->part[1] = expression(p, TG_UINT, 1);
  } else if (labels && below(p, 4) == 0) {
    self->kind = LEAVE;
    self->number = below(p, labels);
    if (below(p, 2)) self->part[0] = expression(p, TG_BOOL, 1);
  } else {
    self->part[0] = lengths[self->number] > 1 ? expression(p, TG_UINT, 0) : NULL;
    self->part[1] = expression(p, type_of((int)self->number), 2);
  }
  if (below(p, 3) && p->count < MOST_NODES / 8) self->next = statements(p, depth, labels);
  return self;
}

/* ---- The tree walker ---- */

typedef struct walker {
  const uint32_t (*fields)[CELLS];
  int cell;
  uint32_t variables[VARIABLES][70];
} walker;

static uint32_t walk(walker *w, const node *n);

static uint32_t *element(walker *w, const node *n) {
  const int32_t index = n->part[0] ? (int32_t)walk(w, n->part[0]) : 0, last = lengths[n->number] - 1;
  return &w->variables[n->number][index < 0 ? 0 : index > last ? last : index];
}

static uint32_t walk(walker *w, const node *n) {
  if (!n) return 0;
  if (n->kind == READ) return *element(w, n);
  const uint32_t a = walk(w, n->part[0]), b = walk(w, n->part[1]), c = walk(w, n->part[2]);
  const int64_t above = n->number ? (int32_t)a : (int64_t)a, divisor = n->number ? (int32_t)b : (int64_t)b;
  const float x = tg_from_bits(a);
  switch (n->kind) {
  case CONSTANT: return n->number;
  case COLUMN: return (uint32_t)(w->cell % WIDTH);
  case LOAD: return w->fields[n->number][w->cell];
  case GATHER: return w->fields[n->number][(a >> 4 & 7) * WIDTH + (a & 15)];
  case DIVIDE: return b ? (uint32_t)(n->op == TG_OP_IDIV ? above / divisor : above % divisor) : 0;
  case UNSIGNED:
    return n->type == TG_FLOAT ? tg_bits((float)a) : x >= 0x1p32f ? UINT32_MAX : x > 0 ? (uint32_t)x : 0;
  default: break;
  }
  if (n->op == TG_OP_TO_BITS) return tg_canonical_bits(tg_flush_bits(a));
  const uint32_t result = tg_evaluate(n->op, a, b, c);
  const bool copies = n->type != TG_FLOAT || n->op == TG_OP_SELECT || n->op == TG_OP_FLOAT_OF;
  return copies ? result : tg_canonical_bits(result);
}

// Gives the label that is being left.
static int run(walker *w, const node *n, int labels) {
  int exit = NO_EXIT;
  for (; n && exit == NO_EXIT; n = n->next) {
    if (n->kind == WRITE) *element(w, n) = walk(w, n->part[1]);
    if (n->kind == IF) exit = run(w, n->part[walk(w, n->part[0]) ? 1 : 2], labels);
    if (n->kind == LEAVE && (!n->part[0] || walk(w, n->part[0]))) exit = (int)n->number;
    if (n->kind != LOOP && n->kind != BLOCK) continue;
    const uint32_t turns = n->kind == BLOCK ? 1 : n->part[1] ? walk(w, n->part[1]) & 7 : n->number;
    for (uint32_t turn = 0; turn < turns && exit == NO_EXIT; turn++) {
      if (n->kind == LOOP) w->variables[4][0] += turn;
      exit = run(w, n->part[0], labels + 1);
    }
    if (exit == labels) exit = NO_EXIT;
  }
  return exit;
}

/* ---- The IR ---- */

typedef struct writer {
  tg_builder b;
  tg_value variables[VARIABLES];
  tg_label labels[8];
} writer;

static tg_value with(tg_builder *b, tg_op op, tg_value a, uint32_t number) {
  return tg_ir_binary(b, op, a, tg_ir_uint(b, number));
}

static tg_value build(writer *w, const node *n) {
  if (!n) return 0;
  tg_builder *b = &w->b;
  tg_instruction in = {.op = n->op};
  for (int k = 0; k < 3; k++) in.operand[k] = build(w, n->part[k]);
  const tg_value a = in.operand[0];
  switch (n->kind) {
  case CONSTANT:
    return tg_ir_add(b, (tg_instruction){.op = TG_OP_CONST, .type = n->type, .index = n->number});
  case COLUMN: return tg_ir_cell(b, TG_X);
  case LOAD: return tg_ir_load(b, (int)n->number, TG_HERE);
  case GATHER:
    return tg_ir_gather(
        b, (int)n->number,
        (tg_value[]){with(b, TG_OP_IAND, a, 15), with(b, TG_OP_IAND, with(b, TG_OP_SHR, a, 4), 7)});
  case READ:
    return n->part[0] ? tg_ir_get_at(b, w->variables[n->number], a) : tg_ir_get(b, w->variables[n->number]);
  case DIVIDE:
    return (n->op == TG_OP_IDIV ? tg_ir_quotient : tg_ir_remainder)(b, n->number, a, in.operand[1]);
  case UNSIGNED: return (n->type == TG_FLOAT ? tg_ir_from_unsigned : tg_ir_to_unsigned)(b, a);
  default: return tg_ir_add(b, in);
  }
}

static void build_all(writer *w, const node *n, int labels);

static void build_loop(writer *w, const node *n, int labels) {
  tg_builder *b = &w->b;
  const tg_value turns = n->part[1] ? with(b, TG_OP_IAND, build(w, n->part[1]), 7) : tg_ir_uint(b, n->number);
  const tg_value counter = tg_ir_variable(b, TG_UINT, 1);
  w->labels[labels] = tg_ir_loop(b);
  const tg_value turn = tg_ir_get(b, counter);
  tg_ir_leave_if(b, w->labels[labels], tg_ir_unary(b, TG_OP_NOT, tg_ir_binary(b, TG_OP_SLT, turn, turns)));
  tg_ir_set(b, w->variables[4], tg_ir_binary(b, TG_OP_IADD, tg_ir_get(b, w->variables[4]), turn));
  build_all(w, n->part[0], labels + 1);
  tg_ir_set(b, counter, with(b, TG_OP_IADD, tg_ir_get(b, counter), 1));
}

static void build_all(writer *w, const node *n, int labels) {
  for (tg_builder *b = &w->b; n; n = n->next) {
    if (n->kind == WRITE) {
      const tg_value index = n->part[0] ? build(w, n->part[0]) : tg_ir_uint(b, 0);
      tg_ir_set_at(b, w->variables[n->number], index, build(w, n->part[1]));
    } else if (n->kind == LEAVE && n->part[0]) {
      tg_ir_leave_if(b, w->labels[n->number], build(w, n->part[0]));
    } else if (n->kind == LEAVE) {
      tg_ir_leave(b, w->labels[n->number]);
    } else if (n->kind == IF) {
      tg_ir_if(b, build(w, n->part[0]));
      build_all(w, n->part[1], labels);
      if (n->part[2]) tg_ir_else(b);
      build_all(w, n->part[2], labels);
    } else if (n->kind == BLOCK) {
      w->labels[labels] = tg_ir_block(b);
      build_all(w, n->part[0], labels + 1);
    } else {
      build_loop(w, n, labels);
    }
    if (n->kind != WRITE && n->kind != LEAVE) tg_ir_end(b);
  }
}

/* ---- Comparing ---- */

static uint64_t count = 160, first_seed = 1;

// Two fields take a variable as it is, and the third a hash of them all.
static void choose_results(program *p, const node **results) {
  const node *hash = make(p, (node){.kind = COLUMN});
  for (uint32_t i = 0; i < VARIABLES; i++) {
    const node *part =
        make(p, (node){READ, type_of((int)i), .number = i, .part = {make(p, (node){.kind = COLUMN})}});
    if (i < FIELDS - 1) results[i] = part;
    if (part->type == TG_FLOAT) part = make(p, (node){APPLY, TG_UINT, TG_OP_BITS_OF, .part = {part}});
    hash = make(p, (node){APPLY, TG_UINT, TG_OP_IMUL,
                          .part = {hash, make(p, (node){CONSTANT, TG_UINT, .number = 31})}});
    hash = make(p, (node){APPLY, TG_UINT, TG_OP_IADD, .part = {hash, part}});
  }
  results[FIELDS - 1] = make(p, (node){APPLY, TG_FLOAT, TG_OP_FLOAT_OF, .part = {hash}});
}

static tg_model *model_of(const node *body, const node **results) {
  tg_model *model =
      test_model("grid %d x %d\nfield a = 0\nfield b = 0\nfield c = 0\npass p { a' = b }", WIDTH, HEIGHT);
  writer w;
  assert_true(tg_builder_init(&w.b));
  w.b.keeps_bits = true;
  for (int i = 0; i < VARIABLES; i++) w.variables[i] = tg_ir_variable(&w.b, type_of(i), lengths[i]);
  tg_ir_set(&w.b, w.variables[0], tg_ir_load(&w.b, 0, TG_HERE));
  build_all(&w, body, 0);
  tg_output outputs[FIELDS];
  for (int i = 0; i < FIELDS; i++) {
    model->fields[i].raw = true;
    outputs[i] = (tg_output){i, build(&w, results[i])};
  }
  tg_error error;
  assert_ok(tg_builder_finish(&w.b, outputs, FIELDS, &model->arena, &model->step.stages->kernel, &error) &&
                tg_model_finish_flow(model, &error) && tg_model_validate(model, &error),
            error);
  tg_builder_free(&w.b);
  return model;
}

static void expect(tg_sim *sim, uint32_t (*start)[CELLS], uint32_t (*wanted)[CELLS], uint64_t seed) {
  for (int i = 0; i < FIELDS; i++) test_write(sim, sim->model->fields[i].name, (const float *)start[i]);
  test_step(sim, 1);
  for (int i = 0; i < FIELDS; i++) {
    float *values = test_read(sim, sim->model->fields[i].name);
    for (int cell = 0; cell < CELLS; cell++)
      if (tg_bits(values[cell]) != wanted[i][cell])
        fail_msg("seed %llu, %s back end: field %d of cell %d is %08x, not %08x", (unsigned long long)seed,
                 tg_backend_name(sim->backend), i, cell, tg_bits(values[cell]), wanted[i][cell]);
    free(values);
  }
}

// Gives whether a loop was left in the kernel. Compiling is slow, so only some seeds reach the GPU.
static bool try_seed(uint64_t seed, bool on_gpu) {
  static program p;
  p = (program){.seed = seed};
  const node *body = statements(&p, 4, 0), *results[FIELDS];
  choose_results(&p, results);
  uint32_t start[FIELDS][CELLS], wanted[FIELDS][CELLS];
  for (int i = 0; i < FIELDS * CELLS; i++)
    start[i / CELLS][i % CELLS] =
        below(&p, 3) ? tg_bits((float)below(&p, 4000) / 500 - 4) : awkward[below(&p, TG_COUNT(awkward))];
  for (int cell = 0; cell < CELLS; cell++) {
    walker w = {(const uint32_t(*)[CELLS])start, cell, {{start[0][cell]}}};
    run(&w, body, 0);
    for (int i = 0; i < FIELDS; i++) wanted[i][cell] = walk(&w, results[i]);
  }
  tg_model *model = model_of(body, results);
  for (tg_backend backend = TG_BACKEND_CPU; backend <= (on_gpu ? TG_BACKEND_COMPUTE : TG_BACKEND_CPU);
       backend++) {
    tg_sim *sim = test_sim((tg_sim_desc){.model = model, .backend = backend, .threads = 1});
    if (backend == TG_BACKEND_CPU && tg_cpu_ops_available((int)(seed % 4)))
      test_use_cpu_ops(sim, (int)(seed % 4));
    expect(sim, start, wanted, seed);
    tg_sim_destroy(sim);
  }
  if (on_gpu) { // and as native code, which is as slow to compile
    const tg_sim_desc desc = {
        .model = model, .backend = TG_BACKEND_CPU, .threads = 1, .cpu_code = TG_CPU_CODE_NATIVE};
    tg_sim *sim = test_sim(desc);
    if (tg_cpu_ops_available((int)(seed / 20 % 4))) test_use_cpu_ops(sim, (int)(seed / 20 % 4));
    expect(sim, start, wanted, seed);
    tg_sim_destroy(sim);
  }
  const bool loops = tg_kernel_next(&model->step.stages->kernel, TG_OP_LOOP, NULL);
  tg_model_destroy(model);
  return loops;
}

TEST(the_back_ends_agree_with_a_tree_walker) {
  uint64_t with_loops = 0;
  for (uint64_t seed = first_seed; seed < first_seed + count; seed++)
    with_loops += try_seed(seed, test_long() || (seed - first_seed < 160 && seed % 20 == 0));
  print_message("%s: %llu programs, %llu with loops left\n", tg_device_name(test_shared_device()),
                (unsigned long long)count, (unsigned long long)with_loops);
  assert_true(count < 100 || with_loops > count / 5);
}

int main(int argc, char **argv) {
  if (argc > 1) count = strtoull(argv[1], NULL, 10);
  if (argc > 2) first_seed = strtoull(argv[2], NULL, 10);
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_back_ends_agree_with_a_tree_walker)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
