"""The AdaBoost regressor."""

from collections.abc import Callable
from typing import Any, Literal

from numpy.typing import ArrayLike

from .._input import validate_targets
from .._model.algorithms import ADABOOST_R2
from .._training.parameters import BoostingParameters
from .._training.samples import TrainingSamples, build_regression_samples
from .._typing import FloatArray
from .base import BaseAdaBoost
from .prediction_mixins import RegressorPredictionMixin
from .validation import check_base_estimator, check_choice


class AdaBoostRegressor(RegressorPredictionMixin, BaseAdaBoost):
    """An AdaBoost.R2 regressor that fits the same model as scikit-learn's, much faster.

    Each round fits a base estimator to a weighted bootstrap sample, and increases the
    weights of the samples with the largest residuals. The prediction is the weighted
    median of the base estimators' predictions.

    Parameters
    ----------
    estimator : regressor, default=None
        The base estimator; by default a tree of depth 3. The compiled core grows a
        `DecisionTreeRegressor`. Any other regressor is fitted by its own `fit`.
    n_estimators : int, default=50
        The maximum number of boosting rounds.
    learning_rate : float, default=1.0
        Multiplies each estimator weight. Lower values require more rounds.
    loss : {"linear", "square", "exponential"}, default="linear"
        The loss function, applied to each residual divided by the round's largest.
    random_state : int, RandomState or None, default=None
        Draws each round's bootstrap sample, and seeds its base estimator.
    n_jobs : int or None, default=None
        The number of threads in `fit` and `predict`. None is OpenMP's default, -1 is
        all of those threads, and -2 is all but one. The model does not depend on it.
    categorical_features : "from_dtype", None or array-like, default="from_dtype"
        The features to split by sets of categories. "from_dtype" selects string and
        unordered categorical columns. An array-like is a mask, indices or names.
    early_stopping : bool or "auto", default=False
        Whether to score validation samples after each round, stop when the score no
        longer improves, and keep the rounds up to the best. "auto" enables it if `fit`
        receives `X_val` or more than 10,000 samples.
    scoring : str or callable, default="loss"
        The score that early stopping maximizes: a scikit-learn scorer's name, a
        callable ``scorer(estimator, X, y)``, or "loss" for the squared error, reported
        as R².
    validation_fraction : float, int or None, default=0.1
        The fraction or number of samples to hold out if `fit` receives no `X_val`.
        None scores the training samples.
    n_iter_no_change : "auto" or int, default="auto"
        Stop when this many consecutive rounds fail to improve on the score before
        them. "auto" is ``max(200, 20 / learning_rate)``.
    tol : float, default=1e-7
        The score must increase by more than this to count as an improvement.
    warm_start : bool, default=False
        Whether `fit` keeps the existing rounds and adds to them, up to `n_estimators`.
    verbose : int, default=0
        If above 0, show a progress bar.

    Attributes
    ----------
    estimator_ : estimator
        The unfitted base estimator.
    estimators_ : list of estimators
        The fitted base estimators. Trees are built on first use.
    estimator_weights_ : ndarray of shape (n_estimators,)
        The weight of each estimator; 0 for rounds that did not run.
    estimator_errors_ : ndarray of shape (n_estimators,)
        The weighted loss of each estimator; 1 for rounds that did not run.
    feature_importances_ : ndarray of shape (n_features,)
        The impurity-based feature importances, averaged by estimator weight.
    n_estimators_ : int
        The number of estimators in the ensemble.
    stop_reason_ : str or None
        Why there are fewer than `n_estimators`: "perfect_fit",
        "no_better_than_chance", "early_stopping" or "callback".
    validation_score_ : ndarray of shape (n_rounds_scored + 1,)
        Entry t is the validation score after t rounds; entry 0 is that of a constant
        prediction. Empty without early stopping.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        The feature names seen in `fit`. Defined only if they were all strings.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from adaboost_fast import AdaBoostRegressor
    >>> X, y = make_friedman1(1000, random_state=0)
    >>> AdaBoostRegressor(random_state=0).fit(X, y).score(X, y) > 0.8
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        loss: Literal["linear", "square", "exponential"] = "linear",
        random_state: Any = None,
        n_jobs: int | None = None,
        categorical_features: Any = "from_dtype",
        early_stopping: Literal["auto"] | bool = False,
        scoring: str | Callable[..., float] = "loss",
        validation_fraction: float | None = 0.1,
        n_iter_no_change: Literal["auto"] | int = "auto",
        tol: float = 1e-7,
        warm_start: bool = False,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.loss = loss
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.categorical_features = categorical_features
        self.early_stopping = early_stopping
        self.scoring = scoring
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.warm_start = warm_start
        self.verbose = verbose

    def _validate_boosting_parameters(self) -> BoostingParameters:
        check_choice(self.loss, "loss", ("linear", "square", "exponential"))
        check_base_estimator(self.estimator)
        return self._build_boosting_parameters(
            ADABOOST_R2, self.estimator, resample=True, loss=self.loss
        )

    def _build_samples(
        self, y: ArrayLike, n_rows: int, weights: FloatArray | None
    ) -> TrainingSamples:
        return build_regression_samples(validate_targets(y, n_rows), weights)
