"""The fitted attributes that the four AdaBoost estimators share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin, is_regressor
from sklearn.utils import InputTags, Tags, get_tags

from .._model.base_trees import create_default_tree
from .._model.fitted_model import FittedModel
from .._model.generic_ensemble import GenericEnsemble
from .._storage.files import FilePath, save_model
from .._training.parameters import BoostingParameters
from .._training.samples import TrainingSamples
from .._typing import FloatArray
from .base_estimator import BaseModelEstimator
from .native_trees import extract_tree_parameters
lazy from .._sklearn_compat.trees import build_sklearn_trees
lazy from .._sklearn_trees import SchemaEncoder

# Above this `n_estimators`, `__dir__` omits the arrays that are padded to that length.
_MAX_LISTED_ROUND_COUNT = 10**7


class BaseBoostingEnsemble(BaseModelEstimator, ABC):
    estimator: Any
    n_jobs: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        estimator = getattr(self, "estimator", None)
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        if extract_tree_parameters(estimator, isinstance(self, RegressorMixin)) is None:
            try:
                input_tags = get_tags(estimator).input_tags
            except AttributeError, TypeError:  # It does not inherit BaseEstimator.
                input_tags = InputTags()
            tags.input_tags.sparse = input_tags.sparse
            tags.input_tags.allow_nan = input_tags.allow_nan
        return tags

    def __len__(self) -> int:
        """Return the number of estimators in the ensemble."""
        return self.n_estimators_

    def __getitem__(self, index: int | slice) -> Any:
        """Return `estimators_[index]`."""
        return self.estimators_[index]

    def __iter__(self) -> Iterator[Any]:
        """Iterate over `estimators_`."""
        return iter(self.estimators_)

    def __dir__(self) -> list[str]:
        # The HTML repr and other tools read every listed attribute, so omit those that
        # are expensive to build.
        names, model = set(object.__dir__(self)), vars(self).get("_model")
        if model is None or not model.estimator_cache:
            names.remove("estimators_")
        if model is not None and model.requested_round_count > _MAX_LISTED_ROUND_COUNT:
            names -= {"estimator_weights_", "estimator_errors_"}
        return [name for name in names if hasattr(self, name)]

    def save(self, path: FilePath) -> None:
        """Write the model to a file that `adaboost_fast.load` reads.

        Unlike a pickle, the file executes no code when loaded and does not depend on
        the version of scikit-learn. If saving fails, an existing file is unchanged.

        Parameters
        ----------
        path : str or path-like
            The file to write.

        Raises
        ------
        TypeError
            If the model needs pickle, for example because its base estimator is not
            a tree.
        """
        save_model(self, self._get_model(), path)

    @property
    def estimators_(self) -> list[Any]:
        """The fitted base estimators. Trees are built on first use."""
        model = self._get_model()
        if not model.estimator_cache:
            model.estimator_cache[:] = (
                model.ensemble.estimators
                if isinstance(model.ensemble, GenericEnsemble)
                else build_sklearn_trees(model, SchemaEncoder(model.schema))
            )
        return model.estimator_cache

    @property
    def n_estimators_(self) -> int:
        """The number of estimators in the ensemble."""
        return len(self._get_model().ensemble)

    @property
    def stop_reason_(self) -> str | None:
        """Why the fit ended before `n_estimators` rounds, or None if it did not."""
        return self._get_model().stop_reason

    @property
    def estimator_(self) -> Any:
        """The unfitted base estimator."""
        estimator = self._get_model().base_estimator
        return (
            create_default_tree(is_regressor(self)) if estimator is None else estimator
        )

    @property
    def estimator_weights_(self) -> FloatArray:
        """The weight of each estimator, padded to `n_estimators` with 0."""
        model = self._get_model()
        weights = model.ensemble.estimator_weights
        return _pad_array(weights, model.requested_round_count, 0.0)

    @property
    def estimator_errors_(self) -> FloatArray:
        """The weighted error of each estimator, padded to `n_estimators` with 1."""
        model = self._get_model()
        errors = model.ensemble.estimator_errors
        return _pad_array(errors, model.requested_round_count, 1.0)

    @abstractmethod
    def _prepare_fit(
        self, y: ArrayLike, n_rows: int, sample_weight: ArrayLike | None
    ) -> tuple[TrainingSamples, BoostingParameters]:
        """Validate the inputs of the fit that produces `_model`."""

    def _copy_with_model(self, model: FittedModel) -> Self:
        duplicate = copy(self)
        duplicate._model = model
        return duplicate


def _pad_array(values: FloatArray, length: int, fill_value: float) -> FloatArray:
    padded = np.full(length, fill_value)
    padded[: len(values)] = values
    padded.setflags(write=False)  # A write would not change the model.
    return padded


def get_fitted_model(estimator: Any) -> FittedModel:
    """Validate the `model` argument of a public function, and return its state."""
    if not isinstance(estimator, BaseBoostingEnsemble):
        cls = type(estimator)
        raise TypeError(
            "model must be a fitted AdaBoost estimator of adaboost_fast; got "
            f"{cls.__module__.partition('.')[0]}.{cls.__name__}. From a pipeline, pass "
            "its last step and the transformed X; from a search, best_estimator_. "
            "export.from_sklearn converts scikit-learn's AdaBoost."
        )
    return estimator._get_model()


def set_fitted_model(estimator: BaseBoostingEnsemble, model: FittedModel) -> None:
    estimator._model = model
