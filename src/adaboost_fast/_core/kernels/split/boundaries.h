/* Evaluates the splits at bin boundaries, with one feature per lane. */

/* Returns the maximum number of vectors in a split: its channels and its cached terms. */
INLINE int get_split_size(CriterionVariant variant) { return 2 * variant.channel_count; }

/* A position in the bins of VECTOR_WIDTH features: the quantized and the normalized left
 * sums at the start and the end of the current range. */
typedef struct {
    const int64_t *histogram;
    Int64Vector *start_sums, *end_sums;
    Float64Vector *start, *end;
    Float64Vector start_weight, end_weight;
} PrefixSumCursor;

/* Few channels stay in registers. */
INLINE int has_few_channels(CriterionVariant variant)
{
    return variant.criterion == BINARY_GINI || variant.criterion == SQUARED_ERROR;
}

/* Sets the current range to [first_bin, end_bin), and returns the gain at its end. */
INLINE Float64Vector evaluate_next_range(CriterionVariant variant, const CriterionState *state,
                                         PrefixSumCursor *cursor, int first_bin, int end_bin)
{
    for (int c = 0; c < variant.channel_count; c++) {
        const int64_t *const channel =
            cursor->histogram + state->active.channels[c] * state->channel_stride;
        Int64Vector total = cursor->start_sums[c];
        for (int bin = first_bin; bin < end_bin; bin++)
            total += *(const Int64Vector *)(channel + bin * LANES);
        cursor->end_sums[c] = total;
        cursor->end[c] = to_float64(total) * state->units[c];
        cursor->end_weight = add_channel_weight(variant, c, cursor->end_weight, cursor->end[c]);
    }
    cache_terms(variant, state, cursor->end, cursor->end_weight);
    return compute_gain(variant, state, cursor->end, cursor->end_weight);
}

INLINE void advance_cursor(CriterionVariant variant, PrefixSumCursor *cursor)
{
    cursor->start_weight = cursor->end_weight;
    if (has_few_channels(variant)) {
        for (int c = 0; c < variant.channel_count; c++) {
            cursor->start_sums[c] = cursor->end_sums[c];
            cursor->start[c] = cursor->end[c];
        }
    } else {
        *cursor = (PrefixSumCursor){cursor->histogram, cursor->end_sums, cursor->start_sums,
                                    cursor->end,       cursor->start,    cursor->end_weight};
    }
}

/* The results of one pass over VECTOR_WIDTH features, with missing values on one side. */
typedef struct {
    const FeatureGroup *group;
    int lane, missing_go_to_left;
    double pruning_threshold;
    Float64Vector best_gains, best_bins, max_bounds;
    double *bounds;
    uint8_t *bounded_lanes;
} LanePass;

INLINE Float64Vector compute_range_bound(CriterionVariant variant, const CriterionState *state,
                                         const PrefixSumCursor *cursor)
{
    return compute_gain_bound(variant, state, cursor->start, cursor->end, cursor->start_weight,
                              cursor->end_weight);
}

/* Evaluates each bin of [bin, end_bin), which must start at the cursor. */
INLINE void evaluate_bins(CriterionVariant variant, const CriterionState *restrict state,
                          PrefixSumCursor *cursor, int bin, int end_bin, LanePass *pass)
{
    for (; bin < end_bin; bin++) {
        const Float64Vector gain = evaluate_next_range(variant, state, cursor, bin, bin + 1);
        const Mask improves = vector_greater(gain - state->tolerance, pass->best_gains);
        pass->best_gains = vector_select(improves, gain, pass->best_gains);
        pass->best_bins = vector_select(
            improves, broadcast(pass->missing_go_to_left * (MAX_BIN_COUNT + 1) + bin),
            pass->best_bins);

        const unsigned interior_mask =
            pass->group->interior_masks[bin] >> pass->lane & ((1 << VECTOR_WIDTH) - 1);
        if (interior_mask) {
            Float64Vector bound = compute_range_bound(variant, state, cursor);
            const Mask is_candidate =
                mask_from_bits(interior_mask) &
                can_interior_improve(variant, cursor->start, cursor->end) &
                vector_less_equal(broadcast(pass->pruning_threshold), bound);
            bound = vector_select(is_candidate, bound, NO_GAIN);
            pass->max_bounds = vector_max(pass->max_bounds, bound);
            if (pass->missing_go_to_left)
                bound = vector_select(mask_from_bits(pass->bounded_lanes[bin] >> pass->lane),
                                      vector_max(bound, VECTOR_AT(pass->bounds, bin * LANES)),
                                      bound);
            VECTOR_AT(pass->bounds, bin * LANES) = bound;
            pass->bounded_lanes[bin] |= mask_to_bits(is_candidate) << pass->lane;
        }
        advance_cursor(variant, cursor);
    }
}

