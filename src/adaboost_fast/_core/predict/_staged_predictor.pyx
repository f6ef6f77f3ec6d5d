"""The predictions of an ensemble after each of its rounds."""
cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from ..data._matrix_view cimport MatrixView
from ..kernels._predict cimport TransformParameters
from ..runtime._arena cimport Arena
from ..runtime._dispatch cimport get_kernels
from ._forest cimport Forest
from ._output_transform cimport OutputTransform
from ._predictor cimport Predictor
from ._staged_median cimport (
    StagedMedianContext, compute_staged_medians, get_median_scratch_size,
)
from ._tile_task cimport TileTask, TileWorkspace, add_tree, evaluate_tree

import numpy as np
from sklearn import get_config

cnp.import_array()

cdef enum:
    # Fixed, so that sums over the rows do not depend on the number of threads.
    SUM_CHUNK_COUNT = 16


@cython.final
cdef class StagedPredictor(Predictor):
    """Its layout must have no merged stumps. `raw_predictions` is [output, row]: it
    holds the sum of the earlier trees, and is updated in place."""

    def predict_stages(
        self, MatrixView view, int64_t start, int64_t stop, OutputTransform transform,
        raw_predictions, n_jobs,
    ):
        """Return [round - start, row, column]: the transformed sum after each round."""
        self.check_rounds(start, stop)
        cdef StagedOutputTask task = StagedOutputTask(self, view, raw_predictions)
        cdef int64_t tree, split_count = 0
        task.first_round, task.end_round = start, stop
        task.transform = self.check_transform(transform)
        task.extra_scratch_size = transform.get_scratch_size()
        task.check_finite &= start == 0
        for tree in range(start):
            task.earlier_weight_sum += self.forest.estimator_weights[tree]
        for tree in range(start, stop):
            split_count += self.forest.split_counts[tree]
        task.step_count = stop - start
        if 2 * split_count < self.forest.used_feature_count:
            task.step_count = 0  # most of X is not read
            task.first_loaded_tree, task.end_loaded_tree = start, stop
        cdef cnp.ndarray out = transform.allocate_output(
            (stop - start) * task.row_count
        )
        task.out = <double*>cnp.PyArray_DATA(out)
        task.run(n_jobs)
        return out.reshape(stop - start, task.row_count, -1)

    def sum_correct_weights(
        self, MatrixView view, raw_predictions, labels, weights, n_jobs
    ):
        """Return the weight of the correctly classified rows after each round."""
        cdef CorrectWeightTask task = CorrectWeightTask(self, view, raw_predictions)
        if not len(labels) == len(weights) == task.row_count:
            raise ValueError(
                f"Expected {task.row_count} labels and weights; got {len(labels)} and "
                f"{len(weights)}."
            )
        cdef Arena arena = Arena()
        task.labels = <double*>arena.retain_array(labels, np.float64)
        task.weights = <double*>arena.retain_array(weights, np.float64)
        task.extra_column_count, task.chunk_count = 2, SUM_CHUNK_COUNT
        cdef cnp.ndarray out = np.zeros((SUM_CHUNK_COUNT, self.forest.tree_count))
        task.out = <double*>cnp.PyArray_DATA(out)
        task.run(n_jobs)
        return out.sum(axis=0)

    def predict_staged_medians(
        self, MatrixView view, int64_t start, int64_t stop, n_jobs
    ):
        """Return [round - start, row]: the median of the trees up to each round."""
        self.check_rounds(start, stop)
        cdef StagedMedianTask task = StagedMedianTask()
        task.initialize(&self.forest, view, 0, view.matrix.row_count)
        task.first_round, task.end_round = start, stop
        task.extra_column_count = stop
        task.extra_scratch_size = get_median_scratch_size(stop)
        cdef cnp.ndarray out = np.empty((stop - start, task.row_count))
        task.out = <double*>cnp.PyArray_DATA(out)
        task.run(n_jobs)
        return out

    cdef int check_rounds(self, int64_t start, int64_t stop) except -1:
        if not 0 <= start < stop <= self.forest.tree_count:
            raise ValueError(
                f"Expected 0 <= start < stop <= {self.forest.tree_count} rounds; got "
                f"start={start}, stop={stop}."
            )
        return 0


