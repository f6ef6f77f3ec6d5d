from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from ._common cimport LANES, MAX_BIN_COUNT
from ._histogram cimport ActiveChannels, FeatureGroup, Quantizer


cdef extern from "kernels/split.h" nogil:
    const uint32_t AT_BOUNDARY

    ctypedef enum Criterion:
        GINI, ENTROPY, CLASSIFICATION_ERROR, SQUARED_ERROR

    ctypedef struct CriterionState:
        Criterion criterion
        ActiveChannels active
        int64_t channel_stride
        double* units
        double* totals
        double weight, baseline, impurity, tolerance
        bint is_constrained
        double min_samples_leaf, min_weight_leaf

    ctypedef struct SplitCandidate:
        double gain
        bint missing_go_to_left
        int32_t bin, ordering
        uint32_t rank, last_left_row, first_right_row

    ctypedef struct SortedBin:
        const uint32_t* entries
        uint32_t count
        int32_t needs_prefetch
        const int64_t* left_sums
        const int64_t* sums

    ctypedef struct BoundarySplits:
        double gains[LANES]
        double bins[LANES]
        double interior_bounds[LANES]
        uint8_t bounded_lanes[MAX_BIN_COUNT + 1]

    ctypedef struct SplitKernels:
        void evaluate_boundaries(
            const CriterionState*, const FeatureGroup*, const int64_t*, double*, double,
            BoundarySplits*, void*
        ) nogil
        bint can_sparse_group_improve(
            const CriterionState*, const FeatureGroup*, const int64_t*, double, void*
        ) nogil
        void scan_bin(
            const CriterionState*, const Quantizer*, const SortedBin*, double, double,
            const SplitCandidate*, SplitCandidate*, void*
        ) nogil
        void scan_categories(
            const CriterionState*, const int64_t*, int64_t, const uint64_t*, uint32_t,
            int32_t, SplitCandidate*, void*
        ) nogil

    int64_t get_split_scratch_size(int64_t channel_count)
    double compute_pruning_threshold(const CriterionState*, double gain)
    void update_best_split(
        const CriterionState*, const SplitCandidate*, SplitCandidate*
    )
    uint64_t make_category_key(double value, uint16_t bin)
    uint16_t get_category_bin(uint64_t key)
