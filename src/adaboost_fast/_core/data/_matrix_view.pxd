from libc.stdint cimport int64_t

from ..kernels._data cimport Matrix
from ..runtime._arena cimport Arena


cdef class MatrixView:
    cdef Matrix matrix
    cdef readonly object source
    cdef object feature_names
    cdef Arena arena


cdef int64_t find_infinite_feature(const Matrix* matrix, int64_t first_row) noexcept
