from libc.stdint cimport int64_t, uint32_t

from ..kernels._samples cimport Moments, SampleArrays
from ..runtime._executor cimport ParallelExecutor


cdef Moments sum_rows(
    const SampleArrays* samples, const uint32_t* rows, int64_t count,
    ParallelExecutor executor,
) noexcept nogil
