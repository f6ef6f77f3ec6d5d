"""Runs a computation over tiles of rows, in parallel, without copying X.

A tile holds the used features of a few rows, feature by feature, so that one vector
comparison serves many rows. Memory use is the output plus one tile per thread.
"""
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libc.string cimport memset

from ..data._matrix_view cimport find_infinite_feature
from ..kernels._common cimport LANES
from ..kernels._data cimport Matrix, get_index, get_value
from ..kernels._predict cimport MAX_SMALL_TREE_SPLITS, PredictorNode
from ..runtime._arena cimport Arena
from ..runtime._executor cimport DYNAMIC, ParallelExecutor
from ..runtime._integers cimport divide_up, round_up
from ._forest cimport build_key_forest
from ._prefetcher cimport create_prefetcher

from sklearn import get_config

cdef enum:
    MAX_TILE_SIZE = 65536  # values, in all columns of a workspace
    MIN_KEY_ROW_COUNT = 16  # fewer rows do not repay the conversion

cdef double MAX_CHUNK_COST_NS = 2e7
cdef double MIN_NOGIL_COST_NS = 2e4  # below it, reacquiring the GIL could take longer


cdef class TileTask:
    """A subclass implements `process_tile`. Call `initialize`, and then `run`."""

    cdef int initialize(
        self, Forest* forest, MatrixView view, int64_t start, int64_t stop
    ) except -1:
        if not 0 <= start < stop <= view.matrix.row_count:
            raise ValueError(
                f"Expected 0 <= start < stop <= {view.matrix.row_count} rows; got "
                f"start={start}, stop={stop}."
            )
        if view.matrix.feature_count != forest.feature_count:
            raise ValueError(
                f"X must have {forest.feature_count} features; got "
                f"{view.matrix.feature_count}."
            )
        if stop - start >= MIN_KEY_ROW_COUNT and not forest.keys.is_built:
            build_key_forest(forest)
        self.forest, self.view, self.check_finite = forest, view, True
        self.first_row, self.row_count = start, stop - start
        self.step_count = forest.tree_count
        return 0

    cdef void process_tile(self, const TileWorkspace* workspace) noexcept nogil:
        pass

    cdef int run(self, n_jobs) except -1:
        """Under scikit-learn's `assume_finite`, an infinity makes it process the tiles
        again. A task that is not idempotent must clear `check_finite` in that case."""
        cdef const Forest* forest = self.forest
        cdef double cost_ns = self.row_count * (
            forest.row_cost_ns + 0.3 * forest.feature_count
        )
        cdef ParallelExecutor executor = ParallelExecutor(n_jobs, cost_ns)
        cdef int64_t column_count = (  # as in get_workspace
            forest.used_feature_count + 2 + get_tree_scratch_columns(forest)
            + forest.output_count + self.extra_column_count
        )
        # Each split has a cost per tile, which is highest if its node misses the cache.
        cdef int64_t max_row_count = min(
            512 if forest.has_large_trees else 256 if forest.tree_count else 64,
            self.row_count + LANES - 1, MAX_TILE_SIZE // column_count,
        )
        self.key_size = 0
        if (
            forest.keys.stride and max_row_count >= MIN_KEY_ROW_COUNT + LANES - 1
            and not self.end_loaded_tree
        ):
            max_row_count = min(max_row_count, forest.keys.max_row_count)
            self.key_size = forest.used_feature_count * forest.keys.stride
        self.rows_per_tile = max(1, max_row_count // LANES) * LANES
        # An odd number of cache lines avoids cache set conflicts between columns.
        self.stride = self.rows_per_tile | LANES
        self.workspace_size = column_count * self.stride
        self.workspace_size += round_up(self.extra_scratch_size, LANES) + self.key_size
        cdef int64_t chunk_count = self.chunk_count or (
            4 * executor.thread_count + <int64_t>(cost_ns / MAX_CHUNK_COST_NS)
        )
        self.rows_per_chunk = self.rows_per_tile * divide_up(
            self.row_count, chunk_count * self.rows_per_tile
        )
        chunk_count = divide_up(self.row_count, self.rows_per_chunk)

        cdef Arena arena = Arena()
        self.memory = <double*>arena.allocate(
            executor.thread_count * self.workspace_size, sizeof(double)
        )
        self.infinite_row = -1
        if cost_ns < MIN_NOGIL_COST_NS:
            executor.run_tasks(run_chunk, <void*>self, chunk_count, cost_ns, DYNAMIC)
        else:
            with nogil:
                executor.run_tasks(
                    run_chunk, <void*>self, chunk_count, cost_ns, DYNAMIC
                )
        if self.infinite_row < 0:
            return 0
        if not get_config()["assume_finite"]:  # too slow to read before every call
            self.view.raise_infinity_error(
                find_infinite_feature(&self.view.matrix, self.infinite_row)
            )
        self.check_finite = False
        return self.run(n_jobs)

    cdef TileWorkspace get_workspace(self, int thread) noexcept nogil:
        cdef const Forest* forest = self.forest
        cdef int64_t stride = self.stride
        cdef TileWorkspace workspace
        memset(&workspace, 0, sizeof(workspace))
        workspace.tile.stride = stride
        workspace.tile.values = self.memory + thread * self.workspace_size
        # The tile has one more column, for the leaves.
        workspace.payloads = (
            workspace.tile.values + (forest.used_feature_count + 1) * stride
        )
        workspace.tree_scratch = workspace.payloads + stride
        workspace.raw_predictions = (
            workspace.tree_scratch + get_tree_scratch_columns(forest) * stride
        )
        workspace.extra_columns = (
            workspace.raw_predictions + forest.output_count * stride
        )
        workspace.extra_scratch = (
            workspace.extra_columns + self.extra_column_count * stride
        )
        workspace.key_tile.stride = forest.keys.stride
        workspace.key_tile.keys = <uint32_t*>(
            workspace.tile.values + self.workspace_size - self.key_size
        )
        return workspace

    cdef void process_chunk(self, int64_t chunk, int thread) noexcept nogil:
        cdef TileWorkspace workspace = self.get_workspace(thread)
        cdef Prefetcher prefetcher
        workspace.prefetcher = &prefetcher
        cdef double* leaf_column = workspace.payloads - self.stride
        cdef int64_t index, count, row = chunk * self.rows_per_chunk
        cdef int64_t end = min(row + self.rows_per_chunk, self.row_count)
        for index in range(self.stride):
            leaf_column[index] = -INFINITY
        while row < end:
            count = min(self.rows_per_tile, end - row)
            if self.check_finite and get_kernels().data.has_infinity(
                &self.view.matrix, self.first_row + row, count
            ):
                self.infinite_row = self.first_row + row  # any thread's value is valid
                return
            workspace.first_row, workspace.row_count = row, count
            workspace.tile.row_count = round_up(count, LANES)
            workspace.tile.is_single_row = count == 1
            self.load_tile(&workspace)
            if self.key_size:
                convert_to_keys(self.forest, &workspace)
            row += count
            prefetcher = create_prefetcher(
                &self.view.matrix, self.first_row + row, min(count, end - row),
                self.step_count,
            )
            self.process_tile(&workspace)

    cdef void load_tile(self, TileWorkspace* workspace) noexcept nogil:
        cdef const Forest* forest = self.forest
        cdef const Matrix* matrix = &self.view.matrix
        cdef const PredictorNode* nodes
        cdef const PredictorNode* node
        cdef double* values = workspace.tile.values
        cdef int64_t start = self.first_row + workspace.first_row
        cdef int64_t row, index, column, count = workspace.row_count
        cdef int64_t stride = self.stride
        if matrix.is_sparse or count < workspace.tile.row_count:
            memset(values, 0, forest.used_feature_count * stride * sizeof(double))
        if matrix.is_sparse:
            for row in range(count):
                for index in range(
                    get_index(matrix.indptr, start + row),
                    get_index(matrix.indptr, start + row + 1),
                ):
                    column = forest.tile_columns[get_index(matrix.indices, index)]
                    if column >= 0:
                        values[column * stride + row] = get_value(matrix.values, index)
        elif not self.end_loaded_tree:
            get_kernels().data.load_tile(
                matrix, NULL, start, count, forest.used_features,
                forest.used_feature_count, values, stride,
            )
        else:
            for index in range(self.first_loaded_tree, self.end_loaded_tree):
                nodes = forest.nodes + forest.roots[index]
                for node in nodes[:2 * forest.split_counts[index]]:
                    column = node.tile_column
                    if column < forest.used_feature_count:
                        get_kernels().data.load_tile(
                            matrix, NULL, start, count, forest.used_features + column,
                            1, values + column * stride, 0,
                        )


cdef void convert_to_keys(
    const Forest* forest, TileWorkspace* workspace
) noexcept nogil:
    workspace.key_tile.row_count = workspace.tile.row_count
    workspace.key_tile.has_missing_values = get_kernels().predict.write_keys(
        &workspace.tile, forest.used_feature_count, &workspace.key_tile
    )


cdef inline int64_t get_tree_scratch_columns(const Forest* forest) noexcept nogil:
    return MAX_SMALL_TREE_SPLITS if forest.tree_count else 0


cdef void run_chunk(void* task, int64_t chunk, int thread) noexcept nogil:
    (<TileTask>task).process_chunk(chunk, thread)
