/* Adds rows to histograms. The sums are integers, so they do not depend on the order of the
 * rows, and subtraction is exact. */

typedef enum { CLASSES, COUNTED_CLASSES, TARGETS } UpdateKind;

#define DISPATCH_UPDATE_KIND(quantizer, has_count_channel, function, ...)             \
    ((quantizer)->samples.targets ? function(TARGETS, quantizer, __VA_ARGS__)         \
     : (has_count_channel)        ? function(COUNTED_CLASSES, quantizer, __VA_ARGS__) \
                                  : function(CLASSES, quantizer, __VA_ARGS__))

INLINE int64_t get_sample_count(const uint32_t *sample_counts, uint32_t row)
{
    return sample_counts ? sample_counts[row] : 1;
}

INLINE HistogramUpdate make_update(UpdateKind kind, const Quantizer *quantizer, uint32_t row)
{
    const SampleArrays *samples = &quantizer->samples;
    if (kind == TARGETS) {
        const double residual =
            (samples->targets[row] - quantizer->center) * quantizer->multipliers[0];
        return (HistogramUpdate){row, residual < 0,
                                 (int64_t)(fabs(residual) + 0.5) * samples->sample_counts[row]};
    }
    const uint32_t label = samples->labels[row];
    return (HistogramUpdate){
        row, label, quantize_weight(samples->weights[row] * quantizer->multipliers[label])};
}

INLINE void add_total(int is_shared, int64_t *total, int64_t value)
{
    if (is_shared)
        __atomic_fetch_add(total, value, __ATOMIC_RELAXED);
    else
        *total += value;
}

INLINE void list_updates_as(UpdateKind kind, const Quantizer *restrict quantizer,
                            int32_t count_channel, const uint32_t *rows, int64_t count,
                            int64_t sign, HistogramUpdate *restrict updates, int is_shared,
                            int64_t *totals)
{
    /* Rows are sorted by class, so the current class's total can stay in a register. */
    int64_t total = 0, negative_total = 0, sample_count = 0;
    uint32_t channel = 0;
    for (int64_t i = 0; i < count; i++) {
        HistogramUpdate update = make_update(kind, quantizer, rows[i]);
        update.value *= sign;
        updates[i] = update;
        __builtin_prefetch(updates + i + 256, 1);
        if (kind == TARGETS) {
            negative_total += update.value * update.channel;
        } else if (update.channel != channel) {
            add_total(is_shared, totals + channel, total);
            channel = update.channel;
            total = 0;
        }
        total += update.value;
        if (kind != CLASSES)
            sample_count += get_sample_count(quantizer->samples.sample_counts, update.row);
    }
    add_total(is_shared, totals + channel, total - negative_total);
    if (kind == TARGETS)
        add_total(is_shared, totals + NEGATIVE_RESIDUAL, negative_total);
    if (kind != CLASSES)
        add_total(is_shared, totals + count_channel, sign * sample_count);
}

/* Lists the updates that add (sign 1) or remove (-1) `rows`, and applies them to `totals`,
 * atomically if those are shared. */
static void list_updates(const Quantizer *quantizer, const HistogramShape *shape,
                         const uint32_t *rows, int64_t count, int64_t sign,
                         HistogramUpdate *updates, int is_shared, int64_t *totals)
{
    DISPATCH_UPDATE_KIND(quantizer, shape->has_count_channel, list_updates_as,
                         shape->count_channel, rows, count, sign, updates, is_shared, totals);
}

/* A small node leaves most bins empty, so it uses compact bins: a row's compact bin is the
 * number of the node's rows in its original bin or below. `bin_indices` has LANES bytes per
 * update, and a capacity of MAX_COMPACT_ROW_COUNT updates. Writes `original_bins`, indexed as
 * the histogram is, and the `interior_masks` of the compact bins. */
