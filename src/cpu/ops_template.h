// The loops of ops.h. The including file defines TABLE, NAME, LANES, TARGET and HARDWARE_FLUSH, and
// ALL_ZERO if LANES is above 4. It may define PICK(from, places): `from[places]`, for places below 2 * LANES;
// and MULTIPLY, if its hardware does not flush products as x86 does.
#include "base/base.h"
#include "cpu/ops.h"

#include <float.h>

_Static_assert(FLT_EVAL_METHOD == 0, "floats must round to 32 bits; on 32-bit x86, add -msse2 -mfpmath=sse");

#define INLINE static inline __attribute__((always_inline)) TARGET
enum { BLOCK = 4 * LANES };

typedef float floats __attribute__((vector_size(4 * LANES)));
typedef int32_t ints __attribute__((vector_size(4 * LANES)));
typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));
typedef lanes unaligned __attribute__((aligned(4), may_alias));

INLINE lanes load(const uint32_t *from) { return *(const unaligned *)from; }
INLINE void store(uint32_t *to, lanes value) { *(unaligned *)to = value; }
INLINE lanes splat(uint32_t value) { return (lanes){0} + value; }
INLINE lanes choose(lanes mask, lanes a, lanes b) { return (mask & a) | (~mask & b); }
INLINE floats magnitude(floats a) { return (floats)((lanes)a & ~TG_SIGN_BIT); }
INLINE lanes is_nan(lanes a) { return (lanes)((ints)(a & ~TG_SIGN_BIT) > (int32_t)TG_EXPONENT_BITS); }
INLINE lanes flush(lanes a) { return a & ~(lanes)((a & TG_EXPONENT_BITS) == 0); }

INLINE lanes lane_numbers(void) {
  static const uint32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load(numbers);
}

// A sum that underflows is exact, so it can be flushed afterwards.
INLINE lanes flush_sum(floats sum) { return HARDWARE_FLUSH ? (lanes)sum : flush((lanes)sum); }

// A product or quotient just below 2^-126 may round up to it on the coarser grid of the subnormals.
// Twice that result is normal, so it shows what rounding to 24 bits would have given.
INLINE lanes flush_product(floats result, floats twice) {
  return HARDWARE_FLUSH ? (lanes)result : (lanes)result & ~(lanes)(magnitude(twice) < 0x1p-125f);
}

#ifndef MULTIPLY
#define MULTIPLY(a, b) flush_product((a) * (b), ((a) + (a)) * (b))
#endif

INLINE lanes divide(floats a, floats b) {
  const floats divisor = (floats)((lanes)b & (lanes)(b != 0.0f));
  return flush_product(a / divisor, (a + a) / divisor);
}

INLINE lanes square_root(floats a) {
  for (int i = 0; i < LANES; i++) a[i] = __builtin_sqrtf(a[i]);
  return (lanes)a;
}

INLINE lanes round_down(floats a) {
  const lanes may_have_fraction = (lanes)(magnitude(a) < 0x1p23f);
  const ints whole = __builtin_convertvector((floats)((lanes)a & may_have_fraction), ints);
  const ints below = whole + (__builtin_convertvector(whole, floats) > a);
  return choose(may_have_fraction, (lanes) __builtin_convertvector(below, floats), (lanes)a);
}

INLINE lanes to_int(lanes a) {
  const lanes limit = (a & TG_SIGN_BIT) | tg_bits(0x1p30f);
  const lanes bounded = choose((lanes)(magnitude((floats)a) < 0x1p30f), a, limit) & ~is_nan(a);
  return (lanes) __builtin_convertvector((floats)bounded, ints);
}

INLINE lanes to_signed(lanes a) {
  const lanes fits = (lanes)(magnitude((floats)a) < 0x1p31f), limit = (a >> 31) + INT32_MAX;
  return choose(fits, (lanes) __builtin_convertvector((floats)(a & fits), ints), limit & ~is_nan(a));
}

