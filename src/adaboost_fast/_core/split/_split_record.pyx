"""Converts the best candidate to a threshold or a set of categories."""
from libc.float cimport FLT_MAX
from libc.math cimport nextafter, nextafterf
from libc.string cimport memset

from ..data._sorted_feature cimport get_bin_size, get_feature_value
from ..histogram._node_histogram cimport get_original_bin, is_bin_occupied
from ..kernels._common cimport LANES
from ..kernels._samples cimport COMPARE_VALUE, LEFT, RIGHT
from ..kernels._split cimport AT_BOUNDARY, get_category_bin
from ._bin_scan cimport BinEntries, select_node_entries
from ._categorical cimport sort_categories


cpdef double compute_float64_threshold(double midpoint) noexcept nogil:
    """Return the largest float64 that rounds to a float32 at or below `midpoint`."""
    if midpoint >= FLT_MAX:
        return midpoint
    cdef float below = <float>midpoint
    if below > midpoint:
        below = nextafterf(below, -INFINITY)
    cdef double halfway = <double>below / 2 + <double>nextafterf(below, INFINITY) / 2
    return halfway if <float>halfway == below else nextafter(halfway, -INFINITY)


cdef SplitRecord make_split_record(
    const NodeContext* node, SplitSearchState* state, const FeatureHistogram* histogram,
    const SplitCandidate* candidate, CategorySetStore category_sets,
    ThreadWorkspace* workspace,
) noexcept nogil:
    """Return an empty record if `category_sets` is out of memory."""
    cdef const SortedFeature* feature = histogram.feature
    cdef SplitRecord split = make_empty_record()
    split.feature, split.gain = feature.index, candidate.gain
    split.histogram_offset = histogram.offset
    split.has_missing_values = is_bin_occupied(&node.histogram, histogram.offset)
    split.missing_go_to_left = candidate.missing_go_to_left
    if not feature.category_count:
        if candidate.rank == AT_BOUNDARY:
            split_at_boundary(node, state, histogram, candidate.bin, &split, workspace)
        else:
            split_inside_bin(node, histogram, candidate, &split)
        return split

    split.category_set = category_sets.create_set(feature.bin_count + 1)
    if split.category_set < 0:
        return make_empty_record()
    cdef uint8_t* directions = category_sets.directions[split.category_set]
    cdef uint32_t index, count = sort_categories(
        node, histogram, state.squared_weights, candidate.ordering, workspace.keys
    )
    cdef int32_t bin
    for index in range(count):
        bin = get_original_bin(histogram, get_category_bin(workspace.keys[index]))
        directions[bin] = LEFT if index < candidate.rank else RIGHT
    split.missing_go_to_left = directions[0] == LEFT
    return split


cdef void split_inside_bin(
    const NodeContext* node, const FeatureHistogram* histogram,
    const SplitCandidate* candidate, SplitRecord* split,
) noexcept nogil:
    cdef const SortedFeature* feature = histogram.feature
    set_threshold(
        split, feature,
        get_feature_value(node.training, feature, candidate.last_left_row),
        get_feature_value(node.training, feature, candidate.first_right_row),
    )
    split.first_straddling_bin = get_original_bin(histogram, candidate.bin)
    split.last_straddling_bin = split.first_straddling_bin
    split.left_entry_count = candidate.rank


cdef void split_at_boundary(
    const NodeContext* node, SplitSearchState* state, const FeatureHistogram* histogram,
    int32_t bin, SplitRecord* split, ThreadWorkspace* workspace,
) noexcept nogil:
    """Put the threshold between the nearest occupied bins, at and above `bin`."""
    cdef const SortedFeature* feature = histogram.feature
    cdef int64_t offset = histogram.offset
    cdef int32_t lower = bin, upper = bin + 1
    while lower and not is_bin_occupied(&node.histogram, offset + lower * LANES):
        lower -= 1
    while upper <= histogram.bin_count:
        if is_bin_occupied(&node.histogram, offset + upper * LANES):
            break
        upper += 1
    if not lower or upper > histogram.bin_count:  # missing against all other values
        split.missing_go_to_left = False
        split.midpoint = split.threshold = INFINITY
        split.first_straddling_bin = feature.bin_count + 1
        split.last_straddling_bin = feature.bin_count
        return
    lower = get_original_bin(histogram, lower)
    upper = get_original_bin(histogram, upper)
    cdef double low = find_extreme_value(node, state, feature, lower, True, workspace)
    cdef double high = find_extreme_value(node, state, feature, upper, False, workspace)
    set_threshold(split, feature, low, high)
    # Out-of-bag rows can have any value between `low` and `high`.
    cdef bint has_out_of_bag = node.histogram.quantizer.samples.sample_counts != NULL
    lower += not (has_out_of_bag and feature.has_interior_splits[lower])
    upper -= not (has_out_of_bag and feature.has_interior_splits[upper])
    split.first_straddling_bin, split.last_straddling_bin = lower, upper


cdef void set_threshold(
    SplitRecord* split, const SortedFeature* feature, double low, double high
) noexcept nogil:
    split.midpoint = low / 2 + high / 2
    if not low <= split.midpoint < high:  # adjacent subnormal values
        split.midpoint = low
    split.threshold = split.midpoint
    if not feature.use_float64:
        split.threshold = compute_float64_threshold(split.midpoint)


cdef double find_extreme_value(
    const NodeContext* node, SplitSearchState* state, const SortedFeature* feature,
    int32_t bin, bint is_maximum, ThreadWorkspace* workspace,
) noexcept nogil:
    """Return the maximum or the minimum value of the node's rows in `bin`."""
    if bin == feature.default_bin:
        return feature.default_value
    cdef uint32_t row
    cdef double value, sign = 1 if is_maximum else -1, extreme = -INFINITY
    if feature.has_interior_splits[bin] and feature.bin_indices and (
        node.row_count < get_bin_size(feature, bin)
    ):
        for row in node.rows[:node.row_count]:
            if feature.bin_indices[row] == bin:
                value = get_feature_value(node.training, feature, row)
                extreme = max(extreme, sign * value)
        return sign * extreme
    cdef BinEntries item = BinEntries(
        bin, get_bin_size(feature, bin), feature.entries + feature.bin_starts[bin]
    )
    if feature.has_interior_splits[bin]:
        select_node_entries(node, &state.membership, feature, &item, 1, workspace)
    return get_feature_value(
        node.training, feature, item.entries[item.count - 1 if is_maximum else 0]
    )


cdef void set_default_direction(
    SplitRecord* split, bint is_left_larger, CategorySetStore category_sets
) noexcept nogil:
    """If the node has no missing values, they go to the larger child. Categories that
    it does not have go with the missing values."""
    if not split.has_missing_values:
        split.missing_go_to_left = is_left_larger
    if split.category_set >= 0:
        category_sets.set_default_direction(
            split.category_set, split.missing_go_to_left
        )


cdef const uint8_t* get_bin_directions(
    const SplitRecord* split, const SortedFeature* feature,
    CategorySetStore category_sets, uint8_t* buffer,
) noexcept nogil:
    """Return the Direction of each bin. Those of a numeric split are written to
    `buffer`, of MAX_BIN_COUNT + 1 bytes."""
    if split.category_set >= 0:
        return category_sets.directions[split.category_set]
    memset(buffer, RIGHT, feature.bin_count + 1)
    memset(buffer, COMPARE_VALUE, split.last_straddling_bin + 1)
    memset(buffer, LEFT, split.first_straddling_bin)
    buffer[0] = split.missing_go_to_left
    return buffer
