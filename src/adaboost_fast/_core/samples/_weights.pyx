"""Sample weights, stored so that a round updates as few rows as possible.

A weight is the row's unscaled weight times its class's scale. Normalizing, or
reweighting most of a class, changes only the scale. Each class's unscaled weights sum
to about 2**57, so they round to integers without loss. Histograms sum those integers,
and so can be updated from the deltas without accumulating error.
"""
cimport cython
cimport numpy as cnp
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, M_LN2, exp, frexp, ldexp, log
from libc.stdint cimport uint64_t
from libc.string cimport memset

from ..kernels._common cimport LANES, prefetch_for_write
from ..kernels._samples cimport UPDATE_PADDING, estimate_access_cost_ns, quantize_weight
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport CONTIGUOUS, STATIC
from ..runtime._integers cimport divide_up, get_part_start

import numpy as np

cnp.import_array()

cdef enum:
    SUM_EXPONENT = 57
    DROPPED_BITS = 30  # without these low bits, a sum over all rows cannot overflow
    PREFETCH_DISTANCE = 48
    MAX_PART_COUNT = 64

cdef double INVERSE_SUM = 2.0 ** -57
cdef double MIN_CLASS_SUM = 2.0 ** 54, MAX_CLASS_SUM = 2.0 ** 62.5
cdef double MAX_QUANTIZED_WEIGHT = 2.0 ** 62.9

ctypedef struct InitialWeights:
    const double* source
    double* unscaled
    int64_t row_count
    double max_weight, factor

ctypedef struct ProductSummary:
    uint64_t quantized_delta
    int64_t approximate_delta
    double min_weight

ctypedef struct ProductJob:
    double* weights
    const uint32_t* rows
    int64_t count
    int32_t label
    double factor, min_weight
    HistogramUpdate* deltas
    int64_t part_count
    ProductSummary* summaries

ctypedef struct ExpUpdate:
    double* weights
    const double* losses
    int64_t row_count
    double max_loss, rate, factor
    double* chunk_values
    int64_t* chunk_sums


