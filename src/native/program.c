// Writes a whole model as one C file: its kernels, as the CPU back end compiles them; tables of its stages,
// fields and parameters; and runtime/program.h, which runs those as sim/ would.
#include "native/private.h"

enum { MOST_DATA_VALUES = 1 << 20 }; // each takes a dozen bytes of C

typedef struct listed {
  const tg_stage *stages;
  int count;
} listed;

typedef struct emitter {
  tg_text out;
  tg_arena arena;
  tg_hoisting hoisting;
  const tg_model *model; // the hoisting's
  const tg_size *sizes;
  bool *written; // by stage id
  listed *lists; // the schedules that have been written; a solve may run one in several places
  int list_count, block_count;
  tg_field_set used;
  uint64_t scratch_values;
  bool reads_time;
  tg_error *error;
} emitter;

typedef struct label {
  char text[64];
} label;

// As a C string, with no character that could end it, or a comment round it.
static void put_string(tg_text *out, const char *text) {
  tg_text_printf(out, "\"");
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    tg_text_printf(out, *c < ' ' || *c > '~' || strchr("\"\\?", *c) ? "\\%03o" : "%c", *c);
  tg_text_printf(out, "\"");
}

// A file of runtime/, with the model's name for each MODEL.
static void paste_named(emitter *e, const char *file) {
  tg_text text = {0};
  tg_c_paste(&text, file);
  const char *at = text.failed ? "" : text.data;
  const char *base = strrchr(e->model->name, '/');
  char stem[64];
  base = base ? base + 1 : e->model->name;
  tg_format(stem, sizeof stem, "%.*s", (int)strcspn(base, "."), base);
  const tg_c_name name = tg_c_name_of(stem);
  for (const char *found; (found = strstr(at, "MODEL_")); at = found + strlen("MODEL"))
    tg_text_printf(&e->out, "%.*s%s", (int)(found - at), at, name.text);
  tg_text_printf(&e->out, "%s", at);
  e->out.failed |= text.failed;
  tg_text_free(&text);
}

static label function_of(const tg_stage *stage) {
  label name;
  tg_format(name.text, sizeof name.text, "stage%d_%s", stage->id, tg_c_name_of(stage->name).text);
  return name;
}

static bool write_kernel(emitter *e, const tg_stage *stage) {
  if (e->written[stage->id]) return true;
  e->written[stage->id] = true;
  if (e->hoisting.stages[stage->id]) stage = e->hoisting.stages[stage->id];
  const tg_kernel *kernel = &stage->kernel;
  const uint64_t values = (uint64_t)kernel->output_count * tg_size_cells(e->sizes[stage->grid]);
  if (stage->kind != TG_STAGE_MAP && values > e->scratch_values) e->scratch_values = values;
  e->used = tg_set_union(e->used, tg_access_fields(tg_kernel_access(kernel)));
  TG_EACH_OP (in, kernel, TG_OP_CLOCK) e->reads_time |= in->index != TG_CLOCK_SHORT_STEP;
  tg_text_printf(&e->out, "// ---- ");
  put_string(&e->out, stage->name);
  tg_text_printf(&e->out, stage->line ? ", from line %d ----\n\n" : " ----\n\n", stage->line);
  if (!tg_c_write_stage(&e->out, function_of(stage).text, e->model, e->sizes, stage, false, e->error))
    return false;
  tg_text_printf(&e->out, "static const int targets%d[] = {", stage->id);
  for (int i = 0; i < kernel->output_count; i++)
    tg_text_printf(&e->out, "%s%d", i ? ", " : "", kernel->outputs[i].target);
  tg_text_printf(&e->out, "%s};\n\n", kernel->output_count ? "" : "0");
  return true;
}

static int write_schedule(emitter *e, const tg_schedule *schedule);

