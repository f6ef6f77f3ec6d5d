"""Allocates the memory of split searches."""
from ..data._sorted_feature cimport SortedFeature, get_bin_size
from ..kernels._common cimport LANES
from ..kernels._split cimport get_split_scratch_size
from ..runtime._integers cimport divide_up

import numpy as np


cdef int allocate_state(
    SplitSearchState* state, HistogramBuilder builder, int64_t max_features, Arena arena
) except -1:
    cdef int64_t group_count = builder.max_group_count
    cdef int64_t lane_count = group_count * LANES
    # On its own cache line, since all threads write it.
    state.best_gain = <double*>arena.allocate(1, sizeof(double))
    state.bin_bounds = <double*>arena.allocate(
        builder.shape.channel_stride, sizeof(double)
    )
    state.boundary_splits = <BoundarySplits*>arena.allocate(
        group_count, sizeof(BoundarySplits)
    )
    state.summaries = <GroupSummary*>arena.allocate(
        group_count, sizeof(GroupSummary)
    )
    state.candidates = <SplitCandidate*>arena.allocate(
        lane_count, sizeof(SplitCandidate)
    )
    state.candidate_lanes = <int64_t*>arena.allocate(lane_count, sizeof(int64_t))
    state.squared_weights = <double*>arena.allocate(
        builder.shape.channel_count, sizeof(double)
    )
    cdef int64_t row_count = builder.dataset.training.row_count
    state.membership.words = <uint64_t*>arena.allocate_zeroed(
        divide_up(row_count, 64), sizeof(uint64_t)
    )
    if row_count >= LARGE_NODE_ROW_COUNT:
        state.part_candidates = <SplitCandidate*>arena.allocate(
            lane_count * SCAN_PART_COUNT, sizeof(SplitCandidate)
        )
    if max_features < builder.dataset.feature_count:
        state.feature_permutation = <int32_t*>arena.retain_array(
            np.arange(builder.dataset.feature_count), np.int32
        )
    return 0


cdef int allocate_workspace(
    ThreadWorkspace* workspace, HistogramBuilder builder, int64_t capacity, Arena arena
) except -1:
    cdef int64_t channel_count = builder.shape.channel_count
    workspace.kernel_scratch = arena.allocate(
        get_split_scratch_size(channel_count), sizeof(char)
    )
    workspace.entries = <uint32_t*>arena.allocate(capacity, sizeof(uint32_t))
    workspace.keys = <uint64_t*>arena.allocate(capacity, sizeof(uint64_t))
    workspace.left_sums = <int64_t*>arena.allocate(channel_count, sizeof(int64_t))
    return 0


cdef int64_t compute_workspace_capacity(PresortedDataset dataset) noexcept:
    """A workspace holds a small node's rows, one bin, or a feature's categories."""
    cdef int64_t bin, row_count = dataset.training.row_count
    cdef int64_t capacity = min(row_count, <int64_t>LARGE_NODE_ROW_COUNT)
    cdef const SortedFeature* feature
    for feature in dataset.features[:dataset.feature_count]:
        capacity = max(capacity, feature.category_count)
        for bin in range(feature.bin_count + 1 if capacity < row_count else 0):
            if feature.has_interior_splits[bin]:
                capacity = max(capacity, <int64_t>get_bin_size(feature, bin))
    return capacity + 1
