"""The base class of all estimators in this package."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from .._model.fitted_model import FittedModel
from .._storage import legacy_objects
from .._storage.migrations import migrate_attributes
from .._storage.state import from_state, to_state
from .._typing import FloatArray


class BaseModelEstimator(BaseEstimator):
    """`fit` stores its whole result in `_model`. Fitted attributes are properties."""

    _model: FittedModel

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __getstate__(self) -> dict[str, Any]:
        # Store versioned plain data, so that pickle and skops name no private class.
        state = dict(super().__getstate__())
        if "_model" in state:
            state["_model"] = to_state(state["_model"])
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(migrate_attributes(type(self), state))
        if isinstance(state.get("_model"), legacy_objects.Fitted):
            state["_model"] = legacy_objects.convert_to_state(state["_model"])
        if isinstance(state.get("_model"), dict):
            state["_model"] = from_state(state["_model"])
        super().__setstate__(state)

    def __copy__(self) -> Self:
        """Share the immutable model, instead of serializing and validating it."""
        duplicate = object.__new__(type(self))
        duplicate.__dict__.update(vars(self))
        return duplicate

    @property
    def feature_importances_(self) -> FloatArray:
        """The impurity-based feature importances, averaged by estimator weight."""
        return self._get_model().ensemble.compute_feature_importances()

    @property
    def n_features_in_(self) -> int:
        """The number of features seen in `fit`."""
        return self._get_model().schema.n_features

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The feature names seen in `fit`. Defined only if they were all strings."""
        names = self._get_model().schema.feature_names
        if names is None:
            raise AttributeError(
                f"{type(self).__name__} was fitted without feature names."
            )
        return np.array(names, dtype=object)

    def _get_model(self) -> FittedModel:
        try:
            return self._model
        except AttributeError:
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. "
                "Call 'fit' first."
            ) from None

    def _prepare_prediction(self, X: Any) -> tuple[FittedModel, Any]:
        """Return the model and the encoded X. A concurrent refit affects neither."""
        model = self._get_model()
        return model, model.encode_input(X, type(self).__name__)