// Writes what a block needs, and adds its row to `rows`.
static bool write_block(emitter *e, const tg_stage *block, tg_text *rows) {
  const int body = write_schedule(e, &block->body), number = e->block_count++;
  const tg_stage formula = {.name = block->name, .grid = -1, .kernel = block->count};
  label function;
  tg_format(function.text, sizeof function.text, "count%d", number);
  if (body < 0 || !tg_c_write_stage(&e->out, function.text, e->model, e->sizes, &formula, false, e->error))
    return false;
  const bool every = block->kind == TG_STAGE_EVERY, ends = !every && block->until >= 0;
  tg_text_printf(rows, "    {.kind = %s, .run = %s, .body = stages%d, .counter = %d, .last = %d, .until = %d",
                 every ? "EVERY" : "REPEAT", function.text, body, number, block->last,
                 ends ? block->until : -1);
  tg_text_printf(rows, ends ? ", .failures = failures%d},\n" : "},\n", number);
  if (!ends) return true;
  static const char *const unstable[] = {"a 'repeat until stable' was still changing after its last round",
                                         NULL};
  tg_text_printf(&e->out, "static const char *const failures%d[] = {\n", number);
  for (const char *const *failure = block->failures ? block->failures : unstable; *failure; failure++) {
    tg_text_printf(&e->out, "    ");
    put_string(&e->out, *failure);
    tg_text_printf(&e->out, ",\n");
  }
  tg_text_printf(&e->out, "    NULL};\n\n");
  return true;
}

// Gives the N of the array `stagesN`, or -1.
static int write_schedule(emitter *e, const tg_schedule *schedule) {
  static const char *const folds[] = {"SUM", "LEAST", "GREATEST"};
  const listed wanted = {schedule->stages, schedule->count};
  for (int i = 0; i < e->list_count; i++)
    if (e->lists[i].stages == wanted.stages && e->lists[i].count == wanted.count) return i;
  tg_text rows = {0};
  bool ok = true;
  for (int i = 0; ok && i < schedule->count; i++) {
    const tg_stage *stage = &schedule->stages[i];
    ok = tg_stage_is_block(stage) ? write_block(e, stage, &rows) : write_kernel(e, stage);
    if (tg_stage_is_block(stage)) continue;
    const char *kind = stage->kind == TG_STAGE_MAP       ? "MAP"
                       : stage->kind == TG_STAGE_SCATTER ? "SCATTER"
                                                         : folds[stage->fold];
    tg_text_printf(&rows, "    {.kind = %s, .run = %s, .grid = %d, .outputs = %d, .targets = targets%d},\n",
                   kind, function_of(stage).text, stage->grid, stage->kernel.output_count, stage->id);
  }
  listed *added = ok && !rows.failed ? TG_PUSH(&e->arena, e->lists, e->list_count) : NULL;
  if (added) {
    *added = wanted;
    tg_text_printf(&e->out, "static const stage stages%d[] = {\n%s    {.kind = END}};\n\n", e->list_count - 1,
                   rows.size ? rows.data : "");
  } else if (ok) {
    tg_fail_memory(e->error);
  }
  tg_text_free(&rows);
  return added ? e->list_count - 1 : -1;
}

static bool write_named(emitter *e, const char *name, const tg_schedule *schedule) {
  const int number = write_schedule(e, schedule);
  tg_text_printf(&e->out, "static const stage *const %s = stages%d;\n\n", name, number);
  return number >= 0;
}

static bool write_data(emitter *e, int index) {
  const tg_field *field = &e->model->fields[index];
  const size_t count = tg_size_cells(field->data_size);
  if (count > MOST_DATA_VALUES)
    return tg_fail(e->error, TG_ERROR_INPUT, "the data of '%s' has %zu values, and the limit is %d",
                   field->name, count, MOST_DATA_VALUES);
  tg_text_printf(&e->out, "static const float data%d[] = {", index);
  for (size_t i = 0; i < count; i++) {
    if (!tg_bits_finite(tg_bits(field->data[i])))
      return tg_fail(e->error, TG_ERROR_INPUT, "the data of '%s' is not finite", field->name);
    tg_text_printf(&e->out, "%s%s,", i % 8 ? " " : "\n    ", tg_c_float(tg_flush(field->data[i])).text);
  }
  tg_text_printf(&e->out, "};\n\n");
  return true;
}

