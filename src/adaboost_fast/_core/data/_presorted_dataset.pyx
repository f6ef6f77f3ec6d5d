"""Sorts and bins every feature of the training rows, once per fit."""
cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ..kernels._common cimport MAX_BIN_COUNT
from ..kernels._data cimport (
    CAST_HAS_INFINITY, MIN_SPLIT_GAP, Matrix, get_index, get_value,
)
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport DYNAMIC
from ..runtime._integers cimport divide_up, get_part_start
from ._binning cimport compute_max_bin_count, write_bin_indices
from ._sorting cimport get_sort_scratch_size, sort_feature

import numpy as np

cdef enum:
    TILE_ROW_COUNT = 64
    TILE_STRIDE = 72  # not a power of two, to avoid cache set conflicts
    TILE_FEATURE_COUNT = 64
    MIN_CONCURRENT_SORTS = 6
    # A sparse feature with at most this many rows per entry gets `bin_indices`.
    MAX_ROWS_PER_ENTRY = 6
    BASE_EXTRA_ENTRY_COUNT = 1 << 22  # see compute_sparse_capacity

ctypedef struct CastJob:
    const Matrix* matrix
    const int64_t* rows  # of the matrix, ascending; NULL for all
    int64_t row_count, chunk_count
    SortedFeature* features
    const int32_t* feature_indices
    int32_t** cast_flags  # per thread and feature
    double** tiles  # per thread

ctypedef struct SortJob:
    SortContext context
    SortedFeature* features
    int64_t feature_count, features_per_task
    uint64_t** scratch  # per thread
    bint defers_bin_indices


