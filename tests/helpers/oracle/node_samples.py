"""The samples of a tree node: their value, their impurity and the gain of a split."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import xlogy

EPSILON = np.finfo(np.float64).eps
NO_SPLIT = -np.inf  # the gain of a split that is not allowed

# Columns of `NodeSamples.statistics`.
COUNT, WEIGHT, TARGETS = 0, 1, slice(2, None)


@dataclass
class NodeSamples:
    """The samples in one node, and the constraints on its children.

    Gains are normalized to a node of weight 1 and, in regression, of variance 1.
    """

    X: np.ndarray  # rounded to the precision at which each feature is compared
    y: np.ndarray  # class indices or regression targets
    weights: np.ndarray
    sample_counts: np.ndarray  # how often the bootstrap drew each row; otherwise 1
    n_classes: int  # 0 for regression
    criterion: str
    min_samples_leaf: int
    min_weight_leaf: float
    parent_row_count: float = np.inf

    def select_rows(self, mask):
        names = "X", "y", "weights", "sample_counts"
        return replace(self, **{name: getattr(self, name)[mask] for name in names})

    @property
    def is_regression(self):
        return self.n_classes == 0

    @property
    def shifted_targets(self):
        """Targets minus the first, so that a large offset causes no cancellation."""
        return self.y - self.y[0]

    @property
    def value(self):
        """The weighted class probabilities, or the weighted mean with shape (1,)."""
        if self.is_regression:
            return self.y[:1] + np.average(self.shifted_targets, weights=self.weights)
        class_weights = np.bincount(self.y, self.weights, self.n_classes)
        return class_weights / class_weights.sum()

    @property
    def impurity(self):
        if self.is_regression:
            targets = self.shifted_targets
            residuals = targets - np.average(targets, weights=self.weights)
            return np.average(residuals**2, weights=self.weights)
        probabilities = np.sort(self.value)
        if self.criterion == "gini":
            # Equal to 1 - sum(p**2), but without cancellation in a nearly pure node.
            return 2 * probabilities[1:] @ probabilities.cumsum()[:-1]
        return self.compute_loss(probabilities[np.newaxis], 1)[0]

    @property
    def statistics(self):
        """One row per sample, whose sums over a child determine that child's loss.

        The columns are the sample count, the normalized weight, and that weight times
        each class indicator or times the standardized target.
        """
        weights = self.weights / self.weights.sum()
        if self.is_regression:
            residuals = self.shifted_targets - weights @ self.shifted_targets
            targets = weights * residuals / np.sqrt(self.impurity)
        else:
            targets = np.eye(self.n_classes)[self.y] * weights[:, np.newaxis]
        return np.column_stack([self.sample_counts, weights, targets])

    def compute_loss(self, target_sums, weight):
        """Return weight times impurity, up to a term that cancels in every gain."""
        if self.criterion in ("entropy", "log_loss"):
            class_terms = xlogy(target_sums, target_sums).sum(axis=1)
            return (xlogy(weight, weight) - class_terms) / np.log(2)
        if self.criterion == "error":
            return weight - target_sums.max(axis=1)
        return -(target_sums**2).sum(axis=1) / weight  # Gini and squared error

    def compute_max_gain(self, left, right, weight_margin=1e-9):
        """Return the highest gain among the allowed candidate splits, or NO_SPLIT.

        `left` and `right` hold the summed `statistics` of the children, with one row
        per candidate. `min_weight_leaf` is multiplied by `1 + weight_margin`.
        """
        min_weight = self.min_weight_leaf / self.weights.sum() * (1 + weight_margin)
        smaller = np.minimum(left, right)
        is_allowed = smaller[:, COUNT] >= self.min_samples_leaf
        is_allowed &= smaller[:, WEIGHT] >= min_weight
        left, right = left[is_allowed], right[is_allowed]
        parent_loss, left_loss, right_loss = (
            self.compute_loss(sums[:, TARGETS], sums[:, WEIGHT])
            for sums in (left + right, left, right)
        )
        return (parent_loss - (left_loss + right_loss)).max(initial=NO_SPLIT)

    def compute_split_gain(self, goes_left, weight_margin=1e-9):
        """Return the gain of one split, or NO_SPLIT if a child is too small."""
        statistics = self.statistics
        left = statistics[goes_left].sum(axis=0, keepdims=True)
        right = statistics[~goes_left].sum(axis=0, keepdims=True)
        return self.compute_max_gain(left, right, weight_margin)
