/* Adds rows to the histograms of dense features. Each addition is a store to another cache
 * line, and processors commit about one of those per cycle. Sums are unsigned, since an
 * intermediate one may wrap around. */

/* Returns up to `count` updates from `start`. */
INLINE UpdateList slice_updates(UpdateList list, int64_t start, int64_t count)
{
    list.updates += start;
    list.count = list.count - start < count ? list.count - start : count;
    return list;
}

/* A row's bins in one group, times LANES, which x86 cannot scale for free. */
typedef UInt16x8 BinOffsets;

/* Writes offsets[group][update]. In a pass of its own, this does not delay the additions. */
static void gather_bin_offsets(const UpdateList list, const FeatureGroup *first_group,
                               int64_t group_count, BinOffsets *restrict offsets)
{
    const uint8_t *const bin_indices = first_group->bin_indices;
    const int64_t row_stride = first_group->row_stride;
    for (int64_t i = 0; i < list.count; i++) {
        const uint8_t *row_bins = bin_indices + list.updates[i].row * row_stride;
        for (int64_t group = 0; group < group_count; group++)
            offsets[group * list.count + i] = widen_bytes(row_bins + group * LANES) * LANES;
    }
}

/* Past the last update this is an arbitrary address, which a prefetch ignores. */
INLINE void prefetch_row(const HistogramUpdate *update, const uint8_t *bin_indices,
                         int64_t row_stride)
{
    __builtin_prefetch(
        (void *)((uintptr_t)bin_indices + update[UPDATE_PADDING].row * row_stride));
    __builtin_prefetch(update + 256);
}

/* Reads the bins from `offsets` if they are gathered, and otherwise from the group. */
INLINE void add_lanes(int is_gathered, int updates_counts, int lane_count,
                      const HistogramShape *shape, const UpdateList list,
                      const FeatureGroup *group, const BinOffsets *offsets, int64_t *histogram)
{
    const int64_t channel_stride = shape->channel_stride, row_stride = group->row_stride;
    const uint8_t *const bin_indices = group->bin_indices;
    uint64_t *const channels = (uint64_t *)histogram + group->histogram_offset;
    uint64_t *counts = channels + updates_counts * shape->count_channel * channel_stride;
    for (const HistogramUpdate *update = list.updates; update < list.updates + list.count;
         update++) {
        const uint8_t *row_bins = bin_indices + update->row * row_stride;
        const uint64_t value = update->value;
        const uint64_t sample_count = updates_counts && list.sample_counts
                                          ? list.count_sign * list.sample_counts[update->row]
                                          : list.count_sign;
        uint64_t *channel = channels + update->channel * channel_stride;
        __asm__("" : "+r"(channel)); /* or GCC recomputes the address in each lane */
        uint32_t pairs[LANES / 2];   /* all loaded before the first store */
        if (is_gathered) {
#pragma GCC unroll 4
            for (int lane = 0; lane < lane_count; lane += 2)
                memcpy(pairs + lane / 2, (const uint16_t *)offsets + lane, sizeof *pairs);
            offsets++;
        } else {
            prefetch_row(update, bin_indices, row_stride);
        }
#pragma GCC unroll 8
        for (int lane = 0; lane < lane_count; lane++) {
            const size_t offset = is_gathered ? (uint16_t)(pairs[lane / 2] >> lane % 2 * 16)
                                              : (size_t)row_bins[lane] * LANES;
            (channel + lane)[offset] += value;
            if (updates_counts)
                (counts + lane)[offset] += sample_count;
        }
    }
}

INLINE void add_group(int is_gathered, const HistogramShape *shape, const UpdateList list,
                      const FeatureGroup *group, const BinOffsets *offsets, int64_t *histogram)
{
    switch (group->lane_count) {
#define ADD_LANES(n)                                                              \
    case n:                                                                       \
        if (shape->has_count_channel && list.count_sign)                          \
            add_lanes(is_gathered, 1, n, shape, list, group, offsets, histogram); \
        else                                                                      \
            add_lanes(is_gathered, 0, n, shape, list, group, offsets, histogram); \
        break;
        ADD_LANES(1)
        ADD_LANES(2)
        ADD_LANES(3)
        ADD_LANES(4)
        ADD_LANES(5)
        ADD_LANES(6)
        ADD_LANES(7)
        ADD_LANES(8)
    }
}

/* Adds to groups whose bin indices are adjacent, one group at a time in each batch of updates,
 * so that its histogram is in L1. The next batch's rows are prefetched meanwhile. */
static void add_gathered_groups(const HistogramShape *shape, const UpdateList list,
                                const FeatureGroup *groups, int64_t group_count,
                                int64_t *histogram)
{
    enum { OFFSET_CAPACITY = 3072, STEP_SIZE = 32 };
    BinOffsets offsets[OFFSET_CAPACITY];
    const int64_t batch_size = OFFSET_CAPACITY / group_count;
    const int64_t row_stride = groups->row_stride,
                  prefetch_count = (STEP_SIZE + group_count - 1) / group_count;
    const uint8_t *const bin_indices = groups->bin_indices;
    for (int64_t start = 0; start < list.count; start += batch_size) {
        const UpdateList batch = slice_updates(list, start, batch_size);
        int64_t next = start + batch.count;
        gather_bin_offsets(batch, groups, group_count, offsets);
        for (int64_t i = 0; i < group_count; i++)
            for (int64_t first = 0; first < batch.count; first += STEP_SIZE) {
                for (int j = 0; j < prefetch_count && next < list.count; j++, next++) {
                    const uint8_t *row_bins = bin_indices + list.updates[next].row * row_stride;
                    __builtin_prefetch(list.updates + next + 256);
                    __builtin_prefetch(row_bins, 0, 2);
                    if (row_stride & (row_stride - 1)) /* a row can span two cache lines */
                        __builtin_prefetch(row_bins + group_count * LANES - 1, 0, 2);
                }
                add_group(1, shape, slice_updates(batch, first, STEP_SIZE), groups + i,
                          offsets + i * batch.count + first, histogram);
            }
    }
}

