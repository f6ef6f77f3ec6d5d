"""Buffers for the histograms that a node keeps for subtraction in its children."""
cimport cython
from libc.string cimport memset

from ..kernels._common cimport exchange_atomically


cdef HistogramBuffer allocate_histogram_buffer(
    const HistogramShape* shape, Arena arena
) except *:
    cdef int64_t sum_count = shape.channel_count * shape.channel_stride
    return HistogramBuffer(
        <int64_t*>arena.allocate(sum_count, sizeof(int64_t)),
        <int64_t*>arena.allocate(shape.channel_count, sizeof(int64_t)),
        -1,
    )


@cython.final
cdef class HistogramPool:
    """Exhausting it only costs time: histograms are then built from the rows."""

    def __cinit__(self, HistogramShape shape, int64_t size, int thread_count):
        cdef Arena arena = Arena()
        self.size, self.thread_count, self.arena = size, thread_count, arena
        self.buffers = <HistogramBuffer*>arena.allocate(size, sizeof(HistogramBuffer))
        self.is_acquired = <int32_t*>arena.allocate_zeroed(size, sizeof(int32_t))
        cdef int64_t index
        for index in range(size):
            self.buffers[index] = allocate_histogram_buffer(&shape, arena)
            self.buffers[index].pool_index = index

    cdef HistogramBuffer* acquire(self, int thread) noexcept nogil:
        """Return a free buffer, or NULL. Each thread starts at its own index, where the
        buffers are likely to be in its cache."""
        cdef int64_t offset, index
        for offset in range(self.size):
            index = (thread * self.size // self.thread_count + offset) % self.size
            if not exchange_atomically(&self.is_acquired[index], True):
                return &self.buffers[index]
        return NULL

    cdef void release(self, HistogramBuffer* buffer) noexcept nogil:
        """Do nothing if `buffer` is NULL or not pooled."""
        if buffer and buffer.pool_index >= 0:
            exchange_atomically(&self.is_acquired[buffer.pool_index], False)

    cdef void release_all(self) noexcept nogil:
        memset(self.is_acquired, 0, self.size * sizeof(int32_t))
