/* Vectors of 32-bit lanes. They have at most LANES, to which rows and features are padded. */
#if VECTOR_WIDTH == 2
#define NARROW_WIDTH 4
#else
#define NARROW_WIDTH 8
#endif
#define NARROW_ATTRIBUTES __attribute__((vector_size(4 * NARROW_WIDTH), aligned(4), may_alias))
typedef int32_t NarrowIntegers NARROW_ATTRIBUTES;
typedef float NarrowFloats NARROW_ATTRIBUTES;

/* Returns the low halves of NARROW_WIDTH values, which with AVX-512 are all in `first`. With
 * AVX2, the second and third pairs of lanes are swapped, until `restore_order`. */
INLINE NarrowIntegers narrow_pair(UInt64Vector first, UInt64Vector second)
{
#if VECTOR_WIDTH == 8
    return __builtin_convertvector(first, NarrowIntegers);
#elif VECTOR_WIDTH == 4
    return (NarrowIntegers)_mm256_shuffle_ps((__m256)first, (__m256)second, 0x88);
#else
    return __builtin_shufflevector((NarrowIntegers)first, (NarrowIntegers)second, 0, 2, 4, 6);
#endif
}

INLINE NarrowFloats restore_order(NarrowFloats values)
{
#if VECTOR_WIDTH == 4
    return (NarrowFloats)_mm256_permute4x64_pd((__m256d)values, 0xd8);
#else
    return values;
#endif
}

INLINE NarrowIntegers narrow_select(NarrowIntegers mask, NarrowIntegers a, NarrowIntegers b)
{
#if VECTOR_WIDTH == 4
    return (NarrowIntegers)_mm256_blendv_ps((__m256)b, (__m256)a, (__m256)mask);
#else
    return b ^ (mask & (a ^ b));
#endif
}

INLINE NarrowFloats narrow_max(NarrowFloats a, NarrowFloats b)
{
#if NARROW_WIDTH == 8
    return _mm256_max_ps(a, b);
#elif defined(__SSE2__)
    return _mm_max_ps(a, b);
#else
    return (NarrowFloats)narrow_select(a > b, (NarrowIntegers)a, (NarrowIntegers)b);
#endif
}

INLINE NarrowFloats narrow_min(NarrowFloats a, NarrowFloats b) { return -narrow_max(-a, -b); }

INLINE NarrowFloats narrow_abs(NarrowFloats values)
{
    return (NarrowFloats)((NarrowIntegers)values & INT32_MAX);
}

INLINE NarrowFloats narrow_sqrt(NarrowFloats values)
{
    for (int lane = 0; lane < NARROW_WIDTH; lane++)
        values[lane] = sqrtf(values[lane]);
    return values;
}

#define RECIPROCAL_ERROR 4e-4f /* relative */

/* The result depends on the processor. */
INLINE NarrowFloats estimate_reciprocal(NarrowFloats values)
{
#if NARROW_WIDTH == 8
    return _mm256_rcp_ps(values);
#else
    return 1 / values;
#endif
}

/* Bit l is lane l of a comparison. */
INLINE unsigned narrow_to_bits(NarrowIntegers mask)
{
#if NARROW_WIDTH == 8
    return _mm256_movemask_ps((__m256)mask);
#else
    mask &= (NarrowIntegers){1, 2, 4, 8};
    return mask[0] | mask[1] | mask[2] | mask[3];
#endif
}

/* Takes lane l from `a` if bit l is set. */
INLINE NarrowFloats select_lanes(int bits, NarrowFloats a, NarrowFloats b)
{
    static const int32_t LANE_BITS[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    const NarrowIntegers lane_bits = *(const NarrowIntegers *)LANE_BITS;
    return (NarrowFloats)narrow_select((lane_bits & bits) == lane_bits, (NarrowIntegers)a,
                                       (NarrowIntegers)b);
}
