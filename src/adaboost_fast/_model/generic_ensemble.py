"""An ensemble of base estimators that are fitted by their own `fit` method."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._input import Schema, count_rows, find_class_indices, validate_generic_input
from .._typing import FloatArray, IndexArray
from .ensemble import Ensemble


@dataclass(frozen=True, eq=False)
class GenericEnsemble(Ensemble):
    estimators: tuple[Any, ...]
    active_class_labels: NDArray[Any] | None  # None for regression
    smoothing: float  # added to each class probability, if the algorithm uses them

    def predict_leaves(self, estimator: Any, X: Any) -> tuple[IndexArray, FloatArray]:
        """Return the predictions of `estimator` as leaf indices and leaf values.

        Predicted labels have one leaf per class. Other predictions have one per row.
        """
        n_rows, estimator_name = count_rows(X), type(estimator).__name__
        if self.algorithm.uses_probabilities:
            values = np.full((n_rows, self.value_count), self.smoothing)
            class_indices = self._encode_labels(estimator.classes_)
            values[:, class_indices] += estimator.predict_proba(X)
            values /= 1 + self.value_count * self.smoothing
        else:
            predictions = np.asarray(estimator.predict(X))
            if predictions.size != n_rows:
                raise ValueError(
                    f"{estimator_name}.predict returned shape {predictions.shape} for "
                    f"{n_rows} rows; expected one value per row."
                )
            if self.active_class_labels is not None:
                leaf_indices = self._encode_labels(predictions.ravel())
                return leaf_indices, np.eye(self.value_count)
            values = predictions.astype(np.float64).reshape(-1, 1)
        if not np.isfinite(values).all():
            raise ValueError(f"{estimator_name} predicted NaN or infinity.")
        return np.arange(n_rows), values

    def _encode_labels(self, labels: NDArray[Any]) -> IndexArray:
        assert self.active_class_labels is not None
        class_indices = find_class_indices(np.asarray(labels), self.active_class_labels)
        if (class_indices < 0).any():
            raise ValueError(
                "The base estimator predicted a label that is not in y. "
                "AdaBoostClassifier needs a classifier as its estimator."
            )
        return class_indices

    def encode_input(self, X: Any, schema: Schema, estimator_name: str) -> Any:
        return validate_generic_input(X, schema, estimator_name)[1]

    def iterate_leaves(
        self, data: Any, n_jobs: int | None
    ) -> Iterator[tuple[IndexArray, FloatArray]]:
        return (self.predict_leaves(estimator, data) for estimator in self.estimators)

    def slice_rounds(self, start: int, stop: int) -> Self:
        return replace(
            self,
            estimator_weights=self.estimator_weights[start:stop],
            estimator_errors=self.estimator_errors[start:stop],
            estimators=self.estimators[start:stop],
        )

    def concatenate_rounds(self, other: Self) -> Self:
        return replace(
            self,
            estimator_weights=np.append(
                self.estimator_weights, other.estimator_weights
            ),
            estimator_errors=np.append(self.estimator_errors, other.estimator_errors),
            estimators=self.estimators + other.estimators,
        )

    def compute_feature_importances(self) -> FloatArray:
        importances = [estimator.feature_importances_ for estimator in self.estimators]
        return np.average(importances, axis=0, weights=self.estimator_weights)
