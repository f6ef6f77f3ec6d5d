"""The error, estimator weight and weight update of SAMME, SAMME.R and AdaBoost.R2."""
cimport cython
from libc.math cimport exp, log
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from ..kernels._common cimport LANES
from ..kernels._samples cimport (
    EXPONENTIAL_LOSS, LINEAR_LOSS, SQUARE_LOSS, RegressionLoss, count_rows_below,
)
from ..runtime._arena cimport Arena
from ..runtime._dispatch cimport get_kernels
from ..runtime._dynamic_array cimport DynamicArray
from ..runtime._executor cimport STATIC, ParallelExecutor
from ..runtime._integers cimport divide_up, get_part_start
from ..samples._learner cimport LeafClassSegment
from ..samples._weights cimport CHUNK_ROW_COUNT

import numpy as np

# A weight this many nats below the others is clipped at machine epsilon anyway, so
# limiting exponents to it prevents overflow and changes no result.
cdef double MAX_LOG_WEIGHT_RATIO = 300

# An error this close to `max_error` differs from it only by rounding.
cdef double ERROR_TOLERANCE = 1e-12

LOSSES = {"linear": LINEAR_LOSS, "square": SQUARE_LOSS, "exponential": EXPONENTIAL_LOSS}


cdef class BoostingAlgorithm:
    cdef bint is_error_too_high(self, double error) noexcept nogil:
        return error >= self.max_error - ERROR_TOLERANCE

    cdef double compute_error(
        self, WeakLearner learner, SampleWeights weights
    ) except -1 nogil:
        with gil:
            raise NotImplementedError()

    cdef double compute_estimator_weight(self, double error) noexcept nogil:
        return 1

    cdef int update_weights(
        self, WeakLearner learner, SampleWeights weights, double estimator_weight
    ) except -1 nogil:
        with gil:
            raise NotImplementedError()


cdef class ClassificationAlgorithm(BoostingAlgorithm):
    """Multiplies each weight by a factor that depends only on its leaf and class."""
    cdef int32_t class_count
    cdef DynamicArray factors  # per segment
    cdef double* majority_factors  # per class
    cdef int64_t* majority_counts
    cdef Arena arena

    def __cinit__(self, int class_count, double learning_rate):
        self.class_count, self.learning_rate = class_count, learning_rate
        self.max_error = 1 - 1.0 / class_count
        self.arena, self.factors = Arena(), DynamicArray(np.float64)
        self.majority_factors = <double*>self.arena.allocate_zeroed(
            class_count, sizeof(double)
        )
        self.majority_counts = <int64_t*>self.arena.allocate(
            class_count, sizeof(int64_t)
        )

    cdef double compute_error(
        self, WeakLearner learner, SampleWeights weights
    ) except -1 nogil:
        return learner.sum_misclassified_weight(weights) / weights.compute_total()

    cdef void compute_factors(
        self, WeakLearner learner, double estimator_weight, double* factors
    ) noexcept nogil:
        """Write the factor of each segment."""

    cdef int update_weights(
        self, WeakLearner learner, SampleWeights weights, double estimator_weight
    ) except -1 nogil:
        """Apply each class's most common factor to its scale, so that only the other
        rows are updated."""
        cdef const LeafClassSegment* segments = learner.segments
        cdef double* majority = self.majority_factors
        cdef int64_t* counts = self.majority_counts
        cdef int64_t index, count
        cdef int32_t label
        self.factors.reserve(learner.segment_count, 2)
        cdef double* factors = <double*>self.factors.data
        self.compute_factors(learner, estimator_weight, factors)

        memset(counts, 0, self.class_count * sizeof(int64_t))
        for index in range(learner.segment_count):  # the Boyer-Moore majority vote
            label, count = segments[index].label, segments[index].row_count
            counts[label] += count if factors[index] == majority[label] else -count
            if counts[label] < 0:
                majority[label], counts[label] = factors[index], -counts[label]
        for label in range(self.class_count):
            if majority[label] != majority[0]:
                weights.multiply_class(label, majority[label] / majority[0])
        for index in range(learner.segment_count):
            label = segments[index].label
            if factors[index] != majority[label]:
                weights.multiply_rows(
                    label, segments[index].rows, segments[index].row_count,
                    factors[index] / majority[label], 0,
                )
        return 0


@cython.final
cdef class Samme(ClassificationAlgorithm):
    """Zhu, Zou, Rosset and Hastie (2009): the weights of misclassified samples are
    multiplied by exp(estimator_weight)."""

    cdef double compute_estimator_weight(self, double error) noexcept nogil:
        return self.learning_rate * (
            log((1 - error) / error) + log(self.class_count - 1.0)
        )

    cdef void compute_factors(
        self, WeakLearner learner, double estimator_weight, double* factors
    ) noexcept nogil:
        cdef double factor = exp(min(estimator_weight, MAX_LOG_WEIGHT_RATIO))
        cdef const LeafClassSegment* segment
        cdef int64_t index
        for index in range(learner.segment_count):
            segment = &learner.segments[index]
            factors[index] = (
                1 if segment.label == segment.prediction.predicted_class else factor
            )