INLINE void evaluate_candidate_ranges(CriterionVariant variant, const CriterionState *state,
                                      PrefixSumCursor *cursor, const CandidateRanges *ranges,
                                      LanePass *pass)
{
    const int bin_count = pass->group->bin_count;
    for (int index = 0, end_bin = 1; index < ranges->count; index++) {
        if (!(ranges->items[index].lanes >> pass->lane & ((1 << VECTOR_WIDTH) - 1)))
            continue;
        const int bin = ranges->items[index].first_bin;
        if (bin > end_bin) {
            evaluate_next_range(variant, state, cursor, end_bin, bin);
            advance_cursor(variant, cursor);
        }
        end_bin = bin + ranges->length <= bin_count ? bin + ranges->length : bin_count + 1;
        evaluate_bins(variant, state, cursor, bin, end_bin, pass);
    }
}

/* Skips each `skip_length` bins in which no gain can reach the threshold, unless that is 0. */
INLINE void evaluate_all_ranges(CriterionVariant variant, const CriterionState *state,
                                PrefixSumCursor *cursor, int skip_length, LanePass *pass)
{
    for (int bin = 1, end_bin, bin_count = pass->group->bin_count; bin <= bin_count;
         bin = end_bin) {
        end_bin =
            skip_length && bin + skip_length <= bin_count ? bin + skip_length : bin_count + 1;
        if (skip_length) {
            const Float64Vector gain =
                evaluate_next_range(variant, state, cursor, bin, end_bin);
            const Float64Vector bound =
                vector_max(gain, compute_range_bound(variant, state, cursor));
            if (!mask_to_bits(vector_less_equal(broadcast(pass->pruning_threshold), bound))) {
                advance_cursor(variant, cursor);
                continue;
            }
        }
        evaluate_bins(variant, state, cursor, bin, end_bin, pass);
    }
}

/* Returns how many bins one bound is likely to prune, since a bound grows with the square of
 * its range; or 0 if they are too few to save time. */
INLINE int estimate_skip_length(double best_gain, int bin_count)
{
    return best_gain * bin_count * bin_count >= 12 * 12 ? sqrt(best_gain) * bin_count / 3 : 0;
}

/* Runs one LanePass, over `ranges` unless that is NULL. */
INLINE void evaluate_lanes(CriterionVariant variant, const CriterionState *restrict state,
                           const FeatureGroup *group, int lane, int missing_go_to_left,
                           const int64_t *histogram, double *restrict bounds, double best_gain,
                           const CandidateRanges *ranges, BoundarySplits *restrict splits,
                           void *scratch)
{
    Int64Vector register_sums[2][3];
    Float64Vector register_splits[2][3];
    PrefixSumCursor cursor = {histogram + group->histogram_offset + lane, register_sums[0],
                              register_sums[1], register_splits[0], register_splits[1]};
    if (!has_few_channels(variant)) {
        cursor.start_sums = scratch;
        cursor.end_sums = cursor.start_sums + variant.channel_count;
        cursor.start = (Float64Vector *)cursor.end_sums + variant.channel_count;
        cursor.end = cursor.start + get_split_size(variant);
    }
    for (int c = 0; c < variant.channel_count; c++)
        cursor.start_sums[c] = (Int64Vector){0};
    evaluate_next_range(variant, state, &cursor, 0, missing_go_to_left);
    advance_cursor(variant, &cursor);

    const double threshold = compute_pruning_threshold(state, best_gain);
    LanePass pass = {group,
                     lane,
                     missing_go_to_left,
                     threshold > -1e300 ? threshold : -1e300, /* finite, and never NaN */
                     missing_go_to_left ? VECTOR_AT(splits->gains, lane) : NO_GAIN,
                     missing_go_to_left ? VECTOR_AT(splits->bins, lane) : ZERO,
                     missing_go_to_left ? VECTOR_AT(splits->interior_bounds, lane) : NO_GAIN,
                     bounds + group->histogram_offset + lane,
                     splits->bounded_lanes};
    if (ranges)
        evaluate_candidate_ranges(variant, state, &cursor, ranges, &pass);
    else
        evaluate_all_ranges(variant, state, &cursor,
                            estimate_skip_length(best_gain, group->bin_count), &pass);
    VECTOR_AT(splits->gains, lane) = pass.best_gains;
    VECTOR_AT(splits->bins, lane) = pass.best_bins;
    VECTOR_AT(splits->interior_bounds, lane) = pass.max_bounds;
}

