// Each kind of dispatch starts on a slab's interior before its halos have come, and still gets them right.
#include "compute/rig.h"

#include <stdlib.h>

enum { HALO = 3 };

// Stands in for the neighbours. They send what the CPU has in the halos.
typedef struct neighbours {
  tg_halos halos;
  const rig *rig;
  int launches_at_start;
} neighbours;

static PFNGLDISPATCHCOMPUTEPROC real_launch;
static int launches;

static void GLAD_API_PTR count_launch(GLuint x, GLuint y, GLuint z) {
  launches++;
  real_launch(x, y, z);
}

static void start(tg_halos *halos) {
  neighbours *n = (neighbours *)halos;
  n->launches_at_start = launches;
  float row[128];
  for (const tg_halo_rows *edge = halos->leaving; edge < halos->leaving + 2; edge++)
    for (int y = 0; y < edge->count; y++) {
      assert_true(tg_sim_read_rows(n->rig->cpu, 0, edge->first + y, 1, row, NULL));
      assert_memory_equal(edge->values + y * edge->pitch, row,
                          sizeof *row * (size_t)n->rig->cpu->sizes->width);
    }
}

static void finish(tg_halos *halos) {
  const rig *r = ((neighbours *)halos)->rig;
  for (const tg_halo_rows *halo = halos->arriving; halo < halos->arriving + 2; halo++)
    for (int y = 0; y < halo->count; y++)
      assert_true(tg_sim_read_rows(r->cpu, 0, halo->first + y, 1, halo->values + y * halo->pitch, NULL));
}

static void trade(tg_device *device, tg_size size, tg_shape shape) {
  if (!device->buffer_storage) test_skip("the device has no GL_EXT_buffer_storage");
  const char *source = size.depth ? "grid 8 x 8 x 8, edges wrap\nfield u = random()\n"
                                    "pass p { u' = u + 0.1 * laplacian(u) }\n"
                                  : "grid 8 x 8, edges wrap\nfield u = random()\n"
                                    "pass p { u' = u + 0.1 * laplacian(u) }\n";
  const rig r = rig_open(device, source, size, &shape);
  const int rows = HALO * (size.depth ? size.height : 1), all = tg_size_rows(r.cpu->sizes[0]);
  tg_halo_rows leaving[2] = {{.first = all - 2 * rows, .count = rows}, {.first = rows, .count = rows}};
  tg_halo_rows arriving[2] = {{.first = 0, .count = rows}, {.first = all - rows, .count = rows}};
  neighbours n = {{leaving, arriving, 2, .start = start, .finish = finish}, &r, 0};
  tg_error error;
  float *stale = calloc((size_t)rows * (size_t)size.width, sizeof *stale);
  for (int side = 0; side < 2; side++)
    assert_ok(tg_sim_write_rows(r.gpu, 0, arriving[side].first, rows, stale, &error), error);
  free(stale);

  const tg_work work = {r.model->step.stages, 1, 2, true, tg_sim_uniforms(r.gpu)};
  tg_executor *executor = tg_sim_executor(r.gpu);
  assert_ok(tg_sim_enter(r.gpu, &error), error);
  real_launch = device->gl.DispatchCompute;
  device->gl.DispatchCompute = count_launch;
  launches = 0;
  const uint64_t steps = executor->ops->dispatch_trading(executor, &work, &n.halos, &error);
  device->gl.DispatchCompute = real_launch;
  tg_sim_leave(r.gpu);
  assert_ok(steps, error);
  assert_int_equal(tg_compute_shape(executor).method, shape.method);
  assert_int_equal(n.launches_at_start > 0, shape.method != TG_METHOD_TILE);
  assert_ok(tg_sim_step(r.cpu, steps, &error), error);
  tg_sim_set_steps(r.gpu, steps);
  rig_step_and_compare(&r, 0);
  rig_step_and_compare(&r, 2); // which is over the whole grid again
  rig_close(&r);
}

TEST(a_plain_map) {
  trade(*state, (tg_size){{37, 41, 0}}, (tg_shape){.method = TG_METHOD_PLAIN});
  trade(*state, (tg_size){{9, 5, 17}}, (tg_shape){.method = TG_METHOD_PLAIN});
}

TEST(a_tile_waits) {
  trade(*state, (tg_size){{37, 41, 0}},
        (tg_shape){TG_METHOD_TILE, .rounds = 2, .lanes = 16, .thread_rows = 8, .columns = 2, .rows = 2,
                   .unroll = 1});
}

TEST(a_stream) {
  trade(*state, (tg_size){{72, 41, 0}},
        (tg_shape){TG_METHOD_STREAM, .rounds = 2, .lanes = 32, .thread_rows = 1, .columns = 1, .rows = 9,
                   .unroll = 1});
}

TEST(a_prism) {
  trade(*state, (tg_size){{20, 12, 23}},
        (tg_shape){TG_METHOD_PRISM, .rounds = 2, .lanes = 16, .thread_rows = 12, .columns = 2, .rows = 2,
                   .unroll = 1, .layers = 5});
}

TEST(a_pencil) {
  trade(*state, (tg_size){{20, 12, 23}},
        (tg_shape){TG_METHOD_PENCIL, .rounds = 1, .lanes = 8, .thread_rows = 4, .columns = 2, .rows = 1,
                   .unroll = 1, .layers = 4});
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_plain_map), cmocka_unit_test(a_tile_waits),
                                     cmocka_unit_test(a_stream), cmocka_unit_test(a_prism),
                                     cmocka_unit_test(a_pencil)};
  return cmocka_run_group_tests(tests, open_device, close_device);
}
