/* Evaluates the splits between sorted rows, or sorted categories, with one range per lane. */

enum {
    MIN_PREFIX_ENTRIES_PER_CHANNEL = 64, /* at least LANES * LANES */
    SAMPLE_PREFETCH_DISTANCE = 20,
};

/* One channel of LANES consecutive ranges: the sum to the left of each, and its own. */
typedef struct {
    int64_t left_sums[LANES], sums[LANES];
} RangeSums;

INLINE void set_left_sums(RangeSums *channel, int64_t left_sums)
{
    for (int lane = 0; lane < LANES; lane += VECTOR_WIDTH) {
        const Int64Vector sums = *(Int64Vector *)(channel->sums + lane);
        const Int64Vector end_sums = compute_prefix_sums(sums) + left_sums;
        *(Int64Vector *)(channel->left_sums + lane) = end_sums - sums;
        left_sums = end_sums[VECTOR_WIDTH - 1];
    }
}

/* Writes the gain at the end of each range and, unless `bounds` is NULL, the bound inside it.
 */
INLINE void evaluate_ranges_as(CriterionVariant variant, const CriterionState *state,
                               const RangeSums *channels, double *gains, double *bounds,
                               void *scratch)
{
    Float64Vector *start = scratch, *end = start + get_split_size(variant);
    for (int lane = 0; lane < LANES; lane += VECTOR_WIDTH) {
        Float64Vector start_weight = ZERO, end_weight = ZERO;
        for (int c = 0; c < variant.channel_count; c++) {
            const Int64Vector left_sums = *(const Int64Vector *)(channels[c].left_sums + lane);
            const Int64Vector sums = *(const Int64Vector *)(channels[c].sums + lane);
            start[c] = to_float64(left_sums) * state->units[c];
            end[c] = to_float64(left_sums + sums) * state->units[c];
            start_weight = add_channel_weight(variant, c, start_weight, start[c]);
            end_weight = add_channel_weight(variant, c, end_weight, end[c]);
        }
        cache_terms(variant, state, end, end_weight);
        VECTOR_AT(gains, lane) = compute_gain(variant, state, end, end_weight);
        if (bounds) {
            cache_terms(variant, state, start, start_weight);
            VECTOR_AT(bounds, lane) =
                compute_gain_bound(variant, state, start, end, start_weight, end_weight);
        }
    }
}

static void evaluate_ranges(const CriterionState *state, const RangeSums *channels,
                            double *gains, double *bounds, void *scratch)
{
    DISPATCH_CRITERION(state, evaluate_ranges_as, channels, gains, bounds, scratch);
}

INLINE RangeSums *get_range_buffer(const CriterionState *state, void *scratch)
{
    return (RangeSums *)((double *)scratch + 4 * state->active.count * LANES);
}

typedef struct {
    const CriterionState *state;
    const Quantizer *quantizer;
    const uint32_t *entries;
    int prefetches;
    double pruning_threshold;
    SplitCandidate candidate, *best;
    void *scratch;
} BinScan;

INLINE void prefetch_sample(const double *values, uint32_t entry)
{
    __builtin_prefetch(values + (entry & ROW_MASK), 0, 2);
}

/* Rows are sorted by class, so with two classes a row's index gives its class. */
INLINE void sum_two_classes(const CriterionState *state, const Quantizer *quantizer,
                            const uint32_t *entries, uint32_t count, uint32_t length,
                            int prefetches, RangeSums *channels)
{
    const double *const weights = quantizer->samples.weights;
    const Float64Vector first_multiplier =
        broadcast(quantizer->multipliers[state->active.channels[0]]);
    const Float64Vector second_multiplier =
        broadcast(quantizer->multipliers[state->active.channels[1]]);
    const Float64Vector second_start =
        broadcast(quantizer->samples.class_starts[state->active.channels[1]]);
    for (int first_lane = 0; first_lane < LANES; first_lane += VECTOR_WIDTH) {
        /* A lane that would pass the end starts earlier, and skips as many rows. */
        const uint32_t *lane_entries[VECTOR_WIDTH];
        Float64Vector skip_counts;
        for (int lane = 0; lane < VECTOR_WIDTH; lane++) {
            const uint32_t start = (first_lane + lane) * length;
            const uint32_t safe_start = start < count - length ? start : count - length;
            lane_entries[lane] = entries + safe_start;
            skip_counts[lane] = start - safe_start;
        }
        Int64Vector total_sums = {0}, second_sums = {0};
        for (uint32_t offset = 0; offset < length; offset++, skip_counts -= 1) {
            Float64Vector lane_weights;
            Int64Vector rows;
            if (prefetches && offset + SAMPLE_PREFETCH_DISTANCE < length)
#pragma GCC unroll 8
                for (int lane = 0; lane < VECTOR_WIDTH; lane++)
                    prefetch_sample(weights,
                                    lane_entries[lane][offset + SAMPLE_PREFETCH_DISTANCE]);
#pragma GCC unroll 8
            for (int lane = 0; lane < VECTOR_WIDTH; lane++) {
                rows[lane] = lane_entries[lane][offset] & ROW_MASK;
                lane_weights[lane] = weights[rows[lane]];
            }
            const Mask is_second = vector_less_equal(second_start, to_float64(rows));
            lane_weights *= vector_select(is_second, second_multiplier, first_multiplier);
            const Float64Vector quantized =
                vector_select(vector_greater(skip_counts, ZERO), ZERO,
                              (Float64Vector)quantize_weights(lane_weights));
            total_sums += (Int64Vector)quantized;
            second_sums += (Int64Vector)vector_select(is_second, quantized, ZERO);
        }
        *(Int64Vector *)(channels[0].sums + first_lane) = total_sums - second_sums;
        *(Int64Vector *)(channels[1].sums + first_lane) = second_sums;
    }
}

