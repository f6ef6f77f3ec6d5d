"""The predictor interfaces, one per `Aggregation`.

In all methods, `data` is a result of `Ensemble.encode_input`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from numpy.typing import NDArray

from .._core.predict._output_transform import OutputTransform
from .._typing import FloatArray, IndexArray


class RoundUpdates(NamedTuple):
    """What a batch of rounds adds to the raw predictions of some rows."""

    leaf_indices: IndexArray  # [round, row], counted from the round's leaf offset
    leaf_offsets: IndexArray  # per round
    output_indices: IndexArray  # as in LeafUpdates, for the leaves of all rounds
    scores: FloatArray


class SumPredictor(ABC):
    """Computes raw predictions as sums of leaf scores."""

    @abstractmethod
    def predict_batches(
        self, data: Any, output_transform: OutputTransform, n_jobs: int | None
    ) -> Iterator[NDArray[Any]]:
        """Yield the transformed raw predictions of consecutive batches of rows."""

    @abstractmethod
    def staged_predict(
        self, data: Any, output_transform: OutputTransform, n_jobs: int | None
    ) -> Iterator[NDArray[Any]]:
        """Yield the transformed raw predictions of all rows after each round."""

    @abstractmethod
    def iterate_updates(self, data: Any, n_jobs: int | None) -> Iterator[RoundUpdates]:
        """Yield consecutive batches of rounds."""

    @abstractmethod
    def compute_staged_correct_weight(
        self,
        data: Any,
        raw_predictions: FloatArray,
        labels: IndexArray,
        weights: FloatArray,
        n_jobs: int | None,
    ) -> FloatArray:
        """Return the weight of the correctly classified rows after each round.

        `raw_predictions` is the [output, row] result of any earlier rounds, and is
        updated in place. `labels` are indices of active classes, or -1.
        """


class MedianPredictor(ABC):
    """Computes weighted medians of the base estimators' predictions.

    The median is the lowest prediction with half the estimator weight at or below it.
    """

    @abstractmethod
    def predict(self, data: Any, n_jobs: int | None) -> FloatArray: ...

    @abstractmethod
    def staged_predict(
        self, data: Any, n_jobs: int | None, start: int = 0
    ) -> Iterator[FloatArray]:
        """Yield the medians after each round, from the round of index `start`."""
