/* Vectors at the native width of the instruction set being compiled.
 *
 * Arithmetic uses the compiler's vector operators. Other operations are written per
 * instruction set, since GCC compiles generic selects to scalar code. */
#include <math.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

#if defined(__AVX512DQ__)
#define VECTOR_WIDTH 8
#elif defined(__AVX2__)
#define VECTOR_WIDTH 4
#else
#define VECTOR_WIDTH 2
#endif

#ifdef __SSE2__
#include <immintrin.h>
#endif

/* Aligned like their elements, so that any array can be read as vectors. */
#define VECTOR_ATTRIBUTES __attribute__((vector_size(8 * VECTOR_WIDTH), aligned(8), may_alias))
typedef double Float64Vector VECTOR_ATTRIBUTES;
typedef int64_t Int64Vector VECTOR_ATTRIBUTES;
typedef uint64_t UInt64Vector VECTOR_ATTRIBUTES;
typedef uint8_t UInt8Vector
    __attribute__((vector_size(8 * VECTOR_WIDTH), aligned(1), may_alias));
typedef int64_t AliasingIndex __attribute__((may_alias)); /* may be stored in a double array */

#define VECTOR_AT(array, index) (*(Float64Vector *)((array) + (index)))

INLINE Float64Vector broadcast(double value) { return value - (Float64Vector){0}; }

INLINE Float64Vector vector_abs(Float64Vector values)
{
    return (Float64Vector)((Int64Vector)values & INT64_MAX);
}

#define ZERO broadcast(0)

#if VECTOR_WIDTH == 8
typedef __mmask8 Mask;
INLINE Mask vector_greater(Float64Vector a, Float64Vector b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_GT_OQ);
}
INLINE Mask vector_less_equal(Float64Vector a, Float64Vector b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
}
INLINE Mask vector_equal(Float64Vector a, Float64Vector b)
{
    return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ);
}
INLINE Mask mask_from_bits(unsigned bits) { return (Mask)bits; }
INLINE Float64Vector vector_select(Mask mask, Float64Vector a, Float64Vector b)
{
    return _mm512_mask_blend_pd(mask, b, a);
}
INLINE Float64Vector vector_max(Float64Vector a, Float64Vector b)
{
    return _mm512_max_pd(a, b);
}
INLINE Float64Vector vector_min(Float64Vector a, Float64Vector b)
{
    return _mm512_min_pd(a, b);
}
INLINE Float64Vector add_masked(Mask mask, Float64Vector a, Float64Vector b)
{
    return _mm512_mask_add_pd(a, mask, a, b);
}
#else
typedef Int64Vector Mask;
INLINE Mask vector_greater(Float64Vector a, Float64Vector b) { return (Mask)(a > b); }
INLINE Mask vector_less_equal(Float64Vector a, Float64Vector b) { return (Mask)(a <= b); }
INLINE Mask vector_equal(Float64Vector a, Float64Vector b) { return (Mask)(a == b); }
INLINE Float64Vector add_masked(Mask mask, Float64Vector a, Float64Vector b)
{
    return a + (Float64Vector)(mask & (Mask)b);
}
#endif

#if VECTOR_WIDTH == 4
INLINE Mask mask_from_bits(unsigned bits) { return (Mask)(((Mask){1, 2, 4, 8} & bits) > 0); }
INLINE Float64Vector vector_select(Mask mask, Float64Vector a, Float64Vector b)
{
    return _mm256_blendv_pd(b, a, (Float64Vector)mask);
}
INLINE Float64Vector vector_max(Float64Vector a, Float64Vector b)
{
    return _mm256_max_pd(a, b);
}
INLINE Float64Vector vector_min(Float64Vector a, Float64Vector b)
{
    return _mm256_min_pd(a, b);
}
#elif VECTOR_WIDTH == 2
INLINE Mask mask_from_bits(unsigned bits) { return -(Mask){bits & 1, bits >> 1 & 1}; }
INLINE Float64Vector vector_select(Mask mask, Float64Vector a, Float64Vector b)
{
    return (Float64Vector)((mask & (Mask)a) | (~mask & (Mask)b));
}
#ifdef __SSE2__
INLINE Float64Vector vector_max(Float64Vector a, Float64Vector b) { return _mm_max_pd(a, b); }
INLINE Float64Vector vector_min(Float64Vector a, Float64Vector b) { return _mm_min_pd(a, b); }
#else
INLINE Float64Vector vector_max(Float64Vector a, Float64Vector b)
{
    return vector_select(vector_greater(a, b), a, b);
}
INLINE Float64Vector vector_min(Float64Vector a, Float64Vector b)
{
    return vector_select(vector_greater(b, a), a, b);
}
#endif
#endif

