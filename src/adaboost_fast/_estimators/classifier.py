"""The AdaBoost classifier."""

from collections.abc import Callable
from typing import Any, Literal

from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from .._input import encode_labels
from .._model.algorithms import ALGORITHMS, CLASSIFICATION_ALGORITHM_NAMES
from .._model.base_trees import create_default_tree
from .._training.parameters import BoostingParameters
from .._training.samples import TrainingSamples, build_classification_samples
from .._typing import FloatArray
from .base import BaseAdaBoost
from .prediction_mixins import ClassifierPredictionMixin
from .validation import check_base_estimator, check_choice, validate_non_negative


class AdaBoostClassifier(ClassifierPredictionMixin, BaseAdaBoost):
    """An AdaBoost classifier that fits the same model as scikit-learn's, much faster.

    Each round fits a base estimator to the weighted samples, computes an estimator
    weight from its error, and increases the weights of the misclassified samples.

    Parameters
    ----------
    estimator : classifier, default=None
        The base estimator; by default a decision stump. The compiled core grows a
        `DecisionTreeClassifier`. Any other classifier is fitted by its own `fit`.
    n_estimators : int, default=50
        The maximum number of boosting rounds.
    learning_rate : float, default=1.0
        Multiplies each estimator weight. Lower values require more rounds.
    random_state : int, RandomState or None, default=None
        Seeds each base estimator, which breaks ties between equally good splits.
    n_jobs : int or None, default=None
        The number of threads in `fit` and `predict`. None is OpenMP's default, -1 is
        all of those threads, and -2 is all but one. The model does not depend on it.
    algorithm : {"SAMME", "SAMME.R"}, default="SAMME"
        SAMME boosts on predicted classes. SAMME.R boosts on predicted probabilities,
        and often needs fewer rounds.
    resample : "auto" or bool, default="auto"
        Whether to fit each base estimator on a weighted bootstrap sample instead of
        passing it the weights. "auto" does so only if its `fit` has no `sample_weight`.
    categorical_features : "from_dtype", None or array-like, default="from_dtype"
        The features to split by sets of categories. "from_dtype" selects string and
        unordered categorical columns. An array-like is a mask, indices or names.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the initial weight of each sample by the weight of its class.
        "balanced" gives every class the same total weight.
    min_weight_fraction_leaf : float, default=0.0
        If above 0, sets the base tree's parameter of this name: the minimum fraction of
        a round's sample weight in a leaf. With an imbalanced `class_weight`, it keeps
        a split that isolates a few low-weight samples from receiving a large estimator
        weight.
    early_stopping : bool or "auto", default=False
        Whether to score validation samples after each round, stop when the score no
        longer improves, and keep the rounds up to the best. "auto" enables it if `fit`
        receives `X_val` or more than 10,000 samples.
    scoring : str or callable, default="loss"
        The score that early stopping maximizes: a scikit-learn scorer's name, a
        callable ``scorer(estimator, X, y)``, or "loss" for the negative log loss at the
        temperature that best fits the validation samples.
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
    classes_ : ndarray of shape (n_classes,)
        The sorted class labels.
    n_classes_ : int
        The number of classes.
    estimator_ : estimator
        The unfitted base estimator.
    estimators_ : list of estimators
        The fitted base estimators. Trees are built on first use.
    estimator_weights_ : ndarray of shape (n_estimators,)
        The weight of each estimator; 0 for rounds that did not run.
    estimator_errors_ : ndarray of shape (n_estimators,)
        The weighted error of each estimator; 1 for rounds that did not run.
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
    >>> from sklearn.datasets import load_iris
    >>> from adaboost_fast import AdaBoostClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> AdaBoostClassifier(random_state=0).fit(X, y).predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: Any = None,
        n_jobs: int | None = None,
        algorithm: Literal["SAMME", "SAMME.R"] = "SAMME",
        resample: Literal["auto"] | bool = "auto",
        categorical_features: Any = "from_dtype",
        class_weight: Any = None,
        min_weight_fraction_leaf: float = 0.0,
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
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.algorithm = algorithm
        self.resample = resample
        self.categorical_features = categorical_features
        self.class_weight = class_weight
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.early_stopping = early_stopping
        self.scoring = scoring
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.warm_start = warm_start
        self.verbose = verbose

    def _validate_boosting_parameters(self) -> BoostingParameters:
        check_choice(self.algorithm, "algorithm", CLASSIFICATION_ALGORITHM_NAMES)
        check_choice(self.resample, "resample", ("auto", True, False))
        algorithm, estimator = ALGORITHMS[self.algorithm], self.estimator
        check_base_estimator(estimator)
        name = type(estimator).__name__
        accepts_weights = estimator is None or has_fit_parameter(
            estimator, "sample_weight"
        )
        resample = not accepts_weights if self.resample == "auto" else self.resample
        if not accepts_weights and not resample:
            raise ValueError(
                f"{name} doesn't support sample_weight. Use resample='auto' to fit it "
                "on weighted bootstrap samples."
            )
        has_probabilities = estimator is None or hasattr(estimator, "predict_proba")
        if algorithm.uses_probabilities and not has_probabilities:
            raise ValueError(
                f"{algorithm.name} needs predict_proba, which {name} lacks."
            )
        if fraction := validate_non_negative(
            self.min_weight_fraction_leaf, "min_weight_fraction_leaf", 0.5
        ):
            if estimator is None:
                estimator = create_default_tree(is_regression=False)
            estimator = clone(estimator).set_params(min_weight_fraction_leaf=fraction)
        return self._build_boosting_parameters(algorithm, estimator, resample)

    def _build_samples(
        self, y: ArrayLike, n_rows: int, weights: FloatArray | None
    ) -> TrainingSamples:
        classes, class_indices = encode_labels(y, n_rows)
        return build_classification_samples(
            classes, class_indices, weights, self.class_weight
        )
