"""Keeps the rows of each node contiguous and ascending.

Tasks partition chunks of rows into a buffer, and then copy both halves of each back.
"""
cimport cython
from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset

from ..data._binning cimport write_bin_indices
from ..data._sorted_feature cimport SortedFeature, TrainingMatrix, get_exact_value
from ..kernels._samples cimport COMPARE_VALUE
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport CONTIGUOUS, Task
from ..runtime._integers cimport divide_up
from ..split._split_record cimport get_bin_rule

cdef enum:
    CHUNK_SIZE = 4096
    # A slice of over CHUNK_SIZE rows then has a count per chunk, and one more.
    ROWS_PER_COUNT = CHUNK_SIZE // 4

ctypedef struct SplitRule:
    const TrainingMatrix* training
    const SortedFeature* feature
    const SplitRecord* split
    const uint8_t* bin_indices  # or NULL
    const uint8_t* category_directions  # NULL if the split is numeric

ctypedef struct PartitionJob:
    uint32_t* rows
    uint32_t* buffer
    uint32_t* left_counts  # per chunk; then of the chunks before it, and of all
    int64_t count
    const SplitRule* rule
    const uint32_t* sample_counts  # instead of a rule: in-bag rows go left


@cython.final
cdef class RowPartitioner:
    def __cinit__(
        self, PresortedDataset dataset, CategorySetStore category_sets,
        ParallelExecutor executor,
    ):
        cdef Arena arena = Arena()
        cdef int64_t thread, row_count = dataset.training.row_count
        self.dataset, self.category_sets = dataset, category_sets
        self.executor, self.arena = executor, arena
        self.rows = <uint32_t*>arena.allocate(row_count, sizeof(uint32_t))
        self.buffer = <uint32_t*>arena.allocate(row_count, sizeof(uint32_t))
        self.left_counts = <uint32_t*>arena.allocate(
            row_count // ROWS_PER_COUNT + 2, sizeof(uint32_t)
        )
        cdef const SortedFeature* feature
        for feature in dataset.features[:dataset.feature_count]:
            if is_sparse(feature) and not self.sparse_bin_indices:
                self.sparse_bin_indices = <uint8_t**>arena.allocate(
                    executor.thread_count, sizeof(void*)
                )
                for thread in range(executor.thread_count):
                    self.sparse_bin_indices[thread] = <uint8_t*>arena.allocate(
                        row_count, sizeof(uint8_t)
                    )

    cdef int64_t reset(self, const uint32_t* sample_counts) except -1 nogil:
        """List the root's rows, and return the in-bag count. If `sample_counts` is
        NULL, all rows are in-bag."""
        cdef int64_t row_count = self.dataset.training.row_count
        cdef PartitionJob job = PartitionJob(
            self.rows, self.buffer, self.left_counts, row_count, NULL, sample_counts
        )
        if sample_counts:
            self.is_identity = False
            return partition_chunks(&job, partition_bootstrap, self.executor, 0)
        if not self.is_identity:
            self.executor.run_tasks(
                write_identity, &job, divide_up(row_count, CHUNK_SIZE), 0.1 * row_count,
                CONTIGUOUS,
            )
        self.is_identity = True
        return row_count

    cdef int64_t partition(
        self, const SplitRecord* split, int64_t start, int64_t end, int thread
    ) except -1 nogil:
        """Move those of rows[start:end] that go left to the front, and return their
        count. Threads may partition disjoint slices concurrently."""
        cdef const TrainingMatrix* training = &self.dataset.training
        cdef const SortedFeature* feature = &self.dataset.features[split.feature]
        cdef SplitRule rule = SplitRule(
            training, feature, split, feature.bin_indices, NULL
        )
        if split.category_set >= 0:
            rule.category_directions = self.category_sets.directions[split.category_set]
        cdef PartitionJob job = PartitionJob(
            self.rows + start, self.buffer + start,
            self.left_counts + start // ROWS_PER_COUNT, end - start, &rule, NULL,
        )
        if self.is_identity:  # only at the root, so concurrent calls never write it
            self.is_identity = False
        # Expanding a sparse feature is faster than looking up many rows in it.
        if is_sparse(feature):
            if training.row_count // 32 + feature.capacity < 16 * job.count:
                write_bin_indices(
                    feature, training.row_count, self.sparse_bin_indices[thread]
                )
                rule.bin_indices = self.sparse_bin_indices[thread]
        if job.count <= CHUNK_SIZE:
            return partition_by_rule(&rule, job.rows, job.count, job.rows)
        return partition_chunks(&job, partition_chunk, self.executor, thread)


cdef inline bint is_sparse(const SortedFeature* feature) noexcept nogil:
    return feature.default_bin and not feature.bin_indices


