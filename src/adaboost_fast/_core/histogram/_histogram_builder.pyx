"""Computes the bins of a node's histogram, in parallel across features."""
cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from ..data._sorted_feature cimport SortedFeature
from ..kernels._common cimport LANES, MAX_BIN_COUNT
from ..kernels._histogram cimport MAX_COMPACT_ROW_COUNT, FeatureGroup, UpdateList
from ..runtime._dispatch cimport get_kernels
from ..runtime._executor cimport DYNAMIC, STATIC
from ..runtime._integers cimport divide_up, get_part_start
from ._binned_matrix cimport BinnedMatrix, FeatureBlock
from ._build_plan cimport initialize_sums
from ._histogram_pool cimport HistogramBuffer, allocate_histogram_buffer
from ._node_histogram cimport (
    GroupTable, append_group_feature, get_compact_masks, get_node_group,
    is_group_compact, is_group_omitted,
)

cdef enum:
    MAX_GROUP_SIZE = (MAX_BIN_COUNT + 1) * LANES  # in histogram offsets
    # If a node samples at most one feature in this many, building only those is faster.
    MIN_SAMPLING_RATIO = 5

ctypedef struct BlockJob:
    const BuildRequest* request
    const FeatureBlock* blocks
    int64_t block_count
    int64_t part_count  # of the updates
    HistogramBuffer* partial_buffers  # for each part but the first


cdef HistogramShape make_histogram_shape(
    int32_t class_count, bint is_regression, bint needs_counts
) noexcept:
    """Return a shape without its `channel_stride`, which the builder determines."""
    cdef int32_t weight_count = 2 if is_regression else class_count
    cdef bint has_counts = is_regression or needs_counts
    return HistogramShape(0, weight_count + has_counts, weight_count, has_counts)


cdef HistogramBuilder create_histogram_builder(
    PresortedDataset dataset, HistogramShape shape, int64_t max_features,
    ParallelExecutor executor,
):
    cdef bint builds_all = max_features * MIN_SAMPLING_RATIO > dataset.feature_count
    cdef const SortedFeature* feature
    for feature in dataset.features[:dataset.feature_count]:
        builds_all |= feature.is_splittable and not feature.bin_indices
    if builds_all:
        return FullHistogramBuilder(dataset, shape, executor)
    return SampledHistogramBuilder(dataset, shape, executor, max_features)


cdef class HistogramBuilder:
    """A split search calls `build_all_features` once, and `build_sampled_features` for
    each sample of features that it draws. Each subclass builds in one of the two."""

    def __cinit__(
        self, PresortedDataset dataset, HistogramShape shape, ParallelExecutor executor,
        *_,
    ):
        self.dataset, self.shape, self.executor = dataset, shape, executor

    cdef int allocate_histogram(
        self, NodeHistogram* histogram, SampleArrays samples, Arena arena
    ) except -1:
        """Initialize the parts of `histogram` that are reused from node to node."""
        cdef int32_t count = self.shape.channel_count
        histogram.shape, histogram.quantizer.samples = self.shape, samples
        histogram.quantizer.multipliers = <double*>arena.allocate(count, sizeof(double))
        histogram.active.channels = <int32_t*>arena.allocate(count, sizeof(int32_t))
        histogram.active.positions = <int32_t*>arena.allocate(count, sizeof(int32_t))
        histogram.compact.original_bins = <uint8_t*>arena.allocate(
            self.shape.channel_stride, sizeof(uint8_t)
        )
        histogram.compact.interior_masks = <uint8_t*>arena.allocate(
            self.max_group_count * (MAX_COMPACT_ROW_COUNT + 1), sizeof(uint8_t)
        )
        return 0

    cdef bint build_all_features(self, BuildRequest* request) noexcept nogil:
        """Return False if interrupted. The default bins of sparse groups are left for
        the callback, which may not need them: see `fill_default_bins`."""
        return True

    cdef int64_t build_sampled_features(
        self, BuildRequest* request, const int32_t* features, int64_t count,
        int64_t* lane_indices,
    ) noexcept nogil:
        """Write the lane indices of the splittable `features`, and return their count;
        or 0 if interrupted."""
        return 0