INLINE lanes canonical(lanes a) {
  return choose(is_nan(a), splat(TG_NAN_BITS), a & ~(lanes)(a == TG_SIGN_BIT));
}

// No processor divides vectors of integers, but a quotient of doubles truncates to the same whole number.
INLINE lanes quotient(lanes a, lanes b) {
  typedef double doubles __attribute__((vector_size(8 * LANES)));
  const lanes trivial = (lanes)(b >> 1 == 0), divisor = b | (trivial & 2);
  const doubles above = __builtin_convertvector((ints)(a ^ TG_SIGN_BIT), doubles) + 0x1p31;
  const doubles below = __builtin_convertvector((ints)(divisor ^ TG_SIGN_BIT), doubles) + 0x1p31;
  return choose(trivial, a * b, (lanes) __builtin_convertvector(above / below, ints));
}

INLINE lanes modulo(lanes a, lanes b) { return (a - quotient(a, b) * b) & (lanes)(b != 0); }

// Each operation, on the bits a, b, c or on the floats x, y.
#define OPERATIONS(X)                                                                                        \
  X(ADD, flush_sum(x + y))                                                                                   \
  X(SUB, flush_sum(x - y))                                                                                   \
  X(MUL, MULTIPLY(x, y))                                                                                     \
  X(DIV, divide(x, y))                                                                                       \
  X(SQRT, square_root(x))                                                                                    \
  X(NEG, a ^ TG_SIGN_BIT)                                                                                    \
  X(ABS, magnitude(x))                                                                                       \
  X(FLOOR, round_down(x))                                                                                    \
  X(MIN, choose((lanes)(y < x) | is_nan(a), b, a))                                                           \
  X(MAX, choose((lanes)(x < y) | is_nan(a), b, a))                                                           \
  X(LT, x < y)                                                                                               \
  X(LE, x <= y)                                                                                              \
  X(EQ, x == y)                                                                                              \
  X(NE, x != y)                                                                                              \
  X(AND, (a & b))                                                                                            \
  X(OR, a | b)                                                                                               \
  X(NOT, ~a)                                                                                                 \
  X(SELECT, choose(a, b, c))                                                                                 \
  X(IADD, a + b)                                                                                             \
  X(ISUB, a - b)                                                                                             \
  X(IMUL, (a * b))                                                                                           \
  X(IREM, modulo(a, b))                                                                                      \
  X(IAND, (a & b))                                                                                           \
  X(IOR, a | b)                                                                                              \
  X(IXOR, a ^ b)                                                                                             \
  X(SHL, a << (b & 31))                                                                                      \
  X(SHR, a >> (b & 31))                                                                                      \
  X(IEQ, a == b)                                                                                             \
  X(ILT, a < b)                                                                                              \
  X(IDIV, quotient(a, b))                                                                                    \
  X(SLT, (ints)a < (ints)b)                                                                                  \
  X(SMIN, choose((lanes)((ints)a < (ints)b), a, b))                                                          \
  X(SMAX, choose((lanes)((ints)a < (ints)b), b, a))                                                          \
  X(SAR, (ints)a >> (ints)(b & 31))                                                                          \
  X(TO_SIGNED, to_signed(a))                                                                                 \
  X(FROM_SIGNED, __builtin_convertvector((ints)a, floats))                                                   \
  X(BITS_OF, a)                                                                                              \
  X(FLOAT_OF, a)                                                                                             \
  X(TO_BITS, canonical(a))                                                                                   \
  X(FROM_BITS, flush(a))                                                                                     \
  X(TO_INT, to_int(a))                                                                                       \
  X(FROM_INT, __builtin_convertvector((ints)a, floats))

