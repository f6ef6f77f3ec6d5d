"""The predictions of a whole ensemble."""
cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, uint8_t, uint32_t

from ..data._matrix_view cimport MatrixView
from ..kernels._predict cimport MAX_SMALL_TREE_SPLITS, PredictorNode, Tile
from ..runtime._dispatch cimport get_kernels
from ..runtime._integers cimport divide_up
from ._prefetcher cimport prefetch_step
from ._tile_task cimport TileTask, TileWorkspace, add_tree, evaluate_tree

import numpy as np

cnp.import_array()

cdef enum:
    STUMPS_PER_STEP = 16  # of the Prefetcher


cdef class Predictor:
    """Evaluates a PredictorLayout, which it does not validate."""

    def __cinit__(self, layout):
        cdef Arena arena = Arena()
        cdef Forest* forest = &self.forest
        self.arena, forest.arena = arena, <void*>arena
        forest.nodes = <PredictorNode*>arena.retain_array(layout.packed_nodes, None)
        forest.roots = <int64_t*>arena.retain_array(layout.root_indices, np.int64)
        forest.split_counts = <int32_t*>arena.retain_array(
            layout.split_counts, np.int32
        )
        if layout.has_categorical_splits:
            forest.category_bitsets = <uint32_t*>arena.retain_array(
                layout.category_bitsets, np.uint32
            )
        forest.estimator_weights = <double*>arena.retain_array(
            layout.estimator_weights, np.float64
        )
        forest.payload_table = <double*>arena.retain_array(
            layout.payload_table, np.float64
        )
        forest.used_features = <int32_t*>arena.retain_array(
            layout.used_features, np.int32
        )
        forest.tile_columns = <int32_t*>arena.retain_array(
            layout.tile_columns, np.int32
        )
        forest.tree_count = len(layout.root_indices)
        forest.output_count = len(layout.baseline_scores)
        forest.used_feature_count = len(layout.used_features)
        forest.feature_count = len(layout.tile_columns)
        forest.has_large_trees = (
            layout.split_counts.max(initial=0) > MAX_SMALL_TREE_SPLITS
        )
        forest.row_cost_ns = (
            0.5 * forest.used_feature_count + 0.1 * len(layout.steps)
            + len(layout.category_steps)
            + 0.5 * np.log2(layout.split_counts + 2.0).sum()
        )
        if layout.payload_table is not None:
            self.payload_table_size = len(layout.payload_table)
        self.stumps = StumpTable(
            <double*>arena.retain_array(layout.baseline_scores, np.float64),
            <MergedStump*>arena.retain_array(layout.steps, None),
            <int64_t*>arena.retain_array(layout.step_offsets, np.int64),
            <CategoricalStump*>arena.retain_array(layout.category_steps, np.int64),
            len(layout.category_steps),
            <double*>arena.retain_array(layout.category_scores, np.float64),
        )

    def predict(
        self, MatrixView view, int64_t start, int64_t stop, OutputTransform transform,
        double estimator_weight_sum, n_jobs,
    ):
        """Return [row - start, column]: the transformed sum of all trees."""
        cdef AdditiveTask task = AdditiveTask.__new__(AdditiveTask)
        task.initialize(&self.forest, view, start, stop)
        task.stumps, task.transform = &self.stumps, self.check_transform(transform)
        task.step_count += divide_up(
            self.stumps.numeric_starts[self.forest.output_count], STUMPS_PER_STEP
        )
        task.estimator_weight_sum = estimator_weight_sum
        task.extra_scratch_size = transform.get_scratch_size()
        cdef cnp.ndarray out = transform.allocate_output(task.row_count)
        task.out = <double*>cnp.PyArray_DATA(out)
        task.run(n_jobs)
        return out

    def predict_medians(self, MatrixView view, n_jobs):
        """Return the weighted median of the trees, for each row."""
        cdef MedianTask task = MedianTask.__new__(MedianTask)
        task.initialize(&self.forest, view, 0, view.matrix.row_count)
        task.extra_column_count = self.forest.tree_count
        task.rank_count = self.payload_table_size
        cdef cnp.ndarray out = np.empty(task.row_count)
        task.out = <double*>cnp.PyArray_DATA(out)
        task.run(n_jobs)
        return out

    def predict_leaves(self, MatrixView view, n_jobs, bint check_finite, bint as_bytes):
        """Return [tree, row]: the payload of the leaf that the row reaches, as uint8
        or int64."""
        cdef LeafTask task = LeafTask.__new__(LeafTask)
        task.initialize(&self.forest, view, 0, view.matrix.row_count)
        task.check_finite, task.as_bytes = check_finite, as_bytes
        cdef cnp.ndarray out = np.empty(
            (self.forest.tree_count, task.row_count), np.uint8 if as_bytes else np.int64
        )
        task.out = cnp.PyArray_DATA(out)
        task.run(n_jobs)
        return out

    cdef const TransformParameters* check_transform(
        self, OutputTransform transform
    ) except NULL:
        if transform.parameters.output_count != self.forest.output_count:
            raise ValueError(
                f"Expected a transform of {self.forest.output_count} outputs; got "
                f"{transform.parameters.output_count}."
            )
        return &transform.parameters


