// The back ends share a front end, so they could share a bug. Here each is held against plain C loops,
// written from the language's description. Values stay far from underflow, where C would differ.
#include "sim/sim.h"
#include "support/sims.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum edge { WRAP, CLAMP, MIRROR, FIXED, EDGE_COUNT } edge;
static const char *const edge_names[] = {"wrap", "clamp", "mirror", "fixed"};
static const int sizes[][2] = {{37, 23}, {1, 1}, {1, 19}, {257, 129}, {19, 1}, {2, 3}};

enum {
  FIELDS = 9,
  MOST_CELLS = 257 * 129,
  AGENTS_WIDE = 13,
  AGENTS_HIGH = 7,
  AGENTS = AGENTS_WIDE * AGENTS_HIGH
};

typedef struct world {
  edge edge;
  int width, height, step;
  float now[FIELDS][MOST_CELLS], next[FIELDS][MOST_CELLS];
} world;

// Walks back onto the axis one wall at a time. Gives -1 beyond a fixed edge.
static int land(edge kind, int position, int size) {
  while (position < 0 || position >= size) {
    if (kind == FIXED) return -1;
    if (kind == CLAMP) position = position < 0 ? 0 : size - 1;
    if (kind == WRAP) position += position < 0 ? size : -size;
    if (kind == MIRROR) position = position < 0 ? -1 - position : 2 * size - 1 - position;
  }
  return position;
}

static float cell(const world *w, int field, int x, int y) {
  x = land(w->edge, x, w->width);
  y = land(w->edge, y, w->height);
  return x < 0 || y < 0 ? 0 : w->now[field][y * w->width + x];
}

static float assign(world *w, int field, int x, int y, float value) {
  const bool rim =
      (w->width > 1 && (x == 0 || x == w->width - 1)) || (w->height > 1 && (y == 0 || y == w->height - 1));
  return w->next[field][y * w->width + x] = w->edge == FIXED && rim ? 0 : value;
}

static void pass(world *w, void (*rule)(world *w, int x, int y, float given), float given) {
  const size_t bytes = (size_t)(w->width * w->height) * sizeof(float);
  for (int i = 0; i < FIELDS; i++) memcpy(w->next[i], w->now[i], bytes);
  for (int y = 0; y < w->height; y++)
    for (int x = 0; x < w->width; x++) rule(w, x, y, given);
  for (int i = 0; i < FIELDS; i++) memcpy(w->now[i], w->next[i], bytes);
}

#define RULE(name) static void name(world *w, int x, int y, float given __attribute__((unused)))
#define F(field, dx, dy) cell(w, field, x + (dx), y + (dy))
#define SET(field, value) assign(w, field, x, y, value)

static void check(const tg_sim_desc *desc, const world *start, const world *end) {
  tg_error error;
  tg_sim *sim = tg_sim_create_with(desc, (tg_sim_options){.deferred = true}, &error);
  assert_ok(sim, error);
  const tg_field *fields = desc->model->fields;
  for (int i = 0; i < desc->model->state_count; i++) test_write(sim, fields[i].name, start->now[i]);
  test_step(sim, (uint64_t)end->step);
  for (int i = 0; i < desc->model->state_count; i++) test_expect_field(sim, fields[i].name, end->now[i]);
  tg_sim_destroy(sim);
}

// Runs `passes` over fields f0, f1, ... of random values, with every edge and size, and compares them with
// `step`. Each size costs a GPU its own shaders, so GPUs take only the first `gpu_sizes`.
static void compare(const char *passes, int fields, int steps, int gpu_sizes, void (*step)(world *)) {
  static world start, end;
  char declarations[512] = "";
  for (int i = 0; i < fields; i++) snprintf(declarations + strlen(declarations), 32, "field f%d = 0\n", i);
  uint64_t seed = 1;
  for (int i = 0; i < FIELDS * MOST_CELLS; i++) start.now[i % FIELDS][i / FIELDS] = test_random_unit(&seed);

  for (start.edge = WRAP; start.edge < EDGE_COUNT; start.edge++) {
    tg_model *model = test_model("grid 8 x 8, edges %s\n%s%s", edge_names[start.edge], declarations, passes);
    for (int size = 0; size < TG_COUNT(sizes); size++) {
      start.width = sizes[size][0];
      start.height = sizes[size][1];
      for (end = start; end.step < steps; end.step++) step(&end);
      tg_sim_desc desc = {
          .model = model, .width = start.width, .height = start.height, .backend = TG_BACKEND_CPU};
      check(&desc, &start, &end);
      desc.reverse = true;
      check(&desc, &start, &end);
      desc.device = test_shared_device();
      for (desc.backend = TG_BACKEND_FRAGMENT; size < gpu_sizes && desc.backend <= TG_BACKEND_COMPUTE;
           desc.backend++)
        check(&desc, &start, &end);
    }
    tg_model_destroy(model);
  }
}

