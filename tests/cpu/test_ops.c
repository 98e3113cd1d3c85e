// Every inner loop, on every instruction set that this processor has, against tg_evaluate.
#include "cpu/ops.h"
#include "support/test.h"

enum { COUNT = 64 * TG_CPU_BLOCK };

static const uint32_t awkward[] = {
    0,          1,          2,          31,         32,         0x00800000, 0x00800001, 0x00ffffff,
    0x01000000, 0x1f800000, 0x20000000, 0x1fffffff, 0x3effffff, 0x3f000000, 0x3f7ffffe, 0x3f7fffff,
    0x3f800000, 0x3f800001, 0x3fffffff, 0x40000000, 0x40200000, 0x4affffff, 0x4b000000, 0x4e800000,
    0x4f000000, 0x5f800000, 0x7effffff, 0x7f000000, 0x7f7fffff, 0x7f800000, 0x7fc00000, 0x7fffffff};
_Static_assert(4 * TG_COUNT(awkward) * TG_COUNT(awkward) == COUNT, "round 0 holds every signed pair");

static bool gives_bool(tg_op op) { return tg_op_table[op].type == TG_BOOL; }

static bool gives_float(tg_op op) { return op <= TG_OP_MAX || op == TG_OP_FROM_BITS || op == TG_OP_FROM_INT; }

// Brings any bits within what operand `index` of `op` may be.
static uint32_t legal(tg_op op, int index, uint32_t bits) {
  if ((op >= TG_OP_AND && op <= TG_OP_NOT) || (op == TG_OP_SELECT && index == 0)) return 0 - (bits & 1);
  if (op == TG_OP_FROM_INT) return (uint32_t)((int32_t)bits / 128);
  const bool is_float = op <= TG_OP_NE || op == TG_OP_TO_BITS || op == TG_OP_TO_INT || op == TG_OP_TO_SIGNED;
  return is_float && !(bits & TG_EXPONENT_BITS) ? bits & TG_SIGN_BIT : bits;
}

// Round 0 pairs the awkward values, 1 is random, and 2 and 3 aim products and quotients at 2^-126.
static void fill(uint32_t in[3][COUNT], tg_op op, int round) {
  uint64_t seed = (uint64_t)op * 4 + (uint64_t)round;
  for (uint32_t i = 0; i < COUNT; i++) {
    for (int k = 0; k < 3; k++) in[k][i] = test_random(&seed);
    if (round == 0) {
      in[0][i] = awkward[i % 32] | (i & 1024) << 21;
      in[1][i] = awkward[i / 32 % 32] | (i & 2048) << 20;
    } else if (round > 1) {
      const float b = tg_from_bits((in[1][i] & 0x807fffff) | (round == 2 ? 0x3d000000 : 0x41000000));
      in[0][i] = tg_bits(round == 2 ? 0x1p-126f / b : 0x1p-126f * b) + i % 5 - 2;
      in[1][i] = tg_bits(b);
    }
    for (int k = 0; k < 3; k++) in[k][i] = legal(op, k, in[k][i]);
  }
}

static void check(const tg_cpu_ops *ops, tg_cpu_op *run, tg_op op, const tg_cpu_chain *chain) {
  static uint32_t in[3][COUNT], out[COUNT];
  for (int round = 0; round < 4; round++) {
    fill(in, op, round);
    for (unsigned uniform = 0; uniform < (round == 1 ? 8 : 1); uniform++) {
      const tg_cpu_mode host = tg_cpu_mode_enter(ops);
      run(out, in[0], in[1], in[2], uniform, COUNT);
      tg_cpu_mode_leave(host);
      for (int i = 0; i < COUNT; i++) {
        uint32_t v[3];
        for (int k = 0; k < 3; k++) v[k] = in[k][uniform >> k & 1 ? i % ops->block : i];
        uint32_t wanted = tg_evaluate(op, v[0], v[1], v[2]);
        if (chain)
          wanted =
              tg_evaluate(chain->second, chain->swapped ? v[2] : wanted, chain->swapped ? wanted : v[2], 0);
        if (gives_bool(op)) wanted = 0 - wanted;
        if (gives_float(op) ? tg_canonical_bits(out[i]) != tg_canonical_bits(wanted) : out[i] != wanted)
          fail_msg("%s: %s%s of %08x, %08x, %08x is %08x, not %08x", ops->name, tg_op_name(op),
                   chain ? tg_op_name(chain->second) : "", v[0], v[1], v[2], out[i], wanted);
      }
    }
  }
}

TEST(each_loop_matches_the_definition) {
  const tg_cpu_ops *ops;
  for (int set = 0; (ops = tg_cpu_ops_available(set)); set++) {
    print_message("%s\n", ops->name);
    for (tg_op op = 0; op < TG_OP_COUNT; op++)
      if (!tg_op_is(op, TG_INPUT | TG_HIGH | TG_STATEMENT)) check(ops, ops->op[op], op, NULL);
    for (int i = 0; i < ops->chain_count; i++)
      check(ops, ops->chains[i].run, ops->chains[i].first, &ops->chains[i]);
  }
}

TEST(digests_match_the_definition_at_any_length) {
  static uint32_t in[3][COUNT];
  fill(in, TG_OP_ADD, 0);
  const tg_cpu_ops *ops;
  for (int i = 0; (ops = tg_cpu_ops_available(i / 2)); i++) {
    const bool raw = i % 2;
    tg_digest wanted = {{0, 0}};
    for (int count = 0; count < 100; count++) {
      const uint32_t *values = in[0] + 1000;
      const tg_digest digest = ops->digest(values, 77, count, raw);
      assert_memory_equal(&digest, &wanted, sizeof digest);
      const uint32_t bits = raw ? values[count] : tg_canonical_bits(values[count]);
      for (int k = 0; k < 2; k++) wanted.lane[k] += tg_digest_term(bits, 77 + (uint32_t)count, k);
    }
  }
}

TEST(a_nonfinite_value_is_found_anywhere_but_past_the_end) {
  uint32_t values[50];
  const tg_cpu_ops *ops;
  for (int set = 0; (ops = tg_cpu_ops_available(set)); set++) {
    for (int bad = 0; bad < TG_COUNT(values); bad++) {
      for (int i = 0; i < TG_COUNT(values); i++) values[i] = 0xff7fffff;
      values[bad] = bad % 2 ? TG_NAN_BITS : 0xff800000;
      assert_true(ops->nonfinite(values, TG_COUNT(values)));
      assert_false(ops->nonfinite(values, bad));
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_loop_matches_the_definition),
      cmocka_unit_test(digests_match_the_definition_at_any_length),
      cmocka_unit_test(a_nonfinite_value_is_found_anywhere_but_past_the_end),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
