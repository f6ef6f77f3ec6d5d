"""Splits a stump's root by using its histogram and its feature's bins, so that it
reads the weights of one bin at most, and moves no rows."""
cimport cython
from libc.string cimport memcpy, memset

from ..data._sorted_feature cimport SortedFeature, get_bin_size, get_bin_stride
from ..kernels._common cimport MAX_BIN_COUNT
from ..kernels._data cimport ROW_MASK
from ..kernels._samples cimport COMPARE_VALUE, LEFT, RIGHT, BinRule, HistogramUpdate
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport CONTIGUOUS, STATIC
from ..runtime._integers cimport get_part_start
from ..samples._weights cimport CHUNK_ROW_COUNT, SampleWeights
from ..split._split_record cimport (
    get_bin_directions, get_bin_rule, set_default_direction,
)
from ._node_array cimport TreeNode

cdef enum:
    BATCH_SIZE = 256

cdef double BYTE_COST_NS = 0.04  # in a vectorized pass

ctypedef struct ComparisonJob:
    const ClassChunk* chunks
    const uint8_t* bin_indices
    uint8_t* directions
    const BinRule* rule

ctypedef struct EntryJob:
    const NodeHistogram* histogram
    const uint32_t* entries
    int64_t count, part_count
    int64_t** totals  # per part


