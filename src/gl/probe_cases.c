// The formulas and operands on which a device's arithmetic is judged.
#include "base/base.h"
#include "gl/probe_private.h"
#include "ir/ir.h"

#define UNARY(op, a) tg_ir_unary(&builder, TG_OP_##op, a)
#define BINARY(op, a, b) tg_ir_binary(&builder, TG_OP_##op, a, b)
#define CHOOSE(condition, a, b) tg_ir_select(&builder, condition, a, b)
#define NUMBER(value) tg_ir_float(&builder, value)
#define WHOLE(value) tg_ir_uint(&builder, value)

bool tg_probe_kernel(tg_arena *arena, tg_kernel *kernel, tg_probe_check *checks, tg_error *error) {
  tg_builder builder;
  if (!tg_builder_init(&builder)) {
    tg_builder_free(&builder);
    return tg_fail_memory(error);
  }
  const tg_value a = tg_ir_load(&builder, 0, TG_HERE), b = tg_ir_load(&builder, 1, TG_HERE);
  const tg_value c = tg_ir_load(&builder, 2, TG_HERE);
  const tg_value hashed = BINARY(IMUL, UNARY(TO_BITS, a), WHOLE(0x9e3779b1u));
  const tg_value either = BINARY(OR, BINARY(LE, a, b), BINARY(LE, a, c));
  const struct {
    tg_probe_check check;
    tg_value value;
  } rows[TG_PROBE_RESULTS] = {
      {{"a", TG_TOPIC_PRECISION}, a},
      {{"a + b", TG_TOPIC_PRECISION}, BINARY(ADD, a, b)},
      {{"a * b", TG_TOPIC_PRECISION}, BINARY(MUL, a, b)},
      {{"floor(a)", TG_TOPIC_PRECISION}, UNARY(FLOOR, a)},
      {{"a hash of a, or a", TG_TOPIC_PRECISION},
       CHOOSE(BINARY(ILT, WHOLE(1u << 30), hashed), UNARY(FROM_INT, BINARY(SHR, hashed, WHOLE(8))), a)},
      {{"int(a) % 1000", TG_TOPIC_PRECISION}, UNARY(FROM_INT, BINARY(IREM, UNARY(TO_INT, a), WHOLE(1000)))},
      {{"float(int(a))", TG_TOPIC_PRECISION}, UNARY(FROM_SIGNED, UNARY(TO_SIGNED, a))},
      {{"a large integer as a float", TG_TOPIC_PRECISION}, UNARY(FROM_SIGNED, hashed)},
      {{"c * b + a", TG_TOPIC_FUSING}, BINARY(ADD, BINARY(MUL, c, b), a)},
      {{"(a + c) - a", TG_TOPIC_FUSING}, BINARY(SUB, BINARY(ADD, a, c), a)},
      {{"(a * 0.1) * 3", TG_TOPIC_FUSING}, BINARY(MUL, BINARY(MUL, a, NUMBER(0.1f)), NUMBER(3))},
      {{"c * a + c * c", TG_TOPIC_FUSING}, BINARY(ADD, BINARY(MUL, c, a), BINARY(MUL, c, c))},
      {{"0 * a", TG_TOPIC_NAN}, BINARY(MUL, NUMBER(0), a)},
      {{"a - b == 0 ? 1 : a - a", TG_TOPIC_NAN},
       CHOOSE(BINARY(EQ, BINARY(SUB, a, b), NUMBER(0)), NUMBER(1), BINARY(SUB, a, a))},
      {{"a < b ? b : a", TG_TOPIC_NAN}, CHOOSE(BINARY(LT, a, b), b, a)},
      {{"!(a <= b || a <= c) ? 1 : 2", TG_TOPIC_NAN}, CHOOSE(UNARY(NOT, either), NUMBER(1), NUMBER(2))},
      {{"b <= c ? 0 : 1", TG_TOPIC_NAN}, CHOOSE(BINARY(LE, b, c), NUMBER(0), NUMBER(1))},
      {{"b - a < 0 ? c : b - a", TG_TOPIC_NAN},
       CHOOSE(BINARY(LT, BINARY(SUB, b, a), NUMBER(0)), c, BINARY(SUB, b, a))},
      {{"a != a ? 1 : b", TG_TOPIC_NAN}, CHOOSE(BINARY(NE, a, a), NUMBER(1), b)},
      {{"min(a, b)", TG_TOPIC_MIN_MAX}, BINARY(MIN, a, b)},
      {{"max(min(a, 1), 0)", TG_TOPIC_MIN_MAX}, BINARY(MAX, BINARY(MIN, a, NUMBER(1)), NUMBER(0))},
      {{"max(a, b)", TG_TOPIC_MIN_MAX}, BINARY(MAX, a, b)},
      {{"a / b", TG_TOPIC_DIVISION}, BINARY(DIV, a, b)},
      {{"sqrt(a)", TG_TOPIC_SQRT}, UNARY(SQRT, a)},
  };
  tg_output outputs[TG_PROBE_RESULTS];
  for (int i = 0; i < TG_PROBE_RESULTS; i++) {
    checks[i] = rows[i].check;
    outputs[i] = (tg_output){i, rows[i].value};
  }
  const bool ok = tg_builder_finish(&builder, outputs, TG_PROBE_RESULTS, arena, kernel, error);
  tg_builder_free(&builder);
  return ok;
}

