"""The best split of a categorical feature, and its expected gain on unseen rows.

The best subset of many categories has a large gain even on pure noise, and would beat
every real split. The gain of a discounted feature is therefore multiplied by
`compute_discount`, which is 0 or less for noise and near 1 for well-known categories.

`position` is an index among the node's active channels. `squared_weights` comes from
`compute_squared_weights`, and is read only for a discounted feature.
"""
from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from ..data._sorted_feature cimport get_bin_stride
from ..histogram._node_histogram cimport is_bin_occupied
from ..kernels._histogram cimport NEGATIVE_RESIDUAL, POSITIVE_RESIDUAL, Quantizer
from ..kernels._samples cimport count_rows_below
from ..kernels._split cimport GINI, SQUARED_ERROR, CriterionState, make_category_key
from ..runtime._dispatch cimport get_kernels
from ..runtime._sort cimport sort_keys
from ._node_context cimport has_all_rows

cdef enum:
    MAX_ORDERED_CLASS_COUNT = 8
    # A long tail of small categories would discount a strong effect of the large ones,
    # so a second ordering treats those under this effective row count as average.
    MIN_LARGE_ROW_COUNT = 20
    # Rows of prior evidence that the categories explain no variance. Without it, a
    # node whose categories are pure by chance would have no discount.
    PRIOR_ROW_COUNT = 16
    PRIOR_ROWS_PER_CATEGORY = 2

# Between-category variance of the target, relative to its variance in the node, or of
# one class's indicator. Index 0 covers all categories, and index 1 the large ones.
ctypedef struct BetweenVariance:
    double variance[2]
    int64_t category_count[2]


cdef SplitCandidate find_categorical_split(
    const NodeContext* node, const FeatureHistogram* histogram,
    const double* squared_weights, double min_gain, ThreadWorkspace* workspace,
) noexcept nogil:
    """With two classes, or a target, the best subset is a prefix of the categories in
    order of their class fraction or mean (Fisher 1958; Breiman et al. 1984). With more
    classes, try that order for each of the largest classes against the rest.

    Orderings whose discounted gain is below `min_gain` may be skipped."""
    cdef const CriterionState* state = &node.criterion
    cdef int32_t position, large_only, class_count = state.active.weight_count
    cdef double discount, bound
    cdef BetweenVariance between
    cdef SplitCandidate best = make_empty_candidate()
    for position in range(1 if class_count == 2 else class_count):
        if not is_among_largest_classes(state, position):
            continue
        if not histogram.feature.is_discounted:
            scan_ordering(node, histogram, NULL, 2 * position, 1, &best, workspace)
            continue
        between = compute_between_variance(
            node, histogram, position, compute_min_large_weight(state, squared_weights)
        )
        bound = get_bound_factor(state) * between.variance[0]
        for large_only in range(
            1 + (between.category_count[1] < between.category_count[0])
        ):
            # The small categories together, or else the mean, take a degree of freedom.
            discount = compute_discount(
                state, squared_weights, position, between.variance[large_only],
                between.category_count[large_only] - 1 + large_only,
            )
            if discount > 0 and discount * bound >= min_gain:
                scan_ordering(
                    node, histogram, squared_weights, 2 * position + large_only,
                    discount, &best, workspace,
                )
    return best


cdef inline SplitCandidate make_empty_candidate() noexcept nogil:
    cdef SplitCandidate candidate
    candidate.gain, candidate.missing_go_to_left = -INFINITY, False
    candidate.ordering = candidate.rank = 0
    candidate.last_left_row = candidate.first_right_row = 0
    return candidate


cdef void scan_ordering(
    const NodeContext* node, const FeatureHistogram* histogram,
    const double* squared_weights, int32_t ordering, double discount,
    SplitCandidate* best, ThreadWorkspace* workspace,
) noexcept nogil:
    cdef SplitCandidate candidate = make_empty_candidate()
    cdef uint32_t count = sort_categories(
        node, histogram, squared_weights, ordering, workspace.keys
    )
    get_kernels().split.scan_categories(
        &node.criterion, node.histogram.sums + histogram.offset,
        get_bin_stride(histogram.feature), workspace.keys, count, ordering, &candidate,
        workspace.kernel_scratch,
    )
    candidate.gain *= discount
    if candidate.gain > best.gain + node.criterion.tolerance:
        best[0] = candidate


