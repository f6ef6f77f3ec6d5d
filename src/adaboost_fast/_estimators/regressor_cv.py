"""The AdaBoost regressor with built-in cross-validation."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from .base_cv import BaseAdaBoostCV
from .prediction_mixins import RegressorPredictionMixin
from .regressor import AdaBoostRegressor


class AdaBoostRegressorCV(RegressorPredictionMixin, BaseAdaBoostCV):
    """An AdaBoost.R2 regressor with cross-validated parameters.

    Each combination of a depth and a learning rate is fitted once per fold, which
    scores every number of rounds. The best is then refitted on all samples.

    Parameters
    ----------
    estimator : regressor, default=None
        The tree whose `max_depth` is tuned; by default a `DecisionTreeRegressor`.
    n_estimators : int, default=100
        The maximum number of boosting rounds.
    learning_rates : sequence of float, default=(0.1, 0.5)
        The candidate learning rates.
    max_depths : sequence of int or None, default=(3, 6, 10, 14)
        The candidate depths. None means unlimited.
    cv : int, splitter, iterable of splits or None, default=None
        The folds. None gives 5 shuffled folds. An int gives consecutive folds without
        shuffling, as in scikit-learn.
    scoring : str or callable, default="loss"
        The selection criterion: a scikit-learn scorer's name, a callable
        ``scorer(estimator, X, y)``, or "loss" for the squared error, reported as R².
    random_state : int, RandomState or None, default=None
        Seeds every fit, and the default folds.
    n_jobs : int or None, default=None
        The number of concurrent fits, and of threads in the final fit and in `predict`.
        None is OpenMP's default. With a joblib backend such as Dask's, each fit is a
        single-threaded task. The model does not depend on it.
    loss : {"linear", "square", "exponential"}, default="linear"
        As in `AdaBoostRegressor`.
    categorical_features : "from_dtype", None or array-like, default="from_dtype"
        As in `AdaBoostRegressor`. Each fold uses the categories of its training rows.
    verbose : int, default=0
        The verbosity of joblib's progress messages.

    Attributes
    ----------
    best_params_ : dict
        The selected "max_depth", "learning_rate" and "n_estimators".
    best_score_ : float
        The validation score of `best_params_`, averaged over the folds.
    cv_scores_ : ndarray of shape (n_depths, n_rates, n_folds, n_estimators)
        The validation score after each round.

    See Also
    --------
    AdaBoostRegressor : The final model. This estimator also has its attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from adaboost_fast import AdaBoostRegressorCV
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = AdaBoostRegressorCV(n_estimators=20, random_state=0).fit(X, y)
    >>> model.best_score_ > 0.3
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 100,
        learning_rates: Sequence[float] = (0.1, 0.5),
        max_depths: Sequence[int | None] = (3, 6, 10, 14),
        cv: Any = None,
        scoring: str | Callable[..., float] = "loss",
        random_state: Any = None,
        n_jobs: int | None = None,
        loss: Literal["linear", "square", "exponential"] = "linear",
        categorical_features: Any = "from_dtype",
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rates = learning_rates
        self.max_depths = max_depths
        self.cv = cv
        self.scoring = scoring
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.loss = loss
        self.categorical_features = categorical_features
        self.verbose = verbose

    def _create_default_booster(self) -> AdaBoostRegressor:
        return AdaBoostRegressor()
