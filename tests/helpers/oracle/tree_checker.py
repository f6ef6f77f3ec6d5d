"""Checks of one tree: its node statistics, its splits and its stopping criteria."""

from dataclasses import replace
from math import ceil, isqrt

import numpy as np

from helpers.oracle.node_samples import EPSILON, NO_SPLIT
from helpers.oracle.prediction import apply_split
from helpers.oracle.split_search import (
    FEATURE_THRESHOLD,
    evaluate_discounted_orderings,
    find_best_discounted_gain,
    find_best_subset_gain,
    find_best_threshold_gain,
)

GAIN_TOLERANCE = 1e-11
# A feature is discounted if it has more categories, and fewer rows per category.
MAX_UNDISCOUNTED_CATEGORY_COUNT = 16


def resolve_min_samples(min_samples, sample_count):
    """Convert a `min_samples_*` parameter, which may be a fraction, to a count."""
    if isinstance(min_samples, int):
        return min_samples
    return ceil(min_samples * sample_count)


def resolve_max_features(max_features, n_features):
    match max_features:
        case None:
            count = n_features
        case "sqrt":
            count = isqrt(n_features)
        case "log2":
            count = int(np.log2(n_features))
        case int():
            count = max_features
        case _:
            count = int(max_features * n_features)
    return min(max(1, count), n_features)


