// Finds the fastest spelling of the arithmetic that a device runs exactly. It starts from a hopeful one, runs
// hard cases through the same emitter that models use, and gives up whatever the results contradict.
#include "base/base.h"
#include "gl/draw.h"
#include "gl/probe_private.h"

#include <stdlib.h>
#include <string.h>

enum { GROUPS = TG_PROBE_RESULTS / 4, GROUP_SIZE = 64 };

typedef struct prober {
  tg_device *device;
  tg_shader_kind kind;
  tg_arena arena;
  tg_kernel kernel;
  tg_probe_check checks[TG_PROBE_RESULTS];
  uint32_t *bits; // of each instruction, on the CPU
  tg_texture input, output;
  tg_target target;
  GLuint buffer;
  uint32_t cases[TG_PROBE_CASES][4], results[GROUPS][TG_PROBE_CASES][4];
  char faults[TG_TOPIC_COUNT][160]; // the first of each topic, or empty
} prober;

static void write_operand(void *context, tg_text *out, const tg_instruction *instruction, tg_value value,
                          const char *a, const char *b) {
  (void)context, (void)value, (void)a, (void)b;
  tg_text_printf(out, "operands.%c", "xyz"[instruction->index]);
}

static void write_result(void *context, tg_text *out, int output, const char *expression) {
  (void)context;
  tg_text_printf(out, "if (group == %d) result.%c = %s;", output / 4, "xyzw"[output % 4], expression);
}

static bool make_program(prober *p, tg_glsl_style style, tg_program *program, tg_error *error) {
  const bool compute = TG_NATIVE_GL && p->kind == TG_SHADER_COMPUTE;
  tg_glsl glsl = {.style = style};
  tg_text body = {0}, text = {0};
  tg_glsl_kernel(
      &glsl, &body,
      &(tg_glsl_desc){.kernel = &p->kernel, .indent = 2, .leaf = write_operand, .store = write_result});
  tg_shader_prelude(&text, style.precise ? 320 : compute ? 310 : 300, NULL);
  tg_glsl_helpers(&glsl, &text);
  tg_text_printf(&text, "uvec4 evaluate(vec4 operands, int group) {\n  vec4 result = vec4(0);\n%s",
                 body.failed ? "" : body.data);
  tg_text_printf(&text, "  return floatBitsToUint(result);\n}\n");
  tg_shader_include(&text, compute ? "probe/arithmetic.comp" : "probe/arithmetic.frag");
  text.failed |= body.failed;
  tg_text_free(&body);
  char *source = tg_text_take(&text, error);
  const bool ok = source && (compute ? tg_program_create_compute(p->device, program, source, error)
                                     : tg_program_create(p->device, program, NULL, source, error));
  free(source);
  return ok;
}

static bool run_fragment(prober *p, const tg_program *program, tg_error *error) {
  const tg_binding cases = {.name = "cases", .texture = p->input.id};
  const tg_draw_desc draw = {
      .program = program, .target = &p->target, .textures = &cases, .texture_count = 1};
  return tg_draw(p->device, &draw, error) &&
         tg_target_read(p->device, &p->target, (tg_rect){0}, p->results, error);
}

static bool run_compute(prober *p, const tg_program *program, tg_error *error) {
  const GladGLES2Context *gl = &p->device->gl;
  memset(p->results, 0, sizeof p->results);
  gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, p->buffer);
  gl->BufferData(GL_SHADER_STORAGE_BUFFER, sizeof p->results, p->results, GL_STREAM_READ);
  gl->ActiveTexture(GL_TEXTURE0);
  gl->BindTexture(GL_TEXTURE_2D, p->input.id);
  gl->BindSampler(0, 0);
  gl->UseProgram(program->id);
  gl->DispatchCompute(TG_PROBE_CASES / GROUP_SIZE, GROUPS, 1);
  gl->MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  const void *mapped = gl->MapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, sizeof p->results, GL_MAP_READ_BIT);
  if (mapped) {
    memcpy(p->results, mapped, sizeof p->results);
    gl->UnmapBuffer(GL_SHADER_STORAGE_BUFFER);
  }
  return tg_device_check(p->device, "running a compute shader", error) &&
         (mapped || tg_fail(error, TG_ERROR_DEVICE, "the read-back failed: a buffer could not be mapped"));
}

