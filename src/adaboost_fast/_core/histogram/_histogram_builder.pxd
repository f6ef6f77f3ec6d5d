from libc.stdint cimport int32_t, int64_t

from ..data._presorted_dataset cimport PresortedDataset
from ..kernels._histogram cimport HistogramShape
from ..kernels._samples cimport SampleArrays
from ..runtime._arena cimport Arena
from ..runtime._executor cimport ParallelExecutor
from ._build_plan cimport HistogramBuildPlan
from ._node_histogram cimport NodeHistogram


# Called for each range of groups once it is built, on the thread whose cache holds it.
ctypedef void (*GroupCallback)(
    void* context, int64_t first_group, int64_t end_group, int thread
) noexcept nogil

ctypedef struct BuildRequest:
    NodeHistogram* histogram
    const HistogramBuildPlan* plan
    GroupCallback callback
    void* callback_context
    int calling_thread


cdef class HistogramBuilder:
    cdef HistogramShape shape
    cdef int64_t max_group_count
    cdef double row_cost_ns  # to add one row to a histogram
    cdef bint supports_subtraction  # whether a plan may have a base
    cdef PresortedDataset dataset
    cdef ParallelExecutor executor

    cdef int allocate_histogram(
        self, NodeHistogram* histogram, SampleArrays samples, Arena arena
    ) except -1
    cdef bint build_all_features(self, BuildRequest* request) noexcept nogil
    cdef int64_t build_sampled_features(
        self, BuildRequest* request, const int32_t* features, int64_t count,
        int64_t* lane_indices,
    ) noexcept nogil


cdef HistogramShape make_histogram_shape(
    int32_t class_count, bint is_regression, bint needs_counts
) noexcept
cdef HistogramBuilder create_histogram_builder(
    PresortedDataset dataset, HistogramShape shape, int64_t max_features,
    ParallelExecutor executor,
)
cdef void fill_default_bins(
    const NodeHistogram* histogram, int64_t group_index
) noexcept nogil
