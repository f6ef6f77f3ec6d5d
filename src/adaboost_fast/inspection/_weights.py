"""The sample weights of each boosting round."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import ArrayLike

from .._estimators import prepare_replay
from .._typing import FloatArray


def staged_sample_weights(
    model: Any, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> Iterator[FloatArray]:
    """Yield the sample weights with which each round's estimator was fitted.

    `fit` does not store the weights, so they are recomputed from the training data.
    The validation samples of early stopping have weight 0.

    Parameters
    ----------
    model : estimator
        A fitted classifier or regressor whose parameters are unchanged since `fit`.
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        The training samples.
    y : array-like of shape (n_samples,)
        The training labels or targets.
    sample_weight : array-like of shape (n_samples,), default=None
        The weights passed to `fit`. The model's `class_weight` is also applied.

    Yields
    ------
    weights : ndarray of shape (n_samples,)
        A new array that sums to 1, for each of the `n_estimators_` rounds.

    Examples
    --------
    >>> from adaboost_fast import AdaBoostClassifier
    >>> from adaboost_fast.inspection import staged_sample_weights
    >>> X, y = [[1], [2], [3], [4], [5]], [0, 0, 1, 1, 0]
    >>> model = AdaBoostClassifier(n_estimators=2).fit(X, y)
    >>> for weights in staged_sample_weights(model, X, y):
    ...     print(weights)
    [0.2 0.2 0.2 0.2 0.2]
    [0.125 0.125 0.125 0.125 0.5  ]
    """
    replay = prepare_replay(model, X, y, sample_weight)
    return map(replay.scatter_to_input_order, replay.iterate_weights())


def label_suspicion(
    model: Any, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> FloatArray:
    """Score each sample by its mean weight over the boosting rounds.

    Boosting increases the weight of samples that are repeatedly misclassified, which
    often indicates an incorrect label. Stumps and shallow trees work best, because deep
    trees fit the label noise. Validation samples are scored by the weights that they
    would have had in training.

    For a regressor, the score ranks the samples that are hard to fit. An extreme
    outlier may score low, because a tree can isolate it in a leaf.

    Parameters
    ----------
    model : estimator
        A fitted classifier or regressor whose parameters are unchanged since `fit`.
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        The training samples.
    y : array-like of shape (n_samples,)
        The training labels or targets.
    sample_weight : array-like of shape (n_samples,), default=None
        The weights passed to `fit`.

    Returns
    -------
    suspicion : ndarray of shape (n_samples,)
        The mean weight divided by the initial weight, so that a large `sample_weight`
        does not raise the score; 0 if the initial weight is 0.
        ``np.argsort(-suspicion)`` lists the most suspicious samples first.
    """
    replay = prepare_replay(model, X, y, sample_weight, include_validation_rows=True)
    staged_weights = replay.iterate_weights()
    initial_weights = next(staged_weights)
    weight_sums = initial_weights.copy()
    for weights in staged_weights:
        weight_sums += weights
    round_count = len(replay.model.ensemble)
    return replay.scatter_to_input_order(weight_sums / initial_weights / round_count)
