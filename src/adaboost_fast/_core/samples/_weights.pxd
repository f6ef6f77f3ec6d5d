from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t

from ..kernels._samples cimport HistogramUpdate
from ..runtime._arena cimport Arena
from ..runtime._executor cimport ParallelExecutor

cdef enum:
    CHUNK_ROW_COUNT = 8192  # one task of a pass over all rows, which fits the cache

# How the quantized weights have changed. If not `is_complete`, any may have.
ctypedef struct WeightDeltas:
    HistogramUpdate* updates
    int64_t count
    bint is_complete


cdef class SampleWeights:
    cdef int64_t row_count
    cdef int32_t class_count
    cdef const uint16_t* labels  # ascending
    cdef const int64_t* class_starts

    # The weight of row i, in class k, is unscaled[i] * scales[k].
    cdef double* unscaled
    cdef double* scales
    cdef double* log_scales
    # Of each class's unscaled weights:
    cdef int64_t* quantized_sums
    cdef double* approximate_sums  # which cannot overflow
    cdef double* lower_bounds

    cdef WeightDeltas deltas
    cdef uint32_t* row_buffer
    cdef double* chunk_values
    cdef int64_t* chunk_sums
    cdef ParallelExecutor executor
    cdef Arena arena

    cdef int initialize_unscaled(self, initial_weights) except -1
    cdef double compute_total(self) noexcept nogil
    cdef void multiply_class(self, int32_t label, double factor) noexcept nogil
    cdef void multiply_rows(
        self, int32_t label, const uint32_t* rows, int64_t count, double factor,
        double min_weight,
    ) noexcept nogil
    cdef int multiply_by_exp(
        self, const double* losses, double max_loss, double rate
    ) except -1 nogil
    cdef void normalize(self) noexcept nogil
    cdef void clip(self) noexcept nogil
    cdef WeightDeltas consume_deltas(self) noexcept nogil

    cdef void reset_class_sums(
        self, int32_t label, int64_t quantized_sum, double min_weight
    ) noexcept nogil
    cdef void rescale_class(self, int32_t label) noexcept nogil
    cdef double sum_class(self, int32_t label) noexcept nogil
    cdef double adjust_exponent(self, int32_t label, double class_sum) noexcept nogil
