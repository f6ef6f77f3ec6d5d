"""The boosting loop, for every weak learner and every AdaBoost algorithm."""
cimport cython
from libc.stdint cimport int64_t

from ..runtime._dynamic_array cimport DynamicArray
from ..runtime._executor cimport ParallelExecutor
from ..samples._learner cimport WeakLearner
from ..samples._weights cimport SampleWeights
from ._algorithms cimport BoostingAlgorithm

import numpy as np

cdef enum RoundStatus:
    CONTINUE, PERFECT_FIT, ERROR_TOO_HIGH


@cython.final
cdef class Booster:
    """With `keep_first_estimator`, the first estimator is kept, with a weight of 1,
    even if its error is too high."""
    cdef readonly DynamicArray estimator_weights, estimator_errors
    cdef readonly SampleWeights weights
    cdef readonly double last_error
    cdef BoostingAlgorithm algorithm
    cdef ParallelExecutor executor
    cdef bint keep_next_estimator

    def __cinit__(
        self, SampleWeights weights not None, BoostingAlgorithm algorithm not None,
        ParallelExecutor executor not None, *, bint keep_first_estimator,
    ):
        self.weights, self.algorithm, self.executor = weights, algorithm, executor
        self.keep_next_estimator = keep_first_estimator
        self.estimator_weights = DynamicArray(np.float64)
        self.estimator_errors = DynamicArray(np.float64)
        weights.clip()

    cdef int train_round(self, WeakLearner learner) except -1 nogil:
        # 1. Fit a weak learner to the weighted samples.
        learner.fit(self.weights)

        # 2. Compute its weighted error.
        cdef double error = self.algorithm.compute_error(learner, self.weights)
        self.last_error = error
        if error <= 0:
            self.record_round(1, 0)
            return PERFECT_FIT
        if self.algorithm.is_error_too_high(error):
            if self.keep_next_estimator:
                self.record_round(1, error)
            else:
                learner.rollback_round()
            return ERROR_TOO_HIGH

        # 3. Compute its estimator weight, which decreases as `error` increases.
        cdef double estimator_weight = self.algorithm.compute_estimator_weight(error)
        self.record_round(estimator_weight, error)

        # 4. Increase the weight of the samples that it predicts badly.
        self.update_weights(learner, estimator_weight)
        return CONTINUE

    cdef int update_weights(
        self, WeakLearner learner, double estimator_weight
    ) except -1 nogil:
        self.keep_next_estimator = False
        self.algorithm.update_weights(learner, self.weights, estimator_weight)
        self.weights.normalize()
        self.weights.clip()
        return 0

    cdef int record_round(self, double estimator_weight, double error) except -1 nogil:
        (<double*>self.estimator_weights.append(1, 256))[0] = estimator_weight
        (<double*>self.estimator_errors.append(1, 256))[0] = error
        return 0

    def train_rounds(self, WeakLearner learner not None, int64_t round_count):
        """Train up to `round_count` more rounds. Return the stop reason, or None."""
        cdef int status = CONTINUE
        with nogil:
            while round_count and status == CONTINUE:
                status = self.train_round(learner)
                self.executor.check_interrupt()
                round_count -= 1
        return (None, "perfect_fit", "no_better_than_chance")[status]

    def is_error_too_high(self, double error):
        return self.algorithm.is_error_too_high(error)

    def replay_round(self, WeakLearner learner not None, double estimator_weight):
        """Update the weights for a fitted model's round, which `learner` reproduces."""
        with nogil:
            learner.fit(self.weights)
            self.last_error = self.algorithm.compute_error(learner, self.weights)
            self.update_weights(learner, estimator_weight)
