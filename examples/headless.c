// Runs Gray-Scott with no window, checks it against the CPU, and saves a field.
#include <inttypes.h>
#include <stdio.h>
#include <twingrid.h>

enum { SIDE = 64, STEPS = 200 };

static bool run(tg_sim *sim, tg_error *error) {
  tg_verifier *verifier = tg_verifier_create(sim, NULL, error);
  const bool agrees = verifier && tg_verifier_step(verifier, STEPS, error);
  tg_verifier_destroy(verifier);

  static float values[SIDE * SIDE];
  const tg_raster field = {.width = SIDE, .height = SIDE, .values = values};
  uint64_t hash;
  if (!agrees || !tg_sim_hash(sim, &hash, error)) return false;
  printf("%016" PRIx64 " on %s and on the CPU\n", hash, tg_sim_device_name(sim));
  return tg_sim_read(sim, "b", values, SIDE * SIDE, error) && tg_raster_write("b.npy", &field, "b", error);
}

int main(void) {
  tg_error error;
  tg_model *model = tg_model_open("gray-scott", &error);
  const tg_sim_desc desc = {
      .model = model, .width = SIDE, .height = SIDE, .preset = "coral", .backend = TG_BACKEND_FRAGMENT};
  tg_sim *sim = model ? tg_sim_create(&desc, &error) : NULL;
  const bool ok = sim && run(sim, &error);
  if (!ok) fprintf(stderr, "%s\n", error.message);
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  return !ok;
}
