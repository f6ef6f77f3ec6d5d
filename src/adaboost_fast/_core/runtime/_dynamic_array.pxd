from libc.stdint cimport int64_t


cdef class DynamicArray:
    cdef object array
    cdef char* data
    cdef int64_t length, capacity, item_size

    cdef void* append(self, int64_t count, double expected_repeats) except NULL nogil
    cdef int reserve(self, int64_t count, double expected_repeats) except -1 nogil
    cdef int grow(self, int64_t count, double expected_repeats) except -1 with gil
