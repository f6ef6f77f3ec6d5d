from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t


cdef extern from "kernels/predict.h" nogil:
    enum:
        MAX_SMALL_TREE_SPLITS, MAX_KEY_ROW_COUNT, KEY_TOP_DEPTH, MAX_LOSS_ROW_COUNT
        TRANSFORM_ROW_COUNT
        RAW_PREDICTIONS, CLASS_INDICES, DECISIONS, PROBABILITIES

    ctypedef struct Tile:
        double* values
        int64_t stride, row_count
        bint is_single_row

    ctypedef struct MergedStump:
        double threshold, increment
        int32_t tile_column, missing_go_to_left

    ctypedef struct PredictorNode:
        double threshold
        int32_t bitset_offset, category_count
        uint32_t tile_column, missing_go_to_left, is_categorical, has_internal_child
        uint32_t left

    ctypedef struct KeyNode:
        uint32_t threshold
        uint16_t left, key_offset

    ctypedef struct KeyTree:
        const KeyNode* nodes[2]
        const double* payloads
        int32_t depth, complete_depth

    ctypedef struct KeyTile:
        uint32_t* keys
        int64_t stride, row_count
        bint has_missing_values

    ctypedef struct TransformParameters:
        int kind
        int32_t output_count, column_count
        double other_class_penalty, logit_scale

    ctypedef struct SoftmaxMoments:
        pass

    ctypedef struct LogLoss:
        double derivatives[4]

    ctypedef struct PredictKernels:
        void add_stumps(const MergedStump*, int64_t, const Tile*, double*) nogil
        void evaluate_tree(
            const PredictorNode*, int32_t, const uint32_t*, const Tile*, double*,
            double*
        ) nogil
        void find_median_ranks(
            const double*, const double*, int64_t, double, const Tile*, double*
        ) nogil
        bint write_keys(const Tile*, int64_t, const KeyTile*) nogil
        void evaluate_key_tree(const KeyTree*, const KeyTile*, bint, double*) nogil
        void apply_transform(
            const TransformParameters*, const double*, int64_t, int64_t, double,
            double*, void*
        ) nogil
        double sum_correct_weight(
            const double*, int64_t, const Tile*, const double*, const double*
        ) nogil
        void compute_softmax_moments(
            const double*, int64_t, int64_t, const double*, int64_t, double, bint,
            SoftmaxMoments*
        ) nogil
        bint update_softmax_moments(
            const double*, const double*, int64_t, double, SoftmaxMoments*
        ) nogil
        LogLoss sum_log_loss(
            const SoftmaxMoments*, const double*, const float*, int64_t, double, bint
        ) nogil

    uint32_t make_key(float value)