class TreeChecker:
    """Checks tree `tree_index` of `ensemble` against the parameters of `estimator`.

    Features from `input_feature_count` on are target encodings. See `check_model` for
    `reference_search`.
    """

    def __init__(
        self,
        ensemble,
        tree_index,
        estimator,
        root_samples,
        *,
        use_float64,
        input_feature_count,
        reference_search,
    ):
        self.ensemble, self.estimator = ensemble, estimator
        self.root_samples, self.use_float64 = root_samples, use_float64
        self.input_feature_count = input_feature_count
        self.reference_search = reference_search
        self.root_index, end_index = ensemble.tree_offsets[tree_index : tree_index + 2]
        self.nodes = ensemble.nodes[self.root_index : end_index]
        self.values = ensemble.values[self.root_index : end_index]
        self.category_counts = ensemble.category_counts
        # By node index: the decrease of its split or, in a leaf, of the best split.
        self.impurity_decreases = {}

    def check_tree(self):
        stack = [(0, self.root_samples, 0)]
        for preorder_index in range(len(self.nodes)):
            index, samples, depth = stack.pop()
            assert index == preorder_index
            node = self.nodes[index]
            self.check_statistics(node, self.values[index], samples)
            if node["feature"] < 0:
                self.record_leaf_decrease(index, samples, depth)
                continue
            goes_left = self.check_split(index, samples, depth)
            samples = replace(samples, parent_row_count=len(samples.y))
            stack.append((node["right"], samples.select_rows(~goes_left), depth + 1))
            stack.append((node["left"], samples.select_rows(goes_left), depth + 1))
        assert not stack
        self.check_leaves()

    def check_statistics(self, node, value, samples):
        assert node["sample_count"] == samples.sample_counts.sum()
        weight = samples.weights.sum()
        # A stump's leaves come from sums that are quantized relative to the root.
        is_stump = self.estimator.max_depth == 1
        quantization_error = 1e-14 * self.root_samples.weights.sum() * is_stump
        assert abs(node["weight"] - weight) <= 1e-9 * weight + quantization_error
        scale = np.ptp(samples.y) if samples.is_regression else 1
        tolerance = 1e-9 + quantization_error / weight
        value_tolerance = tolerance * scale + 4 * EPSILON * abs(samples.value)
        assert (abs(value - samples.value) <= value_tolerance).all()
        assert abs(node["impurity"] - samples.impurity) <= 50 * tolerance * scale**2

    def is_splittable(self, samples, depth, impurity_factor):
        """Apply `max_depth`, `min_samples_split` and the limit of a pure node.

        Near that limit, rounding decides; `impurity_factor` moves it to either side.
        """
        root = self.root_samples
        min_samples_split = resolve_min_samples(
            self.estimator.min_samples_split, root.sample_counts.sum()
        )
        min_impurity = EPSILON * (min(1, root.impurity) if root.is_regression else 1)
        return (
            depth != self.estimator.max_depth
            and samples.sample_counts.sum() >= min_samples_split
            and samples.impurity > impurity_factor * min_impurity
        )

    def is_discounted(self, feature):
        category_count = self.category_counts[feature]
        return (
            self.estimator.categorical_features is None
            and category_count > MAX_UNDISCOUNTED_CATEGORY_COUNT
        )

    def record_leaf_decrease(self, index, samples, depth):
        gain = NO_SPLIT
        if self.is_splittable(samples, depth, impurity_factor=16):
            gain = self.compute_required_gain(samples)
        self.record_impurity_decrease(index, samples, gain - GAIN_TOLERANCE)

    def record_impurity_decrease(self, index, samples, gain):
        """Store `gain` in the units of `min_impurity_decrease`."""
        scale = samples.impurity if samples.is_regression else 1
        weight_fraction = samples.weights.sum() / self.root_samples.weights.sum()
        self.impurity_decreases[index] = (
            NO_SPLIT if gain == NO_SPLIT else max(gain, 0) * scale * weight_fraction
        )

    def check_split(self, index, samples, depth):
        """Assert that the split is allowed and optimal, and return its left mask."""
        assert self.is_splittable(samples, depth, impurity_factor=1 / 16)
        feature = self.nodes[index]["feature"]
        goes_left = apply_split(
            self.ensemble, self.root_index + index, samples.X[:, feature]
        )
        self.check_split_fields(index, samples, goes_left)
        gain = samples.compute_split_gain(goes_left, weight_margin=-1e-9)
        assert gain > NO_SPLIT, "a child violates the leaf constraints"
        if self.is_discounted(feature):
            orderings = evaluate_discounted_orderings(samples, feature)
            max_discount = max(discount for discount, _ in orderings)
            assert max_discount > -1e-9
            gain *= max_discount
        assert gain >= self.compute_required_gain(samples, feature) - GAIN_TOLERANCE
        self.record_impurity_decrease(index, samples, gain + GAIN_TOLERANCE)
        assert self.impurity_decreases[index] >= self.estimator.min_impurity_decrease
        return goes_left

    def check_split_fields(self, index, samples, goes_left):
        """Check the threshold, and the direction of values that the node never saw."""
        node = self.nodes[index]
        values = samples.X[:, node["feature"]]
        is_missing = np.isnan(values)
        # In a split on a target encoding, missing values follow their own encoding.
        if not is_missing.any() and node["feature"] < self.input_feature_count:
            counts = samples.sample_counts
            is_left_larger = counts[goes_left].sum() > counts[~goes_left].sum()
            assert node["missing_go_to_left"] == is_left_larger
        if node["bitset_offset"] >= 0:
            directions = self.ensemble.unpack_left_categories(self.root_index + index)
            unseen_directions = np.delete(directions, values[~is_missing].astype(int))
            assert (unseen_directions == node["missing_go_to_left"]).all()
        elif (goes_left == ~is_missing).all():
            assert node["threshold"] == np.inf
        else:
            low, high = np.nanmax(values[goes_left]), np.nanmin(values[~goes_left])
            assert node["midpoint"] == low / 2 + high / 2
            if not self.use_float64[node["feature"]]:
                assert np.float32(high) > np.float32(low) + FEATURE_THRESHOLD
                # The threshold is the largest float64 whose float32 goes left.
                neighbors = node["threshold"], np.nextafter(node["threshold"], np.inf)
                last_left, first_right = np.float32(neighbors).tolist()
                assert last_left <= node["midpoint"] < first_right

    def find_best_gain(self, samples, feature):
        category_count = self.category_counts[feature]
        if self.is_discounted(feature):
            return find_best_discounted_gain(samples, feature, category_count)
        if category_count:
            return find_best_subset_gain(samples, feature)
        return find_best_threshold_gain(samples, feature, self.use_float64[feature])

    def compute_required_gain(self, samples, split_feature=None):
        """Return a lower bound on the best gain among the sampled features.

        The sample is unknown, so this assumes the `max_features` worst features.
        """
        if self.reference_search:
            return self.reference_search(samples)
        n_features = samples.X.shape[1]
        gains = np.array([self.find_best_gain(samples, i) for i in range(n_features)])
        max_features = resolve_max_features(self.estimator.max_features, n_features)
        # Sampling continues until some feature has an allowed split.
        min_gain = min(gains[gains > NO_SPLIT], default=NO_SPLIT)
        if max_features < n_features and self.category_counts.any():
            min_gain = min(min_gain, 0)
        required_gain = max(np.sort(gains)[max_features - 1], min_gain)
        if split_feature is None:
            return required_gain
        return max(required_gain, gains[split_feature])

    def check_leaves(self):
        """Assert that no leaf should have been split, or split before another node."""
        decreases, is_leaf = self.impurity_decreases, self.nodes["feature"] < 0
        leaf_count, max_leaf_nodes = is_leaf.sum(), self.estimator.max_leaf_nodes
        assert max_leaf_nodes is None or leaf_count <= max_leaf_nodes
        if leaf_count != max_leaf_nodes:
            for index in np.flatnonzero(is_leaf):
                assert decreases[index] < self.estimator.min_impurity_decrease
            return
        # Replay best-first growth.
        frontier = {0}
        while internal_nodes := [index for index in frontier if not is_leaf[index]]:
            best_index = max(internal_nodes, key=decreases.get)
            assert decreases[best_index] >= max(map(decreases.get, frontier))
            frontier.remove(best_index)
            frontier |= {
                self.nodes["left"][best_index],
                self.nodes["right"][best_index],
            }
