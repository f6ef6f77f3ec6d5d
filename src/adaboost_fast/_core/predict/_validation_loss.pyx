"""A growing classifier's raw predictions on validation rows, and their log loss."""
cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint8_t

from ..kernels._common cimport LANES
from ..kernels._predict cimport MAX_LOSS_ROW_COUNT, LogLoss, SoftmaxMoments
from ..runtime._arena cimport Arena
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport STATIC, ParallelExecutor
from ..runtime._integers cimport divide_up, round_up

import numpy as np

cnp.import_array()

ctypedef fused LeafIndex:
    uint8_t
    int64_t

cdef enum:
    VECTOR_ROW_COUNT = 2 * LANES
    MAX_NEWTON_STEP_COUNT = 100
    MIN_UPDATED_OUTPUT_COUNT = 5  # an update costs two outputs, and more Newton steps

# A step of Newton's method is extrapolated, to third order, if it changes the scale and
# the curvature by less than these fractions. The loss is then within about 1e-5.
cdef double MAX_SCALE_CHANGE = 0.1, MAX_CURVATURE_CHANGE = 0.25


@cython.final
cdef class ValidationLoss:
    """`labels` index the ensemble's classes, and are -1 for any other. The loss spreads
    the fraction `label_smoothing` of each label over all classes.

    A round is given as `leaves`, one per row. Leaf i adds `increments[i, j]` to the
    output `outputs[i, j]`, for each j.
    """
    cdef readonly object raw_predictions  # [output, row]
    cdef readonly double scale  # the best logit scale, after the last round
    cdef double* padded_raw
    cdef double* targets  # see sum_log_loss
    cdef const float* weights
    cdef const int32_t* labels
    cdef int64_t row_count, stride, output_count, chunk_count
    cdef double label_mass, uniform_mass
    cdef SoftmaxMoments* chunk_moments
    cdef double moment_scale  # of `chunk_moments`; 0 unless they can be updated
    cdef LogLoss* chunk_losses
    cdef ParallelExecutor executor
    cdef Arena arena

    # What the current tasks read.
    cdef const void* leaves  # NULL to add nothing
    cdef bint has_byte_leaves
    cdef const int32_t* outputs
    cdef const double* increments
    cdef int64_t update_count
    cdef double trial_scale  # negative to skip the loss
    cdef double unit  # of the scale, in derivatives

    def __cinit__(
        self, labels, weights, int class_count, double label_smoothing, n_jobs
    ):
        self.arena, self.row_count = Arena(), len(labels)
        self.output_count = class_count if class_count > 2 else 1
        # Not a power of two, to avoid cache set conflicts.
        self.stride = round_up(self.row_count, VECTOR_ROW_COUNT) + LANES
        self.chunk_count = divide_up(self.row_count, MAX_LOSS_ROW_COUNT)
        self.label_mass = 1 - label_smoothing
        self.uniform_mass = label_smoothing / max(class_count, 2)
        self.executor = ParallelExecutor(
            n_jobs, 20.0 * self.row_count * (3 + self.output_count)
        )
        padded = np.zeros((self.output_count, self.stride))
        self.raw_predictions = padded[:, :self.row_count]
        self.padded_raw = <double*>self.arena.retain_array(padded, np.float64)
        self.targets = <double*>self.arena.allocate_zeroed(self.stride, sizeof(double))
        self.labels = <int32_t*>self.arena.retain_array(labels, np.int32)
        weights = np.pad(weights * (labels >= 0), (0, self.stride - self.row_count))
        weights /= weights.sum() or 1
        self.weights = <float*>self.arena.retain_array(weights, np.float32)
        self.chunk_moments = <SoftmaxMoments*>self.arena.allocate(
            self.chunk_count, sizeof(SoftmaxMoments)
        )
        self.chunk_losses = <LogLoss*>self.arena.allocate(
            self.chunk_count, sizeof(LogLoss)
        )

    def add_rounds(self, leaves, leaf_offsets, outputs, increments, bint fit_scale):
        """The arguments are those of RoundUpdates. With `fit_scale`, return the lowest
        mean log loss of any scale after each round."""
        if leaves.shape[1] != self.row_count or outputs.shape != increments.shape:
            raise ValueError(
                f"Expected leaves for {self.row_count} rows, and outputs and "
                f"increments of one shape; got {leaves.shape}, {outputs.shape} and "
                f"{increments.shape}."
            )
        cdef Arena arena = Arena()
        self.has_byte_leaves = leaves.dtype == np.uint8
        cdef int64_t round_size = self.row_count * (1 if self.has_byte_leaves else 8)
        cdef const char* all_leaves = <char*>arena.retain_array(
            leaves, np.uint8 if self.has_byte_leaves else np.int64
        )
        cdef const int64_t* starts = <int64_t*>arena.retain_array(
            leaf_offsets[:len(leaves)] * increments.shape[1], np.int64
        )
        cdef const int32_t* all_outputs = <int32_t*>arena.retain_array(
            outputs, np.int32
        )
        cdef const double* all_increments = <double*>arena.retain_array(
            increments, np.float64
        )
        self.update_count = increments.shape[1]
        self.unit = self.unit or 1 / (np.abs(increments).max() or 1)
        cdef int64_t index, round_count = len(leaves)
        cdef cnp.ndarray result = np.zeros(round_count)
        cdef double* losses = <double*>cnp.PyArray_DATA(result)
        with nogil:
            for index in range(round_count):
                self.leaves = all_leaves + index * round_size
                self.outputs = all_outputs + starts[index]
                self.increments = all_increments + starts[index]
                if not fit_scale:
                    self.run_chunks(-1)
                elif self.can_update(self.moment_scale):
                    losses[index] = self.optimize_scale(self.moment_scale)
                else:
                    losses[index] = self.optimize_scale(self.scale or self.unit)
        return result

    def compute_log_loss(self, double scale):
        """Return the mean log loss at `scale`, and its derivative by log(`scale`)."""
        with nogil:
            self.run_chunks(scale)
        cdef LogLoss loss = self.sum_chunks()
        return loss.derivatives[0], loss.derivatives[1]

    cdef double optimize_scale(self, double scale) except -1 nogil:
        """Newton's method on a convex function of `scale`, within a bracket. From the
        last round's result, one evaluation is usually enough."""
        cdef double value = 0, slope, curvature, step, change, trial
        cdef double low = -INFINITY, high = INFINITY
        cdef LogLoss loss
        for _ in range(MAX_NEWTON_STEP_COUNT):
            self.run_chunks(scale)
            loss, self.scale = self.sum_chunks(), scale
            value, slope = loss.derivatives[0], loss.derivatives[1]
            curvature = max(loss.derivatives[2], 1e-30)
            if slope >= 0:
                high = scale
            else:
                low = scale
            if high == 0 or fabs(slope) < 1e-6 * value:
                break
            step = -slope / curvature
            change = step * loss.derivatives[3] / curvature
            if fabs(step) < MAX_SCALE_CHANGE and fabs(change) < MAX_CURVATURE_CHANGE:
                if scale > 0:
                    self.scale *= 1 + step * (1 - change / 2)
                    return value + step * slope * (0.5 - change / 6 + change**2 / 8)
            trial = max(scale + self.unit * min(step, 7.0), 0.0)
            scale = trial if low < trial < high else (low + high) / 2
        return max(value, 0.0)

    cdef bint can_update(self, double scale) noexcept nogil:
        """Whether the pending round changes one of many outputs per row, so that the
        moments at `scale` can be updated instead of computed from all outputs."""
        return (
            self.leaves != NULL and self.update_count == 1
            and self.output_count >= MIN_UPDATED_OUTPUT_COUNT
            and scale == self.moment_scale > 0
        )

    cdef int run_chunks(self, double scale) except -1 nogil:
        """Add the pending round, if any, and evaluate the loss at `scale`."""
        # The cost of the usual call, so that the others do not move data between cores.
        cdef int64_t term_count = min(self.output_count, 2 * self.update_count)
        cdef double cost_ns = self.row_count * (1.5 + (scale >= 0) * term_count)
        self.trial_scale, self.unit = scale, scale if scale > 0 else self.unit
        self.executor.run_tasks(
            run_chunk_task, <void*>self, self.chunk_count, cost_ns, STATIC
        )
        self.leaves, self.moment_scale = NULL, max(scale, 0.0)
        return 0

    cdef LogLoss sum_chunks(self) noexcept nogil:
        cdef LogLoss chunk, loss = LogLoss([0, 0, 0, 0])
        cdef int order
        for chunk in self.chunk_losses[:self.chunk_count]:
            for order in range(4):
                loss.derivatives[order] += chunk.derivatives[order]
        return loss

    cdef void run_chunk(self, int64_t chunk) noexcept nogil:
        cdef int64_t row, start = chunk * MAX_LOSS_ROW_COUNT
        cdef int64_t count = min(<int64_t>MAX_LOSS_ROW_COUNT, self.row_count - start)
        cdef int64_t padded_count = round_up(count, VECTOR_ROW_COUNT)
        cdef SoftmaxMoments* moments = &self.chunk_moments[chunk]
        cdef double old_raw[MAX_LOSS_ROW_COUNT]
        cdef double new_raw[MAX_LOSS_ROW_COUNT]
        if self.leaves and self.has_byte_leaves:
            add_round(self, <uint8_t*>self.leaves, start, count, old_raw, new_raw)
        elif self.leaves:
            add_round(self, <int64_t*>self.leaves, start, count, old_raw, new_raw)
        if self.trial_scale < 0:
            return
        for row in range(count, padded_count):
            old_raw[row] = new_raw[row] = 0
        if not (
            self.can_update(self.trial_scale)
            and get_kernels().predict.update_softmax_moments(
                old_raw, new_raw, padded_count, self.trial_scale, moments
            )
        ):
            get_kernels().predict.compute_softmax_moments(
                self.padded_raw + start, self.output_count, self.stride,
                self.targets + start, padded_count, self.unit, self.trial_scale > 0,
                moments,
            )
        self.chunk_losses[chunk] = get_kernels().predict.sum_log_loss(
            moments, self.targets + start, self.weights + start, padded_count,
            self.unit, self.trial_scale > 0,
        )


