"""Converts raw predictions to class indices, decision values or probabilities."""
cimport cython

from ..kernels._predict cimport (
    CLASS_INDICES, DECISIONS, PROBABILITIES, RAW_PREDICTIONS, TRANSFORM_ROW_COUNT,
)
from ..runtime._arena cimport Arena
from ..runtime._dispatch cimport get_kernels

import numpy as np

cnp.import_array()

cdef enum:
    TILE_ROW_COUNT = 64

KINDS = {
    "raw": RAW_PREDICTIONS, "class_indices": CLASS_INDICES, "decisions": DECISIONS,
    "probabilities": PROBABILITIES,
}


@cython.final
cdef class OutputTransform:
    """In a class's decision value, a vote for another class counts as
    -`other_class_penalty`. A logit is a decision value times `logit_scale`."""

    def __cinit__(
        self, str kind, int class_count, double other_class_penalty=0,
        double logit_scale=1,
    ):
        cdef int output_count = class_count if class_count > 2 else 1
        self.parameters = TransformParameters(
            KINDS[kind], output_count, output_count, other_class_penalty, logit_scale
        )
        if self.parameters.kind == CLASS_INDICES:
            self.parameters.column_count = 1
        elif self.parameters.kind == PROBABILITIES:
            self.parameters.column_count = class_count

    @property
    def column_count(self):
        return self.parameters.column_count

    def __call__(self, raw, double estimator_weight_sum):
        """Return [row, column], from the raw predictions [row, output]."""
        cdef int64_t start, count, row, output
        cdef int64_t output_count = self.parameters.output_count
        cdef int64_t row_count = len(raw)
        if raw.shape[1] != output_count:
            raise ValueError(
                f"Expected {output_count} raw predictions per row; got {raw.shape[1]}."
            )
        cdef cnp.ndarray out = self.allocate_output(row_count)
        cdef Arena arena = Arena()
        cdef cnp.ndarray values = np.require(raw, np.float64, "A")  # of any strides
        cdef double* tile = <double*>arena.allocate_zeroed(
            output_count * TILE_ROW_COUNT, sizeof(double)
        )
        cdef double* scratch = <double*>arena.allocate(
            self.get_scratch_size(), sizeof(double)
        )
        for start in range(0, row_count, TILE_ROW_COUNT):
            count = min(row_count - start, <int64_t>TILE_ROW_COUNT)
            for output in range(output_count):
                for row in range(count):
                    tile[output * TILE_ROW_COUNT + row] = (
                        <double*>cnp.PyArray_GETPTR2(values, start + row, output)
                    )[0]
            get_kernels().predict.apply_transform(
                &self.parameters, tile, TILE_ROW_COUNT, count, estimator_weight_sum,
                scratch, cnp.PyArray_GETPTR2(out, start, 0),
            )
        return out

    cdef int64_t get_scratch_size(self) noexcept:
        return TRANSFORM_ROW_COUNT * self.parameters.column_count

    cdef cnp.ndarray allocate_output(self, int64_t row_count):
        cdef cnp.npy_intp shape[2]
        shape[0], shape[1] = row_count, self.parameters.column_count
        if self.parameters.kind == CLASS_INDICES:
            return cnp.PyArray_EMPTY(2, shape, cnp.NPY_INT64, False)
        return cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, False)
