from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data._matrix_view import MatrixView
from ..runtime._dynamic_array import DynamicArray
from ..runtime._executor import ParallelExecutor
from ..samples._bootstrap import BootstrapSampler
from ..samples._learner import WeakLearner
from ..samples._weights import SampleWeights
from ._tree_writer import TreeWriter

class TreeLearner(WeakLearner):
    writer: TreeWriter
    seeds: DynamicArray
    def __init__(
        self,
        view: MatrixView,
        rows: NDArray[np.integer],
        category_counts: NDArray[np.integer],
        targets: NDArray[np.float64] | None,
        weights: SampleWeights,
        parameters: Any,
        *,
        executor: ParallelExecutor,
        sampler: BootstrapSampler | None,
        draw_seeds: Callable[[int], NDArray[np.integer]],
        round_count: int,
        smoothing: float,
        discounted_features: list[int],
    ) -> None: ...