/* Bit l is lane l. */
INLINE unsigned mask_to_bits(Mask mask)
{
#if VECTOR_WIDTH == 8
    return mask;
#elif VECTOR_WIDTH == 4
    return _mm256_movemask_pd((Float64Vector)mask);
#else
    return (mask[0] & 1) | (mask[1] & 2);
#endif
}

INLINE int count_set_lanes(Mask mask)
{
#if VECTOR_WIDTH == 2
    return -mask[0] - mask[1];
#else
    return __builtin_popcount(mask_to_bits(mask));
#endif
}

/* Bit i of the result is bytes[i] == value, for the first `count` of 64 bytes. */
INLINE uint64_t match_bytes(const uint8_t *bytes, int64_t count, uint8_t value)
{
    uint64_t bits = 0;
#if VECTOR_WIDTH == 8
    bits = _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(value));
#elif VECTOR_WIDTH == 4
    for (int offset = 0; offset < 64; offset += 32) {
        const __m256i matches = (__m256i)(*(const UInt8Vector *)(bytes + offset) == value);
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(matches) << offset;
    }
#else
    for (int offset = 0; offset < 64; offset += 8 * VECTOR_WIDTH) {
        /* Each byte keeps a different bit, and the product adds them up. */
        const UInt64Vector words =
            (UInt64Vector)(*(const UInt8Vector *)(bytes + offset) == value) &
            0x8040201008040201;
        for (int word = 0; word < VECTOR_WIDTH; word++)
            bits |= words[word] * 0x0101010101010101 >> 56 << (offset + 8 * word);
    }
#endif
    return count < 64 ? bits & ((1ull << count) - 1) : bits;
}

typedef uint16_t UInt16x8 __attribute__((vector_size(16)));

INLINE UInt16x8 widen_bytes(const uint8_t bytes[8])
{
#ifdef __SSE2__
    return (UInt16x8)_mm_unpacklo_epi8(_mm_loadl_epi64((const __m128i *)bytes),
                                       _mm_setzero_si128());
#else
    uint8_t __attribute__((vector_size(8))) narrow;
    memcpy(&narrow, bytes, sizeof narrow);
    return __builtin_convertvector(narrow, UInt16x8);
#endif
}

#if VECTOR_WIDTH == 4
typedef uint32_t UInt32x8 __attribute__((vector_size(32), aligned(4), may_alias));

/* For each byte, the indices of its set bits, one per byte from the lowest. */
#define BIT_INDEX(bits, i) \
    ((uint64_t)((bits) >> i & 1) * i << 8 * __builtin_popcount((bits) & ((1 << i) - 1)))
#define INDICES_1(b)                                                                          \
    BIT_INDEX(b, 1) | BIT_INDEX(b, 2) | BIT_INDEX(b, 3) | BIT_INDEX(b, 4) | BIT_INDEX(b, 5) | \
        BIT_INDEX(b, 6) | BIT_INDEX(b, 7)
#define INDICES_4(b) INDICES_1(b), INDICES_1(b + 1), INDICES_1(b + 2), INDICES_1(b + 3)
#define INDICES_16(b) INDICES_4(b), INDICES_4(b + 4), INDICES_4(b + 8), INDICES_4(b + 12)
#define INDICES_64(b) INDICES_16(b), INDICES_16(b + 16), INDICES_16(b + 32), INDICES_16(b + 48)
static const uint64_t SET_BIT_INDICES[256] = {INDICES_64(0), INDICES_64(64), INDICES_64(128),
                                              INDICES_64(192)};

INLINE __m256i get_set_bit_indices(uint8_t bits)
{
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(SET_BIT_INDICES + bits)));
}
#endif

/* Writes `first` plus the index of each set bit, and may overwrite 16 more items.
 * Returns the end of the valid items. */
