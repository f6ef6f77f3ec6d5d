"""Conversion of a classifier's raw predictions to its public outputs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.predict._output_transform import OutputTransform
from .._typing import FloatArray, IndexArray


class PredictionMethod(NamedTuple):
    """How one method, such as `predict_proba`, computes its result.

    The core applies `output_transform` to the raw predictions of the active classes.
    `format_output` then restores the labels and columns of all classes.
    """

    output_transform: OutputTransform
    format_output: Callable[[NDArray[Any]], NDArray[Any]]

    def __call__(self, raw_predictions: FloatArray, weight_sum: float) -> NDArray[Any]:
        """`raw_predictions` is [row, output]. `weight_sum` is of estimator weights."""
        return self.format_output(self.output_transform(raw_predictions, weight_sum))


class DecisionMap(NamedTuple):
    """`decision_function` is `raw_predictions[:, source] * scale + intercept`."""

    source: IndexArray
    scale: FloatArray
    intercept: FloatArray


@dataclass(frozen=True, eq=False)
class SoftmaxLink:
    """With `f = raw_predictions / weight_sum`, the outputs are:

    - decision values `f - (1 - f) * other_class_penalty`;
    - probabilities `softmax(decision values / logit_divisor)`.

    Two active classes have a single raw prediction: the second's minus the first's.
    """

    classes: NDArray[Any]
    active_class_indices: IndexArray
    other_class_penalty: float
    inactive_class_decision: float  # a lower bound of the active classes' values
    temperature: float

    @property
    def active_class_count(self) -> int:
        return len(self.active_class_indices)

    @cached_property
    def active_class_labels(self) -> NDArray[Any]:
        if self.has_inactive_classes:
            return self.classes[self.active_class_indices]
        return self.classes

    @property
    def has_inactive_classes(self) -> bool:
        return len(self.classes) > len(self.active_class_indices)

    @property
    def logit_divisor(self) -> float:
        return max(1, self.active_class_count - 1) * self.temperature

    @cached_property
    def labels(self) -> PredictionMethod:
        transform = OutputTransform("class_indices", self.active_class_count)
        return PredictionMethod(transform, self._format_labels)

    @cached_property
    def decisions(self) -> PredictionMethod:
        transform = OutputTransform(
            "decisions", self.active_class_count, self.other_class_penalty
        )
        return PredictionMethod(transform, self._format_decisions)

    @cached_property
    def probabilities(self) -> PredictionMethod:
        transform = OutputTransform(
            "probabilities",
            self.active_class_count,
            self.other_class_penalty,
            1 / self.logit_divisor,
        )
        return PredictionMethod(transform, self.expand_classes)

    def compute_logit_scale(self, weight_sum: float) -> float:
        """Return the factor that converts raw predictions to logits."""
        return 1 / self.logit_divisor * (1 + self.other_class_penalty) / weight_sum

    def compute_decision_map(self, weight_sum: float) -> DecisionMap:
        class_count, active = self.active_class_count, self.active_class_indices
        output_count = count_outputs(class_count)
        active_intercept = np.zeros((1, output_count)) - self.other_class_penalty
        intercept = self._format_decisions(active_intercept).ravel()
        source, slope = np.zeros(len(intercept), np.int64), np.zeros(len(intercept))
        if class_count > 2:
            source[active] = np.arange(class_count)
            slope[active] = 1 + self.other_class_penalty
        elif class_count == 2 and self.has_inactive_classes:
            slope[active] = -0.5, 0.5
        elif class_count == 2:
            slope[0] = 1
        return DecisionMap(source, slope / weight_sum, intercept)

    def expand_classes(self, values: FloatArray, fill_value: float = 0.0) -> FloatArray:
        """Convert [row, active class] to [row, class]. The result may be `values`."""
        if not self.has_inactive_classes:
            return values
        expanded = np.full((len(values), len(self.classes)), fill_value)
        expanded[:, self.active_class_indices] = values
        return expanded

    def _format_labels(self, class_indices: IndexArray) -> NDArray[Any]:
        if self._are_labels_indices:
            return class_indices[:, 0]
        return self.active_class_labels.take(class_indices[:, 0])

    @cached_property
    def _are_labels_indices(self) -> bool:
        labels = self.active_class_labels
        return labels.dtype == np.int64 and np.array_equal(labels, range(len(labels)))

    def _format_decisions(self, decisions: FloatArray) -> FloatArray:
        class_count = self.active_class_count
        if class_count == 1:
            decisions = np.full_like(decisions, self.has_inactive_classes)
        if not self.has_inactive_classes:
            return decisions[:, 0] if class_count == 2 else decisions
        if class_count == 2:
            decisions = decisions * [-0.5, 0.5]
        decisions = self.expand_classes(decisions, self.inactive_class_decision)
        return decisions @ [-1, 1] if len(self.classes) == 2 else decisions


def count_outputs(class_count: int) -> int:
    """Return the number of raw predictions per row."""
    return class_count if class_count > 2 else 1