@cython.final
cdef class SampleWeights:
    """`labels` is ascending and has every class. `initial_weights` is positive."""

    def __cinit__(self, labels, initial_weights, ParallelExecutor executor not None):
        cdef Arena arena = Arena()
        self.executor = executor
        cdef int64_t row_count = len(labels), class_count = labels[row_count - 1] + 1
        self.arena, self.row_count, self.class_count = arena, row_count, class_count
        self.labels = <uint16_t*>arena.retain_array(labels, np.uint16)
        self.class_starts = <int64_t*>arena.retain_array(
            labels.searchsorted(np.arange(class_count + 1)), np.int64
        )
        self.unscaled = <double*>arena.allocate(row_count + LANES, sizeof(double))
        memset(self.unscaled + row_count, 0, LANES * sizeof(double))
        self.initialize_unscaled(initial_weights)
        self.scales = <double*>arena.allocate_zeroed(class_count, sizeof(double))
        self.log_scales = <double*>arena.allocate_zeroed(class_count, sizeof(double))
        self.quantized_sums = <int64_t*>arena.allocate(class_count, sizeof(int64_t))
        self.approximate_sums = <double*>arena.allocate(class_count, sizeof(double))
        self.lower_bounds = <double*>arena.allocate(class_count, sizeof(double))
        self.deltas.updates = <HistogramUpdate*>arena.allocate(
            row_count + UPDATE_PADDING, sizeof(HistogramUpdate)
        )
        self.row_buffer = <uint32_t*>arena.allocate(row_count, sizeof(uint32_t))
        cdef int64_t chunk_count = divide_up(row_count, CHUNK_ROW_COUNT)
        self.chunk_values = <double*>arena.allocate(chunk_count, sizeof(double))
        self.chunk_sums = <int64_t*>arena.allocate(chunk_count, sizeof(int64_t))

        cdef int64_t label, start, quantized_sum
        cdef double min_weight
        for label in range(class_count):
            start = self.class_starts[label]
            quantized_sum = get_kernels().samples.scale_weights(
                self.unscaled + start, self.class_starts[label + 1] - start,
                self.adjust_exponent(label, self.sum_class(label)), &min_weight,
            )
            self.reset_class_sums(label, quantized_sum, min_weight)
        self.normalize()

    cdef int initialize_unscaled(self, initial_weights) except -1:
        """Equal weights become equal powers of two, which keeps ties exact."""
        cdef Arena temporary = Arena()
        cdef InitialWeights job = InitialWeights(
            <double*>temporary.retain_array(initial_weights, np.float64), self.unscaled,
            self.row_count, initial_weights.max(),
            2.0 ** (SUM_EXPONENT - len(initial_weights).bit_length()),
        )
        with nogil:
            return self.executor.run_tasks(
                initialize_chunk, &job, divide_up(self.row_count, CHUNK_ROW_COUNT),
                0.3 * self.row_count, CONTIGUOUS,
            )

    def to_array(self):
        cdef cnp.ndarray array = np.empty(self.row_count)
        cdef double* weights = <double*>cnp.PyArray_DATA(array)
        cdef int64_t row
        for row in range(self.row_count):
            weights[row] = self.unscaled[row] * self.scales[self.labels[row]]
        return array

    cdef double compute_total(self) noexcept nogil:
        cdef double total = 0
        cdef int32_t label
        for label in range(self.class_count):
            total += self.quantized_sums[label] * self.scales[label]
        return total

    cdef void multiply_class(self, int32_t label, double factor) noexcept nogil:
        """Multiply all weights of class `label`. `normalize` must follow."""
        self.log_scales[label] += log(factor)

    cdef void multiply_rows(
        self, int32_t label, const uint32_t* rows, int64_t count, double factor,
        double min_weight,
    ) noexcept nogil:
        """Multiply the unscaled weights of `rows`, all of class `label`, clip them at
        `min_weight`, and record the deltas."""
        if self.deltas.count + count > self.row_count:
            self.deltas.count, self.deltas.is_complete = 0, False
        cdef ProductSummary summaries[MAX_PART_COUNT]
        cdef ProductSummary summary
        cdef ProductJob job = ProductJob(
            self.unscaled, rows, count, label, factor, min_weight,
            self.deltas.updates + self.deltas.count, 1, &summaries[0],
        )
        cdef double cost_ns = count * (0.2 + estimate_access_cost_ns(self.row_count))
        job.part_count = min(self.executor.count_parts(cost_ns), <int>MAX_PART_COUNT)
        if not self.executor.try_run_tasks(
            multiply_part, &job, job.part_count, cost_ns, STATIC, 0
        ):
            return
        cdef uint64_t quantized_sum = self.quantized_sums[label]
        cdef int64_t approximate_delta = 0
        for summary in summaries[:job.part_count]:
            quantized_sum += summary.quantized_delta
            approximate_delta += summary.approximate_delta
            self.lower_bounds[label] = min(self.lower_bounds[label], summary.min_weight)
        self.deltas.count += count
        self.quantized_sums[label] = quantized_sum
        self.approximate_sums[label] += <double>approximate_delta * (1 << DROPPED_BITS)

    cdef int multiply_by_exp(
        self, const double* losses, double max_loss, double rate
    ) except -1 nogil:
        """Multiply each weight by exp((loss - max_loss) * rate). There is one class."""
        cdef ExpUpdate update = ExpUpdate(
            self.unscaled, losses, self.row_count, max_loss, rate, 1,
            self.chunk_values, self.chunk_sums,
        )
        cdef int64_t chunk, chunk_count = divide_up(self.row_count, CHUNK_ROW_COUNT)
        cdef int64_t quantized_sum = 0
        cdef double class_sum = 0, min_weight = INFINITY, cost_ns = 0.5 * self.row_count
        self.executor.run_tasks(
            multiply_chunk_by_exp, &update, chunk_count, cost_ns, STATIC
        )
        for chunk in range(chunk_count):
            class_sum += self.chunk_values[chunk]
        update.factor = self.adjust_exponent(0, class_sum)
        self.executor.run_tasks(rescale_chunk, &update, chunk_count, cost_ns, STATIC)
        for chunk in range(chunk_count):
            quantized_sum += self.chunk_sums[chunk]
            min_weight = min(min_weight, self.chunk_values[chunk])
        self.reset_class_sums(0, quantized_sum, min_weight)
        return 0

    cdef void normalize(self) noexcept nogil:
        """Make the weights sum to 1, by log-sum-exp over the classes."""
        cdef double max_log_scale = -INFINITY, total = 0
        cdef int32_t label
        for label in range(self.class_count):
            self.rescale_class(label)
            max_log_scale = max(max_log_scale, self.log_scales[label])
        for label in range(self.class_count):
            self.log_scales[label] -= max_log_scale
            self.scales[label] = exp(self.log_scales[label]) * INVERSE_SUM
            total += self.quantized_sums[label] * self.scales[label]
        cdef double log_total = log(total)
        for label in range(self.class_count):
            self.log_scales[label] -= log_total
            self.scales[label] /= total

    cdef void clip(self) noexcept nogil:
        """Raise weights to machine epsilon. In most rounds, no row needs to be read."""
        cdef int64_t row, count
        cdef int32_t label
        cdef double min_weight, lower_bound
        for label in range(self.class_count):
            min_weight = DBL_EPSILON / self.scales[label]
            if self.lower_bounds[label] >= min_weight:
                continue
            count, lower_bound = 0, INFINITY
            for row in range(self.class_starts[label], self.class_starts[label + 1]):
                self.row_buffer[count] = row
                count += self.unscaled[row] < min_weight
                lower_bound = min(lower_bound, self.unscaled[row])
            self.multiply_rows(label, self.row_buffer, count, 1, min_weight)
            self.lower_bounds[label] = max(lower_bound, min_weight)
            self.rescale_class(label)

    cdef WeightDeltas consume_deltas(self) noexcept nogil:
        """Return the deltas since the last call, valid until a weight next changes."""
        cdef WeightDeltas deltas = self.deltas
        self.deltas.count, self.deltas.is_complete = 0, True
        return deltas

    cdef void reset_class_sums(
        self, int32_t label, int64_t quantized_sum, double min_weight
    ) noexcept nogil:
        """Call this after changing a class's weights without recording deltas."""
        self.approximate_sums[label] = self.quantized_sums[label] = quantized_sum
        self.lower_bounds[label] = min_weight
        self.deltas.count, self.deltas.is_complete = 0, False

    cdef void rescale_class(self, int32_t label) noexcept nogil:
        """Bring a class's unscaled sum back to about 2**57, if it is out of range."""
        cdef int64_t index, start = self.class_starts[label]
        cdef int64_t count = self.class_starts[label + 1] - start
        cdef double factor
        if (
            self.approximate_sums[label] > MAX_CLASS_SUM
            or self.quantized_sums[label] < MIN_CLASS_SUM
        ):
            for index in range(count):
                self.row_buffer[index] = start + index
            self.lower_bounds[label] = INFINITY
            factor = self.adjust_exponent(label, self.sum_class(label))
            self.multiply_rows(label, self.row_buffer, count, factor, 0)
        self.approximate_sums[label] = self.quantized_sums[label]

    cdef double sum_class(self, int32_t label) noexcept nogil:
        cdef int64_t start = self.class_starts[label]
        return get_kernels().samples.sum_products(
            self.unscaled + start, NULL, self.class_starts[label + 1] - start
        )

    cdef double adjust_exponent(self, int32_t label, double class_sum) noexcept nogil:
        """Return the power of two that brings `class_sum` to about 2**57, and divide
        the class's scale by it."""
        cdef int exponent
        frexp(class_sum, &exponent)
        self.log_scales[label] -= (SUM_EXPONENT - exponent) * M_LN2
        self.scales[label] = ldexp(self.scales[label], exponent - SUM_EXPONENT)
        return ldexp(1, SUM_EXPONENT - exponent)


