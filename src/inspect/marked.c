#include "inspect/marked.h"

#include "lang/lang.h"

#include <stdlib.h>

static tg_value drop_mark(tg_builder *builder, const tg_instruction *in, void *context) {
  (void)builder, (void)context;
  if (!tg_op_is(in->op, TG_MARK)) return -1;
  return in->operand[in->op == TG_OP_SUSPECT];
}

typedef struct unmarking {
  tg_marked *marked;
  unsigned phone;
  bool has_mediump;
  tg_error *error;
} unmarking;

// A grid that is always 1 x 1 stands for a host's variable, such as the time, and not for a buffer.
static bool is_buffer(const tg_model *model, int grid) {
  uint32_t bits;
  for (int axis = 0; axis < tg_grid_axes(model, grid); axis++)
    if (!tg_kernel_constant_output(&model->grids[grid].size, axis, &bits) || bits != tg_bits(1)) return true;
  return grid == 0;
}

static bool unmark(void *context, const char *kind, const char *name, const tg_schedule *schedule) {
  unmarking *u = context;
  tg_model *model = u->marked->model;
  for (tg_stage *stage = schedule->stages; stage < schedule->stages + schedule->count; stage++) {
    if (tg_stage_is_block(stage)) {
      if (!unmark(context, kind, name, &stage->body)) return false;
      continue;
    }
    tg_kernel *kept = &u->marked->kernels[stage->id];
    if (!kept->code) {
      *kept = stage->kernel;
      u->has_mediump |= tg_kernel_next(kept, TG_OP_MEDIUMP, NULL) != NULL;
      const tg_model *state = stage->kind == TG_STAGE_MAP && is_buffer(model, stage->grid) ? model : NULL;
      if (u->phone && !tg_round_for_phone(kept, u->phone, state, &model->arena, u->error)) return false;
    }
    if (!tg_kernel_rewrite(kept, drop_mark, NULL, &model->arena, &stage->kernel, u->error) ||
        !tg_kernel_flatten(&stage->kernel, &model->arena, u->error))
      return false;
  }
  return true;
}

bool tg_marked_compile(tg_marked *marked, const tg_model *model, unsigned phone, tg_error *error) {
  *marked = (tg_marked){.model = tg_model_vary(model, (tg_variant){.annotate = true}, error)};
  if (!marked->model) return false;
  marked->kernels = TG_NEW(&marked->model->arena, tg_kernel, marked->model->stage_count);
  if (!marked->kernels) return tg_fail_memory(error);
  unmarking u = {.marked = marked, .phone = phone, .error = error};
  if (!tg_model_each_schedule(marked->model, unmark, &u)) return false;
  marked->model->annotated = false;
  // Rounding turns a large number into an infinity, wherever it is stored.
  for (int i = 0; phone && i < marked->model->state_count; i++) marked->model->fields[i].hides_nan = true;
  return phone != TG_PHONE_MEDIUMP || u.has_mediump ||
         tg_fail(error, TG_ERROR_INPUT,
                 "%s has no mediump or lowp value, so a phone works it out in 32 bits; its buffers may still "
                 "be 'half' or '8-bit'",
                 model->name);
}

bool tg_marked_open(tg_marked *marked, const tg_sim *like, tg_error *error) {
  if (like->shader_count)
    return tg_fail(
        error, TG_ERROR_INPUT,
        "a shader that stands in for pass '%s' runs only on the driver; open it as a model instead",
        like->shaders->pass);
  tg_sim_recipe recipe;
  tg_sim_recipe_of(&recipe, like);
  recipe.desc.model = marked->model;
  recipe.desc.backend = TG_BACKEND_CPU;
  recipe.desc.device = NULL;
  recipe.desc.cpu_code = TG_CPU_CODE_INTERPRETER; // a probe's stage and parameters are not the model's own
  recipe.options.deferred = true;
  marked->sim = tg_sim_create_with(&recipe.desc, recipe.options, error);
  return marked->sim;
}

bool tg_marked_copy(tg_marked *marked, tg_sim *sim, unsigned phone, tg_error *error) {
  return tg_marked_compile(marked, sim->model, phone, error) && tg_marked_open(marked, sim, error) &&
         tg_sim_copy(marked->sim, sim, error);
}

void tg_marked_close(tg_marked *marked) {
  tg_sim_destroy(marked->sim);
  tg_model_destroy(marked->model);
  *marked = (tg_marked){0};
}

bool tg_marked_draw(const tg_marked *marked, tg_error *error) {
  return !tg_model_is_raw(marked->model) || tg_sim_run(marked->sim, &marked->model->views->schedule, error);
}

tg_model *tg_phone_model(const tg_model *model, unsigned phone, tg_error *error) {
  tg_marked marked;
  if (tg_marked_compile(&marked, model, phone, error)) return marked.model;
  tg_marked_close(&marked);
  return NULL;
}

bool tg_step_with_inputs(tg_sim *sim, uint64_t steps, const tg_inputs *inputs, size_t *next,
                         tg_error *error) {
  for (; inputs && *next < inputs->count; ++*next) {
    const tg_input *input = &inputs->items[*next];
    if (input->kind == TG_INPUT_RESET)
      return tg_fail(error, TG_ERROR_INPUT, "the recording restarts at step %llu; give one that does not",
                     (unsigned long long)input->step);
    const uint64_t wait = input->step - tg_sim_steps(sim);
    if (wait > steps) break;
    if (!tg_sim_step(sim, wait, error) || !tg_sim_apply(sim, input, error)) return false;
    steps -= wait;
  }
  return tg_sim_step(sim, steps, error);
}

/* ---- What the reports share ---- */

tg_excerpt tg_excerpt_of(const tg_model *model, tg_line place) {
  const char *at = place.line ? tg_model_part(model, place.part).text : "";
  for (int line = 1; *at && line < place.line; at++) line += *at == '\n';
  at += strspn(at, " \t");
  tg_excerpt excerpt = {{0}};
  const size_t room = sizeof excerpt.text - sizeof "...", whole = strcspn(at, "\r\n");
  size_t length = whole < room ? whole : room;
  while (length && length < whole && (at[length] & 0xc0) == 0x80) length--; // not within a character
  for (size_t i = 0; i < length; i++) excerpt.text[i] = (char)((unsigned char)at[i] < ' ' ? ' ' : at[i]);
  if (length < whole) memcpy(excerpt.text + length, "...", sizeof "...");
  return excerpt;
}

void tg_json_line(tg_json *json, const tg_model *model, tg_line place) {
  tg_json_int(json, "part", place.part);
  tg_json_string(json, "source", tg_model_part(model, place.part).name);
  tg_json_int(json, "line", place.line);
}

void tg_json_cell(tg_json *json, const tg_sim *sim, int grid, size_t cell) {
  for (int axis = 0; axis < tg_grid_axes(sim->model, grid); axis++)
    tg_json_int(json, (const char[]){tg_axis_letter(axis), 0},
                tg_cell_coordinate(sim->sizes[grid], cell, axis));
}

const char *tg_keep_answer(tg_sim *sim, bool ok, tg_text *text, tg_json *json, tg_error *error) {
  free(sim->answer);
  tg_json_string(json, "text", text->data ? text->data : "");
  tg_json_end(json);
  sim->answer = ok && (!text->failed || tg_fail_memory(error)) ? tg_json_take(json, error) : NULL;
  tg_json_free(json);
  tg_text_free(text);
  return sim->answer;
}
