from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data._matrix_view import MatrixView
from ._output_transform import OutputTransform
from ._predictor import Predictor

class StagedPredictor(Predictor):
    def predict_stages(
        self,
        view: MatrixView,
        start: int,
        stop: int,
        transform: OutputTransform,
        raw_predictions: NDArray[np.float64],
        n_jobs: int | None,
    ) -> NDArray[Any]: ...
    def sum_correct_weights(
        self,
        view: MatrixView,
        raw_predictions: NDArray[np.float64],
        labels: NDArray[np.integer],
        weights: NDArray[np.float64],
        n_jobs: int | None,
    ) -> NDArray[np.float64]: ...
    def predict_staged_medians(
        self, view: MatrixView, start: int, stop: int, n_jobs: int | None
    ) -> NDArray[np.float64]: ...
