"""Boosting of any scikit-learn estimator."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from .._core.runtime._executor import ParallelExecutor
from .._core.samples._bootstrap import BootstrapSampler
from .._core.samples._learner import PythonLearner
from .._core.samples._weights import SampleWeights
from .._input import (
    Schema,
    count_rows,
    is_from_dtype,
    take_rows,
    validate_generic_input,
)
from .._model.generic_ensemble import GenericEnsemble
from .._typing import FloatArray, IndexArray
from .learners import EncodedData, Learner, LearnerFactory
from .parameters import BoostingParameters
from .samples import TrainingSamples
from .seeds import draw_seeds


class GenericLearnerFactory(LearnerFactory):
    ensemble_type = GenericEnsemble

    @property
    def n_jobs(self) -> int:
        return 1  # Idle OpenMP threads spin, and would compete with the estimator's.

    def fit_encode(
        self, X: Any, all_samples: TrainingSamples, training_samples: TrainingSamples
    ) -> EncodedData:
        categorical_features = self.parameters.categorical_features
        if categorical_features is not None and not is_from_dtype(categorical_features):
            raise ValueError(
                "categorical_features applies only to trees that adaboost_fast grows "
                f"itself, and {self.parameters.base_estimator!r} is fitted by its own "
                "code. Specify the categorical features on that estimator."
            )
        return EncodedData(*validate_generic_input(X, None, self.estimator_name))

    def encode(self, X: Any, schema: Schema) -> EncodedData:
        return EncodedData(*validate_generic_input(X, schema, self.estimator_name))

    def select_rows(self, encoded: EncodedData, rows: IndexArray | None = None) -> Any:
        return encoded.matrix if rows is None else take_rows(encoded.matrix, rows)

    def compute_batch_size(self, samples: TrainingSamples, n_features: int) -> int:
        return 1

    def create_learner(
        self,
        encoded: EncodedData,
        samples: TrainingSamples,
        weights: SampleWeights,
        row_sampler: BootstrapSampler | None,
        executor: ParallelExecutor,
        max_round_count: int,
    ) -> GenericLearner:
        return GenericLearner(self.parameters, encoded.matrix, samples, row_sampler)


class GenericLearner(Learner):
    """Fits clones of the base estimator, on X in its input order and container.

    The core calls `fit` and `rollback_round`.
    """

    def __init__(
        self,
        parameters: BoostingParameters,
        X: Any,
        samples: TrainingSamples,
        row_sampler: BootstrapSampler | None,
    ) -> None:
        self._parameters, self._row_sampler = parameters, row_sampler
        self._seed_names = _list_seed_parameters(parameters.base_estimator)
        self.seeds_per_round = len(self._seed_names)
        # Inverse permutations, between the order of `samples` and that of X.
        self._sample_indices = samples.rows.argsort(stable=True)
        self._input_indices = self._sample_indices.argsort(stable=True)
        rows = samples.rows[self._sample_indices]
        self._X = X if len(rows) == count_rows(X) else take_rows(X, rows)
        self._y = samples.decode_targets()[self._sample_indices]
        self._estimators: list[Any] = []
        self._empty_ensemble = GenericEnsemble(
            algorithm=parameters.algorithm,
            value_count=samples.active_class_count,
            estimator_weights=np.empty(0),
            estimator_errors=np.empty(0),
            estimators=(),
            active_class_labels=samples.active_class_labels,
            smoothing=samples.probability_smoothing,
        )

    def get_core_learner(self) -> PythonLearner:
        return PythonLearner(self)  # Storing it would create a reference cycle.

    def fit(self, weights: SampleWeights) -> tuple[IndexArray, FloatArray]:
        """Return the leaf index of each sample, and the leaf values."""
        estimator = clone(self._parameters.base_estimator)
        if self._seed_names:
            seeds = draw_seeds(self._parameters.random_state, self.seeds_per_round)
            seeds_by_name = dict(zip(self._seed_names, seeds.tolist(), strict=True))
            estimator.set_params(**seeds_by_name)
        if self._row_sampler is None:
            # Normalize the mean to 1. A sum of 1 would strengthen any regularization.
            sample_weight = weights.to_array()[self._sample_indices]
            sample_weight /= sample_weight.max()
            sample_weight /= sample_weight.mean()
            estimator.fit(self._X, self._y, sample_weight=sample_weight)
        else:
            rows = self._input_indices[self._row_sampler.draw_indices(weights)]
            estimator.fit(take_rows(self._X, rows), self._y[rows])
        leaf_indices, values = self._empty_ensemble.predict_leaves(estimator, self._X)
        self._estimators.append(estimator)
        return leaf_indices[self._input_indices], values

    def rollback_round(self) -> None:
        self._estimators.pop()

    def build_ensemble(
        self, estimator_weights: FloatArray, estimator_errors: FloatArray
    ) -> GenericEnsemble:
        return replace(
            self._empty_ensemble,
            estimator_weights=estimator_weights,
            estimator_errors=estimator_errors,
            estimators=tuple(self._estimators),
        )


def _list_seed_parameters(estimator: Any) -> list[str]:
    names = sorted(estimator.get_params(deep=True))
    return [name for name in names if name.rpartition("__")[2] == "random_state"]
