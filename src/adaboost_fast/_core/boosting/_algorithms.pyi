import numpy as np
from numpy.typing import NDArray

from ..runtime._executor import ParallelExecutor

class BoostingAlgorithm:
    max_error: float

class ClassificationAlgorithm(BoostingAlgorithm):
    def __init__(self, class_count: int, learning_rate: float) -> None: ...

class Samme(ClassificationAlgorithm): ...
class SammeReal(ClassificationAlgorithm): ...

class AdaBoostR2(BoostingAlgorithm):
    def __init__(
        self,
        targets: NDArray[np.float64] | None,
        learning_rate: float,
        loss: str,
        executor: ParallelExecutor,
    ) -> None: ...
