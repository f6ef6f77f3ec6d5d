/* For each criterion: the gain of a split, and an upper bound on the gain of every split in a
 * range of sorted rows. Lanes hold independent splits.
 *
 * A split is given by its left sums, one vector per active channel, normalized to a node of
 * weight 1. A range is given by the splits at its `start` and its `end`. Every split inside
 * has start[k] <= left[k] <= end[k], so the maximum gain over that box bounds them all: a
 * range whose bound is below a known gain can be pruned. */

/* A criterion and its channel counts, as compile-time constants where that is faster. */
typedef enum { BINARY_GINI = SQUARED_ERROR + 1 } SpecialCriterion;
typedef struct {
    int criterion, weight_count, channel_count, is_constrained;
} CriterionVariant;

#define DISPATCH_CRITERION(state, function, ...)                                              \
    do {                                                                                      \
        const int k = (state)->active.weight_count, n = (state)->active.count;                \
        const int is_constrained = (state)->is_constrained;                                   \
        switch ((state)->criterion) {                                                         \
        case GINI:                                                                            \
            if (k == 2 && n == 2 && !is_constrained)                                          \
                function((CriterionVariant){BINARY_GINI, 2, 2, 0}, state, __VA_ARGS__);       \
            else if (k == 2)                                                                  \
                function((CriterionVariant){BINARY_GINI, 2, n, is_constrained}, state,        \
                         __VA_ARGS__);                                                        \
            else                                                                              \
                function((CriterionVariant){GINI, k, n, is_constrained}, state, __VA_ARGS__); \
            break;                                                                            \
        case ENTROPY:                                                                         \
            function((CriterionVariant){ENTROPY, k, n, is_constrained}, state, __VA_ARGS__);  \
            break;                                                                            \
        case CLASSIFICATION_ERROR:                                                            \
            function((CriterionVariant){CLASSIFICATION_ERROR, k, n, is_constrained}, state,   \
                     __VA_ARGS__);                                                            \
            break;                                                                            \
        case SQUARED_ERROR:                                                                   \
            function((CriterionVariant){SQUARED_ERROR, 2, 3, is_constrained}, state,          \
                     __VA_ARGS__);                                                            \
        }                                                                                     \
    } while (0)

#define NO_GAIN broadcast(-INFINITY)
#define TINY broadcast(1e-300)

/* Accumulates a split's left weight. Call it for each channel in order. */
INLINE Float64Vector add_channel_weight(CriterionVariant variant, int channel,
                                        Float64Vector weight, Float64Vector left)
{
    if (variant.criterion == SQUARED_ERROR || channel == 0)
        return left;
    if (channel < variant.weight_count)
        weight += left;
    return weight;
}

/* ---- Gini, two classes ---- */

INLINE Float64Vector compute_binary_gini_gain(const CriterionState *state, Float64Vector left0,
                                              Float64Vector left1)
{
    const Float64Vector right0 = state->totals[0] - left0, right1 = state->totals[1] - left1;
    const Float64Vector cross = left0 * right1 - left1 * right0;
    return 2 * cross * cross / vector_max((left0 + left1) * (right0 + right1), TINY);
}

/* The gain is convex, and where it decreases with one class it increases with the other, so
 * its maximum is at a corner that has all of one class and none of the other. */
INLINE Float64Vector compute_binary_gini_bound(const CriterionState *state,
                                               const Float64Vector *start,
                                               const Float64Vector *end)
{
    return vector_max(compute_binary_gini_gain(state, end[0], start[1]),
                      compute_binary_gini_gain(state, start[0], end[1]));
}

/* ---- Gini: N / (L R), where N = sum(D_k^2) and D_k = left[k] - totals[k] L. The gain and
 * C = sum(totals[k] D_k) are cached after the channels. ---- */

INLINE void cache_gini_terms(CriterionVariant variant, const CriterionState *state,
                             Float64Vector *left, Float64Vector weight)
{
    Float64Vector squares = ZERO, weighted_deviation = ZERO;
    for (int k = 0; k < variant.weight_count; k++) {
        const Float64Vector deviation = left[k] - state->totals[k] * weight;
        squares += deviation * deviation;
        weighted_deviation += state->totals[k] * deviation;
    }
    left[variant.channel_count] = squares / vector_max(weight * (state->weight - weight), TINY);
    left[variant.channel_count + 1] = weighted_deviation;
}

/* Move a split of gain G past a weight s, of which x_k is in class k. Then
 *     (gain - G) L' R' = sum(x_k (2 D_k - 2 C - G (R - L))) + |x - totals s|^2 + G s^2.
 * The sum is largest if each x_k is 0 or the class's whole weight in the range. Each term of
 * the norm is largest with all of its class or all of the others. L' R' is concave, so its
 * minimum is at an end. Near an empty child this bound is useless, and N <= 2 min(L, R)^2
 * applies instead. */
