/* Finds the few bins that can hold the best split, in single precision: that has twice
 * the lanes, and on AVX2 converts an integer in one instruction instead of five.
 *
 * A Gini gain changes by at most twice the weight that moves between the children. The left
 * sums here are within 2^-23 of the node's weight, and the formulas are as accurate, so the
 * error of a gain has an absolute limit. The estimates depend on the processor, but the
 * splits that they keep are evaluated exactly, so the result does not. */

#define SCREENING_ERROR 4e-6f /* per class; exceeds the errors of two gains together */
#define PADDING 0x1p-21f      /* keeps a denominator positive despite rounding */

/* NARROW_WIDTH features, divided into ranges of bins. */
typedef struct {
    const CriterionState *state;
    const int64_t *histogram; /* their bin 0 in channel 0 */
    const uint8_t *interior_masks;
    int first_lane, bin_count, missing_go_to_left;
} ScreenedLanes;

/* Reduces the sums of one channel to 31 bits, and normalizes them. */
typedef struct {
    const int64_t *bins;
    int shift;
    float unit, total;
    UInt64Vector sums[NARROW_WIDTH / VECTOR_WIDTH];
} ScreenedChannel;

INLINE ScreenedChannel get_screened_channel(const ScreenedLanes *lanes, int position)
{
    const CriterionState *state = lanes->state;
    const double unit = state->units[position], total = state->totals[position];
    const int exponent =
        (float_to_bits(total) - float_to_bits(unit)) >> 52; /* of total / unit */
    const int shift = exponent > 29 ? exponent - 29 : 0;
    return (ScreenedChannel){lanes->histogram +
                                 state->active.channels[position] * state->channel_stride,
                             shift,
                             unit * (1ll << shift),
                             total,
                             {}};
}

/* Adds bins to the channel's sums, and returns those in the order of narrow_pair. */
INLINE NarrowFloats add_screened_bins(ScreenedChannel *channel, int first_bin, int count)
{
    enum { VECTOR_COUNT = NARROW_WIDTH / VECTOR_WIDTH };
    for (int i = 0; i < count; i++)
        for (int v = 0; v < VECTOR_COUNT; v++)
            channel->sums[v] +=
                ((const UInt64Vector *)(channel->bins + (first_bin + i) * LANES))[v];
    const NarrowIntegers narrow = narrow_pair(
        channel->sums[0] >> channel->shift, channel->sums[VECTOR_COUNT - 1] >> channel->shift);
    return __builtin_convertvector(narrow, NarrowFloats) * channel->unit;
}

/* Returns the bin count of the range that starts at `bin`. */
INLINE int clip_range(int length, int bin, int bin_count)
{
    return length == 1 || bin + length <= bin_count ? length : bin_count + 1 - bin;
}

/* Bit l is set if lane l has splits inside the range that starts at `bin`. */
INLINE int get_interior_mask(int length, const ScreenedLanes *lanes, int bin)
{
    return length == 1 ? lanes->interior_masks[bin] >> lanes->first_lane : -1;
}

INLINE NarrowFloats estimate_binary_gain(float total0, float total1, NarrowFloats left0,
                                         NarrowFloats left1)
{
    const float root_two = M_SQRT2;
    const NarrowFloats cross = left0 * (root_two * total1) - left1 * (root_two * total0);
    const NarrowFloats weight = left0 + left1;
    return cross * cross * estimate_reciprocal(weight * (1 - weight) + PADDING);
}

/* Writes the bound of each range of `length` bins, and returns the best gain between them. */
INLINE NarrowFloats estimate_binary_bounds(int length, const ScreenedLanes lanes,
                                           NarrowFloats *bounds)
{
    ScreenedChannel first = get_screened_channel(&lanes, 0),
                    second = get_screened_channel(&lanes, 1);
    NarrowFloats best = {0}, start0 = add_screened_bins(&first, 0, lanes.missing_go_to_left),
                 start1 = add_screened_bins(&second, 0, lanes.missing_go_to_left);
    for (int bin = 1; bin <= lanes.bin_count; bin += length) {
        const int count = clip_range(length, bin, lanes.bin_count);
        const NarrowFloats end0 = add_screened_bins(&first, bin, count),
                           end1 = add_screened_bins(&second, bin, count);
        const NarrowFloats gain = estimate_binary_gain(first.total, second.total, end0, end1);
        const NarrowFloats corners = /* as in compute_binary_gini_bound */
            narrow_max(estimate_binary_gain(first.total, second.total, end0, start1),
                       estimate_binary_gain(first.total, second.total, start0, end1));
        best = narrow_max(best, gain);
        *bounds++ = restore_order(narrow_max(gain, corners));
        start0 = end0, start1 = end1;
    }
    return restore_order(best);
}

