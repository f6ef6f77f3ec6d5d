"""The histogram builder, the splitter and the row partitioner, one call at a time."""
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t

from ..data._binning cimport write_bin_indices
from ..data._matrix_view cimport MatrixView
from ..data._presorted_dataset cimport PresortedDataset
from ..data._sorted_feature cimport SortedFeature, get_bin_stride
from ..histogram._build_plan cimport (
    HistogramBuildPlan, plan_from_rows, plan_row_subtraction, plan_sibling_subtraction,
)
from ..histogram._histogram_builder cimport (
    BuildRequest, HistogramBuilder, create_histogram_builder, fill_default_bins,
    make_histogram_shape,
)
from ..histogram._histogram_pool cimport HistogramBuffer, allocate_histogram_buffer
from ..histogram._node_histogram cimport (
    FeatureHistogram, NodeHistogram, get_active_channel, get_feature_histogram,
    get_original_bin, is_bin_occupied,
)
from ..kernels._histogram cimport MAX_COMPACT_ROW_COUNT, HistogramShape
from ..kernels._samples cimport UPDATE_PADDING, HistogramUpdate, SampleArrays
from ..kernels._split cimport GINI
from ..runtime._arena cimport Arena
from ..runtime._executor cimport ParallelExecutor
from ..split._category_sets cimport CategorySetStore
from ..split._node_context cimport (
    NodeContext, SplitConstraints, allocate_node_context,
    initialize_classification_criterion,
)
from ..split._split_record cimport SplitRecord, set_default_direction
from ..split._stump cimport Splitter
from ..tree._row_partitioner cimport RowPartitioner

import numpy as np