cdef int64_t partition_chunks(
    PartitionJob* job, Task task, ParallelExecutor executor, int thread
) except -1 nogil:
    cdef int64_t chunk, chunk_count = divide_up(job.count, CHUNK_SIZE)
    cdef uint32_t total = 0
    cdef double cost_ns = 0.7 * job.count
    executor.run_tasks(task, job, chunk_count, cost_ns, CONTIGUOUS, thread)
    for chunk in range(chunk_count):
        job.left_counts[chunk], total = total, total + job.left_counts[chunk]
    job.left_counts[chunk_count] = total
    # At the same cost, each thread copies the chunks that are in its cache.
    executor.run_tasks(copy_chunk, job, chunk_count, cost_ns, CONTIGUOUS, thread)
    return total


cdef inline int64_t get_chunk_size(
    const PartitionJob* job, int64_t chunk
) noexcept nogil:
    return min(job.count - chunk * CHUNK_SIZE, CHUNK_SIZE)


cdef void write_identity(void* context, int64_t chunk, int _thread) noexcept nogil:
    cdef uint32_t* rows = (<PartitionJob*>context).rows
    cdef int64_t row, start = chunk * CHUNK_SIZE
    for row in range(start, start + get_chunk_size(<PartitionJob*>context, chunk)):
        rows[row] = row


cdef void partition_bootstrap(void* context, int64_t chunk, int _thread) noexcept nogil:
    cdef const PartitionJob* job = <PartitionJob*>context
    cdef int64_t index, start = chunk * CHUNK_SIZE, count = get_chunk_size(job, chunk)
    cdef const uint32_t* sample_counts = job.sample_counts + start
    cdef uint32_t* rows = job.buffer + start
    cdef uint8_t directions[CHUNK_SIZE]
    cdef uint32_t scratch[CHUNK_SIZE]
    for index in range(count):
        rows[index], directions[index] = start + index, sample_counts[index] > 0
    job.left_counts[chunk] = get_kernels().samples.partition_rows(
        rows, count, directions, scratch, rows
    )


cdef void partition_chunk(void* context, int64_t chunk, int _thread) noexcept nogil:
    cdef const PartitionJob* job = <PartitionJob*>context
    cdef int64_t start = chunk * CHUNK_SIZE, count = get_chunk_size(job, chunk)
    job.left_counts[chunk] = partition_by_rule(
        job.rule, job.rows + start, count, job.buffer + start
    )


cdef void copy_chunk(void* context, int64_t chunk, int _thread) noexcept nogil:
    cdef const PartitionJob* job = <PartitionJob*>context
    cdef int64_t start = chunk * CHUNK_SIZE, left_start = job.left_counts[chunk]
    cdef int64_t left_count = job.left_counts[chunk + 1] - left_start
    cdef int64_t left_total = job.left_counts[divide_up(job.count, CHUNK_SIZE)]
    memcpy(job.rows + left_start, job.buffer + start, left_count * sizeof(uint32_t))
    memcpy(
        job.rows + left_total + start - left_start, job.buffer + start + left_count,
        (get_chunk_size(job, chunk) - left_count) * sizeof(uint32_t),
    )


cdef int64_t partition_by_rule(
    const SplitRule* rule, const uint32_t* rows, int64_t count, uint32_t* out
) noexcept nogil:
    """Partition at most CHUNK_SIZE `rows` into `out`, and return the left count."""
    cdef uint8_t directions[CHUNK_SIZE + 64]
    cdef const uint8_t* category_directions = rule.category_directions
    cdef const uint16_t* bin_indices_uint16 = rule.feature.bin_indices_uint16
    cdef int64_t index
    cdef uint8_t gathered_bins[CHUNK_SIZE]
    cdef const uint8_t* bins = gathered_bins
    if rule.bin_indices:
        if count and rows[count - 1] - rows[0] == count - 1:  # as in a root
            bins = rule.bin_indices + rows[0]
        else:
            get_kernels().samples.gather_bytes(
                rule.bin_indices, rows, count, gathered_bins
            )
        if category_directions:
            for index in range(count):
                directions[index] = category_directions[bins[index]]
        else:
            get_kernels().samples.compare_bins(
                get_bin_rule(rule.split), bins, count, directions
            )
    elif bin_indices_uint16:
        for index in range(count):
            directions[index] = category_directions[bin_indices_uint16[rows[index]]]
    else:
        memset(directions, COMPARE_VALUE, count)

    # Listing the undecided rows first lets their cache misses in X overlap.
    cdef uint32_t scratch[CHUNK_SIZE + 16]
    cdef double value
    cdef int64_t undecided_count = get_kernels().samples.list_matches(
        directions, 0, count, COMPARE_VALUE, scratch
    )
    for index in scratch[:undecided_count]:
        value = get_exact_value(rule.training, rule.feature, rows[index])
        directions[index] = (value <= rule.split.threshold) | (  # without a branch
            (value != value) & rule.split.missing_go_to_left
        )
    return get_kernels().samples.partition_rows(rows, count, directions, scratch, out)