// Every pair of these is tried.
static const uint32_t landmarks[] = {
    0x00000000, 0x80000000, 0x7f800000, 0xff800000, 0x7fc00000,
    0xffc00001,                                                 // zeros, infinities, NaNs
    0x00800000, 0x00800001, 0x80ffffff, 0x00ffffff, 0x01000000, // the smallest normals
    0x3f7fffff, 0x3f7ffffe, 0x3f800000, 0x3f800001, 0x3fffffff,
    0x40000000, // with those, the underflow boundary
    0x3f800008, 0x47c35000, 0xbf000000, 0x4b7fffff, 0x7f7fffff,
    0xff000000, // 1 + 2^-20, 100000, the largest
};

static uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 32);
}

// A float whose exponent lies within `spread` of zero.
static uint32_t random_float(uint64_t *state, uint32_t spread) {
  const uint32_t exponent = 127 - spread + next_random(state) % (2 * spread + 1);
  return (next_random(state) & ~TG_EXPONENT_BITS) | exponent << 23;
}

static uint32_t nudged_product(uint64_t *state, uint32_t a, uint32_t b) {
  const uint32_t bits = tg_evaluate(TG_OP_MUL, a, b, 0) & ~TG_SIGN_BIT;
  return tg_flush_bits(bits + next_random(state) % 3 - (bits != 0));
}

void tg_probe_cases(int batch, uint32_t (*cases)[4]) {
  const int count = TG_COUNT(landmarks);
  uint64_t state = (uint64_t)batch;
  for (int i = 0; i < TG_PROBE_CASES; i++) {
    uint32_t *operands = cases[i];
    for (int k = 0; k < 4; k++) operands[k] = random_float(&state, i % 2 ? 126 : 6);
    if (batch == 0 && i < count * count) {
      operands[0] = landmarks[i / count];
      operands[1] = landmarks[i % count];
    } else if (i % 8 == 0) { // a quotient that is exact, or one place from it
      operands[0] = nudged_product(&state, operands[1], operands[3]);
    } else if (i % 8 == 2) { // the same for a root
      operands[0] = nudged_product(&state, operands[3], operands[3]);
    } else if (i % 8 == 4) { // the divisors whose reciprocals are hardest to round
      operands[1] |= 0x7ffff8u;
    } else if (i % 8 == 6) { // a quotient or a product near the underflow boundary
      const tg_op inverse = i % 16 == 6 ? TG_OP_MUL : TG_OP_DIV;
      operands[0] = tg_evaluate(inverse, 0x00800000u, operands[1], 0);
      operands[0] =
          tg_flush_bits(operands[0] + next_random(&state) % 3 - ((operands[0] & ~TG_SIGN_BIT) != 0));
    }
  }
}