@cython.final
cdef class FullHistogramBuilder(HistogramBuilder):
    """Builds every feature, so that histograms can be updated and subtracted."""
    cdef BinnedMatrix matrix
    cdef HistogramBuffer* partial_buffers
    cdef Arena arena

    def __cinit__(self, dataset, _shape, executor):
        self.matrix = BinnedMatrix(dataset, executor)
        self.shape.channel_stride = self.matrix.channel_stride
        self.max_group_count = self.matrix.table.count
        self.row_cost_ns, self.supports_subtraction = self.matrix.row_cost_ns, True
        cdef int64_t index, count = self.matrix.threads_per_block - 1
        self.arena = Arena()
        self.partial_buffers = <HistogramBuffer*>self.arena.allocate(
            count, sizeof(HistogramBuffer)
        )
        for index in range(count):
            self.partial_buffers[index] = allocate_histogram_buffer(
                &self.shape, self.arena
            )

    cdef int allocate_histogram(
        self, NodeHistogram* histogram, SampleArrays samples, Arena arena
    ) except -1:
        histogram.table = self.matrix.table
        return HistogramBuilder.allocate_histogram(self, histogram, samples, arena)

    cdef bint build_all_features(self, BuildRequest* request) noexcept nogil:
        cdef const NodeHistogram* histogram = request.histogram
        cdef int64_t size = self.shape.channel_stride
        if histogram.compact.is_enabled:
            size = min(size, histogram.table.count * LANES * histogram.row_count)
        cdef double bin_cost_ns = histogram.active.count * size
        cdef double update_cost_ns = (
            request.plan.updates.count * self.row_cost_ns
            * (1 + self.shape.has_count_channel)
        )
        cdef BlockJob job = BlockJob(
            request, self.matrix.blocks, self.matrix.block_count, 1,
            self.partial_buffers,
        )
        if not histogram.compact.is_enabled and self.executor.can_run_parallel(
            update_cost_ns
        ):  # Each part clears and merges all bins, so it must have enough updates.
            job.part_count = max(1, min(
                self.matrix.threads_per_block, <int64_t>(update_cost_ns / bin_cost_ns)
            ))
        return self.executor.try_run_tasks(
            build_block, &job, job.block_count * job.part_count,
            bin_cost_ns + update_cost_ns, STATIC, request.calling_thread,
        ) and (job.part_count == 1 or self.executor.try_run_tasks(
            merge_block, &job, job.block_count, bin_cost_ns * job.part_count, STATIC, 0
        ))

    cdef int64_t build_sampled_features(
        self, BuildRequest* request, const int32_t* features, int64_t count,
        int64_t* lane_indices,
    ) noexcept nogil:
        cdef int64_t lane_count = 0
        cdef int32_t feature
        for feature in features[:count]:
            if self.dataset.features[feature].is_splittable:
                lane_indices[lane_count] = self.matrix.lane_indices[feature]
                lane_count += 1
        return lane_count


