"""Plot of the error after each round."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from matplotlib import ticker
lazy from matplotlib.axes import Axes
lazy from scipy.linalg import norm

from ..._estimators import get_fitted_model, prepare_replay
from ..._input import count_rows, validate_sample_weight, validate_targets
from ..._typing import FloatArray
from .._error_bound import training_error_bound
from .axes_utils import resolve_axes


class ErrorCurveDisplay:
    """Training and test error per round, with the bound on the training error.

    Use `from_estimator` to create an instance.

    Parameters
    ----------
    train_error : ndarray of shape (n_rounds,)
        The training error after each round.
    test_error : ndarray of shape (n_rounds,), default=None
        The test error after each round.
    bound : ndarray of shape (n_rounds,), default=None
        The result of `training_error_bound`. Plotted only if a value is below 1.
    error_name : str, default="Error rate"
        The label of the y-axis.

    Attributes
    ----------
    lines_ : list of matplotlib Line2D
        The plotted curves, in the order of the parameters.
    ax_ : matplotlib Axes
        The axes with the curves.
    figure_ : matplotlib Figure
        The figure that contains `ax_`.
    """

    def __init__(
        self,
        *,
        train_error: FloatArray,
        test_error: FloatArray | None = None,
        bound: FloatArray | None = None,
        error_name: str = "Error rate",
    ) -> None:
        self.train_error = train_error
        self.test_error = test_error
        self.bound = bound
        self.error_name = error_name

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        y: ArrayLike,
        X_test: Any = None,
        y_test: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        test_sample_weight: ArrayLike | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Plot a classifier's error rate, or a regressor's root mean squared error.

        Parameters
        ----------
        model : estimator
            A fitted classifier or regressor.
        X, y : array-like
            The training data.
        X_test, y_test : array-like, default=None
            The test data.
        sample_weight, test_sample_weight : array-like, default=None
            The weights of the training and test samples. The training error and the
            bound are also weighted by the model's `class_weight`.
        ax : matplotlib Axes, default=None
            The axes to plot on. If None, a new figure is created.

        Returns
        -------
        display : ErrorCurveDisplay
            The computed errors and their artists.
        """
        if (X_test is None) != (y_test is None):
            raise ValueError("Pass both X_test and y_test, or neither.")
        replay = prepare_replay(model, X, y, sample_weight)
        weights = replay.compute_initial_weights()
        display = cls(train_error=_compute_staged_errors(model, X, y, weights))
        if y_test is not None:
            display.test_error = _compute_staged_errors(
                model, X_test, y_test, test_sample_weight
            )
        if replay.model.classes is None:
            display.error_name = "Root mean squared error"
        else:
            display.bound = training_error_bound(model, X, y, sample_weight)
        return display.plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Plot the curves on `ax`, or in a new figure, and return the display."""
        self.ax_ = ax = resolve_axes(ax)
        self.figure_ = ax.figure
        rounds = np.arange(1, len(self.train_error) + 1)
        marker = "o" if len(rounds) <= 20 else None
        self.lines_ = ax.plot(rounds, self.train_error, marker=marker, label="Training")
        if self.test_error is not None:
            self.lines_ += ax.plot(rounds, self.test_error, marker=marker, label="Test")
        if self.bound is not None and self.bound.min() < 1:
            self.lines_ += ax.plot(
                rounds,
                self.bound,
                "--",
                color="0.5",
                marker=marker,
                label="Bound on training error",
            )
        ax.set(xlabel="Round", ylabel=self.error_name)
        # Start the y-axis at exactly 0, with autoscaling still enabled.
        ax.update_datalim([(1, 0)])
        self.lines_[0].sticky_edges.y.append(0)
        ax.xaxis.set_major_locator(
            ticker.MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
        )
        ax.legend(frameon=False)
        return self


def _compute_staged_errors(
    estimator: Any, X: Any, y: ArrayLike, sample_weight: ArrayLike | None
) -> FloatArray:
    model = get_fitted_model(estimator)
    data, n_rows = model.encode_input(X, type(estimator).__name__), count_rows(X)
    weights = validate_sample_weight(sample_weight, n_rows)
    weights = np.ones(n_rows) if weights is None else weights / weights.max()
    weights /= weights.sum()
    if model.classes is None:
        targets, sqrt_weights = validate_targets(y, n_rows), np.sqrt(weights)
        stages = model.median_predictor.staged_predict(data, estimator.n_jobs)
        # Unlike a sum of squares, scipy's norm does not overflow or underflow.
        return np.array([norm(sqrt_weights * (y_pred - targets)) for y_pred in stages])
    labels = model.encode_active_labels(y, n_rows)
    accuracy = model.compute_staged_correct_weight(
        data, labels, weights, estimator.n_jobs
    )
    return np.maximum(1 - accuracy, 0)
