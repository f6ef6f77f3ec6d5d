from libc.stdint cimport int64_t, uint32_t

from ..kernels._histogram cimport UpdateList
from ..kernels._samples cimport HistogramUpdate
from ..runtime._executor cimport ParallelExecutor
from ._histogram_pool cimport HistogramBuffer
from ._node_histogram cimport NodeHistogram


# A histogram is `base` (zero if NULL), minus `sibling` (if not NULL), plus `updates`.
ctypedef struct HistogramBuildPlan:
    const int64_t* base
    const HistogramBuffer* sibling
    UpdateList updates


cdef HistogramBuildPlan plan_from_rows(
    NodeHistogram* histogram, HistogramBuffer* buffer, const uint32_t* rows,
    int64_t row_count, HistogramUpdate* updates,
    ParallelExecutor executor,
) noexcept nogil
cdef HistogramBuildPlan plan_from_deltas(
    NodeHistogram* histogram, HistogramBuffer* buffer, const HistogramUpdate* deltas,
    int64_t delta_count, const int64_t* class_totals,
) noexcept nogil
cdef HistogramBuildPlan plan_sibling_subtraction(
    NodeHistogram* histogram, HistogramBuffer* buffer, const HistogramBuffer* parent,
    const HistogramBuffer* sibling,
) noexcept nogil
cdef HistogramBuildPlan plan_row_subtraction(
    NodeHistogram* histogram, HistogramBuffer* buffer, const HistogramBuffer* parent,
    const uint32_t* rows, int64_t row_count, HistogramUpdate* updates,
    ParallelExecutor executor,
) noexcept nogil
cdef void initialize_sums(
    const NodeHistogram* histogram, const HistogramBuildPlan* plan, int64_t start,
    int64_t count,
) noexcept nogil
