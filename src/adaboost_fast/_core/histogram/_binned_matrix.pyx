"""The bin indices of all features in row-major order, for building histograms.

Features with similar bin counts form groups, one feature per vector lane. A dense group
stores a byte per value. A sparse one stores only the rows outside its default bins.
"""
cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memset

from ..data._sorted_feature cimport SortedFeature, get_bin_stride, get_entry_count
from ..kernels._common cimport LANES, MAX_BIN_COUNT
from ..kernels._data cimport ROW_MASK
from ..kernels._histogram cimport FeatureGroup
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport STATIC, ParallelExecutor
from ..runtime._integers cimport divide_up, get_part_start, round_up
from ._node_histogram cimport append_group_feature

cdef enum:
    MAX_GROUPS_PER_BLOCK = 8  # so that a row's bin indices fit one cache line
    MIN_LANE_COUNT = 6
    # Costs, in dense values.
    SPARSE_ENTRY_COST = 8
    SPARSE_ROW_COST = 16  # per block
    INTERLEAVE_ROW_COUNT = 512

cdef double DENSE_VALUE_COST_NS = 0.3


cdef int64_t find_divisor(int64_t number, int64_t limit) noexcept:
    """Return the largest divisor of `number` that is at most `limit`, or 1."""
    limit = max(1, min(number, limit))
    while number % limit:
        limit -= 1
    return limit


