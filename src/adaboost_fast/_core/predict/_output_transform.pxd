cimport numpy as cnp
from libc.stdint cimport int64_t

from ..kernels._predict cimport TransformParameters


cdef class OutputTransform:
    cdef TransformParameters parameters

    cdef int64_t get_scratch_size(self) noexcept
    cdef cnp.ndarray allocate_output(self, int64_t row_count)
