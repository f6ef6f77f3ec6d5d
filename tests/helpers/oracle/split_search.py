"""Exhaustive searches for the highest gain of one feature in one node."""

from itertools import product

import numpy as np

from helpers.oracle.node_samples import NO_SPLIT, TARGETS, WEIGHT

# As in scikit-learn, no threshold separates two float32 values that are this close.
FEATURE_THRESHOLD = np.float32(1e-7)
MAX_ORDERED_CLASS_COUNT = 8
MAX_ENUMERATED_CATEGORY_COUNT = 10
# Constants of the discount, which the manual describes under "Categorical splits".
MIN_LARGE_CATEGORY_ROW_COUNT = 20
PRIOR_ROW_COUNT = 16
PRIOR_ROWS_PER_CATEGORY = 2


def compute_child_sums(statistics, can_split):
    """Return the left and right sums of a split after each row where `can_split`.

    The right sums are accumulated from the end, since a subtraction loses precision.
    """
    left = statistics.cumsum(axis=0)[:-1]
    right = statistics[::-1].cumsum(axis=0)[::-1][1:]
    return left[can_split], right[can_split]


def find_best_threshold_gain(samples, feature, use_float64):
    """Try every threshold, with the missing values in either child or on their own."""
    values, statistics = samples.X[:, feature], samples.statistics
    is_missing = np.isnan(values)
    order = np.argsort(values)[: (~is_missing).sum()]  # NaN sorts last
    sorted_values = values[order]
    lower_limits = sorted_values[:-1]
    if not use_float64:
        lower_limits = lower_limits.astype(np.float32) + FEATURE_THRESHOLD
    can_split = sorted_values[1:] > lower_limits
    left, right = compute_child_sums(statistics[order], can_split)
    missing = statistics[is_missing].sum(axis=0)
    return max(
        samples.compute_max_gain(left, right + missing),
        samples.compute_max_gain(left + missing, right),
        samples.compute_split_gain(is_missing) if is_missing.any() else NO_SPLIT,
    )


def sum_by_category(samples, feature):
    """Sum `statistics` per category in the node. Missing values are one category."""
    codes = np.nan_to_num(samples.X[:, feature], nan=-1)
    _, codes = np.unique(codes, return_inverse=True)
    sums = [np.bincount(codes, column) for column in samples.statistics.T]
    return np.column_stack(sums)


def find_best_prefix_gain(samples, category_sums, keys, split_ties=False):
    """Sort the categories by `keys`, and try each prefix as the left child."""
    order = keys.argsort(stable=True)
    can_split = (np.diff(keys[order]) > 1e-9) | split_ties
    left, right = compute_child_sums(category_sums[order], can_split)
    return samples.compute_max_gain(left, right)


def find_best_subset_gain(samples, feature):
    """Return the gain that a categorical split without a discount must reach.

    With two classes or in regression, and without leaf constraints, that is the gain
    of the best subset. Otherwise it is that of the best prefix of the categories,
    sorted by their mean target or by the probability of one of the largest classes.
    """
    category_sums = sum_by_category(samples, feature)
    target_sums = category_sums[:, TARGETS]
    target_sums = target_sums[:, target_sums.any(axis=0)]  # drops absent classes
    is_exact = (
        target_sums.shape[1] <= 2
        and samples.min_samples_leaf == 1
        and samples.min_weight_leaf == 0
    )
    if is_exact and len(category_sums) <= MAX_ENUMERATED_CATEGORY_COUNT:
        subsets = np.array(list(product([0, 1], repeat=len(category_sums))))
        left, right = subsets @ category_sums, (1 - subsets) @ category_sums
        return samples.compute_max_gain(left, right)

    # A class that ties with the largest excluded class may be excluded instead.
    rank = MAX_ORDERED_CLASS_COUNT + 1
    excluded_weight = np.sort(np.append(np.zeros(rank), target_sums.sum(axis=0)))[-rank]
    gains = [
        find_best_prefix_gain(
            samples, category_sums, sums / category_sums[:, WEIGHT], is_exact
        )
        for sums in target_sums.T
        if samples.is_regression or sums.sum() > excluded_weight * (1 + 1e-9)
    ]
    return max(gains, default=NO_SPLIT)


def evaluate_discounted_orderings(samples, feature):
    """Yield `(discount, best gain)` for each ordering of the categories.

    Each of the largest classes, or the regression target, gives two orderings: by the
    mean of every category, and with the small categories at the node's mean.
    """
    statistics, category_sums = samples.statistics, sum_by_category(samples, feature)
    weights, category_weights = statistics[:, WEIGHT], category_sums[:, WEIGHT]
    category_count = len(category_sums)
    # The reciprocal of the effective row count.
    row_weight = (
        1 / samples.sample_counts.sum() if samples.is_regression else weights @ weights
    )
    min_large_weight = MIN_LARGE_CATEGORY_ROW_COUNT * row_weight * (1 - 1e-12)
    is_large = category_weights >= min_large_weight
    means = category_sums[:, TARGETS].sum(axis=0)
    for column in np.argsort(-means, stable=True)[:MAX_ORDERED_CLASS_COUNT]:
        mean = means[column]
        if not samples.is_regression and mean == 0:
            continue
        residuals = statistics[:, TARGETS][:, column] / weights - mean
        variance = weights @ residuals**2
        # Variances from here on are fractions of `variance`.
        mean_variance = weights**2 @ residuals**2 / variance
        if not samples.is_regression:
            mean_variance = max(mean_variance, row_weight)
        deviations = category_sums[:, TARGETS][:, column] / category_weights - mean
        for is_included, degrees_of_freedom in [
            (np.ones(category_count, bool), category_count - 1),
            (is_large, is_large.sum()),
        ]:
            keys = np.where(is_included, deviations, 0)
            explained = category_weights @ keys**2 / variance
            noise = degrees_of_freedom * mean_variance
            if noise >= min(explained, 1):
                continue
            prior = PRIOR_ROW_COUNT * mean_variance + PRIOR_ROWS_PER_CATEGORY * noise
            noise *= (1 - explained + prior) / (1 - noise + prior)
            gain = find_best_prefix_gain(samples, category_sums, keys)
            yield 1 - 2 * noise / explained, gain


def find_best_discounted_gain(samples, feature, category_count):
    """Return the gain that a categorical split must reach after its discount."""
    if category_count > 255 and samples.parent_row_count < category_count // 16:
        return NO_SPLIT  # such a feature is not searched in so small a node
    orderings = evaluate_discounted_orderings(samples, feature)
    gains = [discount * gain for discount, gain in orderings if discount > 1e-9]
    return max(gains, default=NO_SPLIT)