INLINE Float64Vector compute_gini_bound(CriterionVariant variant, const CriterionState *state,
                                        const Float64Vector *start, const Float64Vector *end,
                                        Float64Vector start_weight, Float64Vector end_weight)
{
    const Float64Vector gain = start[variant.channel_count],
                        range_weight = end_weight - start_weight;
    const Float64Vector start_right_weight = state->weight - start_weight,
                        end_right_weight = state->weight - end_weight;
    const Float64Vector offset =
        start[variant.channel_count + 1] + 0.5 * gain * (start_right_weight - start_weight);
    Float64Vector linear_term = ZERO, quadratic_term = gain * range_weight * range_weight;
    for (int k = 0; k < variant.weight_count; k++) {
        const Float64Vector class_weight = end[k] - start[k];
        const Float64Vector deviation = start[k] - state->totals[k] * start_weight;
        const Float64Vector max_deviation =
            vector_max(class_weight, state->totals[k] * range_weight) -
            state->totals[k] * class_weight;
        linear_term += class_weight * vector_max(deviation - offset, ZERO);
        quadratic_term += max_deviation * max_deviation;
    }
    const Float64Vector min_product =
        vector_min(start_weight * start_right_weight, end_weight * end_right_weight);
    const Float64Vector max_ratio =
        vector_min(end_weight, start_right_weight) /
        vector_max(vector_max(start_weight, end_right_weight), TINY);
    const Float64Vector bound =
        gain + (2 * linear_term + quadratic_term) / vector_max(min_product, TINY);
    return vector_select(vector_greater(min_product, ZERO), vector_min(bound, 2 * max_ratio),
                         2 * max_ratio);
}

/* ---- Entropy, in nats: baseline + sum(g(left[k])) - g(L), where g sums x log x over both
 * children. g(left[k]) is cached after the channels. ---- */

INLINE Float64Vector sum_x_log_x(Float64Vector left, double total)
{
    const Float64Vector right = total - left;
    return left * vector_log(vector_max(left, TINY)) +
           right * vector_log(vector_max(right, TINY));
}

INLINE Float64Vector compute_entropy_gain(CriterionVariant variant, const CriterionState *state,
                                          const Float64Vector *left, Float64Vector weight)
{
    Float64Vector gain = state->baseline - sum_x_log_x(weight, state->weight);
    for (int k = 0; k < variant.weight_count; k++)
        gain += left[variant.channel_count + k];
    return gain;
}

/* g is convex: each class's term is below its chord, and -g(L) is below its tangent at the
 * midpoint. The remaining function is linear, so its maximum is at a corner. */
INLINE Float64Vector compute_entropy_bound(CriterionVariant variant,
                                           const CriterionState *state,
                                           const Float64Vector *start, const Float64Vector *end,
                                           Float64Vector start_weight, Float64Vector end_weight)
{
    const Float64Vector start_right_weight = state->weight - start_weight,
                        end_right_weight = state->weight - end_weight;
    const Float64Vector log_left =
        vector_log(vector_max(0.5 * (start_weight + end_weight), TINY));
    const Float64Vector log_right =
        vector_log(vector_max(0.5 * (start_right_weight + end_right_weight), TINY));
    Float64Vector bound =
        state->baseline - start_weight * log_left - start_right_weight * log_right;
    for (int k = 0; k < variant.weight_count; k++) {
        const int term = variant.channel_count + k;
        const Float64Vector tangent = (end[k] - start[k]) * (log_right - log_left);
        bound += vector_max(start[term], end[term] + tangent);
    }
    return bound;
}

/* ---- Classification error: the largest correct weight with a different class in each child,
 * minus the largest class weight. With start == end, it is the gain of that split. ---- */

INLINE Float64Vector compute_error_bound(CriterionVariant variant, const CriterionState *state,
                                         const Float64Vector *start, const Float64Vector *end)
{
    Float64Vector best = NO_GAIN, best_left = NO_GAIN, best_right = NO_GAIN;
    for (int k = 0; k < variant.weight_count; k++) {
        const Float64Vector right = state->totals[k] - start[k];
        best = vector_max(best, vector_max(end[k] + best_right, right + best_left));
        best_left = vector_max(best_left, end[k]);
        best_right = vector_max(best_right, right);
    }
    return best - state->baseline;
}

/* ---- Squared error: D^2 / (L R), where D sums target - mean on the left ---- */

INLINE Float64Vector compute_squared_error_gain(const CriterionState *state,
                                                const Float64Vector *left)
{
    const Float64Vector deviation =
        left[POSITIVE_RESIDUAL] - left[NEGATIVE_RESIDUAL] - state->baseline * left[2];
    return deviation * deviation / vector_max(left[2] * (state->weight - left[2]), TINY);
}

/* Each of D's three terms is monotonic, so D is between their extremes. An interior split is
 * at least one row from each end. */