INLINE void evaluate_group(CriterionVariant variant, const CriterionState *state,
                           const FeatureGroup *group, const int64_t *histogram, double *bounds,
                           double best_gain, BoundarySplits *splits, void *scratch)
{
    const int is_screened = can_screen(variant, state, group, best_gain);
    CandidateRanges ranges[2];
    memset(splits->bounded_lanes, 0, group->bin_count + 1);
    for (int lane = 0; lane < group->lane_count; lane += VECTOR_WIDTH)
        for (int missing_go_to_left = 0; missing_go_to_left <= group->has_missing_values;
             missing_go_to_left++) {
            if (is_screened && lane % NARROW_WIDTH == 0)
                screen_bins(state, group, lane, missing_go_to_left, histogram, best_gain,
                            ranges + missing_go_to_left);
            evaluate_lanes(variant, state, group, lane, missing_go_to_left, histogram, bounds,
                           best_gain, is_screened ? ranges + missing_go_to_left : NULL, splits,
                           scratch);
            for (int index = lane; index < lane + VECTOR_WIDTH && index < group->lane_count;
                 index++)
                best_gain = splits->gains[index] > best_gain ? splits->gains[index] : best_gain;
        }
}

/* Finds each feature's best boundary split, and writes to `bounds` an upper bound on the
 * splits inside each bin of several values. It may omit splits that lose to `best_gain`, a
 * gain that the node is known to have, or to the group's other features. If `best_gain` is
 * NaN, it omits none. */
static void evaluate_boundaries(const CriterionState *state, const FeatureGroup *group,
                                const int64_t *histogram, double *bounds, double best_gain,
                                BoundarySplits *splits, void *scratch)
{
    DISPATCH_CRITERION(state, evaluate_group, group, histogram, bounds, best_gain, splits,
                       scratch);
}

INLINE void bound_stored_rows(CriterionVariant variant, const CriterionState *state,
                              const FeatureGroup *group, const int64_t *histogram,
                              double pruning_threshold, int *can_improve, void *scratch)
{
    Float64Vector register_splits[2][3];
    Float64Vector *const empty = has_few_channels(variant) ? register_splits[0] : scratch;
    Float64Vector *const stored =
        has_few_channels(variant) ? register_splits[1] : empty + get_split_size(variant);
    for (int c = 0; c < variant.channel_count; c++)
        empty[c] = ZERO;
    cache_terms(variant, state, empty, ZERO);
    for (int lane = 0; lane < group->lane_count; lane += VECTOR_WIDTH) {
        const Int64Vector default_bins = *(const Int64Vector *)(group->default_bins + lane);
        Float64Vector weight = ZERO;
        for (int c = 0; c < variant.channel_count; c++) {
            const int64_t *channel = histogram +
                                     state->active.channels[c] * state->channel_stride +
                                     group->histogram_offset + lane;
            Int64Vector total = {0};
            for (int64_t bin = 0; bin <= group->bin_count; bin++)
                total += *(const Int64Vector *)(channel + bin * LANES) &
                         (Int64Vector)(default_bins != bin);
            stored[c] = to_float64(total) * state->units[c];
            weight = add_channel_weight(variant, c, weight, stored[c]);
        }
        cache_terms(variant, state, stored, weight);
        const Float64Vector bound =
            vector_max(compute_gain(variant, state, stored, weight),
                       compute_gain_bound(variant, state, empty, stored, ZERO, weight));
        *can_improve |= mask_to_bits(vector_less_equal(broadcast(pruning_threshold), bound));
    }
}

/* Whether any split of a sparse group can reach `best_gain`. One child of each split has only
 * stored rows, and in most features their weight is too low. */
static int can_sparse_group_improve(const CriterionState *state, const FeatureGroup *group,
                                    const int64_t *histogram, double best_gain, void *scratch)
{
    int can_improve = 0;
    DISPATCH_CRITERION(state, bound_stored_rows, group, histogram,
                       compute_pruning_threshold(state, best_gain), &can_improve, scratch);
    return can_improve;
}