// ---- Stencils ----

RULE(far) {
  const float f0 = SET(0, 0.25f * (F(0, -4, 0) + F(1, 4, 0) + F(2, 0, -4) + F(8, 0, 4)));
  SET(1, 0.5f * (F(1, -4, 4) + F(3, 3, -2)) - 0.125f * f0);
  SET(4, F(5, 4, -4));
  SET(5, F(4, 0, 0));
  SET(7, F(7, 0, 0) + 0.1f * (F(7, -1, 0) + F(7, 1, 0) + F(7, 0, -1) + F(7, 0, 1) - 4 * F(7, 0, 0)));
}

RULE(near) {
  SET(2, F(0, 1, 1) > F(1, -1, 0) ? F(2, 0, 2) : sqrtf(fabsf(F(4, -2, -3))));
  SET(3, (F(3, 0, 0) + (float)x - (float)y * 0.5f) / ((float)(w->width + w->height) + F(8, -3, 0)));
}

RULE(local) { SET(6, fminf(F(6, 0, 0), F(2, 0, 0)) + (float)w->step * F(7, 0, 0)); }

static void stencil_step(world *w) {
  pass(w, far, 0);
  pass(w, near, 0);
  pass(w, local, 0);
}

TEST(nine_fields_in_three_passes_of_reach_four) {
  compare("pass far {\n"
          "  f0' = 0.25 * (f0[-4, 0] + f1[4, 0] + f2[0, -4] + f8[0, 4])\n"
          "  f1' = 0.5 * (f1[-4, 4] + f3[3, -2]) - 0.125 * f0'\n"
          "  f4' = f5[4, -4]; f5' = f4; f7' = f7 + 0.1 * laplacian(f7)\n"
          "}\n"
          "pass near {\n"
          "  f2' = f0[1, 1] > f1[-1, 0] ? f2[0, 2] : sqrt(abs(f4[-2, -3]))\n"
          "  f3' = (f3 + x - y * 0.5) / (width + height + f8[-3, 0])\n"
          "}\n"
          "pass local { f6' = min(f6, f2) + step * f7 }",
          FIELDS, 3, 4, stencil_step);
}

// ---- Repeats, long enough to be fused ----

RULE(relax) { SET(0, 0.25f * (F(0, -1, 0) + F(0, 1, 0) + F(0, 0, -1) + F(0, 0, 1)) + given * F(1, 0, 0)); }
RULE(shift) { SET(1, F(1, 1, -1) - 0.01f * F(0, 0, 0)); }

static void repeat_step(world *w) {
  for (int iteration = 0; iteration < 11; iteration++) pass(w, relax, (float)iteration);
  if (w->step % 2 == 0) pass(w, shift, 0);
}

TEST(repeated_and_occasional_passes) {
  compare("repeat 11 { pass relax { f0' = 0.25 * (f0[-1, 0] + f0[1, 0] + f0[0, -1] + f0[0, 1]) + iteration * "
          "f1 } }\n"
          "every 2 { pass shift { f1' = f1[1, -1] - 0.01 * f0 } }",
          2, 3, 1, repeat_step);
}

// ---- Sums ----

// The square of cells with this corner and side, as four quarters.
static float quadtree_sum(const world *w, int x, int y, int side) {
  if (x >= w->width || y >= w->height) return 0;
  if (side == 1) return F(0, 0, 0) - F(1, 1, 0) * 0.9f;
  const int half = side / 2;
  const float top = quadtree_sum(w, x, y, half) + quadtree_sum(w, x + half, y, half);
  return top + (quadtree_sum(w, x, y + half, half) + quadtree_sum(w, x + half, y + half, half));
}

