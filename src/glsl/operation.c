// The spelling of each operation.
//
// A GLSL compiler may fuse, reassociate and fold floats as if they were real numbers. So every float result
// passes through a fence, f32(), and the compiler sees each operation alone, on operands that it knows
// nothing about. The fence adds an unknown zero: two exclusive-ors would cancel, and two ors would merge.
#include "glsl/private.h"

#include "base/base.h"
#include "glsl/source.h"

#include <string.h>

enum {
  APART = 1 << 0,
  TEST = 1 << 1,
  MINIMUM = 1 << 2,
  MAXIMUM = 1 << 3,
  TO_BITS = 1 << 4,
  FROM_BITS = 1 << 5,
  TO_INT = 1 << 6,
  FLUSH = 1 << 7,
  MULTIPLY = 1 << 8,
  DIVIDE = 1 << 9,
  SQRT = 1 << 10,
  TO_SIGNED = 1 << 11,
  FROM_SIGNED = 1 << 12,
  CHOOSE = 1 << 13,
};

// In `text`, A, B and C stand for the operands. A `fenced` result goes through f32() unless `precise` holds
// it.
typedef struct spelling {
  const char *text;
  uint32_t helpers;
  enum { CALL, INFIX, FENCED } form;
} spelling;

static const spelling spellings[TG_OP_COUNT] = {
    [TG_OP_ADD] = {"A + B", 0, FENCED},
    [TG_OP_SUB] = {"A - B", 0, FENCED},
    [TG_OP_MUL] = {"A * B", 0, FENCED},
    [TG_OP_DIV] = {"tg_divide(A, B)", DIVIDE, CALL},
    [TG_OP_SQRT] = {"tg_sqrt(A)", SQRT, CALL},
    [TG_OP_NEG] = {"-A", 0, FENCED},
    [TG_OP_ABS] = {"abs(A)", 0, FENCED},
    [TG_OP_FLOOR] = {"floor(A)", 0, FENCED},
    [TG_OP_MIN] = {"tg_min(A, B)", MINIMUM | TEST, CALL},
    [TG_OP_MAX] = {"tg_max(A, B)", MAXIMUM | TEST, CALL},
    [TG_OP_LT] = {"tg_test(A < B)", TEST, CALL},
    [TG_OP_LE] = {"tg_test(A <= B)", TEST, CALL},
    [TG_OP_EQ] = {"tg_test(A == B)", TEST, CALL},
    [TG_OP_NE] = {"!tg_test(A == B)", TEST, CALL},
    [TG_OP_AND] = {"A && B", 0, INFIX},
    [TG_OP_OR] = {"A || B", 0, INFIX},
    [TG_OP_NOT] = {"!A", 0, CALL},
    [TG_OP_SELECT] = {"A ? B : C", 0, INFIX},
    [TG_OP_IADD] = {"A + B", 0, INFIX},
    [TG_OP_ISUB] = {"A - B", 0, INFIX},
    [TG_OP_IMUL] = {"A * B", 0, INFIX},
    [TG_OP_IREM] = {"A % B", 0, INFIX},
    [TG_OP_IAND] = {"A & B", 0, INFIX},
    [TG_OP_IOR] = {"A | B", 0, INFIX},
    [TG_OP_IXOR] = {"A ^ B", 0, INFIX},
    [TG_OP_SHL] = {"A << (B & 31u)", 0, INFIX},
    [TG_OP_SHR] = {"A >> (B & 31u)", 0, INFIX},
    [TG_OP_IEQ] = {"A == B", 0, INFIX},
    [TG_OP_ILT] = {"A < B", 0, INFIX},
    [TG_OP_IDIV] = {"A / B", 0, INFIX},
    [TG_OP_SLT] = {"int(A) < int(B)", 0, INFIX},
    [TG_OP_SMIN] = {"uint(min(int(A), int(B)))", 0, CALL},
    [TG_OP_SMAX] = {"uint(max(int(A), int(B)))", 0, CALL},
    [TG_OP_SAR] = {"uint(int(A) >> (B & 31u))", 0, CALL},
    [TG_OP_TO_SIGNED] = {"tg_to_signed(A)", TO_SIGNED, CALL},
    [TG_OP_FROM_SIGNED] = {"tg_from_signed(A)", FROM_SIGNED, CALL},
    [TG_OP_BITS_OF] = {"floatBitsToUint(A)", 0, CALL},
    [TG_OP_FLOAT_OF] = {"uintBitsToFloat(A + tg_zero)", 0, CALL},
    [TG_OP_TO_BITS] = {"tg_to_bits(A)", TO_BITS, CALL},
    [TG_OP_FROM_BITS] = {"tg_from_bits(A)", FROM_BITS, CALL},
    [TG_OP_TO_INT] = {"tg_to_int(A)", TO_INT, CALL},
    [TG_OP_FROM_INT] = {"float(int(A))", 0, FENCED},
};

// A device that honours `precise` also converts as the IR does: to nearest, saturating, and a NaN to zero.
// tg_zero keeps float(int(a)) from becoming trunc(a).
static const spelling precise_spellings[TG_OP_COUNT] = {
    [TG_OP_TO_SIGNED] = {"uint(int(A)) + tg_zero", 0, INFIX},
    [TG_OP_TO_INT] = {"uint(clamp(int(A), -0x40000000, 0x40000000))", 0, CALL},
    [TG_OP_FROM_SIGNED] = {"float(int(A))", 0, CALL},
};

