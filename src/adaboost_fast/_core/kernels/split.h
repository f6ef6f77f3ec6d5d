/* Kernels that evaluate splits. */
#ifndef ADABOOST_FAST_SPLIT_H
#define ADABOOST_FAST_SPLIT_H

#include "data.h"
#include "histogram.h"

/* SplitCandidate.rank of a split at the upper boundary of its bin. */
#define AT_BOUNDARY 0xffffffffu

/* The depth of scan_bin's recursion: LANES ** MAX_SCAN_DEPTH exceeds any row count. */
enum { MAX_SCAN_DEPTH = 12 };

typedef enum { GINI, ENTROPY, CLASSIFICATION_ERROR, SQUARED_ERROR } Criterion;

/* What the gain of a split needs to know about its node. */
typedef struct {
    Criterion criterion;
    ActiveChannels active;
    int64_t channel_stride;
    /* Per active channel. Multiplying by `units` normalizes the histogram to a node of
     * weight 1, or in regression of variance 1. `totals` is normalized. */
    double *units, *totals;
    double weight;          /* the sum of `totals` over classes, or the sample count */
    double baseline;        /* the node's entropy, largest class weight or mean residual */
    double impurity;        /* the node's Gini impurity, or its variance */
    double tolerance;       /* gains closer than this are tied */
    int32_t is_constrained; /* whether either of the next two can exclude a split */
    double min_samples_leaf, min_weight_leaf;
} CriterionState;

/* The best split found so far in one feature. */
typedef struct {
    double gain; /* -inf if there is none */
    int32_t missing_go_to_left;
    union {
        int32_t bin;      /* numeric: the bin that the threshold is in, or above */
        int32_t ordering; /* categorical: see _categorical.pyx */
    };
    uint32_t rank; /* the bin's rows, or the categories, that go left; or AT_BOUNDARY */
    uint32_t last_left_row, first_right_row; /* of a split inside a bin */
} SplitCandidate;

/* The rows that one node has in one bin. */
typedef struct {
    const uint32_t *entries; /* sorted by value */
    uint32_t count;
    int32_t needs_prefetch;   /* whether the weights or targets exceed the L2 cache */
    const int64_t *left_sums; /* per active channel: of the rows to the left of the bin */
    const int64_t *sums;      /* the bin in channel 0 of the histogram */
} SortedBin;

/* The result of evaluate_boundaries, for each lane of a group. */
typedef struct {
    double gains[LANES];           /* of the best split at a bin boundary */
    double bins[LANES];            /* its bin, plus MAX_BIN_COUNT + 1 if missing go left */
    double interior_bounds[LANES]; /* no split inside a bin has a higher gain */
    /* Per bin: bit l is set if lane l has a bound there. If not, no split inside can win. */
    uint8_t bounded_lanes[MAX_BIN_COUNT + 1];
} BoundarySplits;

typedef struct {
    /* split/boundaries.h */
    void (*evaluate_boundaries)(const CriterionState *, const FeatureGroup *,
                                const int64_t *histogram, double *bounds, double best_gain,
                                BoundarySplits *, void *scratch);
    int (*can_sparse_group_improve)(const CriterionState *, const FeatureGroup *,
                                    const int64_t *histogram, double best_gain, void *scratch);

    /* split/ranges.h */
    void (*scan_bin)(const CriterionState *, const Quantizer *, const SortedBin *,
                     double boundary_gain, double best_gain, const SplitCandidate *position,
                     SplitCandidate *best, void *scratch);
    void (*scan_categories)(const CriterionState *, const int64_t *histogram,
                            int64_t bin_stride, const uint64_t *keys, uint32_t count,
                            int32_t ordering, SplitCandidate *best, void *scratch);
} SplitKernels;

/* Returns the bytes of 64-aligned `scratch` that these kernels need. */
static inline int64_t get_split_scratch_size(int64_t channel_count)
{
    return (5 + 2 * MAX_SCAN_DEPTH) * (channel_count + 1) * LANES * sizeof(double);
}

/* An upper bound below the result excludes any split that beats or ties with `gain`,
 * allowing for the rounding in both. */
static inline double compute_pruning_threshold(const CriterionState *state, double gain)
{
    return gain * (gain > 0 ? 1 - 1e-9 : 1) - 512 * state->tolerance;
}

/* Among tied splits of one feature, the first wins, as in scikit-learn. */
static inline void update_best_split(const CriterionState *state,
                                     const SplitCandidate *candidate, SplitCandidate *best)
{
    const int is_earlier = candidate->missing_go_to_left != best->missing_go_to_left
                               ? !candidate->missing_go_to_left
                           : candidate->bin != best->bin ? candidate->bin < best->bin
                                                         : candidate->rank < best->rank;
    if (candidate->gain > best->gain + (is_earlier ? -state->tolerance : state->tolerance))
        *best = *candidate;
}

/* Returns an integer that sorts as (value, bin) does, on the first 48 bits of `value`. */
static inline uint64_t make_category_key(double value, uint16_t bin)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits ^= (uint64_t)((int64_t)bits >> 63) | 1ull << 63;
    return (bits & ~0xffffull) | bin;
}

static inline uint16_t get_category_bin(uint64_t key) { return key & 0xffff; }

#endif