// X(first, second, swapped): the pairs that stencils, limiters, polynomials and hashes are made of.
#define AFTER(X, first) X(first, ADD, false) X(first, SUB, false) X(first, SUB, true) X(first, MUL, false)
#define CHAINS(X)                                                                                            \
  AFTER(X, ADD)                                                                                              \
  AFTER(X, SUB)                                                                                              \
  AFTER(X, MUL)                                                                                              \
  X(MAX, MIN, false) X(SHR, IXOR, false) X(IXOR, IMUL, false) X(IMUL, IADD, false)

// Sanitizing each vector makes a loop six times slower, so the wide ones check each operand once, whole.
// The narrow ones are the same text, and keep every check.
#if defined(__SANITIZE_ADDRESS__) && LANES > 4
#include <sanitizer/asan_interface.h>
#define LOOP static TARGET __attribute__((no_sanitize("address", "undefined")))
static __attribute__((noinline)) void check_operands(const uint32_t *out, const uint32_t *a,
                                                     const uint32_t *b, const uint32_t *c, unsigned uniform,
                                                     int count) {
  const uint32_t *const operands[] = {a, b, c, out};
  for (int i = 0; i < TG_COUNT(operands); i++) {
    const size_t blocks = uniform >> i & 1 ? 1 : ((size_t)count + BLOCK - 1) / BLOCK;
    const volatile char *outside =
        __asan_region_is_poisoned((void *)operands[i], blocks * BLOCK * sizeof *out);
    if (outside) (void)*outside; // which the sanitizer reports
  }
}
#else
#define LOOP static TARGET
#define check_operands(...) (void)0
#endif

