"""The exact scan of the splits inside a numeric feature's bins."""
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memset

from ..data._sorted_feature cimport get_bin_size, get_feature_value
from ..histogram._node_histogram cimport (
    get_active_channel, get_original_bin, is_bin_occupied,
)
from ..kernels._common cimport LANES, MAX_BIN_COUNT, prefetch_for_read
from ..kernels._data cimport (
    CAN_SPLIT_BEFORE, IS_NEW_VALUE, ROW_MASK, can_split_between, make_sort_key,
)
from ..kernels._split cimport SortedBin, compute_pruning_threshold
from ..runtime._dispatch cimport get_kernels
from ..runtime._sort cimport sort_keys
from ._membership cimport is_member, mark_node_rows
from ._node_context cimport has_all_rows
from ._workspace cimport LARGE_NODE_ROW_COUNT

cdef enum:
    SORT_COST = 40  # of one row, where skipping another node's row costs 1
    PREFETCH_DISTANCE = 48


cdef void scan_bin_interiors(
    const NodeContext* node, SplitSearchState* state, const FeatureHistogram* histogram,
    int32_t part, double best_gain, SplitCandidate* best, ThreadWorkspace* workspace,
) noexcept nogil:
    """Update `best` from the bins whose bound reaches `best_gain`, a gain that some
    feature is known to have. No other bin can hold a better split: see
    kernels/split/criteria.h. The bins of a `part` are interleaved with the others'."""
    cdef const double* bounds = state.bin_bounds + histogram.offset
    cdef double threshold = compute_pruning_threshold(&node.criterion, best_gain)
    cdef int32_t node_bins[MAX_BIN_COUNT]
    cdef BinEntries selected[MAX_BIN_COUNT]
    cdef int32_t index, count = 0, bin = 1 + part, part_count = count_scan_parts(node)
    cdef const uint8_t* bounded_lanes = (
        state.boundary_splits[histogram.group_index].bounded_lanes
    )
    cdef uint8_t lane_bit = histogram.lane_bit
    while bin <= histogram.bin_count:
        if bounded_lanes[bin] & lane_bit and bounds[bin * LANES] >= threshold:
            node_bins[count] = bin
            selected[count].bin = get_original_bin(histogram, bin)
            count += histogram.feature.has_interior_splits[selected[count].bin]
        bin += part_count
    if not count:
        return
    if part_count == 1:
        select_node_entries(
            node, &state.membership, histogram.feature, selected, count, workspace
        )

    cdef bint has_missing_values = is_bin_occupied(&node.histogram, histogram.offset)
    cdef int64_t* left_sums = workspace.left_sums
    cdef int32_t first_unsummed_bin = 1
    cdef SplitCandidate position
    cdef SortedBin sorted_bin
    memset(left_sums, 0, node.histogram.active.count * sizeof(int64_t))
    for index in range(count):
        position.bin = node_bins[index]
        threshold = compute_pruning_threshold(&node.criterion, best.gain)
        if bounds[position.bin * LANES] < threshold:
            continue
        if part_count > 1:  # which limits the workspace to one bin
            select_node_entries(
                node, &state.membership, histogram.feature, &selected[index], 1,
                workspace,
            )
        if selected[index].count < 2:
            continue
        add_bins(node, histogram, first_unsummed_bin, position.bin, 1, left_sums)
        first_unsummed_bin = position.bin
        sorted_bin = SortedBin(
            selected[index].entries, selected[index].count,
            node.training.row_count >= LARGE_NODE_ROW_COUNT, left_sums,
            node.histogram.sums + histogram.offset + position.bin * LANES,
        )
        for position.missing_go_to_left in range(1 + has_missing_values):
            if position.missing_go_to_left:
                add_bins(node, histogram, 0, 1, 1, left_sums)
            get_kernels().split.scan_bin(
                &node.criterion, &node.histogram.quantizer, &sorted_bin,
                state.boundary_gain, best_gain, &position, best,
                workspace.kernel_scratch,
            )
        if has_missing_values:
            add_bins(node, histogram, 0, 1, -1, left_sums)


