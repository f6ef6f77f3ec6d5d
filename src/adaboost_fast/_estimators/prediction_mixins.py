"""The prediction methods of the classifiers and of the regressors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score

from .._input import encode_labels, find_class_indices, validate_targets
from .._typing import FloatArray
from .base_ensemble import BaseBoostingEnsemble


class ClassifierPredictionMixin(ClassifierMixin, BaseBoostingEnsemble):
    @property
    def classes_(self) -> NDArray[Any]:
        """The sorted class labels."""
        return self._get_model().link.classes

    @property
    def n_classes_(self) -> int:
        """The number of classes."""
        return len(self.classes_)

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict the class with the highest decision value. Ties go to the first.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The input samples, with the same features as in `fit`.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The predicted labels, with the same type as in `fit`.
        """
        model, data = self._prepare_prediction(X)
        return model.predict(model.link.labels, data, self.n_jobs)

    def decision_function(self, X: Any) -> FloatArray:
        """Compute the weighted mean of the estimators' class scores, centered on 0.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The input samples, with the same features as in `fit`.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes) or (n_samples,)
            With two classes there is one score per sample, which is positive for
            ``classes_[1]``.
        """
        model, data = self._prepare_prediction(X)
        return model.predict(model.link.decisions, data, self.n_jobs)

    def predict_proba(self, X: Any) -> FloatArray:
        """Predict class probabilities, as a softmax of the decision values.

        `AdaBoostClassifier` returns scikit-learn's values, which rank samples well but
        are close to 1 / n_classes. `AdaBoostClassifierCV` calibrates them.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The input samples, with the same features as in `fit`.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            The columns are in the order of `classes_`.
        """
        model, data = self._prepare_prediction(X)
        return model.predict(model.link.probabilities, data, self.n_jobs)

    def predict_log_proba(self, X: Any) -> FloatArray:
        """Compute the logarithm of `predict_proba`."""
        probabilities = self.predict_proba(X)
        with np.errstate(divide="ignore"):  # An inactive class has probability 0.
            return np.log(probabilities, out=probabilities)

    def staged_predict(self, X: Any) -> Iterator[NDArray[Any]]:
        """Yield the result of `predict` after each round."""
        model, data = self._prepare_prediction(X)
        yield from model.staged_predict(model.link.labels, data, self.n_jobs)

    def staged_decision_function(self, X: Any) -> Iterator[FloatArray]:
        """Yield the result of `decision_function` after each round."""
        model, data = self._prepare_prediction(X)
        yield from model.staged_predict(model.link.decisions, data, self.n_jobs)

    def staged_predict_proba(self, X: Any) -> Iterator[FloatArray]:
        """Yield the result of `predict_proba` after each round."""
        model, data = self._prepare_prediction(X)
        yield from model.staged_predict(model.link.probabilities, data, self.n_jobs)

    def staged_score(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[float]:
        """Yield the accuracy after each round."""
        model, data = self._prepare_prediction(X)
        link = model.link
        scores = (
            accuracy_score(y, y_pred, sample_weight=sample_weight)
            for y_pred in model.staged_predict(link.labels, data, self.n_jobs)
        )
        if model.additive_trees is None:  # Evaluate each generic estimator on demand.
            yield from scores
            return
        # The first score validates the arguments. One compiled pass gives the rest.
        yield next(scores)
        labels, codes = encode_labels(y, data.row_count)
        y_true = find_class_indices(labels, link.active_class_labels)[codes]
        weights = np.ones(data.row_count)
        if sample_weight is not None:
            weights *= np.asarray(sample_weight, np.float64)
        correct_weights = model.compute_staged_correct_weight(
            data, y_true, weights, self.n_jobs
        )
        yield from np.minimum(correct_weights[1:] / weights.sum(), 1).tolist()


class RegressorPredictionMixin(RegressorMixin, BaseBoostingEnsemble):
    def predict(self, X: Any) -> FloatArray:
        """Predict the weighted median of the base estimators' predictions.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The input samples, with the same features as in `fit`.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The predicted targets.
        """
        model, data = self._prepare_prediction(X)
        return model.predict_targets(data, self.n_jobs)

    def staged_predict(self, X: Any) -> Iterator[FloatArray]:
        """Yield the result of `predict` after each round."""
        model, data = self._prepare_prediction(X)
        yield from model.median_predictor.staged_predict(data, self.n_jobs)

    def staged_score(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[float]:
        """Yield R² after each round."""
        y = _parse_string_targets(y)
        for y_pred in self.staged_predict(X):
            yield r2_score(y, y_pred, sample_weight=sample_weight)

    def score(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Compute R², the coefficient of determination.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The input samples, with the same features as in `fit`.
        y : array-like of shape (n_samples,)
            The true targets. Strings are parsed as in `fit`.
        sample_weight : array-like of shape (n_samples,), default=None
            The sample weights.

        Returns
        -------
        score : float
            1 for a perfect prediction, and 0 for predicting the mean.
        """
        return super().score(X, _parse_string_targets(y), sample_weight)


def _parse_string_targets(y: Any) -> Any:
    array = np.asarray(y)
    if array.dtype.kind not in "OSUT" or not array.ndim:
        return y
    is_column_vector = array.shape[1:] == (1,)
    return validate_targets(array[:, 0] if is_column_vector else array, len(array))