/* The left weight of a split, and its gain. */
typedef struct {
    NarrowFloats weight, gain;
} ScreenedSplit;

/* A looser bound than compute_gini_bound's, from the ends of a range alone. A split in a range
 * of weight s is within s / 2 of one end. That limits the change in its gain to s, and in the
 * norm of its deviations D (see criteria.h) to s / sqrt(2). */
INLINE NarrowFloats estimate_multiclass_bound(ScreenedSplit start, ScreenedSplit end,
                                              float error)
{
    const NarrowFloats range_weight = end.weight - start.weight + error;
    const NarrowFloats start_product = start.weight * (1 - start.weight),
                       end_product = end.weight * (1 - end.weight);
    const NarrowFloats max_norm =
        narrow_sqrt(narrow_max((start.gain + error) * (start_product + error),
                               (end.gain + error) * (end_product + error))) +
        range_weight * (float)M_SQRT1_2;
    const NarrowFloats min_product =
        narrow_max(narrow_min(start_product, end_product) - error, (NarrowFloats){0} + 1e-30f);
    return narrow_min(max_norm * max_norm * estimate_reciprocal(min_product),
                      narrow_max(start.gain, end.gain) + range_weight);
}

/* As estimate_binary_bounds. The gain is computed from sums of squares, which have no
 * cancellation, and for one class at a time, which keeps its sums in registers. */
INLINE NarrowFloats estimate_multiclass_bounds(int length, const ScreenedLanes lanes,
                                               NarrowFloats *restrict bounds)
{
    struct {
        NarrowFloats weight, left_squares, right_squares;
    } sums[MAX_BIN_COUNT + 1]; /* at the start, and then at the end of each range */
    const int class_count = lanes.state->active.weight_count,
              range_count = (lanes.bin_count + length - 1) / length;
    float node_squares = 0;
    memset(sums, 0, (range_count + 1) * sizeof *sums);
    for (int k = 0; k < class_count; k++) {
        ScreenedChannel channel = get_screened_channel(&lanes, k);
        NarrowFloats left = add_screened_bins(&channel, 0, lanes.missing_go_to_left);
        node_squares += channel.total * channel.total;
        for (int i = 0, bin = 1;; i++, bin += length) {
            const NarrowFloats right = channel.total - left;
            sums[i].weight += left;
            sums[i].left_squares += left * left;
            sums[i].right_squares += right * right;
            if (i == range_count)
                break;
            left = add_screened_bins(&channel, bin, clip_range(length, bin, lanes.bin_count));
        }
    }
    const float padding = PADDING * class_count;
    NarrowFloats best = {0};
    ScreenedSplit start = {};
    for (int i = 0; i <= range_count; i++) {
        const NarrowFloats gain = sums[i].left_squares / (sums[i].weight + padding) +
                                  sums[i].right_squares / (1 - sums[i].weight + padding) -
                                  node_squares;
        const ScreenedSplit end = {restore_order(sums[i].weight), restore_order(gain)};
        if (i) {
            const int interior_mask = get_interior_mask(length, &lanes, i);
            best = narrow_max(best, end.gain);
            bounds[i - 1] = end.gain;
            if (interior_mask)
                bounds[i - 1] = select_lanes(
                    interior_mask,
                    estimate_multiclass_bound(start, end, SCREENING_ERROR / 2 * class_count),
                    end.gain);
        }
        start = end;
    }
    return best;
}

/* As estimate_binary_bounds, with compute_squared_error_bound's terms. A child may be too small
 * for an absolute limit on the error of a gain, so the deviations carry their own. */
INLINE NarrowFloats estimate_regression_bounds(int length, const ScreenedLanes lanes,
                                               NarrowFloats *bounds)
{
    ScreenedChannel positive = get_screened_channel(&lanes, POSITIVE_RESIDUAL),
                    negative = get_screened_channel(&lanes, NEGATIVE_RESIDUAL),
                    counts = get_screened_channel(&lanes, 2);
    const float mean = lanes.state->baseline,
                error = SCREENING_ERROR * (positive.total + negative.total);
    const NarrowFloats ones = (NarrowFloats){0} + 1;
    NarrowFloats best = {0},
                 start_positive = add_screened_bins(&positive, 0, lanes.missing_go_to_left),
                 start_negative = add_screened_bins(&negative, 0, lanes.missing_go_to_left),
                 start_count = add_screened_bins(&counts, 0, lanes.missing_go_to_left);
    for (int bin = 1; bin <= lanes.bin_count; bin += length) {
        const int size = clip_range(length, bin, lanes.bin_count);
        const NarrowFloats end_positive = add_screened_bins(&positive, bin, size),
                           end_negative = add_screened_bins(&negative, bin, size),
                           end_count = add_screened_bins(&counts, bin, size);
        const NarrowFloats end_offset = mean * end_count,
                           deviation = narrow_abs(end_positive - end_negative - end_offset);
        const NarrowFloats inverse = estimate_reciprocal(
            narrow_max(end_count * (counts.total - end_count), ones * (counts.total - 1)));
        const NarrowFloats low = narrow_max(deviation - error, (NarrowFloats){0});
        best = narrow_max(best, low * low * inverse);
        NarrowFloats bound = restore_order((deviation + error) * (deviation + error) * inverse);
        const int interior_mask = get_interior_mask(length, &lanes, bin);
        if (interior_mask) {
            const NarrowFloats start_offset = mean * start_count, first_count = start_count + 1;
            const NarrowFloats high =
                error +
                narrow_max(end_positive - start_negative - narrow_min(start_offset, end_offset),
                           end_negative - start_positive +
                               narrow_max(start_offset, end_offset));
            const NarrowFloats start_inverse = estimate_reciprocal(narrow_max(
                first_count * (counts.total - first_count), ones * (counts.total - 1)));
            bound = select_lanes(
                interior_mask, restore_order(high * high * narrow_max(start_inverse, inverse)),
                bound);
        }
        *bounds++ = bound;
        start_positive = end_positive, start_negative = end_negative, start_count = end_count;
    }
    return restore_order(best);
}

