"""The result of a fit."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._core.data._matrix_view import MatrixView
from .._input import Schema, count_rows, encode_labels, find_class_indices
from .._typing import FloatArray, IndexArray
from .additive_trees import AdditiveTreeModel
from .algorithms import ClassificationAlgorithm
from .ensemble import Ensemble
from .generic_predictors import GenericMedianPredictor, GenericSumPredictor
from .link import PredictionMethod, SoftmaxLink
from .predictors import MedianPredictor, SumPredictor
from .tree_ensemble import TreeEnsemble
from .tree_predictors import TreeMedianPredictor, TreeSumPredictor


@dataclass(frozen=True, eq=False)
class FittedModel:
    """Immutable, so that threads can share it and a refit replaces it atomically.

    In all methods, `data` is a result of `encode_input`.
    """

    schema: Schema
    ensemble: Ensemble
    base_estimator: Any  # unfitted; None for the default tree
    requested_round_count: int  # `n_estimators` at the time of the fit
    stop_reason: str | None
    classes: NDArray[Any] | None = None  # None for regression
    active_class_indices: IndexArray | None = None
    temperature: float = 1.0  # divides the logits
    validation_scores: FloatArray | None = None
    validation_seed: int | None = None  # selected early stopping's validation rows
    cv_results: dict[str, Any] | None = None  # of the CV estimators

    def __getstate__(self) -> dict[str, Any]:
        """Omit the cached properties. Compiled predictors cannot be pickled."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def link(self) -> SoftmaxLink:
        """Only classifiers have a link."""
        algorithm = self.ensemble.algorithm
        assert isinstance(algorithm, ClassificationAlgorithm)
        assert self.classes is not None
        assert self.active_class_indices is not None
        return algorithm.create_link(
            self.classes, self.active_class_indices, self.temperature
        )

    @cached_property
    def additive_trees(self) -> AdditiveTreeModel | None:
        """None if the base estimators are generic."""
        if not isinstance(self.ensemble, TreeEnsemble):
            return None
        link = None if self.classes is None else self.link
        return AdditiveTreeModel(self.ensemble, link)

    @cached_property
    def sum_predictor(self) -> SumPredictor:
        if self.additive_trees is None:
            return GenericSumPredictor(self.ensemble)
        return TreeSumPredictor(self.additive_trees)

    @cached_property
    def median_predictor(self) -> MedianPredictor:
        if self.additive_trees is None:
            return GenericMedianPredictor(self.ensemble)
        return TreeMedianPredictor(self.additive_trees)

    @cached_property
    def estimator_cache(self) -> list[Any]:
        """The `estimators_` attribute, empty until its first use. It is never saved."""
        return []

    def slice_rounds(self, start: int, stop: int) -> Self:
        return replace(self, ensemble=self.ensemble.slice_rounds(start, stop))

    def encode_input(self, X: Any, estimator_name: str) -> Any:
        return self.ensemble.encode_input(X, self.schema, estimator_name)

    def predict_targets(self, data: Any, n_jobs: int | None) -> FloatArray:
        return self.median_predictor.predict(data, n_jobs)

    def predict(
        self, method: PredictionMethod, data: Any, n_jobs: int | None
    ) -> NDArray[Any]:
        """Apply a method of `link`, in batches so that only the result is large."""
        n_rows = data.row_count if isinstance(data, MatrixView) else count_rows(data)
        transform, format_output = method
        start, predictions = 0, np.empty(0)
        for batch in self.sum_predictor.predict_batches(data, transform, n_jobs):
            batch = format_output(batch)
            if len(batch) == n_rows:
                return batch
            if not start:
                predictions = np.empty((n_rows, *batch.shape[1:]), batch.dtype)
            predictions[start : start + len(batch)] = batch
            start += len(batch)
        return predictions

    def staged_predict(
        self, method: PredictionMethod, data: Any, n_jobs: int | None
    ) -> Iterator[NDArray[Any]]:
        transform, format_output = method
        stages = self.sum_predictor.staged_predict(data, transform, n_jobs)
        return map(format_output, stages)

    def compute_staged_correct_weight(
        self, data: Any, labels: IndexArray, weights: FloatArray, n_jobs: int | None
    ) -> FloatArray:
        """Return the accuracy after each round, multiplied by `weights.sum()`.

        `labels` are indices of active classes. A label of -1 is never correct.
        """
        raw_predictions = np.zeros((self.ensemble.output_count, len(labels)))
        return self.sum_predictor.compute_staged_correct_weight(
            data, raw_predictions, labels, weights, n_jobs
        )

    def compute_logit_scale(self) -> float:
        """Return the factor that converts raw predictions to logits."""
        return self.link.compute_logit_scale(self.ensemble.estimator_weight_sum)

    def encode_labels(self, y: Any, n_rows: int) -> IndexArray:
        """Return each row's index in `classes`. Raise ValueError if it has none."""
        labels, codes = encode_labels(y, n_rows)
        class_indices = find_class_indices(labels, self.link.classes)
        if (class_indices < 0).any():
            label = labels.tolist()[class_indices.argmin()]
            raise ValueError(
                f"y contains the label {label!r}, which is not in the model's classes_."
            )
        return class_indices.take(codes)

    def encode_active_labels(self, y: Any, n_rows: int) -> IndexArray:
        """Like `encode_labels`, but index the active classes; -1 for inactive ones."""
        active_indices = np.full(len(self.link.classes), -1)
        active_indices[self.active_class_indices] = np.arange(self.ensemble.value_count)
        return active_indices.take(self.encode_labels(y, n_rows))