cdef void initialize_chunk(void* context, int64_t chunk, int _thread) noexcept nogil:
    cdef InitialWeights job = (<InitialWeights*>context)[0]
    cdef int64_t row, start = chunk * CHUNK_ROW_COUNT
    for row in range(start, min(start + CHUNK_ROW_COUNT, job.row_count)):
        job.unscaled[row] = max(job.source[row] / job.max_weight, 1e-200) * job.factor


cdef void multiply_part(void* context, int64_t part, int _thread) noexcept nogil:
    cdef ProductJob job = (<ProductJob*>context)[0]
    cdef int64_t index, delta, end = get_part_start(job.count, job.part_count, part + 1)
    cdef ProductSummary summary = ProductSummary(0, 0, INFINITY)
    cdef double old, new, limit = MAX_QUANTIZED_WEIGHT
    cdef uint32_t row
    for index in range(get_part_start(job.count, job.part_count, part), end):
        row = job.rows[min(index + PREFETCH_DISTANCE, end - 1)]
        prefetch_for_write(job.weights + row)
        prefetch_for_write(job.deltas + index + 4 * PREFETCH_DISTANCE)
        row = job.rows[index]
        old = job.weights[row]
        new = job.weights[row] = max(old * job.factor, job.min_weight)
        # Above MAX_CLASS_SUM the sums wrap around, until `rescale_class` runs.
        delta = quantize_weight(min(new, limit)) - quantize_weight(min(old, limit))
        job.deltas[index] = HistogramUpdate(row, job.label, delta)
        summary.quantized_delta += <uint64_t>delta
        summary.approximate_delta += delta >> DROPPED_BITS
        summary.min_weight = min(summary.min_weight, new)
    job.summaries[part] = summary


cdef void multiply_chunk_by_exp(
    void* context, int64_t chunk, int _thread
) noexcept nogil:
    cdef const ExpUpdate* update = <ExpUpdate*>context
    cdef int64_t start = chunk * CHUNK_ROW_COUNT
    update.chunk_values[chunk] = get_kernels().samples.multiply_by_exp(
        update.weights + start, update.losses + start,
        min(update.row_count - start, CHUNK_ROW_COUNT), update.max_loss, update.rate,
    )


cdef void rescale_chunk(void* context, int64_t chunk, int _thread) noexcept nogil:
    cdef const ExpUpdate* update = <ExpUpdate*>context
    cdef int64_t start = chunk * CHUNK_ROW_COUNT
    update.chunk_sums[chunk] = get_kernels().samples.scale_weights(
        update.weights + start, min(update.row_count - start, CHUNK_ROW_COUNT),
        update.factor, &update.chunk_values[chunk],
    )
