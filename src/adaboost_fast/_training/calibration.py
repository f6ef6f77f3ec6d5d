"""Temperature scaling, fitted to out-of-fold predictions.

Storing the predictions of every candidate at every round count would take gigabytes.
Instead, each fold evaluates its log loss and the derivative on a grid of temperatures.
Both are additive over folds, and smooth enough for cubic interpolation.
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy.interpolate import CubicHermiteSpline

from .._core.predict._validation_loss import ValidationLoss
from .._typing import FloatArray

LOG2_INVERSE_TEMPERATURES = np.arange(-3.0, 12.0)
_INTERPOLATION_POINTS_PER_INTERVAL = 64


@dataclass(frozen=True)
class TemperatureGrid:
    class_count: int

    def compute_losses(
        self, validation_loss: ValidationLoss, logit_scale: float
    ) -> FloatArray:
        """Return [2, grid point]: the mean log loss, and its slope along the grid."""
        scales = logit_scale / self._compute_temperatures(LOG2_INVERSE_TEMPERATURES)
        losses, slopes = np.transpose(
            list(map(validation_loss.compute_log_loss, scales))
        )
        return np.array([losses, np.log(2) * slopes])

    def minimize_losses(self, evaluations: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the minimum loss and its temperature, from [..., 2, grid point]."""
        grid = LOG2_INVERSE_TEMPERATURES
        losses = np.maximum(evaluations[..., 0, :], 1e-300)
        log_slopes = evaluations[..., 1, :] / losses
        point_count = _INTERPOLATION_POINTS_PER_INTERVAL * (len(grid) - 1) + 1
        points = np.linspace(grid[0], grid[-1], point_count)
        spline = CubicHermiteSpline(grid, np.log(losses), log_slopes, axis=-1)
        log_losses = spline(points)
        temperatures = self._compute_temperatures(points[log_losses.argmin(axis=-1)])
        return np.exp(log_losses.min(axis=-1)), temperatures

    def _compute_temperatures(self, points: FloatArray) -> FloatArray:
        # Differences between logits shrink as the number of classes grows.
        return 2**-points / max(1, self.class_count - 1)