static spelling spelling_of(tg_glsl_style style, tg_op op) {
  if (style.precise && precise_spellings[op].text) return precise_spellings[op];
  if (style.flush && op == TG_OP_ADD) return (spelling){"tg_flush(A + B)", FLUSH, CALL};
  if (style.flush && op == TG_OP_SUB) return (spelling){"tg_flush(A - B)", FLUSH, CALL};
  if (style.flush && op == TG_OP_MUL) return (spelling){"tg_multiply(A, B)", MULTIPLY, CALL};
  if (style.native_sqrt && op == TG_OP_SQRT) return (spelling){"f32(sqrt(A))", 0, CALL};
  if (style.native_min_max && op == TG_OP_MIN) return (spelling){"min(A, B)", 0, FENCED};
  if (style.native_min_max && op == TG_OP_MAX) return (spelling){"max(A, B)", 0, FENCED};
  return spellings[op];
}

static void write(tg_glsl *glsl, tg_text *out, spelling how, const char *const operands[3]) {
  const bool fence = how.form == FENCED && !glsl->style.precise;
  glsl->helpers |= how.helpers;
  if (fence) tg_text_append(out, "f32(", 4);
  for (const char *c = how.text; *c; c++) {
    const char *operand = *c >= 'A' && *c <= 'C' ? operands[*c - 'A'] : NULL;
    tg_text_append(out, operand ? operand : c, operand ? strlen(operand) : 1);
  }
  if (fence) tg_text_append(out, ")", 1);
}

void tg_glsl_operation(tg_glsl *glsl, tg_text *out, tg_op op, const char *a, const char *b, const char *c) {
  write(glsl, out, spelling_of(glsl->style, op), (const char *const[]){a, b, c});
}

static bool is_infix(const tg_glsl *glsl, spelling how) {
  return how.form == INFIX || (how.form == FENCED && glsl->style.precise);
}

bool tg_glsl_is_infix(const tg_glsl *glsl, tg_op op) { return is_infix(glsl, spelling_of(glsl->style, op)); }

bool tg_glsl_select(tg_glsl *glsl, tg_text *out, tg_type type, bool of_floats,
                    const char *const operands[3]) {
  const spelling how = glsl->style.precise && type == TG_FLOAT && !of_floats
                           ? (spelling){"tg_choose(A, B, C)", CHOOSE, CALL}
                           : (spelling){"A ? B : C", 0, type == TG_FLOAT ? FENCED : INFIX};
  write(glsl, out, how, operands);
  return is_infix(glsl, how);
}

void tg_glsl_apart(tg_glsl *glsl, tg_text *out, const char *operand) {
  write(glsl, out, (spelling){"tg_apart(A)", APART, CALL}, (const char *const[3]){operand});
}

// Some compilers read a literal as a double and then round again, and some trip at the ends of the range.
static bool has_literal(float value) {
  const int exponent = (int)(tg_bits(value) >> 23 & 255) - 127;
  if (value != 0 && (exponent < -100 || exponent > 100)) return false;
  return (float)tg_parse_double(tg_float_text(value).text, NULL) == value;
}

static void write_decimal(tg_text *out, float value) {
  const tg_number_text number = tg_float_text(value == 0 ? 0 : value);
  tg_text_printf(out, "%s%s", number.text, strpbrk(number.text, ".e") ? "" : ".0");
}

void tg_glsl_float(tg_glsl *glsl, tg_text *out, float value) {
  (void)glsl; // every shader has the fence
  if (has_literal(value)) {
    tg_text_append(out, "f32(", 4);
    write_decimal(out, value);
    tg_text_append(out, ")", 1);
  } else {
    tg_text_printf(out, "uintBitsToFloat(0x%08xu + tg_zero)", tg_bits(value));
  }
}

void tg_glsl_literal(tg_glsl *glsl, tg_text *out, float value) {
  if (has_literal(value))
    write_decimal(out, value);
  else
    tg_glsl_float(glsl, out, value);
}

static const char *divide_file(tg_glsl_style style) {
  if (style.native_divide) return style.flush ? "exact/divide_flushed.glsl" : "exact/divide_native.glsl";
  return style.fma ? "exact/divide_fma.glsl" : "exact/divide_integer.glsl";
}

void tg_glsl_helpers(const tg_glsl *glsl, tg_text *out) {
  const struct {
    uint32_t helper;
    const char *file;
  } files[] = {
      {APART, "exact/apart.glsl"},
      {TEST, "exact/test.glsl"},
      {CHOOSE, "exact/choose.glsl"},
      {MINIMUM, "exact/min.glsl"},
      {MAXIMUM, "exact/max.glsl"},
      {TO_BITS, "exact/to_bits.glsl"},
      {FROM_BITS, "exact/from_bits.glsl"},
      {TO_INT, "exact/to_int.glsl"},
      {TO_SIGNED, "exact/to_signed.glsl"},
      {FROM_SIGNED, "exact/from_signed.glsl"},
      {FLUSH, "exact/flush.glsl"},
      {MULTIPLY, "exact/multiply_flushed.glsl"},
      {DIVIDE, divide_file(glsl->style)},
      {SQRT, glsl->style.fma ? "exact/sqrt_fma.glsl" : "exact/sqrt_integer.glsl"},
  };
  const char *used[TG_COUNT(files) + 1] = {"exact/fence.glsl"};
  int count = 1;
  for (int i = 0; i < TG_COUNT(files); i++)
    if (glsl->helpers & files[i].helper) used[count++] = files[i].file;
  tg_shader_include_all(out, used, count);
}
