from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data._matrix_view import MatrixView
from ._output_transform import OutputTransform

class Predictor:
    def __init__(self, layout: Any) -> None: ...
    def predict(
        self,
        view: MatrixView,
        start: int,
        stop: int,
        transform: OutputTransform,
        estimator_weight_sum: float,
        n_jobs: int | None,
    ) -> NDArray[Any]: ...
    def predict_medians(
        self, view: MatrixView, n_jobs: int | None
    ) -> NDArray[np.float64]: ...
    def predict_leaves(
        self, view: MatrixView, n_jobs: int | None, check_finite: bool, as_bytes: bool
    ) -> NDArray[np.integer]: ...
