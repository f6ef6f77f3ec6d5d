from libc.stdint cimport int32_t, int64_t, uint8_t

from ..data._sorted_feature cimport SortedFeature
from ..kernels._common cimport LANES
from ..kernels._histogram cimport (
    MAX_COMPACT_ROW_COUNT, ActiveChannels, FeatureGroup, HistogramShape, Quantizer,
)

cdef enum:
    MAX_CATEGORIES_PER_ROW = 16  # see is_group_omitted

# The features in a histogram. Lane l of group g has the lane index g * LANES + l.
ctypedef struct GroupTable:
    FeatureGroup* groups
    int64_t count
    const SortedFeature** features  # per lane index

# See add_compact in kernels/histogram/accumulation.h.
ctypedef struct CompactBins:
    bint is_enabled
    uint8_t* original_bins  # per histogram offset
    uint8_t* interior_masks  # MAX_COMPACT_ROW_COUNT + 1 per group

# The histogram of one node, with what is needed to interpret it.
ctypedef struct NodeHistogram:
    int64_t* sums
    const int64_t* totals
    HistogramShape shape
    ActiveChannels active  # the other channels are uninitialized
    Quantizer quantizer
    GroupTable table
    CompactBins compact
    int64_t row_count, parent_row_count

# One feature's part of a NodeHistogram.
ctypedef struct FeatureHistogram:
    const SortedFeature* feature
    int64_t offset  # of bin 0
    int32_t bin_count
    int64_t group_index
    uint8_t lane_bit  # its bit in the masks of that group
    const uint8_t* original_bins  # NULL unless its bins are compact


cdef inline bint is_group_compact(
    const NodeHistogram* histogram, const FeatureGroup* group
) noexcept nogil:
    return (
        histogram.compact.is_enabled
        and 2 * histogram.row_count < group.bin_count
        and group.can_compact
    )


cdef inline uint8_t* get_compact_masks(
    const NodeHistogram* histogram, int64_t group_index
) noexcept nogil:
    return histogram.compact.interior_masks + group_index * (MAX_COMPACT_ROW_COUNT + 1)


cdef inline FeatureGroup get_node_group(
    const NodeHistogram* histogram, int64_t group_index
) noexcept nogil:
    """Return a group with the bins that it has in this node."""
    cdef FeatureGroup group = histogram.table.groups[group_index]
    if is_group_compact(histogram, &group):
        group.bin_count = histogram.row_count
        group.interior_masks = get_compact_masks(histogram, group_index)
    return group


cdef inline FeatureHistogram get_feature_histogram(
    const NodeHistogram* histogram, int64_t lane_index
) noexcept nogil:
    cdef const SortedFeature* feature = histogram.table.features[lane_index]
    cdef const FeatureGroup* group = &histogram.table.groups[lane_index // LANES]
    cdef FeatureHistogram result = FeatureHistogram(
        feature, group.histogram_offset + lane_index % LANES, feature.bin_count,
        lane_index // LANES, 1 << lane_index % LANES, NULL,
    )
    if is_group_compact(histogram, group):
        result.bin_count = histogram.row_count
        result.original_bins = histogram.compact.original_bins + result.offset
    return result


cdef inline int32_t get_original_bin(
    const FeatureHistogram* bins, int32_t bin
) noexcept nogil:
    """Return the SortedFeature's index of an occupied bin."""
    return bins.original_bins[bin * LANES] if bins.original_bins else bin


cdef inline const int64_t* get_active_channel(
    const NodeHistogram* histogram, int32_t position
) noexcept nogil:
    cdef int32_t channel = histogram.active.channels[position]
    return histogram.sums + channel * histogram.shape.channel_stride


cdef inline bint is_bin_occupied(
    const NodeHistogram* histogram, int64_t offset
) noexcept nogil:
    cdef int32_t position
    for position in range(histogram.active.count):
        if get_active_channel(histogram, position)[offset]:
            return True
    return False


cdef inline bint is_group_omitted(
    const NodeHistogram* histogram, int64_t group_index
) noexcept nogil:
    """Whether a group is one discounted feature with far more categories than the
    node's parent has rows. Its histogram would cost more than all others, and only its
    target encoding can still predict. Testing the parent ensures that a sibling's
    histogram exists wherever it is subtracted."""
    cdef const FeatureGroup* group = &histogram.table.groups[group_index]
    return (
        group.bin_indices_uint16 != NULL
        and histogram.parent_row_count < group.bin_count // MAX_CATEGORIES_PER_ROW
        and histogram.table.features[group_index * LANES].is_discounted
    )


cdef inline void append_group_feature(
    GroupTable* table, int64_t group_index, const SortedFeature* feature
) noexcept nogil:
    cdef FeatureGroup* group = &table.groups[group_index]
    table.features[group_index * LANES + group.lane_count] = feature
    group.lane_count += 1
    group.bin_count = max(group.bin_count, feature.bin_count)
    group.has_missing_values |= feature.bin_starts[1] > 0
    group.has_numeric_features |= feature.category_count == 0
    group.has_categorical_features |= feature.category_count > 0
    group.bin_indices_uint16 = feature.bin_indices_uint16
    group.can_compact = feature.bin_indices != NULL