static void add_compact(const HistogramShape *shape, const UpdateList *list,
                        const FeatureGroup *group, const uint8_t *bin_indices,
                        int64_t *histogram, uint8_t *original_bins, uint8_t *interior_masks)
{
    const int64_t count = list->count, channel_stride = shape->channel_stride;
    uint8_t ranks[MAX_COMPACT_ROW_COUNT][LANES],
        occupied_masks[MAX_COMPACT_ROW_COUNT + 1] = {0};
    for (int64_t i = 0; i < count; i += VECTOR_WIDTH) {
        const UInt8Vector bins = *(const UInt8Vector *)(bin_indices + i * LANES);
        UInt8Vector rank = {0};
        for (int64_t other = 0; other < count; other++) {
            uint64_t other_bins;
            memcpy(&other_bins, bin_indices + other * LANES, LANES);
            rank -= (UInt8Vector)((UInt8Vector)((UInt64Vector){0} + other_bins) <= bins);
        }
        *(UInt8Vector *)ranks[i] = rank & (UInt8Vector)(bins != 0);
    }

    const int lane_count = group->lane_count, has_count_channel = shape->has_count_channel;
    const uint8_t *const original_masks = group->interior_masks;
    const HistogramUpdate *const updates = list->updates;
    histogram += group->histogram_offset;
    original_bins += group->histogram_offset;
    int64_t *const counts =
        histogram + has_count_channel * shape->count_channel * channel_stride;
    memset(interior_masks, 0, count + 1);
    for (int64_t i = 0; i < count; i++) {
        const HistogramUpdate update = updates[i];
        const int64_t sample_count = get_sample_count(list->sample_counts, update.row);
        int64_t *channel = histogram + update.channel * channel_stride;
        for (int lane = 0; lane < lane_count; lane++) {
            const int bin = ranks[i][lane], original_bin = bin_indices[i * LANES + lane];
            channel[bin * LANES + lane] += update.value;
            if (has_count_channel)
                counts[bin * LANES + lane] += sample_count;
            original_bins[bin * LANES + lane] = original_bin;
            interior_masks[bin] |=
                occupied_masks[bin] & original_masks[original_bin] & 1 << lane;
            occupied_masks[bin] |= 1 << lane;
        }
    }
}

static void add_sparse(const HistogramShape *shape, const UpdateList *list,
                       const SparseBins *sparse, int64_t *histogram)
{
    enum { PREFETCH_DISTANCE = 8 };
    const HistogramUpdate *const updates = list->updates;
    const int64_t count = list->count, sign = list->count_sign;
    const int64_t *const row_starts = sparse->row_starts,
                         channel_stride = shape->channel_stride;
    const uint32_t *const offsets = sparse->offsets;
    const int updates_counts = shape->has_count_channel && sign;
    for (int64_t i = 0; i < count; i++) {
        if (i + 2 * PREFETCH_DISTANCE < count) {
            __builtin_prefetch(row_starts + updates[i + 2 * PREFETCH_DISTANCE].row);
            __builtin_prefetch(offsets + row_starts[updates[i + PREFETCH_DISTANCE].row]);
        }
        const HistogramUpdate update = updates[i];
        const int64_t start = row_starts[update.row], end = row_starts[update.row + 1];
        uint64_t *channel = (uint64_t *)histogram + update.channel * channel_stride;
        for (int64_t index = start; index < end; index++)
            channel[offsets[index]] += update.value;
        if (updates_counts) {
            const int64_t sample_count =
                sign * get_sample_count(list->sample_counts, update.row);
            channel = (uint64_t *)histogram + shape->count_channel * channel_stride;
            for (int64_t index = start; index < end; index++)
                channel[offsets[index]] += sample_count;
        }
    }
}

/* Sets each sparse feature's default bin to `totals` minus its other bins. */
static void fill_default_bins(const HistogramShape *shape, const ActiveChannels *active,
                              const FeatureGroup *group, const int64_t *totals,
                              int64_t *histogram)
{
    for (int c = 0; c < active->count; c++)
        for (int lane = 0; lane < group->lane_count; lane += VECTOR_WIDTH) {
            int64_t *channel = histogram + active->channels[c] * shape->channel_stride +
                               group->histogram_offset + lane;
            const Int64Vector default_bins = *(const Int64Vector *)(group->default_bins + lane);
            Int64Vector difference = (Int64Vector){0} + totals[active->channels[c]];
            for (int64_t bin = 0; bin <= group->bin_count; bin++)
                difference -= *(Int64Vector *)(channel + bin * LANES);
            for (int64_t bin = 1; bin <= group->bin_count; bin++)
                *(Int64Vector *)(channel + bin * LANES) +=
                    difference & (Int64Vector)(default_bins == bin);
        }
}

/* `count` is a multiple of LANES. `difference` may be `parent`. */
static void subtract_histograms(const int64_t *parent, const int64_t *sibling, int64_t count,
                                int64_t *difference)
{
    for (int64_t i = 0; i < count; i += VECTOR_WIDTH)
        *(Int64Vector *)(difference + i) =
            *(const Int64Vector *)(parent + i) - *(const Int64Vector *)(sibling + i);
}

/* `count` is a multiple of LANES. */
static void add_histogram(const int64_t *addend, int64_t count, int64_t *sums)
{
    for (int64_t i = 0; i < count; i += VECTOR_WIDTH)
        *(UInt64Vector *)(sums + i) += *(const UInt64Vector *)(addend + i);
}
