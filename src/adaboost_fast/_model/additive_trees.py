"""The view of a tree ensemble that prediction, export and inspection share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._typing import FloatArray, IndexArray
from .algorithms import Aggregation
from .ensemble import LeafUpdates
from .link import DecisionMap, SoftmaxLink
from .tree_ensemble import TreeEnsemble


@dataclass(frozen=True, eq=False)
class AdditiveTreeModel:
    """Each tree adds the scores of one leaf to a row's `output_count` outputs.

    For a classifier, the outputs are the raw predictions that `link` converts. With
    median aggregation, each tree has an output of its own, `link` is None, and the
    prediction is the median of the outputs under `trees.quantized_estimator_weights`.
    """

    trees: TreeEnsemble
    link: SoftmaxLink | None

    @property
    def aggregation(self) -> Aggregation:
        return self.trees.algorithm.aggregation

    @property
    def output_count(self) -> int:
        if self.aggregation is Aggregation.WEIGHTED_MEDIAN:
            return len(self.trees)
        return self.trees.output_count

    def compute_leaf_scores(
        self, node_indices: IndexArray | slice = slice(None)
    ) -> FloatArray:
        """Return a classifier's [node, output] scores, as if each node were a leaf."""
        trees = self.trees
        weights = trees.quantized_estimator_weights[trees.tree_indices[node_indices]]
        return trees.compute_scores(trees.values[node_indices], weights)

    def compute_leaf_updates(self) -> LeafUpdates:
        """Return the scores of all nodes in sparse form."""
        trees = self.trees
        weights = trees.quantized_estimator_weights[trees.tree_indices]
        if self.aggregation is Aggregation.WEIGHTED_MEDIAN:
            scores = trees.algorithm.compute_leaf_scores(trees.values, weights)
            return LeafUpdates(trees.tree_indices[:, np.newaxis], scores)
        if trees.has_one_hot_scores:  # Avoids a dense copy of sparse node values.
            predicted_classes = trees.compute_predicted_classes()
            return LeafUpdates(predicted_classes[:, np.newaxis], weights[:, np.newaxis])
        return trees.compute_updates(trees.values, weights)

    def compute_decision_map(self) -> DecisionMap:
        """Return the affine map from a classifier's outputs to `decision_function`."""
        assert self.link is not None
        return self.link.compute_decision_map(self.trees.estimator_weight_sum)


# A stump equals its left score, plus `increment = right - left` for the rows that go
# right. The following functions add up these increments, which are [stump, ...].


def merge_threshold_stumps(
    keys: FloatArray, increments: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Sum the increments of the stumps whose columns in [key, stump] `keys` are equal.

    Return the distinct columns, sorted with the last key as primary, and their sums.
    """
    order = np.lexsort(keys)
    keys = keys[:, order]
    is_first = np.ones(len(order), bool)
    is_first[1:] = (keys[:, 1:] != keys[:, :-1]).any(axis=0)
    sums = np.zeros((np.count_nonzero(is_first), *increments.shape[1:]))
    np.add.at(sums, np.cumsum(is_first) - 1, increments[order])
    return keys[:, is_first], sums


def merge_categorical_stumps(
    trees: TreeEnsemble, root_indices: IndexArray, increments: FloatArray
) -> FloatArray:
    """Return the [category, ...] sums of the increments of stumps on one feature."""
    goes_left = np.array([trees.unpack_left_categories(root) for root in root_indices])
    # The product casts the mask to float64, so blocks bound its memory.
    blocks = np.split(goes_left.T, range(1024, goes_left.shape[1], 1024))
    return np.concatenate(
        [np.subtract(1.0, block, order="C") @ increments for block in blocks]
    )


def sum_missing_increments(
    splits: NDArray[np.void], increments: FloatArray
) -> FloatArray:
    """Return the sum of the increments that a missing value receives."""
    return increments[splits["missing_go_to_left"] == 0].sum(axis=0)
