from libc.stdint cimport int64_t, uint64_t


cdef bint sort_by_counting(
    const uint64_t* keys, int64_t count, uint64_t* out
) noexcept nogil
