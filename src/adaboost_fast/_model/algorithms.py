"""The boosting algorithms. Everything that differs between them is defined here.

To add one, subclass `Algorithm` and list an instance in `ALGORITHMS`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto
from math import exp
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .._core.boosting import _algorithms
from .._core.runtime._executor import ParallelExecutor
from .._input import check_condition
from .._typing import FloatArray, IndexArray
from .link import SoftmaxLink

# Smoothing keeps the magnitude of every log probability well below this.
_MAX_ABS_LOG_PROBABILITY = 64.0


class Aggregation(Enum):
    """How the scores of all rounds combine into a raw prediction."""

    SUM = auto()
    WEIGHTED_MEDIAN = auto()


@dataclass(frozen=True)
class Algorithm(ABC):
    """A stateless description of an algorithm. Instances of one class are equal."""

    name: ClassVar[str]  # in the `algorithm` parameter and in saved models
    aggregation: ClassVar[Aggregation]
    # A leaf adds its estimator's weight to its predicted class, and nothing to others.
    is_discrete: ClassVar[bool] = False
    # Leaf scores depend on the smoothed class probabilities.
    uses_probabilities: ClassVar[bool] = False
    # A first estimator that is no better than chance is kept instead of raising.
    keeps_first_estimator: ClassVar[bool] = False
    is_in_sklearn: ClassVar[bool] = False

    @abstractmethod
    def create_core_algorithm(
        self,
        *,
        class_count: int,
        targets: FloatArray | None,
        learning_rate: float,
        loss: str,
        executor: ParallelExecutor,
    ) -> _algorithms.BoostingAlgorithm:
        """Return the object that computes errors and updates sample weights."""

    @abstractmethod
    def compute_leaf_scores(
        self, values: FloatArray, estimator_weights: FloatArray | float
    ) -> FloatArray:
        """Convert [leaf, value] to [leaf, output]. The weight may be a scalar."""

    def get_score_limit(self, value_count: int) -> float:
        """Return a bound on a summed score, relative to its estimator weight."""
        return 2.0

    def check_model(  # noqa: B027
        self, estimator_weights: FloatArray, node_values: FloatArray | None
    ) -> None:
        """Raise ValueError if the algorithm cannot have produced these arrays.

        `node_values` is None for generic base estimators.
        """


class ClassificationAlgorithm(Algorithm):
    aggregation = Aggregation.SUM

    def create_link(
        self,
        classes: NDArray[Any],
        active_class_indices: IndexArray,
        temperature: float,
    ) -> SoftmaxLink:
        class_count = len(active_class_indices)
        # A discrete prediction counts 1 for its class and -1 / (K - 1) for each other.
        penalty = 1 / (class_count - 1) if self.is_discrete and class_count > 2 else 0.0
        min_decision = -self.get_score_limit(class_count)
        return SoftmaxLink(
            classes, active_class_indices, penalty, min_decision, temperature
        )


class Samme(ClassificationAlgorithm):
    """Discrete multiclass AdaBoost (Zhu, Zou, Rosset and Hastie, 2009)."""

    name = "SAMME"
    is_discrete = True
    is_in_sklearn = True

    def create_core_algorithm(
        self, *, class_count: int, learning_rate: float, **_: Any
    ) -> _algorithms.BoostingAlgorithm:
        return _algorithms.Samme(class_count, learning_rate)

    def compute_leaf_scores(
        self, values: FloatArray, estimator_weights: FloatArray | float
    ) -> FloatArray:
        class_count = values.shape[1]
        predicted_classes = values.argmax(axis=1)[:, np.newaxis]
        weights = np.reshape(estimator_weights, (-1, 1))
        if class_count <= 2:
            return np.where(predicted_classes, 2.0, -2.0) * weights
        return (predicted_classes == np.arange(class_count)) * weights


class SammeReal(ClassificationAlgorithm):
    """The real-valued variant of SAMME: scores are centered log probabilities."""

    name = "SAMME.R"
    uses_probabilities = True

    def create_core_algorithm(
        self, *, class_count: int, learning_rate: float, **_: Any
    ) -> _algorithms.BoostingAlgorithm:
        return _algorithms.SammeReal(class_count, learning_rate)

    def compute_leaf_scores(
        self, values: FloatArray, estimator_weights: FloatArray | float
    ) -> FloatArray:
        class_count, log_values = values.shape[1], np.log(values)
        if class_count <= 2:
            return log_values[:, -1:] - log_values[:, :1]
        return (class_count - 1) * (log_values - log_values.mean(axis=1, keepdims=True))

    def get_score_limit(self, value_count: int) -> float:
        return _MAX_ABS_LOG_PROBABILITY * value_count

    def check_model(
        self, estimator_weights: FloatArray, node_values: FloatArray | None
    ) -> None:
        check_condition(
            (estimator_weights == 1).all(), "SAMME.R requires estimator weights of 1"
        )
        if node_values is not None:
            check_condition(
                node_values.min() >= exp(-_MAX_ABS_LOG_PROBABILITY)
                and node_values.max() < 2,
                "a class probability is out of range",
            )


class AdaBoostR2(Algorithm):
    """AdaBoost for regression (Drucker, 1997)."""

    name = "R2"
    aggregation = Aggregation.WEIGHTED_MEDIAN
    keeps_first_estimator = True
    is_in_sklearn = True

    def create_core_algorithm(
        self,
        *,
        targets: FloatArray | None,
        learning_rate: float,
        loss: str,
        executor: ParallelExecutor,
        **_: Any,
    ) -> _algorithms.BoostingAlgorithm:
        return _algorithms.AdaBoostR2(targets, learning_rate, loss, executor)

    def compute_leaf_scores(
        self, values: FloatArray, estimator_weights: FloatArray | float
    ) -> FloatArray:
        return values


SAMME, SAMME_R, ADABOOST_R2 = Samme(), SammeReal(), AdaBoostR2()
ALGORITHMS: frozendict[str, Algorithm] = frozendict(
    {algorithm.name: algorithm for algorithm in (SAMME, SAMME_R, ADABOOST_R2)}
)
CLASSIFICATION_ALGORITHM_NAMES = tuple(
    name
    for name, algorithm in ALGORITHMS.items()
    if isinstance(algorithm, ClassificationAlgorithm)
)
