from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..data._sorted_feature cimport TrainingMatrix
from ..histogram._histogram_builder cimport HistogramBuilder
from ..histogram._node_histogram cimport NodeHistogram
from ..kernels._samples cimport SampleArrays
from ..kernels._split cimport Criterion, CriterionState
from ..runtime._arena cimport Arena


# Constant for every node of a tree.
ctypedef struct SplitConstraints:
    int64_t min_samples_leaf
    double min_weight_fraction_leaf

# The node being split. In a parallel split search, all threads read one NodeContext.
ctypedef struct NodeContext:
    const TrainingMatrix* training
    const uint32_t* rows  # ascending
    int64_t row_count
    uint64_t seed
    NodeHistogram histogram
    CriterionState criterion


cdef int allocate_node_context(
    NodeContext* node, HistogramBuilder builder, SampleArrays samples,
    Criterion criterion, SplitConstraints constraints, Arena arena,
) except -1
cdef void initialize_classification_criterion(
    NodeContext* node, const double* class_scales, double min_weight_leaf
) noexcept nogil
cdef void initialize_regression_criterion(
    NodeContext* node, double target_std, double min_weight_leaf
) noexcept nogil


cdef inline bint has_all_rows(const NodeContext* node) noexcept nogil:
    return node.row_count == node.training.row_count
