"""The rows on which early stopping and cross-validation score a model."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .._core.predict._validation_loss import ValidationLoss
from .._input import (
    count_rows,
    encode_labels,
    find_class_indices,
    take_rows,
    validate_sample_weight,
    validate_targets,
)
from .._typing import BoolArray, FloatArray
from .samples import TrainingSamples


class ValidationData(NamedTuple):
    """The `X_val`, `y_val` and `sample_weight_val` arguments of `fit`."""

    X: Any
    y: Any
    sample_weight: Any


def compute_label_smoothing(row_count: int) -> float:
    """Return the fraction of each label to spread over all classes (Platt, 1999).

    Without it, the best temperature is 0 if every validation row is correct.
    """
    return 1 / (row_count + 2)


@dataclass(eq=False)
class ValidationSet:
    data: Any  # in the form of `Ensemble.encode_input`
    y_true: NDArray[Any]  # targets, or indices of active classes with -1 for others
    weights: FloatArray
    n_jobs: int | None
    get_raw_data: Callable[[], tuple[Any, Any]]  # X and y, for a scikit-learn scorer

    def __post_init__(self) -> None:
        self.weights = self.weights / self.weights.max()

    def __len__(self) -> int:
        return len(self.y_true)

    @classmethod
    def from_training_split(
        cls,
        X: Any,
        data: Any,
        samples: TrainingSamples,
        training_samples: TrainingSamples,
        n_jobs: int | None,
    ) -> Self:
        """`data` has the rows of `samples`. Both sets of samples are subsets of X."""
        y_true = y = samples.decode_targets()
        if not samples.is_regression:
            y_true = find_class_indices(
                np.asarray(samples.active_class_indices),
                np.asarray(training_samples.active_class_indices),
            )[samples.labels]
        rows = samples.rows
        return cls(
            data, y_true, samples.weights, n_jobs, lambda: (take_rows(X, rows), y)
        )

    @classmethod
    def from_user_data(
        cls,
        user_data: ValidationData,
        data: Any,
        training_samples: TrainingSamples,
        n_jobs: int | None,
    ) -> Self:
        """`data` is the encoded `user_data.X`. Its y and weights are validated here."""
        X, y, sample_weight = user_data
        n_rows, active_labels = count_rows(X), training_samples.active_class_labels
        try:
            weights = validate_sample_weight(sample_weight, n_rows)
            if active_labels is None:
                y = y_true = validate_targets(y, n_rows)
            else:
                labels, codes = encode_labels(y, n_rows)
                y_true = find_class_indices(labels, active_labels)[codes]
        except ValueError as error:
            raise ValueError(f"In y_val or sample_weight_val: {error}") from error
        weights = np.ones(n_rows) if weights is None else weights
        if active_labels is not None and not weights[y_true >= 0].any():
            raise ValueError("y_val has no label that is in y.")
        if (class_weights := training_samples.class_weights) is not None:
            active_weights = class_weights[training_samples.active_class_indices]
            weights = weights * np.where(y_true >= 0, active_weights[y_true], 0)
        return cls(data, y_true, weights, n_jobs, lambda: (X, y))

    def create_validation_loss(
        self, class_count: int, total_row_count: int
    ) -> ValidationLoss:
        """`total_row_count` includes any other folds that enter the mean log loss."""
        smoothing = compute_label_smoothing(total_row_count)
        return ValidationLoss(
            self.y_true, self.weights, class_count, smoothing, self.n_jobs
        )


def select_validation_rows(
    samples: TrainingSamples, size: float, seed: int
) -> BoolArray:
    """Return a stratified mask of `samples` that excludes a sample of each class.

    `size` is a fraction or an int count. Saved models store `seed`, so the result for a
    seed must never change.
    """
    n_rows = len(samples)
    count = size if isinstance(size, int) else ceil(size * n_rows)
    if count > n_rows - samples.active_class_count:
        raise ValueError(
            f"validation_fraction={size} holds out {count} of the n_samples={n_rows} "
            "rows, which leaves too few for training."
        )
    generator = np.random.default_rng(seed)
    strata = np.split(np.arange(n_rows), np.bincount(samples.labels).cumsum()[:-1])
    candidates = np.concatenate([generator.permutation(rows)[1:] for rows in strata])
    # The candidates are grouped by class, so systematic sampling is stratified.
    mask = np.zeros(n_rows, bool)
    mask[candidates[(2 * np.arange(count) + 1) * len(candidates) // (2 * count)]] = True
    return mask
