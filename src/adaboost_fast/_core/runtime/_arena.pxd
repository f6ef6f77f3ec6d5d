from libc.stdint cimport int64_t


cdef class Arena:
    cdef list arrays
    cdef char* free_start
    cdef int64_t free_byte_count

    cdef void* allocate(self, int64_t count, int64_t item_size) except NULL
    cdef void* allocate_zeroed(self, int64_t count, int64_t item_size) except NULL
    cdef void** allocate_per_thread(self, int thread_count, int64_t size) except NULL
    cdef void* retain_array(self, array, dtype) except? NULL


cdef int raise_memory_error(const char* message) except -1 with gil