@cython.final
cdef class RootPartitioner:
    """For classification without a bootstrap."""

    def __cinit__(
        self, NodeArray nodes, PresortedDataset dataset, CategorySetStore category_sets,
        SampleWeights weights, int32_t channel_count, ParallelExecutor executor,
    ):
        cdef Arena arena = Arena()
        cdef int64_t row_count = dataset.training.row_count
        self.nodes, self.dataset, self.category_sets = nodes, dataset, category_sets
        self.executor, self.arena = executor, arena
        self.directions = <uint8_t*>arena.allocate(row_count, sizeof(uint8_t))
        self.segment_rows = <uint32_t*>arena.allocate(row_count, sizeof(uint32_t))
        self.totals[LEFT] = <int64_t*>arena.allocate(channel_count, sizeof(int64_t))
        self.totals[RIGHT] = <int64_t*>arena.allocate(channel_count, sizeof(int64_t))
        self.part_totals = <int64_t**>arena.allocate_per_thread(
            executor.thread_count, channel_count * sizeof(int64_t)
        )
        self.chunks = <ClassChunk*>arena.allocate(
            row_count // CHUNK_ROW_COUNT + weights.class_count, sizeof(ClassChunk)
        )
        cdef int64_t label, start, end
        for label in range(weights.class_count):
            end = weights.class_starts[label + 1]
            for start in range(weights.class_starts[label], end, CHUNK_ROW_COUNT):
                self.chunks[self.chunk_count] = ClassChunk(
                    start, min(start + CHUNK_ROW_COUNT, end), label, LEFT, 0, NULL
                )
                self.chunk_count += 1

    cdef int split_root(self, const NodeContext* root) except -1 nogil:
        """Add the root's children to `nodes`. `root` is the context of its search."""
        cdef SplitRecord* split = &self.nodes.nodes[0].split
        cdef const SortedFeature* feature = &self.dataset.features[split.feature]
        cdef uint8_t buffer[MAX_BIN_COUNT + 1]
        cdef const uint8_t* bin_directions = get_bin_directions(
            split, feature, self.category_sets, buffer
        )
        cdef int64_t bin, label, left_count = split.left_entry_count
        for bin in range(feature.bin_count + 1):
            if bin_directions[bin] == LEFT:
                left_count += get_bin_size(feature, bin)
        cdef uint8_t scanned = LEFT if 2 * left_count < root.row_count else RIGHT
        if feature.default_bin:  # whose rows have no entries to scan
            scanned = LEFT if bin_directions[feature.default_bin] == RIGHT else RIGHT

        cdef int64_t count = self.scan_child(root, split, bin_directions, scanned)
        for label in range(self.nodes.value_count):
            self.totals[reverse_direction(scanned)][label] = (
                root.histogram.totals[label] - self.totals[scanned][label]
            )
        left_count = count if scanned == LEFT else root.row_count - count
        cdef TreeNode* children = self.nodes.add_children(self.nodes.nodes, left_count)
        children[0].sample_count = left_count
        children[1].sample_count = root.row_count - left_count
        self.nodes.set_class_totals(&children[0], self.totals[LEFT])
        self.nodes.set_class_totals(&children[1], self.totals[RIGHT])
        set_default_direction(
            split, 2 * left_count > root.row_count, self.category_sets
        )
        return 0

    cdef int64_t scan_child(
        self, const NodeContext* root, const SplitRecord* split,
        const uint8_t* bin_directions, uint8_t direction,
    ) except -1 nogil:
        """Set `directions` and one child's `totals`, and return its row count."""
        cdef const SortedFeature* feature = &self.dataset.features[split.feature]
        cdef const NodeHistogram* histogram = &root.histogram
        cdef const uint32_t* entries
        cdef const int64_t* sums
        cdef uint8_t* directions = self.directions
        cdef int64_t* totals = self.totals[direction]
        cdef int64_t bin, index, count, row_count = 0
        # Comparing every row's bin is vectorized, unlike writing the child's rows.
        cdef bint compares_bins = feature.bin_indices and not feature.category_count
        cdef BinRule rule = get_bin_rule(split)
        cdef ComparisonJob job = ComparisonJob(
            self.chunks, feature.bin_indices, directions, &rule
        )
        if compares_bins:
            if split.left_entry_count and direction == RIGHT:
                rule.last_left_bin += 1  # the loop below corrects the straddling bin
            rule.last_undecided_bin = rule.last_left_bin
            self.executor.run_tasks(
                compare_bins, &job, self.chunk_count, BYTE_COST_NS * root.row_count,
                CONTIGUOUS,
            )
        else:
            memset(directions, reverse_direction(direction), root.row_count)
        memset(totals, 0, histogram.shape.channel_count * sizeof(int64_t))
        for bin in range(feature.bin_count + 1):
            entries = feature.entries + feature.bin_starts[bin]
            count = get_bin_size(feature, bin)
            if split.left_entry_count and bin == split.first_straddling_bin:
                if direction == LEFT:
                    count = split.left_entry_count
                else:
                    entries += split.left_entry_count
                    count -= split.left_entry_count
                self.add_entries(histogram, entries, count, totals)
            elif bin_directions[bin] == direction and count:
                sums = histogram.sums + split.histogram_offset
                sums += bin * get_bin_stride(feature)
                for index in range(histogram.shape.count_channel):
                    totals[index] += sums[index * histogram.shape.channel_stride]
            else:
                continue
            row_count += count
            if not compares_bins or bin_directions[bin] == COMPARE_VALUE:
                for index in range(count):
                    directions[entries[index] & ROW_MASK] = direction
        return row_count

    cdef int add_entries(
        self, const NodeHistogram* histogram, const uint32_t* entries, int64_t count,
        int64_t* totals,
    ) except -1 nogil:
        cdef int64_t part, channel, channel_count = histogram.shape.channel_count
        cdef double cost_ns = count * (1 + histogram.quantizer.samples.access_cost_ns)
        # The entries mix the classes, so shared totals would need an atomic per row.
        cdef EntryJob job = EntryJob(
            histogram, entries, count, self.executor.count_parts(cost_ns),
            self.part_totals,
        )
        self.executor.run_tasks(add_entry_part, &job, job.part_count, cost_ns, STATIC)
        for part in range(job.part_count):
            for channel in range(channel_count):
                totals[channel] += job.totals[part][channel]
                job.totals[part][channel] = 0
        return 0

    cdef int list_segments(
        self, LeafPrediction left, LeafPrediction right, LeafClassSegment* segments
    ) except -1 nogil:
        """Write two segments per class, after `split_root`. Only the second, which is
        the smaller, lists its rows."""
        cdef double cost_ns = BYTE_COST_NS * self.dataset.training.row_count
        cdef uint32_t* rows = self.segment_rows
        cdef ClassChunk* chunk
        cdef int64_t first, left_count, class_size, count, end = 0
        cdef int32_t label
        cdef uint8_t smaller, larger
        cdef LeafPrediction predictions[2]
        predictions[LEFT], predictions[RIGHT] = left, right
        self.executor.run_tasks(
            count_left_rows, <void*>self, self.chunk_count, cost_ns, CONTIGUOUS
        )
        for label in range(self.nodes.value_count):
            first, left_count = end, 0
            while end < self.chunk_count and self.chunks[end].label == label:
                left_count += self.chunks[end].left_count
                end += 1
            class_size = self.chunks[end - 1].end - self.chunks[first].start
            smaller = LEFT if 2 * left_count < class_size else RIGHT
            larger = reverse_direction(smaller)
            count = min(left_count, class_size - left_count)
            segments[2 * label] = LeafClassSegment(
                NULL, class_size - count, label, self.totals[larger][label],
                predictions[larger],
            )
            segments[2 * label + 1] = LeafClassSegment(
                rows, count, label, self.totals[smaller][label], predictions[smaller]
            )
            for chunk in self.chunks[first:end]:
                chunk.listed_direction, chunk.listed_rows = smaller, rows
                rows += (
                    chunk.left_count if smaller == LEFT
                    else chunk.end - chunk.start - chunk.left_count
                )
        return self.executor.run_tasks(
            list_rows, <void*>self, self.chunk_count, 5 * cost_ns, CONTIGUOUS
        )


