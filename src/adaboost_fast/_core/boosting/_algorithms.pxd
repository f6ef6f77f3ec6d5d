from ..samples._learner cimport WeakLearner
from ..samples._weights cimport SampleWeights


cdef class BoostingAlgorithm:
    """The steps of a round that differ between AdaBoost algorithms."""
    cdef double learning_rate
    cdef readonly double max_error  # that of random guessing

    cdef bint is_error_too_high(self, double error) noexcept nogil
    cdef double compute_error(
        self, WeakLearner learner, SampleWeights weights
    ) except -1 nogil
    cdef double compute_estimator_weight(self, double error) noexcept nogil
    cdef int update_weights(
        self, WeakLearner learner, SampleWeights weights, double estimator_weight
    ) except -1 nogil