#define DEFINE_LOOP(name, expression)                                                                        \
  INLINE lanes apply_##name(lanes a, lanes b, lanes c) {                                                     \
    const floats x = (floats)a, y = (floats)b;                                                               \
    (void)x, (void)y, (void)c;                                                                               \
    return (lanes)(expression);                                                                              \
  }                                                                                                          \
  LOOP void loop_##name(uint32_t *out, const uint32_t *a, const uint32_t *b, const uint32_t *c,              \
                        unsigned uniform, int count) {                                                       \
    check_operands(out, a, b, c, uniform, count);                                                            \
    const size_t a_step = uniform & 1 ? 0 : BLOCK, b_step = uniform & 2 ? 0 : BLOCK;                         \
    const size_t c_step = uniform & 4 ? 0 : BLOCK;                                                           \
    for (const uint32_t *end = out + count; out < end; out += BLOCK, a += a_step, b += b_step, c += c_step)  \
      _Pragma("GCC unroll 4") for (int i = 0; i < BLOCK; i += LANES)                                         \
          store(out + i, apply_##name(load(a + i), load(b + i), load(c + i)));                               \
  }

#define DEFINE_CHAIN(first, second, swapped)                                                                 \
  DEFINE_LOOP(first##_##second##_##swapped,                                                                  \
              apply_##second(swapped ? c : apply_##first(a, b, c), swapped ? apply_##first(a, b, c) : c, c))

OPERATIONS(DEFINE_LOOP)
CHAINS(DEFINE_CHAIN)
DEFINE_LOOP(copy, a)

static TARGET void ramp(uint32_t *out, uint32_t first, uint32_t increment, int count) {
  lanes value = first + lane_numbers() * increment;
  for (int i = 0; i < count; i += LANES, value += LANES * increment) store(out + i, value);
}

INLINE bool all_zero(lanes a) {
#ifdef ALL_ZERO
  return ALL_ZERO(a);
#else
  return !(a[0] | a[1] | a[2] | a[3]);
#endif
}

// Neighbours mostly read neighbours, in a smooth flow or on a coarser grid, and one or two loads fetch those.
INLINE lanes fetch(const uint32_t *field, lanes cell) {
  const lanes ahead = cell - cell[0];
  const uint32_t *first = field + cell[0];
  if (all_zero(ahead - lane_numbers())) return load(first);
#ifdef PICK
  if (all_zero(ahead / (2 * LANES))) return (lanes)PICK(first, ahead);
  if (all_zero((ahead + LANES) / (2 * LANES))) return (lanes)PICK(first - LANES, ahead + LANES);
#endif
  for (int lane = 0; lane < LANES; lane++) cell[lane] = field[cell[lane]];
  return cell;
}

static TARGET void gather(uint32_t *out, const uint32_t *x, const uint32_t *y, unsigned uniform,
                          const uint32_t *field, tg_size size, int count) {
  const uint32_t width = (uint32_t)size.width, cells = (uint32_t)tg_size_cells(size);
  for (int i = 0; i < count; i += LANES) {
    lanes cell = load(uniform & 2 ? y : y + i) * width + load(uniform & 1 ? x : x + i);
    cell &= (lanes)(cell < cells); // lanes past the end of a strip hold anything
    store(out + i, fetch(field, cell));
  }
}

static TARGET bool any(const uint32_t *values, int count) {
  int i = 0;
  for (; i + LANES <= count; i += LANES)
    if (!all_zero(load(values + i))) return true;
  while (i < count && !values[i]) i++;
  return i < count;
}

static TARGET bool nonfinite(const uint32_t *values, int count) {
  // Adding one to the exponent carries into the sign bit only for an infinity or a NaN.
  lanes carries = {0};
  uint32_t carry = 0;
  int i = 0;
  for (; i + LANES <= count; i += LANES) carries |= (load(values + i) & TG_EXPONENT_BITS) + 0x800000u;
  for (; i < count; i++) carry |= (values[i] & TG_EXPONENT_BITS) + 0x800000u;
  for (int lane = 0; lane < LANES; lane++) carry |= carries[lane];
  return carry & TG_SIGN_BIT;
}

INLINE lanes digest_term(lanes keyed, uint32_t multiplier) {
  const lanes h = (keyed ^ keyed >> 16) * multiplier;
  return h ^ h >> 15;
}

// tg_digest_term, several cells at a time.
static TARGET tg_digest digest(const uint32_t *values, uint32_t first_cell, int count, bool raw) {
  const uint32_t stride0 = 0x9e3779b1u, stride1 = 0x7feb352du;
  const lanes cell = first_cell + lane_numbers();
  lanes key0 = cell * stride0, key1 = cell * stride1, sum0 = {0}, sum1 = {0};
  int i = 0;
  for (; i + LANES <= count; i += LANES, key0 += LANES * stride0, key1 += LANES * stride1) {
    const lanes bits = raw ? load(values + i) : canonical(load(values + i));
    sum0 += digest_term(bits + key0, 0x85ebca6bu);
    sum1 += digest_term(bits + key1, 0xc2b2ae35u);
  }
  tg_digest total = {{0, 0}};
  for (int lane = 0; lane < LANES; lane++) total.lane[0] += sum0[lane], total.lane[1] += sum1[lane];
  for (; i < count; i++)
    for (int k = 0; k < 2; k++)
      total.lane[k] +=
          tg_digest_term(raw ? values[i] : tg_canonical_bits(values[i]), first_cell + (uint32_t)i, k);
  return total;
}

#define LIST_LOOP(name, expression) [TG_OP_##name] = loop_##name,
#define LIST_CHAIN(first, second, swapped)                                                                   \
  {TG_OP_##first, TG_OP_##second, swapped, loop_##first##_##second##_##swapped},

static const tg_cpu_chain chains[] = {CHAINS(LIST_CHAIN)};

const tg_cpu_ops TABLE = {
    .name = NAME,
    .hardware_flush = HARDWARE_FLUSH,
    .block = BLOCK,
    .op = {OPERATIONS(LIST_LOOP)},
    .copy = loop_copy,
    .chains = chains,
    .chain_count = TG_COUNT(chains),
    .ramp = ramp,
    .gather = gather,
    .any = any,
    .nonfinite = nonfinite,
    .digest = digest,
};
