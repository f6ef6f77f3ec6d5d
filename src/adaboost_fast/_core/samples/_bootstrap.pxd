from libc.stdint cimport int64_t, uint32_t
from numpy.random cimport bitgen_t

from ..kernels._samples cimport CumulativeDistribution
from ..runtime._arena cimport Arena
from ..runtime._executor cimport ParallelExecutor
from ._weights cimport SampleWeights


cdef class BootstrapSampler:
    cdef uint32_t* sample_counts  # per row: the times that it is in the last sample

    cdef int64_t row_count
    cdef uint32_t* drawn_rows  # in the order drawn; NULL until `draw_indices` needs it
    cdef uint32_t* batch_rows
    cdef CumulativeDistribution distribution
    cdef double* uniforms  # two batches
    cdef int64_t batch  # whose uniforms are being generated
    cdef object bit_generator
    cdef bitgen_t* stream
    cdef SampleWeights weights
    cdef ParallelExecutor executor
    cdef Arena arena

    cdef int draw_sample(self, SampleWeights weights) except -1 nogil
    cdef void generate_uniforms(self, int64_t batch) noexcept nogil
    cdef void build_distribution(self) noexcept nogil
    cdef void select_rows(self, int64_t batch) noexcept nogil