static bool is_tiny(uint32_t bits) { return (bits & ~TG_SIGN_BIT) <= 0x00800000u; }

// Puts a wrong result down to underflow or to a NaN where either came into it.
static tg_probe_topic blame(tg_probe_topic topic, const uint32_t *operands, uint32_t wanted, uint32_t got) {
  if (topic != TG_TOPIC_PRECISION && topic != TG_TOPIC_FUSING) return topic;
  if (is_tiny(wanted) && is_tiny(got)) return TG_TOPIC_UNDERFLOW;
  return tg_bits_finite(operands[0]) && tg_bits_finite(operands[1]) ? topic : TG_TOPIC_NAN;
}

static void judge_case(prober *p, int index) {
  const uint32_t *operands = p->cases[index];
  uint32_t *bits = p->bits;
  for (int i = 0; i < p->kernel.length; i++) {
    const tg_instruction *in = &p->kernel.code[i];
    bits[i] = in->op == TG_OP_CONST ? in->index
              : in->op == TG_OP_LOAD
                  ? operands[in->index]
                  : tg_evaluate(in->op, bits[in->operand[0]], bits[in->operand[1]], bits[in->operand[2]]);
  }
  for (int i = 0; i < TG_PROBE_RESULTS; i++) {
    const uint32_t wanted = tg_canonical_bits(bits[p->kernel.outputs[i].value]);
    const uint32_t got = tg_canonical_bits(p->results[i / 4][index][i % 4]);
    if (got == wanted) continue;
    char *fault = p->faults[blame(p->checks[i].topic, operands, wanted, got)];
    if (!*fault)
      tg_format(fault, sizeof p->faults[0],
                "%s gives 0x%08x, not 0x%08x, for a, b, c = 0x%08x, 0x%08x, 0x%08x", p->checks[i].formula,
                got, wanted, operands[0], operands[1], operands[2]);
  }
}

// Fills p->faults. False if the shader could not run at all.
static bool try_style(prober *p, tg_glsl_style style, int batches, tg_error *error) {
  memset(p->faults, 0, sizeof p->faults);
  tg_program program = {0};
  bool ok = make_program(p, style, &program, error);
  for (int batch = 0; ok && batch < batches; batch++) {
    tg_probe_cases(batch, p->cases);
    tg_texture_write(p->device, &p->input, 0, 1, p->cases);
    ok = (TG_NATIVE_GL && p->kind == TG_SHADER_COMPUTE ? run_compute : run_fragment)(p, &program, error);
    for (int i = 0; ok && i < TG_PROBE_CASES; i++) judge_case(p, i);
  }
  tg_program_free(p->device, &program);
  return ok;
}

// A sample cannot prove a division that is wrong once in a million, nor that a compiler always honours
// `precise`. So each is tried only where there is other reason to believe in it.
static tg_glsl_style hopeful_style(const tg_device *device, tg_shader_kind kind) {
  const bool nvidia = device->version >= 32 && strstr(device->vendor, "NVIDIA");
  return (tg_glsl_style){.precise = nvidia,
                         .fma = nvidia,
                         .flush = kind == TG_SHADER_COMPUTE && strstr(device->name, "llvmpipe"),
                         .native_divide = device->software,
                         .native_sqrt = device->software,
                         .native_min_max = true};
}

static bool give_up(bool *hope) {
  const bool had = *hope;
  *hope = false;
  return had;
}

// Changes the style to avoid a fault. False if nothing is left to try.
static bool retreat(const prober *p, bool ran, tg_glsl_style *style) {
  const char(*faults)[sizeof p->faults[0]] = p->faults;
  if (ran && *faults[TG_TOPIC_UNDERFLOW] && !style->flush) {
    style->flush = true;
    style->precise = style->fma = false;
    return true;
  }
  bool changed = false;
  if (*faults[TG_TOPIC_MIN_MAX]) changed |= give_up(&style->native_min_max);
  if (*faults[TG_TOPIC_DIVISION]) changed |= give_up(&style->native_divide) || give_up(&style->fma);
  if (*faults[TG_TOPIC_SQRT]) changed |= give_up(&style->native_sqrt) || give_up(&style->fma);
  if (!ran || *faults[TG_TOPIC_PRECISION] || *faults[TG_TOPIC_FUSING] || *faults[TG_TOPIC_NAN]) {
    changed |= give_up(&style->precise);
    style->fma = false;
  }
  return changed;
}