INLINE NarrowFloats estimate_bounds(int length, const ScreenedLanes lanes, NarrowFloats *bounds)
{
    if (lanes.state->criterion == SQUARED_ERROR)
        return estimate_regression_bounds(length, lanes, bounds);
    return lanes.state->active.weight_count == 2
               ? estimate_binary_bounds(length, lanes, bounds)
               : estimate_multiclass_bounds(length, lanes, bounds);
}

INLINE int can_screen(CriterionVariant variant, const CriterionState *state,
                      const FeatureGroup *group, double best_gain)
{
    enum { MIN_BIN_COUNT = 6 };
    if (group->bin_count < MIN_BIN_COUNT || (variant.is_constrained && !(best_gain > 0)))
        return 0;
    if (variant.criterion == SQUARED_ERROR)
        return state->weight < 0x1p24; /* so that sample counts are exact */
    /* In a nearly pure node, every gain is within the error. */
    return (variant.criterion == BINARY_GINI || variant.criterion == GINI) &&
           state->impurity > 100 * SCREENING_ERROR * variant.weight_count;
}

/* Ranges of `length` bins, in ascending order. */
typedef struct {
    int count, length;
    struct {
        uint8_t first_bin, lanes; /* bit l is set if feature l is a candidate */
    } items[MAX_BIN_COUNT];
} CandidateRanges;

/* Lists the ranges in which NARROW_WIDTH features, from `first_lane`, may have a split that
 * reaches `best_gain`. That is as in evaluate_boundaries. */
static void screen_bins(const CriterionState *state, const FeatureGroup *group, int first_lane,
                        int missing_go_to_left, const int64_t *histogram, double best_gain,
                        CandidateRanges *ranges)
{
    enum { MAX_RANGE_LENGTH = 8 };
    const int bin_count = group->bin_count, class_count = state->active.weight_count;
    const ScreenedLanes lanes = {state,
                                 histogram + group->histogram_offset + first_lane,
                                 group->interior_masks,
                                 first_lane,
                                 bin_count,
                                 missing_go_to_left};
    /* A bound grows with the square of its range. */
    const double max_length =
        best_gain > 0 ? sqrt(best_gain) * bin_count / (10 * state->impurity) : 0;
    const int length = max_length < 2                  ? 1
                       : max_length < MAX_RANGE_LENGTH ? max_length
                                                       : MAX_RANGE_LENGTH;
    NarrowFloats bounds[MAX_BIN_COUNT];
    NarrowFloats gains = length == 1 ? estimate_bounds(1, lanes, bounds)
                                     : estimate_bounds(length, lanes, bounds);
    if (state->is_constrained) /* those splits may be infeasible */
        gains = (NarrowFloats){0};

    float best = best_gain;
    for (int lane = 0; lane < NARROW_WIDTH && first_lane + lane < group->lane_count; lane++)
        best = gains[lane] > best ? gains[lane] : best;
    if (best == best)
        gains = (NarrowFloats){0} + best;
    const NarrowFloats thresholds =
        gains * (1 - 2 * RECIPROCAL_ERROR) - SCREENING_ERROR * class_count;
    const unsigned used_lanes = (1 << group->lane_count) - 1;
    int count = 0;
    for (int bin = 1, range = 0; bin <= bin_count; bin += length, range++) {
        const unsigned candidates =
            narrow_to_bits(bounds[range] >= thresholds) << first_lane & used_lanes;
        ranges->items[count].first_bin = bin;
        ranges->items[count].lanes = candidates;
        count += candidates != 0;
    }
    ranges->count = count, ranges->length = length;
}