INLINE uint32_t *list_set_bits(uint64_t bits, uint32_t first, uint32_t *out)
{
#if VECTOR_WIDTH == 8
    const __m512i indices =
        _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    for (int offset = 0; offset < 64; offset += 16, bits >>= 16) {
        const __m512i values = _mm512_add_epi32(indices, _mm512_set1_epi32(first + offset));
        _mm512_storeu_si512(out, _mm512_mask_compress_epi32(values, bits, values));
        out += __builtin_popcount((uint16_t)bits);
    }
#elif VECTOR_WIDTH == 4
    UInt32x8 values = (UInt32x8){0} + first;
#pragma GCC unroll 8
    for (int offset = 0; offset < 64; offset += 8, values += 8) {
        *(UInt32x8 *)out = (UInt32x8)get_set_bit_indices(bits >> offset) + values;
        out += __builtin_popcount((uint8_t)(bits >> offset));
    }
#else
    for (; bits; bits &= bits - 1)
        *out++ = first + __builtin_ctzll(bits);
#endif
    return out;
}

#if VECTOR_WIDTH == 8
#define MAP_LANES(f, x) f(x, 0), f(x, 1), f(x, 2), f(x, 3), f(x, 4), f(x, 5), f(x, 6), f(x, 7)
#elif VECTOR_WIDTH == 4
#define MAP_LANES(f, x) f(x, 0), f(x, 1), f(x, 2), f(x, 3)
#else
#define MAP_LANES(f, x) f(x, 0), f(x, 1)
#endif

typedef double Float64x2 __attribute__((vector_size(16), aligned(8), may_alias));

/* Loads the pairs at every other index. Gather instructions are slower on many CPUs. */
INLINE Float64Vector gather_alternate_pairs(const Float64x2 *pairs,
                                            const AliasingIndex *indices)
{
#define TWO_PAIRS(i) \
    __builtin_shufflevector(pairs[indices[i]], pairs[indices[i + 2]], 0, 1, 2, 3)
#if VECTOR_WIDTH == 8
    return _mm512_insertf64x4(_mm512_castpd256_pd512(TWO_PAIRS(0)), TWO_PAIRS(4), 1);
#elif VECTOR_WIDTH == 4
    return TWO_PAIRS(0);
#else
    return pairs[indices[0]];
#endif
}

/* Loads a pair of 8-byte values for each lane. */
INLINE void gather_pairs(const void *pairs, const AliasingIndex *indices, Float64Vector *firsts,
                         Float64Vector *seconds)
{
    const Float64Vector evens = gather_alternate_pairs(pairs, indices),
                        odds = gather_alternate_pairs(pairs, indices + 1);
#define PAIR_MEMBER(member, lane) ((lane & 1 ? VECTOR_WIDTH + lane - 1 : lane) + member)
    *firsts = __builtin_shufflevector(evens, odds, MAP_LANES(PAIR_MEMBER, 0));
    *seconds = __builtin_shufflevector(evens, odds, MAP_LANES(PAIR_MEMBER, 1));
}

/* Transposes 2 x 2 blocks first, then the blocks within larger ones. */
INLINE void transpose(Float64Vector square[VECTOR_WIDTH])
{
#define TOP(size, lane) (lane & size ? VECTOR_WIDTH + lane - size : lane)
#define BOTTOM(size, lane) (TOP(size, lane) + size % VECTOR_WIDTH)
#define SWAP_OFF_DIAGONAL(size)                                                               \
    for (int i = 0; i + size < VECTOR_WIDTH; i++)                                             \
        if (!(i & size)) {                                                                    \
            const Float64Vector top = square[i], bottom = square[i + size];                   \
            square[i] = __builtin_shufflevector(top, bottom, MAP_LANES(TOP, size));           \
            square[i + size] = __builtin_shufflevector(top, bottom, MAP_LANES(BOTTOM, size)); \
        }
    SWAP_OFF_DIAGONAL(1)
    SWAP_OFF_DIAGONAL(2)
    SWAP_OFF_DIAGONAL(4)
}

typedef float HalfFloat32Vector __attribute__((vector_size(4 * VECTOR_WIDTH)));

INLINE Float64Vector widen_float32(HalfFloat32Vector values)
{
#if VECTOR_WIDTH == 8
    return _mm512_cvtps_pd(values);
#elif VECTOR_WIDTH == 4
    return _mm256_cvtps_pd(values);
#else
    return __builtin_convertvector(values, Float64Vector);
#endif
}

/* Requires non-negative values. */
INLINE Float64Vector to_float64(Int64Vector values)
{
#if VECTOR_WIDTH == 4
    /* AVX2 has no such instruction: set each half in a mantissa, and add. */
    const Float64Vector high =
        (Float64Vector)((UInt64Vector)values >> 32 | (UInt64Vector)broadcast(0x1p84));
    const Float64Vector low =
        (Float64Vector)_mm256_blend_epi32((__m256i)values, (__m256i)broadcast(0x1p52), 0xaa);
    return high - (0x1p84 + 0x1p52) + low;
#else
    return __builtin_convertvector(values, Float64Vector);
#endif
}