cdef class ComponentHarness:
    """Gini classification of `X`, with ascending `labels` and positive integer
    `weights`, which are not rescaled. All `rows` are ascending. Nothing is validated.
    """
    cdef PresortedDataset dataset
    cdef HistogramBuilder builder
    cdef Splitter splitter
    cdef RowPartitioner partitioner
    cdef NodeContext node
    cdef HistogramBuffer buffer, sibling_buffer
    cdef HistogramUpdate* updates
    cdef Arena arena

    def __cinit__(
        self, X, labels, weights, *, category_counts=None, max_features=None,
        int min_samples_leaf=1, n_jobs=1,
    ):
        cdef Arena arena = Arena()
        row_count, feature_count = X.shape
        class_count = labels[row_count - 1] + 1
        max_features = max_features or feature_count
        if category_counts is None:
            category_counts = np.zeros(feature_count)
        executor = ParallelExecutor(n_jobs, np.inf)
        cdef HistogramShape shape = make_histogram_shape(
            class_count, False, min_samples_leaf > 1
        )
        self.arena = arena
        self.dataset = PresortedDataset(
            MatrixView(X, "csc"), np.arange(row_count), category_counts, [],
            shape.channel_count, executor,
        )
        self.builder = create_histogram_builder(
            self.dataset, shape, max_features, executor
        )
        category_sets = CategorySetStore(1)
        self.splitter = Splitter(self.builder, max_features, category_sets)
        self.partitioner = RowPartitioner(self.dataset, category_sets, executor)
        class_starts = labels.searchsorted(np.arange(class_count + 1))
        cdef SampleArrays samples = SampleArrays(
            <double*>arena.retain_array(weights, np.float64),
            <uint16_t*>arena.retain_array(labels, np.uint16),
            <int64_t*>arena.retain_array(class_starts, np.int64), NULL, NULL, 1,
        )
        allocate_node_context(
            &self.node, self.builder, samples, GINI,
            SplitConstraints(min_samples_leaf, 0), arena,
        )
        self.node.histogram.quantizer.multipliers = <double*>arena.retain_array(
            np.ones(class_count), np.float64
        )
        self.node.histogram.parent_row_count = INT64_MAX
        self.buffer = allocate_histogram_buffer(&self.builder.shape, arena)
        self.sibling_buffer = allocate_histogram_buffer(&self.builder.shape, arena)
        self.updates = <HistogramUpdate*>arena.allocate(
            row_count + UPDATE_PADDING, sizeof(HistogramUpdate)
        )

    def get_bin_indices(self, int feature_index):
        """Return the bin of each row."""
        cdef const SortedFeature* feature = &self.dataset.features[feature_index]
        cdef int64_t row, row_count = self.dataset.training.row_count
        if feature.bin_indices_uint16:
            return np.array(
                [feature.bin_indices_uint16[row] for row in range(row_count)]
            )
        bins = np.empty(row_count, np.uint8)
        write_bin_indices(
            feature, row_count, <uint8_t*>self.arena.retain_array(bins, None)
        )
        return bins

    def build_histograms(self, rows, features, *, bint compact=False):
        """Return {feature: {(channel, bin): sum}}, without the zeros."""
        cdef HistogramBuildPlan plan = self.plan_node(rows, &self.buffer, compact)
        return self.build(&plan, features)

    def subtract_histograms(self, rows, sibling_rows, features, *, bint from_rows):
        """As `build_histograms` of `rows` without `sibling_rows`, by subtraction."""
        cdef NodeHistogram* histogram = &self.node.histogram
        self.build_histograms(rows, features)
        cdef HistogramBuildPlan plan = self.plan_node(
            sibling_rows, &self.sibling_buffer, False
        )
        if from_rows:
            plan = plan_row_subtraction(
                histogram, &self.buffer, &self.buffer, self.node.rows,
                self.node.row_count, self.updates, self.builder.executor,
            )
        else:
            self.build(&plan, features)
            plan = plan_sibling_subtraction(
                histogram, &self.buffer, &self.buffer, &self.sibling_buffer
            )
        histogram.row_count = len(rows) - len(sibling_rows)
        return self.build(&plan, features)

    def find_split(self, rows, *, seed=0):
        """Return the SplitRecord as a dict. It replaces the previous one."""
        cdef HistogramBuildPlan plan = self.plan_node(rows, &self.buffer, True)
        self.splitter.category_sets.clear()
        self.node.seed = seed
        initialize_classification_criterion(
            &self.node, self.node.histogram.quantizer.multipliers, 0
        )
        return self.splitter.find_node_split(&self.node, &plan, 0)

    def partition(self, SplitRecord split, rows, *, bint is_left_larger=False):
        """Return the `rows` that go left, and those that go right."""
        cdef int64_t index, count = len(rows)
        for index in range(count):
            self.partitioner.rows[index] = rows[index]
        set_default_direction(&split, is_left_larger, self.splitter.category_sets)
        left_count = self.partitioner.partition(&split, 0, count, 0)
        rows = np.array([self.partitioner.rows[index] for index in range(count)], int)
        return rows[:left_count], rows[left_count:]

    cdef HistogramBuildPlan plan_node(
        self, rows, HistogramBuffer* buffer, bint compact
    ) except *:
        cdef NodeContext* node = &self.node
        node.rows = <uint32_t*>self.arena.retain_array(rows, np.uint32)
        node.row_count = node.histogram.row_count = len(rows)
        node.histogram.compact.is_enabled = (
            compact and len(rows) <= MAX_COMPACT_ROW_COUNT
        )
        return plan_from_rows(
            &node.histogram, buffer, node.rows, node.row_count, self.updates,
            self.builder.executor,
        )

    cdef dict build(self, const HistogramBuildPlan* plan, features):
        cdef NodeHistogram* histogram = &self.node.histogram
        cdef BuildRequest request = BuildRequest(
            histogram, plan, complete_sparse_groups, histogram, 0
        )
        cdef int64_t* lanes = <int64_t*>self.arena.allocate(
            len(features), sizeof(int64_t)
        )
        self.builder.build_all_features(&request)
        cdef int64_t lane, lane_count = self.builder.build_sampled_features(
            &request, <int32_t*>self.arena.retain_array(features, np.int32),
            len(features), lanes,
        )
        return {
            histogram.table.features[lane].index: read_feature(histogram, lane)
            for lane in lanes[:lane_count]
        }


cdef dict read_feature(const NodeHistogram* histogram, int64_t lane):
    cdef FeatureHistogram bins = get_feature_histogram(histogram, lane)
    cdef int64_t bin, offset, position, value
    result = {}
    for bin in range(bins.bin_count + 1):
        offset = bins.offset + bin * get_bin_stride(bins.feature)
        if not is_bin_occupied(histogram, offset):
            continue
        for position in range(histogram.active.count):
            value = get_active_channel(histogram, position)[offset]
            if value:
                channel = histogram.active.channels[position]
                result[channel, get_original_bin(&bins, bin)] = value
    return result


cdef void complete_sparse_groups(
    void* histogram, int64_t first_group, int64_t end_group, int _thread
) noexcept nogil:
    cdef int64_t index
    for index in range(first_group, end_group):
        if (<NodeHistogram*>histogram).table.groups[index].default_bins[0]:
            fill_default_bins(<NodeHistogram*>histogram, index)