RULE(add_sum) { SET(0, F(0, 0, 0) + given / (float)(w->width * w->height)); }
RULE(add_range) { SET(1, F(1, 0, 0) + given); }

static void sum_step(world *w) {
  pass(w, add_sum, quadtree_sum(w, 0, 0, 512));
  float low = INFINITY, high = -INFINITY;
  for (int i = 0; i < w->width * w->height; i++)
    low = fminf(low, w->now[0][i] + 3), high = fmaxf(high, w->now[1][i] - 9);
  pass(w, add_range, low + high);
}

TEST(sums_minima_and_maxima) {
  compare("pass total { f0' = f0 + mean(f0 - f1[1, 0] * 0.9) }\n"
          "pass range { f1' = f1 + (minimum(f0 + 3) + maximum(f1 - 9)) }",
          2, 2, 2, sum_step);
}

// ---- Sampling and deposits ----

static int nearest(float position) { return (int)floorf(position + 0.5f); }

static float bilinear(const world *w, int field, float px, float py) {
  const int x = (int)floorf(px), y = (int)floorf(py);
  const float across = px - (float)x, down = py - (float)y;
  const float top = F(field, 0, 0) + (F(field, 1, 0) - F(field, 0, 0)) * across;
  const float bottom = F(field, 0, 1) + (F(field, 1, 1) - F(field, 0, 1)) * across;
  return top + (bottom - top) * down;
}

RULE(fetch) {
  const float px = (float)x + 40 * F(1, 0, 0) - 20, py = (float)y - 30 * F(0, 0, 0) + 15;
  SET(0, bilinear(w, 0, px, py));
  SET(1, cell(w, 1, nearest(px), nearest(py)));
}

static void sampling_step(world *w) { pass(w, fetch, 0); }

TEST(sampling_on_and_off_the_grid) {
  compare(
      "pass fetch { let p = vec2(x + 40 * f1 - 20, y - 30 * f0 + 15); f0' = sample(f0, p); f1' = at(f1, p) }",
      2, 2, 2, sampling_step);
}

static void deposit_step(world *w) {
  static int quanta[MOST_CELLS];
  memset(quanta, 0, sizeof quanta);
  for (int i = 0; i < AGENTS; i++) {
    const int column = i % AGENTS_WIDE, row = i / AGENTS_WIDE;
    const float chance = cell(w, 1, column, row);
    const int x = land(w->edge, nearest((float)column * 3.5f - 4), w->width);
    const int y = land(w->edge, nearest(chance * 9 - 2), w->height);
    if (x >= 0 && y >= 0) quanta[y * w->width + x] += (int)fminf(fmaxf(chance * 400 - 50, 0), 255);
  }
  for (int i = 0; i < w->width * w->height; i++) w->now[0][i] += (float)quanta[i];
}

TEST(deposits_from_a_second_grid) {
  compare("grid agents 13 x 7\n"
          "pass drop on agents {\n"
          "  let chance = at(f1, cell)\n"
          "  deposit(f0, vec2(x * 3.5 - 4, chance * 9 - 2), chance * 400 - 50)\n"
          "}",
          2, 2, 1, deposit_step);
}

TEST(one_deposit_saturates_at_two_to_the_24) {
  tg_model *model =
      test_model("grid 2 x 1; grid agents 300 x 300; field f = 0\n"
                 "pass drop on agents { deposit(f, vec2(y < 219, 0), 255); deposit(f, vec2(0, 0), 0) }\n"
                 "pass more on agents { deposit(f, vec2(0, 0), 255) }");
  for (tg_backend backend = TG_BACKEND_CPU; backend <= TG_BACKEND_COMPUTE; backend++) {
    tg_sim *sim = test_sim((tg_sim_desc){.model = model, .backend = backend});
    test_step(sim, 1);
    test_expect_field(sim, "f", (float[]){81 * 300 * 255 + 0x1p24f, 219 * 300 * 255});
    tg_sim_destroy(sim);
  }
  tg_model_destroy(model);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nine_fields_in_three_passes_of_reach_four),
      cmocka_unit_test(repeated_and_occasional_passes),
      cmocka_unit_test(sums_minima_and_maxima),
      cmocka_unit_test(sampling_on_and_off_the_grid),
      cmocka_unit_test(deposits_from_a_second_grid),
      cmocka_unit_test(one_deposit_saturates_at_two_to_the_24),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
