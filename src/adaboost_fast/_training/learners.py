"""The interfaces between training and a type of base estimator.

The *native* implementation grows trees in the compiled core. The *generic* one calls
`fit` on clones of any scikit-learn estimator.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from .._core.runtime._executor import ParallelExecutor
from .._core.samples._bootstrap import BootstrapSampler
from .._core.samples._learner import WeakLearner
from .._core.samples._weights import SampleWeights
from .._input import Schema
from .._model.ensemble import Ensemble
from .._typing import FloatArray, IndexArray
from .parameters import BoostingParameters
from .samples import TrainingSamples


class EncodedData(NamedTuple):
    """All rows of X, in the form that a `LearnerFactory` trains on."""

    schema: Schema
    matrix: Any


class Learner(ABC):
    """Fits the base estimator of each round, and keeps the results."""

    seeds_per_round: int

    @abstractmethod
    def get_core_learner(self) -> WeakLearner: ...

    def finish_rounds(self, start: int, final_fit_count: int | None) -> None:  # noqa: B027
        """Called after the core has run the rounds from index `start`.

        If training has ended early, `final_fit_count` is the number of estimators that
        were fitted, including a discarded one.
        """

    @abstractmethod
    def build_ensemble(
        self, estimator_weights: FloatArray, estimator_errors: FloatArray
    ) -> Ensemble: ...


@dataclass(frozen=True)
class LearnerFactory(ABC):
    """Encodes X for one type of base estimator, and creates its `Learner`."""

    ensemble_type: ClassVar[type[Ensemble]]

    parameters: BoostingParameters
    estimator_name: str  # for error messages

    @property
    @abstractmethod
    def n_jobs(self) -> int | None:
        """The `n_jobs` of the compiled boosting loop."""

    @abstractmethod
    def fit_encode(
        self, X: Any, all_samples: TrainingSamples, training_samples: TrainingSamples
    ) -> EncodedData:
        """Infer the schema of X, and encode X.

        Types and formats are inferred from `all_samples`, and categories only from
        `training_samples`, so that validation rows have unknown categories as new
        data would.
        """

    @abstractmethod
    def encode(self, X: Any, schema: Schema) -> EncodedData: ...

    @abstractmethod
    def select_rows(self, encoded: EncodedData, rows: IndexArray | None = None) -> Any:
        """Return `rows`, or all rows, in the form of `Ensemble.encode_input`."""

    @abstractmethod
    def compute_batch_size(self, samples: TrainingSamples, n_features: int) -> int:
        """Return the number of rounds that amortizes one validation pass."""

    @abstractmethod
    def create_learner(
        self,
        encoded: EncodedData,
        samples: TrainingSamples,
        weights: SampleWeights,
        row_sampler: BootstrapSampler | None,
        executor: ParallelExecutor,
        max_round_count: int,
    ) -> Learner: ...
