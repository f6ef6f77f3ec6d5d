"""Predictors of any ensemble, which evaluate one base estimator at a time."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.predict._output_transform import OutputTransform
from .._input import count_rows, take_rows
from .._typing import FloatArray, IndexArray
from .ensemble import BATCH_ELEMENT_COUNT, Ensemble
from .predictors import MedianPredictor, RoundUpdates, SumPredictor


@dataclass(frozen=True)
class GenericSumPredictor(SumPredictor):
    ensemble: Ensemble

    def predict_batches(
        self, data: Any, output_transform: OutputTransform, n_jobs: int | None
    ) -> Iterator[NDArray[Any]]:
        [raw_predictions] = deque(self._accumulate_scores(data), maxlen=1)
        yield output_transform(raw_predictions, self.ensemble.estimator_weight_sum)

    def staged_predict(
        self, data: Any, output_transform: OutputTransform, n_jobs: int | None
    ) -> Iterator[NDArray[Any]]:
        weight_sums = self.ensemble.quantized_estimator_weights.cumsum()
        stages = self._accumulate_scores(data)
        return map(output_transform, stages, weight_sums, strict=True)

    def iterate_updates(self, data: Any, n_jobs: int | None) -> Iterator[RoundUpdates]:
        for (leaf_indices, values), weight in self._iterate_rounds(data):
            updates = self.ensemble.compute_updates(values, weight)
            yield RoundUpdates(leaf_indices[np.newaxis], np.zeros(1, int), *updates)

    def compute_staged_correct_weight(
        self,
        data: Any,
        raw_predictions: FloatArray,
        labels: IndexArray,
        weights: FloatArray,
        n_jobs: int | None,
    ) -> FloatArray:
        initial_predictions, correct_weights = raw_predictions.T.copy(), []
        argmax_transform = OutputTransform("class_indices", self.ensemble.value_count)
        for scores in self._accumulate_scores(data):
            raw_predictions[:] = (initial_predictions + scores).T
            predicted_classes = argmax_transform(raw_predictions.T, 1)[:, 0]
            correct_weights.append(weights @ (predicted_classes == labels))
        return np.array(correct_weights)

    def _iterate_rounds(
        self, data: Any
    ) -> Iterator[tuple[tuple[IndexArray, FloatArray], float]]:
        weights = self.ensemble.quantized_estimator_weights
        return zip(self.ensemble.iterate_leaves(data, None), weights, strict=True)

    def _accumulate_scores(self, data: Any) -> Iterator[FloatArray]:
        """Yield the [row, output] raw predictions after each round, in one buffer."""
        total = None
        for (leaf_indices, values), weight in self._iterate_rounds(data):
            scores = self.ensemble.compute_scores(values, weight)
            scores = scores.take(leaf_indices, axis=0)
            total = scores if total is None else np.add(total, scores, out=total)
            yield total


@dataclass(frozen=True)
class GenericMedianPredictor(MedianPredictor):
    ensemble: Ensemble

    def predict(self, data: Any, n_jobs: int | None) -> FloatArray:
        n_rows = count_rows(data)
        # Batches are large, because each one calls every base estimator.
        batch_size = max(1024, 8 * BATCH_ELEMENT_COUNT // len(self.ensemble))
        medians = np.empty(n_rows)
        for start in range(0, n_rows, batch_size):
            rows = np.arange(start, min(start + batch_size, n_rows))
            batch = data if batch_size >= n_rows else take_rows(data, rows)
            rounds = self.ensemble.iterate_leaves(batch, None)
            # No intermediate array is named, so that each is freed early.
            medians[rows] = self._compute_medians(
                np.hstack([values for _, values in rounds])
            )
        return medians

    def staged_predict(
        self, data: Any, n_jobs: int | None, start: int = 0
    ) -> Iterator[FloatArray]:
        columns = []
        for _, values in self.ensemble.iterate_leaves(data, None):
            columns.append(values)
            if len(columns) > start:
                yield self._compute_medians(np.hstack(columns))

    def _compute_medians(self, predictions: FloatArray) -> FloatArray:
        """`predictions` is [row, round], for a prefix of the rounds."""
        order = predictions.argsort(axis=1)
        weight_sums = self.ensemble.quantized_estimator_weights[order].cumsum(axis=1)
        median_ranks = (weight_sums >= weight_sums[0, -1] / 2).argmax(axis=1)
        rows = np.arange(len(order))
        return predictions[rows, order[rows, median_ranks]]
