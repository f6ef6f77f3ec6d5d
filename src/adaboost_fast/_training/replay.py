"""Recovery of the sample weights of a fit, by running its rounds again."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core.boosting._boost import Booster
from .._core.runtime._executor import ParallelExecutor
from .._core.samples._learner import PythonLearner, take_leaf_indices
from .._core.samples._weights import SampleWeights
from .._model.ensemble import Ensemble
from .._model.fitted_model import FittedModel
from .._model.tree_ensemble import TreeEnsemble
from .._typing import FloatArray, IndexArray
from .booster import create_booster
from .parameters import BoostingParameters
from .samples import TrainingSamples
from .target_encoding import restore_encoded_splits


@dataclass
class _ReplayLearner:
    """Returns the stored estimators' predictions instead of fitting new ones."""

    rounds: Iterator[tuple[IndexArray, FloatArray]]
    rows: NDArray[np.uint32]

    def fit(self, weights: SampleWeights) -> tuple[IndexArray, FloatArray]:
        leaf_indices, values = next(self.rounds)
        return take_leaf_indices(leaf_indices, self.rows), values


def replay_rounds(
    booster: Booster,
    ensemble: Ensemble,
    data: Any,
    samples: TrainingSamples,
    n_jobs: int | None,
) -> Iterator[SampleWeights]:
    """Yield the weights at the start of each round, and apply its update to `booster`.

    `data` is all of X, from `encode_input`, and `samples` must have the active classes
    of `ensemble`.
    """
    if isinstance(ensemble, TreeEnsemble):
        ensemble, data = restore_encoded_splits(ensemble, data, samples)
    rounds = ensemble.iterate_leaves(data, n_jobs)
    learner = PythonLearner(_ReplayLearner(rounds, samples.rows.astype(np.uint32)))
    for estimator_weight in ensemble.estimator_weights:
        yield booster.weights
        booster.replay_round(learner, estimator_weight)


@dataclass(frozen=True)
class Replay:
    """A fitted model, with the inputs that its first round had."""

    model: FittedModel
    data: Any  # all of X, from `model.encode_input`
    n_rows: int
    samples: TrainingSamples
    parameters: BoostingParameters

    def iterate_weights(self) -> Iterator[FloatArray]:
        """Yield the weights of `samples` at the start of each round."""
        booster = create_booster(self.samples, self.parameters, ParallelExecutor(1, 0))
        ensemble, n_jobs = self.model.ensemble, self.parameters.n_jobs
        for weights in replay_rounds(
            booster, ensemble, self.data, self.samples, n_jobs
        ):
            yield weights.to_array()

    def compute_initial_weights(self) -> FloatArray:
        """Return the weight of each row of X, normalized to a sum of 1."""
        weights = self.samples.weights / self.samples.weights.max()
        return self.scatter_to_input_order(weights / weights.sum())

    def scatter_to_input_order(self, values: ArrayLike) -> FloatArray:
        """Convert a value per sample to a value per row of X; 0 for excluded rows."""
        row_values = np.zeros(self.n_rows)
        row_values[self.samples.rows] = values
        return row_values
