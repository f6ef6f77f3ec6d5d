from libc.stdint cimport int32_t, uint32_t, uint64_t

from ..histogram._node_histogram cimport FeatureHistogram
from ..kernels._split cimport SplitCandidate
from ._node_context cimport NodeContext
from ._workspace cimport ThreadWorkspace


cdef SplitCandidate find_categorical_split(
    const NodeContext* node, const FeatureHistogram* histogram,
    const double* squared_weights, double min_gain, ThreadWorkspace* workspace,
) noexcept nogil
cdef uint32_t sort_categories(
    const NodeContext* node, const FeatureHistogram* histogram,
    const double* squared_weights, int32_t ordering, uint64_t* keys,
) noexcept nogil
cdef double compute_categorical_bound(
    const NodeContext* node, const FeatureHistogram* histogram
) noexcept nogil
cdef void compute_squared_weights(
    const NodeContext* node, double* squared_weights
) noexcept nogil
