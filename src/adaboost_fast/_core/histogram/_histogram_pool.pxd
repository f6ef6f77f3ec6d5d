from libc.stdint cimport int32_t, int64_t

from ..kernels._histogram cimport HistogramShape
from ..runtime._arena cimport Arena


ctypedef struct HistogramBuffer:
    int64_t* sums  # [channel][offset]
    int64_t* totals  # per channel: the sum over the node's rows
    int32_t pool_index  # -1 if it is not pooled


cdef class HistogramPool:
    cdef HistogramBuffer* buffers
    cdef int32_t* is_acquired
    cdef int64_t size, thread_count
    cdef Arena arena

    cdef HistogramBuffer* acquire(self, int thread) noexcept nogil
    cdef void release(self, HistogramBuffer* buffer) noexcept nogil
    cdef void release_all(self) noexcept nogil


cdef HistogramBuffer allocate_histogram_buffer(
    const HistogramShape* shape, Arena arena
) except *
