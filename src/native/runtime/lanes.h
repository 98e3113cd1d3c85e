// ---- Exact arithmetic, on several cells at once ----
//
// A value of type `lanes` holds 32 bits for each of LANES neighbouring cells: a float, a whole number, or a
// truth value of all ones or all zeros. Each float operation rounds to 24 bits, to nearest even, and a result
// below 2^-126 is zero. The functions in capitals are the operations of twingrid's low IR.

#if !defined(__GNUC__) && !defined(__clang__)
#error "this file needs the vector types of GCC or Clang"
#endif
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||               \
    __FINITE_MATH_ONLY__
#error "-ffast-math and its parts would change the results"
#endif
#if __FLT_EVAL_METHOD__ == 1 || __FLT_EVAL_METHOD__ == 2
#error "floats must round to 32 bits; on 32-bit x86, add -msse2 -mfpmath=sse"
#endif

// x86 flushes small results as we want, once it is in the right mode. Elsewhere it is done by hand.
#if defined(__SSE2__) && !defined(TG_PORTABLE)
#define X86 1
#else
#define X86 0
#endif

#if X86 && defined(__AVX512F__)
#define LANES 16
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define LANES_BACKWARDS 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0
#elif X86 && defined(__AVX2__)
#define LANES 8
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7
#define LANES_BACKWARDS 7, 6, 5, 4, 3, 2, 1, 0
#else
#define LANES 4
#define LANE_NUMBERS 0, 1, 2, 3
#define LANES_BACKWARDS 3, 2, 1, 0
#endif

#define INLINE static inline __attribute__((always_inline, unused))
#define SIGN 0x80000000u
#define EXPONENT 0x7f800000u

typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));
typedef int32_t ints __attribute__((vector_size(4 * LANES)));
typedef float floats __attribute__((vector_size(4 * LANES)));

#if X86 && defined(__AVX__)
#define INSTRUCTION(name, a, b) __asm__("v" name " %2, %1, %0" : "=v"(a) : "v"(a), "v"(b))
#elif X86
#define INSTRUCTION(name, a, b) __asm__(name " %1, %0" : "+x"(a) : "x"(b))
#endif

// Hides a value from the compiler, which would fuse a product into a sum, or fold constants without flushing.
INLINE lanes opaque(lanes a) {
#if defined(__SSE2__)
  __asm__("" : "+v"(a));
#elif defined(__aarch64__)
  __asm__("" : "+w"(a));
#else
  __asm__("" : "+m"(a));
#endif
  return a;
}

#define UINT(value) ((lanes){0} + (uint32_t)(value))

INLINE lanes NUMBER(float value) {
  uint32_t bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return opaque(UINT(bits));
}

#define LT(a, b) ((lanes)((floats)(a) < (floats)(b)))
#define LE(a, b) ((lanes)((floats)(a) <= (floats)(b)))
#define EQ(a, b) ((lanes)((floats)(a) == (floats)(b)))
#define NE(a, b) ((lanes)((floats)(a) != (floats)(b)))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define NOT(a) (~(a))
#define SELECT(a, b, c) (((a) & (b)) | (~(a) & (c)))
#define NEG(a) ((a) ^ SIGN)
#define ABS(a) ((a) & ~SIGN)
#define IADD(a, b) ((a) + (b))
#define ISUB(a, b) ((a) - (b))
#define IMUL(a, b) ((a) * (b))
#define IAND(a, b) ((a) & (b))
#define IOR(a, b) ((a) | (b))
#define IXOR(a, b) ((a) ^ (b))
#define SHL(a, b) ((a) << ((b)&31))
#define SHR(a, b) ((a) >> ((b)&31))
#define SAR(a, b) ((lanes)((ints)(a) >> (ints)((b)&31)))
#define IEQ(a, b) ((lanes)((a) == (b)))
#define ILT(a, b) ((lanes)((a) < (b)))
#define SLT(a, b) ((lanes)((ints)(a) < (ints)(b)))
#define SMIN(a, b) SELECT(SLT(a, b), a, b)
#define SMAX(a, b) SELECT(SLT(a, b), b, a)
#define BITS_OF(a) (a)
#define FLOAT_OF(a) (a)
#define FROM_INT(a) ((lanes) __builtin_convertvector((ints)(a), floats))
#define FROM_SIGNED(a) FROM_INT(a)
#define TRUNCATE(a) ((lanes) __builtin_convertvector((floats)(a), ints))

INLINE lanes FROM_BITS(lanes a) { return a & ~IEQ(a & EXPONENT, UINT(0)); }
INLINE lanes TO_BITS(lanes a) { return SELECT(NE(a, a), UINT(0x7fc00000), a & ~IEQ(a, UINT(SIGN))); }

#if X86

#define ADD(a, b) ((lanes)((floats)(a) + (floats)(b)))
#define SUB(a, b) ((lanes)((floats)(a) - (floats)(b)))
#define MUL(a, b) opaque((lanes)((floats)(a) * (floats)(b)))
#define QUOTIENT(a, b) opaque((lanes)((floats)(a) / (floats)(b)))