INLINE void sum_ranges(UpdateKind kind, const Quantizer *restrict quantizer,
                       const CriterionState *restrict state, const uint32_t *entries,
                       uint32_t count, uint32_t length, int prefetches,
                       RangeSums *restrict channels)
{
    if (kind == CLASSES && state->active.weight_count == 2) {
        sum_two_classes(state, quantizer, entries, count, length, prefetches, channels);
        return;
    }
    for (int c = 0; c < state->active.count; c++)
        memset(channels[c].sums, 0, sizeof channels[c].sums);
    /* Interleaving the lanes avoids a dependency between consecutive additions. */
    for (uint32_t offset = 0; offset < length; offset++)
        for (uint32_t lane = 0, index = offset; index < count; lane++, index += length) {
            if (prefetches && index + SAMPLE_PREFETCH_DISTANCE < count)
                prefetch_sample(kind == TARGETS ? quantizer->samples.targets
                                                : quantizer->samples.weights,
                                entries[index + SAMPLE_PREFETCH_DISTANCE]);
            const HistogramUpdate update =
                make_update(kind, quantizer, entries[index] & ROW_MASK);
            channels[state->active.positions[update.channel]].sums[lane] += update.value;
            if (kind != CLASSES)
                channels[state->active.weight_count].sums[lane] +=
                    get_sample_count(quantizer->samples.sample_counts, update.row);
        }
}

/* Divides entries[start:end] into LANES ranges, and recurses into those that can win. If it
 * `includes_end`, LANES divides the length, and the split before `end` is evaluated too. */
static void scan_range(BinScan *scan, uint32_t start, uint32_t end, int includes_end,
                       const int64_t *left_sums, int left_sum_stride, RangeSums *channels)
{
    const CriterionState *state = scan->state;
    const uint32_t *entries = scan->entries, length = (end - start + LANES - 1) / LANES;
    double gains[LANES], bounds[LANES];

    DISPATCH_UPDATE_KIND(scan->quantizer, state->active.count > state->active.weight_count,
                         sum_ranges, state, entries + start, end - start, length,
                         scan->prefetches, channels);
    for (int c = 0; c < state->active.count; c++)
        set_left_sums(channels + c, left_sums[c * left_sum_stride]);
    evaluate_ranges(state, channels, gains, length > 1 ? bounds : NULL, scan->scratch);

    for (uint32_t lane = 0, index = start + length; index < end + includes_end;
         lane++, index += length)
        if (gains[lane] >= scan->pruning_threshold && entries[index] & CAN_SPLIT_BEFORE) {
            scan->candidate.gain = gains[lane];
            scan->candidate.rank = index;
            scan->candidate.last_left_row = entries[index - 1] & ROW_MASK;
            scan->candidate.first_right_row = entries[index] & ROW_MASK;
            update_best_split(state, &scan->candidate, scan->best);
            const double threshold = compute_pruning_threshold(state, gains[lane]);
            scan->pruning_threshold =
                threshold > scan->pruning_threshold ? threshold : scan->pruning_threshold;
        }
    if (length == 1)
        return;
    for (uint32_t lane = 0, index = start; index + 1 < end; lane++, index += length)
        if (bounds[lane] >= scan->pruning_threshold && bounds[lane] > -INFINITY)
            scan_range(scan, index, index + length < end ? index + length : end, 0,
                       channels->left_sums + lane, 2 * LANES, channels + state->active.count);
}

