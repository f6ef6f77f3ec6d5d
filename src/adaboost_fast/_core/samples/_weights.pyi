import numpy as np
from numpy.typing import NDArray

from ..runtime._executor import ParallelExecutor

class SampleWeights:
    def __init__(
        self,
        labels: NDArray[np.integer],
        initial_weights: NDArray[np.float64],
        executor: ParallelExecutor,
    ) -> None: ...
    def to_array(self) -> NDArray[np.float64]: ...