cdef void compare_bins(void* context, int64_t index, int _thread) noexcept nogil:
    cdef const ComparisonJob* job = <ComparisonJob*>context
    cdef const ClassChunk* chunk = &job.chunks[index]
    get_kernels().samples.compare_bins(
        job.rule[0], job.bin_indices + chunk.start, chunk.end - chunk.start,
        job.directions + chunk.start,
    )


cdef void count_left_rows(void* partitioner, int64_t index, int _thread) noexcept nogil:
    cdef ClassChunk* chunk = &(<RootPartitioner>partitioner).chunks[index]
    chunk.left_count = get_kernels().samples.list_matches(
        (<RootPartitioner>partitioner).directions, chunk.start, chunk.end, LEFT, NULL
    )


cdef void list_rows(void* partitioner, int64_t index, int _thread) noexcept nogil:
    cdef const ClassChunk* chunk = &(<RootPartitioner>partitioner).chunks[index]
    cdef uint32_t rows[CHUNK_ROW_COUNT + 16]  # as the kernel writes past its result
    cdef int64_t count = get_kernels().samples.list_matches(
        (<RootPartitioner>partitioner).directions, chunk.start, chunk.end,
        chunk.listed_direction, rows,
    )
    memcpy(chunk.listed_rows, rows, count * sizeof(uint32_t))


cdef inline uint8_t reverse_direction(uint8_t direction) noexcept nogil:
    return LEFT + RIGHT - direction


cdef void add_entry_part(void* context, int64_t part, int _thread) noexcept nogil:
    cdef const EntryJob* job = <EntryJob*>context
    cdef uint32_t rows[BATCH_SIZE]
    cdef HistogramUpdate updates[BATCH_SIZE]
    cdef int64_t index, size, start = get_part_start(job.count, job.part_count, part)
    cdef int64_t end = get_part_start(job.count, job.part_count, part + 1)
    while start < end:
        size = min(end - start, <int64_t>BATCH_SIZE)
        for index in range(size):
            rows[index] = job.entries[start + index] & ROW_MASK
        get_kernels().histogram.list_updates(
            &job.histogram.quantizer, &job.histogram.shape, rows, size, 1, updates,
            False, job.totals[part],
        )
        start += size