cdef void add_round(
    ValidationLoss loss, const LeafIndex* leaves, int64_t start, int64_t count,
    double* old_raw, double* new_raw,
) noexcept nogil:
    """Also write the old and the new value of each row's last updated output."""
    cdef const int32_t* labels = loss.labels + start
    cdef const int32_t* outputs = loss.outputs
    cdef const double* increments = loss.increments
    cdef double* raw = loss.padded_raw + start
    cdef double* targets = loss.targets + start
    cdef int64_t row, update, index, output, stride = loss.stride
    cdef int64_t update_count = loss.update_count
    cdef double[2] masses = [loss.uniform_mass, loss.uniform_mass + loss.label_mass]
    cdef double increment, value
    leaves += start
    if loss.output_count == 1:
        for row in range(count):
            raw[row] += increments[leaves[row]]
            targets[row] = raw[row] * masses[labels[row] == 1]
        return
    for update in range(update_count):
        for row in range(count):
            index = leaves[row] * update_count + update
            output, increment = outputs[index], increments[index]
            value = old_raw[row] = raw[output * stride + row]
            raw[output * stride + row] = new_raw[row] = value + increment
            targets[row] += increment * masses[output == labels[row]]


cdef void run_chunk_task(void* context, int64_t chunk, int _thread) noexcept nogil:
    (<ValidationLoss>context).run_chunk(chunk)