cdef inline void add_bins(
    const NodeContext* node, const FeatureHistogram* histogram, int32_t first_bin,
    int32_t end_bin, int sign, int64_t* sums,
) noexcept nogil:
    cdef const int64_t* channel
    cdef int64_t total
    cdef int32_t position, bin
    for position in range(node.histogram.active.count):
        channel = get_active_channel(&node.histogram, position) + histogram.offset
        total = 0
        for bin in range(first_bin, end_bin):
            total += channel[bin * LANES]
        sums[position] += sign * total


cdef void select_node_entries(
    const NodeContext* node, NodeMembership* membership,
    const SortedFeature* feature, BinEntries* bins, int32_t bin_count,
    ThreadWorkspace* workspace,
) noexcept nogil:
    """Complete each of `bins`, whose `bin` fields are ascending. The entries may be
    stored in `workspace`."""
    cdef BinEntries* item
    cdef int64_t entry_count = 0
    for item in bins[:bin_count]:
        item.entries = feature.entries + feature.bin_starts[item.bin]
        item.count = get_bin_size(feature, item.bin)
        entry_count += item.count
        prefetch_for_read(item.entries)
    if has_all_rows(node):
        return
    cdef double row_cost = 1 + SORT_COST * <double>entry_count / node.training.row_count
    if feature.bin_indices and not feature.use_float64:
        if node.row_count * row_cost < entry_count:
            sort_node_entries(node, feature, bins, bin_count, workspace)
            return
    cdef uint32_t* out = workspace.entries
    mark_node_rows(node, membership)
    for item in bins[:bin_count]:
        item.count = filter_entries(node, membership, feature, item, out)
        item.entries = out
        out += item.count


cdef uint32_t filter_entries(
    const NodeContext* node, const NodeMembership* membership,
    const SortedFeature* feature, const BinEntries* source, uint32_t* out,
) noexcept nogil:
    """Copy the entries of `source` that are in the node, and return their count."""
    cdef const uint64_t* words = membership.words
    cdef uint32_t index, entry, is_kept, carried_flags = 0, count = 0
    cdef const uint32_t* entries = source.entries
    cdef uint32_t size = source.count
    cdef uint32_t prefetch_end = size - PREFETCH_DISTANCE if size > 8192 else 0
    for index in range(size):
        if index < prefetch_end:  # such a bin implies a bitset that exceeds the cache
            entry = entries[index + PREFETCH_DISTANCE]
            prefetch_for_read(words + (entry & ROW_MASK) // 64)
        entry = entries[index]
        # A skipped entry passes its flags to the next one that is copied.
        is_kept = is_member(words, entry & ROW_MASK)
        out[count] = entry | carried_flags
        count += is_kept
        carried_flags = (entry | carried_flags) & ~ROW_MASK & (is_kept - 1)
    for index in range(1, count):
        # Skipping entries can widen a gap that was too small for a threshold.
        if out[index] & ~ROW_MASK == IS_NEW_VALUE and can_split_between(
            <float>get_feature_value(node.training, feature, out[index - 1]),
            <float>get_feature_value(node.training, feature, out[index]),
        ):
            out[index] |= CAN_SPLIT_BEFORE
    return count


cdef void sort_node_entries(
    const NodeContext* node, const SortedFeature* feature, BinEntries* bins,
    int32_t bin_count, ThreadWorkspace* workspace,
) noexcept nogil:
    """In a node with fewer rows than the bins have, sorting beats filtering."""
    cdef uint8_t is_selected[MAX_BIN_COUNT + 1]
    cdef const uint8_t* bin_indices = feature.bin_indices
    cdef uint32_t* entries = workspace.entries
    cdef BinEntries* item
    cdef int64_t index, end = 0, count = 0
    cdef uint32_t row
    memset(is_selected, False, sizeof(is_selected))
    for item in bins[:bin_count]:
        is_selected[item.bin] = True
    for row in node.rows[:node.row_count]:
        entries[count] = row
        count += is_selected[bin_indices[row]]
    for index in range(count):
        row = entries[index]
        workspace.keys[index] = make_sort_key(
            <float>get_feature_value(node.training, feature, row), row
        )
    sort_keys(workspace.keys, count)
    get_kernels().data.unpack_keys(workspace.keys, count, entries)
    for item in bins[:bin_count]:
        item.entries = entries + end
        while end < count and bin_indices[entries[end] & ROW_MASK] == item.bin:
            end += 1
        item.count = entries + end - item.entries
