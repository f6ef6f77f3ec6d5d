"""Sums over a list of rows, rounded alike for any number of threads."""
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport CONTIGUOUS
from ..runtime._integers cimport get_part_start

cdef enum:
    MIN_PART_ROW_COUNT = 512
    MAX_PART_COUNT = 64

ctypedef struct SumJob:
    const SampleArrays* samples
    const uint32_t* rows
    int64_t count, part_count
    Moments* parts


cdef Moments sum_rows(
    const SampleArrays* samples, const uint32_t* rows, int64_t count,
    ParallelExecutor executor,
) noexcept nogil:
    """Sum the weights or, in regression, the targets minus that of `rows[0]`. The
    result is arbitrary if the executor is interrupted."""
    cdef Moments parts[MAX_PART_COUNT]
    cdef Moments part, total = Moments(0, 0, 0)
    cdef SumJob job = SumJob(samples, rows, count, 1, &parts[0])
    if count < 4 * MIN_PART_ROW_COUNT:
        sum_part(&job, 0, 0)
        return parts[0]
    job.part_count = min(count // MIN_PART_ROW_COUNT, <int64_t>MAX_PART_COUNT)
    if not executor.try_run_tasks(
        sum_part, &job, job.part_count, count * samples.access_cost_ns, CONTIGUOUS, 0
    ):
        return Moments(count, 1, 0)
    for part in parts[:job.part_count]:
        total.sample_count += part.sample_count
        total.sum += part.sum
        total.sum_of_squares += part.sum_of_squares
    return total


cdef void sum_part(void* context, int64_t part, int _thread) noexcept nogil:
    cdef const SumJob* job = <SumJob*>context
    cdef const SampleArrays* samples = job.samples
    cdef const uint32_t* rows = job.rows
    cdef int64_t start, count = job.count
    if job.part_count > 1:
        start = get_part_start(count, job.part_count, part)
        count = get_part_start(count, job.part_count, part + 1) - start
        rows += start
    if samples.targets:
        job.parts[part] = get_kernels().samples.compute_moments(
            samples, rows, count, samples.targets[job.rows[0]]
        )
        return
    cdef const uint32_t* sample_counts = samples.sample_counts
    cdef int64_t sample_count = 0 if sample_counts else count
    cdef uint32_t row
    if sample_counts:
        for row in rows[:count]:
            sample_count += sample_counts[row]
    job.parts[part] = Moments(
        sample_count, get_kernels().samples.sum_at_rows(samples.weights, rows, count), 0
    )
