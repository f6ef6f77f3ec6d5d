"""Upper bounds on the training error."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.predict._output_transform import OutputTransform
from .._estimators import prepare_replay
from .._training.replay import Replay
from .._typing import FloatArray
from ._margins import compute_raw_margins
from ._validation import get_classifier_model

_MAX_EXPONENT = 700  # exp overflows float64 above 709.


def training_error_bound(
    model: Any,
    X: Any = None,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> FloatArray:
    """Compute Freund and Schapire's bound on the training error after each round.

    A round with error ``e`` and estimator weight ``a`` multiplies the bound by
    ``(1 - e) exp(-a / 2) + e exp(a / 2)``. This holds for any learning rate and number
    of classes, and equals ``2 sqrt(e (1 - e))`` for two classes and
    ``learning_rate=1``.

    With SAMME.R the estimator errors do not bound the training error, so the training
    data is required. The bound is then the mean exponential loss of the margins, which
    for two classes is Schapire and Singer's product of normalization factors.

    Parameters
    ----------
    model : estimator
        A fitted classifier.
    X : array-like, sparse matrix or data frame, default=None
        The training samples. `X`, `y` and `sample_weight` are used only with SAMME.R.
    y : array-like of shape (n_samples,), default=None
        The training labels.
    sample_weight : array-like of shape (n_samples,), default=None
        The weights passed to `fit`.

    Returns
    -------
    bound : ndarray of shape (n_rounds,)
        Values in [0, 1] that bound the error on the training samples, weighted by
        `sample_weight` and `class_weight` and excluding any validation samples.
    """
    ensemble = get_classifier_model(model, "training_error_bound").ensemble
    if ensemble.algorithm.is_discrete:
        return _compute_bound_from_errors(
            ensemble.estimator_errors, ensemble.estimator_weights
        )
    if X is None or y is None:
        raise ValueError(
            f"X and y are required with algorithm={ensemble.algorithm.name!r}. Pass "
            "the training data: training_error_bound(model, X, y)."
        )
    return _compute_bound_from_margins(prepare_replay(model, X, y, sample_weight))


def _compute_bound_from_errors(
    errors: FloatArray, estimator_weights: FloatArray
) -> FloatArray:
    # If the ensemble misclassifies a sample, so do estimators with at least half of
    # sum(a), and its weight has grown by at least exp(sum(a) / 2). The total weight has
    # grown by prod(1 - e + e exp(a)). Their ratio bounds the initial weight of all such
    # samples.
    if len(errors) == 1 and errors[0] == 0:
        return np.zeros(1)
    half_weights = estimator_weights / 2
    with np.errstate(divide="ignore"):  # An error can be 0.
        log_factors = np.logaddexp(
            np.log1p(-errors) - half_weights, np.log(errors) + half_weights
        )
    return np.exp(np.minimum(log_factors.cumsum(), 0))


def _compute_bound_from_margins(replay: Replay) -> FloatArray:
    # A misclassified sample has a margin of at most 0, and so a loss of at least 1.
    ensemble, parameters = replay.model.ensemble, replay.parameters
    if ensemble.value_count == 1:
        return np.zeros(len(ensemble))
    weights = replay.compute_initial_weights()
    labels = replay.scatter_to_input_order(replay.samples.labels).astype(np.intp)
    scale = parameters.learning_rate / (2 * (ensemble.value_count - 1))
    identity = OutputTransform("raw", ensemble.value_count)
    staged_predict = replay.model.sum_predictor.staged_predict
    losses: list[float] = []
    for raw_predictions in staged_predict(replay.data, identity, parameters.n_jobs):
        exponents = -scale * compute_raw_margins(raw_predictions, labels)
        losses.append(weights @ np.exp(np.minimum(exponents, _MAX_EXPONENT)))
    return np.minimum(losses, 1.0)
