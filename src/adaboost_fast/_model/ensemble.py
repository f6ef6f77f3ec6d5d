"""The base class of ensembles: weighted base estimators of any type."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import frexp, ldexp
from typing import Any, NamedTuple, Self

import numpy as np

from .._input import Schema
from .._typing import FloatArray, IndexArray
from .algorithms import Algorithm
from .link import count_outputs

# The approximate size of a prediction's temporary arrays.
BATCH_ELEMENT_COUNT = 1 << 17


class LeafUpdates(NamedTuple):
    """Sparse leaf scores: leaf i adds `scores[i, j]` to `output_indices[i, j]`."""

    output_indices: IndexArray
    scores: FloatArray


@dataclass(frozen=True, eq=False)
class Ensemble(ABC):
    """In all methods, `data` is a result of `encode_input`."""

    algorithm: Algorithm
    value_count: int  # per leaf: the number of active classes, or 1 for regression
    estimator_weights: FloatArray
    estimator_errors: FloatArray

    def __len__(self) -> int:
        return len(self.estimator_weights)

    @property
    def output_count(self) -> int:
        return count_outputs(self.value_count)

    @property
    def score_limit(self) -> float:
        return self.algorithm.get_score_limit(self.value_count)

    @property
    def has_one_hot_scores(self) -> bool:
        return self.algorithm.is_discrete and self.output_count > 1

    @cached_property
    def quantized_estimator_weights(self) -> FloatArray:
        weights = self._quantize_scores(self.estimator_weights)
        return np.maximum(weights, self._quantization_step)

    @cached_property
    def estimator_weight_sum(self) -> float:
        return float(self.quantized_estimator_weights.sum())

    @cached_property
    def _quantization_step(self) -> float:
        _, exponent = frexp(self.estimator_weights.sum() * self.score_limit)
        return ldexp(1, exponent - 51)

    def _quantize_scores(self, scores: FloatArray) -> FloatArray:
        """Round to a fixed-point grid on which every sum of scores is exact.

        The order of summation then has no effect: merged stumps, staged predictions
        and any thread count give the same bits, and ties remain ties.
        """
        return np.rint(scores / self._quantization_step) * self._quantization_step

    def compute_scores(
        self, values: FloatArray, quantized_weights: FloatArray | float
    ) -> FloatArray:
        """Convert a classifier's [leaf, value] to quantized [leaf, output] scores."""
        scores = self.algorithm.compute_leaf_scores(values, quantized_weights)
        # Discrete scores are multiples of weights that are already quantized.
        return scores if self.algorithm.is_discrete else self._quantize_scores(scores)

    def compute_updates(
        self, values: FloatArray, quantized_weights: FloatArray | float
    ) -> LeafUpdates:
        """Return the result of `compute_scores` in sparse form."""
        if self.has_one_hot_scores:
            weights = np.broadcast_to(quantized_weights, len(values))
            predicted_classes = values.argmax(axis=1)
            return LeafUpdates(predicted_classes[:, np.newaxis], weights[:, np.newaxis])
        scores = self.compute_scores(values, quantized_weights)
        output_indices = np.broadcast_to(np.arange(self.output_count), scores.shape)
        return LeafUpdates(output_indices, scores)

    @abstractmethod
    def encode_input(self, X: Any, schema: Schema, estimator_name: str) -> Any:
        """Validate X against `schema`, and convert it for the base estimators."""

    @abstractmethod
    def iterate_leaves(
        self, data: Any, n_jobs: int | None
    ) -> Iterator[tuple[IndexArray, FloatArray]]:
        """Yield each round's leaf index per row, and its [leaf, value] array."""

    @abstractmethod
    def slice_rounds(self, start: int, stop: int) -> Self: ...

    @abstractmethod
    def concatenate_rounds(self, other: Self) -> Self: ...

    @abstractmethod
    def compute_feature_importances(self) -> FloatArray:
        """Average the base estimators' importances by estimator weight."""