@cython.final
cdef class SammeReal(ClassificationAlgorithm):
    """SAMME.R, from the same paper: a sample's log weight increases by the leaf's mean
    log probability minus that of the sample's class."""

    cdef void compute_factors(
        self, WeakLearner learner, double estimator_weight, double* factors
    ) noexcept nogil:
        # A stump's segments alternate between its leaves, so two means are cached.
        cdef const double* cached = NULL
        cdef const double* other_cached = NULL
        cdef const double* probabilities
        cdef double exponent, mean = 0, other_mean = 0
        cdef int64_t index
        for index in range(learner.segment_count):
            probabilities = learner.segments[index].prediction.values
            if probabilities != cached:
                cached, other_cached = other_cached, cached
                mean, other_mean = other_mean, mean
            if probabilities != cached:
                cached = probabilities
                mean = compute_mean_log(probabilities, self.class_count)
            exponent = self.learning_rate * (
                mean - log(probabilities[learner.segments[index].label])
            )
            factors[index] = exp(
                max(-MAX_LOG_WEIGHT_RATIO, min(exponent, MAX_LOG_WEIGHT_RATIO))
            )


cdef double compute_mean_log(const double* values, int32_t count) noexcept nogil:
    cdef double value, mean = 0
    for value in values[:count]:
        mean += log(value) / count
    return mean


# The arguments and results of AdaBoostR2's tasks in one round.
ctypedef struct LossContext:
    const LeafClassSegment* segments
    int64_t segment_count, row_count, slice_count
    const double* targets
    const double* weights
    RegressionLoss loss
    double max_residual
    double* losses  # per row: its prediction, then its residual, then its loss
    double* task_results


@cython.final
cdef class AdaBoostR2(BoostingAlgorithm):
    """Drucker (1997): losses are in [0, 1], relative to the largest residual."""
    cdef LossContext context
    cdef int64_t chunk_count
    cdef ParallelExecutor executor
    cdef Arena arena

    def __cinit__(
        self, targets, double learning_rate, str loss, ParallelExecutor executor
    ):
        cdef Arena arena = Arena()
        self.learning_rate, self.max_error = learning_rate, 0.5
        self.executor, self.arena = executor, arena
        self.chunk_count = divide_up(len(targets), CHUNK_ROW_COUNT)
        self.context.row_count, self.context.loss = len(targets), LOSSES[loss]
        self.context.targets = <double*>arena.retain_array(targets, np.float64)
        self.context.losses = <double*>arena.allocate_zeroed(
            len(targets) + LANES, sizeof(double)
        )
        self.context.task_results = <double*>arena.allocate(
            self.chunk_count, sizeof(double)
        )

    cdef double compute_error(
        self, WeakLearner learner, SampleWeights weights
    ) except -1 nogil:
        cdef LossContext* context = &self.context
        cdef double result, error = 0
        context.segments = learner.segments
        context.segment_count = learner.segment_count
        context.weights, context.max_residual = weights.unscaled, 0
        # Each slice of the rows visits every leaf, so many leaves allow few slices.
        context.slice_count = min(
            self.chunk_count, 1 + context.row_count // (32 * learner.segment_count)
        )
        self.executor.run_tasks(
            compute_residuals, context, context.slice_count, context.row_count, STATIC
        )
        for result in context.task_results[:context.slice_count]:
            context.max_residual = max(context.max_residual, result)
        if context.max_residual == 0:
            return 0
        self.executor.run_tasks(
            compute_losses, context, self.chunk_count, 0.5 * context.row_count, STATIC
        )
        for result in context.task_results[:self.chunk_count]:
            error += result
        return error * weights.scales[0]

    cdef double compute_estimator_weight(self, double error) noexcept nogil:
        return self.learning_rate * log((1 - error) / error)

    cdef int update_weights(
        self, WeakLearner learner, SampleWeights weights, double estimator_weight
    ) except -1 nogil:
        """Multiply by beta ** (learning_rate * (1 - loss)), up to a constant factor."""
        cdef bint is_exponential = self.context.loss == EXPONENTIAL_LOSS
        cdef double max_loss = 1 - exp(-1) if is_exponential else 1
        return weights.multiply_by_exp(self.context.losses, max_loss, estimator_weight)


cdef void compute_residuals(void* argument, int64_t index, int _thread) noexcept nogil:
    cdef const LossContext* context = <LossContext*>argument
    cdef double* predictions = context.losses
    cdef int64_t first, last
    cdef int64_t start = get_part_start(context.row_count, context.slice_count, index)
    cdef int64_t end = get_part_start(context.row_count, context.slice_count, index + 1)
    cdef const LeafClassSegment* segment
    cdef double value
    cdef uint32_t row
    for segment in context.segments[:context.segment_count]:
        first = count_rows_below(segment.rows, segment.row_count, start)
        last = count_rows_below(segment.rows, segment.row_count, end)
        value = segment.prediction.values[0]
        for row in segment.rows[first:last]:
            predictions[row] = value
    context.task_results[index] = get_kernels().samples.compute_residuals(
        predictions + start, context.targets + start, end - start
    )


cdef void compute_losses(void* argument, int64_t chunk, int _thread) noexcept nogil:
    cdef const LossContext* context = <LossContext*>argument
    cdef int64_t start = chunk * CHUNK_ROW_COUNT
    context.task_results[chunk] = get_kernels().samples.compute_weighted_loss(
        context.losses + start, context.weights + start,
        min(context.row_count - start, CHUNK_ROW_COUNT), context.max_residual,
        context.loss,
    )
