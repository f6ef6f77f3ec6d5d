"""The AdaBoost classifier with built-in cross-validation."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from .._training.cross_validation import CrossValidationResult
from .base_cv import BaseAdaBoostCV, Selection
from .classifier import AdaBoostClassifier
from .prediction_mixins import ClassifierPredictionMixin


class AdaBoostClassifierCV(ClassifierPredictionMixin, BaseAdaBoostCV):
    """An AdaBoost classifier with cross-validated parameters and probabilities.

    Each combination of a depth and a learning rate is fitted once per fold, which
    scores every number of rounds. The best is then refitted on all samples.
    `predict_proba` divides its logits by the temperature that minimizes the
    out-of-fold log loss.

    Parameters
    ----------
    estimator : classifier, default=None
        The tree whose `max_depth` is tuned; by default a `DecisionTreeClassifier`.
    n_estimators : int, default=400
        The maximum number of boosting rounds.
    learning_rates : sequence of float, default=(0.1, 0.5)
        The candidate learning rates.
    max_depths : sequence of int or None, default=(1, 3, 6, 9, 12)
        The candidate depths. None means unlimited.
    cv : int, splitter, iterable of splits or None, default=None
        The folds. None gives 5 shuffled, stratified folds. An int gives stratified
        folds without shuffling, as in scikit-learn.
    scoring : str or callable, default="loss"
        The selection criterion: a scikit-learn scorer's name, a callable
        ``scorer(estimator, X, y)``, or "loss" for the out-of-fold log loss after
        calibration. With "loss", the reported scores are accuracies.
    random_state : int, RandomState or None, default=None
        Seeds every fit, and the default folds.
    n_jobs : int or None, default=None
        The number of concurrent fits, and of threads in the final fit and in `predict`.
        None is OpenMP's default. With a joblib backend such as Dask's, each fit is a
        single-threaded task. The model does not depend on it.
    algorithm : {"SAMME", "SAMME.R"}, default="SAMME"
        As in `AdaBoostClassifier`.
    class_weight : dict, "balanced" or None, default=None
        As in `AdaBoostClassifier`. It also weights the scores and the calibration.
    min_weight_fraction_leaf : float, default=0.0
        As in `AdaBoostClassifier`.
    categorical_features : "from_dtype", None or array-like, default="from_dtype"
        As in `AdaBoostClassifier`. Each fold uses the categories of its training rows.
    verbose : int, default=0
        The verbosity of joblib's progress messages.

    Attributes
    ----------
    best_params_ : dict
        The selected "max_depth", "learning_rate" and "n_estimators".
    best_score_ : float
        The validation score of `best_params_`, averaged over the folds.
    cv_scores_ : ndarray of shape (n_depths, n_rates, n_folds, n_estimators)
        The validation score after each round: `scoring`, or accuracy for "loss".
    temperature_ : float
        The divisor of the logits of `AdaBoostClassifier`.

    See Also
    --------
    AdaBoostClassifier : The final model. This estimator also has its attributes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from adaboost_fast import AdaBoostClassifierCV
    >>> X, y = load_iris(return_X_y=True)
    >>> model = AdaBoostClassifierCV(n_estimators=20, random_state=0).fit(X, y)
    >>> model.best_score_ > 0.9
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 400,
        learning_rates: Sequence[float] = (0.1, 0.5),
        max_depths: Sequence[int | None] = (1, 3, 6, 9, 12),
        cv: Any = None,
        scoring: str | Callable[..., float] = "loss",
        random_state: Any = None,
        n_jobs: int | None = None,
        algorithm: Literal["SAMME", "SAMME.R"] = "SAMME",
        class_weight: Any = None,
        min_weight_fraction_leaf: float = 0.0,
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
        self.algorithm = algorithm
        self.class_weight = class_weight
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.categorical_features = categorical_features
        self.verbose = verbose

    @property
    def temperature_(self) -> float:
        """The divisor of the logits of `AdaBoostClassifier`."""
        return self._get_model().temperature

    def _create_default_booster(self) -> AdaBoostClassifier:
        return AdaBoostClassifier()

    def _select_best(self, result: CrossValidationResult) -> Selection:
        losses, temperatures = result.losses, result.temperatures
        assert losses is not None
        assert temperatures is not None
        if self.scoring == "loss":
            best = np.unravel_index(losses.argmin(), losses.shape)
            round_count = int(result.checkpoint_rounds[best[1]])
            return Selection(int(best[0]), round_count, float(temperatures[best]))
        index, round_count, _ = super()._select_best(result)
        log_temperature = np.interp(
            np.log(round_count),
            np.log(result.checkpoint_rounds),
            np.log(temperatures[index]),
        )
        return Selection(index, round_count, float(np.exp(log_temperature)))