cdef bint is_among_largest_classes(
    const CriterionState* state, int32_t position
) noexcept nogil:
    cdef int32_t other, rank = 0
    if state.active.weight_count <= MAX_ORDERED_CLASS_COUNT:
        return True
    for other in range(state.active.weight_count):
        rank += (
            state.totals[other] >= state.totals[position] if other < position
            else state.totals[other] > state.totals[position]
        )
    return rank < MAX_ORDERED_CLASS_COUNT


cdef inline (double, double) get_category_sums(
    const NodeContext* node, int64_t offset, int32_t position
) noexcept nogil:
    """Return a category's weight in one class and in the other classes; or, in
    regression, its sum of residuals and its sample count."""
    cdef const CriterionState* state = &node.criterion
    cdef const int64_t* sums = node.histogram.sums + offset
    cdef const int32_t* channels = state.active.channels
    cdef int64_t stride = state.channel_stride
    cdef double rest = 0
    cdef int32_t other
    if state.criterion == SQUARED_ERROR:
        return (
            sums[POSITIVE_RESIDUAL * stride] - sums[NEGATIVE_RESIDUAL * stride],
            sums[node.histogram.shape.count_channel * stride],
        )
    for other in range(state.active.weight_count):
        if other != position:
            rest += sums[channels[other] * stride] * state.units[other]
    return sums[channels[position] * stride] * state.units[position], rest


cdef uint32_t sort_categories(
    const NodeContext* node, const FeatureHistogram* histogram,
    const double* squared_weights, int32_t ordering, uint64_t* keys,
) noexcept nogil:
    """Write sorted `keys` for the node's categories, the missing value among them, and
    return their count. `ordering` is twice the position of the class whose fraction
    orders them, plus 1 if small categories count as average."""
    cdef const CriterionState* state = &node.criterion
    cdef bint is_regression = state.criterion == SQUARED_ERROR
    cdef int64_t bin, stride = get_bin_stride(histogram.feature)
    cdef int32_t position = ordering // 2
    cdef uint32_t count = 0
    cdef double part, rest, min_weight = 0
    cdef double average = (
        state.baseline / state.units[POSITIVE_RESIDUAL] if is_regression
        else state.totals[position] / (state.weight - state.totals[position])
    )
    if ordering % 2:
        min_weight = compute_min_large_weight(state, squared_weights)
    for bin in range(histogram.bin_count + 1):
        part, rest = get_category_sums(node, histogram.offset + bin * stride, position)
        if not (part or rest):
            continue
        if (rest if is_regression else part + rest) < min_weight:
            part, rest = average, 1
        # Odds keep their precision near a fraction of 1, where they reach +inf.
        keys[count] = make_category_key(part / rest, bin)
        count += 1
    sort_keys(keys, count)
    return count


cdef double compute_min_large_weight(
    const CriterionState* state, const double* squared_weights
) noexcept nogil:
    """Return the weight of MIN_LARGE_ROW_COUNT effective rows."""
    cdef double row_weight = 0
    cdef int32_t position
    if state.criterion == SQUARED_ERROR:
        return MIN_LARGE_ROW_COUNT
    for position in range(state.active.weight_count):
        row_weight += squared_weights[position]
    return MIN_LARGE_ROW_COUNT * row_weight


cdef BetweenVariance compute_between_variance(
    const NodeContext* node, const FeatureHistogram* histogram, int32_t position,
    double min_large_weight,
) noexcept nogil:
    cdef const CriterionState* state = &node.criterion
    cdef int64_t bin, offset, count = 0, large_count = 0
    cdef int64_t stride = get_bin_stride(histogram.feature)
    cdef double part, weight, deviation, term, total = 0, large_total = 0
    for bin in range(histogram.bin_count + 1):
        offset = histogram.offset + bin * stride
        if not is_bin_occupied(&node.histogram, offset):
            continue
        part, weight = get_category_sums(node, offset, position)
        if state.criterion == SQUARED_ERROR:
            deviation = part * state.units[POSITIVE_RESIDUAL] - state.baseline * weight
        else:
            weight += part
            deviation = part - state.totals[position] * weight
        term = deviation * deviation / weight
        total += term
        count += 1
        large_total += term * (weight >= min_large_weight)
        large_count += weight >= min_large_weight
    return BetweenVariance(
        [total / state.weight, large_total / state.weight], [count, large_count]
    )


