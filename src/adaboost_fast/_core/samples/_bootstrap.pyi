import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from ..runtime._executor import ParallelExecutor
from ._weights import SampleWeights

class BootstrapSampler:
    def __init__(
        self, row_count: int, random_state: RandomState, executor: ParallelExecutor
    ) -> None: ...
    def draw_indices(self, weights: SampleWeights) -> NDArray[np.intp]: ...
