"""The training samples, in the order that the compiled core requires."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._input import check_not_regression_target
from .._model.limits import MAX_CLASS_COUNT, check_limit
from .._typing import BoolArray, FloatArray, IndexArray


@dataclass(frozen=True)
class TrainingSamples:
    """The rows of positive weight: sorted by class, or in input order for regression.

    Boosting changes neither the initial `weights` nor what is to be predicted. Which
    samples a round fits is the concern of `row_sampling`.
    """

    rows: IndexArray  # indices in X
    weights: FloatArray
    labels: NDArray[np.uint16]  # indices of active classes; all 0 for regression
    targets: FloatArray | None = None  # None for classification
    classes: NDArray[Any] | None = None
    active_class_indices: IndexArray | None = None
    class_weights: FloatArray | None = None  # per class; already part of `weights`

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_regression(self) -> bool:
        return self.targets is not None

    @property
    def active_class_count(self) -> int:
        """1 for regression."""
        return int(self.labels[-1]) + 1

    @property
    def active_class_labels(self) -> NDArray[Any] | None:
        return None if self.classes is None else self.classes[self.active_class_indices]

    @property
    def probability_smoothing(self) -> float:
        """The weight added to each class in a leaf, so that no probability is 0."""
        return 1 / (len(self) * self.active_class_count)

    def decode_targets(self) -> NDArray[Any]:
        """Return each sample's target, or its label as it appears in y."""
        if self.targets is not None:
            return self.targets
        assert self.active_class_labels is not None
        return self.active_class_labels[self.labels]

    def select_rows(self, mask: BoolArray) -> Self:
        """`mask` has an entry per sample. A class without samples becomes inactive."""
        subset = replace(self, rows=self.rows[mask], weights=self.weights[mask])
        if self.targets is not None:
            return replace(subset, labels=self.labels[mask], targets=self.targets[mask])
        assert self.active_class_indices is not None
        present, labels = _renumber_classes(self.labels[mask], self.active_class_count)
        active_indices = self.active_class_indices[present]
        return replace(subset, labels=labels, active_class_indices=active_indices)


def build_classification_samples(
    classes: NDArray[Any],
    class_indices: IndexArray,
    weights: FloatArray | None,
    class_weight: Any = None,
) -> TrainingSamples:
    n_rows = len(class_indices)
    check_limit(len(classes), MAX_CLASS_COUNT, "classes (is y a regression target?)")
    check_not_regression_target(classes, n_rows)
    class_weights = None
    if class_weight is not None:
        weights = np.ones(n_rows) if weights is None else weights / weights.max()
        class_totals = np.bincount(class_indices, weights)
        class_weights = _compute_class_weights(class_weight, classes, class_totals)
        weights *= class_weights[class_indices]
        if not weights.any():
            raise ValueError("class_weight leaves no row with a weight above 0.")
    rows = _sort_by_class(class_indices, len(classes))
    if weights is not None:
        rows = rows[weights[rows] > 0]
    active_indices, labels = _renumber_classes(class_indices[rows], len(classes))
    return TrainingSamples(
        rows,
        _take_weights(weights, rows),
        labels,
        classes=classes,
        active_class_indices=active_indices,
        class_weights=class_weights,
    )


def build_regression_samples(
    targets: FloatArray, weights: FloatArray | None
) -> TrainingSamples:
    rows = np.arange(len(targets)) if weights is None else np.flatnonzero(weights)
    labels = np.zeros(len(rows), np.uint16)
    return TrainingSamples(rows, _take_weights(weights, rows), labels, targets[rows])


def _sort_by_class(class_indices: IndexArray, class_count: int) -> IndexArray:
    """Return the stable argsort."""
    keys = class_indices.astype(np.uint8 if class_count <= 256 else np.uint16)
    if class_count == 2:  # two vectorized passes are three times as fast
        return np.concat([np.flatnonzero(keys == key) for key in range(2)])
    return keys.argsort(stable=True)  # a radix sort, with one pass per byte


def _take_weights(weights: FloatArray | None, rows: IndexArray) -> FloatArray:
    return np.ones(len(rows)) if weights is None else weights[rows]


def _renumber_classes(
    sorted_indices: IndexArray, class_count: int
) -> tuple[IndexArray, NDArray[np.uint16]]:
    """Compute `np.unique(sorted_indices, return_inverse=True)` without sorting."""
    candidates = np.arange(class_count + 1, dtype=sorted_indices.dtype)
    offsets = sorted_indices.searchsorted(candidates)
    counts = offsets[1:] - offsets[:-1]
    present = counts.nonzero()[0]
    return present, np.arange(len(present), dtype=np.uint16).repeat(counts[present])


def _compute_class_weights(
    class_weight: Any, classes: NDArray[Any], class_totals: FloatArray
) -> FloatArray:
    """Return weights of at most 1, so that products with them cannot overflow."""
    if isinstance(class_weight, str) and class_weight == "balanced":
        is_active = class_totals > 0
        return class_totals[is_active].min() / np.where(is_active, class_totals, inf)
    if not isinstance(class_weight, Mapping) or not all(
        isinstance(weight, Real) and 0 <= float(weight) < inf
        for weight in class_weight.values()
    ):
        raise ValueError(
            "class_weight must be None, 'balanced' or a dict of finite weights of at "
            f"least 0; got {class_weight!r}."
        )
    # A key that is not in y may be a class that is absent from this fold. If a class
    # also has no key, a typo is more likely.
    unlisted = [label for label in classes if label not in class_weight]
    if unlisted and len(classes) - len(unlisted) < len(class_weight):
        raise ValueError(
            "class_weight has keys that are not in y, while the classes "
            f"{np.array(unlisted).tolist()} are not in class_weight."
        )
    weights = np.array([class_weight.get(label, 1) for label in classes], np.float64)
    return weights / (weights.max() or 1)