@cython.final
cdef class AdditiveTask(TileTask):
    cdef const StumpTable* stumps
    cdef const TransformParameters* transform
    cdef double estimator_weight_sum
    cdef double* out

    cdef void process_tile(self, const TileWorkspace* workspace) noexcept nogil:
        cdef int64_t tree
        sum_stumps(self.stumps, self.forest.output_count, workspace)
        for tree in range(self.forest.tree_count):
            add_tree(self.forest, tree, workspace)
        get_kernels().predict.apply_transform(
            self.transform, workspace.raw_predictions, workspace.tile.stride,
            workspace.row_count, self.estimator_weight_sum, workspace.extra_scratch,
            self.out + workspace.first_row * self.transform.column_count,
        )


cdef void sum_stumps(
    const StumpTable* stumps, int64_t output_count, const TileWorkspace* workspace
) noexcept nogil:
    """Initialize `workspace.raw_predictions`."""
    cdef const Tile* tile = &workspace.tile
    cdef const int64_t* starts = stumps.numeric_starts
    cdef const CategoricalStump* stump
    cdef const double* increments
    cdef const double* categories
    cdef double* raw
    cdef double category
    cdef int64_t output, row, start, count
    for output in range(output_count):
        raw = workspace.raw_predictions + output * tile.stride
        for row in range(tile.row_count):
            raw[row] = stumps.baseline_scores[output]
        start = starts[output]
        while start < starts[output + 1]:
            count = min(starts[output + 1] - start, STUMPS_PER_STEP)
            prefetch_step(workspace.prefetcher)
            get_kernels().predict.add_stumps(stumps.numeric + start, count, tile, raw)
            start += count
    for stump in stumps.categorical[:stumps.categorical_count]:
        raw = workspace.raw_predictions + stump.output * tile.stride
        categories = tile.values + stump.tile_column * tile.stride
        increments = stumps.categorical_increments + stump.table_start
        for row in range(workspace.row_count):
            category = categories[row]
            category = category + 1 if 0 <= category < stump.category_count else 0
            raw[row] += increments[<int64_t>category]


@cython.final
cdef class MedianTask(TileTask):
    """A payload is the rank of the leaf's value in `payload_table`."""
    cdef int64_t rank_count
    cdef double* out

    cdef void process_tile(self, const TileWorkspace* workspace) noexcept nogil:
        cdef const Forest* forest = self.forest
        cdef double* ranks = workspace.extra_columns
        cdef double* medians = workspace.payloads
        cdef double* out = self.out + workspace.first_row
        cdef int64_t tree, row
        for tree in range(forest.tree_count):
            evaluate_tree(forest, tree, workspace, ranks + tree * workspace.tile.stride)
        get_kernels().predict.find_median_ranks(
            ranks, forest.estimator_weights, forest.tree_count, self.rank_count,
            &workspace.tile, medians,
        )
        for row in range(workspace.row_count):
            out[row] = forest.payload_table[<int64_t>medians[row]]


@cython.final
cdef class LeafTask(TileTask):
    cdef void* out
    cdef bint as_bytes

    cdef void process_tile(self, const TileWorkspace* workspace) noexcept nogil:
        cdef const double* payloads = workspace.payloads
        cdef int64_t tree, row, row_count = workspace.row_count
        cdef uint8_t* bytes_out = <uint8_t*>self.out + workspace.first_row
        cdef int64_t* out = <int64_t*>self.out + workspace.first_row
        for tree in range(self.forest.tree_count):
            evaluate_tree(self.forest, tree, workspace, workspace.payloads)
            if self.as_bytes:
                for row in range(row_count):
                    bytes_out[row] = <int32_t>payloads[row]
                bytes_out += self.row_count
            else:
                for row in range(row_count):
                    out[row] = <int64_t>payloads[row]
                out += self.row_count