/* quantize_weight in each lane. */
INLINE Int64Vector quantize_weights(Float64Vector weights)
{
    const Float64Vector rounded = vector_max(weights + 0.5, broadcast(1));
#if VECTOR_WIDTH == 4
    /* AVX2 has no such instruction: shift the mantissa by the exponent. */
    return (Int64Vector)(((UInt64Vector)rounded << 11 | 1ull << 63) >>
                         (1086 - ((UInt64Vector)rounded >> 52)));
#else
    return __builtin_convertvector(rounded, Int64Vector);
#endif
}

/* Inclusive: each lane plus all before it. */
INLINE Int64Vector compute_prefix_sums(Int64Vector values)
{
    const Int64Vector zero = {0};
#if VECTOR_WIDTH == 8
    values += __builtin_shufflevector(zero, values, 7, 8, 9, 10, 11, 12, 13, 14);
    values += __builtin_shufflevector(zero, values, 6, 7, 8, 9, 10, 11, 12, 13);
    return values + __builtin_shufflevector(zero, values, 4, 5, 6, 7, 8, 9, 10, 11);
#elif VECTOR_WIDTH == 4
    values += __builtin_shufflevector(zero, values, 3, 4, 5, 6);
    return values + __builtin_shufflevector(zero, values, 2, 3, 4, 5);
#else
    return values + __builtin_shufflevector(zero, values, 1, 2);
#endif
}

#define LN2_HIGH 0x1.62e42feep-1 /* has few bits, so that its multiples are exact */
#define LN2_LOW 0x1.a39ef35793c76p-33

/* Natural logarithm of normal positive numbers, to about an ulp:
 * x = 2^e m with m near 1, and log m = 2 atanh((m - 1) / (m + 1)). */
INLINE Float64Vector vector_log(Float64Vector x)
{
    const UInt64Vector one = (UInt64Vector)broadcast(1),
                       sqrt_half = (UInt64Vector)broadcast(0x1.6a09e667f3bcdp-1);
    const UInt64Vector biased = ((UInt64Vector)x + (one - sqrt_half)) >> 52;
    const Float64Vector mantissa = (Float64Vector)((UInt64Vector)x - (biased << 52) + one);
    const Float64Vector exponent =
        (Float64Vector)(biased | (UInt64Vector)broadcast(0x1p52)) - (0x1p52 + 1023);
    const Float64Vector ratio = (mantissa - 1) / (mantissa + 1), square = ratio * ratio;
    Float64Vector series = broadcast(2.0 / 19);
#pragma GCC unroll 9
    for (int odd = 17; odd > 0; odd -= 2)
        series = series * square + 2.0 / odd;
    return exponent * LN2_HIGH + (series * ratio + exponent * LN2_LOW);
}

#define MAX_REDUCED 0.346 /* below ln(2) / 2 */

/* exp of a value whose magnitude is at most ln(2) / 2. */
INLINE Float64Vector exp_reduced(Float64Vector reduced)
{
    /* Separate even and odd terms halve the dependency chain. */
    double factorial = 6227020800; /* 13! */
    Float64Vector odd = broadcast(1 / factorial), even = broadcast(13 / factorial);
#pragma GCC unroll 5
    for (int power = 11; power > 1; power -= 2) {
        factorial /= (power + 2) * (power + 1);
        odd = odd * (reduced * reduced) + 1 / factorial;
        even = even * (reduced * reduced) + power / factorial;
    }
    return 1 + (reduced + (reduced * reduced) * (even + reduced * odd));
}

/* exp(x), to about an ulp, with x clamped to [-700, 0]. */
INLINE Float64Vector vector_exp(Float64Vector x)
{
    x = vector_min(vector_max(x, broadcast(-700)), broadcast(0));
    const Float64Vector shifted = x * 0x1.71547652b82fep0 + 0x1.8p52; /* rounds x / ln 2 */
    const Float64Vector power_of_two = shifted - 0x1.8p52;
    const Float64Vector reduced = x - power_of_two * LN2_HIGH - power_of_two * LN2_LOW;
    return (Float64Vector)((UInt64Vector)exp_reduced(reduced) + ((UInt64Vector)shifted << 52));
}