cdef void build_block(void* context, int64_t index, int thread) noexcept nogil:
    """Add one part of the updates to one block."""
    cdef const BlockJob* job = <BlockJob*>context
    cdef const BuildRequest* request = job.request
    cdef const FeatureBlock* block = &job.blocks[index % job.block_count]
    cdef int64_t group, part = index // job.block_count
    if request.histogram.compact.is_enabled and not block.sparse.offsets:
        for group in range(block.first_group, block.end_group):
            if not is_group_omitted(request.histogram, group):
                build_small_node_group(request.histogram, request.plan, group)
            request.callback(request.callback_context, group, group + 1, thread)
        return

    cdef NodeHistogram histogram = request.histogram[0]
    cdef HistogramBuildPlan plan = request.plan[0]
    cdef int64_t start = get_part_start(plan.updates.count, job.part_count, part)
    plan.updates.count = get_part_start(plan.updates.count, job.part_count, part + 1)
    plan.updates.count -= start
    if part:
        histogram.sums, plan.base = job.partial_buffers[part - 1].sums, NULL
        plan.updates.updates += start
    if block.sparse.offsets:
        initialize_sums(
            &histogram, &plan, block.first_offset, block.end_offset - block.first_offset
        )
        get_kernels().histogram.add_sparse(
            &histogram.shape, &plan.updates, &block.sparse, histogram.sums
        )
    else:
        build_dense_block(&histogram, &plan, block)
    if job.part_count == 1:
        merge_block(context, index, thread)


cdef void merge_block(void* context, int64_t index, int thread) noexcept nogil:
    """Add any partial histograms to a block, and pass it to the callback."""
    cdef const BlockJob* job = <BlockJob*>context
    cdef const NodeHistogram* histogram = job.request.histogram
    cdef const FeatureBlock* block = &job.blocks[index]
    cdef const HistogramBuffer* partial
    cdef int64_t offset
    cdef int32_t channel
    for partial in job.partial_buffers[:job.part_count - 1]:
        for channel in histogram.active.channels[:histogram.active.count]:
            offset = channel * histogram.shape.channel_stride + block.first_offset
            get_kernels().histogram.add_histogram(
                partial.sums + offset, block.end_offset - block.first_offset,
                histogram.sums + offset,
            )
    job.request.callback(
        job.request.callback_context, block.first_group, block.end_group, thread
    )


cdef void build_dense_block(
    const NodeHistogram* histogram, const HistogramBuildPlan* plan,
    const FeatureBlock* block,
) noexcept nogil:
    """Build each range of consecutive groups that are not omitted."""
    cdef const FeatureGroup* groups = histogram.table.groups
    cdef int64_t end, start_offset, end_offset, first = block.first_group
    for end in range(block.first_group, block.end_group + 1):
        if end == block.end_group:
            end_offset = block.end_offset
        elif is_group_omitted(histogram, end):
            end_offset = groups[end].histogram_offset
        else:
            continue
        if end > first:
            start_offset = groups[first].histogram_offset
            initialize_sums(histogram, plan, start_offset, end_offset - start_offset)
            get_kernels().histogram.add_dense(
                &histogram.shape, &plan.updates, groups + first, end - first,
                histogram.sums,
            )
        first = end + 1


cdef void build_small_node_group(
    const NodeHistogram* histogram, const HistogramBuildPlan* plan, int64_t group_index
) noexcept nogil:
    cdef const FeatureGroup* group = &histogram.table.groups[group_index]
    cdef const UpdateList* updates = &plan.updates
    cdef uint8_t bins[MAX_COMPACT_ROW_COUNT * LANES]
    cdef int64_t index
    initialize_group(histogram, plan, group_index)
    if not is_group_compact(histogram, group):
        get_kernels().histogram.add_dense(
            &histogram.shape, updates, group, 1, histogram.sums
        )
        return
    for index in range(updates.count):
        memcpy(
            bins + index * LANES,
            group.bin_indices + updates.updates[index].row * group.row_stride, LANES,
        )
    add_compact_group(histogram, updates, group_index, bins)