@cython.final
cdef class PresortedDataset:
    """The features of the `rows` of `view`. `category_counts` is 0 for a numeric
    feature. `channel_count` is that of the histograms, and limits the bin count."""

    def __cinit__(
        self, MatrixView view, rows, category_counts, discounted_features,
        int channel_count, ParallelExecutor executor,
    ):
        cdef Arena temporary = Arena()
        cdef int64_t index, row_count = len(rows)
        self.view, self.arena = view, Arena()
        self.feature_count = view.matrix.feature_count
        self.training = TrainingMatrix(
            &view.matrix, row_count, <int64_t*>self.arena.retain_array(rows, np.int64)
        )
        training_rows = np.full(view.matrix.row_count, -1, np.int32)
        training_rows[rows] = np.arange(row_count, dtype=np.int32)
        used_rows, input_order = None, training_rows
        if row_count < view.matrix.row_count:
            used_rows = np.flatnonzero(training_rows >= 0)
            input_order = training_rows[used_rows]

        cdef int64_t entry_count = self.allocate_features(
            <int32_t*>temporary.retain_array(category_counts, np.int32), channel_count
        )
        for index in discounted_features:
            self.features[index].is_discounted = True
        if not view.matrix.is_sparse:
            self.cast_features(
                <int64_t*>temporary.retain_array(used_rows, np.int64), executor
            )

        self.sort_features(
            SortContext(
                &self.training,
                <int32_t*>temporary.retain_array(training_rows, np.int32),
                <uint32_t*>temporary.retain_array(input_order, np.int32),
                channel_count,
            ),
            entry_count, executor,
        )
        for index in range(self.feature_count):
            if self.features[index].cast_flags & CAST_HAS_INFINITY:
                view.raise_infinity_error(index)

    cdef int sort_features(
        self, SortContext context, int64_t entry_count, ParallelExecutor executor
    ) except -1:
        """A thread that sorts writes 16 bytes of scratch per row. On a large table, the
        task count is limited, and `bin_indices` is written after the scratch is freed.
        That keeps the peak at what training needs, for any thread count."""
        cdef Arena temporary = Arena()
        cdef int thread, thread_count = executor.thread_count
        cdef int64_t count = self.feature_count
        cdef int64_t max_task_count = max(MIN_CONCURRENT_SORTS, 3 * count // 16)
        cdef SortJob job = SortJob(
            context=context,
            features=self.features,
            feature_count=count,
            features_per_task=1 + 4096 * count // (entry_count + 1),
            scratch=<uint64_t**>temporary.allocate(thread_count, sizeof(void*)),
            defers_bin_indices=(
                thread_count > max(4, count // 8) and entry_count > 1 << 22
            ),
        )
        if job.defers_bin_indices and thread_count > max_task_count:
            job.features_per_task = max(
                job.features_per_task, divide_up(count, max_task_count)
            )
        for thread in range(thread_count):
            job.scratch[thread] = <uint64_t*>temporary.allocate(
                get_sort_scratch_size(self.training.row_count), sizeof(uint64_t)
            )
        with nogil:
            executor.run_tasks(
                sort_feature_range, &job, divide_up(count, job.features_per_task),
                5.0 * entry_count, DYNAMIC,
            )
        temporary = None
        if job.defers_bin_indices:
            with nogil:
                executor.run_tasks(
                    write_feature_bins, &job, count, entry_count, DYNAMIC
                )
        return 0

    cdef int64_t allocate_features(
        self, const int32_t* category_counts, int32_t channel_count
    ) except -1:
        """Allocate each feature's arrays, and return their total entry capacity."""
        cdef const Matrix* matrix = self.training.matrix
        cdef Arena arena = self.arena
        cdef int64_t index, row_count = self.training.row_count, extra_entry_count = 0
        cdef int64_t entry_count = 0, start_count = 0, bin_index_count = 0
        cdef SortedFeature* feature
        self.features = <SortedFeature*>arena.allocate_zeroed(
            self.feature_count, sizeof(SortedFeature)
        )
        if matrix.is_sparse:
            extra_entry_count = BASE_EXTRA_ENTRY_COUNT
            extra_entry_count += 4 * get_index(matrix.indptr, self.feature_count)
        for index in range(self.feature_count):
            feature = &self.features[index]
            feature.index, feature.category_count = index, category_counts[index]
            feature.capacity = row_count
            if matrix.is_sparse:
                feature.capacity = compute_sparse_capacity(
                    matrix, index, row_count, &extra_entry_count
                )
            entry_count += feature.capacity
            start_count += count_bin_starts(feature, channel_count)
            bin_index_count += row_count * needs_bin_indices(feature, row_count)

        cdef uint32_t* entries = <uint32_t*>arena.allocate(
            entry_count, sizeof(uint32_t)
        )
        cdef uint32_t* starts = <uint32_t*>arena.allocate(start_count, sizeof(uint32_t))
        cdef uint8_t* flags = <uint8_t*>arena.allocate(start_count, sizeof(uint8_t))
        cdef uint8_t* bins = <uint8_t*>arena.allocate(bin_index_count, sizeof(uint8_t))
        for feature in self.features[:self.feature_count]:
            feature.entries, feature.bin_starts = entries, starts
            feature.has_interior_splits = flags
            entries += feature.capacity
            starts += count_bin_starts(feature, channel_count)
            flags += count_bin_starts(feature, channel_count)
            if needs_bin_indices(feature, row_count):
                feature.bin_indices = bins
                bins += row_count
            elif feature.category_count:
                feature.bin_indices_uint16 = <uint16_t*>arena.allocate(
                    row_count, sizeof(uint16_t)
                )
        return entry_count

    cdef int cast_features(
        self, const int64_t* rows, ParallelExecutor executor
    ) except -1:
        """Write each dense feature's float32 values into the memory of its entries."""
        cdef Arena temporary = Arena()
        cdef int thread, thread_count = executor.thread_count
        cdef int64_t index, row_count = self.training.row_count
        cdef int64_t value_count = row_count * self.feature_count
        cdef CastJob job = CastJob(
            matrix=self.training.matrix,
            rows=rows,
            row_count=row_count,
            chunk_count=min(
                4 * thread_count + value_count // 10_000_000,
                row_count // TILE_ROW_COUNT + 1,
            ),
            features=self.features,
            feature_indices=<int32_t*>temporary.retain_array(
                np.arange(self.feature_count), np.int32
            ),
            cast_flags=<int32_t**>temporary.allocate_per_thread(
                thread_count, self.feature_count * sizeof(int32_t)
            ),
            tiles=<double**>temporary.allocate_per_thread(
                thread_count,
                TILE_STRIDE * min(self.feature_count, <int64_t>TILE_FEATURE_COUNT)
                * sizeof(double),
            ),
        )
        with nogil:
            executor.run_tasks(cast_chunk, &job, job.chunk_count, value_count, DYNAMIC)
        for thread in range(thread_count):
            for index in range(self.feature_count):
                self.features[index].cast_flags |= job.cast_flags[thread][index]
        return 0


cdef int64_t compute_sparse_capacity(
    const Matrix* matrix, int64_t feature, int64_t row_count, int64_t* extra_entry_count
) noexcept:
    """Return the stored count plus one for the sentinel. If a value is too close to 0
    for scikit-learn to split there, return `row_count`, and charge it to the budget
    `extra_entry_count` while that lasts."""
    cdef int64_t start = get_index(matrix.indptr, feature)
    cdef int64_t index, end = get_index(matrix.indptr, feature + 1)
    if extra_entry_count[0] >= row_count:
        for index in range(start, end):
            if 0 < fabs(get_value(matrix.values, index)) < 1.001 * MIN_SPLIT_GAP:
                extra_entry_count[0] -= row_count
                return row_count
    return min(row_count, end - start + 1)


cdef inline int64_t count_bin_starts(
    const SortedFeature* feature, int32_t channel_count
) noexcept:
    return 2 + (
        feature.category_count or compute_max_bin_count(feature.capacity, channel_count)
    )


cdef inline bint needs_bin_indices(
    const SortedFeature* feature, int64_t row_count
) noexcept:
    return (
        feature.capacity * MAX_ROWS_PER_ENTRY >= row_count
        and feature.category_count <= MAX_BIN_COUNT
    )


cdef void cast_chunk(void* context, int64_t chunk, int thread) noexcept nogil:
    """Working in tiles reads each cache line of X once, in C or Fortran order."""
    cdef const CastJob* job = <CastJob*>context
    cdef double* tile = job.tiles[thread]
    cdef int32_t* flags = job.cast_flags[thread]
    cdef int64_t row = get_part_start(job.row_count, job.chunk_count, chunk)
    cdef int64_t end = get_part_start(job.row_count, job.chunk_count, chunk + 1)
    cdef int64_t first, height, width, column
    while row < end:
        first, height = 0, min(end - row, <int64_t>TILE_ROW_COUNT)
        while first < job.matrix.feature_count:
            width = min(job.matrix.feature_count - first, <int64_t>TILE_FEATURE_COUNT)
            get_kernels().data.load_tile(
                job.matrix, job.rows, row, height, job.feature_indices + first, width,
                tile, TILE_STRIDE,
            )
            for column in range(width):
                flags[first + column] |= get_kernels().data.cast_to_float32(
                    tile + column * TILE_STRIDE, height,
                    <float*>job.features[first + column].entries + row,
                )
            first += width
        row += height


cdef void sort_feature_range(void* context, int64_t task, int thread) noexcept nogil:
    cdef const SortJob* job = <SortJob*>context
    cdef int64_t index, start = task * job.features_per_task
    for index in range(start, min(start + job.features_per_task, job.feature_count)):
        sort_feature(&job.context, &job.features[index], job.scratch[thread])
        if not job.defers_bin_indices:  # while its entries are in the cache
            write_feature_bins(context, index, thread)


cdef void write_feature_bins(void* context, int64_t index, int _thread) noexcept nogil:
    cdef const SortJob* job = <SortJob*>context
    cdef const SortedFeature* feature = &job.features[index]
    if feature.bin_indices and feature.is_splittable:
        write_bin_indices(feature, job.context.training.row_count, feature.bin_indices)
