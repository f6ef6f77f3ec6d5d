"""Plot of the margin distribution."""

from collections.abc import Iterable
from typing import Any, Self

from numpy.typing import ArrayLike
lazy from matplotlib.axes import Axes

from ..._estimators import get_fitted_model
from ..._typing import FloatArray
from .._margins import margins
from .._validation import validate_round_numbers
from .axes_utils import resolve_axes


class MarginDisplay:
    """The cumulative distribution of the margins after one or more rounds.

    The value of a curve at margin 0 is the error rate. Use `from_estimator` to create
    an instance.

    Parameters
    ----------
    margins : dict of int to ndarray of shape (n_samples,)
        The margins of the samples, by number of rounds.

    Attributes
    ----------
    lines_ : list of matplotlib Line2D
        One curve per item of `margins`.
    ax_ : matplotlib Axes
        The axes with the curves.
    figure_ : matplotlib Figure
        The figure that contains `ax_`.
    """

    def __init__(self, *, margins: dict[int, FloatArray]) -> None:
        self.margins = margins

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        y: ArrayLike,
        *,
        rounds: Iterable[int] | int | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Plot the margin distribution of a classifier.

        Parameters
        ----------
        model : estimator
            A fitted classifier.
        X, y : array-like
            The input samples and their true labels.
        rounds : int or iterable of int, default=None
            Plot one curve after each of these rounds. If None, after the last round.
        ax : matplotlib Axes, default=None
            The axes to plot on. If None, a new figure is created.

        Returns
        -------
        display : MarginDisplay
            The computed margins and their artists.
        """
        fitted_model = get_fitted_model(model)
        if rounds is None:
            rounds = len(fitted_model.ensemble)
        margins_by_round = {
            round_count: margins(model, X, y, n_rounds=round_count)
            for round_count in validate_round_numbers(fitted_model, rounds)
        }
        return cls(margins=margins_by_round).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Plot the curves on `ax`, or in a new figure, and return the display."""
        self.ax_ = ax = resolve_axes(ax)
        self.figure_ = ax.figure
        ax.axvline(0, color="0.7", linewidth=0.8)
        self.lines_ = [
            ax.ecdf(values, label=f"After round {round_count:,}")
            for round_count, values in self.margins.items()
        ]
        ax.set(xlabel="Margin", ylabel="Cumulative fraction of samples")
        ax.legend(loc="upper left", edgecolor="none", framealpha=1)
        return self