// These two give b if either is a NaN.
INLINE lanes LESSER(lanes a, lanes b) {
  INSTRUCTION("minps", a, b);
  return a;
}
INLINE lanes GREATER(lanes a, lanes b) {
  INSTRUCTION("maxps", a, b);
  return a;
}

#else

// Twice a result that is near 2^-126 is a normal number, and so shows how 24 bits would have rounded it.
INLINE lanes flushed(floats result, floats twice) {
  const lanes size = ABS((lanes)twice), least = UINT(0x01000000);
  return SELECT(LE(size, least), IEQ(size, least) & ((lanes)twice - 0x00800000), (lanes)result);
}

INLINE lanes ADD(lanes a, lanes b) { return FROM_BITS((lanes)((floats)a + (floats)b)); }
INLINE lanes SUB(lanes a, lanes b) { return FROM_BITS((lanes)((floats)a - (floats)b)); }
INLINE lanes MUL(lanes a, lanes b) {
  return opaque(flushed((floats)a * (floats)b, ((floats)a + (floats)a) * (floats)b));
}
INLINE lanes QUOTIENT(lanes a, lanes b) {
  return opaque(flushed((floats)a / (floats)b, ((floats)a + (floats)a) / (floats)b));
}
INLINE lanes LESSER(lanes a, lanes b) { return SELECT(LT(a, b), a, b); }
INLINE lanes GREATER(lanes a, lanes b) { return SELECT(LT(b, a), a, b); }

#endif

INLINE lanes DIV(lanes a, lanes b) { return QUOTIENT(a, b & NE(b, UINT(0))); } // -0 counts as +0
INLINE lanes MIN(lanes a, lanes b) { return SELECT(NE(a, a), b, LESSER(b, a)); }
INLINE lanes MAX(lanes a, lanes b) { return SELECT(NE(a, a), b, GREATER(b, a)); }

INLINE lanes SQRT(lanes a) {
#if defined(__AVX__)
  __asm__("vsqrtps %0, %0" : "+v"(a));
#elif defined(__SSE2__)
  __asm__("sqrtps %0, %0" : "+x"(a));
#elif defined(__aarch64__)
  __asm__("fsqrt %0.4s, %0.4s" : "+w"(a));
#else
  floats roots = (floats)a;
  for (int i = 0; i < LANES; i++) roots[i] = __builtin_sqrtf(roots[i]);
  a = (lanes)roots;
#endif
  return a;
}

INLINE lanes FLOOR(lanes a) {
#if LANES == 16
  __asm__("vrndscaleps $9, %0, %0" : "+v"(a));
  return a;
#elif LANES == 8
  __asm__("vroundps $9, %0, %0" : "+x"(a));
  return a;
#else
  const lanes may_have_fraction = LT(ABS(a), UINT(0x4b000000)), whole = TRUNCATE(a & may_have_fraction);
  return SELECT(may_have_fraction, FROM_INT(whole + LT(a, FROM_INT(whole))), a);
#endif
}

INLINE lanes TO_INT(lanes a) { // within +-2^30
  const lanes limit = UINT(0x4e800000);
  return TRUNCATE(SELECT(LT(ABS(a), limit), a, (a & SIGN) | limit) & EQ(a, a));
}

INLINE lanes TO_SIGNED(lanes a) {
  const lanes fits = LT(ABS(a), UINT(0x4f000000));
  return SELECT(fits, TRUNCATE(a & fits), ((a >> 31) + 0x7fffffff) & EQ(a, a));
}

// No processor divides vectors of integers, but a quotient of doubles truncates to the same whole number.
INLINE lanes IDIV(lanes a, lanes b) {
  typedef double doubles __attribute__((vector_size(8 * LANES)));
  const lanes trivial = IEQ(b >> 1, UINT(0)), divisor = b | (trivial & 2);
  const doubles above = __builtin_convertvector((ints)(a ^ SIGN), doubles) + 2147483648.0;
  const doubles below = __builtin_convertvector((ints)(divisor ^ SIGN), doubles) + 2147483648.0;
  return SELECT(trivial, a * b, (lanes) __builtin_convertvector(above / below, ints));
}

INLINE lanes IREM(lanes a, lanes b) { return (a - IDIV(a, b) * b) & ~IEQ(b, UINT(0)); }

// Whether any bit is set.
INLINE int any(lanes a) {
  int found = 0;
#if LANES == 16
  __asm__("vptestmd %1, %1, %%k1\n\tkortestw %%k1, %%k1" : "=@ccnz"(found) : "v"(a) : "k1");
#elif LANES == 8
  __asm__("vptest %1, %1" : "=@ccnz"(found) : "x"(a));
#else
  found = (a[0] | a[1] | a[2] | a[3]) != 0;
#endif
  return found;
}

// The float nearest to a step counter.
INLINE lanes STEP(uint64_t step) { return NUMBER((float)step); }