@cython.final
cdef class SampledHistogramBuilder(HistogramBuilder):
    """Builds only the features that a node samples, always from the node's rows."""
    cdef uint8_t interior_masks[MAX_BIN_COUNT + 1]  # all set, which is always valid

    def __cinit__(self, _dataset, _shape, _executor, int64_t max_features):
        self.max_group_count = divide_up(max_features, LANES)
        self.shape.channel_stride = self.max_group_count * MAX_GROUP_SIZE + LANES
        self.row_cost_ns = max_features
        memset(self.interior_masks, 0xff, sizeof(self.interior_masks))

    cdef int allocate_histogram(
        self, NodeHistogram* histogram, SampleArrays samples, Arena arena
    ) except -1:
        histogram.table.groups = <FeatureGroup*>arena.allocate(
            self.max_group_count, sizeof(FeatureGroup)
        )
        histogram.table.features = <const SortedFeature**>arena.allocate(
            self.max_group_count * LANES, sizeof(void*)
        )
        return HistogramBuilder.allocate_histogram(self, histogram, samples, arena)

    cdef int64_t build_sampled_features(
        self, BuildRequest* request, const int32_t* features, int64_t count,
        int64_t* lane_indices,
    ) noexcept nogil:
        cdef GroupTable* table = &request.histogram.table
        cdef int64_t index, lane_count = 0
        cdef const SortedFeature* feature
        cdef FeatureGroup* group
        table.count = 0
        for index in range(count):
            feature = &self.dataset.features[features[index]]
            if not feature.is_splittable:
                continue
            if lane_count % LANES == 0:
                group = &table.groups[table.count]
                memset(group, 0, sizeof(FeatureGroup))
                group.histogram_offset = table.count * MAX_GROUP_SIZE
                group.interior_masks = self.interior_masks
                table.count += 1
            append_group_feature(table, table.count - 1, feature)
            lane_indices[lane_count] = lane_count
            lane_count += 1
        return lane_count if self.executor.try_run_tasks(
            build_sampled_group, request, table.count,
            lane_count * request.histogram.row_count, DYNAMIC, request.calling_thread,
        ) else 0


cdef void build_sampled_group(
    void* context, int64_t group_index, int thread
) noexcept nogil:
    cdef const BuildRequest* request = <BuildRequest*>context
    cdef const NodeHistogram* histogram = request.histogram
    cdef const UpdateList* updates = &request.plan.updates
    cdef const FeatureGroup* group = &histogram.table.groups[group_index]
    cdef const SortedFeature** features = histogram.table.features + group_index * LANES
    cdef const uint8_t* column
    cdef uint8_t bins[MAX_COMPACT_ROW_COUNT * LANES]
    cdef int64_t lane, index
    initialize_group(histogram, request.plan, group_index)
    if is_group_compact(histogram, group):
        for lane in range(group.lane_count):
            column = features[lane].bin_indices
            for index in range(updates.count):
                bins[index * LANES + lane] = column[updates.updates[index].row]
        add_compact_group(histogram, updates, group_index, bins)
    else:
        for lane in range(group.lane_count):
            get_kernels().histogram.add_feature(
                &histogram.shape, updates, features[lane].bin_indices,
                histogram.sums + group.histogram_offset + lane,
            )
    request.callback(request.callback_context, group_index, group_index + 1, thread)


cdef inline void initialize_group(
    const NodeHistogram* histogram, const HistogramBuildPlan* plan, int64_t group_index
) noexcept nogil:
    cdef FeatureGroup group = get_node_group(histogram, group_index)
    cdef int64_t bin_stride = 1 if group.bin_indices_uint16 else LANES
    cdef int64_t size = (group.bin_count + 1) * bin_stride
    initialize_sums(histogram, plan, group.histogram_offset, size)


cdef inline void add_compact_group(
    const NodeHistogram* histogram, const UpdateList* updates, int64_t group_index,
    const uint8_t* bins,
) noexcept nogil:
    get_kernels().histogram.add_compact(
        &histogram.shape, updates, &histogram.table.groups[group_index], bins,
        histogram.sums, histogram.compact.original_bins,
        get_compact_masks(histogram, group_index),
    )


cdef void fill_default_bins(
    const NodeHistogram* histogram, int64_t group_index
) noexcept nogil:
    """Complete a sparse group. Omitting this in one node does not affect the others."""
    get_kernels().histogram.fill_default_bins(
        &histogram.shape, &histogram.active, &histogram.table.groups[group_index],
        histogram.totals, histogram.sums,
    )
