import numpy as np
from numpy.typing import NDArray

class ValidationLoss:
    raw_predictions: NDArray[np.float64]
    scale: float
    def __init__(
        self,
        labels: NDArray[np.integer],
        weights: NDArray[np.float64],
        class_count: int,
        label_smoothing: float,
        n_jobs: int | None,
    ) -> None: ...
    def add_rounds(
        self,
        leaves: NDArray[np.integer],
        leaf_offsets: NDArray[np.integer],
        outputs: NDArray[np.integer],
        increments: NDArray[np.float64],
        fit_scale: bool,
    ) -> NDArray[np.float64]: ...
    def compute_log_loss(self, scale: float) -> tuple[float, float]: ...
