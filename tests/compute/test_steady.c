// Terms that no step changes are kept in hidden fields, which follow whatever else changes them.
#include "compute/private.h"
#include "compute/rig.h"
#include "support/sims.h"

// A costly condition at two offsets, and a costly number.
TEST(steady_terms_follow_the_parameters_and_the_seed) {
  tg_error error;
  const char *source = "grid 8 x 8, edges mirror\n"
                       "param radius = 9\n"
                       "field u = random()\n"
                       "field v = vec3(0)\n"
                       "fn wet(p) = distance(p, vec2(20, 14)) / radius < 1 + sin(p.x)\n"
                       "pass flow {\n"
                       "  u' = (wet(cell + 1) ? u[1, 1] : u) - (wet(cell) ? 0.5 * u[-1, 0] : 0) +\n"
                       "       noise(cell / radius) * sin(x * y)\n"
                       "}\n";
  const tg_shape shapes[] = {{TG_METHOD_PLAIN}, {TG_METHOD_TILE, 2, 16, 8, 1, 1, .unroll = 1}};
  for (int i = 0; i < TG_COUNT(shapes); i++) {
    const rig r = rig_open(*state, source, tg_flat_size(43, 29), &shapes[i]);
    assert_int_equal(tg_set_count(((tg_compute *)r.gpu->runner->executor)->usage.steady), 2);
    rig_step_and_compare(&r, 2);
    assert_ok(tg_sim_set(r.gpu, "radius", 5, &error) && tg_sim_set(r.cpu, "radius", 5, &error), error);
    rig_step_and_compare(&r, 2);
    for (int again = 0; again < 2; again++) {
      assert_ok(tg_sim_reset(r.gpu, 7, &error) && tg_sim_reset(r.cpu, 7, &error), error);
      rig_step_and_compare(&r, 2);
    }
    rig_close(&r);
  }
}

TEST(a_steady_mask_follows_its_field) {
  tg_error error;
  const char *source = "grid 8 x 8, edges clamp\n"
                       "field wall = random()\n"
                       "field u = random()\n"
                       "pass flow { u' = wall[1, 0] > 0.5 ? u : 0.5 * (u + u[1, 0]) }\n"
                       "brush flip { wall' = 1 - wall }\n";
  const rig r = rig_open(*state, source, tg_flat_size(9, 5), NULL);
  assert_int_equal(tg_set_count(((tg_compute *)r.gpu->runner->executor)->usage.steady), 1);
  rig_step_and_compare(&r, 2);
  for (tg_sim *sim = r.gpu; sim; sim = sim == r.gpu ? r.cpu : NULL)
    assert_ok(tg_sim_run(sim, &r.model->brushes[0].schedule, &error), error);
  rig_step_and_compare(&r, 2);
  for (tg_sim *sim = r.gpu; sim; sim = sim == r.gpu ? r.cpu : NULL)
    test_write(sim, "wall", (const float[45]){0});
  rig_step_and_compare(&r, 2);
  rig_close(&r);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(steady_terms_follow_the_parameters_and_the_seed),
      cmocka_unit_test(a_steady_mask_follows_its_field),
  };
  return cmocka_run_group_tests(tests, open_device, close_device);
}
