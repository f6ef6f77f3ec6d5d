/* Kernels that read X and sort its features. */
#ifndef ADABOOST_FAST_DATA_H
#define ADABOOST_FAST_DATA_H

#include "common.h"
#include "data/matrix.h"

/* An entry of a sorted feature is a row index and two flags. */
#define ROW_MASK 0x3fffffffu
#define IS_NEW_VALUE 0x40000000u     /* its value differs from the previous entry's */
#define CAN_SPLIT_BEFORE 0x80000000u /* and by enough for a threshold between them */

/* scikit-learn puts no threshold between float32 values that are this close. */
#define MIN_SPLIT_GAP 1e-7

/* Flags that describe a cast to float32. */
enum {
    CAST_HAS_INFINITY = 1,
    CAST_ROUNDS = 2,
    CAST_UNDERFLOWS = 4, /* to zero */
    CAST_OVERFLOWS = 8,  /* to infinity */
};

typedef struct {
    /* data/reading.h */
    void (*load_tile)(const Matrix *, const int64_t *rows, int64_t first_row, int64_t row_count,
                      const int32_t *features, int64_t feature_count, double *tile,
                      int64_t stride);
    int (*has_infinity)(const Matrix *, int64_t first_row, int64_t row_count);
    int (*cast_to_float32)(const double *values, int64_t count, float *out);
    void (*interleave_bins)(const uint8_t *const *columns, int64_t first_row, int64_t row_count,
                            uint8_t *bin_indices, int64_t row_stride);

    /* data/keys.h */
    int64_t (*pack_keys)(const float *values, const uint32_t *rows, int64_t count,
                         float default_value, uint64_t *keys);
    int (*sort_by_radix)(uint64_t *keys, int64_t count, uint64_t *out);
    int64_t (*unpack_keys)(const uint64_t *keys, int64_t count, uint32_t *entries);
} DataKernels;

static inline int can_split_between(float low, float high)
{
    const float limit = low + (float)MIN_SPLIT_GAP;
    return high > limit;
}

/* Returns an integer that sorts as (value, row) does, with NaN first. */
static inline uint64_t make_sort_key(float value, uint32_t row)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits ^= (uint32_t)((int32_t)bits >> 31) | 0x80000000u;
    return (uint64_t)(value == value ? bits : 0) << 32 | row;
}

#endif