cdef class AccumulatingTask(TileTask):
    """Adds trees to the caller's `raw_predictions`."""
    cdef double* raw_predictions

    def __cinit__(
        self, Predictor predictor, MatrixView view, cnp.ndarray raw_predictions
    ):
        self.initialize(&predictor.forest, view, 0, view.matrix.row_count)
        shape = self.forest.output_count, self.row_count
        if not (
            (<object>raw_predictions).shape == shape
            and raw_predictions.dtype == np.float64
            and cnp.PyArray_ISCARRAY(raw_predictions)
        ):
            raise ValueError(
                "Expected raw_predictions as a C-contiguous float64 array of shape "
                f"{shape}."
            )
        self.raw_predictions = <double*>cnp.PyArray_DATA(raw_predictions)
        self.check_finite = not get_config()["assume_finite"]  # see TileTask.run

    cdef void load_raw_predictions(self, const TileWorkspace* workspace) noexcept nogil:
        cdef int64_t output
        for output in range(self.forest.output_count):
            load_column(
                self.raw_predictions + output * self.row_count, workspace,
                workspace.raw_predictions + output * workspace.tile.stride,
            )

    cdef void store_raw_predictions(
        self, const TileWorkspace* workspace
    ) noexcept nogil:
        cdef int64_t output
        for output in range(self.forest.output_count):
            memcpy(
                self.raw_predictions + output * self.row_count + workspace.first_row,
                workspace.raw_predictions + output * workspace.tile.stride,
                workspace.row_count * sizeof(double),
            )


cdef void load_column(
    const double* values, const TileWorkspace* workspace, double* column
) noexcept nogil:
    """Copy the tile's rows of `values`, and pad them with zeros."""
    cdef int64_t count = workspace.row_count
    memcpy(column, values + workspace.first_row, count * sizeof(double))
    memset(column + count, 0, (workspace.tile.stride - count) * sizeof(double))


@cython.final
cdef class StagedOutputTask(AccumulatingTask):
    cdef int64_t first_round, end_round
    cdef const TransformParameters* transform
    cdef double earlier_weight_sum
    cdef double* out

    cdef void process_tile(self, const TileWorkspace* workspace) noexcept nogil:
        cdef int64_t tree, column_count = self.transform.column_count
        cdef double* out = self.out + workspace.first_row * column_count
        cdef double weight_sum = self.earlier_weight_sum
        self.load_raw_predictions(workspace)
        for tree in range(self.first_round, self.end_round):
            add_tree(self.forest, tree, workspace)
            weight_sum += self.forest.estimator_weights[tree]
            get_kernels().predict.apply_transform(
                self.transform, workspace.raw_predictions, workspace.tile.stride,
                workspace.row_count, weight_sum, workspace.extra_scratch, out,
            )
            out += self.row_count * column_count
        self.store_raw_predictions(workspace)


@cython.final
cdef class CorrectWeightTask(AccumulatingTask):
    cdef const double* labels
    cdef const double* weights
    cdef double* out  # [chunk, tree]

    cdef void process_tile(self, const TileWorkspace* workspace) noexcept nogil:
        cdef const Forest* forest = self.forest
        cdef int64_t tree, chunk = workspace.first_row // self.rows_per_chunk
        cdef double* out = self.out + chunk * forest.tree_count
        cdef double* labels = workspace.extra_columns
        cdef double* weights = labels + workspace.tile.stride
        load_column(self.labels, workspace, labels)
        load_column(self.weights, workspace, weights)
        self.load_raw_predictions(workspace)
        for tree in range(forest.tree_count):
            add_tree(forest, tree, workspace)
            out[tree] += get_kernels().predict.sum_correct_weight(
                workspace.raw_predictions, forest.output_count, &workspace.tile, labels,
                weights,
            )
        self.store_raw_predictions(workspace)


@cython.final
cdef class StagedMedianTask(TileTask):
    """A payload is the rank of the leaf's value in `payload_table`."""
    cdef int64_t first_round, end_round
    cdef double* out

    cdef void process_tile(self, const TileWorkspace* workspace) noexcept nogil:
        cdef const Forest* forest = self.forest
        cdef double* ranks = workspace.extra_columns
        cdef int64_t tree, row, stride = workspace.tile.stride
        cdef StagedMedianContext context = StagedMedianContext(
            forest.estimator_weights, forest.payload_table, self.first_round,
            self.end_round, stride, self.row_count,
        )
        for tree in range(self.end_round):
            evaluate_tree(forest, tree, workspace, ranks + tree * stride)
        for row in range(workspace.row_count):
            compute_staged_medians(
                &context, ranks + row, <uint64_t*>workspace.extra_scratch,
                self.out + workspace.first_row + row,
            )
