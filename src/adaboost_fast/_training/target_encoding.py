"""Cross-fitted target encodings: a second way to split high-cardinality features.

A subset of small categories fits the training rows far better than new rows, so the
core discounts such splits. To keep their signal, the core also receives each category's
shrunken mean target as a numeric feature. A training row's mean is computed from the
other folds, so gains, errors and sample weights are those of unseen rows. A threshold
on the mean is stored as the set of categories below it, so the fitted model has no
extra feature.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.data._matrix_view import MatrixView
from .._core.runtime._dynamic_array import DynamicArray
from .._model.nodes import STUMP_NODE_COUNT, is_encoded_split, pack_categories
from .._model.tree_ensemble import TreeEnsemble
from .._typing import FloatArray, IndexArray
from .samples import TrainingSamples

FOLD_COUNT = 5
MAX_ENCODED_CLASS_COUNT = 32
MIN_Z_SCORE = 3.0
SMOOTHING_LIMITS = 0.1, 100.0  # in rows


@dataclass(frozen=True)
class TargetEncoding:
    feature: int
    class_index: int  # 0 for regression
    values: NDArray[np.uint8]  # from all folds: for missing values, then per category
    row_values: NDArray[np.uint8]  # per row of X, from the other folds
    z_score: float  # of the correlation between the cross-fitted means and the target

    def pack_left_categories(self, threshold: float) -> NDArray[np.uint32]:
        """Return the bitset of the categories whose value is at most `threshold`."""
        return pack_categories(self.values[1:] <= threshold)


class TargetEncoder:
    """Computes encodings from `samples`. `columns` are the encoded columns of X."""

    def __init__(
        self,
        columns: list[np.ndarray],
        category_counts: IndexArray,
        samples: TrainingSamples,
    ) -> None:
        self._columns, self._category_counts = columns, category_counts
        self._samples = samples

    def select_encodings(self, features: list[int]) -> list[TargetEncoding]:
        """Return the encodings of `features` that significantly predict the target."""
        return [
            encoding
            for feature in features
            for encoding in self.compute_encodings(feature, self._select_classes())
            if encoding.z_score > MIN_Z_SCORE
        ]

    def compute_encodings(
        self, feature: int, class_indices: list[int]
    ) -> Iterator[TargetEncoding]:
        rows, weights = self._samples.rows, self._weights
        shape = self._category_counts[feature] + 1, FOLD_COUNT
        codes = np.fmax(self._columns[feature].take(rows), -1) + 1  # exact in float32
        # A group is the rows of one category in one fold.
        groups = (codes * FOLD_COUNT + self._fold_indices).astype(np.intp)

        def sum_by_group(values: FloatArray) -> FloatArray:
            return np.bincount(groups, values, shape[0] * shape[1]).reshape(shape)

        counts = sum_by_group(weights)
        for class_index in class_indices:
            residuals = self._compute_residuals(class_index)
            weighted_residuals = residuals * weights
            sums = sum_by_group(weighted_residuals)
            sum_of_squares = np.einsum("i,i", weighted_residuals, residuals)
            means = _compute_shrunken_means(sums, counts, sum_of_squares)
            values = _quantize_means(means)
            row_values = np.zeros(len(self._columns[feature]), np.uint8)
            row_values[rows] = values[:, 1:].ravel().take(groups)
            fold_means = means[:, 1:]
            # Each pair of rows enters the covariance twice, which doubles its variance.
            variance = (
                2 * sum_of_squares / counts.sum() * (fold_means**2 * counts).sum()
            )
            z_score = (fold_means * sums).sum() / (np.sqrt(variance) or 1)
            yield TargetEncoding(
                feature, class_index, values[:, 0], row_values, z_score
            )

    def _select_classes(self) -> list[int]:
        if self._samples.active_class_count <= 2:
            return [0]
        class_weights = np.bincount(self._samples.labels, self._weights)
        order = np.argsort(-class_weights, stable=True)
        return order[:MAX_ENCODED_CLASS_COUNT].tolist()

    @cached_property
    def _weights(self) -> FloatArray:
        """Scaled so that a sum of weights is an effective row count."""
        weights = self._samples.weights / self._samples.weights.max()
        return weights * (weights.sum() / np.einsum("i,i", weights, weights))

    @cached_property
    def _fold_indices(self) -> IndexArray:
        # RandomState's stream is stable across NumPy versions, which a replay requires.
        size = len(self._samples)
        return np.random.RandomState(0).randint(FOLD_COUNT, size=size, dtype=np.uint8)

    def _compute_residuals(self, class_index: int) -> FloatArray:
        targets: Any = self._samples.targets
        if targets is None:
            targets = self._samples.labels == class_index
        else:  # Scaled, so that squares neither overflow nor underflow.
            targets = targets / (np.abs(targets).max() or 1)
        weights = self._weights
        return targets - np.einsum("i,i", targets, weights) / weights.sum()


def _compute_shrunken_means(
    sums: FloatArray, counts: FloatArray, sum_of_squares: float
) -> FloatArray:
    """Return [category, 1 + fold]: the mean of all folds, then of all but each fold.

    The smoothing is the ratio of the variances within and between the categories,
    from a one-way analysis of variance.
    """
    total_sums, total_counts = sums.sum(axis=1), counts.sum(axis=1)
    row_count, is_present = total_counts.sum(), total_counts > 0
    category_count = np.count_nonzero(is_present)
    explained = (total_sums[is_present] ** 2 / total_counts[is_present]).sum()
    within = (sum_of_squares - explained) / max(row_count - category_count, 1)
    between = (explained - (category_count - 1) * within) / max(
        row_count - (total_counts**2).sum() / row_count, 1
    )
    smoothing = np.clip(within / between if between > 0 else np.inf, *SMOOTHING_LIMITS)
    sums, counts = (
        total[:, np.newaxis] - np.pad(by_fold, ((0, 0), (1, 0)))
        for total, by_fold in [(total_sums, sums), (total_counts, counts)]
    )
    return sums / (counts + smoothing)


def _quantize_means(means: FloatArray) -> NDArray[np.uint8]:
    """Bytes are fast to sort and search, and bound the number of distinct bitsets."""
    return np.rint(128 + 127 * means / (np.abs(means).max() or 1)).astype(np.uint8)


class SplitConverter:
    """Converts threshold splits on encodings to categorical splits.

    The encodings are the features from index `feature_count`. A converted node keeps
    its `threshold`, and stores 1 + the encoding's class index in `midpoint`.
    """

    def __init__(self, encodings: list[TargetEncoding], feature_count: int) -> None:
        self._encodings, self._feature_count = encodings, feature_count
        self._bitset_offsets: dict[tuple[int, int, int], int] = {}

    def convert_splits(
        self, nodes: NDArray[np.void], tree_offsets: IndexArray, bitsets: DynamicArray
    ) -> None:
        """Convert, in place, the nodes of the trees that `tree_offsets` delimits."""
        start = tree_offsets[0]
        indices = start + np.flatnonzero(
            nodes["feature"][start:] >= self._feature_count
        )
        if not len(indices):
            return
        splits = nodes[indices]
        # Equal splits share a bitset, except in stumps, where loading forbids it.
        stump_roots = tree_offsets[:-1][np.diff(tree_offsets) == STUMP_NODE_COUNT]
        stump_ids = np.where(np.isin(indices, stump_roots), indices, -1)
        keys = np.column_stack([splits["feature"], splits["threshold"], stump_ids])
        keys, inverse = np.unique(keys.astype(np.int64), axis=0, return_inverse=True)
        records = [self._store_split(tuple(key), bitsets) for key in keys.tolist()]
        field_names = "feature", "bitset_offset", "missing_go_to_left", "midpoint"
        for name, values in zip(field_names, np.transpose(records), strict=True):
            nodes[name][indices] = values[inverse]

    def _store_split(
        self, key: tuple[int, int, int], bitsets: DynamicArray
    ) -> tuple[int, int, bool, int]:
        feature, threshold, _ = key
        encoding = self._encodings[feature - self._feature_count]
        if key not in self._bitset_offsets:
            self._bitset_offsets[key] = len(bitsets.get_view())
            bitsets.extend(encoding.pack_left_categories(threshold))
        offset = self._bitset_offsets[key]
        missing_go_to_left = encoding.values[0] <= threshold
        return encoding.feature, offset, missing_go_to_left, 1 + encoding.class_index


def restore_encoded_splits(
    trees: TreeEnsemble, data: MatrixView, samples: TrainingSamples
) -> tuple[TreeEnsemble, MatrixView]:
    """Invert `SplitConverter`, so that `samples` reach the same leaves as in the fit.

    If `samples` do not reproduce an encoding's bitsets, the model was fitted on other
    rows, and those splits remain categorical.
    """
    indices = np.flatnonzero(is_encoded_split(trees.nodes))
    if not len(indices):
        return trees, data
    nodes, columns = trees.nodes.copy(), list(data.source)
    encoder = TargetEncoder(columns, trees.category_counts, samples)
    splits = nodes[indices]
    for feature, midpoint in np.unique(splits[["feature", "midpoint"]]).tolist():
        [encoding] = encoder.compute_encodings(feature, [int(midpoint) - 1])
        mask = (splits["feature"] == feature) & (splits["midpoint"] == midpoint)
        offsets, first_indices = np.unique(
            splits["bitset_offset"][mask], return_index=True
        )
        thresholds = splits["threshold"][mask][first_indices]
        bitsets = map(encoding.pack_left_categories, thresholds)
        if all(
            np.array_equal(words, trees.category_bitsets[offset : offset + len(words)])
            for offset, words in zip(offsets, bitsets, strict=True)
        ):
            nodes["feature"][indices[mask]] = len(columns)
            nodes["bitset_offset"][indices[mask]] = -1
            columns.append(encoding.row_values)
    encoding_count = len(columns) - len(trees.category_counts)
    category_counts = np.pad(trees.category_counts, (0, encoding_count))
    trees = replace(trees, nodes=nodes, category_counts=category_counts)
    return trees, MatrixView(columns, "csr")
