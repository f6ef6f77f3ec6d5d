from libc.stdint cimport int64_t, uint64_t


cdef void sort_keys(uint64_t* keys, int64_t count) noexcept nogil
cdef void sort_values(double* values, int64_t count) noexcept nogil
cdef void argsort_values(double* values, int64_t* indices, int64_t count) noexcept nogil