static const char *method(tg_probe_topic topic, tg_glsl_style style) {
  const bool native = topic == TG_TOPIC_DIVISION ? style.native_divide : style.native_sqrt;
  switch (topic) {
  case TG_TOPIC_PRECISION: return "sums, products and integers keep all 32 bits";
  case TG_TOPIC_FUSING:
    return style.precise ? "nothing is fused or reordered, under `precise`"
                         : "nothing is fused or reordered, with fences";
  case TG_TOPIC_UNDERFLOW:
    return style.flush ? "our code flushes subnormals" : "the device flushes subnormals";
  case TG_TOPIC_NAN:
    return style.native_min_max ? "NaNs and infinities follow the rules"
                                : "NaNs and infinities follow the rules, with our own min and max";
  default:
    return native      ? "the device's own is correctly rounded"
           : style.fma ? "correctly rounded, by fused multiply-adds"
                       : "correctly rounded, by integer remainders";
  }
}

static const char *const stage_names[] = {"precision", "fusing", "underflow", "nan", "division", "sqrt"};

static bool note_results(const prober *p, tg_glsl_style style, tg_probe_report *report) {
  bool exact = true;
  for (int topic = 0; topic < TG_COUNT(stage_names); topic++) {
    const char *fault = p->faults[topic];
    if (topic == TG_TOPIC_NAN && !*fault) fault = p->faults[TG_TOPIC_MIN_MAX];
    tg_probe_note(report, p->kind, stage_names[topic], *fault ? TG_PROBE_FAIL : TG_PROBE_PASS, "%s",
                  *fault ? fault : method(topic, style));
    exact &= !*fault;
  }
  return exact;
}

static bool prepare(prober *p, tg_device *device, tg_shader_kind kind, tg_error *error) {
  p->device = device;
  p->kind = kind;
  p->input = (tg_texture){.format = GL_RGBA32UI, .width = TG_PROBE_CASES, .height = 1};
  p->output = (tg_texture){.format = GL_RGBA32UI, .width = TG_PROBE_CASES, .height = GROUPS};
  if (!tg_probe_kernel(&p->arena, &p->kernel, p->checks, error)) return false;
  p->bits = TG_NEW(&p->arena, uint32_t, p->kernel.length);
  if (!p->bits) return tg_fail_memory(error);
  if (!tg_texture_create(device, &p->input, NULL, error)) return false;
  if (kind == TG_SHADER_FRAGMENT)
    return tg_texture_create(device, &p->output, NULL, error) &&
           tg_target_create(device, &p->target, &p->output, 1, NULL, error);
  device->gl.GenBuffers(1, &p->buffer);
  return true;
}

static void release(prober *p) {
  if (!p) return;
  if (p->buffer) p->device->gl.DeleteBuffers(1, &p->buffer);
  tg_target_free(p->device, &p->target);
  tg_texture_free(p->device, &p->output);
  tg_texture_free(p->device, &p->input);
  tg_arena_free(&p->arena);
  free(p);
}

bool tg_probe_arithmetic(tg_device *device, tg_shader_kind kind, int batches, tg_probe_report *report,
                         tg_glsl_style *style) {
  const bool compute = kind == TG_SHADER_COMPUTE;
  if (compute && device->version < 31) {
    tg_probe_note(report, kind, "dispatch", TG_PROBE_SKIPPED,
                  "compute shaders need OpenGL ES 3.1 or OpenGL 4.3");
    return false;
  }
  tg_error why;
  prober *p = calloc(1, sizeof *p);
  bool ran = p ? prepare(p, device, kind, &why) : tg_fail_memory(&why), exact = false;
  *style = hopeful_style(device, kind);
  if (ran) {
    do ran = try_style(p, *style, batches, &why);
    while (retreat(p, ran, style));
  }
  if (ran) {
    if (compute)
      tg_probe_note(report, kind, "dispatch", TG_PROBE_PASS, "a compute shader runs and is read back");
    exact = note_results(p, *style, report);
  } else {
    tg_probe_note(report, kind, compute ? "dispatch" : stage_names[0], TG_PROBE_FAIL, "%s", why.message);
    for (int i = !compute; i < TG_COUNT(stage_names); i++)
      tg_probe_note(report, kind, stage_names[i], TG_PROBE_SKIPPED, "no shader could run");
  }
  release(p);
  return exact;
}