cdef inline double get_bound_factor(const CriterionState* state) noexcept nogil:
    """No binary split gains more than a leaf per category does, which is this multiple
    of one channel's between-category variance. It is infinite if none applies."""
    if state.criterion == SQUARED_ERROR:
        return 1
    return 2 if state.criterion == GINI and state.active.weight_count == 2 else INFINITY


cdef double compute_categorical_bound(
    const NodeContext* node, const FeatureHistogram* histogram
) noexcept nogil:
    """Return an upper bound on the gain, without a sort or a pass over the rows."""
    cdef double factor = get_bound_factor(&node.criterion)
    if factor == INFINITY:
        return factor
    return factor * compute_between_variance(node, histogram, 0, 0).variance[0]


cdef double compute_discount(
    const CriterionState* state, const double* squared_weights, int32_t position,
    double explained, int64_t degrees_of_freedom,
) noexcept nogil:
    """Return the gain on unseen rows, as a fraction of the gain on the node's own.

    Of the `explained` variance, a part `noise` is sampling error. Fitting that part
    gains nothing on new rows, and adds as much error again: hence 1 - 2 noise /
    explained, as in Mallows' Cp."""
    # The variance of the node's mean, relative to a row's: 1 / effective row count.
    cdef double mean_variance = squared_weights[0]
    cdef double fraction = state.totals[position], rest = 0, rest_squares = 0
    cdef int32_t other
    if state.criterion != SQUARED_ERROR:
        for other in range(state.active.weight_count):
            if other != position:
                rest += state.totals[other]
                rest_squares += squared_weights[other]
        explained /= fraction * rest
        # A class of low-weight rows does not make the node's other rows more numerous.
        mean_variance = max(
            squared_weights[position] * rest / fraction
            + rest_squares * fraction / rest,
            squared_weights[position] + rest_squares,
        )
    cdef double noise = degrees_of_freedom * mean_variance
    cdef double prior = (
        PRIOR_ROW_COUNT + PRIOR_ROWS_PER_CATEGORY * degrees_of_freedom
    ) * mean_variance
    if not noise < min(explained, 1.0):
        return 0
    # Only the variance within the categories causes sampling error.
    noise *= (1 - explained + prior) / (1 - noise + prior)
    return 1 - 2 * noise / explained


cdef void compute_squared_weights(
    const NodeContext* node, double* squared_weights
) noexcept nogil:
    """Write each active class's sum of squared row weights, in a node of weight 1. In
    regression, write the sum of squares of weight times standard score."""
    cdef const CriterionState* state = &node.criterion
    cdef const Quantizer* quantizer = &node.histogram.quantizer
    cdef const double* weights = quantizer.samples.weights
    cdef const uint32_t* rows = node.rows
    cdef int64_t count, remaining_count = node.row_count
    cdef int32_t position, label
    cdef uint32_t row
    cdef double scale, value, total = 0
    if state.criterion == SQUARED_ERROR:
        scale = quantizer.multipliers[0] * state.units[POSITIVE_RESIDUAL]
        for row in rows[:node.row_count]:
            value = (quantizer.samples.targets[row] - quantizer.center) * scale
            value = (value - state.baseline) * quantizer.samples.sample_counts[row]
            total += value * value
        squared_weights[0] = total / (state.weight * state.weight)
        return
    for position in range(state.active.weight_count):
        label = state.active.channels[position]
        count = count_rows_below(
            rows, remaining_count, quantizer.samples.class_starts[label + 1]
        )
        if has_all_rows(node):  # so they are consecutive
            total = get_kernels().samples.sum_products(
                weights + rows[0], weights + rows[0], count
            )
        else:
            total = get_kernels().samples.sum_squares_at_rows(weights, rows, count)
        scale = quantizer.multipliers[label] * state.units[position]
        squared_weights[position] = total * scale * scale
        rows += count
        remaining_count -= count
