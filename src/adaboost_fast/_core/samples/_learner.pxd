from libc.stdint cimport int32_t, int64_t, uint32_t

from ._weights cimport SampleWeights


ctypedef struct LeafPrediction:
    int32_t predicted_class
    const double* values  # class probabilities or mean target; NULL if not needed

# The training rows of one class in one leaf. Regression has one class.
ctypedef struct LeafClassSegment:
    # Ascending. May be NULL in a class's first segment, if that has most of its rows.
    const uint32_t* rows
    int64_t row_count
    int32_t label
    double unscaled_weight  # valid only if the rows are misclassified
    LeafPrediction prediction


cdef class WeakLearner:
    """The boosting loop's interface to a base estimator."""
    cdef LeafClassSegment* segments
    cdef int64_t segment_count

    cdef int fit(self, SampleWeights weights) except -1 nogil
    cdef int rollback_round(self) except -1 nogil
    cdef double sum_misclassified_weight(self, SampleWeights weights) noexcept nogil
    cdef void add_leaf(
        self, const uint32_t* rows, int64_t row_count, LeafPrediction prediction,
        const double* class_weights, SampleWeights weights,
    ) noexcept nogil
