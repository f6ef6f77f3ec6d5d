"""The early stopping criterion."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._model.fitted_model import FittedModel
from .._typing import FloatArray
from .scorers import Scorer, Scoring
from .validation_set import ValidationData


def compute_default_n_iter_no_change(learning_rate: float) -> int:
    """Score plateaus are longer at low learning rates, especially with rare classes."""
    return max(200, ceil(20 / learning_rate))


@dataclass(frozen=True)
class EarlyStoppingParameters:
    """Without `validation_size` or `validation_data`, the training rows are scored."""

    n_iter_no_change: int
    tolerance: float
    validation_size: float | None  # a fraction of the rows, or an int count
    validation_data: ValidationData | None
    scoring: Scoring


class EarlyStoppingMonitor:
    """Stops once `n_iter_no_change` consecutive rounds fail to improve on the previous.

    It may receive many rounds at once, and decides as if it received them one by one.
    """

    def __init__(self, parameters: EarlyStoppingParameters, scorer: Scorer) -> None:
        self._window_size = parameters.n_iter_no_change
        self._tolerance = parameters.tolerance
        self._scorer = scorer
        self._scores = np.empty(0)
        self.has_stopped = False

    def update_scores(self, model: FittedModel) -> None:
        start, window_size = self._get_window_start(), self._window_size
        self._scores = np.append(self._scores, self._scorer.score_new_rounds(model))
        if len(self._scores) - start <= window_size:
            return
        windows = sliding_window_view(self._scores[start:], window_size + 1)
        is_plateau = windows[:, 1:].max(axis=1) <= windows[:, 0] + self._tolerance
        if is_plateau.any():
            self._scores = self._scores[: start + is_plateau.argmax() + window_size + 1]
            self.has_stopped = True

    def compute_earliest_stop(self) -> int:
        """Return the lowest round count at which the criterion can be met."""
        start = self._get_window_start()
        scores = self._scores[start:]
        suffix_maxima = np.maximum.accumulate(scores[::-1])[::-1]
        is_unimproved = suffix_maxima <= scores + self._tolerance
        offset = int(is_unimproved.argmax()) if len(scores) else 0
        return start + offset + self._window_size + 1

    def get_best_round_count(self) -> int:
        return int(self._scores.argmax()) + 1

    def list_scores(self, model: FittedModel) -> FloatArray:
        """Return the score of a constant prediction, then that after each round."""
        return np.append(self._scorer.score_constant(model), self._scores)

    def _get_window_start(self) -> int:
        return max(0, len(self._scores) - self._window_size)