cdef list form_groups(list features, int64_t thread_count):
    """Divide `features` evenly. Groups have spare lanes if that balances threads."""
    cdef int64_t index, size = len(features)
    cdef int64_t multiple = find_divisor(thread_count, divide_up(size, MIN_LANE_COUNT))
    cdef int64_t count = min(round_up(divide_up(size, LANES), multiple), size)
    return [
        features[index * size // count:(index + 1) * size // count]
        for index in range(count)
    ]


cdef tuple classify_features(PresortedDataset dataset):
    """Return the indices of the splittable features that are dense, sparse, categorical
    with 8-bit bins, and categorical with 16-bit bins. The first two are ordered by bin
    count."""
    cdef int64_t index, sparse_saving = 0, row_count = dataset.training.row_count
    cdef const SortedFeature* feature
    cdef list dense = [], sparse = [], categorical = [], high_cardinality = []
    by_bin_count = [[] for _ in range(MAX_BIN_COUNT + 1)]
    for index in range(dataset.feature_count):
        feature = &dataset.features[index]
        if not feature.is_splittable:
            continue
        if not feature.category_count:
            by_bin_count[feature.bin_count].append(index)
            sparse_saving += max(
                0, row_count - SPARSE_ENTRY_COST * get_entry_count(feature)
            )
        elif feature.bin_indices:
            categorical.append(index)
        else:
            high_cardinality.append(index)
    for indices in by_bin_count:
        for index in indices:
            feature = &dataset.features[index]
            if feature.bin_indices and (
                SPARSE_ENTRY_COST * get_entry_count(feature) > row_count
                or sparse_saving < SPARSE_ROW_COST * row_count
            ):
                dense.append(index)
            else:
                sparse.append(index)
    return dense, sparse, categorical, high_cardinality


@cython.final
cdef class BinnedMatrix:
    def __cinit__(self, PresortedDataset dataset, ParallelExecutor executor):
        cdef Arena arena = Arena()
        cdef int64_t thread_count = executor.thread_count
        self.dataset, self.arena = dataset, arena
        dense, sparse, categorical, high_cardinality = classify_features(dataset)
        cdef list dense_groups = form_groups(dense, thread_count)
        dense_groups += [[index] for index in high_cardinality]
        dense_groups += form_groups(categorical, thread_count)
        cdef list sparse_groups = form_groups(sparse, 1)

        cdef int64_t count = len(dense_groups) + len(sparse_groups)
        self.table.groups = <FeatureGroup*>arena.allocate_zeroed(
            count, sizeof(FeatureGroup)
        )
        self.table.features = <const SortedFeature**>arena.allocate(
            count * LANES, sizeof(void*)
        )
        self.blocks = <FeatureBlock*>arena.allocate_zeroed(count, sizeof(FeatureBlock))
        self.lane_indices = <int64_t*>arena.allocate(
            dataset.feature_count, sizeof(int64_t)
        )
        cdef int64_t dense_threads = find_divisor(thread_count, len(dense_groups))
        cdef int64_t sparse_threads = find_divisor(thread_count, len(sparse_groups))
        count = divide_up(len(dense_groups), MAX_GROUPS_PER_BLOCK)
        self.append_blocks(dense_groups, round_up(count, dense_threads), True)
        self.append_blocks(sparse_groups, sparse_threads, False)
        self.threads_per_block = thread_count // max(dense_threads, sparse_threads)
        # An odd number of cache lines avoids cache set conflicts between channels.
        self.channel_stride |= LANES
        if self.channel_stride >= 1LL << 32:
            raise ValueError(
                f"X has too many features: their {self.channel_stride} bins exceed the "
                "limit of 2**32."
            )
        cdef double cost_ns = self.row_cost_ns * dataset.training.row_count
        with nogil:
            executor.run_tasks(
                fill_block, <void*>self, self.block_count * self.threads_per_block,
                cost_ns, STATIC,
            )

    cdef int append_blocks(self, list groups, int64_t count, bint is_dense) except -1:
        """Assign `groups` to `count` blocks round-robin, which balances their cost."""
        cdef int64_t index, entry_count, row_count = self.dataset.training.row_count
        cdef FeatureBlock* block
        count = min(count, len(groups))
        for index in range(count):
            block = &self.blocks[self.block_count]
            self.block_count += 1
            block.first_group = self.table.count
            block.first_offset = self.channel_stride
            entry_count = 0
            for features in groups[index::count]:
                self.append_group(features, is_dense)
                for feature in features:
                    entry_count += (
                        row_count if is_dense
                        else get_entry_count(&self.dataset.features[feature])
                    )
            block.end_group, block.end_offset = self.table.count, self.channel_stride
            if is_dense:
                self.row_cost_ns += DENSE_VALUE_COST_NS * entry_count / row_count
                self.allocate_bin_indices(block)
                continue
            self.row_cost_ns += (
                DENSE_VALUE_COST_NS * SPARSE_ROW_COST + <double>entry_count / row_count
            )
            block.sparse = SparseBins(
                <int64_t*>self.arena.allocate(row_count + 2, sizeof(int64_t)),
                <uint32_t*>self.arena.allocate(entry_count, sizeof(uint32_t)),
            )
        return 0

    cdef int append_group(self, list features, bint is_dense) except -1:
        cdef int64_t group_index = self.table.count
        cdef FeatureGroup* group = &self.table.groups[group_index]
        cdef const SortedFeature* feature = NULL
        cdef int32_t lane, bin
        self.table.count += 1
        for lane in range(len(features)):
            feature = &self.dataset.features[features[lane]]
            append_group_feature(&self.table, group_index, feature)
            self.lane_indices[feature.index] = group_index * LANES + lane
            group.default_bins[lane] = 0 if is_dense else feature.default_bin
        group.can_compact &= is_dense
        group.histogram_offset = self.channel_stride
        self.channel_stride += round_up(
            (group.bin_count + 1) * get_bin_stride(feature), LANES
        )

        cdef uint8_t* masks = <uint8_t*>self.arena.allocate_zeroed(
            group.bin_count + 1, sizeof(uint8_t)
        )
        for lane in range(group.lane_count):
            feature = self.table.features[group_index * LANES + lane]
            for bin in range(feature.bin_count + 1):
                masks[bin] |= feature.has_interior_splits[bin] << lane
        group.interior_masks = masks
        return 0

    cdef int allocate_bin_indices(self, const FeatureBlock* block) except -1:
        """A row's bin indices for all groups of a dense block are contiguous."""
        cdef FeatureGroup* group
        cdef int64_t row_stride = 0
        for group in self.table.groups[block.first_group:block.end_group]:
            row_stride += 0 if group.bin_indices_uint16 else LANES
        cdef uint8_t* bin_indices = <uint8_t*>self.arena.allocate(
            self.dataset.training.row_count * row_stride, sizeof(uint8_t)
        )
        for group in self.table.groups[block.first_group:block.end_group]:
            if not group.bin_indices_uint16:
                group.bin_indices, group.row_stride = bin_indices, row_stride
                bin_indices += LANES
        return 0

    cdef void fill_dense_block(
        self, const FeatureBlock* block, int64_t part
    ) noexcept nogil:
        cdef const uint8_t* columns[LANES]
        cdef const SortedFeature** features
        cdef const FeatureGroup* group
        cdef int64_t index, lane, last_lane, row_count = self.dataset.training.row_count
        cdef int64_t row = get_part_start(row_count, self.threads_per_block, part)
        cdef int64_t end = get_part_start(row_count, self.threads_per_block, part + 1)
        while row < end:
            for index in range(block.first_group, block.end_group):
                group = &self.table.groups[index]
                if group.bin_indices_uint16:
                    continue
                features = self.table.features + index * LANES
                last_lane = group.lane_count - 1
                for lane in range(LANES):
                    columns[lane] = features[min(lane, last_lane)].bin_indices
                get_kernels().data.interleave_bins(
                    columns, row, min(end - row, <int64_t>INTERLEAVE_ROW_COUNT),
                    <uint8_t*>group.bin_indices, group.row_stride,
                )
            row += INTERLEAVE_ROW_COUNT

    cdef void fill_sparse_block(self, const FeatureBlock* block) noexcept nogil:
        """A counting sort of the features' entries by row."""
        cdef int64_t* starts = <int64_t*>block.sparse.row_starts
        cdef uint32_t* offsets = <uint32_t*>block.sparse.offsets
        cdef const FeatureGroup* groups = self.table.groups
        cdef int64_t group, lane, bin, offset, index, row
        cdef int64_t row_count = self.dataset.training.row_count
        cdef const SortedFeature* feature
        memset(starts, 0, (row_count + 2) * sizeof(int64_t))
        for group in range(block.first_group, block.end_group):
            for lane in range(groups[group].lane_count):
                feature = self.table.features[group * LANES + lane]
                for index in range(get_entry_count(feature)):
                    starts[(feature.entries[index] & ROW_MASK) + 2] += 1
        for row in range(row_count):
            starts[row + 2] += starts[row + 1]
        for group in range(block.first_group, block.end_group):
            for lane in range(groups[group].lane_count):
                feature = self.table.features[group * LANES + lane]
                for bin in range(feature.bin_count + 1):
                    offset = groups[group].histogram_offset + bin * LANES + lane
                    for index in range(
                        feature.bin_starts[bin], feature.bin_starts[bin + 1]
                    ):
                        row = feature.entries[index] & ROW_MASK
                        offsets[starts[row + 1]] = offset
                        starts[row + 1] += 1


cdef void fill_block(void* matrix, int64_t index, int _thread) noexcept nogil:
    cdef int64_t block_count = (<BinnedMatrix>matrix).block_count
    cdef const FeatureBlock* block = &(<BinnedMatrix>matrix).blocks[index % block_count]
    if not block.sparse.offsets:
        (<BinnedMatrix>matrix).fill_dense_block(block, index // block_count)
    elif index < block_count:
        (<BinnedMatrix>matrix).fill_sparse_block(block)