/* Returns all ones in each lane whose byte of `bytes` is odd, from byte `first` on. */
INLINE UInt64Vector test_low_bits(uint64_t bytes, int first)
{
#define LOW_BIT(unused, lane) 1ull << 8 * (first + lane)
    const UInt64Vector bits = {MAP_LANES(LOW_BIT, 0)};
#undef LOW_BIT
    return (UInt64Vector)((bytes & bits) == bits);
}

/* With only bins 1 and 2, consecutive additions to memory would wait for each other. This sums
 * each run of one channel in registers. */
static void add_binary_lanes(const HistogramShape *shape, const UpdateList list,
                             const FeatureGroup *group, int64_t *histogram)
{
    const int64_t row_stride = group->row_stride;
    const uint8_t *const bin_indices = group->bin_indices;
    const HistogramUpdate *update = list.updates, *const end = update + list.count;
    while (update < end) {
        const uint32_t channel = update->channel;
        UInt64Vector first_sums[LANES / VECTOR_WIDTH] = {0}, totals = {0};
        for (; update < end && update->channel == channel; update++) {
            prefetch_row(update, bin_indices, row_stride);
            uint64_t row_bins;
            memcpy(&row_bins, bin_indices + update->row * row_stride, LANES);
            const UInt64Vector values = (UInt64Vector){0} + update->value;
            totals += values;
#pragma GCC unroll 4
            for (int lane = 0; lane < LANES; lane += VECTOR_WIDTH)
                first_sums[lane / VECTOR_WIDTH] += values & test_low_bits(row_bins, lane);
        }
        uint64_t *bins =
            (uint64_t *)histogram + group->histogram_offset + channel * shape->channel_stride;
        uint64_t sums[LANES];
        memcpy(sums, first_sums, sizeof sums);
        for (int lane = 0; lane < group->lane_count; lane++) {
            bins[LANES + lane] += sums[lane];
            bins[2 * LANES + lane] += totals[0] - sums[lane];
        }
    }
}

static void add_uint16_feature(const HistogramShape *shape, const UpdateList list,
                               const FeatureGroup *group, int64_t *histogram)
{
    const int64_t channel_stride = shape->channel_stride;
    const int updates_counts = shape->has_count_channel && list.count_sign;
    uint64_t *const channels = (uint64_t *)histogram + group->histogram_offset;
    uint64_t *const counts = channels + updates_counts * shape->count_channel * channel_stride;
    for (const HistogramUpdate *update = list.updates; update < list.updates + list.count;
         update++) {
        const size_t bin = group->bin_indices_uint16[update->row];
        channels[update->channel * channel_stride + bin] += update->value;
        if (updates_counts)
            counts[bin] += list.count_sign * get_sample_count(list.sample_counts, update->row);
    }
}

typedef enum { BYTE_BINS, BINARY_BINS, UINT16_BINS } GroupKind;

INLINE GroupKind get_group_kind(const FeatureGroup *group, int updates_counts)
{
    if (group->bin_indices_uint16)
        return UINT16_BINS;
    return VECTOR_WIDTH > 2 && group->bin_count == 2 && !group->has_missing_values &&
                   !updates_counts
               ? BINARY_BINS
               : BYTE_BINS;
}

/* The groups are consecutive ones of a block. */
static void add_dense(const HistogramShape *shape, const UpdateList *list,
                      const FeatureGroup *groups, int64_t group_count, int64_t *histogram)
{
    enum {
        BATCH_SIZE = 4096, /* whose bin indices stay in L2 from one group to the next */
        /* Gathering saves about 20% above both limits, and loses as much with one group. */
        MIN_GATHERED_GROUP_COUNT = 3,
        MIN_GATHERED_UPDATE_COUNT = 1024,
    };
    const int updates_counts = shape->has_count_channel && list->count_sign;
    const FeatureGroup *const end = groups + group_count;
    for (const FeatureGroup *first = groups, *last; first < end; first = last) {
        const GroupKind kind = get_group_kind(first, updates_counts);
        for (last = first + 1; last < end && get_group_kind(last, updates_counts) == kind;)
            last++;
        if (kind == BYTE_BINS && last - first >= MIN_GATHERED_GROUP_COUNT &&
            list->count >= MIN_GATHERED_UPDATE_COUNT) {
            add_gathered_groups(shape, *list, first, last - first, histogram);
            continue;
        }
        for (int64_t start = 0; start < list->count; start += BATCH_SIZE)
            for (const FeatureGroup *group = first; group < last; group++) {
                const UpdateList batch = slice_updates(*list, start, BATCH_SIZE);
                if (kind == BYTE_BINS)
                    add_group(0, shape, batch, group, NULL, histogram);
                else if (kind == BINARY_BINS)
                    add_binary_lanes(shape, batch, group, histogram);
                else
                    add_uint16_feature(shape, batch, group, histogram);
            }
    }
}

/* Adds to the one feature whose bin 0 is at `histogram`. */
static void add_feature(const HistogramShape *shape, const UpdateList *list,
                        const uint8_t *bin_indices, int64_t *histogram)
{
    const FeatureGroup group = {.bin_indices = bin_indices, .row_stride = 1, .lane_count = 1};
    add_group(0, shape, *list, &group, NULL, histogram);
}
