"""Classification margins."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.predict._output_transform import OutputTransform
from .._input import count_rows
from .._model.ensemble import Ensemble
from .._model.generic_ensemble import GenericEnsemble
from .._model.tree_ensemble import TreeEnsemble
from .._typing import FloatArray, IndexArray
from ._validation import get_classifier_model, validate_round_number


def margins(
    model: Any, X: Any, y: ArrayLike, *, n_rounds: int | None = None
) -> FloatArray:
    """Compute the normalized margin of each sample.

    With SAMME, this is the fraction of the total estimator weight that predicts the
    true class, minus the largest fraction that predicts another class. With SAMME.R,
    it is the score of the true class minus the highest other score, divided by the sum
    of the largest such differences that each estimator can produce.

    Parameters
    ----------
    model : estimator
        A fitted classifier.
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        The input samples.
    y : array-like of shape (n_samples,)
        The true labels.
    n_rounds : int, default=None
        Use only the first `n_rounds` estimators. If None, use all.

    Returns
    -------
    margins : ndarray of shape (n_samples,)
        Values in [-1, 1]: positive for a correct prediction, negative for an incorrect
        one, and 0 for a tie. Samples of a class that had zero weight in `fit` get -1.
    """
    fitted_model = get_classifier_model(model, "margins")
    if n_rounds is not None:
        n_rounds = validate_round_number(fitted_model, n_rounds, "n_rounds")
        fitted_model = fitted_model.slice_rounds(0, n_rounds)
    ensemble = fitted_model.ensemble
    data = fitted_model.encode_input(X, type(model).__name__)
    labels = fitted_model.encode_active_labels(y, count_rows(X))
    result, start = np.empty(len(labels)), 0
    identity = OutputTransform("raw", ensemble.value_count)
    batches = fitted_model.sum_predictor.predict_batches(data, identity, model.n_jobs)
    for raw_predictions in batches:
        batch = slice(start, start + len(raw_predictions))
        result[batch] = compute_raw_margins(raw_predictions, labels[batch])
        start = batch.stop
    # The maximum is 0 if every leaf has uniform class probabilities.
    result /= _compute_max_raw_margin(ensemble) or 1
    if ensemble.value_count == 1:
        result[:] = 1
    result[labels < 0] = -1
    return result.clip(-1, 1, out=result)


def compute_raw_margins(raw_predictions: FloatArray, labels: IndexArray) -> FloatArray:
    """Return the raw prediction of the true class minus the highest other one."""
    if raw_predictions.shape[1] == 1:
        return raw_predictions[:, 0] * (2 * labels - 1)
    rows = np.arange(len(raw_predictions))
    other_scores = raw_predictions.T.copy()  # max is much faster over the outer axis.
    other_scores[labels, rows] = -np.inf
    return raw_predictions[rows, labels] - other_scores.max(axis=0)


def _compute_max_raw_margin(ensemble: Ensemble) -> float:
    """Return the sum over the estimators of the largest raw margin of each."""
    if ensemble.algorithm.is_discrete:
        return ensemble.estimator_weight_sum * (2 if ensemble.output_count == 1 else 1)
    scale = ensemble.value_count - 1
    if isinstance(ensemble, GenericEnsemble):  # Assume probabilities of 0 and 1.
        return len(ensemble) * scale * np.log1p(1 / ensemble.smoothing)
    assert isinstance(ensemble, TreeEnsemble)
    is_leaf = ensemble.nodes["feature"] < 0
    log_probabilities = np.log(ensemble.values[is_leaf])
    leaf_margins = scale * np.ptp(log_probabilities, axis=1)
    tree_margins = np.zeros(len(ensemble))
    np.maximum.at(tree_margins, ensemble.tree_indices[is_leaf], leaf_margins)
    return tree_margins.sum()