/* Lane 0 of `remainders` has a bin's unread entries. Writes to each other lane the expected
 * sums after reading that many eighths of them, and to `bounds` the bound of each lane. */
INLINE void estimate_remainders(const BinScan *scan, RangeSums *remainders, double *bounds)
{
    double gains[LANES];
    for (RangeSums *channel = remainders; channel < remainders + scan->state->active.count;
         channel++)
        for (int lane = 1; lane < LANES; lane++) {
            channel->left_sums[lane] = channel->left_sums[0] + channel->sums[0] / LANES * lane;
            channel->sums[lane] = channel->sums[0] - channel->sums[0] / LANES * lane;
        }
    evaluate_ranges(scan->state, remainders, gains, bounds, scan->scratch);
}

/* Updates `best` with the splits between a bin's sorted entries that reach `best_gain`.
 * `position` has the bin and the direction of missing values.
 *
 * Reading an entry's weight is usually a cache miss. Most bins only just reach the threshold,
 * so that reading a prefix is enough to prune the remainder, whose sums follow by subtraction.
 * Prefixes are planned against `boundary_gain`, which does not depend on other threads. */
static void scan_bin(const CriterionState *state, const Quantizer *quantizer,
                     const SortedBin *bin, double boundary_gain, double best_gain,
                     const SplitCandidate *position, SplitCandidate *best, void *scratch)
{
    BinScan scan = {
        state,
        quantizer,
        bin->entries,
        bin->needs_prefetch,
        compute_pruning_threshold(state, best_gain > best->gain ? best_gain : best->gain),
        *position,
        best,
        scratch};
    RangeSums *const remainders = get_range_buffer(state, scratch);
    RangeSums *const channels = remainders + state->active.count;
    for (int c = 0; c < state->active.count; c++) {
        remainders[c].left_sums[0] = bin->left_sums[c];
        remainders[c].sums[0] = bin->sums[state->active.channels[c] * state->channel_stride];
    }
    uint32_t start = 0;
    while (bin->count - start >=
           MIN_PREFIX_ENTRIES_PER_CHANNEL * (uint32_t)state->active.count) {
        double bounds[LANES];
        estimate_remainders(&scan, remainders, bounds);
        if (bounds[0] < scan.pruning_threshold || bounds[0] == -INFINITY)
            return;
        int lane = 1;
        while (lane < LANES && bounds[lane] >= boundary_gain)
            lane++;
        if (lane == LANES)
            break;
        const uint32_t end = start + (bin->count - start) / (LANES * LANES) * LANES * lane;
        scan_range(&scan, start, end, 1, remainders->left_sums, 2 * LANES, channels);
        for (int c = 0; c < state->active.count; c++) {
            const int64_t left_sum =
                channels[c].left_sums[LANES - 1] + channels[c].sums[LANES - 1];
            remainders[c].sums[0] -= left_sum - remainders[c].left_sums[0];
            remainders[c].left_sums[0] = left_sum;
        }
        start = end;
    }
    scan_range(&scan, start, bin->count, 0, remainders->left_sums, 2 * LANES, channels);
}

/* Updates `best` with each prefix of the categories in `keys`: see make_category_key. */
static void scan_categories(const CriterionState *state, const int64_t *histogram,
                            int64_t bin_stride, const uint64_t *keys, uint32_t count,
                            int32_t ordering, SplitCandidate *best, void *scratch)
{
    RangeSums *channels = get_range_buffer(state, scratch);
    double gains[LANES];
    for (uint32_t start = 0; start + 1 < count; start += LANES) {
        for (int c = 0; c < state->active.count; c++) {
            RangeSums *ranges = channels + c;
            const int64_t *channel =
                histogram + state->active.channels[c] * state->channel_stride;
            const int64_t left_sums =
                start ? ranges->left_sums[LANES - 1] + ranges->sums[LANES - 1] : 0;
            for (uint32_t lane = 0, index = start; lane < LANES; lane++, index++)
                ranges->sums[lane] =
                    index < count ? channel[get_category_bin(keys[index]) * bin_stride] : 0;
            set_left_sums(ranges, left_sums);
        }
        evaluate_ranges(state, channels, gains, NULL, scratch);
        for (uint32_t lane = 0; lane < LANES && start + lane + 1 < count; lane++)
            if (gains[lane] > best->gain + state->tolerance)
                *best = (SplitCandidate){
                    .gain = gains[lane], .ordering = ordering, .rank = start + lane + 1};
    }
}
