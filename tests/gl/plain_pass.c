// Times Gray-Scott as a plain one-step RGBA32F pass, written by hand with no care for exactness, and then on
// the fragment back end. Prints both as JSON, in cell-steps a second.
//
//   gl.plain_pass [SIDE [STEPS]]
#include "base/clock.h"
#include "gl/draw.h"

#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 5, WARM_UP = 12 };

static const char shader[] =
    "#version 300 es\n"
    "precision highp float;\n"
    "precision highp int;\n"
    "uniform highp sampler2D state;\n"
    "uniform int side;\n"
    "uniform vec2 rates;\n"
    "out vec4 next;\n"
    "vec2 at(int x, int y) { return texelFetch(state, (ivec2(gl_FragCoord.xy) + ivec2(x, y)) & side - 1, "
    "0).xy; }\n"
    "void main() {\n"
    "  vec2 c = at(0, 0), sum = at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4.0 * c;\n"
    "  float abb = c.x * c.y * c.y;\n"
    "  vec2 reaction = vec2(rates.x * (1.0 - c.x) - abb, abb - (rates.x + rates.y) * c.y);\n"
    "  next = vec4(c + vec2(0.2097, 0.105) * sum + reaction, 0, 0);\n"
    "}\n";

typedef struct contest {
  tg_device *device;
  tg_sim *sim;
  tg_program program;
  tg_texture textures[2];
  tg_target targets[2];
  int side;
} contest;

static bool step_plain(contest *c, int steps, tg_error *error) {
  const tg_uniform uniforms[] = {TG_INTS("side", c->side), TG_FLOATS("rates", 0.026f, 0.051f)};
  for (int i = 0; i < steps; i++) {
    const tg_binding state = {.name = "state", .texture = c->textures[i % 2].id};
    const tg_draw_desc draw = {.program = &c->program,
                               .target = &c->targets[1 - i % 2],
                               .textures = &state,
                               .texture_count = 1,
                               .uniforms = uniforms,
                               .uniform_count = 2};
    if (!tg_draw(c->device, &draw, error)) return false;
  }
  float texel[4];
  return tg_target_read(c->device, &c->targets[steps % 2], (tg_rect){0, 0, 1, 1}, texel, error);
}

static bool step_ours(contest *c, int steps, tg_error *error) {
  return tg_sim_step(c->sim, (uint64_t)steps, error) && tg_sim_finish(c->sim, error);
}

// Both start from the model's initial state.
static bool set_up_plain(contest *c, tg_error *error) {
  const size_t cells = (size_t)c->side * (size_t)c->side;
  float *field = malloc(cells * sizeof *field), *texels = calloc(4 * cells, sizeof *texels);
  bool ok = (field && texels) || tg_fail_memory(error);
  for (int channel = 0; ok && channel < 2; channel++) {
    ok = tg_sim_read(c->sim, channel ? "b" : "a", field, cells, error);
    for (size_t i = 0; ok && i < cells; i++) texels[4 * i + channel] = field[i];
  }
  for (int i = 0; ok && i < 2; i++) {
    c->textures[i] = (tg_texture){.format = GL_RGBA32F, .width = c->side, .height = c->side};
    ok = tg_texture_create(c->device, &c->textures[i], texels, error) &&
         tg_target_create(c->device, &c->targets[i], &c->textures[i], 1, NULL, error);
  }
  free(field);
  free(texels);
  return ok && tg_program_create(c->device, &c->program, NULL, shader, error);
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool race(contest *c, int steps, tg_error *error) {
  bool (*const step[])(contest *, int, tg_error *) = {step_plain, step_ours};
  double rates[2][RUNS];
  if (!step_plain(c, WARM_UP, error) || !step_ours(c, WARM_UP, error)) return false;
  for (int i = 0; i < 2 * RUNS; i++) {
    const double start = tg_seconds();
    if (!step[i % 2](c, steps, error)) return false;
    rates[i % 2][i / 2] = (double)c->side * c->side * steps / (tg_seconds() - start);
  }
  tg_text name = {0};
  tg_text_json_string(&name, tg_device_name(c->device));
  printf("{\"device\":%s,\"side\":%d,\"steps\":%d", name.failed ? "null" : name.data, c->side, steps);
  tg_text_free(&name);
  for (int i = 0; i < 2; i++) {
    qsort(rates[i], RUNS, sizeof rates[i][0], ascending);
    printf(",\"%s\":{\"median\":%.4g,\"low\":%.4g,\"high\":%.4g}", i ? "fragment" : "plain",
           rates[i][RUNS / 2], rates[i][0], rates[i][RUNS - 1]);
  }
  printf(",\"ratio\":%.3g}\n", rates[1][RUNS / 2] / rates[0][RUNS / 2]);
  return true;
}

int main(int argc, char **argv) {
  contest c = {.side = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1024};
  const int steps = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 240;
  if (c.side < 1 || c.side & (c.side - 1) || steps < 1) {
    fputs("usage: gl.plain_pass [SIDE [STEPS]], where SIDE is a power of two\n", stderr);
    return 2;
  }
  tg_error error;
  tg_model *model = tg_model_open("gray-scott", &error);
  c.device = model ? tg_device_create(NULL, &error) : NULL;
  const tg_sim_desc desc = {.model = model,
                            .width = c.side,
                            .height = c.side,
                            .preset = "chaos",
                            .backend = TG_BACKEND_FRAGMENT,
                            .device = c.device};
  c.sim = c.device ? tg_sim_create(&desc, &error) : NULL;
  bool ok = c.sim && tg_device_enter(c.device, &error);
  if (ok) {
    ok = set_up_plain(&c, &error) && race(&c, steps, &error);
    tg_program_free(c.device, &c.program);
    tg_device_leave(c.device);
  }
  if (!ok) fprintf(stderr, "%s\n", error.message);
  tg_sim_destroy(c.sim);
  tg_device_destroy(c.device);
  tg_model_destroy(model);
  return ok ? 0 : 3;
}
