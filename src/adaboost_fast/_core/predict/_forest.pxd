from libc.stdint cimport int32_t, int64_t, uint32_t

from ..kernels._predict cimport KeyTree, PredictorNode


# The trees that can be evaluated on a KeyTile: see kernels/predict/key_trees.h.
ctypedef struct KeyForest:
    bint is_built
    int64_t max_row_count, stride  # of a KeyTile; 0 if keys would not be faster
    const KeyTree* trees

# The trees of a PredictorLayout (see _model/predictor_layout.py).
ctypedef struct Forest:
    const PredictorNode* nodes
    const int64_t* roots
    const int32_t* split_counts
    const uint32_t* category_bitsets  # NULL if no split is categorical
    const double* estimator_weights
    const double* payload_table  # what payloads index, or NULL
    int64_t tree_count, output_count
    const int32_t* used_features
    const int32_t* tile_columns  # per feature; -1 if unused
    int64_t used_feature_count, feature_count
    bint has_large_trees
    double row_cost_ns
    KeyForest keys  # built on first use
    void* arena  # the Arena that owns these arrays


cdef int build_key_forest(Forest* forest) except -1
