"""The interface of a weak learner, and its adapter for one written in Python."""
cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from ..kernels._samples cimport count_rows_below
from ..runtime._arena cimport Arena
from ..runtime._dispatch cimport get_kernels

import numpy as np

cdef enum:
    MAX_SCANNED_LEAF_COUNT = 16


cdef class WeakLearner:
    cdef int fit(self, SampleWeights weights) except -1 nogil:
        """Fit one more estimator, and list every training row in `segments`."""
        with gil:
            raise NotImplementedError()

    cdef int rollback_round(self) except -1 nogil:
        """Discard the last estimator."""
        with gil:
            raise NotImplementedError()

    cdef double sum_misclassified_weight(self, SampleWeights weights) noexcept nogil:
        cdef const LeafClassSegment* segment
        cdef double total = 0
        for segment in self.segments[:self.segment_count]:
            if segment.label != segment.prediction.predicted_class:
                total += segment.unscaled_weight * weights.scales[segment.label]
        return total

    cdef void add_leaf(
        self, const uint32_t* rows, int64_t row_count, LeafPrediction prediction,
        const double* class_weights, SampleWeights weights,
    ) noexcept nogil:
        """Append a segment for each class in the ascending `rows`. `class_weights` has
        the unscaled weight of each such class, or is NULL to have it computed."""
        cdef LeafClassSegment* segments = self.segments + self.segment_count
        cdef int64_t count, index = 0
        cdef int32_t label
        cdef double weight
        while row_count:
            label, weight = weights.labels[rows[0]], 0
            count = count_rows_below(rows, row_count, weights.class_starts[label + 1])
            if class_weights:
                weight = class_weights[index]
            elif label != prediction.predicted_class:
                weight = get_kernels().samples.sum_at_rows(
                    weights.unscaled, rows, count
                )
            segments[index] = LeafClassSegment(rows, count, label, weight, prediction)
            rows += count
            row_count -= count
            index += 1
        self.segment_count += index


@cython.final
cdef class PythonLearner(WeakLearner):
    """Wraps an `adapter` with two methods. `fit(weights)` returns the leaf index of
    each training row, and a row of values per leaf. `rollback_round()` undoes it."""
    cdef object adapter
    cdef Arena arena

    def __cinit__(self, adapter):
        self.adapter = adapter

    cdef int fit(self, SampleWeights weights) except -1 nogil:
        with gil:
            self.list_segments(*self.adapter.fit(weights), weights)
        return 0

    cdef int rollback_round(self) except -1 nogil:
        with gil:
            self.adapter.rollback_round()
        return 0

    def list_segments(self, leaf_indices, leaf_values, SampleWeights weights):
        cdef int64_t row_count = weights.row_count, class_count = weights.class_count
        if leaf_indices.shape + leaf_values.shape[1:] != (row_count, class_count):
            raise ValueError(
                f"Expected the base estimator's predictions for {row_count} rows and "
                f"{class_count} outputs; got leaf indices of shape "
                f"{leaf_indices.shape} and values of shape {leaf_values.shape}."
            )
        cdef Arena arena = Arena()
        self.arena, self.segment_count = arena, 0
        self.segments = <LeafClassSegment*>arena.allocate(
            min(leaf_values.size, row_count), sizeof(LeafClassSegment)
        )
        cdef const double* values = <double*>arena.retain_array(leaf_values, np.float64)
        cdef const int64_t* predicted_classes = <int64_t*>arena.retain_array(
            leaf_values.argmax(1), np.int64
        )
        cdef int64_t leaf, start = 0, leaf_count = len(leaf_values)
        cdef uint32_t* rows = <uint32_t*>arena.allocate(row_count, sizeof(uint32_t))
        cdef int64_t* ends = <int64_t*>arena.allocate(leaf_count, sizeof(int64_t))
        if leaf_count <= MAX_SCANNED_LEAF_COUNT:
            group_by_scanning(leaf_indices, leaf_count, rows, ends)
        else:
            group_by_counting(leaf_indices, leaf_count, rows, ends)
        for leaf in range(leaf_count):
            self.add_leaf(
                rows + start, ends[leaf] - start,
                LeafPrediction(predicted_classes[leaf], values + leaf * class_count),
                NULL, weights,
            )
            start = ends[leaf]


def take_leaf_indices(leaf_indices, rows):
    """Return `leaf_indices[rows]`, faster for bytes. `rows` is uint32, and in range."""
    if leaf_indices.dtype != np.uint8:
        return leaf_indices.take(rows)
    cdef Arena arena = Arena()
    result = np.empty(len(rows), np.uint8)
    get_kernels().samples.gather_bytes(
        <uint8_t*>arena.retain_array(leaf_indices, np.uint8),
        <uint32_t*>arena.retain_array(rows, np.uint32), len(rows),
        <uint8_t*>arena.retain_array(result, np.uint8),
    )
    return result


cdef int group_by_counting(
    leaf_indices, int64_t leaf_count, uint32_t* rows, int64_t* ends
) except -1:
    """Write the `rows` of each leaf in turn, and where each leaf `ends`."""
    cdef Arena arena = Arena()
    sizes = np.bincount(leaf_indices, minlength=leaf_count)
    cdef const int64_t* leaves = <int64_t*>arena.retain_array(leaf_indices, np.int64)
    cdef int64_t row
    memcpy(
        ends, arena.retain_array(np.cumsum(sizes) - sizes, np.int64),
        leaf_count * sizeof(int64_t),
    )
    for row in range(len(leaf_indices)):
        rows[ends[leaves[row]]] = row
        ends[leaves[row]] += 1
    return 0


cdef int group_by_scanning(
    leaf_indices, int64_t leaf_count, uint32_t* rows, int64_t* ends
) except -1:
    """As `group_by_counting`, with one vectorized pass per leaf."""
    cdef Arena arena = Arena()
    cdef int64_t leaf, end = 0, row_count = len(leaf_indices)
    cdef uint8_t* leaves = <uint8_t*>arena.allocate(row_count, sizeof(uint8_t))
    memcpy(leaves, arena.retain_array(leaf_indices, np.uint8), row_count)  # for padding
    for leaf in range(leaf_count):
        end += get_kernels().samples.list_matches(
            leaves, 0, row_count, leaf, rows + end
        )
        ends[leaf] = end
    return 0