static bool write_fields(emitter *e) {
  const tg_model *model = e->model;
  int initial[TG_MAX_FIELDS] = {0};
  for (int i = 0; i < model->state_count; i++)
    if (model->fields[i].data ? !write_data(e, i) : (initial[i] = write_schedule(e, &model->initial[i])) < 0)
      return false;
  tg_text_printf(&e->out, "static const field_row fields[] = {\n");
  for (int i = 0; i < model->field_count; i++) {
    const tg_field *field = &model->fields[i];
    const bool state = i < model->state_count;
    tg_text_printf(&e->out, "    {.name = ");
    put_string(&e->out, field->name);
    tg_text_printf(&e->out, ", .grid = %d", state || tg_set_has(&e->used, i) ? field->grid : -1);
    if (field->raw) tg_text_printf(&e->out, ", .raw = 1");
    if (field->carry) tg_text_printf(&e->out, ", .carry = %d", field->carry);
    if (state && field->data)
      tg_text_printf(&e->out, ", .data = data%d, .data_size = {%d, %d, %d}", i, field->data_size.width,
                     field->data_size.height, tg_size_layers(field->data_size));
    else if (state)
      tg_text_printf(&e->out, ", .initial = stages%d", initial[i]);
    tg_text_printf(&e->out, "},\n");
  }
  tg_text_printf(&e->out, "    {.name = NULL}};\n\n");
  return true;
}

// The library moves the time's origin when the step changes, and the file does not.
static const char *kind_of_parameter(const emitter *e, int index) {
  if (e->model->params[index].sizes_grid) return "SIZES_A_GRID";
  TG_EACH_OP (in, &e->model->timestep, TG_OP_PARAM)
    if ((int)in->index == index && e->reads_time) return "SETS_THE_TIME";
  return "FREE";
}

static void write_tables(emitter *e, const float *params) {
  const tg_model *model = e->model;
  tg_text *out = &e->out;
  tg_text_printf(out, "static const parameter_row parameters[] = {\n");
  for (int i = 0; i < model->param_count; i++) {
    tg_text_printf(out, "    {");
    put_string(out, model->params[i].name);
    tg_text_printf(out, ", %s, %s},\n", tg_c_float(params[i]).text, kind_of_parameter(e, i));
  }
  tg_text_printf(out, "    {.name = NULL}};\n\nstatic const grid_row grids[] = {");
  for (int i = 0; i < model->grid_count; i++)
    tg_text_printf(out, "%s{{%d, %d, %d}}", i ? ", " : "", e->sizes[i].width, e->sizes[i].height,
                   tg_size_layers(e->sizes[i]));
  tg_text_printf(out, "};\n\nenum { FIELDS = %d, STATE_FIELDS = %d, PARAMETERS = %d, BLOCKS = %d };\n",
                 model->field_count, model->state_count, model->param_count, e->block_count);
  tg_text_printf(out, "#define SCRATCH_VALUES %lluull\n#define DEFAULT_STEPS %lluull\n\n",
                 (unsigned long long)e->scratch_values, (unsigned long long)model->default_steps);
}

static bool write_file(emitter *e, const float *params) {
  const tg_model *model = e->model;
  if (!(e->written = TG_NEW(&e->arena, bool, model->stage_count + 1))) return tg_fail_memory(e->error);
  tg_text_printf(&e->out, "// ");
  put_string(&e->out, model->title && *model->title ? model->title : model->name);
  tg_text_printf(&e->out, " on a grid of %s, from `twingrid emit --c`.\n", tg_size_spell(e->sizes[0]).text);
  paste_named(e, "interface.h");
  tg_c_paste(&e->out, "call.h");
  tg_c_paste(&e->out, "lanes.h");
  tg_c_paste(&e->out, "cells.h");
  tg_c_paste(&e->out, "tables.h");
  if (!write_named(e, "the_step", &model->step) || !write_named(e, "steady_terms", &e->hoisting.fill) ||
      !write_named(e, "the_tables", &model->tables) || !write_named(e, "the_setup", &model->setup) ||
      !write_fields(e))
    return false;
  write_tables(e, params);
  paste_named(e, "program.h");
  return true;
}

char *tg_native_program(const tg_model *model, const tg_size *sizes, const float *params, tg_error *error) {
  emitter e = {.sizes = sizes, .error = error};
  e.model = &e.hoisting.model;
  const bool ok = tg_native_hoist(&e.hoisting, model, sizes, &e.arena, error) && write_file(&e, params);
  tg_arena_free(&e.arena);
  if (ok) return tg_text_take(&e.out, error);
  tg_text_free(&e.out);
  tg_error_prefix(error, "the model cannot be written as C: ");
  if (error && error->status == TG_ERROR_DEVICE) error->status = TG_ERROR_INPUT; // no device is at fault
  return NULL;
}
