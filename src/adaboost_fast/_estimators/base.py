"""The `fit` method of AdaBoostClassifier and AdaBoostRegressor."""

from abc import abstractmethod
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin, RegressorMixin
from sklearn.utils.metadata_routing import MetadataRouter

from .._input import validate_sample_weight
from .._model.algorithms import Algorithm
from .._training.early_stopping import (
    EarlyStoppingParameters,
    compute_default_n_iter_no_change,
)
from .._training.loop import TrainingLoop
from .._training.parameters import BoostingParameters
from .._training.samples import TrainingSamples
from .._training.scorers import Scoring
from .._training.validation_set import ValidationData
from .._typing import FloatArray
from .base_ensemble import BaseBoostingEnsemble
from .callbacks import VALIDATION_ARGUMENT_NAMES, CallbackMixin
from .native_trees import extract_tree_parameters
from .validation import (
    check_choice,
    check_n_jobs,
    check_scoring,
    is_in_range,
    raise_parameter_error,
    validate_count,
    validate_learning_rate,
    validate_non_negative,
    validate_random_state,
    validate_row_count,
)
lazy from .._sklearn_compat.callbacks import add_callback_routing

# early_stopping="auto" enables early stopping above this number of rows.
_AUTO_EARLY_STOPPING_ROW_COUNT = 10_000


class BaseAdaBoost(CallbackMixin, MetaEstimatorMixin, BaseBoostingEnsemble):
    n_estimators: int
    learning_rate: float
    random_state: Any
    categorical_features: Any
    early_stopping: str | bool
    scoring: Any
    validation_fraction: Any
    n_iter_no_change: int | str
    tol: float
    warm_start: bool

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        X_val: Any = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
        **params: Any,
    ) -> Self:
        """Build a boosted ensemble from the training data.

        If the fit fails or is interrupted, the estimator is unchanged.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The training samples. Trees accept missing values, strings, categories and
            dates.
        y : array-like of shape (n_samples,)
            The class labels or regression targets.
        sample_weight : array-like of shape (n_samples,), default=None
            The initial sample weights, at any scale. Samples of weight 0 are ignored.
        X_val : array-like, sparse matrix or data frame, default=None
            Validation samples for early stopping, instead of a fraction of X.
        y_val : array-like of shape (n_validation_samples,), default=None
            The labels or targets of `X_val`.
        sample_weight_val : array-like of shape (n_validation_samples,), default=None
            The weights of `X_val` in the validation score.
        **params : dict
            Metadata for callbacks, if metadata routing is enabled.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        n_rows = validate_row_count(X)
        samples, parameters = self._prepare_fit(y, n_rows, sample_weight)
        check_choice(self.warm_start, "warm_start", (False, True))
        validate_count(self.verbose, "verbose", 0)
        validation_data = _bundle_validation_data(X_val, y_val, sample_weight_val)
        early_stopping = self._validate_early_stopping(n_rows, validation_data)
        if validation_data and not early_stopping and not self._get_callbacks():
            raise ValueError(
                "X_val and y_val were passed to fit, but early_stopping is False."
            )
        metadata = self._route_callback_metadata(sample_weight, validation_data, params)
        initial_model = vars(self).get("_model") if self.warm_start else None
        loop = TrainingLoop(
            X, samples, parameters, type(self).__name__, early_stopping, initial_model
        )
        self._model = self._run_training_loop(loop, X, y, metadata)
        return self

    @property
    def validation_score_(self) -> FloatArray:
        """The score after 0, 1, 2 ... rounds; empty without early stopping."""
        scores = self._get_model().validation_scores
        return np.empty(0) if scores is None else scores

    def get_metadata_routing(self) -> MetadataRouter:
        """Get the metadata routing of this estimator and its callbacks.

        Returns
        -------
        routing : MetadataRouter
            With early stopping enabled, automatic requests include the validation data.
        """
        request = BaseEstimator.get_metadata_routing(self)
        if self.early_stopping:
            request.fit.add_auto_request(*VALIDATION_ARGUMENT_NAMES)
        router = MetadataRouter(owner=self).add_self_request(request)
        return add_callback_routing(self, router)

    def _prepare_fit(
        self, y: ArrayLike, n_rows: int, sample_weight: ArrayLike | None
    ) -> tuple[TrainingSamples, BoostingParameters]:
        parameters = self._validate_boosting_parameters()
        weights = validate_sample_weight(sample_weight, n_rows)
        return self._build_samples(y, n_rows, weights), parameters

    @abstractmethod
    def _validate_boosting_parameters(self) -> BoostingParameters: ...

    @abstractmethod
    def _build_samples(
        self, y: ArrayLike, n_rows: int, weights: FloatArray | None
    ) -> TrainingSamples: ...

    def _build_boosting_parameters(
        self,
        algorithm: Algorithm,
        base_estimator: Any,
        resample: bool,
        **options: Any,
    ) -> BoostingParameters:
        """Validate the parameters that the classifier and the regressor share."""
        check_n_jobs(self.n_jobs)
        is_regression = isinstance(self, RegressorMixin)
        return BoostingParameters(
            algorithm=algorithm,
            base_estimator=base_estimator,
            tree_parameters=extract_tree_parameters(
                base_estimator, is_regression, resample
            ),
            round_count=validate_count(self.n_estimators, "n_estimators", 1),
            learning_rate=validate_learning_rate(self.learning_rate),
            resample=resample,
            random_state=validate_random_state(self.random_state),
            owns_random_state=isinstance(self.random_state, Integral),
            n_jobs=self.n_jobs,
            categorical_features=self.categorical_features,
            **options,
        )

    def _validate_early_stopping(
        self, n_rows: int, validation_data: ValidationData | None
    ) -> EarlyStoppingParameters | None:
        """Return None if early stopping is disabled for this fit."""
        check_choice(self.early_stopping, "early_stopping", (False, True, "auto"))
        check_scoring(self.scoring)
        if isinstance(self.n_iter_no_change, str):
            check_choice(self.n_iter_no_change, "n_iter_no_change", ("auto",))
            window_size = compute_default_n_iter_no_change(float(self.learning_rate))
        else:
            window_size = validate_count(self.n_iter_no_change, "n_iter_no_change", 1)
        tolerance = validate_non_negative(self.tol, "tol")
        validation_size = _validate_validation_fraction(self.validation_fraction)
        is_enabled = self.early_stopping
        if is_enabled == "auto":
            is_enabled = (
                bool(validation_data) or n_rows > _AUTO_EARLY_STOPPING_ROW_COUNT
            )
        if not is_enabled:
            return None
        return EarlyStoppingParameters(
            n_iter_no_change=window_size,
            tolerance=tolerance,
            validation_size=None if validation_data else validation_size,
            validation_data=validation_data,
            scoring=Scoring(self.scoring, self._copy_with_model),
        )


def _validate_validation_fraction(value: Any) -> float | None:
    if isinstance(value, Integral):
        return validate_count(value, "validation_fraction", 1)
    if value is not None and (not is_in_range(value, 0, 1) or value in {0, 1}):
        expected = "a fraction between 0 and 1, a number of rows or None"
        raise_parameter_error("validation_fraction", expected, value)
    return value


def _bundle_validation_data(
    X: Any, y: Any, sample_weight: Any
) -> ValidationData | None:
    if X is None and y is None and sample_weight is None:
        return None
    if X is None or y is None:
        raise ValueError("To provide validation data, pass both X_val and y_val.")
    validate_row_count(X, "X_val")
    return ValidationData(X, y, sample_weight)
