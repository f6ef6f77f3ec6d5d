"""The decision stump classifier."""

from typing import Any, Literal, Self

from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from .._input import encode_labels, validate_sample_weight
from .._model.algorithms import SAMME
from .._training.loop import TrainingLoop
from .._training.parameters import BoostingParameters, TreeParameters
from .._training.samples import build_classification_samples
from .._typing import FloatArray, IndexArray
from .base_estimator import BaseModelEstimator
from .validation import check_choice, validate_random_state, validate_row_count

STUMP_CRITERIA = "gini", "entropy", "error"


class DecisionStump(ClassifierMixin, BaseModelEstimator):
    """A classifier with one split, which is optimal over all features and thresholds.

    As the `estimator` of `AdaBoostClassifier`, it is grown by the compiled core.

    Parameters
    ----------
    criterion : {"gini", "entropy", "error"}, default="gini"
        The quantity that the split minimizes. "error" is the weight of the
        misclassified samples, as in textbook AdaBoost. The others are the impurities
        of scikit-learn's trees.
    random_state : int, RandomState or None, default=None
        Breaks ties between equally good splits.
    categorical_features : "from_dtype", None or array-like, default="from_dtype"
        The features to split by sets of categories. "from_dtype" selects string and
        unordered categorical columns. An array-like is a mask, indices or names.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted class labels.
    feature_importances_ : ndarray of shape (n_features,)
        1 for the feature of the split, if its gain is positive, and 0 for the others.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        The feature names seen in `fit`. Defined only if they were all strings.

    Examples
    --------
    >>> from adaboost_fast import DecisionStump
    >>> stump = DecisionStump("error").fit([[1], [2], [3], [4]], ["a", "a", "b", "b"])
    >>> stump.predict([[2.4], [2.6]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        criterion: Literal["gini", "entropy", "error"] = "gini",
        *,
        random_state: Any = None,
        categorical_features: Any = "from_dtype",
    ) -> None:
        self.criterion = criterion
        self.random_state = random_state
        self.categorical_features = categorical_features

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.classifier_tags.poor_score = True  # It predicts at most two classes.
        return tags

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Find the best split.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The training samples. They may contain missing values, strings, categories
            and dates.
        y : array-like of shape (n_samples,)
            The class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            The sample weights, at any scale. Samples of weight 0 are ignored.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        check_choice(self.criterion, "criterion", STUMP_CRITERIA)
        n_rows = validate_row_count(X)
        weights = validate_sample_weight(sample_weight, n_rows)
        samples = build_classification_samples(*encode_labels(y, n_rows), weights)
        parameters = BoostingParameters(
            algorithm=SAMME,
            base_estimator=DecisionStump(self.criterion),
            tree_parameters=TreeParameters(self.criterion, max_depth=1),
            round_count=1,
            learning_rate=1.0,
            resample=False,
            random_state=validate_random_state(self.random_state),
            n_jobs=None,
            categorical_features=self.categorical_features,
            keep_first_estimator=True,
        )
        loop = TrainingLoop(X, samples, parameters, type(self).__name__)
        loop.run_rounds(1)
        self._model = loop.build_final_model()
        return self

    def predict_proba(self, X: Any) -> FloatArray:
        """Predict each class's fraction of the training weight in the sample's leaf.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The input samples, with the same features as in `fit`.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            The columns are in the order of `classes_`.
        """
        leaf_indices, probabilities = self._predict_leaves(X)
        return probabilities[leaf_indices]

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict the class with the highest probability. Ties go to the first.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The input samples, with the same features as in `fit`.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The predicted labels, with the same type as in `fit`.
        """
        leaf_indices, probabilities = self._predict_leaves(X)
        return self.classes_[probabilities.argmax(axis=1)][leaf_indices]

    @property
    def classes_(self) -> NDArray[Any]:
        """The sorted class labels."""
        return self._get_model().link.classes

    def _predict_leaves(self, X: Any) -> tuple[IndexArray, FloatArray]:
        """Return the leaf index of each row, and the [leaf, class] probabilities."""
        model, data = self._prepare_prediction(X)
        leaf_indices, probabilities = next(model.ensemble.iterate_leaves(data, None))
        return leaf_indices, model.link.expand_classes(probabilities)