INLINE Float64Vector compute_squared_error_bound(const CriterionState *state,
                                                 const Float64Vector *start,
                                                 const Float64Vector *end)
{
    const Float64Vector start_weight = start[2] + 1, end_weight = end[2] - 1;
    const Float64Vector start_offset = state->baseline * start_weight,
                        end_offset = state->baseline * end_weight;
    const Float64Vector max_positive = end[POSITIVE_RESIDUAL] - start[NEGATIVE_RESIDUAL] -
                                       vector_min(start_offset, end_offset);
    const Float64Vector max_negative = end[NEGATIVE_RESIDUAL] - start[POSITIVE_RESIDUAL] +
                                       vector_max(start_offset, end_offset);
    const Float64Vector max_deviation = vector_max(max_positive, max_negative);
    const Float64Vector min_product = vector_min(start_weight * (state->weight - start_weight),
                                                 end_weight * (state->weight - end_weight));
    return max_deviation * max_deviation / vector_max(min_product, TINY);
}

/* ---- Dispatch by criterion ---- */

/* Call this once the channels of `left` are set. */
INLINE void cache_terms(CriterionVariant variant, const CriterionState *state,
                        Float64Vector *left, Float64Vector weight)
{
    if (variant.criterion == GINI)
        cache_gini_terms(variant, state, left, weight);
    if (variant.criterion == ENTROPY)
        for (int k = 0; k < variant.weight_count; k++)
            left[variant.channel_count + k] = sum_x_log_x(left[k], state->totals[k]);
}

/* Whether `end` has a feasible left child, and `start` a feasible right child. */
INLINE Mask check_leaf_constraints(CriterionVariant variant, const CriterionState *state,
                                   const Float64Vector *start, const Float64Vector *end,
                                   Float64Vector start_weight, Float64Vector end_weight)
{
    Mask is_feasible = vector_greater(end_weight, ZERO) &
                       vector_greater(broadcast(state->weight), start_weight);
    if (!variant.is_constrained)
        return is_feasible;
    const Float64Vector min_weight_leaf = broadcast(state->min_weight_leaf),
                        min_samples_leaf = broadcast(state->min_samples_leaf);
    is_feasible &= vector_less_equal(min_weight_leaf, end_weight) &
                   vector_less_equal(min_weight_leaf, state->weight - start_weight);
    if (variant.channel_count > variant.weight_count) {
        const int counts = variant.weight_count;
        is_feasible &=
            vector_less_equal(min_samples_leaf, end[counts]) &
            vector_less_equal(min_samples_leaf, state->totals[counts] - start[counts]);
    }
    return is_feasible;
}

INLINE Float64Vector compute_gain(CriterionVariant variant, const CriterionState *state,
                                  const Float64Vector *left, Float64Vector weight)
{
    Float64Vector gain;
    switch (variant.criterion) {
    case BINARY_GINI: gain = compute_binary_gini_gain(state, left[0], left[1]); break;
    case GINI: gain = left[variant.channel_count]; break;
    case ENTROPY: gain = compute_entropy_gain(variant, state, left, weight); break;
    case CLASSIFICATION_ERROR:
        gain = vector_max(compute_error_bound(variant, state, left, left), ZERO);
        break;
    default: gain = compute_squared_error_gain(state, left);
    }
    return vector_select(check_leaf_constraints(variant, state, left, left, weight, weight),
                         gain, NO_GAIN);
}

INLINE Float64Vector compute_gain_bound(CriterionVariant variant, const CriterionState *state,
                                        const Float64Vector *start, const Float64Vector *end,
                                        Float64Vector start_weight, Float64Vector end_weight)
{
    Float64Vector bound;
    switch (variant.criterion) {
    case BINARY_GINI: bound = compute_binary_gini_bound(state, start, end); break;
    case GINI:
        bound = compute_gini_bound(variant, state, start, end, start_weight, end_weight);
        break;
    case ENTROPY:
        bound = compute_entropy_bound(variant, state, start, end, start_weight, end_weight);
        break;
    case CLASSIFICATION_ERROR: bound = compute_error_bound(variant, state, start, end); break;
    default: bound = compute_squared_error_bound(state, start, end);
    }
    return vector_select(
        check_leaf_constraints(variant, state, start, end, start_weight, end_weight), bound,
        NO_GAIN);
}

/* Whether a split inside a bin can beat both of its boundaries. That needs two rows and, as
 * gains are convex, two classes, unless a constraint excludes a boundary. */
INLINE Mask can_interior_improve(CriterionVariant variant, const Float64Vector *start,
                                 const Float64Vector *end)
{
    if (variant.channel_count > variant.weight_count)
        return vector_greater(end[variant.weight_count], start[variant.weight_count] + 1);
    Mask has_one_class = vector_greater(end[0], start[0]), has_two_classes = mask_from_bits(0);
    for (int k = 1; k < variant.weight_count; k++) {
        const Mask is_present = vector_greater(end[k], start[k]);
        has_two_classes |= has_one_class & is_present;
        has_one_class |= is_present;
    }
    return variant.is_constrained ? has_one_class : has_two_classes;
}
