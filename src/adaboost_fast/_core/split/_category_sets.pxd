from libc.stdint cimport int32_t, int64_t, uint8_t

from ..runtime._arena cimport Arena


cdef class CategorySetStore:
    cdef uint8_t** directions  # per set and bin: a Direction
    cdef int64_t* sizes
    cdef int32_t count
    cdef bint is_out_of_memory
    cdef Arena arena

    cdef int32_t create_set(self, int64_t size) noexcept nogil
    cdef void set_default_direction(
        self, int32_t index, uint8_t direction
    ) noexcept nogil
    cdef void clear(self) noexcept nogil
