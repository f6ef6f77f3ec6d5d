from libc.stdint cimport int64_t

from ..data._matrix_view cimport MatrixView
from ..kernels._predict cimport KeyTile, Tile
from ..runtime._dispatch cimport get_kernels
from ._forest cimport Forest
from ._prefetcher cimport Prefetcher, prefetch_step


# One thread's memory. A column has `tile.stride` values.
ctypedef struct TileWorkspace:
    Tile tile
    KeyTile key_tile  # unused if it has no rows
    int64_t first_row, row_count  # of the current tile, among the task's rows
    double* payloads  # one column
    double* tree_scratch
    double* raw_predictions  # a column per output
    double* extra_columns
    double* extra_scratch
    Prefetcher* prefetcher  # each tree advances it by a step


cdef class TileTask:
    cdef const Forest* forest
    cdef MatrixView view
    cdef int64_t first_row, row_count
    cdef bint check_finite

    # Options that a subclass may set.
    cdef int64_t extra_column_count, extra_scratch_size
    cdef int64_t chunk_count  # an upper limit; 0 to choose it from the thread count
    cdef int64_t step_count  # of the Prefetcher, per tile; by default the tree count
    cdef int64_t first_loaded_tree, end_loaded_tree  # to load only their features

    cdef int64_t rows_per_chunk, rows_per_tile, stride, workspace_size
    cdef int64_t key_size  # in doubles; 0 if no KeyTile is used
    cdef double* memory
    cdef int64_t infinite_row  # at or before an infinity; -1 if none was found

    cdef int initialize(
        self, Forest* forest, MatrixView view, int64_t start, int64_t stop
    ) except -1
    cdef int run(self, n_jobs) except -1
    cdef TileWorkspace get_workspace(self, int thread) noexcept nogil
    cdef void process_chunk(self, int64_t chunk, int thread) noexcept nogil
    cdef void load_tile(self, TileWorkspace* workspace) noexcept nogil
    cdef void process_tile(self, const TileWorkspace* workspace) noexcept nogil


cdef inline bint try_evaluate_on_keys(
    const Forest* forest, int64_t tree, const TileWorkspace* workspace,
    bint accumulates, double* payloads,
) noexcept nogil:
    if not (workspace.key_tile.row_count and forest.keys.trees[tree].payloads):
        return False
    get_kernels().predict.evaluate_key_tree(
        &forest.keys.trees[tree], &workspace.key_tile, accumulates, payloads
    )
    return True


cdef inline void evaluate_tree(
    const Forest* forest, int64_t tree, const TileWorkspace* workspace, double* payloads
) noexcept nogil:
    prefetch_step(workspace.prefetcher)
    if not try_evaluate_on_keys(forest, tree, workspace, False, payloads):
        get_kernels().predict.evaluate_tree(
            forest.nodes + forest.roots[tree], forest.split_counts[tree],
            forest.category_bitsets, &workspace.tile, workspace.tree_scratch, payloads,
        )


cdef inline void add_tree(
    const Forest* forest, int64_t tree, const TileWorkspace* workspace
) noexcept nogil:
    """A payload is a score, a class to vote for, or a row of `payload_table`."""
    cdef int64_t row, output, output_count = forest.output_count
    cdef int64_t stride = workspace.tile.stride, row_count = workspace.tile.row_count
    cdef double* raw = workspace.raw_predictions
    cdef double* payloads = workspace.payloads
    cdef const double* scores
    cdef double estimator_weight = forest.estimator_weights[tree]
    if output_count == 1 and try_evaluate_on_keys(forest, tree, workspace, True, raw):
        prefetch_step(workspace.prefetcher)
        return
    evaluate_tree(forest, tree, workspace, payloads)
    if output_count == 1:
        for row in range(row_count):
            raw[row] += payloads[row]
    elif not forest.payload_table:
        for row in range(row_count):
            raw[<int64_t>payloads[row] * stride + row] += estimator_weight
    else:
        for row in range(row_count):
            scores = forest.payload_table + <int64_t>payloads[row] * output_count
            for output in range(output_count):
                raw[output * stride + row] += scores[output]
