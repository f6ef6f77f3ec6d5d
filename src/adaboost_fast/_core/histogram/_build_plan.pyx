"""The four ways to derive a node's histogram.

Each `plan_` function points `histogram` at `buffer`, computes its totals and active
channels, and returns the plan from which a HistogramBuilder computes the bins.
`updates`, where it is a parameter, is overwritten and must outlive the plan.
"""
from libc.stdint cimport int32_t
from libc.string cimport memcpy, memmove, memset

from ..kernels._histogram cimport ActiveChannels
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport STATIC
from ..runtime._integers cimport get_part_start

ctypedef struct ListingJob:
    const NodeHistogram* histogram
    const uint32_t* rows
    int64_t row_count, sign
    HistogramUpdate* updates
    int64_t* totals
    int64_t part_count


cdef HistogramBuildPlan plan_from_rows(
    NodeHistogram* histogram, HistogramBuffer* buffer, const uint32_t* rows,
    int64_t row_count, HistogramUpdate* updates,
    ParallelExecutor executor,
) noexcept nogil:
    memset(buffer.totals, 0, histogram.shape.channel_count * sizeof(int64_t))
    list_updates(
        ListingJob(histogram, rows, row_count, 1, updates, buffer.totals, 1), executor
    )
    attach_buffer(histogram, buffer)
    return HistogramBuildPlan(NULL, NULL, make_list(histogram, updates, row_count, 1))


cdef HistogramBuildPlan plan_from_deltas(
    NodeHistogram* histogram, HistogramBuffer* buffer, const HistogramUpdate* deltas,
    int64_t delta_count, const int64_t* class_totals,
) noexcept nogil:
    """`buffer` holds the histogram of the same rows before their weights changed."""
    memcpy(buffer.totals, class_totals, histogram.shape.count_channel * sizeof(int64_t))
    attach_buffer(histogram, buffer)
    return HistogramBuildPlan(
        buffer.sums, NULL, make_list(histogram, deltas, delta_count, 0)
    )


cdef HistogramBuildPlan plan_sibling_subtraction(
    NodeHistogram* histogram, HistogramBuffer* buffer, const HistogramBuffer* parent,
    const HistogramBuffer* sibling,
) noexcept nogil:
    """`buffer` may be `parent`."""
    cdef int32_t channel
    for channel in range(histogram.shape.channel_count):
        buffer.totals[channel] = parent.totals[channel] - sibling.totals[channel]
    attach_buffer(histogram, buffer)
    return HistogramBuildPlan(parent.sums, sibling, make_list(histogram, NULL, 0, 0))


cdef HistogramBuildPlan plan_row_subtraction(
    NodeHistogram* histogram, HistogramBuffer* buffer, const HistogramBuffer* parent,
    const uint32_t* rows, int64_t row_count, HistogramUpdate* updates,
    ParallelExecutor executor,
) noexcept nogil:
    """Remove the sibling's `rows` from `parent`, which `buffer` may be."""
    memmove(
        buffer.totals, parent.totals, histogram.shape.channel_count * sizeof(int64_t)
    )
    list_updates(
        ListingJob(histogram, rows, row_count, -1, updates, buffer.totals, 1), executor
    )
    attach_buffer(histogram, buffer)
    return HistogramBuildPlan(
        parent.sums, NULL, make_list(histogram, updates, row_count, -1)
    )


cdef void initialize_sums(
    const NodeHistogram* histogram, const HistogramBuildPlan* plan, int64_t start,
    int64_t count,
) noexcept nogil:
    """Set `count` offsets from `start`, in each active channel, to base - sibling."""
    cdef int64_t position, channel, index
    for position in range(histogram.active.count):
        channel = histogram.active.channels[position]
        index = channel * histogram.shape.channel_stride + start
        if not plan.base:
            memset(histogram.sums + index, 0, count * sizeof(int64_t))
        elif plan.sibling and plan.sibling.totals[channel]:  # or it is uninitialized
            get_kernels().histogram.subtract_histograms(
                plan.base + index, plan.sibling.sums + index, count,
                histogram.sums + index,
            )
        elif plan.base != histogram.sums:
            memcpy(histogram.sums + index, plan.base + index, count * sizeof(int64_t))


cdef void list_updates(ListingJob job, ParallelExecutor executor) noexcept nogil:
    """If this is interrupted, so is the build that would read the updates."""
    cdef double cost_ns = job.row_count * job.histogram.quantizer.samples.access_cost_ns
    job.part_count = executor.count_parts(cost_ns)
    executor.try_run_tasks(list_part, &job, job.part_count, 2 * cost_ns, STATIC, 0)


cdef void list_part(void* context, int64_t part, int _thread) noexcept nogil:
    cdef const ListingJob* job = <ListingJob*>context
    cdef int64_t start = get_part_start(job.row_count, job.part_count, part)
    get_kernels().histogram.list_updates(
        &job.histogram.quantizer, &job.histogram.shape, job.rows + start,
        get_part_start(job.row_count, job.part_count, part + 1) - start, job.sign,
        job.updates + start, job.part_count > 1, job.totals,
    )


cdef inline UpdateList make_list(
    const NodeHistogram* histogram, const HistogramUpdate* updates, int64_t count,
    int64_t count_sign,
) noexcept nogil:
    return UpdateList(
        updates, count, count_sign, histogram.quantizer.samples.sample_counts
    )


cdef void attach_buffer(
    NodeHistogram* histogram, const HistogramBuffer* buffer
) noexcept nogil:
    cdef ActiveChannels* active = &histogram.active
    cdef bint is_regression = histogram.quantizer.samples.targets != NULL
    cdef int32_t channel, count = 0
    histogram.sums, histogram.totals = buffer.sums, buffer.totals
    for channel in range(histogram.shape.count_channel):
        active.channels[count], active.positions[channel] = channel, count
        count += is_regression or buffer.totals[channel] != 0
    active.weight_count, active.count = count, count + histogram.shape.has_count_channel
    if histogram.shape.has_count_channel:
        active.channels[count] = histogram.shape.count_channel
